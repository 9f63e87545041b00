package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// change gives an operand that stores in a place what update makes of its old value, and gives that.
// The old value is read only if reads is set. Nothing is stored if update reports false.
func (c *compiler) change(p tree.Place, reads bool, update func(f *frame, old js.Value) (js.Value, bool)) operand {
	member, isMember := p.Target.(*tree.Member)
	if !isMember {
		read, storage := c.operand(p.Target), c.storage(p.Target)
		return func(f *frame) (value js.Value) {
			if reads {
				value = read(f)
			}
			value, store := update(f, value)
			if store {
				variable := storage(f)
				checked(f, *variable, p.Target)
				*variable = value
			}
			return value
		}
	}
	locate := c.locate(member)
	return func(f *frame) (value js.Value) {
		object, key, mark := locate(f)
		if reads {
			value = f.r.Index(object, key)
		}
		value, store := update(f, value)
		if f.r.Line = member.Line; store && !f.r.SetIndex(object, key, value) && p.Strict {
			panic(refusal(f.r, object, f.r.ToKey(key)))
		}
		f.r.Release(mark)
		return value
	}
}

// locate gives a function that evaluates a member's object and key, and holds them from mark on.
func (c *compiler) locate(n *tree.Member) func(*frame) (object, key js.Value, mark int) {
	objectOf, keyOf := c.operand(n.Object), c.key(n.Key)
	return func(f *frame) (object, key js.Value, mark int) {
		object = objectOf(f)
		mark = f.r.Hold(object)
		key = keyOf(f)
		f.r.Hold(key)
		f.r.Line = n.Line
		return object, key, mark
	}
}

// refusal is the error that strict mode gives for an assignment that had no effect.
func refusal(r *js.Realm, object js.Value, key string) *js.Throw {
	switch {
	case !js.IsObject(object):
		return r.TypeError("Cannot create property '%s' on %s '%s'", key, js.TypeOf(object), r.ToString(object))
	case r.In(key, object):
		return r.TypeError("Cannot assign to read only property '%s' of object '%s'", key, r.Brief(object))
	}
	return r.TypeError("Cannot add property %s, object is not extensible", key)
}

func (c *compiler) assign(n *tree.Assign) operand {
	value, op := c.operand(n.Value), operators[n.Op]
	switch local, _ := n.Target.(*tree.Local); {
	case n.Init:
		storage := c.storage(n.Target)
		return func(f *frame) js.Value {
			first := value(f)
			*storage(f) = first
			return js.Undefined
		}
	case n.Op == 0 && local != nil && inSlot(local.Binding):
		slot := local.Index
		return func(f *frame) js.Value {
			f.slots[slot] = value(f)
			return f.slots[slot]
		}
	}
	return c.change(n.Place, n.Op != 0, func(f *frame, old js.Value) (js.Value, bool) {
		switch {
		case op.apply != nil:
			by := value.after(f, old)
			if n.Op == tree.Add && startsWithDigit(by) {
				f.watchSum(n.Target, n.Value, old, by)
			}
			return op.apply(f.r, old, by), true
		case op.stops != nil && op.stops(old):
			return old, false
		}
		return value(f), true
	})
}

func (c *compiler) increment(n *tree.Increment) operand {
	change := c.change(n.Place, true, func(f *frame, old js.Value) (js.Value, bool) {
		if x, ok := old.(float64); ok {
			f.before = old
			return js.Number(x + n.By), true
		}
		f.before = f.r.ToNumeric(old)
		return f.r.Increment(f.before, n.By), true
	})
	if !n.Post {
		return change
	}
	return func(f *frame) js.Value {
		change(f)
		return f.before
	}
}

func (c *compiler) delete(n *tree.Delete) operand {
	locate := c.locate(n.Target.(*tree.Member))
	return func(f *frame) js.Value {
		object, key, mark := locate(f)
		deleted := f.r.Delete(object, f.r.ToKey(key))
		if !deleted && n.Strict {
			panic(f.r.TypeError("Cannot delete property '%s' of %s", f.r.ToKey(key), f.r.Brief(object)))
		}
		f.r.Release(mark)
		return deleted
	}
}
