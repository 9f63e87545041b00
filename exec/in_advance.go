package exec

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// This file has the answers that a person gives before a question is asked: to a foreseen call, or for
// the rest of the run. The question is still journaled, and is then closed with that answer.

// A rowIndex finds the foreseen row that a call takes. Each row is taken once.
type rowIndex struct {
	// byKey and byStep list the rows newest first.
	byKey, byStep map[string][]*state.Foreseen
	// canonical caches each row's arguments.
	canonical map[*state.Foreseen][]byte
}

func indexRows(rows []*state.Foreseen) rowIndex {
	x := rowIndex{map[string][]*state.Foreseen{}, map[string][]*state.Foreseen{}, map[*state.Foreseen][]byte{}}
	for _, row := range slices.Backward(rows) {
		x.byKey[row.Key], x.byStep[row.Basis.Step] = append(x.byKey[row.Key], row), append(x.byStep[row.Basis.Step], row)
	}
	return x
}

// find gives the row that a call fits, or nil. Lanes may come in another order than was foreseen, so a
// row with another key will do, unless it is unclear which of several answers was meant for the call.
func (x rowIndex) find(request sched.Call, free func(*state.Foreseen) bool) *state.Foreseen {
	if len(x.byStep[request.Step]) == 0 {
		return nil
	}
	blanked := map[string][]byte{}
	fits := func(row *state.Foreseen) bool {
		if !free(row) || row.Tool != request.Tool || row.Basis.Step != request.Step {
			return false
		}
		pointers := strings.Join(row.Unknown, "\x00")
		if blanked[pointers] == nil {
			blanked[pointers] = canonical(withNulls(request.Args, row.Unknown))
		}
		if x.canonical[row] == nil {
			x.canonical[row] = canonical(row.Args)
		}
		return bytes.Equal(blanked[pointers], x.canonical[row]) && (len(row.Unknown) == 0 || hasForms(request.Args, row))
	}
	if i := slices.IndexFunc(x.byKey[request.Key], fits); i >= 0 {
		return x.byKey[request.Key][i]
	}
	var partial *state.Foreseen
	ambiguous := false
	for _, row := range slices.Backward(x.byStep[request.Step]) {
		switch {
		case !fits(row):
		case len(row.Unknown) == 0:
			return row
		case partial == nil:
			partial = row
		case choiceOf(row) != choiceOf(partial):
			ambiguous = true
		}
	}
	if ambiguous {
		return nil
	}
	return partial
}

// groundDeclinedAhead is the ground of a question that [run.askIfDeclinedEarlier] adds.
const groundDeclinedAhead = "declined-ahead"

// askIfDeclinedEarlier makes a call ask if a person declined it in advance, and it has come with other
// arguments. No rule or standing yes may then let it through. row is the foreseen call that it fits, or nil.
func (r *run) askIfDeclinedEarlier(request sched.Call, row *state.Foreseen, ruled *ruling, free func(*state.Foreseen) bool) {
	declined := func(old *state.Foreseen) bool { return choiceOf(old) == state.Deny && free(old) }
	if ruled.refusal != nil || choiceOf(row) != "" || !slices.ContainsFunc(r.rows.byKey[request.Key], declined) {
		return
	}
	const reason = "a person declined this call when it was foreseen with other arguments"
	if ruled.allowed() {
		ruled.decision = approve.Decision{Verdict: approve.Ask, Reason: reason, Grounds: []string{groundDeclinedAhead}, Amounts: ruled.decision.Amounts}
		return
	}
	ruled.decision.Reason += "; " + reason
	ruled.decision.Grounds = append(slices.Clip(ruled.decision.Grounds), groundDeclinedAhead)
}

func choiceOf(row *state.Foreseen) state.Choice {
	if row == nil || row.Answer == nil {
		return ""
	}
	return row.Answer.Choice
}

// withNulls gives JSON with null at each of the pointers. A member that is missing is added, since a
// value that turns out to be undefined is left out of the arguments.
func withNulls(data json.RawMessage, pointers []string) json.RawMessage {
	tree := jsontree.Read(data)
	if tree == nil || len(pointers) == 0 {
		return data
	}
	for _, pointer := range pointers {
		last := max(strings.LastIndexByte(pointer, '/'), 0)
		value, parent := tree.At(pointer), tree.At(pointer[:last])
		if value == nil && parent.Kind() == jsontree.Object {
			value = &jsontree.Value{Key: jsontree.PointerKeys(pointer[last:])[0]}
			parent.Children = append(parent.Children, value)
		}
		if value != nil {
			*value = jsontree.Value{Key: value.Key, Text: "null"}
		}
	}
	return tree.Encode()
}

