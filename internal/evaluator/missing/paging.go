package missing

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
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
	f, step, name := s.with(read, js.Undefined), s.stepOf(read.Member), s.LastName(read.Member)
	loop, way := LoopAround(step), suggest.PagingOf(name)
	if calls := callsIn(loop, tool); calls != nil {
		moving := s.movingIn(loop, calls)
		// A loop that polls, or tries a call again, ends on some other field, and sends the same each time.
		if way == suggest.NotPaging && (loop.While == nil || moving == nil || suggest.ListsErrors(name) || suggest.IsSuccessFlag(name, tool) || suggest.IsStatus(name)) {
			return Unharmed
		}
		if course := f.courseOf(loop, calls, moving); course != Unharmed || loop.While != nil {
			return course
		}
	}
	if way != suggest.Cursor && way != suggest.MoreFlag {
		return Unharmed
	}
	site := s.whole(read.Member)
	switch without := f.fold(site, 0); {
	case !without.differsFrom(s.with(read, true).fold(site, 0)) || f.hasOtherChoice(site):
		return Unharmed
	case InRecursion(step):
		return Stops
	}
	return SeesNoMore
}

// EndsOn reports whether a read of a field decides a way out of a loop.
func (s *Script) EndsOn(loop *graph.Step, n *tree.Member) bool {
	f := s.with(Read{n, func(string) bool { return false }}, js.Undefined)
	return slices.ContainsFunc(Exits(loop), func(exit []Test) bool { return f.all(exit, 0).rests })
}

// movingIn lists the variables in the arguments of some calls that a loop changes.
func (s *Script) movingIn(loop *graph.Step, calls []*graph.Step) (moving []tree.Node) {
	isInLoop := func(change tree.Node) bool { return s.stepOf(change).IsPartOf(loop) }
	for _, call := range calls {
		for _, x := range call.Args.Exprs() {
			tree.Contains(x.Root, func(n tree.Node) bool {
				if h, ok := holderOf(n); ok && slices.ContainsFunc(few(s.variable(h).changes), isInLoop) {
					moving = append(moving, n)
				}
				return false
			})
		}
	}
	return moving
}

// courseOf says what the read does to a loop, which has those calls of the tool, and changes those variables in their arguments.
func (f *folder) courseOf(loop *graph.Step, calls []*graph.Step, moving []tree.Node) Course {
	open, rests := 0, false
	for _, exit := range Exits(loop) {
		taken := f.all(exit, 0)
		if rests = rests || taken.rests; taken.known && taken.truth && taken.rests {
			return Stops
		} else if !taken.isFalse() {
			open++
		}
	}
	isNothing := func(n tree.Node) bool { value := f.fold(n, 0); return value.rests && value.isNothing() }
	sendsNothing := slices.ContainsFunc(moving, isNothing) || slices.ContainsFunc(calls, func(call *graph.Step) bool {
		return slices.ContainsFunc(call.Args.Exprs(), func(x *eval.Expr) bool { return isNothing(x.Root) })
	})
	// The page itself changes, where the arguments read the cursor straight from it.
	movesOn := slices.ContainsFunc(moving, func(n tree.Node) bool { return !isNothing(n) && !tree.SamePath(n, tree.RootOf(f.read.Member)) })
	if open == 0 && rests && loop.While != nil || sendsNothing && !movesOn {
		return Repeats
	}
	return Unharmed
}

// hasOtherChoice reports whether the site of the read is the test of a ?: whose other value is not known, as in p.next ? p.next : last.id.
func (f *folder) hasOtherChoice(site tree.Node) bool {
	choice, ok := f.parents[site].(*tree.If)
	return ok && tree.SamePath(choice.Then, f.read.Member) && !f.fold(choice, 0).known
}

// WhileAround gives the while loop that a step is or is in, or nil.
func WhileAround(s *graph.Step) *graph.Step {
	return s.Around(func(s *graph.Step) bool { return s.While != nil })
}

// LoopAround is [WhileAround], or failing that gives the loop that goes over a list in turn.
func LoopAround(s *graph.Step) *graph.Step {
	return cmp.Or(WhileAround(s), s.Around(func(s *graph.Step) bool { return s.Each != nil && s.InTurn }))
}

// InRecursion reports whether a step is in a function that may call itself.
func InRecursion(s *graph.Step) bool {
	return s.Within(func(s *graph.Step) bool { return s.Verb == graph.Routine && s.Depth > 0 })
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

// Exits lists the ways out of a loop, other than by a throw or the end of its list. Each is taken if all of its tests hold.
func Exits(loop *graph.Step) (exits [][]Test) {
	if loop.While != nil {
		exits = append(exits, []Test{{loop.While.Root, false}})
	}
	// visit reports whether s has a continue, which the steps after it in its block must get past.
	var visit func(s *graph.Step, around []Test) (continues bool)
	visit = func(s *graph.Step, around []Test) (continues bool) {
		under := func(is bool) []Test {
			if s.If == nil || s == loop {
				return around
			}
			return append(slices.Clip(around), Test{s.If.Root, is})
		}
		if s.Verb == graph.Return && !s.Throw {
			if s.From == loop && s.Break || !s.From.IsPartOf(loop) {
				exits = append(exits, under(true))
			}
			return s.From == loop && !s.Break
		}
		for _, b := range s.Blocks() {
			tests := under(b != s.Else)
			for _, inner := range b.Steps {
				if visit(inner, tests) {
					past := Test{}
					if inner.If != nil && inner.Else == nil {
						past.Node = inner.If.Root
					}
					continues, tests = true, append(slices.Clip(tests), past)
				}
			}
		}
		return continues
	}
	visit(loop, nil)
	return exits
}
