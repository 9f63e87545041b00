package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// mostListed bounds the fields or strings that a message lists, and mostOffered the choices in a hint.
const mostListed, mostOffered = 12, 3

// describe says what a value is, as in "`{ contacts, total }`" or "a list of strings".
func (c *checker) describe(s shape) string {
	var parts []string
	for _, each := range scalarKinds {
		if s.has(each.flag) {
			parts = append(parts, "a "+strings.ToLower(each.kind.Name))
		}
	}
	for _, o := range s.objects.all()[:min(len(s.objects.all()), 3)] {
		parts = append(parts, c.describeObject(o))
	}
	return strings.Join(slices.Compact(parts), " or ")
}

func (c *checker) describeObject(o *object) string {
	switch c.look(o); {
	case o.isList():
		element := c.contents(o)
		for _, each := range scalarKinds {
			if element.only(each.flag) {
				return "a list of " + strings.ToLower(each.kind.Name) + "s"
			}
		}
		if element.onlyObjects((*object).isPlain) && len(c.look(element.objects.all()[0]).names()) > 0 {
			return "a list of " + c.describeObject(element.objects.all()[0])
		}
		return "a list"
	case o.function != nil:
		return "a function"
	case o.kind == iteratorKind:
		return "an iterator"
	case !o.isPlain():
		return "a " + o.kind.Name
	case len(o.names()) == 0:
		return "an object"
	}
	return "`{ " + listOf(o.names(), spellKey) + " }`"
}

// outline spells a field of a value with the first few names inside it, of which those that are like wanted come first.
func (c *checker) outline(value shape, field, wanted string) string {
	const most = 3
	part, _ := c.get(value, field)
	inner := c.fieldsOf(part)
	if len(inner) == 0 {
		return spellKey(field)
	}
	shown := lists.Map(likeFirst(inner, wanted, most)[:min(len(inner), most)], spellKey)
	if len(inner) > most {
		shown = append(shown, "…")
	}
	return spellKey(field) + " { " + strings.Join(shown, ", ") + " }"
}

func listOf(items []string, spell func(string) string) string {
	var spelled []string
	for _, item := range items[:min(len(items), mostListed)] {
		spelled = append(spelled, spell(item))
	}
	if len(items) > mostListed {
		spelled = append(spelled, "…")
	}
	return strings.Join(spelled, ", ")
}

func quote(text string) string { return jsontree.Literal(clip.Text(text, 60)) }

func spellLiteral(n tree.Node) string {
	if text, ok := textOf(n); ok {
		return quote(text)
	}
	return tree.Describe(n)
}

func spellKey(name string) string {
	if tree.IsIdentifier(name) {
		return clip.Text(name, 60)
	}
	return quote(name)
}

// access spells the read of a field.
func access(name string) string {
	if tree.IsIdentifier(name) {
		return "." + clip.Text(name, 60)
	}
	return "[" + quote(name) + "]"
}

// spell gives n as the script has it, if it is a variable of the script's or a path from one.
func (c *checker) spell(n tree.Node) string {
	switch n := n.(type) {
	case *tree.Variable:
		return c.scriptName(n.Name)
	case *tree.Local:
		if n.Name == "#" {
			return c.parameterName(n.Binding)
		}
		return c.scriptName(n.Name)
	case *tree.Chain:
		return c.spell(n.Value)
	case *tree.Member:
		base := c.spell(n.Object)
		if literal, ok := n.Computed.(*tree.Literal); ok && base != "" && js.TypeOf(literal.Value) == "number" {
			if n.Optional {
				base += "?."
			}
			return base + "[" + tree.Describe(literal) + "]"
		} else if base != "" && n.Computed == nil && n.Optional && tree.IsIdentifier(n.Name) {
			return base + "?" + access(n.Name)
		} else if base != "" && n.Computed == nil {
			return base + access(n.Name)
		}
	}
	return ""
}

// parameterName gives that of a short callback's element, or "".
func (c *checker) parameterName(b *tree.Binding) string {
	c.hasScript()
	return c.parameters.Of(b, c.plan, c.script)
}

// scriptName gives "" for a name that the compiler made up. It tells names that clash apart by a number.
func (c *checker) scriptName(name string) string {
	if tree.IsGenerated(name) || name[0] == '#' {
		return ""
	}
	if own := tree.Unnumbered(name); own != name && c.hasScript() && len(c.wordsLike(name)) == 0 {
		name = own
	}
	if name == "self" && c.hasScript() && len(c.wordsLike(name)) == 0 {
		return "this"
	}
	return tree.ScriptName(name)
}

