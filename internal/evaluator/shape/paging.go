package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find a loop over pages that stops after the first, or goes through the same ones again.

// CodePaging is for a mistake in paging that the tool's schema shows.
const CodePaging = "bad-paging"

var courses = map[missing.Course]string{
	missing.SeesNoMore: "so the script may take the first page for all",
	missing.Stops:      "so the script stops after the first page",
	missing.Repeats:    "so the loop may go through the same pages again",
}

// pagingIn lists the fields of a value that tell of further pages.
func (c *checker) pagingIn(value shape) []suggest.PagingField {
	return suggest.PagingFields(pageShape{c, value})
}

// A pageShape is a value as a [suggest.Page].
type pageShape struct {
	c     *checker
	value shape
}

func (p pageShape) FieldsAt(path []string) []string { return p.c.fieldsOf(p.c.partAt(p.value, path)) }

func (p pageShape) KindAt(path []string) suggest.Kind {
	return p.c.kindsIn(p.c.partAt(p.value, path[:len(path)-1]))(path[len(path)-1])
}

func (p pageShape) HasToken(path []string) bool {
	return p.value.from != nil && slices.Contains(argumentsOf(p.value.from), path[len(path)-1]) && p.KindAt(path) == suggest.Text
}

func (c *checker) partAt(value shape, path []string) shape {
	for _, name := range path {
		value, _ = c.get(value, name)
	}
	return value
}

// nextPage picks the field of a page to go by. A text is taken for a URL if the tool asks for its pages only by numbers.
func (c *checker) nextPage(wanted suggest.Paging, page shape, from *source) suggest.Guess {
	takes := lists.Filter(argumentsOf(from), asksForPage)
	byNumbers := takes != nil && !slices.ContainsFunc(takes, func(name string) bool { return !sole(from.input, js.ObjectKind).field(name).shape.only(isNumber) })
	fields := c.pagingIn(page)
	if given := lists.Filter(fields, func(f suggest.PagingField) bool {
		return f.Way < suggest.PageCount || !c.partAt(page, f.Path).has(isNull)
	}); given != nil {
		fields = given // Some tools count only if they are asked to.
	}
	return suggest.NextPage(wanted, fields, takes, func(path []string) bool { return byNumbers && c.partAt(page, path).only(isString) })
}

// argumentsOf lists those that a tool declares.
func argumentsOf(from *source) []string {
	if input := sole(from.input, js.ObjectKind); input != nil {
		return input.names()
	}
	return nil
}

func asksForPage(argument string) bool {
	return suggest.PagingOfArgument(argument) != suggest.NotPaging
}

// madeUpPaging reports the read n of a field that base lacks, if the script needs it to go through the pages of a tool
// that has them. near is the field for which it is a slip, if any. It says whether it did.
func (c *checker) madeUpPaging(n *tree.Member, base shape, near string) bool {
	isNamed, inLoop := suggest.PagingOf(n.Name) != suggest.NotPaging, missing.LoopAround(c.here.step) != nil
	if base.from == nil || !base.onlyObjects((*object).isPlain) || !isNamed && !inLoop && !missing.InRecursion(c.here.step) || !c.isListed(base) {
		return false
	}
	owner, holder, fields := n.Object, base, c.pagingIn(base)
	if fields == nil && !isNamed && !isWholeAnswer(base) {
		return false
	} else if fields == nil {
		owner, holder, fields = nil, base.from.answer, c.pagingIn(base.from.answer)
	}
	arguments := argumentsOf(base.from)
	if !slices.ContainsFunc(arguments, asksForPage) && !slices.ContainsFunc(fields, func(f suggest.PagingField) bool { return f.Way < suggest.Total }) {
		return false
	}
	if inLoop {
		c.spend(len(c.plan.Steps) / 4)
	}
	name := c.links().LastName(n)
	wanted, course := suggest.PagingOf(name), c.links().Course(c.readOf(n, base), base.from.tool)
	if course == missing.Unharmed || course == missing.SeesNoMore && (near != "" || isClosed(base) || owner == nil) {
		return false
	}
	guess := c.nextPage(wanted, holder, base.from)
	if i := slices.IndexFunc(fields, func(f suggest.PagingField) bool { return f.Name() == name }); i >= 0 && !guess.Doubtful {
		guess.Paths = [][]string{fields[i].Path} // It has the right name, at another level.
	}
	if near != "" && (guess.Paths == nil || guess.Doubtful) {
		owner, holder, guess = n.Object, base, suggest.Offer(near, "")
	}
	// An answer that was the last page may have left its cursor out.
	if !base.declared() && (guess.Paths == nil || guess.Doubtful && wanted != suggest.MoreFlag) {
		return false
	}
	hint := c.offerPaging(owner, holder, guess, arguments)
	r := c.report(c.at(n), codeField, near != "" && base.declared() && isClosed(base), hint, "%s, %s", c.lacks(n, base), courses[course])
	if r.absent, r.tested = true, true; course == missing.SeesNoMore {
		r.weak, r.instead = true, lists.Map(fields, func(f suggest.PagingField) string { return accessPath(f.Path) })
	} else if base.declared() {
		r.Code = CodePaging
	}
	return true
}

