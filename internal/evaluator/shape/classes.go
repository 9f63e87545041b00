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
	args, instance := c.arguments(n.Args), c.object(n, "instance", js.ObjectKind)
	class := c.closure(n, &function{instance: instance, wrapped: c.resultOf(n, nil)})
	c.store(c.resultOf(n, nil), args.at(2))
	c.store(&instance.key, class) // Whatever has an instance can reach its class.
	instance.builtIn = true
	c.defineAll(instance, args.at(3), func(method shape) shape { return method })
	// What a parent or a setter does is not followed, and nor is a class that can be called.
	if len(n.Args) != 6 || !isNullish(n.Args[1]) || !isEmptyObject(n.Args[5]) {
		instance.open, instance.partial = true, true
		c.escape(c.join(class, c.anyOf(&args, 0)))
		return class
	}
	c.defineGetters(n, instance, args.at(4))
	return class
}

// accessors gives the shape of accessors(object, getters, setters). It follows only getters with plain names.
func (c *checker) accessors(n *tree.Intrinsic) shape {
	_, isLiteral := n.Args[0].(*tree.Object)
	getters, _ := n.Args[1].(*tree.Object)
	if !isLiteral || getters == nil || !isEmptyObject(n.Args[2]) || slices.ContainsFunc(getters.Properties, func(p tree.Property) bool { return p.Computed != nil }) {
		return c.opaque(n.Args)
	}
	args := c.arguments(n.Args)
	c.defineGetters(n, args.at(0).objects.all()[0], args.at(1))
	return args.at(0)
}

func (c *checker) defineGetters(site tree.Node, o *object, getters shape) {
	idle := c.here.idle
	c.here.idle = true
	c.defineAll(o, getters, func(getter shape) shape { return c.invoke(&call{site: site, this: o.self()}, getter) })
	c.here.idle = idle
}

func isEmptyObject(n tree.Node) bool {
	o, ok := n.(*tree.Object)
	return ok && len(o.Properties) == 0
}

// defineAll gives an instance a field for each of a class's functions.
func (c *checker) defineAll(instance *object, members shape, valueOf func(function shape) shape) {
	for _, o := range members.objects.all() {
		c.spend(len(c.look(o).names()))
		for _, name := range o.names() {
			c.define(instance, name, valueOf(c.load(&o.field(name).cell)), nil)
		}
		if o.keyed {
			c.setKeyed(instance, valueOf(c.load(&o.element)))
		}
	}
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
