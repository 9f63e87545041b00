package registry

import (
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/compiler/callscript"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Compile gives the plan of a script, a JSON plan or a plan of CallScript, with the script tools put in. The source
// must have been through [Readable]. session may be nil.
func (r *Registry) Compile(source string, session *state.Session, limits state.Limits) (linked *lang.Linked, err error) {
	linked = &lang.Linked{Script: source}
	env := plan.Environment{Tools: r.Tools}
	if session != nil {
		env.Variables = slices.Sorted(maps.Keys(session.Variables))
	}
	options := lang.Options{Tools: r.Tools, MaxLength: limits.ScriptCharacters, MaxCalls: limits.Calls}
	switch text, isPlan := planText(source); {
	case strings.TrimSpace(source) == "":
		// What a failed pipe or export leaves must not pass for a run that succeeded.
		err = plan.Problems{{Code: "empty", Line: 1, Column: 1, Message: "the script is empty", Hint: "give the JavaScript or the plan to run"}}
	case !isPlan && session != nil:
		linked, err = lang.CompileIn(session, source, options)
	case !isPlan:
		linked.Plan, err = lang.Compile(source, options)
	case callscript.Is(text):
		linked.Plan, err = callscript.Import(text, env, limits.Calls)
	default:
		var decoded *plan.Plan
		if decoded, err = plan.Decode([]byte(text)); err == nil {
			linked.Plan, err = plan.Validate(decoded, env)
		}
	}
	if err != nil {
		return nil, r.explain(source, err)
	}
	linked.Plan, err = r.Expand(linked.Plan)
	return linked, err
}

// planText is the one place that tells a plan from a script. It looks only at how the text opens,
// so that a malformed plan is still refused as a plan. A Markdown fence is blanked, lines kept.
func planText(text string) (string, bool) {
	if body := strings.TrimSpace(text); strings.HasPrefix(body, "```") || strings.HasPrefix(body, "~~~") {
		mark := body[:1]
		_, body, _ = strings.Cut(body, "\n")
		above := strings.Count(text[:strings.Index(text, mark)], "\n") + 1
		text = strings.Repeat("\n", above) + strings.TrimRight(body, mark)
	}
	members, ok := strings.CutPrefix(skipComments(text), "{")
	if !ok {
		return "", false
	}
	members = skipComments(members)
	if members == "" || members == "}" || members[0] == '"' || members[0] == '\'' {
		return text, true
	}
	key, _, _ := strings.Cut(members, ":")
	return text, slices.Contains([]string{"version", "intent", "goal", "steps"}, strings.TrimSpace(key))
}

func skipComments(text string) string {
	for {
		switch text = strings.TrimSpace(text); {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// Readable gives a source as plain UTF-8. One that is not text stays, for its reader to refuse.
func Readable(source string) string {
	if text, err := textfile.DecodeString(source); err == nil {
		return text
	}
	return source
}
