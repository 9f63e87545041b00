package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A repair says what to write in place of a property that has no near one. Its hint may be empty.
type repair struct {
	hint string
	// reads has the paths that the hint offers.
	reads []string
	// telling reports that the use itself shows a mistake, even if the value may have other fields.
	telling bool
}

// holds gives a test for a value that has a field of that name, or that size.
func (c *checker) holds(name string) func(shape) bool {
	return func(s shape) bool {
		_, present := c.get(s, name)
		return present && s.known() && !inherits(js.ArrayKind, name) && !inherits(js.StringKind, name) &&
			!slices.ContainsFunc(s.objects.all(), func(o *object) bool { return o.keyed || !o.isCharted() })
	}
}

func (c *checker) repair(n *tree.Member, base shape, use uses) repair {
	offer := func(reads ...string) repair { return repair{c.meantIn(n.Object, base, reads...), reads, true} }
	if base.objects != nil && base.objects.all()[0].whole && (n.Name == "content" || n.Name == "structuredContent") {
		return repair{hint: "the answer is already unwrapped and parsed; use it as it is, or pass { raw: true } for its content blocks", telling: true}
	}
	if !base.onlyObjects((*object).isPlain) {
		// Code that takes any value may read a field of a number of the script's own.
		return repair{hint: c.repairOther(n, base), telling: base.from != nil || !base.only(isNumber|isBoolean) || n.Name == "length"}
	}
	if c.holdsBlocks(base) && suggest.MayBeInBlocks(n.Name) && !c.links().Reads("content") {
		return repair{hint: suggest.InBlocks, telling: true}
	}
	owners := c.ownersOf(n.Object, base)
	main := c.mainLists(base, n.Name, owners)
	inner, _ := c.fieldsThat(base, c.lastName(n.Object), c.holds(n.Name))
	if n.Name == "length" && (c.mayBeMeantAsText(base, n.Name) || main == nil && base.from != nil && c.textField(base) != "") {
		return repair{hint: c.textHint(n.Object, base), telling: true}
	} else if n.Name == "length" && main != nil {
		return offer(append(lists.Map(main, func(read string) string { return read + ".length" }), c.totalsIn(base)...)...)
	} else if n.Name == "length" {
		inner = nil
	}
	// The next answer may well have both name and file_name, so what was only seen does not count by itself.
	fields := c.fieldsOf(base)
	holders := lists.Filter(fields, func(field string) bool { return slices.Contains(inner, access(field)) })
	elsewhere := suggest.Elsewhere(n.Name, fields, holders, owners...)
	if base.from == nil && inner != nil {
		return offer(lists.Map(inner, func(read string) string { return read + access(n.Name) })...)
	} else if inner != nil || base.declared() && elsewhere.Paths != nil && !elsewhere.Doubtful {
		return c.offer(n.Object, base, elsewhere)
	}
	if other := c.otherForm(n, base, fields); other.Paths != nil {
		return c.offer(n.Object, base, other)
	}
	if next, ok := c.parent(n).(*tree.Member); ok && next.Object == n && next.Computed == nil {
		switch flat := suggest.Slip(n.Name+next.Name, fields); {
		case flat != "" && isClosed(base): // as requesterId is for requester.id
			return offer(access(flat))
		case !slices.Contains(fields, next.Name):
		case suggest.IsWrapper(n.Name, owners...):
			fix := offer(access(next.Name))
			fix.hint = sentences(fix.hint, "That is, leave out `"+access(n.Name)+"`")
			return fix
		case base.objects.all()[0].whole && !base.declared():
			return doubtful([]string{access(next.Name)})
		}
	}
	var inRows repair
	if rows, _ := c.fieldsThat(base, "", func(s shape) bool { return isListShape(s) && c.holds(n.Name)(c.elements(s)) }); rows != nil && base.from != nil && !suggest.IsRecord(fields, owners...) {
		inRows = repair{hint: "the elements of its `" + rows[0] + "` have that field; loop over them", telling: true}
	}
	// An answer that went well has no list of errors.
	if main != nil && use&asList != 0 && !suggest.IsComplaint(n.Name) {
		if inRows.telling {
			return repair{hint: inRows.hint + ", unless it is that list itself that you want", reads: main, telling: true}
		} else if !suggest.IsAnyList(n.Name, owners...) && !isListOf(n.Name, main, owners) {
			return doubtful(main)
		}
		return offer(main...)
	}
	if base.declared() && elsewhere.Paths != nil {
		return c.offer(n.Object, base, elsewhere)
	}
	if inRows.telling {
		return inRows
	}
	if n.Name == "length" || len(base.objects.all()[0].names()) == 0 {
		return repair{hint: "it is a plain object; Object.keys lists its keys", telling: n.Name == "length"}
	}
	return repair{}
}

