package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

var scalarKinds = [...]struct {
	flag flags
	kind *js.Kind
}{{isString, js.StringKind}, {isNumber, js.NumberKind}, {isBoolean, js.BooleanKind}}

// member checks the read n of a value whose shape is base.
func (c *checker) member(n *tree.Member, base shape) shape {
	if n.Computed != nil {
		return c.index(n, base, c.value(n.Computed))
	}
	value, present := c.get(base, n.Name)
	switch {
	case n.Name == "then": // It asks whether the value is a promise.
		for _, o := range base.objects.all() {
			o.inspected = true
		}
	case n.Name == "constructor", n.Name == "length" && !present && isComparedWithUndefined(c.parent(n)):
		c.inspect(n.Object, base)
	case present && (value.objects != nil || base.has(scalar) && value.has(isUnknown)) && base.from != nil && !value.has(isNull) && c.isTested(n): // as in if (page.items), or if (id.trim)
		c.doubt(base)
	}
	if n.Name == "length" && present && c.lengthOfDictionary(n, base, value) {
		return anything
	}
	if present && value.has(isUnknown) && base.known() {
		c.uncalled(n, base)
	}
	if value.has(nullish) && value.objects != nil && value.from != nil {
		c.nullable(n, value)
	} else if n.Name == "length" {
		c.judgeCount(n, base)
	}
	for _, o := range base.objects.all() {
		if o.read = true; o.keyed && o.schema == nil && o.field(n.Name) == nil { // The data may never have that key.
			value.flags |= guessed
		}
	}
	c.judgeRead(n, base, present)
	return value
}

// get gives the shape of a named property, and reports whether any of base may have it.
func (c *checker) get(base shape, name string) (value shape, present bool) {
	if base.has(isUnknown) {
		value, present = anything, true
	}
	for i := 0; base.has(scalar) && i < len(scalarKinds); i++ {
		switch each := scalarKinds[i]; {
		case !base.has(each.flag):
		case each.flag == isString && name == "length":
			value, present = c.join(value, aNumber), true
		case each.flag == isString && isIndex(name) || inherits(each.kind, name):
			value, present = c.join(value, anything), true
		default:
			value.flags |= isUndefined
		}
	}
	c.spend(len(base.objects.all()))
	for _, o := range base.objects.all() {
		own, has := c.property(o, name)
		value, present = c.join(value, own), present || has
	}
	return value.restingOn(base), present
}

func isIndex(name string) bool {
	return name != "" && name[0] <= '9' && strings.Trim(name, "0123456789") == ""
}

func inherits(kind *js.Kind, name string) bool {
	return kind.Methods[name] != nil || kind.Getters[name] != nil || js.ObjectKind.Methods[name] != nil || name == "constructor"
}

// isCharted reports whether the checker knows every property that an object of o's kind has.
func (o *object) isCharted() bool {
	return o.isPlain() && !o.partial || o.isList() || o.isCollection() || o.isPromise() || o.kind == dateKind || o.kind == iteratorKind
}

func (c *checker) property(o *object, name string) (value shape, present bool) {
	if o.function != nil && o.builtin != nil {
		member, _ := js.Statics(o.builtin).Own(name)
		if member == nil {
			return anything, true
		}
		return c.global(o.name, name, member), true
	}
	if f := c.look(o).field(name); f != nil {
		value, present = c.load(&f.cell), true
	} else if o.function != nil && o.instance != nil && name == "prototype" || o.builtIn && name == "constructor" {
		c.escape(o.self())
	}
	switch {
	case c.tampered(o, name):
		return value.with(isUnknown), true
	case name == "length" && o.keyed && o.schema == nil && !present: // It may be a key, or a mistake for the number of keys.
		c.escape(c.load(&o.element))
		return anything, true
	case o.keyed && (o.schema == nil || !present):
		// A schema that names some fields and allows others still tells a slip from a key.
		return c.join(value, c.load(&o.element)).with(isUndefined), present || o.schema == nil || len(o.names()) == 0
	case present:
		return value, true
	case o.isList() && name == "length" || o.isCollection() && name == "size":
		return aNumber, true
	case o.isList() && isIndex(name):
		return c.contents(o).with(isUndefined), true
	case inherits(o.kind, name) || !o.isCharted():
		return anything, true
	case o.open:
		return anything, !o.isPlain()
	}
	return undefined, false
}