// subject names the value of n, which may be nil, to start a sentence.
func (c *checker) subject(n tree.Node, value shape) string {
	switch name := c.spell(n); {
	case name != "":
		return "`" + name + "`"
	case isLiteral(n) && value.has(isString):
		return spellLiteral(n)
	case value.from != nil && !value.from.variable && value.objects != nil && value.objects.all()[0].whole:
		return "the answer of " + value.from.name
	case value.from != nil && !value.from.variable:
		return "this part of the answer of " + value.from.name
	}
	return "this value"
}

// is says what the value of n is.
func (c *checker) is(n tree.Node, value shape) string {
	if value.noteRead(); value.from != nil && value.from.seen && !value.from.variable {
		return c.subject(n, value) + " was seen to be " + c.describe(value)
	}
	return c.subject(n, value) + " is " + c.describe(value)
}

// slipHint asks whether a name is a slip for one of the candidates, or gives otherwise. A name that is only
// similar is not offered, since it may mean the opposite: "active" for "inactive", createdAt for updatedAt.
func slipHint(name string, candidates []string, otherwise string) string {
	if near := suggest.Slip(name, candidates); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}

// valueHint is [slipHint] for the values of an enum. verb says what the script does with one.
func valueHint(text string, values []string, verb string) string {
	if same := suggest.SameValue(text, values); same != "" {
		return fmt.Sprintf("did you mean %q?", same)
	}
	hint := verb + " one of those, if it is what is meant"
	if near := suggest.Slip(text, values); near != "" {
		hint += "; " + suggest.Similar(quote(near))
	}
	return hint
}

func accessPath(path []string) string { return strings.Join(lists.Map(path, access), "") }

// meant asks whether a part of the value of n was meant.
func (c *checker) meant(n tree.Node, parts ...string) string {
	value, _ := c.peek(n)
	return c.meantIn(n, value, parts...)
}

// meantIn is [checker.meant] for a value whose shape is at hand.
func (c *checker) meantIn(n tree.Node, value shape, parts ...string) string {
	reads := lists.Map(parts, func(part string) string { return c.spellRead(n, value, part, isNull) })
	question := "did you mean its `"
	if c.spell(n) != "" {
		question = "did you mean `"
	}
	question += strings.Join(reads, "` or `") + "`?"
	if end := strings.LastIndex(reads[0], "?."); end > len(c.spell(n)) || end == len(c.spell(n)) && !c.links().IsReadOptionally(n) {
		lack := "null"
		if value.from != nil && value.from.seen {
			lack = "null or missing"
		}
		return question + " `" + reads[0][:end] + "` may be " + lack + ", so allow for that"
	} else if value.has(isNull) && value.from != nil {
		return question + " It may be null, so allow for that"
	} else if held := c.cellOf(n); held != nil && held.reassigned && value.has(isUndefined) {
		return question + " It may still be undefined, so read it with ?."
	}
	return question
}

// spellRead spells the read of a part of the value of n, which may be nil. It has ?. after what a tool may give
// as null, was seen to leave out or, if lacking says so, may leave out.
func (c *checker) spellRead(n tree.Node, value shape, part string, lacking flags) string {
	text := c.spell(n)
	if !strings.HasPrefix(part, ".") || strings.ContainsAny(part, "[(") {
		return text + part
	}
	_, isField := n.(*tree.Member)
	if value.from != nil && value.from.seen {
		lacking = nullish
	}
	for i, name := range strings.Split(part[1:], ".") {
		mayLack := (value.has(isNull) || (i > 0 || isField) && value.has(lacking)) && value.from != nil
		if text != "" && (mayLack || i == 0 && c.links().IsReadOptionally(n)) {
			text += "?"
		}
		text += "." + name
		value, _ = c.get(value, name)
	}
	return text
}

// sentences joins a hint and what follows it, which may be empty.
func sentences(hint, more string) string {
	if more == "" {
		return hint
	} else if !strings.HasSuffix(hint, "?") {
		hint += "."
	}
	return hint + " " + more
}

// lastName gives the variable's or the field's name with which n ends.
func (c *checker) lastName(n tree.Node) string {
	name := c.spell(n)
	return name[strings.LastIndexByte(name, '.')+1:]
}

// fieldsThat spells the reads of the fields that a script may have meant by the whole of an object:
// the one that fits and has the name like, or else those that fit, unless they are many.
func (c *checker) fieldsThat(value shape, like string, fits func(shape) bool) (reads []string, named bool) {
	for _, o := range value.objects.all() {
		c.spend(len(c.look(o).names()))
		for _, name := range o.names() {
			switch {
			case !o.isPlain() || !fits(c.load(&o.field(name).cell)):
			case strings.EqualFold(name, like):
				return []string{access(name)}, true
			case len(reads) <= mostOffered && !slices.Contains(reads, access(name)):
				reads = append(reads, access(name))
			}
		}
	}
	if len(reads) > mostOffered {
		return nil, false
	}
	return reads, false
}
