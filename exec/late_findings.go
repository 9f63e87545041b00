package exec

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// findAgain looks for mistakes again, with the shapes that the run has just learned, and journals those that its start did not know of.
// So the first script to use a tool is held to its answers too, before a person is asked about its writes.
func (d *driver) findAgain() {
	origin := d.origin
	if d.machine == nil || origin.Parent != "" || origin.Undoes != "" { // Those have no script of their own.
		return
	}
	seen := d.runner.mount.Load().shapes.Seen(d.detached, origin.Owner, d.plan, origin.Input, func(name string) state.Variable { return origin.Variables[name] })
	hints := d.machineHints()
	found := slices.DeleteFunc(d.plan.Findings(seen), func(f plan.Problem) bool {
		// A wider shape may reword a finding, and a plan that was read from a record has other columns.
		return slices.ContainsFunc(origin.Warnings, func(old plan.Problem) bool { return old.Code == f.Code && old.Line == f.Line }) ||
			state.HelperAt(origin.Helpers, f.Line) != "" || d.explains(hints, f)
	})
	if !slices.Equal(found, d.ledger.Warnings) {
		d.record(state.Entry{Kind: state.Warned, Time: now(), Warnings: found})
	}
}

// explains reports whether the end of a run tells of a finding already, by its error or by one of the hints.
func (r *run) explains(hints []sched.Hint, f plan.Problem) bool {
	if r.ledger.Result == nil {
		return false
	}
	isMisuse := shape.IsMisuse(f.Code)
	if failure := r.ledger.Result.Error; isMisuse && failure != nil && failure.Line == f.Line && (failure.Code == sched.CodeScript || r.misfit() != "") {
		return true
	}
	return slices.ContainsFunc(hints, func(h sched.Hint) bool { return h.Line == f.Line && (h.Field == "" || isMisuse) })
}
