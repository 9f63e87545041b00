package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An object stands for all those that one site makes, or one part of a schema describes.
type object struct {
	kind *js.Kind
	// alone is the set of only this object.
	alone set[*object]

	// fields holds the named properties.
	fields table[string, field]
	// element holds a list's or a Set's elements, a Map's values, a promise's value, or what a plain
	// object has under keys that are data. key holds a Map's keys, or an instance's class.
	element, key cell
	// items holds a list's elements by position, for as long as that is known.
	items []*cell

	// keyed marks a plain object whose keys are data, and open one that may have more fields than it lists.
	keyed, open bool
	// builtIn marks a plain object that a built-in or a class made, such as an Error.
	builtIn bool
	// partial marks an instance of a class of the script's, of which only the methods are known.
	partial bool
	// escaped reports that it may be reached, and so changed, as an unknown value.
	escaped bool
	// unexpanded marks the copy of a model's object, until it has its parts.
	unexpanded bool
	// readIn is the last pass that relied on the above.
	readIn uint8
	// varies reports that the script tells such objects apart, and so may count on fields that only some have.
	varies bool
	// whole marks what may be a tool's whole answer, and inspected reports that the script tests its type.
	whole, inspected bool
	// read reports that the script reads a field of it by name.
	read bool
	// tested holds the absent fields whose value the script tests, and probed those that it asks for by name, as with `in`.
	tested, probed *set[string]

	// schema is set if one describes it, and from is the schema's source.
	schema *objectSchema
	from   *source

	*function
	*promise
}

// A field is one property. Its node is the expression that first gave it a value, or nil.
type field struct {
	cell
	node tree.Node
}

// A site is a place that makes objects, and which of them is meant.
type site struct{ at, part any }

// The kinds that the checker knows more of than their traits say.
var (
	mapKind      = kindMadeBy("Map")
	setKind      = kindMadeBy("Set")
	regExpKind   = js.KindOf((*js.RegExp)(nil))
	dateKind     = kindMadeBy("Date")
	promiseKind  = kindMadeBy("Promise")
	iteratorKind = js.TraitsOf(js.ArrayKind.Methods["keys"]).Gives.Kind
)

func kindMadeBy(name string) *js.Kind {
	constructor, _ := js.Global(name)
	return js.TraitsOf(constructor).Makes.Kind
}

func (c *checker) newObject(kind *js.Kind) *object {
	c.spend(10)
	o := c.room.objects.One()
	o.kind = kind
	o.alone.only(o)
	return o
}

// self gives the shape of a value that is o.
func (o *object) self() shape { return shape{objects: &o.alone} }

// object gives the one that a site makes.
func (c *checker) object(at, part any, kind *js.Kind) *object {
	if o := c.objects.get(site{at, part}); o != nil {
		return o
	}
	return c.objects.add(site{at, part}, c.newObject(kind))
}

// container gives the shape of a site's list, promise or the like, which holds element.
func (c *checker) container(at, part any, kind *js.Kind, element shape) shape {
	o := c.object(at, part, kind)
	c.store(&o.element, element)
	return o.self()
}

// tuple gives the shape of a site's list, whose elements are known by position.
func (c *checker) tuple(at, part any, items ...shape) shape {
	count := len(c.objects.keys)
	o := c.object(at, part, js.ArrayKind)
	if isNew := len(c.objects.keys) > count; isNew && len(items) > 0 {
		o.items = c.room.cellLists.Take(len(items))
		for i := range items {
			o.items[i] = c.room.cells.One()
		}
	}
	if len(o.items) != len(items) {
		c.shuffle(o)
	}
	for i, item := range items {
		if c.store(&o.element, item); o.items != nil {
			c.store(o.items[i], item)
		}
	}
	return o.self()
}

// field gives the property of that name, or nil.
func (o *object) field(name string) *field { return o.fields.get(name) }

func (o *object) names() []string { return o.fields.keys }

func (o *object) isPlain() bool { return o.kind == js.ObjectKind }

func (o *object) isInstance() bool { return o.isPlain() && o.key.shape.objects != nil }

func (o *object) isList() bool { return o.kind == js.ArrayKind }

func (o *object) isPromise() bool { return o.kind == promiseKind }

func (o *object) isCollection() bool { return o.kind == mapKind || o.kind == setKind }

// look must come before any use of what o has or lacks.
func (c *checker) look(o *object) *object {
	c.expand(o)
	o.readIn = c.pass
	return o
}

// alter sets one of an object's marks.
func (c *checker) alter(o *object, mark *bool) {
	c.stale = c.stale || !*mark && o.readIn == c.pass
	*mark = true
}

// shuffle forgets the positions of a list's elements.
func (c *checker) shuffle(o *object) {
	c.stale = c.stale || o.items != nil && o.readIn == c.pass
	o.items = nil
}

// usualFields is how many an object has room for at first.
const usualFields = 6

// define stores a value under a name, and gives the field.
func (c *checker) define(o *object, name string, value shape, node tree.Node) *field {
	c.expand(o)
	f := o.field(name)
	if f == nil {
		if o.fields.keys == nil {
			o.fields.keys, o.fields.values = c.room.names.Take(usualFields)[:0], c.room.fieldList.Take(usualFields)[:0]
		}
		f = o.fields.add(name, c.room.fields.One())
		f.escaped, c.stale = o.escaped, c.stale || o.readIn == c.pass
	}
	if f.node == nil {
		f.node = node
	}
	c.store(&f.cell, value)
	if slices.ContainsFunc(value.objects.all(), func(o *object) bool { return o.function != nil }) {
		c.note(&c.methods, name)
		c.adopt(o, value)
	}
	return f
}

// The entries of checker.changed for a key that is data, and for the contents of a list, a Map or a Set.
const (
	anyKey     = "\x00key"
	anyElement = "\x00element"
)

// note adds to one of the sets that say what the plan does anywhere.
func (c *checker) note(names *table[string, struct{}], name string) {
	c.stale = names.put(name) || c.stale
}

// tampered reports whether the plan may set that key of o without the checker seeing it.
func (c *checker) tampered(o *object, key string) bool {
	return o.escaped && (c.changed.has(key) || c.changed.has(anyKey))
}

// escape notes that a value goes where the checker cannot follow. From there anything in it may be
// changed, called or awaited.
func (c *checker) escape(value shape) {
	c.spend(len(value.objects.all()))
	for _, o := range value.objects.all() {
		if o.escaped {
			continue
		}
		o.escaped = true
		// An earlier read of o must be judged again only if unknown code could now change o or await it.
		c.stale = c.stale || o.readIn == c.pass && (len(c.changed.keys) > 0 || o.promise != nil || c.methods.has("then"))
		c.escapeCell(&o.element)
		c.escapeCell(&o.key)
		for _, f := range o.fields.values {
			c.escapeCell(&f.cell)
		}
		if o.function != nil {
			c.escapeFunction(o.function)
		}
	}
}

func (c *checker) escapeCell(held *cell) {
	held.escaped = true
	c.escape(held.shape)
}
