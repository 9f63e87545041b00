// Package model writes all that a language model reads: the definitions of its tools, the catalog,
// and the replies to its calls.
package model

import (
	"fmt"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/state"
)

// The default and the longest time for which the tool wait holds a call. Many clients give up at 60.
const (
	WaitSeconds     = 30
	MostWaitSeconds = 50
)

// A Definition describes one of the model's tools.
type Definition struct {
	Name, Description string
	InputSchema       map[string]any
	ReadOnly          bool
}

// Tools defines the model's tools. limits are those of a run, and most is what a model may ask for.
func Tools(r *registry.Registry, limits, most state.Limits) []Definition {
	return []Definition{{
		Name:        "execute",
		Description: languageCard(overview(r), limits) + "\n\n" + r.Catalog(),
		InputSchema: objectSchema("script", map[string]any{
			"script":  property("string", "The body of an async function."),
			"title":   property("string", "What the script does, in a few words, for the user."),
			"seconds": property("number", fmt.Sprintf("Time limit, at most %g.", most.Seconds)),
			"calls":   property("integer", fmt.Sprintf("Call limit, at most %d.", most.Calls)),
			"mend":    property("string", "The id of a failed run that this script corrects. Calls that were done there are not made again."),
			"dryRun":  property("boolean", "Make the reads, and only list the writes."),
			"anyway":  property("boolean", "Run a script that was held back for its mistakes, unchanged."),
			"undo":    property("string", "With an empty script: the id of a finished run whose writes to put back. The user is asked as for any write."),
			"cancel":  property("string", "With an empty script: the id of a run to stop."),
		}),
	}, {
		Name:        "search",
		Description: "Find tools that a script can call. Gives names with one-line summaries, best first.",
		InputSchema: objectSchema("query", map[string]any{"query": property("string", "Words for what you want to do.")}),
		ReadOnly:    true,
	}, {
		Name:        "describe",
		Description: "Show how to call tools from a script: arguments, result, errors, and whether the user is asked first.",
		InputSchema: objectSchema("names", map[string]any{"names": map[string]any{
			"type": "array", "items": map[string]any{"type": "string"}, "description": "Names of tools, of servers, or of variables that earlier scripts left.",
		}}),
		ReadOnly: true,
	}, {
		Name:        "wait",
		Description: "Wait for a suspended or running script to end, and get its result. Only the user can answer its questions.",
		InputSchema: objectSchema("run", map[string]any{
			"run":     property("string", "The run's id."),
			"seconds": property("number", fmt.Sprintf("How long to wait: %d by default, at most %d.", WaitSeconds, MostWaitSeconds)),
		}),
		ReadOnly: true,
	}}
}

func objectSchema(required string, properties map[string]any) map[string]any {
	return map[string]any{"type": "object", "properties": properties, "required": []string{required}}
}

func property(kind, description string) map[string]any {
	return map[string]any{"type": kind, "description": description}
}

// languageCard must stay under 600 tokens. Some clients keep only the first 2,048 characters of a
// description, so the way to the tools comes first, and the catalog last.
func languageCard(overview string, limits state.Limits) string {
	return fmt.Sprintf(`Run JavaScript that calls tools. Find them with search, and see how to call them with describe.%s A script is worth it for loops, for chains of calls, and to filter large answers: only what you return or log comes back. When one call will do, send one line: return await tools.server.name({...}).

const issues = await tools.github.listIssues({ repo: "api" });
const stale = issues.filter(i => i.stale);
await Promise.all(stale.map(i => tools.github.closeIssue({ number: i.number })));
return { closed: stale.length };

- Write the body of an async function, in ordinary JavaScript with its built-ins. Node's crypto, path, util and such can be imported, but there is no fs, fetch or eval. Recursion and tools.server[name](args) work.
- The whole script is checked first. If it is refused, nothing has run.
- A JSON answer is already parsed; unchanged, it serves as its text too. A failed call throws.
- Writes may need the user's approval, usually once for a whole script, so put them all in one. Until then the run is suspended: use wait, and never send the script again. A no throws an error named Declined.
- Give the user a reason in a second argument: { reason: "..." }. With raw: true there, you get all content blocks. note(text) and progress(done, total) also go to the user.
- Top-level data, functions and classes stay for your later scripts, each as a separate copy. A call that you assign and do not await goes on in the background; await it in a later script.
- Limits: %g seconds, %d calls (%d at once), %d characters of script. The reply is cut at %d characters or %d lines.`,
		overview, limits.Seconds, limits.Calls, limits.Concurrency, limits.ScriptCharacters, limits.ReplyCharacters, limits.ReplyLines)
}
