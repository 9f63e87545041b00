package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find a loop that goes on while there are more pages, and never gets to the next.

// judgeProgress checks each call in a while loop. It comes after the last pass, when all assignments are known.
func (c *checker) judgeProgress() {
	var loops map[*graph.Step]*pageLoop
	for _, s := range c.plan.Calls {
		step := missing.WhileAround(s)
		if step == nil || s.Raw {
			continue
		}
		from := c.tool(s.Tool)
		takes := lists.Filter(argumentsOf(from), asksForPage)
		stands := takes != nil && !c.argumentsVary(s, step)
		if !stands && !c.mayEcho(from, takes) || isBorrowed(s) {
			continue
		}
		if loops[step] == nil {
			lists.Put(&loops, step, c.readLoop(step))
		}
		c.here = context{step: s}
		if loop := loops[step]; loop.calls[s.Tool] == 1 && stands {
			c.judgeStanding(loop, from, takes)
		} else if loop.calls[s.Tool] == 1 {
			c.judgeEcho(loop, from)
		}
	}
	c.here = context{}
}

// A pageLoop is a while loop that may go through a tool's pages.
type pageLoop struct {
	*graph.Step
	// calls counts those of each tool in it.
	calls map[string]int
	// mayChangeList is set if it writes or waits, so that the same call may give another page.
	mayChangeList bool
}

func (c *checker) readLoop(step *graph.Step) *pageLoop {
	loop := &pageLoop{Step: step, calls: map[string]int{}}
	var visit func(s *graph.Step)
	visit = func(s *graph.Step) {
		if c.spend(1); s.Verb == graph.Call {
			loop.calls[s.Tool]++
		}
		loop.mayChangeList = loop.mayChangeList || c.writes(s) || s.Verb == graph.Let && s.Wait != ""
		for _, b := range s.Blocks() {
			for _, inner := range b.Steps {
				visit(inner)
			}
		}
	}
	visit(step)
	return loop
}

// judgeStanding checks the call at hand, whose arguments are the same at each turn of a loop.
func (c *checker) judgeStanding(loop *pageLoop, from *source, takes []string) {
	end := c.pagingThatEnds(loop.Step, from)
	// A loop that always leaves is one that tries again after an error.
	if end == nil && !c.countsInVain(loop.Step) || slices.ContainsFunc(missing.Exits(loop.Step), func(tests []missing.Test) bool { return len(tests) == 0 }) {
		return
	}
	meansToMove := false // It sends a cursor or a count that it never sets again.
	for _, name := range takes {
		for _, x := range writtenArgument(c.here.step, name).Exprs() {
			value, ofAnswer := c.peek(x.Root)
			if ofAnswer { // It may be a handle, behind which the server keeps the place.
				return
			}
			_, isNamed := x.Root.(*tree.Variable)
			meansToMove = meansToMove || value.has(nullish) && !value.known() || isNamed && value.only(isNumber) && asksForPage(c.spell(x.Root)) && c.isDeclaredToVary(c.spell(x.Root))
		}
	}
	// One that takes the first page until none is left, or that waits for a total, has no use for a cursor or a counter.
	if end == nil || !loop.mayChangeList && suggest.PagingOf(end.Name) <= suggest.LastFlag || meansToMove || c.keepsPlace(loop.Step) {
		hint := c.askForNext(from, takes)
		if loop.mayChangeList {
			hint += "; but if each turn takes its items off the list, it is right as it is"
		}
		c.report(place{context: c.here}, CodePaging, false, hint,
			"%s is sent the same arguments at each turn of the loop, so it may give the same page again", from.name)
	}
}

// mayEcho reports whether a tool declares that its answer has the cursor which it takes.
func (c *checker) mayEcho(from *source, takes []string) bool {
	page := sole(from.model, js.ObjectKind)
	return page != nil && slices.ContainsFunc(takes, func(name string) bool { return suggest.IsOwnCursor(name) && page.field(name) != nil })
}

// judgeEcho checks that a loop does not go by the cursor that it sent, where the answer has another for the next page.
func (c *checker) judgeEcho(loop *pageLoop, from *source) {
	next := c.nextPage(suggest.Cursor, from.answer, from)
	if next.Paths == nil || next.Doubtful {
		return
	}
	name := next.Paths[0][len(next.Paths[0])-1]
	if suggest.IsOwnCursor(name) || c.search(body{loop.While.Root, loop.Body}, func(n tree.Node) bool { m, ok := n.(*tree.Member); return ok && m.Name == name }) {
		return
	}
	if own := c.readIn(loop.Step, from, func(m *tree.Member) bool {
		return suggest.IsOwnCursor(m.Name) && strings.HasSuffix(suggest.Fold(name), suggest.Fold(m.Name))
	}); own != nil {
		c.report(place{context: c.here}, CodePaging, false, "go on with its `"+accessPath(next.Paths[0])+"`",
			"the loop goes by the %s of %s, which may only give back the one that was sent", own.Name, from.name)
	}
}

