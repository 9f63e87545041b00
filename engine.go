package callplan

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/internal/engine/model"
	"github.com/callplan/callplan/internal/engine/previewplan"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/engine/undo"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// Config sets up an [Engine]. The zero Config has no tools, and keeps runs in memory.
type Config struct {
	Tools *tool.Set
	// Scripts are mounted beside Tools. Each may call the ones before it.
	Scripts []ScriptTool
	// Policy says which calls need a person. By default a read-only tool runs and any other asks.
	Policy approve.Policy
	// Store keeps runs and sessions. The Engine does not close it. Nil means memory.
	Store state.KV
	// Namespace keeps one tenant's runs, sessions and all else apart from the others' in Store, and on
	// the Fleet. See [state.Namespace].
	Namespace string
	// Limits apply to a run that sets none. A model cannot ask for more than one that is set here.
	Limits state.Limits
	// Zone is the time zone that scripts see. Nil means UTC.
	Zone *time.Location
	// Exposure says how much a [Model] is told of the tools. Empty chooses by their size.
	Exposure Exposure
	// Rank, if set, orders the answer to a [Model]'s search, as a ranker by embeddings would. It is
	// given every tool on offer, the built-in search's matches first, and how many those are. It
	// gives the names of the tools to show, best first. If it fails, the built-in order stands.
	Rank func(ctx context.Context, query string, tools []tool.Tool, matches int) ([]string, error)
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

	// Expiry is how long a question may stay open. The default is 30 days; negative means for ever.
	Expiry time.Duration
	// Linger is the longest timer that a run waits for in this process. A longer one suspends it.
	// The default is 30 seconds.
	Linger time.Duration
	// Lease is how long a process that has died keeps others from its run. The default is 10 seconds.
	Lease time.Duration
	// Fleet, if set, drives the runs in place of this process. It must share Store. The Engine then
	// stores each new run and answer, wakes the fleet, and watches the store. If no worker takes the
	// run up within 10 seconds, it reports the run as [Running].
	Fleet exec.Fleet
	// HandOver, if set, is offered each stored run before this Engine goes on with it, be it after an answer,
	// a timer or a crash, and each new undo. The process whose tools hold the run's state can then take it.
	// It reports true when that one has taken the run as far as it goes, or still has it as ctx ends.
	// Otherwise this Engine drives the run. A Fleet comes first.
	HandOver func(ctx context.Context, run string) bool

	// Created is called with the id of each run that this Engine makes, jobs and undos included, before
	// the run makes a call. It may be called from many goroutines, and the run waits for it.
	Created func(run string)
	// Listen hears the events of every run that this process drives. See [WithListener] for one run.
	Listen func(exec.Event)
	// Logger gets runs at Info and calls at Debug, never with arguments or answers. Nil is silent.
	Logger *slog.Logger
	// Tracing gets a span for each run and each call. Nil means that of the context's span.
	Tracing trace.TracerProvider
	// Metrics gets counts and times of runs, calls, decisions and questions. Nil means none.
	Metrics metric.MeterProvider
}

// An Engine checks, runs, resumes and undoes scripts. It is safe for concurrent use, and many
// Engines may share a store. It holds no goroutine for a run that is waiting, and memory only for the
// few that paused last.
type Engine struct {
	config Config // as New was given it, with Store in its namespace; the registry has what Reconfigure can change
	store  *state.Store
	runner *exec.Runner

	mu       sync.Mutex // held while the registry is replaced
	registry atomic.Pointer[registry.Registry]
	tools    *tool.Set // without the scripts
	settings Config    // the latest
}

