package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// An argument is one part of what the call at hand sends.
type argument struct {
	// node is its expression, if it has one.
	node tree.Node
	// depth counts the keys that lead to it, which are the first of [progress.argumentPath].
	depth int
	// guessed says that it was reached through a value that was only seen.
	guessed bool
}

// maxArgumentDepth bounds how far arguments are compared with a schema, which may hold itself.
const maxArgumentDepth = 6

// sent checks the arguments of a call step. Validation has judged those that are written out.
func (c *checker) sent(s *graph.Step, t *source, args shape) {
	c.asJSON(nil, args, "the arguments of ")
	if s.IsChoice() { // The arguments may be meant for another of the choices.
		return
	}
	var whole argument
	if s.Args.Expr != nil {
		whole.node = s.Args.Expr.Root
	}
	c.fit(whole, args, t.input)
}

// within gives the argument under a key of a, or with [anyElement] the elements of a list.
func (c *checker) within(a argument, key string, node tree.Node) argument {
	c.argumentPath[a.depth] = key
	return argument{node, a.depth + 1, a.guessed}
}

// pathOf spells the path to an argument, and gives the last name on it.
func (c *checker) pathOf(a argument) (path, name string) {
	for _, key := range c.argumentPath[:a.depth] {
		if key == anyElement {
			path += "[…]"
		} else {
			path, name = path+access(key), key
		}
	}
	return strings.TrimPrefix(path, "."), name
}

// named names an argument in a message.
func (c *checker) named(a argument) string {
	if path, _ := c.pathOf(a); path != "" {
		return "the argument " + path
	}
	return "one object of arguments"
}

func (c *checker) misfit(a argument, sure bool, hint, message string) *report {
	if c.env.Refused[c.here.step] {
		return &report{}
	}
	_, key := c.pathOf(a)
	return c.report(place{context: c.here, key: key}, codeArgument, sure && !a.guessed, hint, "%s: %s", c.tool(c.here.step.Tool).name, message)
}

// isJSON reports whether o is sent as the object or the list that it is.
func (c *checker) isJSON(o *object) bool {
	return (o.isPlain() && !o.builtIn || o.isInstance() && !o.partial || o.isList()) && c.look(o).field("toJSON") == nil && !c.tampered(o, "toJSON")
}

// fit checks one argument against the model of its schema.
func (c *checker) fit(a argument, given, want shape) {
	if c.spend(1 + len(given.objects.all())); given.has(isNull) && want.known() && !want.has(isNull) {
		c.fitFirstNull(a, want)
	}
	if want.has(inSeconds) && a.node != nil {
		c.fitSeconds(a)
	}
	if want.form() == dayText {
		c.fitDay(a, given)
	}
	if !given.known() || !want.known() || a.depth > maxArgumentDepth || slices.ContainsFunc(given.objects.all(), func(o *object) bool { return !c.isJSON(o) }) {
		return
	}
	a.guessed = a.guessed || given.has(guessed) || want.has(guessed) && a.depth > 0
	switch {
	case given.only(isBoolean) && given.from != nil && given.from.seen && a.depth == 1 && asksForPage(c.argumentPath[0]): // Only a last page was seen.
	case !overlap(given, want):
		c.wrongType(a, given, c.copyOf(want, new(source)))
	case given.only(isString) && given.listed() && want.listed():
		c.fitTexts(a, given, want)
	case isListShape(given) && sole(want, js.ArrayKind) != nil:
		c.fit(c.within(a, anyElement, nil), c.elements(given), sole(want, js.ArrayKind).element.shape)
	case given.onlyObjects((*object).isPlain) && sole(want, js.ObjectKind) != nil:
		several := len(given.objects.all()) > 1
		a.guessed = a.guessed || several
		for _, o := range given.objects.all() {
			c.fitFields(a, o, sole(want, js.ObjectKind), !several || c.sendsEach(a.node))
		}
	}
}

// sendsEach reports whether n is a choice among values that are written out, made with ?: for the call at hand.
func (c *checker) sendsEach(n tree.Node) bool {
	if v, ok := n.(*tree.Variable); ok && c.isUsedOnce(v) {
		n = c.plan.ValueOf(v.Origin)
	}
	_, chooses := n.(*tree.If)
	return chooses && isWrittenOut(n)
}

// isUsedOnce reports whether a script names a variable only where it is declared, and in one other place.
func (c *checker) isUsedOnce(v *tree.Variable) bool {
	count := 0
	for _, w := range c.wordsLike(c.spell(v)) {
		if !w.Dotted {
			count++
		}
		if count > 2 {
			break
		}
	}
	return count == 2
}

