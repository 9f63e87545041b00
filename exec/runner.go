// Package exec drives runs. It owns all of a run's I/O and goroutines: it takes the calls that
// package sched makes ready, and counts, gates, journals and dispatches each.
//
// A [Runner] joins tools, a policy and a store. [Runner.Run] starts a [Request] and drives it until
// it ends or must wait, and gives a [Result]. A run that waits is only a record in the store: any
// process can [Runner.Answer] its questions and [Runner.Drive] it on. A listener follows a run
// through [Event] values. spec/run.md is the normative text.
//
// Most hosts want the Engine of package callplan, which adds compiling, undo and the model's tools.
// A Runner by itself suits a process that only drives stored runs, such as a worker of a [Fleet].
package exec

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// ErrDrain, as the cause of a context's end, hands a run back instead of cancelling it. The driver
// starts no new call, lets those in flight settle, and leaves the run for another to drive.
var ErrDrain = errors.New("the driver is draining")

// Config sets up a [Runner]. The zero Config has no tools, and keeps runs in memory.
type Config struct {
	Tools  *tool.Set
	Policy approve.Policy
	// Store keeps runs and sessions. The Runner does not close it. Nil means memory.
	Store state.KV
	// Namespace keeps one tenant's runs, sessions and all else apart from the others' in Store, and on
	// the Fleet. See [state.Namespace].
	Namespace string
	// Limits apply where a request sets none.
	Limits state.Limits
	// ReadAhead starts reads early where the plan shows that they are next. It may make a read
	// that JavaScript would have skipped.
	ReadAhead bool
	// Foresight looks ahead of a run that is about to pause for a yes, so that one answer can cover the
	// calls to come: see [Result.Foreseen]. It also lets a dry run go on past a write's answer. Looking
	// makes no write, but makes reads that the run will make again, or may never make.
	Foresight bool
	// NoLearning stops the learning of shapes. By default the types and field names in the answers of a tool
	// whose output schema is missing, vague or open are kept in the store, never their values, to catch later scripts' mistakes.
	NoLearning bool

	// Lease is how long a dead driver keeps others from its run. The default is 10 seconds.
	Lease time.Duration
	// Expiry is how long a question may stay open. The default is 30 days; negative means for ever.
	Expiry time.Duration
	// Linger is the longest timer that a driver waits for. A longer one suspends the run, with a
	// time to wake. The default is 30 seconds.
	Linger time.Duration
	// Fleet, if set, is handed each run that should go on in the background, such as a job. It must
	// share Store. If nil, the Runner drives those too.
	Fleet Fleet
	// HandOver, if set, is offered each stored run before the Runner drives it, so that the process whose
	// tools hold the run's state can go on with it. It reports true when that one has taken the run as far
	// as it goes, or still has it as ctx ends.
	HandOver func(ctx context.Context, run string) bool

	// Created is called with the id of each run that this Runner makes, jobs included, before the run
	// makes a call. It may be called from many goroutines, and the run waits for it.
	Created func(run string)
	// Listen hears of every run, as [Options.Listen] does of one.
	Listen func(Event)
	// Logger gets runs at Info and calls at Debug, never with arguments or answers. Nil is silent.
	Logger *slog.Logger
	// Tracing gets a span for each drive and each call. Nil means that of the context's span.
	Tracing trace.TracerProvider
	// Metrics gets counts and times of runs, calls, decisions and questions. Nil means none.
	Metrics metric.MeterProvider
}

// Options apply to one drive of a run.
type Options struct {
	// Listen is called with each event in turn, on a goroutine of its own. A slow listener misses
	// only "script.run" events that a later one replaces, and may be called after the drive returns.
	Listen func(Event)
}

// A Runner creates and drives runs. It is safe for concurrent use. It holds no goroutine for a run
// that waits, and memory only for the few that paused most recently.
type Runner struct {
	config Config
	store  *state.Store

	mounting                       sync.Mutex // held while the mount is replaced
	mount                          atomic.Pointer[mount]
	limits                         atomic.Pointer[state.Limits]
	readAhead, foresight, learning atomic.Bool

	paused      pausedRuns
	reindexing  reindexing
	instruments *instruments

	mu         sync.Mutex // guards the maps
	leases     map[string]*lease
	background map[string]*backgroundRun
	sessions   map[sessionID]*sessionHistory
	serial     map[string]chan struct{}
}

