package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// maxArgumentNesting bounds how deep a call's arguments nest in the plan's own JSON.
const maxArgumentNesting = 256

func (b *builder) call(from *Step, s *graph.Step, scope *tree.Scope) {
	b.graph.Calls = append(b.graph.Calls, s)
	s.Tool, s.RawArgs, s.Raw = from.Call, from.Args, from.Raw
	b.checkRaw(from, s)
	if from.Reason != "" {
		s.Reason = &graph.Template{}
		b.embedded(s.Reason, from.Reason, scope, s)
	}
	if from.Args == nil || !b.spend(len(from.Args)) {
		return
	}
	jsontree.Borrow(from.Args, func(args *jsontree.Value) {
		if args == nil {
			_, err := decodeValue(string(from.Args))
			b.report(s, "bad-step", "write the arguments as JSON", "the args of step %q cannot be read: %v", s.ID, err)
			return
		}
		s.Args = &graph.Template{}
		b.template(s.Args, args, scope, s, 0)
	})
}

// template makes t of v, and loads the expressions in it.
func (b *builder) template(t *graph.Template, v *jsontree.Value, scope *tree.Scope, s *graph.Step, depth int) {
	if depth > maxArgumentNesting {
		b.report(s, "too-deep", "flatten them", "the args of step %q are nested more than %d deep", s.ID, maxArgumentNesting)
		return
	}
	children := v.Children
	switch v.Text[0] {
	case '"':
		b.embedded(t, stringOf(v), scope, s)
		return
	case '{':
		t.Shape, children = membersOf(v)
	case '[':
	default:
		t.Constant = constantOf(v.Text)
		return
	}
	items := make([]graph.Template, len(children))
	t.Items = make([]*graph.Template, len(children))
	for i, child := range children {
		t.Items[i] = &items[i]
		b.template(&items[i], child, scope, s, depth+1)
	}
}

// embedded makes t the text or the expression that a string stands for.
func (b *builder) embedded(t *graph.Template, written string, scope *tree.Scope, s *graph.Step) {
	if text, isExpression := tree.Embedded(written); isExpression {
		t.Expr = b.load(text, scope, s)
	} else {
		t.Constant = text
	}
}

// decodeValue reads JSON as a script would. That takes a realm, so the functions below use it only where
// JavaScript has rules of its own: for lone surrogates, long numbers, and keys that repeat or are indexes.
func decodeValue(text string) (v js.Value, err error) {
	r := js.NewRealm(js.Limits{}, 0)
	if halt := r.Guard(func() { v, err = r.DecodeJSON([]byte(text)) }); halt != nil {
		return nil, halt
	}
	return v, err
}

func constantOf(text string) js.Value {
	if text == "true" || text == "false" {
		return text == "true"
	}
	if n, err := strconv.ParseUint(text, 10, 31); err == nil {
		return js.Int(int(n))
	}
	constant, _ := decodeValue(text) // It is JSON.
	return constant
}

// isWellFormed reports whether jsontree has surely read text as JavaScript would.
func isWellFormed(text string) bool { return !strings.ContainsRune(text, utf8.RuneError) }

func stringOf(v *jsontree.Value) string {
	if isWellFormed(v.Unquoted) {
		return v.Unquoted
	}
	return constantOf(v.Text).(string)
}

// membersOf gives the members of an object in JavaScript's order, and their shape.
func membersOf(v *jsontree.Value) (*js.Shape, []*jsontree.Value) {
	keys := make([]string, 0, 8)
	for _, member := range v.Children {
		keys = append(keys, member.Key)
	}
	odd := func(key string) bool { return key != "" && key[0] <= '9' || !isWellFormed(key) }
	if shape := js.NewShape(keys); len(shape.Keys()) == len(keys) && !slices.ContainsFunc(keys, odd) {
		return shape, v.Children
	}
	// The same keys are read again, with the place of each member as its value.
	places := make([]string, len(keys))
	for i, member := range v.Children {
		places[i] = v.Text[member.KeyOffset-v.Offset:member.Offset-v.Offset] + strconv.Itoa(i)
	}
	var members []*jsontree.Value
	object := constantOf("{" + strings.Join(places, ",") + "}").(*js.Object)
	for _, place := range object.All() {
		members = append(members, v.Children[int(place.(float64))])
	}
	return js.NewShape(object.Keys()), members
}
