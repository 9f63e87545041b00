package exec

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// copyVariables gives the run its own copy of what it needs from its session. With those that
// it has already, the variables may take half of its memory, and no longer to read than its work time.
func (r *Runner) copyVariables(ctx context.Context, o *state.Origin, names []string) error {
	limits := o.Limits.Or(state.Limits{})
	room := limits.Memory / 2
	for _, v := range o.Variables {
		room -= int64(len(v.Value))
	}
	if len(names) > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, workTime(limits))
		defer cancel()
	}
	session, variables, err := r.store.VariablesWithin(ctx, o.Owner, o.Session, names, room)
	if errors.Is(err, state.ErrVariablesTooLarge) {
		return fmt.Errorf("%s: %w, which is half of the memory limit; read fewer of them in one script", sched.CodeMemory, err)
	} else if err != nil {
		return err
	}
	for _, name := range names {
		if _, ok := variables[name]; !ok {
			return fmt.Errorf("the plan reads %s, which is not a variable of session %q", name, o.Session)
		}
	}
	o.Variables, o.Untrusted = variables, lists.Union(o.Untrusted, session.Untrusted)
	return nil
}

// publication gives the function that puts what the run leaves in its session, or nil, and warnings for the trail.
// Any answer that the run has seen may have shaped any variable. One that cannot be kept still hides an older
// one of its name. A job leaves none, since its one step is no variable of the script's.
func (r *run) publication(ctx context.Context, aborted bool) (publish func(*state.Session), warnings []string) {
	result := r.ledger.Result
	if r.origin.Session == "" || r.origin.Parent != "" || r.origin.DryRun || r.origin.Undoes != "" || result == nil {
		return nil, nil
	}
	session := sync.OnceValue(func() *state.Session {
		session, _ := r.runner.store.SessionOf(context.WithoutCancel(ctx), r.origin.Owner, r.origin.Session)
		return cmp.Or(session, &state.Session{}) // Without it, there are fewer warnings.
	})
	fixed := false
	if !aborted && r.machine != nil {
		_, fixed = r.machine.Result()
	}
	if !fixed {
		return nil, r.warnOfStop(session)
	}
	sources := lists.Union(r.origin.Untrusted, r.origin.Sources, r.admission.answered)
	for _, read := range r.origin.Variables {
		sources = lists.Union(sources, read.Sources)
	}
	sources = slices.DeleteFunc(sources, func(name string) bool { return name == sched.Join })
	kept := r.keepResult(session)
	left, lost := r.machine.SaveVariables(ctx)
	warnings = slices.Concat(r.warnOfUnset(left, session), r.warnOfConflicts(left, session))
	if kept.Own && lost[kept.Variable] != "" { // the script never named it
		delete(left, kept.Variable)
		delete(lost, kept.Variable)
	}
	for name, saved := range left {
		if c := r.calls[saved.Job]; c != nil && c.Job == "" && c.Status == state.CallDone { // as when a mend reuses a call that was awaited
			left[name], lost[name] = sched.Variable{}, "its call had been made already, so there is no job to await"
		}
	}
	for _, c := range r.ledger.Calls { // No step read such an answer, so only its own variable lacks it.
		if name := r.calls[c.Key].request.Step; c.Dropped && len(left[name].Value) > 0 {
			left[name], lost[name] = sched.Variable{}, answerDropped
		}
	}
	helpers := r.helpers(left, lost)
	variables, at := make(map[string]state.Variable, len(left)), now()
	for name, saved := range left {
		v := state.Variable{Value: saved.Value, Summary: saved.Summary, Shape: saved.Shape, Job: saved.Job, Run: r.origin.ID, Sources: sources, Published: at}
		if r.showsSecret(v.Summary + string(v.Shape)) { // a field may be named after one
			v.Summary, v.Shape = r.scrubEarlier(v.Summary), nil
		}
		if c := r.calls[v.Job]; c != nil {
			v.Job, v.Sources = c.Job, lists.Union(sources, []string{c.Tool})
		}
		variables[name] = v
	}
	return func(session *state.Session) {
		for name, variable := range variables {
			r.publishVariable(session, name, variable)
		}
		for name, source := range helpers {
			session.PublishHelper(name, state.Helper{Source: source, Published: at})
		}
		for name, reason := range lost {
			session.PublishHelper(name, state.Helper{Reason: reason, Published: at})
		}
		if kept.Published = at; kept.Variable != "" {
			session.KeepResult(kept)
		}
	}, append(lostWarnings(lost), warnings...)
}

// helpers gives the sources that the script leaves, by name. It takes their values out of left, and brings lost up to date.
func (r *run) helpers(left map[string]sched.Variable, lost map[string]string) map[string]string {
	sources := map[string]string{}
	for name, helper := range r.origin.Helpers {
		if value := left[name]; len(value.Value) > 0 || value.Job != "" { // it has been assigned something that can be kept
			continue
		}
		delete(left, name)
		delete(lost, name)
		if helper.Reason != "" {
			lost[name] = helper.Reason
		} else if helper.Source != "" {
			sources[name] = helper.Source
		}
	}
	return sources
}

// keepResult finds a variable for a result that a reply may have to cut, which has to share its room.
func (r *run) keepResult(session func() *state.Session) state.KeptResult {
	output := r.ledger.Result.Output
	if len(output) <= r.limits.ReplyCharacters/4 && bytes.Count(output, []byte(`\n`)) <= r.limits.ReplyLines/4 {
		return state.KeptResult{}
	}
	// Each has a name of its own, or reading on in one result would replace it with the part that was read.
	own := fmt.Sprintf("result_%.3x", sha256.Sum256([]byte(r.origin.ID)))
	name := r.machine.KeepResult(own, func(variable string) bool {
		_, copied := r.origin.Variables[variable]
		return copied && (r.origin.Mends != "" || r.wasReplaced(variable, session()))
	})
	return state.KeptResult{Run: r.origin.ID, Variable: name, Own: name == own}
}

// lostWarnings gives a line for each reason why variables were not kept.
func lostWarnings(lost map[string]string) (lines []string) {
	byReason := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		byReason[lost[name]] = append(byReason[lost[name]], name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		lines = append(lines, fmt.Sprintf("not kept for later scripts: %s (%s)", listNames(byReason[reason]), reason))
	}
	return lines
}

// listNames gives the first few of some variables, as a script has them.
func listNames(variables []string) string {
	const most = 10
	names := lists.Map(variables, tree.ScriptName)
	if more := len(names) - most; more > 1 {
		names = append(names[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