// New returns a Runner. It fails if the policy does not compile.
func New(config Config) (*Runner, error) {
	var err error
	if config.Store == nil {
		config.Store = state.NewMemory()
	}
	if config.Store, err = state.Namespace(config.Store, config.Namespace); err != nil {
		return nil, err
	}
	if config.Fleet, err = fleetIn(config.Fleet, config.Namespace); err != nil {
		return nil, err
	}
	if config.Created == nil {
		config.Created = func(string) {}
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.Lease = cmp.Or(max(config.Lease, 0), limits.Lease)
	config.Expiry = cmp.Or(config.Expiry, 30*24*time.Hour)
	config.Linger = cmp.Or(config.Linger, 30*time.Second)
	r := &Runner{
		config: config, store: state.NewStore(config.Store),
		leases: map[string]*lease{}, background: map[string]*backgroundRun{},
		sessions: map[sessionID]*sessionHistory{}, serial: map[string]chan struct{}{},
	}
	if err := r.remount(config.Tools, config.Policy); err != nil {
		return nil, err
	}
	if r.instruments, err = newInstruments(config.Metrics, config.Namespace); err != nil {
		return nil, err
	}
	r.useSettings(config)
	return r, nil
}

// SetTools replaces the tools, also for the runs under way. A call that was approved under another
// definition of its tool asks again.
func (r *Runner) SetTools(tools *tool.Set) error {
	r.mounting.Lock()
	defer r.mounting.Unlock()
	return r.remount(tools, r.mount.Load().policy)
}

// SetPolicy replaces the policy, also for the runs under way: a call that it denies is not made,
// even if it was approved before. If the policy does not compile, the old one stays.
func (r *Runner) SetPolicy(policy approve.Policy) error {
	r.mounting.Lock()
	defer r.mounting.Unlock()
	return r.remount(r.Tools(), policy)
}

// Reconfigure takes the Policy, Limits, ReadAhead, Foresight and NoLearning of config, and ignores its
// other fields. A run keeps the limits that it began with.
// If the policy does not compile, nothing changes.
func (r *Runner) Reconfigure(config Config) error {
	if err := r.SetPolicy(config.Policy); err != nil {
		return err
	}
	r.useSettings(config)
	return nil
}

func (r *Runner) useSettings(config Config) {
	r.limits.Store(&config.Limits)
	r.readAhead.Store(config.ReadAhead)
	r.foresight.Store(config.Foresight)
	r.learning.Store(!config.NoLearning)
}

// Namespace gives [Config.Namespace].
func (r *Runner) Namespace() string { return r.config.Namespace }

// Tools gives the current tools.
func (r *Runner) Tools() *tool.Set { return r.mount.Load().tools }

// Gate gives the policy, as compiled against the current tools.
func (r *Runner) Gate() *approve.Gate { return r.mount.Load().gate }

// Run creates a run and drives it, as [Runner.Drive] does.
func (r *Runner) Run(ctx context.Context, request Request, options Options) (*Result, error) {
	origin, journal, err := r.begin(ctx, request, func(_ *state.Origin, journal *state.Journal) error {
		if request.ID == "" && request.Mend == "" && request.Undoes == "" {
			return nil // It cannot be refused, so the first commit is put off, and a short run needs only one.
		}
		return journal.Flush(ctx)
	})
	if err != nil {
		return nil, err
	}
	return r.drive(ctx, r.newRun(origin, request.Plan), stored{r.store, journal, &state.Record{}}, options)
}

// Create stores a run without driving it, and gives its id.
func (r *Runner) Create(ctx context.Context, request Request) (string, error) {
	origin, _, err := r.begin(ctx, request, func(origin *state.Origin, journal *state.Journal) error {
		return storeUndriven(ctx, origin, journal)
	})
	if err != nil {
		return "", err
	}
	return origin.ID, nil
}

// begin makes a request's run, and has commit store it. If a mend or an undo of a related run gets in between,
// it starts again, and so takes that one into account.
func (r *Runner) begin(ctx context.Context, request Request, commit func(*state.Origin, *state.Journal) error) (*state.Origin, *state.Journal, error) {
	for tries := 3; ; tries-- {
		origin, assumed, err := r.originOf(ctx, request)
		if err != nil {
			return nil, nil, err
		}
		journal := r.store.Begin(origin, r.config.Lease)
		if !origin.DryRun {
			journal.Relate(assumed.unmended, slices.DeleteFunc(assumed.absent, func(id string) bool { return id == origin.ID }))
		}
		switch err := commit(origin, journal); {
		case err == nil:
			r.config.Created(origin.ID)
			return origin, journal, nil
		case !errors.Is(err, state.ErrConflict) || tries == 1:
			return nil, nil, err
		}
	}
}

// storeUndriven stores a new run for any driver to take.
func storeUndriven(ctx context.Context, origin *state.Origin, journal *state.Journal) error {
	return journal.Release(ctx, state.Standing{Status: state.Running, Updated: origin.Created}, 0, nil)
}

// Drive goes on with a stored run until it ends or must wait. A run that has finished is only
// reported. So is one that another process is driving, with the status [state.Running].
//
// A script that fails gives a Result, not an error. An error means that the run could not be
// driven, and can be tried again; if calls were made first, a Result that lists them comes with it.
// If ctx ends the run is cancelled, unless the cause is [ErrDrain].
func (r *Runner) Drive(ctx context.Context, id string, options Options) (*Result, error) {
	if !r.handOver(ctx, id) {
		return r.driveHere(ctx, id, options)
	}
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrDrain) {
		return r.Cancel(context.WithoutCancel(ctx), id, "")
	}
	record, err := r.Load(context.WithoutCancel(ctx), id)
	if err != nil {
		return nil, err
	}
	return Report(record)
}

