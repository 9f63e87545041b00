package shape

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// One object stands for all the instances of a class. It has the methods, and what the getters give, as fields.

// class gives the shape of class(name, parent, constructor, methods, getters, setters, …).
func (c *checker) class(n *tree.Intrinsic) shape {
	methods, isLiteral := n.Args[3].(*tree.Object)
	if !isLiteral {
		return c.opaque(n.Args)
	}
	instance := c.object(n, "instance", js.ObjectKind)
	class := c.closure(n, &function{instance: instance, wrapped: c.resultOf(n, nil)})
	c.store(c.resultOf(n, nil), c.value(n.Args[2]))
	c.store(&instance.key, class) // Whatever has an instance can reach its class.
	instance.builtIn = true
	c.defineAll(instance, methods)
	// What a parent or a setter does is not followed, and nor is a class that can be called.
	if len(n.Args) != 6 || !tree.IsNullish(n.Args[1]) || !c.defineGetters(instance, n.Args[4], n.Args[5]) {
		instance.open, instance.partial = true, true
		c.escape(class)
		c.opaque(n.Args[1:2])
		c.opaque(n.Args[4:])
	}
	return class
}

// accessors gives the shape of accessors(object, getters, setters).
func (c *checker) accessors(n *tree.Intrinsic) shape {
	if literal, ok := n.Args[0].(*tree.Object); ok && c.defineGetters(c.object(literal, nil, js.ObjectKind), n.Args[1], n.Args[2]) {
		return c.value(literal)
	}
	return c.opaque(n.Args)
}

// defineGetters gives o what its getters give, unless one has a computed name or there are setters.
func (c *checker) defineGetters(o *object, getters, setters tree.Node) bool {
	gets, _ := getters.(*tree.Object)
	sets, _ := setters.(*tree.Object)
	if gets == nil || sets == nil || len(sets.Properties) > 0 || slices.ContainsFunc(gets.Properties, func(p tree.Property) bool { return p.Computed != nil }) {
		return false
	}
	idle := c.here.idle
	c.here.idle = true
	for _, p := range gets.Properties {
		c.define(o, p.Name, c.invoke(&call{site: p.Value, this: o.self()}, c.value(p.Value)), nil)
	}
	c.here.idle = idle
	return true
}

// construct gives what new makes of a class.
func (c *checker) construct(in *call, class *function) shape {
	self := class.instance.self()
	if class.instance.partial {
		c.escape(c.anyOf(&in.arguments, 0))
		return self
	}
	returned := c.invoke(&call{site: in.site, arguments: in.arguments, this: self}, c.load(class.wrapped))
	return c.join(self, shape{flags: returned.flags & isUnknown, objects: returned.objects})
}

// privateKey gives the shape of private(name), which is taken for that name.
func (c *checker) privateKey(n *tree.Intrinsic) shape {
	if name, ok := textOf(n.Args[0]); ok && strings.HasPrefix(name, "#") {
		return c.constant(name)
	}
	return anything
}

// set stores a value under a key that is computed.
func (c *checker) set(o *object, key, value shape) {
	if texts := key.texts.all(); len(texts) == 1 && key.listed() && key.only(isString) && strings.HasPrefix(texts[0], "#") {
		c.define(o, texts[0], value, nil)
	} else if !key.isNever() { // or else the walk has yet to meet the key
		c.setKeyed(o, value)
	}
}

// defineField checks field(self, key, value).
func (c *checker) defineField(n *tree.Intrinsic) shape {
	c.stores++
	args := c.arguments(n.Args)
	if args.at(0).has(isUnknown) {
		c.escape(args.at(2))
	}
	for _, o := range args.at(0).objects.all() {
		if name, ok := textOf(n.Args[1]); ok {
			c.define(o, name, args.at(2), n.Args[2])
		} else {
			c.set(o, args.at(1), args.at(2))
		}
	}
	return undefined
}
