package callplan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Options describe one run. All are optional.
type Options struct {
	// ID names the run, with 1 to 100 letters, digits, "-" and "_". Empty means a random one. A request that
	// is made again goes on with the run that the first one made. One that differs in its script, input,
	// owner, session, Mend, DryRun or Yes fails with [state.ErrExists].
	ID string
	// Input is the script's `input`, as JSON. Empty means {}.
	Input json.RawMessage
	// Owner is whose run it is, such as a user's id, and Labels are the host's own notes on it. Tools,
	// rules, the hook, events and listings see them. A mend has those of the run that it corrects, and
	// may add labels. To another Owner, that run is [state.ErrNotFound].
	Owner  string
	Labels map[string]string
	// Session names the runs of the same Owner with which this one shares variables, taint, counts and
	// standing answers. Empty means none.
	Session string
	// Title defaults to the script's first comment.
	Title string
	// Limits override [Config.Limits], field by field.
	Limits state.Limits
	// DryRun makes the reads, lists the writes as planned, and stops where it needs one's answer.
	DryRun bool
	// Yes gives a yes to every approval. It never beats a deny, settles an uncertain call, or stands in for
	// the person whom a rule's terms or cap ask for.
	Yes bool
	// Now, if set, stops the script's clock at that time. Timers then fire at once.
	Now time.Time
	// Mend names a finished run that this one corrects. A call with the same tool and arguments as
	// one that was done there takes its answer, and is not made again. With DryRun it is a preview:
	// see [state.Call.Reused].
	Mend string
	// Strict refuses a script that draws any warning. They are then its [Result.Problems].
	Strict bool

	// guardWrites refuses a script that can write, if a mistake in it is sure.
	guardWrites bool
}

// Run compiles a source as [Engine.Compile] does, and runs it until it ends or must wait. If ctx
// ends first the run is cancelled, unless the cause is [exec.ErrDrain].
//
// If the store fails after calls were made, a Result that lists them comes with the error.
func (e *Engine) Run(ctx context.Context, source string, options Options) (*Result, error) {
	return e.runSource(ctx, source, options, e.start, e.Resume)
}

// runSource compiles a source and gives its request to first. A run that exists already goes to again.
func (e *Engine) runSource(ctx context.Context, source string, options Options, first starter, again resumer) (*Result, error) {
	source = registry.Readable(source)
	return e.once(ctx, options, sameScript(source), again, func() (*Result, error) {
		linked, from, err := e.compile(ctx, source, options)
		if err != nil {
			return e.refuseSource(ctx, err, source, from, options)
		}
		return e.run(ctx, linked, from, options, first)
	})
}

// RunPlan is [Engine.Run] for a plan that is already loaded, which any number of runs may share.
func (e *Engine) RunPlan(ctx context.Context, valid *plan.Valid, options Options) (*Result, error) {
	valid, err := e.registry.Load().Expand(valid)
	if err != nil {
		return refusal(err)
	}
	return e.once(ctx, options, samePlan(valid), e.Resume, func() (*Result, error) {
		var from startingPoint
		if valid != nil && len(valid.Variables()) > 0 || options.Mend != "" {
			from, _ = e.startingPoint(ctx, options) // it only adds warnings here, and the run reports any trouble
		}
		return e.run(ctx, &lang.Linked{Plan: valid}, from, options, e.start)
	})
}

func (e *Engine) run(ctx context.Context, linked *lang.Linked, from startingPoint, o Options, start starter) (*Result, error) {
	valid := linked.Plan
	if valid == nil {
		return start(ctx, exec.Request{}) // which refuses it
	}
	findings := e.findings(ctx, linked, from, o)
	if o.Strict || e.guards(valid, o) {
		if refused := refusalFor(findings, o); refused != nil {
			return refused, nil
		}
	}
	return start(ctx, exec.Request{
		ID: o.ID, Plan: valid, Script: linked.Script, Helpers: linked.Helpers, Input: o.Input, Session: o.Session, Title: o.Title, Limits: o.Limits,
		DryRun: o.DryRun, Yes: o.Yes, Now: o.Now, Mend: o.Mend, Owner: o.Owner, Labels: o.Labels, Warnings: findings,
	})
}

// start creates a run and has it driven, here or by the fleet.
func (e *Engine) start(ctx context.Context, request exec.Request) (*Result, error) {
	request.Zone = e.config.Zone
	if e.config.Fleet == nil && (e.config.HandOver == nil || request.Undoes == "") {
		run, err := e.runner.Run(ctx, request, exec.Options{Listen: listenerOf(ctx)})
		return e.complete(ctx, run, err)
	}
	run, err := e.runner.Create(ctx, request)
	if err != nil {
		return nil, err
	}
	return e.Resume(ctx, run)
}

// Answer answers a run's open questions, and goes on with it as [Engine.Resume] does. The answers
// are taken all together or not at all. One without a key covers the questions that the others do
// not name, and a question that is left out stays open. Giving the same answer again is harmless. A run
// that has finished still takes a value or a no for an uncertain call, by its key.
//
// The error may be [exec.ErrNoQuestion], [exec.ErrUnsuited], [exec.ErrNotApprover] or [exec.ErrFinished].
func (e *Engine) Answer(ctx context.Context, run string, answers ...state.Answer) (*Result, error) {
	if err := e.runner.Answer(ctx, run, answers...); err != nil {
		return nil, err
	}
	result, err := e.Resume(ctx, run)
	if _, stale := errors.AsType[plan.Problems](err); stale {
		err = fmt.Errorf("%w\nthe answer is kept all the same, and takes effect when the run is resumed", err)
	}
	return result, err
}

// SetInput gives a run new input, which the steps that have not run yet will read. Follow it with
// [Engine.Answer] or [Engine.Resume].
func (e *Engine) SetInput(ctx context.Context, run string, input json.RawMessage) error {
	return e.runner.SetInput(ctx, run, input)
}

// Resume goes on with a run until it ends or must wait: after a crash, or when a timer is due. No
// settled call is made again. A run that has nothing to do is only reported, and so is one that
// another process drives, as [Running]. It treats ctx as [Engine.Run] does.
func (e *Engine) Resume(ctx context.Context, run string) (*Result, error) {
	if e.config.Fleet != nil {
		return e.driveByFleet(ctx, run)
	}
	driven, err := e.runner.Drive(ctx, run, exec.Options{Listen: listenerOf(ctx)})
	return e.complete(ctx, driven, err)
}

// Cancel stops a run and its jobs, wherever they are driven. Calls in flight are cancelled, and open
// questions closed as a no. It needs no tools, and leaves a finished run as it is.
func (e *Engine) Cancel(ctx context.Context, run string) (*Result, error) {
	return e.CancelBy(ctx, run, "")
}

// CancelBy is [Engine.Cancel], and records who wanted it in [state.Failure.By].
func (e *Engine) CancelBy(ctx context.Context, run, by string) (*Result, error) {
	cancelled, err := e.runner.Cancel(ctx, run, by)
	if err == nil && e.config.Fleet != nil {
		err = e.wake(ctx, run) // so that the fleet lets go of it
	}
	return e.complete(ctx, cancelled, err)
}

type listenerKey struct{}

// WithListener returns a context with which [Engine.Run], [Engine.Answer] and the others that drive a
// run tell listen of it as it goes. Events come in order. A slow listener never stalls the run.
func WithListener(ctx context.Context, listen func(exec.Event)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listen)
}

func listenerOf(ctx context.Context) func(exec.Event) {
	listen, _ := ctx.Value(listenerKey{}).(func(exec.Event))
	return listen
}
