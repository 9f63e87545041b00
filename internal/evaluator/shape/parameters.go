package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// A plan writes a short callback as filter(rows, .open), which has no name for its parameter. A finding is
// clearer with the script's own, which is the word after the method's.

// parameterName gives that of a short callback's element, or "" if the script's words do not tell.
func (c *checker) parameterName(b *tree.Binding) string {
	if !c.hasScript() {
		return ""
	}
	if c.shortCallbacks == nil {
		c.shortCallbacks = map[*tree.Function]*tree.MethodCall{}
		c.plan.Root.Find(func(n tree.Node) bool {
			if call, ok := n.(*tree.MethodCall); ok && len(call.Args) > 0 {
				if f, ok := call.Args[0].(*tree.Function); ok {
					c.shortCallbacks[f] = call
				}
			}
			return false
		})
	}
	name, known := c.parameters[b]
	if call := c.shortCallbacks[b.Owner]; !known && call != nil {
		name = c.wordAfter(call.Method, firstRead(b))
		lists.Put(&c.parameters, b, name)
	}
	return name
}

// firstRead gives the name of the first field that a function reads of its parameter, or "".
func firstRead(b *tree.Binding) (name string) {
	tree.Contains(b.Owner.Body, func(n tree.Node) bool {
		if m, ok := n.(*tree.Member); ok {
			if local, ok := m.Object.(*tree.Local); ok && local.Binding == b {
				name = m.Name
			}
		}
		return name != ""
	})
	return name
}

// wordAfter gives the parameter that follows a method on its line, and of which the callback reads that field. It is "" if there are several.
func (c *checker) wordAfter(method *tree.Member, field string) (name string) {
	const mostOnLine, mostInCallback = 400, 24
	first, _ := slices.BinarySearchFunc(c.script, method.Line, func(w graph.Word, line int) int { return w.Line - line })
	owner := ""
	if m, ok := method.Object.(*tree.Member); ok {
		owner = m.Name
	}
	for i := first; i+2 < len(c.script) && c.script[i].Line == method.Line; i++ {
		if i-first > mostOnLine {
			return ""
		}
		w, next := c.script[i], c.script[i+1]
		if !w.Dotted || w.Text != method.Name || next.Dotted || owner != "" && w.Owner != owner {
			continue
		}
		body := c.script[i+2 : min(i+2+mostInCallback, len(c.script))]
		use := slices.IndexFunc(body, func(w graph.Word) bool {
			return field == "" && !w.Dotted && w.Text == next.Text || field != "" && w.Owner == next.Text
		})
		switch {
		case use < 0 || field != "" && body[use].Text != field:
		case name != "" && name != next.Text:
			return ""
		default:
			name = next.Text
		}
	}
	return name
}
