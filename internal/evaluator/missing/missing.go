// Package missing works out what a script does when a field that it reads is not there.
//
// Many scripts allow for that, and for them it is no mistake. So the check before a run and the hints after one
// both ask here: the tests that the read is in are worked out with undefined in its place, as far as that decides them.
package missing

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Script is a plan with the links that lead from a read to its uses.
type Script struct {
	plan    *graph.Plan
	parents map[tree.Node]tree.Node
	// steps has the step of each whole expression, which for a block's output is the step around it.
	steps     map[tree.Node]*graph.Step
	variables map[holder]*variable
	// texts has the strings that are written out, and the keys that the script itself sets.
	texts map[string]bool
	// members has the reads of fields by their names.
	members map[string][]*tree.Member
	// testsForNaN is set if it names isNaN or isFinite.
	testsForNaN bool
	// left counts down the nodes that all questions together may still work out. After that, nothing is known.
	left int
}

// A holder is a variable of the plan, or else one of an expression.
type holder struct {
	variable *tree.Var
	binding  *tree.Binding
}

type variable struct {
	// first is the value that it is declared with, or nil.
	first tree.Node
	// changes are the assignments and increments, and reads all other uses.
	changes, reads []tree.Node
	// fields lists the members of the paths that start with it.
	fields []*tree.Member
}

// mostUses bounds the uses of one variable or field that are followed, mostDepth the variables that a value is followed
// through, and mostWork the nodes that are worked out for one script.
const mostUses, mostDepth, mostWork = 32, 3, 500_000

// few gives the uses that are followed.
func few[T any](uses []T) []T { return uses[:min(len(uses), mostUses)] }

func holderOf(n tree.Node) (h holder, ok bool) {
	switch n := n.(type) {
	case *tree.Variable:
		return holder{variable: n.Origin}, true
	case *tree.Local:
		return holder{binding: n.Binding}, true
	}
	return h, false
}

// In reads a plan, in time that is in proportion to it.
func In(p *graph.Plan) *Script {
	s := &Script{plan: p, parents: map[tree.Node]tree.Node{}, steps: map[tree.Node]*graph.Step{}, variables: map[holder]*variable{}, texts: map[string]bool{}, members: map[string][]*tree.Member{}, left: mostWork}
	output := func(b *graph.Block, around *graph.Step) {
		if b.Output != nil {
			s.steps[b.Output.Root] = around
			s.link(b.Output.Root, nil)
		}
	}
	output(p.Root, nil)
	for _, step := range p.Steps {
		for _, x := range step.Exprs() {
			s.steps[x.Root] = step
			s.link(x.Root, nil)
		}
		if step.Args != nil && step.Args.Shape != nil {
			for _, key := range step.Args.Shape.Keys() {
				s.texts[key] = true
			}
		}
		for _, b := range step.Blocks() {
			output(b, step)
		}
		if step.Verb == graph.Let && step.Value != nil && step.Each == nil {
			s.variable(holder{variable: step.Var}).first = step.Value.Root
		}
	}
	return s
}

func (s *Script) variable(h holder) *variable {
	if s.variables[h] == nil {
		s.variables[h] = &variable{}
	}
	return s.variables[h]
}

func (s *Script) link(n, parent tree.Node) {
	s.parents[n] = parent
	if h, ok := holderOf(n); ok && TargetOf(parent) == n {
		s.variable(h).changes = append(s.variable(h).changes, parent)
	} else if ok {
		s.variable(h).reads = append(s.variable(h).reads, n)
	}
	switch n := n.(type) {
	case *tree.Let:
		s.variable(holder{binding: n.Binding}).first = n.Value
	case *tree.Literal:
		if text, ok := n.Value.(string); ok {
			s.texts[text] = true
		}
	case *tree.Object:
		for _, p := range n.Properties {
			s.texts[p.Name] = true
		}
	case *tree.Member:
		if h, ok := holderOf(tree.RootOf(n)); ok {
			s.variable(h).fields = append(s.variable(h).fields, n)
		}
		if s.members[n.Name] = append(s.members[n.Name], n); TargetOf(parent) == n {
			s.texts[n.Name] = true
		}
		s.testsForNaN = s.testsForNaN || isTestForNaN(n.Name)
	case *tree.Global:
		s.testsForNaN = s.testsForNaN || isTestForNaN(n.Name)
	}
	for _, child := range tree.Children(n) {
		s.link(child, n)
	}
}