// isListOf reports whether the one list of an envelope has a name such as items, and its tool is named after what the script called it.
func isListOf(name string, main, owners []string) bool {
	return len(main) == 1 && suggest.IsAnyList(main[0][1:]) && slices.ContainsFunc(owners, func(owner string) bool { return suggest.SharesWord(owner, strings.TrimSuffix(name, "s")) })
}

// holdsBlocks reports whether a value is the whole of an MCP result, which has its data in blocks of text.
func (c *checker) holdsBlocks(value shape) bool {
	content, _ := c.get(value, "content")
	return value.from != nil && isListShape(content) && suggest.IsTextBlock(c.fieldsOf(c.elements(content))) && suggest.IsResult(c.fieldsOf(value))
}

// otherForm looks for the field n of an answer under a name that has another ending, or as one field inside another.
func (c *checker) otherForm(n *tree.Member, base shape, fields []string) suggest.Guess {
	if base.from == nil || !base.declared() && (base.from.variable || c.evidenceOf(base.from).chosen) {
		return suggest.Guess{}
	}
	if joined := suggest.Joined(n.Name, fields, c.innerFields(base)); joined.Paths != nil {
		if isComparedWithUndefined(c.parent(c.wholeChain(n))) { // What ?. gives for null is not null.
			return suggest.Offer(joined.Paths[0][0], "")
		}
		return joined
	}
	return suggest.OtherForm(n.Name, fields, c.kindsIn(base))
}

// kindsIn gives a function that tells the kind of one of a value's fields.
func (c *checker) kindsIn(value shape) func(string) suggest.Kind {
	return func(name string) suggest.Kind {
		switch field, _ := c.get(value, name); {
		case field.only(isBoolean):
			return suggest.Flag
		case field.only(isNumber):
			return suggest.Number
		case field.only(isString):
			return suggest.Text
		case isListShape(field):
			return suggest.List
		case field.objects != nil:
			return suggest.Object
		}
		return suggest.Other
	}
}

// innerFields gives a function that lists the fields inside one of a value's.
func (c *checker) innerFields(value shape) func(string) []string {
	return func(name string) []string { field, _ := c.get(value, name); return c.fieldsOf(field) }
}

// offer words a guess about the value of n.
func (c *checker) offer(n tree.Node, value shape, guess suggest.Guess) repair {
	reads := lists.Map(guess.Paths, accessPath)
	if guess.Doubtful {
		return repair{guess.Text(func(path []string) string { return c.spellRead(nil, value, accessPath(path), isNull) }), reads, true}
	}
	return repair{sentences(c.meantIn(n, value, reads...), guess.Note), reads, true}
}

// cautionFor says what else must change if the script takes n for a number or a time, and puts the one field of a repair in its place.
func (c *checker) cautionFor(n *tree.Member, base shape, fix repair) (caution string) {
	if len(fix.reads) != 1 || base.from == nil || !c.links().IsCounted(n) {
		return ""
	}
	field := base
	for name := range strings.SplitSeq(fix.reads[0][1:], ".") {
		field, _ = c.get(field, name)
	}
	switch {
	case !field.known():
		return ""
	case field.has(inSeconds) && !strings.Contains(fix.hint, "1000"):
		caution = "It is a time in seconds, so multiply it by 1000 where milliseconds are meant"
	case field.onlyObjects((*object).isPlain):
		caution = "It is " + c.describe(field) + ", so take the part of it that is meant"
	case field.only(isString) && c.links().IsHeldToNumber(n):
		caution = "It is a text, so see what form it has, and " + toNumberHint
	}
	if field.has(isNull) && !strings.Contains(fix.hint, "null") && !c.links().AllowsFor(n) {
		return strings.TrimPrefix(caution+". It may be null, which counts as 0, so test for that first", ". ")
	}
	return caution
}