// isBorrowed reports whether a step is in the copy of a script tool.
func isBorrowed(s *graph.Step) bool {
	return s.Within(func(s *graph.Step) bool { return s.Entry() != nil })
}

// argumentsVary reports whether those of a call may change from one turn of a loop to the next.
func (c *checker) argumentsVary(call, loop *graph.Step) bool {
	return slices.ContainsFunc(call.Args.Exprs(), func(x *eval.Expr) bool { return !c.isSteady(x.Root, loop) })
}

// isSteady reports whether n surely has the same value at each turn of a loop.
func (c *checker) isSteady(n tree.Node, loop *graph.Step) bool {
	c.spend(1)
	switch root := tree.RootOf(n).(type) {
	case *tree.Variable:
		owner := c.plan.Owner(root.Origin)
		if m, ok := tree.Unchained(n).(*tree.Member); ok && !c.staysAsGiven(m) {
			return false
		}
		value, _ := c.peek(n)
		return !c.variable(root.Origin).reassigned && value.objects == nil && !value.has(isUnknown) && !owner.IsPartOf(loop)
	case *tree.Literal, *tree.Object, *tree.Array:
		return root == n && !slices.ContainsFunc(tree.Children(n), func(part tree.Node) bool { return !c.isSteady(part, loop) })
	}
	return false
}

// staysAsGiven reports whether n is a field of an answer or of the input, and is not one in which a script would keep its place.
func (c *checker) staysAsGiven(n *tree.Member) bool {
	holder, _ := c.peek(n.Object)
	return isPlainPath(n) && holder.onlyObjects(func(o *object) bool { return o.schema != nil }) &&
		!isCount(n.Name) && !asksForPage(n.Name) && suggest.PagingOf(n.Name) == suggest.NotPaging && !c.links().Changes(n)
}

// pagingThatEnds finds the read of a tool's cursor, flag or total on which it rests whether a loop goes on. It gives nil if there is none.
func (c *checker) pagingThatEnds(loop *graph.Step, from *source) *tree.Member {
	return c.readIn(loop, from, func(m *tree.Member) bool {
		return suggest.PagingOf(m.Name) != suggest.NotPaging && c.links().EndsOn(loop, m)
	})
}

// readIn finds in a loop the read of a field of a tool's answer that passes test, or gives nil.
func (c *checker) readIn(loop *graph.Step, from *source, test func(*tree.Member) bool) (read *tree.Member) {
	c.inLoop(loop, func(n tree.Node) bool {
		if m, ok := n.(*tree.Member); ok {
			page, _ := c.peek(m.Object)
			if _, present := c.get(page, m.Name); present && page.from != nil && page.from.tool == from.tool && test(m) {
				read = m
			}
		}
		return read != nil
	})
	return read
}

func (c *checker) inLoop(loop *graph.Step, test func(tree.Node) bool) bool {
	return c.search(body{loop.While.Root, loop.Body}, test) || c.search(body{block: loop.Next}, test)
}

// keepsPlace reports whether a loop changes a variable that holds a cursor, or that is named as a cursor or a page's number is.
func (c *checker) keepsPlace(loop *graph.Step) bool {
	return c.inLoop(loop, func(n tree.Node) bool {
		target := missing.TargetOf(n)
		held := c.cellOf(target)
		return held != nil && (held.ends&isString != 0 || held.shape.only(isString|isNumber) && asksForPage(c.spell(target)))
	})
}

// countsInVain reports whether a loop changes a variable that is named as an argument for a page is, and that nothing reads.
func (c *checker) countsInVain(loop *graph.Step) bool {
	return c.inLoop(loop, func(n tree.Node) bool {
		target := missing.TargetOf(n)
		return c.cellOf(target) != nil && asksForPage(c.spell(target)) && c.links().IsUnread(target)
	})
}

// isDeclaredToVary reports whether the script first has a name after let or var on its line, and not after const.
func (c *checker) isDeclaredToVary(name string) bool {
	uses := c.wordsLike(name)
	onLineOf := func(keyword string) bool {
		return slices.ContainsFunc(c.wordsLike(keyword), func(w graph.Word) bool { return w.Line == uses[0].Line && w.Column < uses[0].Column })
	}
	return uses != nil && (onLineOf("let") || onLineOf("var")) && !onLineOf("const")
}
