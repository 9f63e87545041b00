package exec

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// updateWarnings stores the shapes that the run has learned, checks its plan with them, and journals its warnings if they have
// changed. So the first script to use a tool is held to its answers too, before a person is asked about its writes.
func (d *driver) updateWarnings() {
	grew, told := d.shapes.save(d.lease), warningsOf(d.origin, &d.ledger)
	hasScript := d.machine != nil && d.origin.Parent == "" && d.origin.Undoes == ""
	if !hasScript || !d.runner.learning.Load() || !grew && !slices.ContainsFunc(told, isRefutable) {
		return
	}
	warnings := d.findAgain()
	if slices.ContainsFunc(warnings, isRefutable) { // Shapes come from samples, which may have missed a rare field.
		d.shapes.study(d.run)
		if d.shapes.save(d.lease) {
			warnings = d.findAgain()
		}
	}
	if !slices.Equal(warnings, told) {
		d.record(state.Entry{Kind: state.Warned, Time: now(), Warnings: warnings})
	}
}

// isRefutable reports whether a further answer may show a finding to be false.
func isRefutable(f plan.Problem) bool { return !f.Sure && shape.IsMisuse(f.Code) }

// findAgain gives the warnings of the run's start that still stand, and those that are new.
func (d *driver) findAgain() []plan.Problem {
	origin, input := d.origin, json.RawMessage(nil)
	if !d.hasNewInput { // or else each step may have read either
		input = origin.Input
	}
	found := d.plan.Findings(d.runner.mount.Load().shapes.Seen(d.detached, origin.Owner, d.plan, input, func(name string) state.Variable { return origin.Variables[name] }))
	inHelper := func(f plan.Problem) bool { return state.HelperAt(origin.Helpers, f.Line) != "" }
	// A wider shape may reword a finding, and a record with no script has other columns.
	areAlike := func(a, b plan.Problem) bool {
		return a.Code == b.Code && a.Line == b.Line && (a.Column == b.Column || origin.Script == "")
	}
	warnings := plan.Problems(lists.Filter(origin.Warnings, func(old plan.Problem) bool {
		// One in a helper was moved to the line that uses it.
		return !isRefutable(old) || slices.ContainsFunc(found, func(f plan.Problem) bool { return areAlike(old, f) || old.Code == f.Code && inHelper(f) })
	}))
	hints := d.machineHints()
	for _, f := range found {
		if !slices.ContainsFunc(origin.Warnings, func(old plan.Problem) bool { return areAlike(old, f) }) && !inHelper(f) && !d.explains(hints, f) {
			f.Message, f.Hint = d.scrubEarlier(f.Message), d.scrubEarlier(f.Hint) // a field may be named after a secret
			warnings = append(warnings, f)
		}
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

// explains reports whether the end of a run tells of a finding already, by its error or by a hint about the same field.
func (r *run) explains(hints []sched.Hint, f plan.Problem) bool {
	if r.ledger.Result == nil {
		return false
	}
	if failure := r.ledger.Result.Error; failure != nil && failure.Line == f.Line && shape.IsMisuse(f.Code) && (failure.Code == sched.CodeScript || r.misfit() != "") {
		return true
	}
	return slices.ContainsFunc(hints, func(h sched.Hint) bool {
		return h.Line == f.Line && h.Read != "" && (strings.Contains(f.Message, strconv.Quote(h.Read)) || strings.Contains(f.Message, "."+h.Read+"`"))
	})
}
