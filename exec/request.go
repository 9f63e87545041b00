package exec

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A Request describes a new run. Only Plan is required.
type Request struct {
	Plan *plan.Valid
	// ID names the run, which fails with [state.ErrExists] if it is taken. Empty means a random one.
	ID string
	// Owner is whose run it is, and Labels are the host's own notes on it. A mend or an undo has those of
	// the run that it comes from, and may add labels. To another Owner, that run is [state.ErrNotFound].
	Owner  string
	Labels map[string]string
	// Session names the runs of the same Owner with which this one shares variables, taint, counts and standing answers.
	Session string
	// Title defaults to the plan's intent. Script is the text that the plan came from.
	Title, Script string
	// Helpers is what lang.CompileIn gave with the plan, if anything.
	Helpers map[string]state.Helper
	Input   json.RawMessage
	Limits  state.Limits
	// Warnings lists the plan's likely mistakes, which the run keeps to show beside its questions.
	Warnings []plan.Problem
	// Now, if set, stops the script's clock at that time. Timers then fire without waiting,
	// earliest first, whenever no call is in flight.
	Now time.Time
	// Zone is the script's time zone. Nil means UTC.
	Zone *time.Location
	// DryRun makes the reads, lists the writes as planned, and stops where it needs one's answer.
	DryRun bool
	// Yes gives a yes to every approval. It never beats a deny, or settles an uncertain call.
	Yes bool
	// Mend names a finished run that this one corrects. A call with the same tool and arguments as
	// one that was done there takes its answer, and is not made. The run keeps the other's clock
	// and random numbers, and by default its session, input and zone. With DryRun it is a preview.
	Mend string
	// Undoes names the run whose writes this one puts back, and whose taint it inherits.
	Undoes string
	// Sources lists tools whose answers shaped the plan or its input. They apply to every argument.
	Sources []string
}

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// originOf gives the origin of a request's run, which holds only while its assumptions do.
func (r *Runner) originOf(ctx context.Context, request Request) (o *state.Origin, assumed assumptions, err error) {
	if err := r.checkRequest(ctx, request); err != nil {
		return nil, assumed, err
	}
	if o, err = r.baseOrigin(ctx, request, &assumed); err == nil {
		err = r.fillOrigin(o, request)
	}
	if err == nil {
		err = r.takeVariables(ctx, o, request.Plan)
	}
	return o, assumed, err
}

func (r *Runner) checkRequest(ctx context.Context, request Request) error {
	if request.Plan == nil {
		return errors.New("the request has no plan")
	}
	if err := checkValue("the input", request.Input); err != nil {
		return err
	}
	if request.Session != strings.ToValidUTF8(request.Session, "") {
		return fmt.Errorf("the session's name %q is not UTF-8", request.Session)
	}
	if request.ID == "" || request.Undoes != "" {
		return nil
	}
	taken, err := r.store.HasParts(ctx, request.ID)
	if taken {
		return fmt.Errorf("run %q: %w, or a job or an undo of it does; use a new id", request.ID, state.ErrExists)
	}
	return err
}

// fillOrigin adds what a request says to what its run has inherited.
func (r *Runner) fillOrigin(o *state.Origin, request Request) error {
	encoded, err := request.Plan.MarshalJSON()
	if err != nil {
		return fmt.Errorf("encoding the plan: %w", err)
	}
	if o.Owner = cmp.Or(request.Owner, o.Owner); len(request.Labels) > 0 {
		labels := map[string]string{}
		maps.Copy(labels, o.Labels)
		maps.Copy(labels, request.Labels)
		o.Labels = labels
	}
	if err := o.CheckOwner(); err != nil {
		return err
	}
	var random [16]byte
	_, _ = rand.Read(random[:]) // it never fails
	if o.Mends == "" {
		o.Seed = binary.LittleEndian.Uint64(random[:])
	}
	if len(request.Input) > 0 {
		o.Input = request.Input
	}
	o.ID, o.Session = cmp.Or(request.ID, idEncoding.EncodeToString(random[8:])[:12]), cmp.Or(request.Session, o.Session)
	o.Title, o.Script, o.Plan = cut(cmp.Or(request.Title, request.Plan.Plan().Intent, o.Title), 200), request.Script, encoded
	o.Limits, o.DryRun, o.Yes, o.Undoes = request.Limits.Or(*r.limits.Load()), request.DryRun, request.Yes, request.Undoes
	o.Helpers, o.Warnings = request.Helpers, request.Warnings
	o.Foresight = o.DryRun && r.foresight.Load()
	o.Sources, o.Servers = lists.Union(o.Sources, request.Sources), servers(o.Servers).bind(request.Plan, r.mount.Load())
	o.Clock, o.ClockStopped = cmp.Or(request.Now.UTC(), o.Clock, o.Created), o.ClockStopped || !request.Now.IsZero()
	o.Zone = cmp.Or(zoneName(request.Zone, cmp.Or(request.Now, o.Created)), o.Zone)
	_, err = zoneOf(o.Zone)
	return err
}

// takeVariables copies the session's variables that the plan reads, unless the run has inherited them.
func (r *Runner) takeVariables(ctx context.Context, o *state.Origin, valid *plan.Valid) error {
	if err := r.renewJobs(ctx, o, valid.Variables()); err != nil {
		return err
	}
	inherited := o.Variables // from the run that is mended, which may have changed them in the session
	names := slices.DeleteFunc(valid.Variables(), func(name string) bool { _, ok := inherited[name]; return ok })
	if err := r.copyVariables(ctx, o, names); err != nil || len(inherited) == 0 {
		return err
	}
	maps.Copy(inherited, o.Variables)
	o.Variables = inherited
	return nil
}
