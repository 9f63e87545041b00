package callplan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/compiler/callscript"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// Compile gives the plan of a source: a script, a JSON plan or a plan of CallScript, as UTF-8 or
// UTF-16. It calls nothing. Of the options it reads Session, Mend and Limits. If the source is
// refused, the error is [plan.Problems].
func (e *Engine) Compile(ctx context.Context, source string, options Options) (*plan.Valid, error) {
	linked, _, err := e.compile(ctx, readable(source), options)
	if err != nil {
		return nil, err
	}
	return linked.Plan, nil
}

func (e *Engine) compile(ctx context.Context, source string, options Options) (*lang.Linked, startingPoint, error) {
	from, err := e.startingPoint(ctx, options)
	if err != nil {
		return nil, from, err
	}
	linked, err := compile(e.registry.Load(), source, from.session, options.Limits.Or(e.limits()))
	return linked, from, err
}

// A startingPoint is the run that a new one would mend, and the session that it would be in. Either may be nil.
type startingPoint struct {
	mended  *state.Record
	session *state.Session
}

func (e *Engine) startingPoint(ctx context.Context, options Options) (from startingPoint, err error) {
	owner, name := options.Owner, options.Session
	if options.Mend != "" {
		if from.mended, err = e.runner.Load(ctx, options.Mend); err == nil {
			err = checkOwner(from.mended, owner)
		}
		if err != nil {
			return startingPoint{}, err
		}
		owner, name = from.mended.Owner, cmp.Or(name, from.mended.Session)
	}
	if name != "" {
		from.session, err = e.store.SessionOf(ctx, owner, name)
	}
	return from, err
}

// compile takes a source that has been through [readable]. session may be nil.
func compile(r *registry.Registry, source string, session *state.Session, limits state.Limits) (linked *lang.Linked, err error) {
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
		return nil, r.Explain(source, err)
	}
	linked.Plan, err = r.Expand(linked.Plan)
	return linked, err
}

// planText is the one place that tells a plan from a script. It looks only at how the text opens,
// so that a malformed plan is still refused as a plan. A Markdown fence is blanked, lines kept.
func planText(text string) (string, bool) {
	if body, fenced := strings.CutPrefix(strings.TrimSpace(text), "```"); fenced {
		_, body, _ = strings.Cut(body, "\n")
		above := strings.Count(text[:strings.Index(text, "```")], "\n") + 1
		text = strings.Repeat("\n", above) + strings.TrimSuffix(body, "```")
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

// readable gives a source as plain UTF-8. One that is not text stays, for its reader to refuse.
func readable(source string) string {
	if text, err := textfile.DecodeString(source); err == nil {
		return text
	}
	return source
}

// refusal tells an error of [Engine.Compile] as a Result, if it is about the source.
func refusal(err error) (*Result, error) {
	if problems, ok := errors.AsType[plan.Problems](err); ok {
		return &Result{Status: Invalid, Problems: problems}, nil
	}
	return nil, err
}
