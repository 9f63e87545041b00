package sched

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file tells what rests on a field that was missing, such as a call's argument.

// reliesOn words the miss of a field that has no near one, if the script cannot do without it, and says whether it did.
func (m *Machine) reliesOn(found *miss, object *js.Object) bool {
	n, fields := found.read, fieldsOf(object)
	call, effect := m.argumentWith(n, false)
	holder := slices.IndexFunc(fields, func(field string) bool { return slices.Contains(innerFields(object)(field), n.Name) })
	if holder >= 0 {
		found.Beside = fields[holder] // That the part has the field does not show that this object may.
	} else if len(fields) > 0 {
		found.Beside = fields[0] // Nor does it that some other kind of object has it.
	}
	isSure := holder >= 0 || n.Name == "id" || suggest.IsNeverOptional(n.Name) && m.links().IsOperand(n) || m.isKey(n)
	if call == nil && (!isSure && (!suggest.IsLikelyMeant(n.Name, fields) || m.links().IsOnlyCopied(n)) || m.links().AllowsFor(n) || m.links().Sets(n.Name)) {
		return false
	}
	shape := js.ShapeOf(object)
	if text := shape.Text(shapeBytes); text == "object" { // Its keys may be data.
		found.Text = "Return the object, to see its fields."
	} else {
		found.Text = "The object is " + text + "."
	}
	if holder >= 0 {
		found.near = [][]string{{found.Beside, n.Name}}
		found.Text = tell(suggest.Guess{Paths: found.near, Doubtful: true}, "") + " " + found.Text
	}
	if call != nil {
		found.IfWrites, found.Text = call.Tool, "So "+effect+". "+found.Text
	}
	awaited, isWrapped := m.links().ComparedWith(n), holder >= 0 && len(fields) == 1
	found.isCertain = found.isCertain || isWrapped || suggest.IsStatus(n.Name) && awaited != "" && !suggest.IsSetback(awaited) && !suggest.SoundsLikeFailure(awaited)
	return call != nil || !shape.IsDictionary() || isWrapped
}

// retriesFor words the miss of a field for want of which a loop calls the same tool again, and says whether it is one.
func (m *Machine) retriesFor(found *miss, answer *js.Object) bool {
	name := found.read.Name
	if suggest.IsComplaint(name) || suggest.IsStatus(name) || suggest.SoundsLikeFailure(name) || !m.isInLoop(found.Tool) {
		return false
	}
	if script, read := m.readOf(found.read, answer); !script.RetriesFor(read, found.Tool) {
		return false
	}
	found.IfWrites, found.Misjudged = found.Tool, true
	found.Text = "Its loop goes on for want of that field. " + wentWell + " The object is " + js.ShapeOf(answer).Text(shapeBytes) + "."
	return true
}

// isInLoop is a quick test of whether some call of the tool is in a loop that goes in turn.
func (m *Machine) isInLoop(tool string) bool {
	return slices.ContainsFunc(m.plan.Calls, func(s *graph.Step) bool { return s.Tool == tool && missing.LoopAround(s) != nil })
}

// isKey reports whether n is the key of another member, as in counts[row.name].
func (m *Machine) isKey(n *tree.Member) bool {
	if m.plan.Script != "" && !strings.Contains(m.plan.Script, n.Name+"]") { // which is far quicker than the search
		return false
	}
	_, found := m.plan.Root.Find(func(other tree.Node) bool { member, ok := other.(*tree.Member); return ok && member.Computed == n })
	return found
}

// argumentWith finds the call whose arguments have n as it is, or as a part of a text, and says what undefined makes of them.
// hasNear says that the field is known to be a mistake.
func (m *Machine) argumentWith(n *tree.Member, hasNear bool) (call *graph.Step, effect string) {
	for _, s := range m.plan.Calls {
		switch path, isWhole := m.pathTo(n, s.Args); {
		case path == nil:
		case isWhole && suggest.Fold(n.Name) == suggest.Fold(path[len(path)-1]) && !hasNear: // It is likely optional in both.
		case isWhole:
			return s, fmt.Sprintf("the call to %s has no argument `%s`", s.Tool, dotted(path))
		default:
			return s, fmt.Sprintf("the argument `%s` of %s has undefined in its place", dotted(path), s.Tool)
		}
	}
	return nil, ""
}

// pathTo gives the keys that lead to the argument with n in it, or nil. isWhole reports that n is all of that.
func (m *Machine) pathTo(n *tree.Member, args *graph.Template) (path []string, isWhole bool) {
	if args == nil || args.Shape == nil {
		return nil, false
	}
	for i, item := range args.Items {
		key := args.Shape.Keys()[i : i+1 : i+1]
		if rest, isWhole := m.pathTo(n, item); rest != nil {
			return append(key, rest...), isWhole
		} else if slices.ContainsFunc(item.Exprs(), func(x *eval.Expr) bool { return m.isPartOf(x.Root, n) }) {
			return key, item.Expr != nil && m.givesRead(item.Expr.Root, n)
		}
	}
	return nil, false
}

// isPartOf reports whether a value is n, or a template or a sum with n in it.
func (m *Machine) isPartOf(value tree.Node, n *tree.Member) bool {
	has := func(part tree.Node) bool { return m.isPartOf(part, n) }
	switch value := tree.Unchained(value).(type) {
	case *tree.Intrinsic:
		return value.Form == tree.Text && slices.ContainsFunc(value.Args, has)
	case *tree.Binary:
		return value.Op == tree.Add && (has(value.Left) || has(value.Right))
	default:
		return m.givesRead(value, n)
	}
}

// givesRead reports whether a value is the read n, or a variable that always holds that and is never tested.
func (m *Machine) givesRead(value tree.Node, n *tree.Member) bool {
	if v, named := value.(*tree.Variable); named {
		return tree.Unchained(m.plan.ValueOf(v.Var)) == n && !m.links().Reassigns(v) && !m.links().AllowsFor(n)
	}
	return tree.Unchained(value) == n
}
