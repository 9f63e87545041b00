package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// skippedValue is what the links of a chain give after a ?. has met null or undefined.
type skippedValue struct{}

// A link is a chain of members and method calls, as far as it has been compiled.
type link struct {
	value operand
	// skips marks a chain with a ?. in it, whose value may be skippedValue.
	skips bool
	// optional marks a chain that goes on with ?. now.
	optional bool
}

// skipped reports whether the chain ends at value.
func (l link) skipped(value js.Value) bool {
	_, skipped := value.(skippedValue)
	return skipped || l.optional && js.IsNullish(value)
}

func (c *compiler) chain(n *tree.Chain) operand {
	l := c.link(n.Value)
	return func(f *frame) js.Value {
		if value := l.value(f); !l.skipped(value) {
			return value
		}
		return js.Undefined
	}
}

func (c *compiler) link(n tree.Node) link {
	switch n := n.(type) {
	case *tree.Member:
		base := c.base(n)
		return link{value: c.member(base, n), skips: base.skips}
	case *tree.MethodCall:
		base := c.base(n.Method)
		return link{value: c.methodCall(base, n), skips: base.skips || n.Optional}
	}
	return link{value: c.operand(n)}
}

// base compiles what stands before the dot of n.
func (c *compiler) base(n *tree.Member) link {
	c.depth++
	base := c.link(n.Object)
	return link{c.ascend(base.value), base.skips || n.Optional, n.Optional}
}

func (c *compiler) key(key tree.Key) operand {
	if key.Computed == nil {
		return constant(key.Name)
	}
	return c.operand(key.Computed)
}

func (c *compiler) member(base link, n *tree.Member) operand {
	if c.foresight {
		return c.foreseeMember(base, n)
	}
	code := c.code
	if n.Computed != nil {
		index := c.operand(n.Computed)
		return func(f *frame) js.Value {
			object := base.value(f)
			if base.skips && base.skipped(object) {
				return skippedValue{}
			}
			key := index.after(f, object)
			if f.r.Line = n.Line; js.IsNullish(object) {
				code.failRead(f, n, object, key)
			}
			value := f.r.Index(object, key)
			if js.IsUndefined(value) && f.evaluator.Watcher != nil {
				holder, isObject := object.(*js.Object)
				if name, isText := key.(string); isObject && isText {
					f.evaluator.Watcher.MissedKey(n, holder, name)
				}
			}
			return value
		}
	}
	property, isLength := &js.Property{Key: n.Name}, n.Name == "length"
	return func(f *frame) js.Value {
		object := base.value(f)
		switch object := object.(type) {
		case *js.Object:
			if value, ok := property.Of(object); ok {
				return value
			}
		case *js.Array:
			if isLength {
				return js.Int(len(object.Items))
			}
		}
		if base.skipped(object) {
			return skippedValue{}
		}
		if f.r.Line = n.Line; js.IsNullish(object) {
			code.failRead(f, n, object, n.Name)
		}
		value := f.r.Get(object, n.Name)
		if js.IsUndefined(value) && f.evaluator.Watcher != nil {
			f.evaluator.Watcher.Missed(n, object)
		}
		return value
	}
}
