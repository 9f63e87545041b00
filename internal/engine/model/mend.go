package model

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// This file says which run to mend. Where the store cannot be read, there is less advice.

// offerJob says how to try again the call of a job that a failed run awaited.
func offerJob(ctx context.Context, r *exec.Result, around Surroundings) string {
	if r.Status != state.Failed || r.Error == nil || r.Error.Key == "" || r.Error.Code == exec.CodeDeclined || r.Error.Code == exec.CodeResult {
		return ""
	}
	if run := around.scriptOfJobAt(ctx, r.Error.Key); run != "" {
		return fmt.Sprintf("It awaited a job of an earlier script. To try that call again, first execute that whole script with mend: %q.", run)
	}
	return ""
}

// scriptOfJobAt gives the run that started a job, if the call with that key awaited the job.
func (s Surroundings) scriptOfJobAt(ctx context.Context, key string) string {
	record := s.Record()
	if record == nil {
		return ""
	}
	i := slices.IndexFunc(record.Journal, func(e state.Entry) bool { return e.Kind == state.Issued && e.Tool == sched.Join && e.Key == key })
	if i < 0 {
		return ""
	}
	job, _ := lineage.Load(ctx, s.Store, jsontree.Read(record.Journal[i].Args).Member("job").Str(), record.Owner)
	if job == nil {
		return ""
	}
	if script, _ := lineage.ScriptOf(ctx, s.Store, job); !script.Replaced {
		return script.Run
	}
	return ""
}

// offerMend says how to correct a run that has ended. doubted is set if the reply tells of mistakes.
func offerMend(r *exec.Result, doubted bool, toMend func() string, around Surroundings) string {
	doubted = doubted || slices.ContainsFunc(r.Jobs, func(job exec.Job) bool { return job.Error != nil && job.Error.Code != exec.CodeResult }) ||
		slices.ContainsFunc(r.Calls, func(c state.Call) bool { return c.Status == state.CallFailed }) ||
		slices.ContainsFunc(r.Trail, func(remark state.Remark) bool { return remark.Kind == "error" }) || tellsOfAnError(r.Output)
	switch {
	case !r.Status.Finished() || r.Status == state.Done && !doubted || toMend() == "":
		return ""
	case r.Status == state.Failed && around.spentCalls(r):
		return pastTheCalls(r, toMend(), around)
	case r.Status == state.Failed:
		return fmt.Sprintf("To go on without repeating what was done, execute the whole corrected script with mend: %q. It starts over, from the variables that this run began with.", toMend())
	}
	return fmt.Sprintf("If you send the script again to correct or finish this run, execute it with mend: %q, or what it did is repeated. For new work, such as a next batch, leave out mend.", toMend())
}

// tellsOfAnError reports whether a result has a field such as error, with something in it, as when a script returns what it caught.
func tellsOfAnError(output []byte) bool {
	if !bytes.HasPrefix(output, []byte("{")) {
		return false
	}
	for key, value := range jsontree.Parts(string(output)) {
		if suggest.IsComplaint(key) && !jsontree.IsEmpty(value) {
			return true
		}
	}
	return false
}

// spentCalls reports whether a run stopped at its limit of calls, which is also the max of a loop that states none.
func (s Surroundings) spentCalls(r *exec.Result) bool {
	code := cmp.Or(r.Error, &state.Failure{}).Code
	return code == sched.CodeCalls || code == sched.CodePasses && len(r.Calls)+len(r.Jobs) >= s.Record().Limits.Calls
}

// pastTheCalls says how to go on after that. The calls that a mend reuses count too, so it needs a higher limit.
func pastTheCalls(r *exec.Result, toMend string, around Surroundings) string {
	if around.Record().Limits.Calls < around.MostCalls {
		return fmt.Sprintf("To go on without repeating what was done, execute the same script with mend: %q and more calls, up to %d. Those that it reuses count too.", toMend, around.MostCalls)
	}
	return fmt.Sprintf("No script may make more calls, and a mend of run %s would count those that it reuses. Find out which writes are left, and make only those in a new script, without mend.", r.Run)
}

// toMend gives the run to mend, if a result's script could repeat a write, or a change to a variable, when it is simply sent again.
// For a job, that is the run which started it.
func (s Surroundings) toMend(ctx context.Context, r *exec.Result) string {
	record := s.Record()
	if record == nil || record.DryRun || record.Undoes != "" || record.MendedBy != "" {
		return ""
	}
	oldest, _, _ := lineage.Back(ctx, s.Store, record)
	if script, _ := lineage.ScriptOf(ctx, s.Store, oldest); script.Replaced {
		return ""
	} else if script.Run != "" {
		return script.Run
	}
	made := func(c state.Call) bool {
		return !c.ReadOnly && (c.Status == state.CallDone || c.Status == state.CallUncertain)
	}
	started := func(job exec.Job) bool {
		t, mounted := s.Tools.Lookup(job.Tool)
		return !mounted || !t.EffectiveHints().ReadOnly
	}
	if r.Mends == "" && !slices.ContainsFunc(r.Calls, made) && !slices.ContainsFunc(r.Jobs, started) && !s.changedVariables(record) {
		return ""
	}
	return r.Run
}

// changedVariables reports whether a run may have changed one of the session's variables that it began with.
func (s Surroundings) changedVariables(run *state.Record) bool {
	if len(run.Variables) == 0 {
		return false
	}
	for name, now := range cmp.Or(s.Session(), &state.Session{}).Variables {
		if _, read := run.Variables[name]; read && now.Run == run.ID {
			return true
		}
	}
	return false
}
