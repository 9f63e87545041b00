package callplan

import (
	"fmt"

	"github.com/callplan/callplan/state"
)

// A Definition describes one of the model's tools, in the terms that model APIs and MCP share.
type Definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON Schema with "type", "properties" and "required".
	InputSchema map[string]any `json:"inputSchema"`
	// ReadOnly is set for the tools that start no run.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// Tools gives the tools to hand to the model: execute, search, describe and wait. The description of
// execute teaches the language, and shows the limits and the mounted tools. It changes only with
// [Engine.SetTools], so a prompt that holds it can be cached.
func (m *Model) Tools() []Definition {
	e := m.engine
	limits, most := e.limits(), e.ceiling()
	return []Definition{{
		Name:        "execute",
		Description: languageCard(limits) + "\n\n" + e.mount.Load().catalog(),
		InputSchema: objectSchema("script", map[string]any{
			"script":  property("string", "The body of an async function."),
			"title":   property("string", "What the script does, in a few words, for the user."),
			"seconds": property("number", fmt.Sprintf("Time limit, at most %g.", most.Seconds)),
			"calls":   property("integer", fmt.Sprintf("Call limit, at most %d.", most.Calls)),
			"mend":    property("string", "The id of a failed run that this script corrects. Calls that were done there are not made again."),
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
			"type": "array", "items": map[string]any{"type": "string"}, "description": "Names of tools, or of variables that earlier scripts left.",
		}}),
		ReadOnly: true,
	}, {
		Name:        "wait",
		Description: "Wait for a suspended or running script to end, and get its result. Only the user can answer its questions.",
		InputSchema: objectSchema("run", map[string]any{
			"run":     property("string", "The run's id."),
			"seconds": property("number", fmt.Sprintf("How long to wait: %d by default, at most %d.", waitSeconds, mostWaitSeconds)),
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

// languageCard must stay under 600 tokens.
func languageCard(limits state.Limits) string {
	return fmt.Sprintf(`Run JavaScript that calls tools. A script is worth it for loops, for chains of calls, and to filter large answers: only what you return or log comes back. When one call will do, send one line: return await tools.server.name({...}).

const issues = await tools.github.listIssues({ repo: "api" });
const stale = issues.filter(i => i.stale);
await Promise.all(stale.map(i => tools.github.closeIssue({ number: i.number })));
return { closed: stale.length };

- Write the body of an async function, in ordinary JavaScript with its built-ins. There is no import, fetch or eval. Spell out tool names. A function that calls a tool cannot call itself.
- The whole script is checked first. If it is refused, nothing has run.
- A JSON answer is already parsed. A failed call throws.
- A call may wait for the user's approval. The run is then suspended: use wait, and never send the script again. A no throws an error named Declined.
- Give the user a reason in a second argument: { reason: "..." }. note(text) and progress(done, total) also go to the user.
- Top-level variables stay for your later scripts. A call that you assign and do not await goes on in the background; await it in a later script.
- Limits: %g seconds, %d calls (%d at once), %d characters of script. The reply is cut at %d characters or %d lines.`,
		limits.Seconds, limits.Calls, limits.Concurrency, limits.ScriptCharacters, limits.ReplyCharacters, limits.ReplyLines)
}
