package main

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A workspace is an Engine with what it stands on. It starts with no tools: see [workspace.mount].
type workspace struct {
	engine *callplan.Engine
	// config is the file as it was when the workspace was opened.
	config *config.Config
	setup  setup
	store  stores.Store
	// records is the part of store that the Engine uses.
	records *state.Store
	log     *terminal.Printer
	// watcher keeps the Engine's policy in step with the config file, and after mountLive all of it.
	watcher *config.Watcher

	mu      sync.Mutex
	servers *config.Mount
}

// A setup is what one command changes in its workspace.
type setup struct {
	// noStore keeps a command that reads no record from creating a store.
	noStore bool
	// learned makes such a command open the store all the same if there is one, for the learned shapes.
	learned   bool
	readAhead bool
	// run is the stored run to go on with, undo or mend, if any. It brings its config and its folder.
	run string
	// zone is the time zone of new runs. Nil means the machine's.
	zone *time.Location
}

// open reads the config, opens the store and builds the Engine. It starts no server.
func (a *app) open(ctx context.Context, w *workspace) error {
	s := w.setup
	if s.run != "" { // it may take the run's record to find its config
		if err := a.openStore(ctx, w, a.chosenStore()); err != nil {
			return err
		}
	}
	path, err := a.returnTo(ctx, w.records, s.run)
	if err != nil {
		return err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return refusal(codeConfig, "%v", err)
	}
	w.config = cfg
	location := a.chosenStore()
	if s.noStore && (!s.learned || cfg.NoLearning || !stores.Exists(location)) {
		location = ":memory:"
	}
	var workers exec.Fleet
	if cfg.Fleet != nil && !s.noStore {
		if workers, err = findFleet(cfg.Path); err != nil {
			return err
		}
	}
	if w.store == nil {
		if err := a.openStore(ctx, w, location); err != nil {
			return err
		}
	}
	settings := w.settingsOf(cfg)
	first := settings // its scripts cannot compile before the servers are up
	first.Scripts, first.Store, first.Zone, first.Fleet = nil, w.store, cmp.Or(s.zone, time.Local), workers
	first.Namespace, first.HandOver = a.chosenNamespace(), w.handOver
	first.Created = originsOf(location, a.chosenNamespace()).recorder(cfg.Path, a.log.Warn)
	if w.engine, err = callplan.New(first); err == nil && len(settings.Scripts) > 0 {
		err = w.engine.Reconfigure(settings)
	}
	if err != nil {
		return refusal(codeConfig, "%s: %v", cfg.Path, err)
	}
	w.watcher = cfg.WatchPolicy(w.usePolicy, w.log.Warn)
	return nil
}

func (a *app) openStore(ctx context.Context, w *workspace, location string) error {
	store, err := stores.Open(ctx, location)
	if err != nil && w.setup.noStore && location != ":memory:" {
		a.log.Warn("the learned shapes are left out: " + err.Error())
		store, err = stores.Open(ctx, ":memory:")
	}
	if err != nil {
		return refusal(codeStore, "%v", err)
	}
	for _, warning := range stores.Warnings(store) {
		a.log.Warn(warning)
	}
	w.store = store
	own, err := state.Namespace(store, a.chosenNamespace())
	if err != nil {
		return refusal(codeInput, "%v", err)
	}
	w.records = state.NewStore(own)
	return nil
}

// settingsOf gives what a config says to the Engine, at the start and at each reload.
func (w *workspace) settingsOf(cfg *config.Config) callplan.Config {
	return callplan.Config{
		Policy: cfg.Policy, Limits: cfg.Limits, Exposure: callplan.Exposure(cfg.Exposure), ReadAhead: cfg.ReadAhead || w.setup.readAhead,
		Foresight: !cfg.NoForesight, NoLearning: cfg.NoLearning, Scripts: cfg.Scripts,
	}
}

// usePolicy gives the Engine a policy that was reloaded, and names the likely slips that are new in it.
func (w *workspace) usePolicy(policy approve.Policy) error {
	known := w.policyWarnings()
	if err := w.engine.SetPolicy(policy); err != nil {
		return err
	}
	w.log.Say("The policy was reloaded.")
	for _, warning := range w.policyWarnings() {
		if !slices.Contains(known, warning) {
			w.log.Warn(warning)
		}
	}
	return nil
}