// index checks the read n, whose key is computed.
func (c *checker) index(n *tree.Member, base, key shape) (value shape) {
	base.noteRead()
	c.judgeIndex(n, base, key)
	c.judgePosition(n, base)
	if base.has(isUnknown | scalar) {
		value = anything
		if base.only(isString) && key.only(isNumber) {
			value = aString.with(isUndefined)
		}
	}
	position := -1
	if literal, ok := n.Computed.(*tree.Literal); ok {
		if number, ok := literal.Value.(float64); ok && number < 1<<20 && number == float64(int(number)) {
			position = int(number)
		}
	}
	for _, o := range base.objects.all() {
		value = c.join(value, c.indexed(c.look(o), key, position))
	}
	return value.restingOn(base)
}

func (c *checker) indexed(o *object, key shape, position int) (value shape) {
	switch {
	case position >= 0 && position < len(c.positions(o)):
		return c.load(o.items[position])
	case o.isList() && !key.has(isString):
		return c.contents(o).with(isUndefined)
	case o.function != nil && o.builtin != nil || !o.isPlain():
		c.escape(o.self())
		return anything
	case key.only(isString) && key.listed():
		for _, name := range key.texts.all() {
			own, _ := c.property(o, name)
			value = c.join(value, own)
		}
		return value
	}
	return c.contents(o).with(isUndefined)
}

// positions gives the elements of a list, if they are known by position.
func (c *checker) positions(o *object) []*cell {
	if c.look(o); c.tampered(o, anyElement) {
		return nil
	}
	return o.items
}

// contents gives the values of a plain object or a Map, and the elements of any other.
func (c *checker) contents(o *object) shape {
	value := c.load(&c.look(o).element)
	if o.isPlain() {
		c.spend(len(o.names()))
		for _, f := range o.fields.values {
			value = c.join(value, c.load(&f.cell))
		}
	}
	if o.isPlain() && (o.open && !o.keyed || o.escaped && len(c.changed.keys) > 0) || c.tampered(o, anyElement) || o.function != nil {
		value.flags |= isUnknown
	}
	return value
}

// keys gives the keys of a Map or a Set.
func (c *checker) keys(o *object) shape {
	switch {
	case o.kind == setKind:
		return c.contents(o)
	case o.kind == mapKind && !c.tampered(c.look(o), anyElement):
		return c.load(&o.key)
	}
	c.escape(c.load(&o.key))
	return anything
}

// over joins what part gives for each object in a shape. Anything else in it gives an unknown.
func (c *checker) over(s shape, part func(*object) shape) (value shape) {
	if s.has(isUnknown | scalar) {
		value = anything
	}
	for _, o := range s.objects.all() {
		value = c.join(value, part(o))
	}
	return value.restingOn(s)
}

// elements gives what a loop over a value gives.
func (c *checker) elements(s shape) shape {
	if s.only(isString) {
		return aString.restingOn(s)
	}
	return c.over(s, func(o *object) shape {
		switch o.kind {
		case js.ArrayKind, setKind, iteratorKind:
			return c.contents(o)
		case mapKind:
			return c.tuple(o, nil, c.keys(o), c.contents(o))
		}
		c.escape(o.self())
		return anything
	})
}

// cellOf gives the cell of a variable, and nil for any other node.
func (c *checker) cellOf(n tree.Node) *cell {
	switch n := n.(type) {
	case *tree.Variable:
		return c.variable(n.Origin)
	case *tree.Local:
		return c.local(n.Binding)
	}
	return nil
}

// firstValue gives the expression with which n is declared if it is a variable, and otherwise n. It may be nil.
func (c *checker) firstValue(n tree.Node) tree.Node {
	if held := c.cellOf(n); held != nil {
		return held.first
	}
	return n
}

// onlyValue is [checker.firstValue], but gives n for a variable that is assigned to.
func (c *checker) onlyValue(n tree.Node) tree.Node {
	if held := c.cellOf(n); held != nil && held.reassigned {
		return n
	}
	return c.firstValue(n)
}

// methodOf gives the method whose call is n, or is all that the variable n ever holds. It has no name if there is none.
func (c *checker) methodOf(n tree.Node) tree.Member {
	if call, ok := tree.Unchained(c.onlyValue(n)).(*tree.MethodCall); ok {
		return *call.Method
	}
	return tree.Member{}
}