// New returns an Engine. It fails if a rule of the policy or one of the scripts does not compile.
func New(config Config) (*Engine, error) {
	if err := config.Exposure.check(); err != nil {
		return nil, err
	}
	switch {
	case config.Fleet != nil && config.Store == nil:
		return nil, errors.New("a fleet needs a store that it shares with this process")
	case config.Store == nil:
		config.Store = state.NewMemory()
	}
	config.Scripts = slices.Clone(config.Scripts)
	shared := config.Store
	own, err := state.Namespace(shared, config.Namespace)
	if err != nil {
		return nil, err
	}
	config.Store = own
	e := &Engine{config: config, settings: config, tools: config.Tools, store: state.NewStore(config.Store)}
	r := newRegistry(config.Tools, config.Scripts)
	if err := errors.Join(r.Unusable...); err != nil {
		return nil, err
	}
	e.runner, err = exec.New(exec.Config{
		Store: shared, Namespace: config.Namespace, Tools: r.Tools, Policy: config.Policy, Limits: config.Limits, ReadAhead: config.ReadAhead, Foresight: config.Foresight,
		NoLearning: config.NoLearning,
		Lease:      config.Lease, Expiry: config.Expiry, Linger: config.Linger, Fleet: config.Fleet, HandOver: config.HandOver,
		Created: config.Created, Listen: config.Listen, Logger: config.Logger, Tracing: config.Tracing, Metrics: config.Metrics,
	})
	if err != nil {
		return nil, err
	}
	e.use(r)
	return e, nil
}

// SetTools replaces [Config.Tools], also for the runs under way. A call that was approved under
// another definition of its tool asks again. A script tool that no longer compiles is left out,
// and named in [Engine.Warnings].
func (e *Engine) SetTools(tools *tool.Set) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mount(tools)
}

// mount gives the runner the tools with the scripts. The caller must hold mu.
func (e *Engine) mount(tools *tool.Set) error {
	r := newRegistry(tools, e.settings.Scripts)
	if err := e.runner.SetTools(r.Tools); err != nil {
		return err
	}
	e.tools = tools
	e.use(r)
	return nil
}

// Reconfigure takes the Scripts, Policy, Limits, Exposure, ReadAhead, Foresight and NoLearning of config,
// and ignores its other fields. The policy holds as after [Engine.SetPolicy], and a run keeps the limits that it began
// with. A script that does not compile is left out, and named in [Engine.Warnings]. On an error
// nothing changes.
func (e *Engine) Reconfigure(config Config) error {
	if err := config.Exposure.check(); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.runner.Reconfigure(exec.Config{
		Policy: config.Policy, Limits: config.Limits, ReadAhead: config.ReadAhead, Foresight: config.Foresight, NoLearning: config.NoLearning,
	}); err != nil {
		return err
	}
	config.Scripts = slices.Clone(config.Scripts)
	e.settings = config
	return e.mount(e.tools)
}

// SetPolicy replaces [Config.Policy], also for the runs under way: a call that it denies is not made,
// even if it was approved before. If the policy does not compile, the old one stays.
func (e *Engine) SetPolicy(policy approve.Policy) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.runner.SetPolicy(policy); err != nil {
		return err
	}
	r := *e.registry.Load()
	e.use(&r)
	return nil
}

// use completes a registry whose tools the runner has, and makes it the current one.
func (e *Engine) use(r *registry.Registry) {
	exposure := string(e.settings.Exposure)
	r.SetGate(e.runner.Gate())
	r.Limits = e.settings.Limits
	if !e.settings.NoLearning {
		r.Shapes = learn.New(e.store, r.Tools)
	}
	r.Catalog = sync.OnceValue(func() string { return model.Catalog(r, exposure) })
	e.registry.Store(r)
}

// Tools gives the tools that are mounted, script tools included.
func (e *Engine) Tools() *tool.Set { return e.registry.Load().Tools }

// Warnings lists what is likely a slip in the setup, such as a rule that matches no tool or an undo
// that cannot work.
func (e *Engine) Warnings() []string {
	r := e.registry.Load()
	warnings := slices.Clone(r.Gate.Warnings())
	for _, err := range r.Unusable {
		warnings = append(warnings, err.Error())
	}
	for _, t := range r.Tools.All() {
		if script := r.Scripts[t.Name]; script != nil {
			for _, finding := range script.Warnings() {
				if finding.Sure {
					warnings = append(warnings, fmt.Sprintf("the script tool %s has a mistake: %v", t.Name, finding))
				}
			}
		}
		if t.Preview != nil {
			if _, err := previewplan.Compile(&t, r.Tools); err != nil {
				warnings = append(warnings, err.Error())
			}
		}
		if t.Undo == nil {
			continue
		}
		if _, err := undo.Plan(r, []string{t.Name}, 1); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings
}

// limits gives the limits of a run that sets none.
func (e *Engine) limits() state.Limits { return e.registry.Load().Limits.Or(state.Limits{}) }