// offerPaging words a guess about a part of an answer, which is the value of n. n is nil if that is the whole answer, and the script read from a part.
func (c *checker) offerPaging(n tree.Node, value shape, guess suggest.Guess, arguments []string) string {
	if guess.Paths == nil {
		return "unless another of its fields tells of more pages, go on until one is empty, and " + suggest.AskForNext(arguments)
	}
	// A part such as paging is often left out of the last page.
	read := c.spellRead(n, value, accessPath(guess.Paths[0]), nullish)
	if _, isField := n.(*tree.Member); value.from != nil && value.from.seen { // and that page may not have been seen
		read = c.spell(n)
		for i, name := range guess.Paths[0] {
			if (i > 0 || isField) && tree.IsIdentifier(name) {
				read += "?"
			}
			read += access(name)
		}
	}
	if n == nil {
		return "in the answer as a whole, " + guess.Text(func([]string) string { return read })
	}
	return guess.Text(func([]string) string { return read })
}

// misnamedPage reports an argument that asks for a page in a way which the tool does not take, in a loop, and says whether it did.
func (c *checker) misnamedPage(a argument, name string, given, want *object) bool {
	held := c.cellOf(given.field(name).node)
	takes := lists.Filter(want.names(), asksForPage)
	if a.depth != 1 || !asksForPage(name) && (held == nil || held.ends&isString == 0) || takes == nil || !want.schema.complete && want.open || slices.ContainsFunc(takes, given.fields.has) ||
		missing.WhileAround(c.here.step) == nil && !missing.InRecursion(c.here.step) || slices.ContainsFunc(takes, c.sendsKey) {
		return false
	}
	c.misfit(a, false, c.askForNext(c.tool(c.here.step.Tool), takes), "it declares no argument "+name+", so each call may give the first page again").Code = CodePaging
	return true
}

// askForNext says how to ask a tool for its next page, which it takes in those arguments.
func (c *checker) askForNext(from *source, takes []string) string {
	// Such an argument as starting_after or offset may take a cursor of the answer's, in place of an id or a count.
	way := suggest.PagingOfArgument(takes[0])
	if way == suggest.Cursor || !sole(from.input, js.ObjectKind).field(takes[0]).shape.only(isString) {
		return suggest.AskForNext(takes)
	}
	if cursor := c.nextPage(suggest.Cursor, from.answer, from); cursor.Paths != nil && !cursor.Doubtful {
		return "pass the answer's `" + accessPath(cursor.Paths[0]) + "` as `" + takes[0] + "`"
	} else if way != suggest.LastID {
		return "pass the cursor that the last answer gave as `" + takes[0] + "`"
	}
	return suggest.AskForNext(takes)
}

// sendsKey reports whether any form of the arguments of the call at hand has that key.
func (c *checker) sendsKey(key string) bool {
	return slices.ContainsFunc(c.here.step.Args.Exprs(), func(x *eval.Expr) bool {
		return c.search(body{node: x.Root}, func(n tree.Node) bool {
			o, ok := n.(*tree.Object)
			return ok && slices.ContainsFunc(o.Properties, func(p tree.Property) bool { return p.Name == key })
		})
	})
}

// endsOf says what the value that n gives may be after the last page. It has isString if that is a tool's declared cursor.
func endsOf(n tree.Node, value shape) flags {
	if value.has(isUnknown) {
		return nullish
	}
	ends := value.flags & nullish
	if m, ok := tree.Unchained(n).(*tree.Member); ok && value.declared() && value.only(isString|isNumber) && suggest.PagingOf(m.Name) == suggest.Cursor {
		ends |= isString
	}
	return ends
}

// endlessPaging reports a loop that ends only when a cursor is null or undefined, as it never is. sought is what the comparison
// at hand looks for, and word its name. It says whether it did.
func (c *checker) endlessPaging(cursor operand, sought flags, word string) bool {
	loop := missing.WhileAround(c.here.step)
	if loop == nil {
		return false
	}
	ends := endsOf(c.onlyValue(cursor.node), cursor.shape)
	if held := c.cellOf(cursor.node); held != nil && held.reassigned {
		ends = held.ends
	}
	if ends&isString == 0 || ends&sought != 0 {
		return false
	}
	c.spend(len(c.plan.Steps) / 4)
	var tests []tree.Node
	for _, test := range slices.Concat(missing.Exits(loop)...) {
		tests = append(tests, slices.DeleteFunc(partsOfTest(test.Node), isBound)...)
	}
	if len(tests) != 1 || tests[0] != c.path[len(c.path)-1] {
		return false
	}
	c.report(c.at(cursor.node), CodePaging, false, `test that it is set, as in do { … } while (cursor), which ends on null, undefined and ""`,
		"%s is not %s after the last page, so the loop may go through the same pages again", c.subject(cursor.node, cursor.shape), word)
	return true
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
		return order.Op.IsOrder() && isLiteral(order.Right)
	}
	return false
}
