package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// mayBeSkipped gives object if it is a placeholder at which a chain may have ended.
func (l link) mayBeSkipped(object js.Value) *js.Placeholder {
	if p, ok := object.(*js.Placeholder); ok && l.skips {
		return p
	}
	return nil
}

// isPlain reports whether n, which may be nil, changes nothing when it is evaluated.
func isPlain(n tree.Node) bool {
	switch n.(type) {
	case nil, *tree.Literal, *tree.Variable, *tree.Local:
		return true
	}
	return false
}

func (c *compiler) foreseeMember(base link, n *tree.Member) operand {
	key, skim := c.key(n.Key), c.skimmer(n.Line)
	return func(f *frame) js.Value {
		object := base.value(f)
		if base.skipped(object) {
			return skippedValue{}
		}
		if p := base.mayBeSkipped(object); p != nil && !isPlain(n.Computed) {
			return skim(f, p, func(s *Sketch) js.Value { return s.sight.MayGet(p, s.key(n.Key)) })
		}
		defer f.r.Release(f.r.Hold(object))
		name := f.r.Foresight.Key(key(f))
		f.r.Line = n.Line
		return f.r.Foresight.Get(object, name)
	}
}

func (c *compiler) foreseeMethodCall(base link, n *tree.MethodCall) operand {
	site, key, skim := &callSite{c.list(n.Args), n.Method, n.Line}, c.key(n.Method.Key), c.skimmer(n.Line)
	// maybe skims a call that may be skipped, arguments and all.
	maybe := func(f *frame, p *js.Placeholder, this js.Value, name func(*Sketch) js.Value) js.Value {
		return skim(f, p, func(s *Sketch) js.Value {
			return s.sight.Join(s.sight.Primitive(), s.sight.MayCallMethod(name(s), s.inputs(this, n.Args)))
		})
	}
	return func(f *frame) js.Value {
		sight, this := f.r.Foresight, base.value(f)
		if base.skipped(this) {
			return skippedValue{}
		}
		if p := base.mayBeSkipped(this); p != nil {
			return maybe(f, p, this, func(s *Sketch) js.Value { return s.key(n.Method.Key) })
		}
		defer f.r.Release(f.r.Hold(this))
		name := sight.Key(key(f))
		f.r.Line = n.Line
		fn := sight.Get(this, name)
		if p, ok := fn.(*js.Placeholder); ok && n.Optional {
			return maybe(f, p, this, func(*Sketch) js.Value { return name })
		} else if n.Optional && js.IsNullish(fn) {
			return skippedValue{}
		}
		return site.foresee(f, fn, this, false, func(in js.Inputs) js.Value {
			if js.IsPlaceholder(fn) {
				return sight.MayCallMethod(name, in)
			}
			return sight.MayCall(fn, in)
		})
	}
}

func (c *compiler) foreseeCall(n *tree.Call) operand {
	callee, site := c.operand(n.Callee), &callSite{c.list(n.Args), n.Callee, n.Line}
	return func(f *frame) js.Value {
		fn := callee(f)
		return site.foresee(f, fn, js.Undefined, n.New, func(in js.Inputs) js.Value { return f.r.Foresight.MayCall(fn, in) })
	}
}

// foresee calls fn. If that, or the number of arguments, is not known, it has skim stand in.
func (s *callSite) foresee(f *frame, fn, this js.Value, constructs bool, skim func(js.Inputs) js.Value) js.Value {
	r := f.r
	defer r.Release(r.Hold(fn))
	args, more := s.list.foresee(f)
	r.Line = s.line
	p, _ := fn.(*js.Placeholder)
	if more == nil {
		more = js.Undefined
	} else if p == nil {
		p = more.(*js.Placeholder)
	}
	r.Work(1)
	switch function, ok := fn.(*js.Function); {
	case p != nil:
		return r.Foresight.Skim(p, func() js.Value { return skim(js.Inputs{This: this, Args: args.Items, More: more}) })
	case ok && constructs:
		return r.Foresight.New(function, args.Items)
	case ok:
		return r.Foresight.Call(function, this, args.Items)
	case constructs:
		return r.New(fn, nil)
	}
	panic(r.TypeError("%s is not a function", tree.Describe(s.callee)))
}

// foreseeChange is [compiler.change] for a realm with foresight.
func (c *compiler) foreseeChange(p tree.Place, reads bool, update func(f *frame, old js.Value) (js.Value, bool)) operand {
	member, isMember := p.Target.(*tree.Member)
	if !isMember {
		return c.change(p, reads, update)
	}
	locate := c.locate(member)
	return func(f *frame) (value js.Value) {
		object, key, mark := locate(f)
		defer f.r.Release(mark)
		sight := f.r.Foresight
		if reads {
			value = sight.Get(object, sight.Key(key))
		}
		value, store := update(f, value)
		if f.r.Line = member.Line; store && !sight.Set(object, sight.Key(key), value) && p.Strict {
			panic(refusal(f.r, object, f.r.ToKey(key)))
		}
		return value
	}
}

func (c *compiler) foreseeAssign(n *tree.Assign) operand {
	if n.Init {
		return nil
	}
	if n.Op == 0 {
		value := c.operand(n.Value)
		return c.foreseeChange(n.Place, false, func(f *frame, _ js.Value) (js.Value, bool) { return value(f), true })
	}
	finish, stops := c.foreseeRight(n.Op, n.Value, n.Line), operators[n.Op].stops
	return c.foreseeChange(n.Place, true, func(f *frame, old js.Value) (js.Value, bool) {
		return finish(f, old), stops == nil || js.IsPlaceholder(old) || !stops(old)
	})
}

func (c *compiler) foreseeIncrement(n *tree.Increment) operand {
	change := c.foreseeChange(n.Place, true, func(f *frame, old js.Value) (js.Value, bool) {
		f.before = f.r.Foresight.Operate(func() js.Value { return f.r.ToNumeric(old) }, old)
		if js.IsPlaceholder(f.before) {
			return f.before, true
		}
		return f.r.Increment(f.before, n.By), true
	})
	return func(f *frame) js.Value {
		if after := change(f); !n.Post {
			return after
		}
		return f.before
	}
}

func (c *compiler) foreseeDelete(n *tree.Delete) operand {
	locate := c.locate(n.Target.(*tree.Member))
	return func(f *frame) js.Value {
		object, key, mark := locate(f)
		defer f.r.Release(mark)
		deleted := f.r.Foresight.Delete(object, f.r.Foresight.Key(key))
		if !deleted && n.Strict {
			panic(f.r.TypeError("Cannot delete property '%s' of %s", f.r.ToKey(key), f.r.Brief(object)))
		}
		return deleted
	}
}
