package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

// An open schema lets any argument through, and its tool then drops those that it does not know.

// CodeIgnored is for an argument that the tool does not declare, in place of one that it does, so that the call may do something else.
const CodeIgnored = "ignored-argument"

func mayIgnore(path string) string { return "it declares no argument " + path + ", and may ignore it" }

// changesWrite reports an argument that an open schema does not list, if the write at hand may do something else for want
// of it, and says whether it did. takes lists those that the tool does.
func (c *checker) changesWrite(a argument, takes func() string, given, want *object) bool {
	if !c.writes(c.here.step) {
		return false
	}
	path, name := c.pathOf(a)
	unset := lists.Filter(want.names(), func(name string) bool {
		return given.field(name) == nil && !slices.Contains(want.schema.required, name)
	})
	var hint string
	if !suggest.AsksForDryRun(name) {
		hint = likeUnset(name, given.field(name).shape, unset, want)
	} else if c.losesDryRun(name, given, want) {
		hint = suggest.NoDryRun(unset)
	}
	if hint != "" {
		c.misfit(a, false, hint+"; "+takes(), mayIgnore(path)).Code = CodeIgnored
	}
	return hint != ""
}

// likeUnset gives the hint for an argument that is like one which the call leaves out, by its name or else by its type, or "".
func likeUnset(name string, value shape, unset []string, want *object) string {
	hint := suggest.InPlaceOfOptional(name, unset)
	if hint != "" || !value.known() || value.has(isString|isBoolean|isUndefined) { // Most tools have some text or flag that is left out.
		return hint
	}
	alike := lists.Filter(unset, func(other string) bool {
		return want.field(other).shape.known() && overlap(value, want.field(other).shape)
	})
	if alike == nil {
		return ""
	}
	return "the call leaves out " + phrase.Few(lists.Map(alike, spellKey), mostOffered) + ", of the same type; do not just rename it, since that may be another value"
}

// losesDryRun reports whether the call at hand may set a flag of that name, and sets none that its tool has for a dry run.
func (c *checker) losesDryRun(name string, given, want *object) bool {
	f := given.field(name)
	flag, _ := c.onlyValue(f.node).(*tree.Literal)
	if written := writtenArgument(c.here.step, name); written != nil && written.Expr == nil && written.Items == nil {
		flag = &tree.Literal{Value: written.Constant}
	}
	isContent := f.shape.only(isString) && !strings.HasPrefix(suggest.Fold(name), "dry") // as a preview or a draft may be
	isSet := func(other string) bool { return suggest.AsksForDryRun(other) && given.field(other) != nil }
	return !isContent && (flag == nil || js.Truthy(flag.Value)) && !slices.ContainsFunc(want.names(), isSet)
}

// writtenArgument gives the part of a call's arguments under a key, or nil if they are not written out with that key.
func writtenArgument(call *graph.Step, key string) *graph.Template {
	if call.Args != nil && call.Args.Shape != nil {
		if i := slices.Index(call.Args.Shape.Keys(), key); i >= 0 {
			return call.Args.Items[i]
		}
	}
	return nil
}

// writes reports whether a step calls anything other than a tool that is marked read-only.
func (c *checker) writes(s *graph.Step) bool {
	t, mounted := c.env.Tools.Lookup(s.Tool)
	return s.Verb == graph.Call && (!mounted || !t.EffectiveHints().ReadOnly)
}
