// Resume pauses a run into a SQLite file, and finishes it in another process.
//
//	resume            starts the run, and then itself again to approve it
//	resume STORE RUN  approves the run
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/examples/internal/tracker"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/sqlite"
)

const script = `const issues = await tools.tracker.list();
const stale = issues.filter(issue => issue.stale);
await Promise.all(stale.map(issue => tools.tracker.close({ number: issue.number })));
return { closed: stale.length };`

func main() {
	var err error
	if ctx := context.Background(); len(os.Args) == 3 {
		err = approve(ctx, os.Args[1], os.Args[2])
	} else {
		err = start(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func start(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "callplan-resume-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "runs.db")

	result, err := withEngine(ctx, path, func(engine *callplan.Engine) (*callplan.Result, error) {
		return engine.Run(ctx, script, callplan.Options{})
	})
	if err != nil {
		return err
	}
	fmt.Printf("first process: %s, with %d questions\n", result.Status, len(result.Questions))

	self, err := os.Executable()
	if err != nil {
		return err
	}
	second := exec.CommandContext(ctx, self, path, result.Run)
	second.Stdout, second.Stderr = os.Stdout, os.Stderr
	return second.Run()
}

func approve(ctx context.Context, path, run string) error {
	result, err := withEngine(ctx, path, func(engine *callplan.Engine) (*callplan.Result, error) {
		return engine.Answer(ctx, run, state.Answer{Choice: state.Allow, By: "the second process"})
	})
	if err != nil {
		return err
	}
	fmt.Printf("second process: %s, %s\n", result.Status, result.Output)
	for _, call := range result.Calls {
		fmt.Printf("  %s %s: %s, attempts: %d\n", call.Tool, call.Args, call.Status, call.Attempts)
	}
	return result.Err()
}

// withEngine opens the store for one use. Any state.KV would do in place of SQLite.
func withEngine(ctx context.Context, path string, use func(*callplan.Engine) (*callplan.Result, error)) (_ *callplan.Result, err error) {
	store, err := sqlite.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	engine, err := callplan.New(callplan.Config{Tools: tracker.Tools(), Store: store})
	if err != nil {
		return nil, err
	}
	return use(engine)
}
