package sched

import (
	"cmp"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/lazy"
)

// This file spells the parts of a plan as its script has them.

// nameOf gives an expression as the script has it, or "" if it has a part that the compiler made up.
func (m *Machine) nameOf(n tree.Node) string {
	name := m.roughNameOf(n)
	if root, ok := tree.RootOf(n).(*tree.Local); ok && root.Name == "#" && m.plan.Words != nil && name != "" {
		if m.notes.words == nil {
			m.notes.words = m.plan.Words()
		}
		name = strings.Replace(name, anyItem, cmp.Or(m.notes.parameters.Of(root.Binding, m.plan, m.notes.words), anyItem), 1)
	}
	return name
}

// anyItem stands for the parameter of a short callback, which has no name in the plan.
const anyItem = "item"

// roughNameOf is [Machine.nameOf] with [anyItem], which saves reading the script.
func (m *Machine) roughNameOf(n tree.Node) string {
	name := tree.Describe(n)
	if root := tree.Describe(tree.RootOf(n)); strings.HasPrefix(name, root) {
		rest := name[len(root):]
		if strings.Contains(root, "$") && m.scriptTool(n) != "" {
			root = copySuffix().ReplaceAllString(root, "$1")
		} else if own := tree.Unnumbered(root); own != root && m.plan.Script != "" && !strings.Contains(m.plan.Script, root) {
			root = own
		}
		name = root + rest
	}
	switch root := tree.RootOf(n).(type) {
	case *tree.Local:
		if tree.IsGenerated(tree.Describe(root)) {
			return ""
		}
		name = strings.Replace(name, tree.Unnamed, anyItem, 1)
	case *tree.Variable:
		if tree.IsGenerated(root.Name) {
			return ""
		}
	}
	if strings.Contains(name, tree.Unnamed) || len(name) > 100 {
		return ""
	}
	return name
}

// copySuffix matches a name in the copy of a script tool.
var copySuffix = lazy.Regexp(`^(.+?)(\$\d+)+$`)

// withoutMadeUpName words an error as V8 does, if the value at fault has a name only in the plan. The text
// that a script can catch keeps that name, since a stored run may have sent it to a tool, and must replay.
func (m *Machine) withoutMadeUpName(message string, c *eval.Culprit) string {
	switch root := tree.RootOf(c.Node); root.(type) {
	case *tree.Variable, *tree.Local:
		if rest, found := strings.CutPrefix(message, "TypeError: "+tree.Describe(root)); found {
			return "TypeError: " + cmp.Or(m.nameOf(root), tree.Unnamed) + rest
		}
	}
	return message
}