func isWrittenOut(n tree.Node) bool {
	if choice, ok := n.(*tree.If); ok {
		return isWrittenOut(choice.Then) && isWrittenOut(choice.Else)
	}
	return isLiteral(n) || isFresh(n)
}

// overlap reports whether two shapes have one of JSON's types in common, besides null.
func overlap(a, b shape) bool {
	return a.flags&b.flags&scalar != 0 || slices.ContainsFunc(a.objects.all(), func(o *object) bool {
		return slices.ContainsFunc(b.objects.all(), func(other *object) bool { return other.kind == o.kind })
	})
}

// sole gives the one object of a kind that s may be, or nil.
func sole(s shape, kind *js.Kind) (found *object) {
	for _, o := range s.objects.all() {
		if o.kind == kind && found != nil {
			return nil
		} else if o.kind == kind {
			found = o
		}
	}
	return found
}

func (c *checker) fitTexts(a argument, given, want shape) {
	c.spend(len(given.texts.all()) * (1 + len(want.texts.all())/4))
	fits := func(text string) bool { return slices.Contains(want.texts.all(), text) }
	none := !slices.ContainsFunc(given.texts.all(), fits)
	for _, text := range given.texts.all() {
		// A test of the script's may keep a string that does not fit from coming here.
		if !fits(text) && text != "" && (none || given.from == nil && (c.sendsEach(a.node) || suggest.Slip(text, want.texts.all()) != "")) {
			c.misfit(a, none && !given.has(nullish), valueHint(text, want.texts.all(), "pass"),
				c.named(a)+" must be one of "+listOf(want.texts.all(), quote)+", not "+quote(text)).value = a.node
			return
		}
	}
}

// fitFields checks an object of arguments. Unless it is the only one that may be sent, a test of the
// script's may hold it back, so that only a near miss shows.
func (c *checker) fitFields(a argument, given, want *object, only bool) {
	c.spend(len(given.names()) + len(want.names()))
	if given.isInstance() || c.tampered(given, anyKey) || given.escaped && len(c.changed.keys) > 0 {
		return
	}
	var meant, strays []string
	for i, name := range given.names() {
		f := given.fields.values[i]
		value := c.load(&f.cell)
		if given.keyed && given.schema == nil { // It may have been replaced.
			value = c.join(value, c.load(&given.element))
		}
		if declared := want.field(name); declared != nil {
			if only {
				c.fit(c.within(a, name, f.node), value, declared.shape)
			}
			continue
		}
		if f.shape.has(guessed) && f.shape.has(isUndefined) && f.shape.from == nil || value.onlyObjects(func(o *object) bool { return o.function != nil }) {
			continue // It may have been deleted, or JSON leaves it out.
		}
		c.spend(4 * len(want.names()))
		near, closed := suggest.Slip(name, want.names()), only && !want.open && !want.keyed
		if given.field(near) != nil {
			near = ""
		}
		if near == "" {
			strays = append(strays, name)
		}
		stray := c.within(a, name, nil)
		path, _ := c.pathOf(stray)
		takes := func() string {
			return slipHint(name, want.names(), "it takes "+cmp.Or(listOf(want.names(), spellKey), "none"))
		}
		isOwn := given.schema == nil && (f.node != nil || f.shape.from == nil) // A record that is passed on whole may have more.
		switch present := !f.shape.has(isUndefined | isVoid); {
		case only && !closed && given.schema == nil && c.misnamedPage(stray, name, given, want):
			meant = append(meant, near)
		case near != "":
			meant = append(meant, near)
			r := c.misfit(stray, closed && present, fmt.Sprintf("did you mean %q?", near)+suggest.OrAlike(near, want.names()), "there is no argument "+path)
			if !closed && isOwn && value.flags != isUndefined && (want.schema.complete || suggest.Fold(name) == suggest.Fold(near)) {
				r.Code = CodeIgnored
			}
		case closed && (present || f.node != nil && f.shape.known()):
			c.misfit(stray, present, takes(), "there is no argument "+path)
		case !only || a.depth > 0 || !want.schema.complete || !isOwn:
		case (present || f.shape.known()) && c.changesWrite(stray, takes, given, want):
		case present || a.node == nil && f.shape.known():
			c.misfit(stray, false, takes(), mayIgnore(path))
		}
	}
	for _, name := range want.schema.required {
		if only && given.field(name) == nil && !given.open && !given.keyed && !slices.Contains(meant, name) {
			c.misfit(a, true, "add it"+suggest.InPlaceOf(name, strays), c.named(c.within(a, name, nil))+" is required, and is never set")
		}
	}
}
