package callplan

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/runid"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Start is [Engine.Run] without the wait: it stores the run, has it driven in the background, and gives
// it as it stands. The end of ctx does not cancel the run. Follow it with [Engine.Show], [Engine.Wait]
// or [Config.Listen], and set [Options.ID] if the request may be retried.
func (e *Engine) Start(ctx context.Context, source string, options Options) (*Result, error) {
	return e.runSource(ctx, source, options, e.create, e.inBackground)
}

// A starter makes a run, and a resumer goes on with one.
type (
	starter func(context.Context, exec.Request) (*Result, error)
	resumer func(ctx context.Context, run string) (*Result, error)
)

func (e *Engine) create(ctx context.Context, request exec.Request) (*Result, error) {
	request.Zone = e.config.Zone
	run, err := e.runner.Create(context.WithoutCancel(ctx), request)
	if err != nil {
		return nil, err
	}
	return e.inBackground(ctx, run)
}

// Submit is [Engine.Answer] without the wait: it stores the answers, has the run driven in the
// background, and gives it as it stands. The end of ctx does not cancel the run.
func (e *Engine) Submit(ctx context.Context, run string, answers ...state.Answer) (*Result, error) {
	if err := e.runner.Answer(ctx, run, answers...); err != nil {
		return nil, err
	}
	return e.inBackground(ctx, run)
}

// inBackground has a stored run driven, here or by the fleet, and does not wait for that.
func (e *Engine) inBackground(ctx context.Context, run string) (*Result, error) {
	ctx = context.WithoutCancel(ctx)
	result, err := e.Show(ctx, run)
	if err != nil || result.Status.Finished() {
		return result, err
	}
	return result, e.wake(ctx, run)
}

// once makes a run by calling first, unless an earlier request with the same id has. It then gives that
// run to again.
func (e *Engine) once(ctx context.Context, o Options, same func(*state.Origin) bool, again resumer, first func() (*Result, error)) (*Result, error) {
	if o.ID == "" {
		return first()
	}
	if !callersID().MatchString(o.ID) || runid.IsDerived(o.ID) {
		return nil, fmt.Errorf(`the id %.120q is %w: give 1 to 100 letters, digits, "-" and "_" that do not end as the id of a job or an undo does`, o.ID, state.ErrName)
	}
	record, err := e.runner.Load(ctx, o.ID)
	if errors.Is(err, state.ErrNotFound) {
		result, refused := first()
		if !errors.Is(refused, state.ErrExists) && !errors.Is(refused, state.ErrMended) {
			return result, refused
		}
		if record, err = e.runner.Load(ctx, o.ID); errors.Is(err, state.ErrNotFound) { // no twin of this request got in first
			return nil, refused
		}
	}
	if err != nil {
		return nil, err
	}
	if !same(&record.Origin) || !o.describes(&record.Origin) {
		return nil, fmt.Errorf("run %q: %w, and was started with another script, input, owner or options; use a new id", o.ID, state.ErrExists)
	}
	return again(ctx, o.ID)
}

var callersID = lazy.Regexp(`^[\w-]{1,100}$`)

// describes reports whether the options ask for what a run does. A mend inherits what they leave out.
func (o *Options) describes(run *state.Origin) bool {
	same := func(asked, has string) bool { return asked == has || asked == "" && o.Mend != "" }
	return o.Mend == run.Mends && o.DryRun == run.DryRun && o.Yes == run.Yes && same(o.Owner, run.Owner) && same(o.Session, run.Session) &&
		same(string(jsontree.Read(o.Input).Compact(true)), string(jsontree.Read(run.Input).Compact(true)))
}

func sameScript(source string) func(*state.Origin) bool {
	return func(run *state.Origin) bool {
		own, _ := run.SplitScript()
		return own == source
	}
}

func samePlan(valid *plan.Valid) func(*state.Origin) bool {
	return func(run *state.Origin) bool {
		encoded, err := valid.MarshalJSON()
		return err == nil && bytes.Equal(jsontree.Read(encoded).Compact(true), jsontree.Read(run.Plan).Compact(true))
	}
}
