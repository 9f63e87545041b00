package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find a loop over pages that stops after the first, or starts over after the last.

// CodePaging is for a mistake in paging that the tool's schema shows.
const CodePaging = "bad-paging"

// madeUpPaging reports the read n of a cursor or a flag that base lacks, if it tells of further pages in another way.
// It says whether it did.
func (c *checker) madeUpPaging(n *tree.Member, base shape, use uses) bool {
	wanted := suggest.PagingOf(n.Name)
	if wanted == suggest.NotPaging || base.from == nil || base.from.variable || c.here.helper && c.here.spare {
		return false
	}
	repeats := loopAround(c.here.step) != nil
	if !repeats && isClosed(base) { // It is a finding anyway.
		return false
	}
	if wanted == suggest.MoreFlag && use&affirmed == 0 || slices.ContainsFunc(c.testedBeside(n), func(other tree.Node) bool { return !isLiteral(other) }) {
		return false
	}
	paths := suggest.PagingFields(c.fieldsOf(base), c.innerFields(base))
	guess := suggest.NextPage(n.Name, paths)
	// An answer that was the last page may have left its cursor out.
	if guess.Paths == nil || !base.declared() && (wanted == suggest.Cursor && guess.Doubtful || c.evidenceOf(base.from).chosen) {
		return false
	}
	fix := c.offer(n.Object, base, guess)
	r := c.report(c.at(n), codeField, false, fix.hint, "%s, so the script may take the first page for all", c.lacks(n, base))
	switch r.absent, r.tested, r.weak = true, true, true; {
	case wanted == suggest.LastFlag: // Without it the loop goes on, and any of the others may end it.
		r.instead = lists.Map(paths, accessPath)
	case !guess.Doubtful:
		r.instead = fix.reads
	}
	if base.declared() && repeats {
		r.Code = CodePaging
	}
	return true
}

// endsOf says what the value that n gives is after the last page. It has isString if that is a tool's declared cursor.
func endsOf(n tree.Node, value shape) flags {
	ends := value.flags & nullish
	if value.has(isUnknown) {
		return nullish
	}
	if m, ok := tree.Unchained(n).(*tree.Member); ok && ends != 0 && value.declared() && value.only(isString|isNumber) && suggest.PagingOf(m.Name) == suggest.Cursor {
		ends |= isString
	}
	return ends
}

// endlessPaging reports a loop that ends only when a cursor is null, where it is undefined at the end, or the other way round.
// sought is what the comparison at hand looks for. It says whether it did.
func (c *checker) endlessPaging(cursor operand, sought flags, end string) bool {
	ends := endsOf(c.onlyValue(cursor.node), cursor.shape)
	if held := c.cellOf(cursor.node); held != nil && held.reassigned {
		ends = held.ends
	}
	if ends&isString == 0 || ends&sought != 0 {
		return false
	}
	loop := loopAround(c.here.step)
	if loop == nil {
		return false
	}
	exits := slices.DeleteFunc(c.exitTests(loop, loop, nil), isBound)
	if len(exits) != 1 || exits[0] != c.path[len(c.path)-1] {
		return false
	}
	c.report(c.at(cursor.node), CodePaging, false, "compare with == null or != null, which covers both; a loop that starts with no cursor needs do…while",
		"%s is %s after the last page, so the loop does not end there, and may go through the pages again", c.subject(cursor.node, cursor.shape), end)
	return true
}

// loopAround gives the while loop that s is or is in, or nil.
func loopAround(s *graph.Step) *graph.Step {
	for s != nil && s.While == nil {
		s = s.Parent
	}
	return s
}

// exitTests lists the parts of the tests by which s, and the steps in it, end a loop. around has those of the branches that s is in.
func (c *checker) exitTests(loop, s *graph.Step, around []tree.Node) (tests []tree.Node) {
	if c.spend(1); s == loop {
		tests = partsOfTest(s.While.Root)
	} else if s.If != nil {
		around = slices.Concat(around, partsOfTest(s.If.Root))
	}
	if s.Verb == graph.Return && !s.Throw && (s.From == loop && s.Break || s.From != loop && !isInside(s.From, loop)) {
		return around
	}
	for _, b := range s.Blocks() {
		for _, inner := range b.Steps {
			tests = append(tests, c.exitTests(loop, inner, around)...)
		}
	}
	return tests
}

func isInside(s, outer *graph.Step) bool {
	return s != nil && (s.Parent == outer || isInside(s.Parent, outer))
}

// partsOfTest gives what !, && and || join in a test.
func partsOfTest(n tree.Node) []tree.Node {
	if not, ok := n.(*tree.Unary); ok && not.Op == tree.Not {
		return partsOfTest(not.Value)
	} else if both, ok := n.(*tree.Binary); ok && both.Op.ShortCircuits() {
		return append(partsOfTest(both.Left), partsOfTest(both.Right)...)
	}
	return []tree.Node{n}
}

// isBound reports whether a test is a constant, or holds a counter to one.
func isBound(n tree.Node) bool {
	order, ok := n.(*tree.Binary)
	if !ok {
		return isLiteral(n)
	}
	switch order.Left.(type) {
	case *tree.Variable, *tree.Increment:
		return isOrder(order.Op) && isLiteral(order.Right)
	}
	return false
}
