package model

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// Surroundings tells what a run's result does not. Each function is called only if the reply needs it.
type Surroundings struct {
	// Session gives the run's session, or nil.
	Session func() *state.Session
	// Record gives the run's record, or nil.
	Record func() *state.Record
	Store  *state.Store
	Tools  *tool.Set
	// MostCalls is the highest limit of calls that the model may ask for.
	MostCalls int
}

// Reply tells of a run, with the warnings about its script. It spends the limits in order of need,
// so that no output can crowd out the account of the writes. What the script wrote comes last, where
// it cannot pass for that account. A script that was refused has problems, and the status "invalid".
func Reply(ctx context.Context, r *exec.Result, problems plan.Problems, warnings []plan.Problem, around Surroundings, limits state.Limits) (string, []Media) {
	output, media := liftMedia(r.Output)
	toMend := sync.OnceValue(func() string { return around.toMend(ctx, r) })
	writes := lists.Filter(r.Calls, func(c state.Call) bool { return !c.ReadOnly })
	hints, logged := notice.Hints(r.Trail)
	return budgetOf(limits).share([]section{
		{notice.Breaker(r.Calls), 4},
		{headline(r) + countWrites(writes), 1},
		{notice.Reuse(r.Calls, r.Mends), 1},
		{offerAnyway(problems), 1},
		{problems.Error(), 1},
		{showError(r.Error), 4},
		{listHints(hints), 4},
		{pointToCallers(r.Error, hints, around), 4},
		{stillThere(r, around.Session, len(writes)+len(r.Jobs) > 0), 8},
		{listWaits(r), 4},
		{listWrites(r, writes), 3},
		{offerJob(ctx, r, around), 1},
		{offerMend(r, len(hints)+len(warnings) > 0, toMend, around), 1},
		{listMore(r), 8},
		{listWarnings(warnings), 8},
		{listLogs(logged), 4},
	}, showOutput(output), func(room budget) string {
		return cutOutput(output, room, resultVariable(r, around.Session), toMend() != "")
	}), media
}

// offerAnyway is for a script that could run, and was held back for what is sure to go wrong.
func offerAnyway(problems plan.Problems) string {
	if len(problems) == 0 || !registry.HoldsBack(problems[0]) {
		return ""
	}
	return "It can write, and has these mistakes. If they are none, send it unchanged with anyway: true."
}

func showError(failure *state.Failure) string {
	if failure == nil {
		return ""
	}
	return strings.TrimPrefix(failure.Code+": ", ": ") + failure.Error()
}

func headline(r *exec.Result) string {
	switch {
	case r.Status == "invalid" && r.Mends != "":
		return fmt.Sprintf("invalid: the script was refused, and nothing was called. Correct it and send it again, with mend: %q as before.", r.Mends)
	case r.Status == "invalid":
		return "invalid: the script was refused, and nothing was called. Correct it and send it again."
	case !r.Status.Finished():
		return fmt.Sprintf("%s: run %s has not ended. Do not send the script again; call wait with this run.", r.Status, r.Run)
	case r.DryRun:
		return fmt.Sprintf("%s: dry run %s, which made no write.", r.Status, r.Run)
	case r.Status == state.Done && len(r.Output) == 0:
		return fmt.Sprintf("done: run %s, which returned nothing.", r.Run)
	}
	return fmt.Sprintf("%s: run %s.", r.Status, r.Run)
}

// statusOrder puts first what a model most needs to know.
var statusOrder = []state.CallStatus{
	state.CallUncertain, state.CallFailed, state.CallDeclined, state.CallDone,
	state.CallRunning, state.CallPlanned, state.CallNotStarted,
}

func withStatus(calls []state.Call, status state.CallStatus) []state.Call {
	return lists.Filter(calls, func(c state.Call) bool { return c.Status == status })
}