func pointersOf(request sched.Call) (pointers []string) {
	for _, unknown := range request.Unknown {
		pointers = append(pointers, unknown.Pointer)
	}
	return pointers
}

func unknownArguments(request sched.Call) []string { return argumentsAt(pointersOf(request)) }

// argumentsAt names the arguments that hold the pointers, or gives "*" for all.
func argumentsAt(pointers []string) (names []string) {
	for _, pointer := range pointers {
		names = append(names, append(jsontree.PointerKeys(pointer), "*")[0])
	}
	return lists.Union(names)
}

// definitionOf is what an answer in advance is tied to, besides the call.
func (m *mount) definitionOf(t *tool.Tool) string { return digest(nil, m.digestOf(t.Name), t.ServerID) }

// covers reports whether a yes to the row would answer the question of the call that took it.
func (a *admission) covers(m *mount, row *state.Foreseen, t *tool.Tool, decision approve.Decision) bool {
	return row.Basis.Definition == m.definitionOf(t) && decision.Within(t.Name, row.Basis.Grounds) &&
		!row.AsksAgain && !a.fillsWithUntrusted(t, row)
}

// fillsWithUntrusted reports whether untrusted content may leave, unseen, through an unknown of a call.
func (a *admission) fillsWithUntrusted(t *tool.Tool, row *state.Foreseen) bool {
	return t.EffectiveHints().OpenWorld && a.hidesUntrusted(row)
}

// hidesUntrusted reports whether an unknown of a call may hold untrusted content.
func (a *admission) hidesUntrusted(row *state.Foreseen) (hides bool) {
	var pointers []string
	for i, pointer := range row.Unknown {
		if i >= len(row.Basis.Forms) || !row.Basis.Forms[i].Trusted {
			pointers = append(pointers, pointer)
		}
	}
	if len(pointers) == 0 {
		return false
	}
	sources := a.sources(row.Basis.Step)
	a.history.read(func(history *approve.History) {
		untrusted := func(name string) bool { return slices.Contains(history.Untrusted, name) }
		hides = len(history.Shown) > 0 || slices.ContainsFunc(append(argumentsAt(pointers), "*"), func(argument string) bool {
			return slices.ContainsFunc(sources[argument], untrusted)
		})
	})
	return hides
}

// A waiver is a yes for the rest of the run, to one tool as it then was.
type waiver struct {
	answer     *state.Answer
	definition string
	grounds    []string
	// since is the journal's length at the answer. Questions that were open by then are not covered.
	since int
}

// waive takes an answer of [state.ForRun], unless the tool has changed since its question.
func (r *run) waive(c *call, a *state.Answer) {
	m := r.runner.mount.Load()
	if t, mounted := m.tools.Lookup(c.Tool); mounted && c.decision != nil && r.asShown(c, t) {
		lists.Put(&r.waivers, c.Tool, append(r.waivers[c.Tool], waiver{a, m.definitionOf(t), c.decision.Reasons(), r.length}))
	}
}

// answerInAdvance gives the answer that a person has already given to a call's first question, or nil.
// asked is the journal's length when that question opened.
func (r *run) answerInAdvance(c *call, asked int) *state.Answer {
	if choiceOf(c.row) == state.Deny {
		return answerVia(c.row.Answer, state.ViaForesight, state.Deny)
	}
	m := r.runner.mount.Load()
	t, mounted := m.tools.Lookup(c.request.Tool)
	if !mounted || c.decision == nil || r.servers.changed(t) {
		return nil
	}
	terms := c.decision.Terms
	if choiceOf(c.row) != "" && approve.MayAnswer(terms, c.row.Answer.By) && r.admission.covers(m, c.row, t, *c.decision) && r.filledAsForeseen(c, t) {
		return answerVia(c.row.Answer, state.ViaForesight, c.row.Answer.Choice)
	}
	var waived []string
	for _, w := range r.waivers[t.Name] {
		if (terms == nil || !terms.Once) && approve.MayAnswer(terms, w.answer.By) && w.since < asked && w.definition == m.definitionOf(t) {
			if waived = append(waived, w.grounds...); c.decision.Within(t.Name, waived) {
				answer := answerVia(w.answer, state.ViaRun, state.Allow)
				answer.Args = nil // a correction is for one call
				return answer
			}
		}
	}
	return nil
}

func answerVia(given *state.Answer, via state.Via, choice state.Choice) *state.Answer {
	answer := *given
	answer.Via, answer.Choice = via, choice
	return &answer
}
