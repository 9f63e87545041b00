package approve

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/lazy"
)

// maxSteps bounds how often one condition's predicates run, since a script chooses the lists that
// they walk. expr-lang's own budget bounds memory.
const maxSteps = 1_000_000

// A condition is a rule's compiled `when` or `total`.
type condition struct {
	program *vm.Program
	// arguments lists each x of args.x and sources.x.
	arguments []string
	// read lists each x of args.x, and loose counts the other uses of args.
	read  []string
	loose int
	// calls names the functions that it calls, and slips holds its unsafe tests.
	calls []string
	slips []slip
}

// scope is what a condition can name.
type scope struct {
	Args    map[string]any      `expr:"args"`
	Sources map[string][]string `expr:"sources"`
	Run     runScope            `expr:"run"`
	Step    func() (any, error) `expr:"$step"`
}

type runScope struct {
	ID     string            `expr:"id"`
	Owner  string            `expr:"owner"`
	Labels map[string]string `expr:"labels"`
}

// ownRun renames a variable that a condition declares as "run", which would clash with the scope's.
type ownRun struct{}

func (ownRun) Visit(node *ast.Node) {
	if n, ok := (*node).(*ast.IdentifierNode); ok && n.Value == "run" {
		n.Value = "$run"
	}
}

// compileCondition compiles an expression that should give one of the kinds, which are described as want.
func compileCondition(source, want string, kinds ...reflect.Kind) (*condition, error) {
	c := &condition{}
	program, err := expr.Compile(source, append([]expr.Option{
		expr.Env(scope{}),
		expr.Patch(c),
		// A decision must not depend on the clock, or on the order of a Go map.
		expr.DisableBuiltin("now"),
		inKeyOrder("keys", func(key, _ any) any { return key }),
		inKeyOrder("values", func(_, value any) any { return value }),
		inKeyOrder("toPairs", func(key, value any) any { return []any{key, value} }),
	}, helpers...)...)
	if err != nil {
		return nil, err
	}
	// expr.AsBool would also turn nil into false at run time, and a deny rule would be skipped.
	if t := program.Node().Type(); t != nil && !slices.Contains(kinds, t.Kind()) && t.Kind() != reflect.Interface {
		return nil, &file.Error{Line: 1, Message: fmt.Sprintf("it gives %s, not %s", t, want)}
	}
	c.program = program
	return c, nil
}

// Visit notes the arguments that the condition names, and makes each predicate pay for a step.
func (c *condition) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.VariableDeclaratorNode:
		if n.Name == "run" {
			n.Name = "$run"
			ast.Walk(&n.Expr, ownRun{})
		}
	case *ast.PredicateNode:
		step := &ast.CallNode{Callee: &ast.IdentifierNode{Value: "$step"}}
		n.Node = &ast.SequenceNode{Nodes: []ast.Node{step, n.Node}}
	case *ast.CallNode:
		if name := calleeOf(n); name != "" {
			c.calls = append(c.calls, name)
		}
	case *ast.BinaryNode:
		if s, found := slipIn(n); found && !slices.Contains(c.slips, s) {
			c.slips = append(c.slips, s)
		}
	case *ast.IdentifierNode:
		if n.Value == "args" || n.Value == "$env" {
			c.loose++
		}
	case *ast.MemberNode:
		object, isName := n.Node.(*ast.IdentifierNode)
		property, isText := n.Property.(*ast.StringNode)
		if isName && isText && (object.Value == "args" || object.Value == "sources") {
			c.arguments = lists.Union(c.arguments, []string{property.Value})
		}
		if isName && isText && object.Value == "args" {
			c.read, c.loose = append(c.read, property.Value), c.loose-1
		}
	}
}

// readsAny reports whether the condition may depend on one of the arguments. "*" stands for all.
func (c *condition) readsAny(arguments []string) bool {
	return slices.ContainsFunc(arguments, func(name string) bool {
		return c.loose > 0 || slices.Contains(c.read, name) || name == "*" && len(c.read) > 0
	})
}

// inKeyOrder replaces a built-in that lists a map with one that lists it in a fixed order.
func inKeyOrder(name string, pick func(key, value any) any) expr.Option {
	return expr.Function(name, func(params ...any) (any, error) {
		m := reflect.ValueOf(params[0])
		if m.Kind() != reflect.Map {
			return nil, fmt.Errorf("%s needs an object, not %T", name, params[0])
		}
		keys := m.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		list := make([]any, len(keys))
		for i, key := range keys {
			list[i] = pick(key.Interface(), m.MapIndex(key).Interface())
		}
		return list, nil
	}, new(func(any) []any))
}

// wrongType matches how Go reports an operand of the wrong type, which expr-lang passes on.
var wrongType = lazy.Regexp(`^interface conversion: interface \{\} is (.+), not (.+)$`)

// run evaluates the expression for one call.
func (c *condition) run(f *facts) (any, error) {
	args, err := f.arguments()
	if err != nil {
		return nil, err
	}
	sources := map[string][]string{}
	for name := range args {
		sources[name] = f.sourcesOf(name)
	}
	// An argument may be absent because of what a tool said, so it has sources too.
	for _, name := range c.arguments {
		sources[name] = f.sourcesOf(name)
	}
	steps := 0
	step := func() (any, error) {
		if steps++; steps > maxSteps {
			return nil, fmt.Errorf("it took more than %d steps", maxSteps)
		}
		return nil, nil
	}
	value, err := expr.Run(c.program, scope{Args: args, Sources: sources, Run: runScope{f.Run, f.Owner, f.Labels}, Step: step})
	if err != nil {
		if unsure, ok := errors.AsType[*undecidedError](err); ok {
			return nil, unsure
		}
		if located := (*file.Error)(nil); errors.As(err, &located) {
			return nil, errors.New(wrongType().ReplaceAllString(located.Message, "it needs a $2 where the call has a value of type $1"))
		}
		return nil, err
	}
	return value, nil
}

func (c *condition) holds(f *facts) (bool, error) {
	value, err := c.run(f)
	if err != nil {
		return false, err
	}
	result, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("it gave %T, not true or false", value)
	}
	return result, nil
}

// decodeArguments reads a call's arguments. Whole numbers become ints, so that a large id is
// compared digit for digit.
func decodeArguments(data json.RawMessage) (map[string]any, error) {
	args := map[string]any{}
	if len(data) == 0 {
		return args, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&args); err != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	convertNumbers(args)
	return args, nil
}

func convertNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = convertNumbers(item)
		}
	case []any:
		for i, item := range v {
			v[i] = convertNumbers(item)
		}
	case json.Number:
		if !strings.ContainsAny(string(v), ".eE") {
			if n, err := v.Int64(); err == nil && int64(int(n)) == n {
				return int(n)
			}
		}
		f, _ := v.Float64() // out of range gives an infinity, which still compares rightly
		return f
	}
	return value
}