// respelt gives the repair of a field that is a near miss.
func (c *checker) respelt(n *tree.Member, base shape, near string, use uses) repair {
	field, _ := c.get(base, near)
	hint := fmt.Sprintf("did you mean %q?", near)
	if field.known() && (use&asList != 0 || field.objects != nil) {
		hint = sentences(hint, suggest.Respelt(n.Name, near, isListShape(field)))
	}
	if use&compared != 0 && suggest.IsStatus(near) && !field.listed() && isWholeAnswer(base) && base.from.tool != "" {
		hint = sentences(hint, suggest.CheckStatus)
	}
	if field.has(isNull) && use&needed != 0 {
		hint = sentences(hint, "It may be null, so allow for that")
	}
	return repair{hint: hint, reads: []string{access(near)}}
}

// doubtful tells of fields that are like the absent one, and need not mean the same.
func doubtful(reads []string) repair {
	guess := suggest.Guess{Paths: lists.Map(reads, func(read string) []string { return []string{read} }), Doubtful: true}
	return repair{guess.Text(func(spelled []string) string { return spelled[0] }), reads, true}
}

// totalsIn spells the reads of the fields that count all of a list, which may be only one page of that.
func (c *checker) totalsIn(envelope shape) []string {
	numbers, _ := c.fieldsThat(envelope, "", func(s shape) bool { return s.only(isNumber) })
	return lists.Filter(numbers, func(read string) bool { return suggest.IsTotal(read[1:]) })
}

// textField gives the field of an answer that holds the text which it was likely asked for, or "".
func (c *checker) textField(answer shape) string {
	for _, name := range c.fieldsOf(answer) {
		if field, _ := c.get(answer, name); suggest.HoldsText(name) && field.only(isString) {
			return name
		}
	}
	return ""
}

// textHint says how to get the text of an answer, which may have been parsed from it.
func (c *checker) textHint(n tree.Node, answer shape) string {
	switch name := c.textField(answer); {
	case name != "" && slices.Contains(c.fieldsOf(answer), "encoding"):
		return sentences(c.meant(n, access(name)), "Decode it first, if its `encoding` says so")
	case name != "" && answer.declared():
		return c.meant(n, access(name))
	case name != "":
		return sentences(c.meant(n, access(name)), "Only if the answer's own JSON is the text, call with { raw: true } and read .content[0].text")
	}
	return "the answer is already parsed; use its fields, or for its text call with { raw: true } and read .content[0].text"
}

// isNewLength reports whether n is what push or unshift gave.
func (c *checker) isNewLength(n tree.Node) bool {
	call, ok := c.firstValue(n).(*tree.MethodCall)
	return ok && (call.Method.Name == "push" || call.Method.Name == "unshift")
}

const newLengthHint = "push and unshift give the new length, and change the list itself; use that list"

// ownersOf gives the names that the value of n goes by.
func (c *checker) ownersOf(n tree.Node, value shape) []string {
	if value.from == nil {
		return []string{c.lastName(n)}
	}
	return []string{c.lastName(n), value.from.name}
}

// mainLists spells the reads of the lists that a script may have meant by the whole of a value: the one
// with the name like, or those of which the value is the envelope.
func (c *checker) mainLists(value shape, like string, owners []string) []string {
	reads, named := c.fieldsThat(value, like, isListShape)
	if reads == nil || named {
		return reads
	}
	if reads = slices.DeleteFunc(reads, func(read string) bool { return suggest.IsComplaint(read[1:]) }); len(reads) == 0 || !suggest.IsEnvelope(c.fieldsOf(value), owners...) {
		return nil
	}
	if value.from != nil && c.textField(value) != "" && !suggest.IsAnyList(reads[0][1:], owners...) { // as are the links of a page
		return nil
	}
	return reads
}

