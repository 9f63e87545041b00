package exec

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// updateWarnings stores the shapes that the run has learned, checks its plan with them, and journals its warnings if they have
// changed. So the first script to use a tool is held to its answers too, before a person is asked about its writes.
func (d *driver) updateWarnings() {
	growth, told := d.shapes.save(d.lease), warningsOf(d.origin, &d.ledger)
	hasScript := d.machine != nil && d.origin.Parent == "" && d.origin.Undoes == ""
	// Another run may have taught the shapes while this one waited. That is worth a look if a person is to be asked.
	if !hasScript || !d.runner.learning.Load() || growth == learn.Unchanged && d.ledger.Waiting() == 0 && !slices.ContainsFunc(told, isRefutable) {
		return
	}
	warnings := d.findAgain(told, growth)
	// Shapes come from samples, which may have missed a rare field or type.
	if slices.ContainsFunc(warnings, isRefutable) {
		d.shapes.study(d.run)
		if more := d.shapes.save(d.lease); more != learn.Unchanged {
			warnings = d.findAgain(told, max(growth, more))
		}
	}
	if !slices.Equal(warnings, told) {
		d.record(state.Entry{Kind: state.Warned, Time: now(), Warnings: warnings})
	}
}

// isRefutable reports whether a further answer may show a finding to be false.
func isRefutable(f plan.Problem) bool { return !f.Sure && shape.TurnsOnAnswers(f.Code) }

// findAgain gives those of the warnings told so far that still stand, and the new ones.
func (d *driver) findAgain(told []plan.Problem, growth learn.Growth) []plan.Problem {
	origin, input := d.origin, json.RawMessage(nil)
	if !d.hasNewInput { // or else each step may have read either
		input = origin.Input
	}
	seen := d.runner.mount.Load().shapes.Seen(d.detached, origin.Owner, d.plan, input, func(name string) state.Variable { return origin.Variables[name] })
	for name, schema := range d.seenAhead {
		if seen.Answers[name] == nil {
			seen.Answers[name] = schema
		}
	}
	found := d.plan.Findings(seen)
	inHelper := func(f plan.Problem) bool { return state.HelperAt(origin.Helpers, f.Line) != "" }
	// A wider shape may reword a finding, and a record with no script has other columns.
	areAlike := func(a, b plan.Problem) bool {
		return a.Code == b.Code && a.Line == b.Line && (a.Column == b.Column || origin.Script == "")
	}
	warnings := plan.Problems(lists.Filter(told, func(old plan.Problem) bool {
		// One in a helper was moved to the line that uses that.
		if !isRefutable(old) || slices.ContainsFunc(found, func(f plan.Problem) bool { return areAlike(old, f) || old.Code == f.Code && inHelper(f) }) {
			return true
		}
		// That it is gone does not refute it, since its shape may have been forgotten. An answer must have done that.
		if field := shape.LackedField(old.Message); field != "" && d.firstAnswer(withField(field, "")) != nil {
			return false
		}
		// A tool's first real answer stands in place of what a look saw.
		return growth != learn.Widened && (growth != learn.Created || d.seenAhead == nil) || d.hasNewInput
	}))
	found = slices.DeleteFunc(found, func(f plan.Problem) bool {
		return inHelper(f) || slices.ContainsFunc(told, func(old plan.Problem) bool { return areAlike(old, f) })
	})
	for _, f := range d.unexplained(found) {
		f.Message, f.Hint = d.scrubEarlier(f.Message), d.scrubEarlier(f.Hint) // a field may be named after a secret
		warnings = append(warnings, f)
	}
	return warnings.Sorted()
}

// warningsOf gives those of a run as it stands.
func warningsOf(origin *state.Origin, ledger *state.Ledger) []plan.Problem {
	if ledger.Warnings == nil {
		return origin.Warnings
	} else if len(ledger.Warnings) == 0 {
		return nil
	}
	return ledger.Warnings
}

// unexplained drops the findings that the end of a run tells of already, by its error or by a hint about the same field.
func (r *run) unexplained(found []plan.Problem) []plan.Problem {
	if r.ledger.Result == nil || len(found) == 0 {
		return found
	}
	failure, told := r.ledger.Result.Error, r.machineHints()
	isExplained := failure != nil && (failure.Code == sched.CodeScript || r.misfit() != "")
	return slices.DeleteFunc(found, func(f plan.Problem) bool {
		return isExplained && failure.Line == f.Line && shape.IsMisuse(f.Code) && !isUntold(f, told) || slices.ContainsFunc(told, func(h hints.Hint) bool {
			return h.Line == f.Line && h.Read != "" && (shape.LackedField(f.Message) == h.Read || strings.Contains(f.Message, "."+h.Read+"`"))
		})
	})
}

// isUntold reports whether a finding is of a field that no hint names, as when it is why a search found nothing.
func isUntold(f plan.Problem, told []hints.Hint) bool {
	field := shape.LackedField(f.Message)
	return field != "" && !slices.ContainsFunc(told, func(h hints.Hint) bool { return strings.Contains(h.Text, field) })
}
