package flow

// An item is a source, or stands for all the objects that one place in the plan makes.
type item struct {
	// page and bit give its place in a [word]. They are zero until a node holds it.
	page int
	bit  uint64
	// source names a source. A marker spreads as a source does, and is never reported.
	source string
	marker bool
	// end is set for the marker of a span of time (timing.go).
	end int

	// fields holds what is under each known key, rest what is under any key, and all both. An
	// opaque object has no fields, and one node for the other two.
	fields    map[string]*node
	rest, all *node
	// keyed is set for a list that a literal makes. It holds what was stored under a key that is not
	// known, and so leaves out the elements that push added.
	keyed *node
	// copies are the objects that this one was spread into.
	copies []*item
	// merged marks one that others are spread into.
	merged bool

	function *function
	// stateful marks an object that changes by being used, such as an iterator.
	stateful bool
	// callable marks an opaque object that keeps what it is called with, such as a promise's resolve.
	callable bool
	// builtin marks a built-in held as a value, and mutator one such as push. It has no contents.
	builtin, mutator bool
	// date marks a date, whose constructor reads the clock.
	date bool
}

func (t *item) isSource() bool { return t.source != "" }

// A function is shared by all of its calls.
type function struct {
	params []*node
	// this and rest are nil if it has no use for them.
	this, rest *node
	// entry holds the sources that decide whether and how often it is called.
	entry, result, thrown *node
}

func (a *analysis) newObject() *item {
	o := &item{fields: map[string]*node{}, rest: a.newNode(), all: a.newNode()}
	a.copy(o.all, o.rest)
	return o
}

// newOpaque gives an object whose every part may be any of contents.
func newOpaque(contents *node) *item { return &item{rest: contents, all: contents} }

// newData gives a value of unknown shape that shares nothing, such as a tool's answer.
func (a *analysis) newData(sources ...*node) (*node, *item) {
	value := a.newNode()
	o := newOpaque(value)
	a.add(value, o)
	a.taint(value, sources...)
	return value, o
}

func (a *analysis) newList(elements ...*node) *node {
	list := a.newObject()
	a.copy(list.rest, elements...)
	return a.holding(list)
}

func (a *analysis) newFunction(params int) (*function, *node) {
	f := &function{params: make([]*node, params), entry: a.holding(a.varies), result: a.newNode(), thrown: a.newNode()}
	for i := range f.params {
		f.params[i] = a.newNode()
	}
	o := a.newObject()
	o.function = f
	return f, a.holding(o)
}

// anyKey is the key of a member whose name is not known.
const anyKey = ""

func (a *analysis) field(o *item, key string) *node {
	if o.fields == nil || key == anyKey {
		return o.rest
	}
	if o.fields[key] == nil {
		o.fields[key] = a.newNode()
		a.copy(o.all, o.fields[key])
		for _, c := range o.copies {
			a.copy(a.field(c, key), o.fields[key])
		}
	}
	return o.fields[key]
}

// fieldToRead gives nil for a field that nothing can set. It is for reactions, which run once the whole plan has been read.
func (a *analysis) fieldToRead(o *item, key string) *node {
	if o.fields != nil && (o.merged || a.assigned[key]) {
		return a.field(o, key)
	}
	return o.fields[key]
}

// read gives the member of a value.
func (a *analysis) read(value *node, key string) *node {
	member := a.sourcesOf(value)
	a.each(value, func(o *item) {
		switch {
		case o.builtin:
			a.add(member, o)
		case o.date && (key == anyKey || key == "constructor"):
			a.copy(member, o.all, a.anyTime)
		case key == anyKey:
			a.copy(member, o.all)
		case key == "length":
			a.copy(member, o.rest, a.fieldToRead(o, key))
			a.taint(member, o.all)
		default:
			a.copy(member, o.rest, a.fieldToRead(o, key))
		}
	})
	return member
}

// write stores content in a member of whichever object target is.
func (a *analysis) write(c context, target *node, key string, content *node) {
	if key == "length" { // it may cut a list short
		key = anyKey
	}
	a.assigned[key] = true
	stored := a.union(content, a.effect(c))
	a.taint(stored, target)
	a.each(target, func(o *item) {
		if a.copy(a.field(o, key), stored); key == anyKey {
			a.copy(o.keyed, stored)
		}
	})
}

// spread copies the members of a value into an object.
func (a *analysis) spread(into *item, value *node) {
	into.merged = true
	a.taint(into.rest, value)
	a.each(value, func(o *item) {
		a.copy(into.rest, o.rest)
		o.copies = append(o.copies, into)
		for key, field := range o.fields {
			a.copy(a.field(into, key), field)
		}
	})
}

// elements gives what iterating over a value yields.
func (a *analysis) elements(c context, list *node) *node {
	element := a.read(list, anyKey)
	a.taint(c.thrown, list)
	for _, n := range []*node{list, element} { // an iterator made from another holds that one
		a.each(n, func(o *item) {
			if o.stateful {
				a.taint(o.rest, a.effect(c), list)
				a.taint(c.thrown, o.rest)
			}
		})
	}
	return element
}

// consume models code that is not looked into. It may read all that it can reach from its inputs,
// and call any function there with any of it. The node holds all that it can reach.
func (a *analysis) consume(c context, inputs ...*node) *node {
	reach := a.union(inputs...)
	a.taint(c.thrown, reach)
	a.each(reach, func(o *item) {
		a.copy(reach, o.all)
		switch {
		case o.function != nil:
			a.callBack(c, o.function, reach, reach)
		case o.stateful:
			a.taint(o.rest, reach, a.effect(c))
		case o.callable:
			a.copy(o.rest, reach, a.effect(c))
		}
	})
	return reach
}

// callBack models a built-in that calls f with what it can reach.
func (a *analysis) callBack(c context, f *function, reach, results *node) {
	for _, param := range f.params {
		a.copy(param, reach)
	}
	a.copy(f.this, reach)
	a.copy(f.rest, reach)
	a.taint(f.entry, reach, a.cause(c))
	a.copy(results, f.result, f.thrown)
	a.copy(c.thrown, f.thrown)
}

// arguments are those of one call. From the first spread on, their positions are not known.
type arguments struct {
	fixed []*node
	loose *node
}

func (args arguments) at(i int) *node {
	if i < len(args.fixed) {
		return args.fixed[i]
	}
	return args.loose
}

func (args arguments) from(i int) []*node {
	return append([]*node{args.loose}, args.fixed[min(i, len(args.fixed)):]...)
}

// call models a call of the plan's own functions, and of the callable objects, among callee.
func (a *analysis) call(c context, callee, this *node, args arguments) *node {
	result := a.sourcesOf(callee)
	a.taint(c.thrown, callee)
	a.each(callee, func(o *item) {
		f := o.function
		if o.callable {
			a.copy(o.rest, append(args.from(0), a.effect(c), a.sourcesOf(callee))...)
			a.copy(result, o.rest)
		}
		if f == nil {
			return
		}
		for i, param := range f.params {
			a.copy(param, args.at(i))
		}
		a.copy(f.this, this)
		a.copy(f.rest, args.from(len(f.params))...)
		a.taint(f.entry, callee, a.cause(c))
		a.copy(result, f.result)
		a.copy(c.thrown, f.thrown)
	})
	return result
}