func countWrites(writes []state.Call) string {
	var counts []string
	for _, status := range statusOrder {
		if n := len(withStatus(writes, status)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "\nWrites: " + strings.Join(counts, ", ") + "."
}

// listWrites names the writes one by one, unless all were done in a run that succeeded. A run that
// has not ended is told again, so a few of each kind do.
func listWrites(r *exec.Result, writes []state.Call) string {
	most := 25
	if !r.Status.Finished() {
		most = 3
	}
	var text strings.Builder
	done := len(withStatus(writes, state.CallDone))
	if r.Status == state.Done && done == len(writes) {
		writes = nil
	}
	for _, status := range statusOrder {
		calls := withStatus(writes, status)
		if status == state.CallDone && len(calls) > 3 {
			text.WriteString(sumUp(calls))
			continue
		}
		for _, c := range calls[:min(len(calls), most)] {
			text.WriteString(callLine(c))
		}
		if len(calls) > most {
			fmt.Fprintf(&text, "- %s: %d more\n", status, len(calls)-most)
		}
	}
	for _, c := range withStatus(r.Calls, state.CallDeclined) {
		if most--; c.ReadOnly && most >= 0 {
			text.WriteString(callLine(c))
		}
	}
	for _, c := range r.Calls {
		if len(c.Proposed) > 0 { // the script's result may still speak of its own arguments
			fmt.Fprintf(&text, "- the user corrected a call to %s, to %s\n", c.Tool, glimpse(string(c.Args), 300))
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// sumUp tells of many writes that were done, in a line for each tool.
func sumUp(done []state.Call) string {
	var text strings.Builder
	for _, alike := range lists.GroupBy(done, func(c state.Call) string { return c.Tool }) {
		last := len(alike) - 1
		if text.WriteString(strings.TrimSuffix(callLine(alike[last]), "\n")); last > 0 {
			fmt.Fprintf(&text, ", and %d more before it", last)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// pointToCallers adds to the hints about a value of the wrong kind, if it was met in a helper. To suit the helper to
// a wrong argument would give a wrong result.
func pointToCallers(failure *state.Failure, hints []state.Remark, around Surroundings) string {
	if failure == nil || len(hints) == 0 || !strings.HasPrefix(failure.Message, "TypeError: ") || around.Record() == nil {
		return ""
	}
	functions := source.Functions(around.Record().Script)
	helper := functions.Around(graph.Place{Line: failure.Line})
	if helper == nil {
		return ""
	}
	return fmt.Sprintf("Hint: Line %d is in a function. If it was passed that value, first check the arguments on %s.", failure.Line, phrase.Lines(functions.CallLines(helper)))
}

func listHints(hints []state.Remark) string {
	return strings.Join(lists.Map(hints, func(hint state.Remark) string { return "Hint: " + hint.Text }), "\n")
}

func callLine(c state.Call) string {
	args, _ := liftMedia(c.Args)
	line := fmt.Sprintf("- %s: %s %s", c.Status, c.Tool, glimpse(string(args), 120))
	switch {
	case len(c.Unknown) > 0:
		line += ": not known yet: " + glimpse(strings.Join(c.Unknown, ", "), 120)
	case c.Status == state.CallUncertain:
		line += ": it may have happened, so do not repeat it"
	case c.Error != nil:
		line += ": " + glimpse(c.Error.Message, 200)
	}
	return line + "\n"
}

// listWaits says what the run waits for. An event's payload is for the person, and is left out.
func listWaits(r *exec.Result) string {
	var lines []string
	for _, kind := range []state.QuestionKind{state.Approval, state.Uncertain, state.Event} {
		asked := lists.Filter(r.Questions, func(q state.Question) bool { return q.Kind == kind })
		if len(asked) == 0 {
			continue
		}
		wish := map[state.QuestionKind]string{
			state.Approval:  "the user to approve %d of its calls",
			state.Uncertain: "the user to say what became of %d of its calls",
			state.Event:     "an outside event for %d of its calls",
		}[kind]
		first := asked[0]
		lines = append(lines, fmt.Sprintf("It waits for "+wish+", the first to %s: %s", len(asked), first.Tool, glimpse(first.Reason, 200)))
		if terms := first.Terms; terms != nil && len(terms.Approvers) > 0 {
			lines = append(lines, "Only "+glimpse(strings.Join(terms.Approvers, " or "), 200)+" may answer that one.")
		}
	}
	if len(r.Foreseen) > 0 {
		lines = append(lines, fmt.Sprintf("The user is shown the later calls too (%d), and can approve them all at once.", len(r.Foreseen)))
	}
	if len(r.Gaps) > 0 {
		lines = append(lines, fmt.Sprintf("More calls may follow, on line %d: %s", r.Gaps[0].Line, glimpse(r.Gaps[0].Reason, 200)))
	}
	if notice.IsDeadline(r.Wake, r.Questions) {
		lines = append(lines, "A call is declined if it has no answer by "+r.Wake.UTC().Format(time.RFC3339)+".")
	} else if !r.Wake.IsZero() {
		lines = append(lines, "It has a timer for "+r.Wake.UTC().Format(time.RFC3339)+".")
	}
	return strings.Join(append(lines, lists.Map(r.Jobs, jobLine)...), "\n")
}

func listWarnings(warnings []plan.Problem) string {
	return strings.Join(lists.Map(warnings, func(warning plan.Problem) string { return "Warning: " + warning.String() }), "\n")
}

// listLogs gives what the script wrote to the console. Notes and progress are for the person.
func listLogs(trail []state.Remark) string {
	lines := []string{"Log:"}
	for _, remark := range trail {
		switch remark.Kind {
		case "note", "progress":
		case "warn", "error":
			lines = append(lines, remark.Kind+": "+remark.Text)
		default:
			lines = append(lines, remark.Text)
		}
	}
	if len(lines) == 1 {
		return ""
	}
	return withoutBlockData(strings.Join(lines, "\n"))
}

const textHeading, jsonHeading = "Result, as text:\n", "Result:\n"

// showOutput gives text as it is, since escapes cost tokens, and any other value as JSON.
func showOutput(output json.RawMessage) string {
	if len(output) == 0 {
		return ""
	}
	var text string
	if output[0] == '"' && json.Unmarshal(output, &text) == nil && text != "" {
		return textHeading + text
	}
	return jsonHeading + string(output)
}

// jobLine tells the model of a job.
func jobLine(job exec.Job) string {
	call := fmt.Sprintf("The call to %s on line %d was not awaited, and", job.Tool, job.Line)
	switch {
	case job.Status == state.Suspended:
		return fmt.Sprintf("%s waits for the user as run %s. Do not send it again; call wait with that run.", call, job.Run)
	case job.Error != nil && job.Error.Code == exec.CodeResult:
		return call + " has ended with an answer that was too large to keep. If it is a write, it was done."
	case job.Error != nil:
		return fmt.Sprintf("%s did not succeed: %s", call, glimpse(job.Error.Message, 200))
	case job.Status == state.Done:
		return strings.TrimSpace(call + " is done. " + job.Hint)
	}
	return fmt.Sprintf("%s goes on in the background as run %s.", call, job.Run)
}

// ChangeLine says where the undoing of one write stands.
func ChangeLine(status, name string, args json.RawMessage, reason string) string {
	return strings.TrimSuffix(fmt.Sprintf("- %s: %s %s: %s", status, name, glimpse(string(args), 120), glimpse(reason, 200)), ": ")
}