// assign stores in a target what compute gives. If reads is set, that is given the old value.
func (c *checker) assign(target tree.Node, compute func(old shape) shape, reads bool, node tree.Node) (value shape) {
	c.stores++
	if member, ok := target.(*tree.Member); ok {
		return c.assignMember(member, compute, reads, node)
	}
	held := c.cellOf(target)
	if held.reassigned = true; reads {
		value = c.load(held)
	}
	value = compute(value)
	held.ends |= endsOf(node, value)
	c.store(held, value)
	return value
}

func (c *checker) assignMember(n *tree.Member, compute func(old shape) shape, reads bool, node tree.Node) (value shape) {
	base, key := c.value(n.Object), c.value(n.Computed)
	switch {
	case n.Computed != nil:
		if c.judgeIndex(n, base, key); reads {
			value = c.over(base, func(o *object) shape { return c.indexed(c.look(o), key, -1) })
		}
	case reads:
		value, _ = c.get(base, n.Name)
	}
	value = compute(value)
	if base.has(isUnknown) {
		c.escape(value)
		if n.Computed == nil && n.Name != "length" && !isIndex(n.Name) {
			c.note(&c.changed, n.Name)
		} else {
			c.note(&c.changed, anyKey)
		}
	}
	for _, o := range base.objects.all() {
		switch {
		case o.isList() && (n.Computed != nil || n.Name == "length" || isIndex(n.Name)):
			if c.shuffle(o); n.Name != "length" {
				c.store(&o.element, value)
			}
			if key.has(isString) {
				c.alter(o, &o.open)
			}
		case o.partial: // A setter may keep it anywhere.
			c.escape(value)
			c.note(&c.changed, cmp.Or(n.Name, anyKey))
		case n.Computed == nil:
			if c.expand(o); o.field(n.Name) == nil {
				c.define(o, n.Name, undefined, nil) // as it is until then
			}
			c.define(o, n.Name, value, node)
		default:
			c.set(o, key, value)
		}
	}
	return value
}

// setKeyed stores a value under a key that is data.
func (c *checker) setKeyed(o *object, value shape) {
	if c.expand(o); !o.isPlain() {
		c.escape(value)
		c.alter(o, &o.open)
		return
	}
	if o.schema != nil { // It may replace any field, and is no longer as the schema says.
		c.escape(c.join(o.self(), value))
		c.note(&c.changed, anyKey)
		return
	}
	c.alter(o, &o.keyed)
	c.store(&o.element, value)
	c.adopt(o, value)
}

// remove notes that a member may be deleted.
func (c *checker) remove(target tree.Node) {
	n, ok := target.(*tree.Member)
	if !ok {
		return
	}
	c.stores++
	base := c.value(n.Object)
	c.value(n.Computed)
	if base.has(isUnknown) {
		c.note(&c.changed, anyKey)
	}
	for _, o := range base.objects.all() {
		c.shuffle(o)
		c.spend(len(c.look(o).names()))
		for _, name := range o.names() {
			if n.Computed != nil || name == n.Name {
				c.store(&o.field(name).cell, undefined.with(guessed)) // What it held may never be used.
			}
		}
	}
}

// copyFields spreads the value of n into an object.
func (c *checker) copyFields(into *object, n tree.Node, from shape, omitted []string) {
	c.listsKeys(n, from, "a spread")
	if from.has(isUnknown | isString) {
		c.setKeyed(into, anything)
	}
	// A field that only some of the sources have may be missing.
	maybe := from.flags & guessed
	if len(from.objects.all()) > 1 || from.has(nullish|scalar|isUnknown) {
		maybe |= isUndefined
	}
	for _, o := range from.objects.all() {
		c.spend(len(c.look(o).names()) * (1 + len(omitted)))
		for _, name := range o.names() {
			if o.builtIn { // A method, a getter and a private field are left out.
				maybe |= isUndefined | guessed
			}
			if f := o.field(name); !slices.Contains(omitted, name) {
				c.define(into, name, c.load(&f.cell).with(maybe), f.node)
			}
		}
		switch {
		case o.keyed || o.isList():
			c.setKeyed(into, c.load(&o.element))
		case o.escaped && len(c.changed.keys) > 0 || !o.isCharted():
			c.setKeyed(into, anything)
		case o.open || o.isPromise():
			c.alter(into, &into.open)
		}
	}
}
