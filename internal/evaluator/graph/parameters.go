package graph

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// ParameterNames finds the script's names for the parameters of short callbacks. A plan writes such a callback
// as filter(rows, .open), which has none. The name is the word after the method's. The zero value is ready.
type ParameterNames struct {
	// calls has the call that each callback is passed to.
	calls map[*tree.Function]*tree.MethodCall
	names map[*tree.Binding]string
}

// Of gives that of a short callback's element in a plan, or "" if the words of its script do not tell.
func (p *ParameterNames) Of(b *tree.Binding, plan *Plan, script []Word) string {
	if len(script) == 0 {
		return ""
	}
	if p.calls == nil {
		p.calls = map[*tree.Function]*tree.MethodCall{}
		plan.Root.Find(func(n tree.Node) bool {
			if call, ok := n.(*tree.MethodCall); ok && len(call.Args) > 0 {
				if f, ok := call.Args[0].(*tree.Function); ok {
					p.calls[f] = call
				}
			}
			return false
		})
	}
	name, known := p.names[b]
	if call := p.calls[b.Owner]; !known && call != nil {
		name = wordAfter(script, call.Method, firstRead(b))
		lists.Put(&p.names, b, name)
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
func wordAfter(script []Word, method *tree.Member, field string) (name string) {
	const mostOnLine, mostInCallback = 400, 24
	first, _ := slices.BinarySearchFunc(script, method.Line, func(w Word, line int) int { return w.Line - line })
	owner := ""
	if m, ok := method.Object.(*tree.Member); ok {
		owner = m.Name
	}
	for i := first; i+2 < len(script) && script[i].Line == method.Line; i++ {
		if i-first > mostOnLine {
			return ""
		}
		w, next := script[i], script[i+1]
		if !w.Dotted || w.Text != method.Name || next.Dotted || owner != "" && w.Owner != owner {
			continue
		}
		body := script[i+2 : min(i+2+mostInCallback, len(script))]
		use := slices.IndexFunc(body, func(w Word) bool {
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