// handOver reports whether another process has gone on with a run.
func (r *Runner) handOver(ctx context.Context, id string) bool {
	return r.config.HandOver != nil && r.leaseOn(id) == nil && r.config.HandOver(ctx, id)
}

func (r *Runner) driveHere(ctx context.Context, id string, options Options) (*Result, error) {
	if err := r.flush(ctx, id); err != nil {
		return nil, err
	}
	store := r.paused.storeOf(id, r.store)
	start := resumption{ctx: ctx, runner: r, paused: r.paused.take(id)}
	journal, record, err := store.Acquire(ctx, id, r.config.Lease, start.accept)
	if journal != nil {
		return r.drive(ctx, start.run, stored{store, journal, record}, options)
	}
	if errors.Is(err, errNothingToDo) && start.paused.follows(record) {
		r.paused.put(start.paused)
	}
	if err != nil && !errors.Is(err, state.ErrHeld) && !errors.Is(err, errNothingToDo) {
		return nil, err
	}
	return Report(record)
}

// Load gives a run's record, with all that this Runner has journaled for it so far.
func (r *Runner) Load(ctx context.Context, id string) (*state.Record, error) {
	if err := r.flush(ctx, id); err != nil {
		return nil, err
	}
	return r.store.Load(ctx, id)
}

// flush stores what a driver in this process still has in memory.
func (r *Runner) flush(ctx context.Context, id string) error {
	if l := r.leaseOn(id); l != nil {
		_ = l.journal.Flush(l.detached) // the driver reports its own trouble
	}
	return ctx.Err()
}

func (r *Runner) leaseOn(id string) *lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leases[id]
}

// serialLock gives the channel that is full while a write of a serial group is under way.
func (r *Runner) serialLock(group string) chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.serial[group] == nil {
		r.serial[group] = make(chan struct{}, 1)
	}
	return r.serial[group]
}

// now gives the time as a record keeps it.
func now() time.Time { return time.UnixMicro(time.Now().UnixMicro()).UTC() }
