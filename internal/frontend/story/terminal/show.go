package terminal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// Story tells all of a run: its script, its calls by tool, its trail, its result and its questions.
// It lists every write, and of each tool's reads the first few and those that went wrong.
func (p *Printer) Story(result *callplan.Result, record *state.Record) {
	run := Run{Result: result, Script: record.Script}
	p.linef("%s", p.paint(bold, story.Line(cmp.Or(run.Title, "Untitled run"))))
	if headline := story.Headline(run.Trail); headline != "" {
		p.linef("%s", headline)
	}
	p.statusLine(result)
	p.facts(record)
	if p.section("Script", run.Script != "") {
		for i, line := range strings.Split(strings.TrimRight(run.Script, "\n"), "\n") {
			p.linef("%s %s", p.paint(dim, fmt.Sprintf("%5d |", i+1)), story.Text(line))
		}
	}
	for _, calls := range lists.GroupBy(run.Calls, func(c state.Call) string { return c.Tool }) {
		p.section(fmt.Sprintf("%s ×%d", story.Line(calls[0].Tool), len(calls)), true)
		p.toolCalls(calls)
	}
	if p.section("Jobs", len(run.Jobs) > 0) {
		for _, job := range run.Jobs {
			p.linef("  run %s  %s  %s %s", job.Run, job.Status, story.Line(job.Tool), glimpse(job.Args))
		}
	}
	if p.section("Trail", len(run.Trail) > 0) {
		p.Trail(run.Trail)
	}
	if p.section("Result", len(run.Output) > 0 || run.Error != nil || len(run.Changes) > 0) {
		p.failure(run)
		p.Output(run.Output)
		p.Changes(run.Changes)
	}
	if p.section("What went back to the model", record.Reply != "") {
		p.linef("    %s", hang(record.Reply))
	}
	if p.section("Questions", len(run.Questions) > 0) {
		p.Questions(run)
	}
}

func (p *Printer) facts(record *state.Record) {
	when := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Local().Format(time.DateTime)
	}
	var labels []string
	for name, value := range record.Labels {
		labels = append(labels, name+"="+value)
	}
	slices.Sort(labels)
	for _, fact := range [][2]string{
		{"started", when(record.Created)}, {"wakes", when(record.Wake)}, {"expires", when(record.Expires)},
		{"owner", record.Owner}, {"labels", strings.Join(labels, " ")}, {"session", record.Session}, {"job of", record.Parent}, {"undoes", record.Undoes},
		{"mends", record.Mends}, {"mended by", record.MendedBy},
	} {
		if fact[1] != "" {
			p.linef("%s %s", p.paint(dim, fact[0]), story.Line(fact[1]))
		}
	}
}

// section writes a heading if the section is wanted, and reports whether it is.
func (p *Printer) section(heading string, wanted bool) bool {
	if wanted {
		p.linef("\n%s", p.paint(bold, heading))
	}
	return wanted
}

func (p *Printer) toolCalls(calls []state.Call) {
	left := 0
	for i, call := range calls {
		if i >= mostRows && call.ReadOnly && call.Status == state.CallDone {
			left++
			continue
		}
		line := fmt.Sprintf("  %s %s  %s", p.status(call), p.paint(cyan, story.Line(call.Key)), glimpse(call.Args))
		if call.Error != nil {
			line += " → " + story.Line(clip.Text(call.Error.Message, 200))
		} else if len(call.Value) > 0 {
			line += p.paint(dim, " → "+clip.Text(glimpse(call.Value), 60))
		}
		if permission := story.Permission(call); permission != "" {
			line += p.paint(dim, "  ("+permission+")")
		}
		p.linef("%s", line)
	}
	if left > 0 {
		p.linef("  and %d more that were done", left)
	}
}

func glimpse(value json.RawMessage) string { return story.Glimpse(value, 200) }

// Call shows one call in full.
func (p *Printer) Call(call state.Call) {
	p.linef("%s %s, line %d: %s", p.paint(bold, story.Line(call.Key)), story.Line(call.Tool), call.Line, story.Status(call))
	if permission := story.Permission(call); permission != "" {
		p.linef("%s", permission)
	}
	p.section("Input", true)
	p.linef("%s", story.Indented(p.withoutImages(call.Args)))
	if p.section("Input as the script gave it, before it was corrected", len(call.Proposed) > 0) {
		p.linef("%s", story.Indented(p.withoutImages(call.Proposed)))
	}
	if p.section("What it would change", call.Preview != nil && call.Preview.Overwrites) {
		p.list(Run{}, present.New(present.Recorded([]state.Call{call}), nil, present.Whole), byKey)
	}
	if p.section("Output", len(call.Value) > 0) {
		p.Output(call.Value)
	}
	if p.section("Error", call.Error != nil) {
		p.linef("%s", hang(call.Error.Message))
	}
}

// Output writes a value: a string as its text, and any other as JSON.
func (p *Printer) Output(value json.RawMessage) {
	if len(value) > 0 {
		p.linef("%s", strings.TrimSuffix(story.Readable(p.withoutImages(value)), "\n"))
	}
}

// withoutImages spares a person a picture's data. A pipe or a file gets it all.
func (p *Printer) withoutImages(value json.RawMessage) json.RawMessage {
	if p.terminal == nil {
		return value
	}
	return present.WithoutImages(value)
}

// Forecast puts the rules' verdict on a tool in a few words, with the other reasons why it may ask.
func Forecast(verdict approve.Verdict, mayAsk []string) string {
	if verdict == approve.Allow && len(mayAsk) > 0 {
		return "may ask (" + strings.Join(mayAsk, ", ") + ")"
	}
	return map[approve.Verdict]string{approve.Allow: "runs", approve.Ask: "asks", approve.Deny: "is denied", approve.Depends: "may ask"}[verdict]
}

// Analysis says what a script that passed its check can call, and what would ask.
func (p *Printer) Analysis(name string, analysis *callplan.Analysis) {
	if len(analysis.Tools) == 0 {
		p.linef("%s is %s, and calls no tool.", story.Line(name), p.paint(green, "valid"))
		return
	}
	p.linef("%s is %s, and makes at most %s.\n", story.Line(name), p.paint(green, "valid"), phrase.Count(analysis.MaxCalls, "call"))
	rows := [][]string{{"TOOL", "AT MOST", "GATE", "LINES"}}
	for _, use := range analysis.Tools {
		rows = append(rows, []string{use.Tool, fmt.Sprint(use.MaxCalls), Forecast(use.Verdict, use.AsksOn), strings.Trim(fmt.Sprint(use.Lines), "[]")})
	}
	p.Table(rows)
}