// with does a command's work in a workspace, and closes it.
func (a *app) with(ctx context.Context, s setup, work func(*workspace) error) error {
	w := &workspace{setup: s, log: a.log}
	defer w.close()
	if err := a.open(ctx, w); err != nil {
		return err
	}
	return work(w)
}

func (w *workspace) close() {
	if w.watcher != nil {
		w.watcher.Close()
	}
	if w.servers != nil {
		w.servers.Close()
	}
	if w.store == nil {
		return
	}
	if err := w.store.Close(); err != nil {
		w.log.Warn("closing the store: " + err.Error())
	}
}

// mount starts the servers that options pick, in place of any that were started before, and gives
// their tools to the Engine. With OnChange, the Engine gets each change before OnChange hears of it.
func (w *workspace) mount(ctx context.Context, options config.MountOptions) error {
	if changed := options.OnChange; changed != nil {
		options.OnChange = func() {
			if err := w.useTools(); err != nil {
				w.log.Warn(err.Error())
			}
			changed()
		}
	}
	if w.servers != nil {
		w.servers.Close()
	}
	servers, err := w.config.Mount(ctx, options)
	w.mu.Lock()
	w.servers = servers
	w.mu.Unlock()
	if err != nil {
		return refusal(codeConfig, "%v", err)
	}
	return cmp.Or(ctx.Err(), w.useTools())
}

func (w *workspace) useTools() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.servers == nil {
		return nil
	}
	if err := w.engine.SetTools(w.servers.Tools()); err != nil {
		return refusal(codeConfig, "%s: %v", w.config.Path, err)
	}
	return nil
}

// mountFor starts the servers that a script or a plan may name, and those of the jobs that it may join.
func (w *workspace) mountFor(ctx context.Context, text string, variables map[string]state.Variable) error {
	texts := []string{text}
	for name, variable := range variables {
		if variable.Job == "" || !strings.Contains(text, name) {
			continue
		}
		if job, err := w.engine.Export(ctx, variable.Job); err == nil && !job.Status.Finished() {
			texts = append(texts, string(job.Plan))
		}
	}
	return w.mount(ctx, config.MountOptions{Only: w.config.ServersIn(strings.Join(texts, "\n"))})
}

// warn names the servers that could not be started, and the likely slips in the config.
func (w *workspace) warn() {
	for _, warning := range slices.Concat(w.outageWarnings(), w.policyWarnings(), w.config.Warnings) {
		w.log.Warn(warning)
	}
}

func isPending(outage string) bool { return outage == config.NotStarted || outage == tool.Starting }

func (w *workspace) outageWarnings() (warnings []string) {
	outages := w.engine.Tools().Outages()
	for _, server := range slices.Sorted(maps.Keys(outages)) {
		if !isPending(outages[server]) {
			warnings = append(warnings, "the server "+server+" is unavailable: "+outages[server])
		}
	}
	return warnings
}

// policyWarnings leaves out the rules and scripts that may be meant for a server that has not started.
func (w *workspace) policyWarnings() []string {
	partial := slices.ContainsFunc(slices.Collect(maps.Values(w.engine.Tools().Outages())), isPending)
	return slices.DeleteFunc(slices.Clone(w.engine.Warnings()), func(warning string) bool {
		return partial && (strings.Contains(warning, config.NotStarted) || strings.Contains(warning, tool.Starting) ||
			strings.Contains(warning, `: "*`) || strings.Contains(warning, `: "`+config.ScriptPrefix))
	})
}

// boundMemory has the collector keep a process that drives one run near that run's limit. Left
// alone, it lets the heap grow to twice what is in use.
func boundMemory(limits state.Limits) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(limits.Memory+limits.Memory/2, 384<<20))
	}
}

func withoutPassword(location string) string {
	if parsed, err := url.Parse(location); err == nil && !strings.Contains(parsed.RawQuery, "password") {
		return parsed.Redacted()
	}
	return "URL"
}