// repairOther gives the hint of a [repair] for a value that is no plain object.
func (c *checker) repairOther(n *tree.Member, base shape) string {
	var envelope shape
	if base.from != nil && isListShape(base) && base.from.answer.onlyObjects((*object).isPlain) {
		envelope = base.from.answer
	}
	// The field may be another name for the value itself, as in rows.items or id.id.
	isItself := suggest.IsAnyList(n.Name, c.ownersOf(n.Object, base)...) || suggest.SharesWord(n.Name, c.lastName(n.Object))
	switch {
	case base.only(isNumber) && c.isNewLength(n.Object):
		return newLengthHint
	case slices.Contains(c.fieldsOf(envelope), n.Name) && !c.holds(n.Name)(c.elements(base)):
		return "the answer of " + base.from.name + " has that field, beside the list; read it there"
	case n.Name == "count" && isListShape(base) && base.from != nil && (c.holds(n.Name)(c.elements(base)) || base.from.seen && c.evidenceOf(base.from).chosen):
		return "it is a list; for a count that the tool has worked out, read that field of an element, as in [0].count, and for the number of elements, its length"
	case isCount(n.Name) && c.totalsIn(envelope) != nil:
		return sentences(c.meant(n.Object, ".length"), "That may count only one page; the answer also has `"+c.totalsIn(envelope)[0]+"`")
	case base.only(isString) && tree.BlocksOf(n) != nil:
		return "the answer is already unwrapped, and `" + cmp.Or(c.spell(tree.BlocksOf(n)), "content") + "` is the text itself; leave out the rest"
	case base.only(isString) && (n.Name == "count" || n.Name == "size" && base.from != nil):
		return "it is a string, whose length counts its characters; if it holds a number, use Number(…) of it"
	case isCount(n.Name) && base.only(isNumber) && base.from != nil:
		return "it is a number already; if that is the count, use it as it is"
	case isCount(n.Name) && c.holds("length")(base):
		return c.meant(n.Object, ".length")
	case isCount(n.Name) && c.holds("size")(base):
		return c.meant(n.Object, ".size")
	case isListShape(base) && c.holds(n.Name)(c.elements(base)):
		if i := slices.IndexFunc(c.positions(base.objects.all()[0]), func(item *cell) bool { return c.holds(n.Name)(c.load(item)) }); i > 0 {
			return c.meant(n.Object, fmt.Sprintf("[%d]%s", i, access(n.Name)))
		}
		if c.methodOf(n.Object).Name == "filter" {
			return "filter gives a list; loop over it, or if only the first counts, use find, which gives undefined if there is none"
		}
		// To offer only the first would lose the others without a word.
		return "it is a list, whose elements have that field; loop over it, flatten the list that holds it (as push(...list) does), or if only the first counts, read `" +
			cmp.Or(c.spell(n.Object), "(…)") + "[0]" + access(n.Name) + "`"
	case isListShape(base) && isItself:
		return "it is of type array; use it as it is, or for one of its elements give the position, as in [0] or [1], once you have seen which holds what"
	case isListShape(base) && base.from != nil && c.elements(base).only(isString):
		return "a list has no such field; work it out from its elements or its length, once you have seen what form its strings have"
	case isListShape(base):
		return "a list has no such field; work it out from its elements or its length"
	case base.onlyObjects(func(o *object) bool { return o.kind == mapKind }):
		return "it is a Map; " + c.meant(n.Object, ".get("+quote(n.Name)+")")
	case base.only(isString) && base.from == nil && c.loopsOverIndexes:
		return "for…in gives the indexes of a list; for its elements, write for…of"
	case base.only(isString) && base.from == nil:
		return "if it is a key or an index, as for…in and Object.keys give, look up its value, or go through the values with for…of or Object.values"
	case base.only(scalar) && !isItself && suggest.IsHandle(c.lastName(n.Object)):
		return "it is only " + c.describe(base) + " that names a record; get that record for its fields"
	case base.only(isString) && isItself:
		return "it is of type string; use it as it is, or JSON.parse it if it holds JSON"
	case base.only(isString):
		return "it is of type string; use it as it is only if it is that very field, or JSON.parse it if it holds JSON"
	case isItself:
		return "it is " + c.describe(base) + "; use it as it is"
	}
	return "it is " + c.describe(base) + "; use it as it is only if it is that very field"
}
