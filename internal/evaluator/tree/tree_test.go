package tree_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// resolve gives every node of a text that starts on line 10, and may name xs and n.
func resolve(t *testing.T, text string) (all []tree.Node) {
	t.Helper()
	var r tree.Resolver
	scope := tree.NewScope(nil)
	scope.Declare("xs")
	scope.Declare("n")
	var walk func(tree.Node)
	walk = func(n tree.Node) {
		all = append(all, n)
		for _, child := range tree.Children(n) {
			walk(child)
		}
	}
	if walk(r.Resolve(text, scope, 10).Root); len(r.Problems) > 0 {
		t.Fatalf("%s: %v", text, r.Problems)
	}
	return all
}

func TestNamesAreBoundAndPlaced(t *testing.T) {
	for text, want := range map[string]string{
		"xs.é.b":                             "Variable xs 10:0",
		"[n, fn(n, n), n]":                   "Variable n 10:1, Local n 10:10, Variable n 10:14",
		"let Math = 1; [Math,\n JSON]":       "Local Math 10:15, Global JSON 11:22",
		`["é", at(3, [n,` + "\n" + `n]), n]`: "Variable n 3:13, Variable n 4:16, Variable n 11:21",
		"{n: xs.n}":                          "Variable xs 10:4",
	} {
		var got []string
		for _, n := range resolve(t, text) {
			if kind := reflect.TypeOf(n).Elem().Name(); kind == "Variable" || kind == "Local" || kind == "Global" {
				got = append(got, fmt.Sprintf("%s %s %d:%d", kind, tree.Describe(n), n.Position().Line, n.Position().Offset))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q gave %s, want %s", text, strings.Join(got, ", "), want)
		}
	}
}

// below lists the nodes in the fields of a struct. A jump's target and a binding's owner are above it.
func below(v reflect.Value) (nodes []tree.Node) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if n, ok := v.Interface().(tree.Node); ok {
			return []tree.Node{n}
		}
	case reflect.Slice:
		for i := range v.Len() {
			nodes = append(nodes, below(v.Index(i))...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if v.Type() != reflect.TypeFor[tree.Jump]() || field.Name != "Target" {
				nodes = append(nodes, below(value)...)
			}
		}
	default:
	}
	return nodes
}

func TestChildrenListsEveryField(t *testing.T) {
	const text = `let u = unset(); for(n < 1, increment(n), (renew(u); break())); forOf(x, xs, delete(x[n]));
		label(l, try(throw(-n), catch(e, assign(u, e)), finally(n ? xs?.at(n) : text(n))));
		[spread(xs), {(n): regexp("a", "")}, new(Map, xs), fn(n)]`
	missing := kinds(t)["Node"]
	for _, n := range resolve(t, text) {
		fields := reflect.ValueOf(n).Elem()
		missing = slices.DeleteFunc(missing, func(kind string) bool { return kind == fields.Type().Name() })
		if want := below(fields); !slices.Equal(tree.Children(n), want) {
			t.Errorf("the children of a %T are %v, want %v", n, tree.Children(n), want)
		}
	}
	if len(missing) > 0 {
		t.Errorf("the text has no %v", missing)
	}
}

func TestNestedComparisonsAreBounded(t *testing.T) {
	var r tree.Resolver
	r.Resolve(strings.Repeat("1 < (", 60)+"1"+strings.Repeat(") < 1", 60), nil, 1)
	if len(r.Problems) == 0 || r.Problems[0].Code != tree.CodeTooDeep {
		t.Errorf("got %v", r.Problems)
	}
}

func TestEmbeddedTextComesBack(t *testing.T) {
	for _, text := range []string{"", "a", "=", "=a", "==a", "a=b"} {
		if got, isExpression := tree.Embedded(tree.EmbedText(text)); got != text || isExpression {
			t.Errorf("%q came back as %q, expression: %t", text, got, isExpression)
		}
	}
}

// A space after a text sends it to expr-lang's parser.
func FuzzPlainTextsResolveAsParsed(f *testing.F) {
	for _, text := range strings.Fields(`undefined true false nil [] {} 0 7 10 xs xs.a.b xs[0] xs[1].é[2].c xs[10] [0] xs.in Math.clamp
		Math.max[0] none.a $errors.a xs..a true[0] xs.b'a' '' ' 'a' 'a'b' 'é' '\n' 007 123456789 !xs.a[1] !true ! !!xs xs. xs[0][1]`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var plain, parsed tree.Resolver
		scope := tree.NewScope(nil)
		scope.Declare("xs")
		got, want := plain.Resolve(text, scope, 1), parsed.Resolve(text+" ", scope, 1)
		if len(plain.Problems) != len(parsed.Problems) {
			t.Errorf("%q gave %v, want %v", text, plain.Problems, parsed.Problems)
		}
		if len(plain.Problems) == 0 && !strings.ContainsAny(text, "(?") && !strings.Contains(text, "NaN") && !reflect.DeepEqual(got.Root, want.Root) {
			t.Errorf("%q gave %#v, want %#v", text, got.Root, want.Root)
		}
	})
}