// TargetOf gives what n changes, or nil.
func TargetOf(n tree.Node) tree.Node {
	switch n := n.(type) {
	case *tree.Assign:
		return n.Target
	case *tree.Increment:
		return n.Target
	}
	return nil
}

// stepOf gives the step that n is in. It is nil for the plan's output.
func (s *Script) stepOf(n tree.Node) *graph.Step {
	for s.parents[n] != nil {
		n = s.parents[n]
	}
	return s.steps[n]
}

// LastName gives the name with which the path that goes on from n ends: cursor, for the meta of page.meta?.cursor.
func (s *Script) LastName(n *tree.Member) string {
	for {
		next, ok := s.parents[n].(*tree.Member)
		if call, _ := s.parents[next].(*tree.MethodCall); !ok || next.Object != n || next.Computed != nil || call != nil && call.Method == next {
			return n.Name
		}
		n = next
	}
}

// whole gives the largest expression that n decides or helps to decide.
func (s *Script) whole(n tree.Node) tree.Node {
	for {
		switch parent := s.parents[n].(type) {
		case *tree.Chain, *tree.Unary, *tree.Binary:
		case *tree.Member:
			if parent.Object != n {
				return n
			}
		case *tree.Call:
			if !isBoolean(parent) {
				return n
			}
		default:
			return n
		}
		n = s.parents[n]
	}
}

// isBoolean reports whether n is Boolean(…).
func isBoolean(n *tree.Call) bool {
	global, ok := n.Callee.(*tree.Global)
	return ok && global.Name == "Boolean" && !n.New && len(n.Args) == 1
}

// given gives the variable that is declared with n or assigned it, or nil.
func (s *Script) given(n tree.Node) *variable {
	switch parent := s.parents[n].(type) {
	case nil:
		if step := s.steps[n]; step != nil && step.Verb == graph.Let && step.Value.Root == n {
			return s.variables[holder{variable: step.Var}]
		}
	case *tree.Let:
		return s.variables[holder{binding: parent.Binding}]
	case *tree.Assign:
		if h, ok := holderOf(parent.Target); ok {
			return s.variables[h]
		}
	}
	return nil
}

// sites lists the first few whole tests and values that n is a part of, itself or by way of variables.
func (s *Script) sites(n tree.Node) (all []tree.Node) {
	var seen []tree.Node
	var follow func(n tree.Node, depth int)
	follow = func(n tree.Node, depth int) {
		whole := s.whole(n)
		if len(seen) == mostUses || slices.Contains(seen, whole) {
			return
		}
		seen = append(seen, whole)
		v := s.given(whole)
		if v == nil || depth == mostDepth || len(v.reads) == 0 {
			all = append(all, whole)
			return
		}
		for _, read := range few(v.reads) {
			follow(read, depth+1)
		}
	}
	follow(n, 0)
	return all
}

// siblings lists the first few reads of fields from the same object as a read, which is among them.
func (s *Script) siblings(read Read) []*tree.Member {
	all := []*tree.Member{read.Member}
	if h, ok := holderOf(tree.RootOf(read.Member)); ok {
		for _, other := range few(s.variable(h).fields) {
			if other != read.Member && other.Computed == nil && tree.SamePath(other.Object, read.Object) {
				all = append(all, other)
			}
		}
	}
	return all
}

// A Test is an expression, and the truth that it must have. One with no expression may go either way.
type Test struct {
	Node tree.Node
	Is   bool
}

// guards lists the tests on which it depends that n is reached, in one pass of the loop around it.
func (s *Script) guards(n tree.Node) (tests []Test) {
	for ; s.parents[n] != nil; n = s.parents[n] {
		if choice, ok := s.parents[n].(*tree.If); ok && choice.Test != n {
			tests = append(tests, Test{choice.Test, choice.Then == n})
		} else if both, ok := s.parents[n].(*tree.Binary); ok && both.Op.ShortCircuits() && both.Right == n {
			tests = append(tests, Test{both.Left, both.Op == tree.And})
		}
	}
	var inner *graph.Step
	for step := s.steps[n]; step != nil && step.While == nil; inner, step = step, step.Parent {
		if step.If != nil && step.If.Root != n {
			tests = append(tests, Test{step.If.Root, step.Else == nil || !slices.Contains(step.Else.Steps, inner)})
		}
	}
	return tests
}
