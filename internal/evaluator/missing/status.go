package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/internal/text/verdict"
)

// This file finds a script that waits for a status of success which its tool spells in another way.

// WantsOtherStatus gives a read of a status that an answer of the tool has, if the script tests that for a success and
// it goes the other way. It gives nil if there is none, or if the script knows of that status.
func (s *Script) WantsOtherStatus(tool string, status verdict.Status) (wanted *tree.Member) {
	if text, isText := status.Value.(string); isText && s.texts[text] {
		return nil
	}
	isKnown := func(site tree.Node) bool {
		return tree.Contains(site, func(n tree.Node) bool { value, _ := successIn(n); return value == status.Value })
	}
	for _, member := range few(s.members[status.Field]) {
		if slices.ContainsFunc(s.sites(member), isKnown) {
			return nil
		}
		if wanted == nil && s.holderName(member) == status.Holder && s.isUnmet(member, tool, status.Value) && s.mayHoldAnswer(member, tool) {
			wanted = member
		}
	}
	return wanted
}

// holderName gives the field from which n is read, or "".
func (s *Script) holderName(n *tree.Member) string {
	object := n.Object
	if _, named := holderOf(object); named {
		object = s.DeclaredAs(object)
	}
	if holder, ok := tree.Unchained(object).(*tree.Member); ok {
		return holder.Name
	}
	return ""
}

// isUnmet reports whether some test of the status n goes another way for value than for the success that it names.
func (s *Script) isUnmet(n *tree.Member, tool string, value js.Value) bool {
	read := Read{n, func(string) bool { return false }}
	return slices.ContainsFunc(s.sites(n), func(site tree.Node) bool {
		return !s.isArgument(site) && tree.Contains(site, func(part tree.Node) bool {
			success, found := successIn(part)
			if word, _ := success.(string); !found && (word == "" || !suggest.IsSuccessFlag(word, tool)) {
				return false
			}
			given, fine := s.with(read, value), s.with(read, success)
			given.uncounted, fine.uncounted = true, true
			return given.fold(site, 0).differsFrom(fine.fold(site, 0))
		})
	})
}

// mayHoldAnswer reports whether the path n may start at an answer of the tool, or at the result of a script tool that calls it.
func (s *Script) mayHoldAnswer(n tree.Node, tool string) bool {
	return slices.ContainsFunc(s.CallsBehind(n), func(call *graph.Step) bool {
		return call.Tool == tool || call.IsEntry() && slices.ContainsFunc(s.plan.Calls, func(inner *graph.Step) bool { return inner.Tool == tool && inner.IsPartOf(call.Parent) })
	})
}

// CallsBehind lists the calls at whose answers the path n may start, by way of a few variables. A script tool goes by its entry.
func (s *Script) CallsBehind(n tree.Node) (calls []*graph.Step) {
	var seen []holder
	for paths := []tree.Node{n}; len(paths) > 0 && len(seen) < mostUses; paths = paths[1:] {
		h, named := holderOf(tree.RootOf(paths[0]))
		if !named || slices.Contains(seen, h) {
			continue
		}
		seen = append(seen, h)
		v := s.variable(h)
		for _, change := range few(v.changes) {
			if assign, assigns := change.(*tree.Assign); assigns {
				paths = append(paths, assign.Value)
			}
		}
		switch step := s.stepBehind(h); {
		case v.first != nil:
			paths = append(paths, v.first)
		case h.binding != nil && s.isArgument(s.functionAround(paths[0])): // A callback may be given anything.
		case h.binding != nil: // a helper's parameter
			calls = append(calls, s.handedOn()...)
		case step == nil:
		case step.Verb == graph.Call:
			calls = append(calls, step)
		case step.Entry() != nil:
			calls = append(calls, step.Entry())
		default:
			for _, b := range step.Blocks() {
				if b.Output != nil {
					paths = append(paths, b.Output.Root)
				}
			}
		}
	}
	return calls
}

// stepBehind gives the step whose value a variable holds, or nil.
func (s *Script) stepBehind(h holder) *graph.Step {
	if h.variable != nil {
		if step := s.plan.Owner(h.variable); step != nil && step.Var == h.variable {
			return step
		}
	}
	return nil
}

// handedOn lists the first few calls whose answers are passed to a function of the script's own.
func (s *Script) handedOn() (calls []*graph.Step) {
	isHanded := func(n tree.Node) bool { _, ok := s.parents[n].(*tree.Call); return ok && s.PassedTo(n) == "" }
	for _, call := range few(s.plan.Calls) {
		if slices.ContainsFunc(few(s.variable(holder{variable: call.Var}).reads), isHanded) {
			calls = append(calls, call)
		}
	}
	return calls
}

// isArgument reports whether n is passed to a function or a method.
func (s *Script) isArgument(n tree.Node) bool {
	switch call := s.parents[n].(type) {
	case *tree.Call:
		return call.Callee != n
	case *tree.MethodCall:
		return tree.Node(call.Method) != n
	}
	return false
}
