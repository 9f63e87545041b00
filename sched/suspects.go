package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An error that a built-in throws does not say which value was at fault. This file shows the parts of answers that its line uses.

// A scene is where an error arose.
type scene struct {
	thrown js.Value
	exprs  []*eval.Expr
	env    *eval.Env
	// miss is the last read of a field that was undefined by then, and holder what it was read from.
	miss   *tree.Member
	holder js.Value
	// isPast is set once another step has run, which may have assigned its variables.
	isPast bool
}

// noteScene notes the expressions in which an error has arisen, unless it is only passing through.
func (m *Machine) noteScene(thrown js.Value, env *eval.Env, exprs ...*eval.Expr) {
	if notes := &m.notes; m.config.Trail != nil && js.IsObject(thrown) && thrown != notes.scene.thrown {
		notes.scene = scene{thrown, exprs, env, notes.lastMiss, notes.lastHolder, false}
	}
}

// describeSuspects says what the values from answers are that the line of a failure uses. It is empty unless a built-in threw.
func (m *Machine) describeSuspects(thrown js.Value, failure *Failure) string {
	const most = 2
	at, line := m.notes.scene, failure.Line
	if at.thrown != thrown || failure.Code != CodeScript || !isOfBuiltIn(failure.Message) {
		return ""
	}
	if n := at.miss; n != nil && n.Line == line && m.originOf(at.holder, n.Object) != nil && m.mayHaveCaused(n, failure) {
		holder := &eval.Culprit{Node: n.Object, Value: at.holder, Key: n.Name}
		m.notes.explained = n.Name
		return strings.TrimSpace(fmt.Sprintf("That line read `%s`, which is undefined. %s %s", n.Name, m.describeValue(holder), m.remedy(holder, false))) + m.whose(n)
	}
	var texts, shown []string
	suspects := m.suspects(at, line)
	for _, c := range suspects {
		text := m.describeValue(c)
		if len(texts) == most || slices.Contains(shown, text) {
			continue
		}
		shown = append(shown, text)
		object, _ := c.Value.(*js.Object)
		if strings.Contains(failure.Message, "is not iterable") && c.Key == "" && len(suspects) == 1 {
			text = strings.TrimSpace(text + " " + m.remedy(c, true))
		} else if _, present := object.Own(c.Key); c.Key != "" && !present && strings.Contains(failure.Message, "undefined") {
			text = fmt.Sprintf("`%s` is undefined. %s", c.Key, text)
		} else if content, _ := member(object, textField(object)).(string); strings.HasSuffix(failure.Message, "is not valid JSON") && isBase64(content) {
			text += fmt.Sprintf(" Its `%s` %s.", textField(object), looksEncoded)
		}
		texts = append(texts, text)
	}
	if texts == nil {
		return ""
	}
	return "Of what that line uses: " + strings.Join(texts, " ")
}

// describeSearch tells of the search that gave a culprit, which may be nil, and of the part of an answer that it went through. Either may be empty.
func (m *Machine) describeSearch(c *eval.Culprit) (search, source string) {
	if c == nil || !js.IsNullish(c.Value) {
		return "", ""
	}
	call, ok := m.links().DeclaredAs(c.Node).(*tree.MethodCall) // In a chain with ?. it may not have run.
	if !ok {
		return "", ""
	}
	name, searched := call.Method.Name, call.Method.Object
	if name == "exec" && len(call.Args) == 1 {
		searched = call.Args[0]
	}
	switch {
	case name == "match" || name == "exec" || (name == "find" || name == "findLast") && js.IsUndefined(c.Value):
		search = fmt.Sprintf("On line %d, `%s` found nothing.", call.Method.Line, name)
	case name != "get" && name != "at" && name != "pop" && name != "shift":
		return "", ""
	case tree.Node(call) != c.Node:
		search = fmt.Sprintf("It is what `%s` gave on line %d.", name, call.Method.Line)
	}
	value, _ := c.Env.Peek(searched)
	for _, part := range []*eval.Culprit{{Node: searched, Value: value}, c.Env.Holder(searched)} {
		if part != nil && part.Value != nil && m.originOf(part.Value, part.Node) != nil {
			return search, m.describeValue(part)
		}
	}
	return search, ""
}

// mayHaveCaused reports whether a failure is of a kind that the missing field n would lead to.
func (m *Machine) mayHaveCaused(n *tree.Member, failure *Failure) bool {
	if call, _ := m.argumentWith(n, true); call != nil || m.links().AllowsFor(n) || m.links().IsOnlyCopied(n) {
		return false
	}
	tells := map[string]string{"Date": "Invalid time value", "URL": "Invalid URL", "atob": "InvalidCharacterError"}[m.links().PassedTo(n)]
	return strings.Contains(failure.Message, cmp.Or(tells, "undefined"))
}

// isOfBuiltIn reports whether the message of a failure names a kind of error that JavaScript throws, as TypeError is.
func isOfBuiltIn(message string) bool {
	name, _, found := strings.Cut(message, ": ")
	return found && slices.Contains([]string{"TypeError", "RangeError", "SyntaxError", "URIError", "InvalidCharacterError"}, name)
}

// suspects gives the variables and their members on a line that hold a part of an answer. For one that is undefined, it gives what lacks it.
func (m *Machine) suspects(at scene, line int) (found []*eval.Culprit) {
	const most = 8
	var visit func(n tree.Node)
	visit = func(n tree.Node) {
		if call, ok := n.(*tree.MethodCall); ok { // The method is no part of the data.
			visit(call.Method.Object)
			for _, arg := range call.Args {
				visit(arg)
			}
			return
		}
		root, isNamed := tree.RootOf(n).(*tree.Variable)
		value, known := at.env.Peek(n)
		if !isNamed || !known || root.Line != line || at.isPast && m.links().Reassigns(root) {
			for _, part := range tree.Children(n) {
				visit(part)
			}
			return
		}
		c := &eval.Culprit{Node: n, Value: value, Env: at.env}
		if js.IsUndefined(value) {
			c = cmp.Or(at.env.Holder(n), m.holderOf(c), c)
		}
		if from := m.originOf(c.Value, c.Node); from != nil && len(found) < most {
			found = append(found, c)
		} else if holder := at.env.Holder(n); holder != nil && m.originOf(holder.Value, holder.Node) != nil && len(found) < most {
			holder.Key = ""
			found = append(found, holder)
		}
	}
	for _, x := range at.exprs {
		visit(x.Root)
	}
	return found
}
