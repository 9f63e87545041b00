// Validate checks a script and a JSON plan before they run. No tool is called.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/examples/internal/tracker"
)

const faulty = `const issues = await tools.tracker.lists();
await tools.tracker.close({ number: "one" });
return isues.length;`

const sound = `{ "version": 1, "steps": [
  { "id": "issues", "call": "tracker.list" },
  { "id": "closed", "call": "tracker.close", "each": "filter(issues, .stale)", "as": "issue", "max": 10,
    "args": { "number": "=issue.number" } } ] }`

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	say := log.New(out, "", 0).Printf
	engine, err := callplan.New(callplan.Config{Tools: tracker.Tools()})
	if err != nil {
		return err
	}
	for _, source := range []string{faulty, sound} {
		result, err := engine.Check(ctx, source, callplan.Options{})
		if err != nil {
			return err
		}
		say("%s", result.Status)
		for _, problem := range result.Problems {
			say("  %s", problem)
		}
		if result.Status == callplan.Valid {
			for _, use := range result.Analysis.Tools {
				say("  %s, at most %d: %s", use.Tool, use.MaxCalls, use.Verdict)
			}
		}
	}
	return nil
}
