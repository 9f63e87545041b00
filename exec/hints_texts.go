package exec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/state"
)

// strays has what JavaScript makes, in a text, of a value that is none.
var strays = [...]struct{ text, cause string }{
	{"[object Object]", "an object"}, {"undefined", "a value that is missing"}, {"NaN", "a failed calculation"},
	{"Invalid Date", "a date that could not be read"}, {"null", "a field that is null"},
}

// strayText tells of a write whose arguments have one of the strays, unless the script was given that.
func (r *run) strayText() string {
	writes := lists.Filter(r.ledger.Calls, func(c *state.Call) bool {
		return !c.ReadOnly && isOfTool(c) && len(c.Secret) == 0 && (c.Status == state.CallDone || c.Status == state.CallPlanned || c.Job != "")
	})
	for _, stray := range strays {
		has := func(data []byte) bool { return hasStray(data, stray.text) }
		i := slices.IndexFunc(writes, func(c *state.Call) bool { return has(c.Args) })
		if i < 0 || r.wasGiven(has) || r.spells(stray.text) || stray.text == "null" && strings.Contains(r.origin.Script, "JSON.stringify") {
			continue
		}
		c, verb := writes[i], "passed"
		if c.Status == state.CallDone && c.Job == "" {
			verb = "sent"
		}
		return fmt.Sprintf("Line %d %s %s a text with %q in it, which is what a template or + makes of %s.", c.Line, verb, c.Tool, stray.text, stray.cause)
	}
	return ""
}

var (
	wordNull = lazy.Regexp(`\bnull\b`)
	// meantNull matches JSON and SQL, which have such a word.
	meantNull = lazy.Regexp(`(":|[\[,])\s*null\s*[,}\]]|(?i:^\s*(insert|update|select|delete|with)\s.*\b(set|values|where)\b)`)
)

// hasStray reports whether some JSON has a text with a stray in it. Null counts only as a word, in a text that is no code.
func hasStray(data []byte, stray string) bool {
	if found := bytes.Contains(data, []byte(stray)); !found || stray != "null" {
		return found
	}
	for value := range jsontree.Read(data).All() {
		if text := value.Str(); strings.Contains(text, stray) && wordNull().MatchString(text) && !meantNull().MatchString(text) {
			return true
		}
	}
	return false
}

// spells reports whether a string in the plan, or the arguments as a call has them written, has a text in it.
func (r *run) spells(text string) bool {
	plan := graph.Of(r.plan)
	_, found := plan.Root.Find(func(n tree.Node) bool {
		literal, _ := n.(*tree.Literal)
		written, _ := cmp.Or(literal, &tree.Literal{}).Value.(string)
		return strings.Contains(written, text)
	})
	return found || slices.ContainsFunc(plan.Calls, func(s *graph.Step) bool { return hasStray(s.RawArgs, text) })
}
