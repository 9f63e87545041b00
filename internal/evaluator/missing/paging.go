package missing

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A Course is what becomes of a script that goes through a tool's pages, for want of a field.
type Course uint8

// The courses.
const (
	// Unharmed is of a script that has something else to go by.
	Unharmed Course = iota
	// SeesNoMore is of one that, in no loop, finds nothing where it looks for further pages.
	SeesNoMore
	// Stops is of a loop or a recursion that ends after one page.
	Stops
	// Repeats is of a loop that asks for the same page again, or never ends.
	Repeats
)

// Course says what the read does to the loop in which the script calls a tool.
func (s *Script) Course(read Read, tool string) Course {
	f, step := s.with(read, js.Undefined), s.stepOf(read.Member)
	loop, course := LoopAround(step), Unharmed
	if calls := callsIn(loop, tool); calls != nil {
		if course = f.courseOf(loop, calls); course != Unharmed || loop.While != nil {
			return course
		}
	}
	site := s.around(read.Member, false)
	switch without, with := f.fold(site, 0), s.with(read, true).fold(site, 0); {
	case !without.known || !without.rests || with.known && with.truth == without.truth || s.hasOtherChoice(f):
		return Unharmed
	case InRecursion(step):
		return Stops
	}
	return SeesNoMore
}

// courseOf says what the read does to a loop, which has those calls of the tool.
func (f *folder) courseOf(loop *graph.Step, calls []*graph.Step) Course {
	exits, open, rests := Exits(loop), 0, false
	for _, exit := range exits {
		taken := exactly(true, false)
		for _, test := range exit {
			value := f.fold(test.Node, 0)
			value.truth = value.truth == test.Is
			taken = operate(tree.And, taken, result{known: value.known, truth: value.truth, rests: value.rests})
		}
		if rests = rests || taken.rests; taken.known && taken.truth && taken.rests {
			return Stops
		} else if !taken.known || taken.truth {
			open++
		}
	}
	if open == 0 && rests && loop.While != nil || slices.ContainsFunc(calls, f.sendsNothing) {
		return Repeats
	}
	return Unharmed
}

// hasOtherChoice reports whether the read is the test of a ?: whose other value is not known, as in p.next ? p.next : last.id.
func (s *Script) hasOtherChoice(f *folder) bool {
	choice, ok := s.parents[s.around(f.read.Member, false)].(*tree.If)
	return ok && tree.SamePath(choice.Then, f.read.Member) && !f.fold(choice, 0).known
}

// sendsNothing reports whether a call's arguments have the read, or a variable that it leaves with nothing in it.
func (f *folder) sendsNothing(call *graph.Step) bool {
	return slices.ContainsFunc(call.Args.Exprs(), func(x *eval.Expr) bool {
		return tree.Contains(x.Root, func(n tree.Node) bool {
			if _, isVariable := n.(*tree.Variable); !isVariable && n != x.Root {
				return false
			}
			value := f.fold(n, 0)
			return value.rests && value.isNothing()
		})
	})
}

// around gives the innermost step that passes test among s, which may be nil, and those that it is in.
func around(s *graph.Step, test func(*graph.Step) bool) *graph.Step {
	for s != nil && !test(s) {
		s = s.Parent
	}
	return s
}

// WhileAround gives the while loop that a step is or is in, or nil.
func WhileAround(s *graph.Step) *graph.Step {
	return around(s, func(s *graph.Step) bool { return s.While != nil })
}

// LoopAround is [WhileAround], or failing that gives the loop that goes over a list in turn.
func LoopAround(s *graph.Step) *graph.Step {
	return cmp.Or(WhileAround(s), around(s, func(s *graph.Step) bool { return s.Each != nil && s.InTurn }))
}

// InRecursion reports whether a step is in a function that may call itself.
func InRecursion(s *graph.Step) bool {
	return around(s, func(s *graph.Step) bool { return s.Verb == graph.Routine && s.Depth > 0 }) != nil
}

// callsIn lists the calls of a tool at any depth in a step, which may be nil.
func callsIn(s *graph.Step, tool string) (calls []*graph.Step) {
	if s == nil {
		return nil
	} else if s.Verb == graph.Call && s.Tool == tool {
		return []*graph.Step{s}
	}
	for _, b := range s.Blocks() {
		for _, inner := range b.Steps {
			calls = append(calls, callsIn(inner, tool)...)
		}
	}
	return calls
}

// A Test is an expression, and the truth that it must have.
type Test struct {
	Node tree.Node
	Is   bool
}

// Exits lists the ways out of a loop, other than by a throw or the end of its list. Each is taken if all of its tests hold.
func Exits(loop *graph.Step) (exits [][]Test) {
	if loop.While != nil {
		exits = append(exits, []Test{{loop.While.Root, false}})
	}
	var visit func(s *graph.Step, around []Test)
	visit = func(s *graph.Step, around []Test) {
		under := func(is bool) []Test {
			if s.If == nil || s == loop {
				return around
			}
			return append(slices.Clip(around), Test{s.If.Root, is})
		}
		if s.Verb == graph.Return && !s.Throw && (s.From == loop && s.Break || s.From != loop && !isInside(s.From, loop)) {
			exits = append(exits, under(true))
		}
		for _, b := range s.Blocks() {
			for _, inner := range b.Steps {
				visit(inner, under(b != s.Else))
			}
		}
	}
	visit(loop, nil)
	return exits
}

func isInside(s, outer *graph.Step) bool {
	return around(s, func(s *graph.Step) bool { return s.Parent == outer }) != nil
}

// InWhile reports whether a read is in a while loop.
func (s *Script) InWhile(read Read) bool { return WhileAround(s.stepOf(read.Member)) != nil }
