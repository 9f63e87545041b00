package registry

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

const (
	codeLeftVariable = "left-variable"
	codeMendsJob     = "mends-job"
)

// HoldsBack reports whether a finding keeps a model's script from running, if that can write.
func HoldsBack(finding plan.Problem) bool {
	return finding.Sure || finding.Code == codeLeftVariable || finding.Code == codeMendsJob
}

// MendsJob gives a finding if the mended run is a job. That has only one call to reuse, so the script's others would be made again.
func MendsJob(mended *state.Record) plan.Problems {
	if mended.Parent == "" {
		return nil
	}
	return plan.Problems{{
		Code: codeMendsJob, Line: 1, Column: 1, Hint: fmt.Sprintf("mend run %s, which has them all", mended.Parent),
		Message: fmt.Sprintf("run %s is a job, so a mend of it would repeat the other writes of its script", mended.ID),
	}}
}

// LeftVariables finds the session variables with which a mend, which starts its run over, would go wrong. inherited
// has those that it takes from the mended run.
//
// A value that the mended run left may already count the work that the mend goes through again. A total is then too
// high, or the writes that remain are taken for those that were made. And a later change to an inherited one is lost.
func LeftVariables(ctx context.Context, store *state.Store, mend *plan.Valid, mended *state.Record, session *state.Session, inherited map[string]state.Variable) (found plan.Problems) {
	names := mend.Variables()
	if len(names) == 0 {
		return nil
	}
	// What the store cannot give only costs a warning.
	h := history{rests: map[string]bool{}}
	h.run = func(id string) (run *state.Record) {
		if id != "" {
			run, _ = store.Load(ctx, id)
		}
		return run
	}
	current := func(name string) state.Variable {
		_, variables, _ := store.VariablesWithin(ctx, mended.Owner, mended.Session, []string{name}, mended.Limits.Or(state.Limits{}).Memory/2)
		return variables[name]
	}
	for run := mended; run != nil && !h.rests[run.ID]; run = h.run(run.Mends) {
		h.rests[run.ID], h.mended, h.began = true, append(h.mended, run.ID), run.Created
	}
	for _, name := range names {
		p := plan.Problem{Code: codeLeftVariable}
		first, isInherited := inherited[name]
		if !isInherited {
			first = session.Variables[name]
		}
		switch spelt := tree.ScriptName(name); {
		case first.Job == "" && h.restsOnMended(first):
			p.Message = fmt.Sprintf("`%s` comes from what run %s left, but a mend starts that run over, so its work may be counted twice or skipped", spelt, mended.ID)
			p.Hint = "mend with the whole script, which declares it"
		case isInherited && h.changedSince(name, current(name), first):
			p.Message = fmt.Sprintf("a later script has changed `%s`, but a mend starts from the value that run %s began with", spelt, mended.ID)
			p.Hint = "to use another value, declare it in this script"
		default:
			continue
		}
		p.Line, p.Column = firstUse(mend, tree.ScriptName(name))
		found = append(found, p)
	}
	return found
}

// A history follows a session's variables back through the runs that left them.
type history struct {
	// run gives a run, or nil.
	run func(id string) *state.Record
	// mended has the run to mend and those that it mends in turn, the first of which was made at began.
	mended []string
	began  time.Time
	// rests says for each run so far whether it is one of those, or read what one of them left.
	rests map[string]bool
}

func (h *history) restsOnMended(v state.Variable) bool {
	if rests, known := h.rests[v.Run]; known || v.Published.Before(h.began) {
		return rests
	}
	h.rests[v.Run] = false
	if run := h.run(v.Run); run != nil {
		h.rests[v.Run] = slices.ContainsFunc(slices.Collect(maps.Values(run.Variables)), h.restsOnMended)
	}
	return h.rests[v.Run]
}

// changedSince reports whether a run other than the mended ones has given a variable, which was first, its value now.
func (h *history) changedSince(name string, now, first state.Variable) bool {
	for seen := slices.Concat(h.mended, []string{first.Run, ""}); !slices.Contains(seen, now.Run) && !bytes.Equal(now.Value, first.Value); {
		run := h.run(now.Run)
		if run == nil || !bytes.Equal(run.Variables[name].Value, now.Value) {
			return true
		}
		seen, now = append(seen, now.Run), run.Variables[name] // it only saved the value again
	}
	return false
}

// firstUse gives where a script first has a name. A written plan gives its start.
func firstUse(valid *plan.Valid, name string) (line, column int) {
	if words := graph.Of(valid).Words; words != nil {
		for _, w := range words() {
			if w.Text == name && !w.Dotted {
				return w.Line, w.Column
			}
		}
	}
	return 1, 1
}
