package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/worker"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/tool"
)

func workerCommand(configPath, namespace *string) *cobra.Command {
	var location string
	var runs int
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Drive the fleet's runs until stopped",
		Long: `Start the config's servers, and drive the fleet's runs. On SIGTERM or Ctrl-C the worker starts no new
call, lets those in flight finish, hands its runs back and exits. A second signal ends it at once.`,
		Example: "  callplan-fleet worker --config mcp.json --store redis://cache:6379",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if runs < 1 {
				return errors.New("--runs must be at least 1")
			}
			return work(cmd.Context(), *configPath, cmp.Or(location, os.Getenv("CALLPLAN_STORE")), *namespace, runs)
		},
	}
	cmd.Flags().StringVar(&location, "store", "", "the fleet's redis:// or postgres:// `URL` (default $CALLPLAN_STORE)")
	cmd.Flags().IntVar(&runs, "runs", 64, "how many runs to drive at once")
	return cmd
}

func work(ctx context.Context, configPath, location, namespace string, runs int) error {
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	c, err := connect(configPath, logger)
	if err != nil {
		return err
	}
	defer c.client.Close()
	store, err := stores.Open(ctx, location)
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }() // every commit is already durable
	if !stores.Shared(location) {
		logger.Warn("the store is local, so this worker can serve only this machine; give --store a redis:// or postgres:// URL")
	}
	for _, warning := range stores.Warnings(store) {
		logger.Warn(warning)
	}
	settings := settingsOf(c.config)
	settings.Store, settings.Namespace, settings.Fleet, settings.Logger = store, namespace, c.fleet, logger
	runner, err := exec.New(settings)
	if err != nil {
		return err
	}
	servers, watcher, err := mount(ctx, c.config, runner, logger)
	if err != nil {
		return err
	}
	defer servers.Close()
	defer watcher.Close()
	if ctx.Err() != nil {
		return nil
	}
	defer context.AfterFunc(ctx, func() { logger.Info("draining") })()
	defer maintain(ctx, c.config, runner, logger)()
	return c.explain(c.fleet.Work(ctx, runner, worker.Options{MaxConcurrentActivityExecutionSize: runs}))
}

// settingsOf gives what a config says to the runner, at the start and at each reload.
func settingsOf(c *config.Config) exec.Config {
	return exec.Config{Policy: c.Policy, Limits: c.Limits, ReadAhead: c.ReadAhead, Foresight: !c.NoForesight, NoLearning: c.NoLearning}
}

// maintain wakes the fleet for stranded runs, prunes and sends the events, until ctx ends or stop is called.
func maintain(ctx context.Context, cfg *config.Config, runner *exec.Runner, logger *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() { runner.Maintain(ctx, exec.Maintenance{Keep: cfg.Keep}) })
	if hook := cfg.Webhook; hook != nil && hook.Fault != nil {
		logger.Warn("events are kept, but not sent", "cause", hook.Fault)
	} else if hook != nil {
		work.Go(func() { runner.Subscribe(ctx, hook.Subscriber(), hook.Send) })
	}
	return func() {
		cancel()
		work.Wait()
	}
}

// mount starts the config's servers, and keeps the runner in step with them and with the file.
func mount(ctx context.Context, cfg *config.Config, runner *exec.Runner, logger *slog.Logger) (*config.Mount, *config.Watcher, error) {
	var mu sync.Mutex
	var servers *config.Mount
	latest := cfg
	update := func() {
		mu.Lock()
		defer mu.Unlock()
		if servers == nil {
			return
		}
		tools := withScriptEntries(servers.Tools(), latest.Scripts)
		if err := runner.SetTools(tools); err != nil {
			logger.Error("the tools could not be changed", "cause", err)
		}
		for server, reason := range tools.Outages() {
			logger.Warn("a server is unavailable", "server", server, "cause", reason)
		}
		for _, warning := range runner.Gate().Warnings() {
			logger.Warn(warning)
		}
	}
	started, err := cfg.Mount(ctx, config.MountOptions{OnChange: update})
	if err != nil {
		return nil, nil, err
	}
	mu.Lock()
	servers = started
	mu.Unlock()
	update()
	watcher := cfg.WatchAll(func(next *config.Config) error {
		if err := runner.Reconfigure(settingsOf(next)); err != nil {
			return err
		}
		logger.Info("the policy was reloaded, with the rest of the config")
		mu.Lock()
		latest = next
		mu.Unlock()
		started.Update(next)
		update()
		return nil
	}, func(warning string) { logger.Warn(warning) })
	watcher.Check()
	return started, watcher, nil
}

// withScriptEntries adds the call that opens each saved script. A stored plan holds the rest of it.
func withScriptEntries(tools *tool.Set, scripts []config.Script) *tool.Set {
	for _, s := range scripts {
		entry := registry.ScriptEntry(tool.Tool{Name: s.Name, Description: s.Description, InputSchema: s.InputSchema, OutputSchema: s.OutputSchema})
		if more, err := tools.With(entry); err == nil { // the command leaves out one whose name is taken, too
			tools = more
		}
	}
	return tools
}
