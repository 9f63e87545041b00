package flow

import "github.com/callplan/callplan/internal/evaluator/js"

// builtin models the built-in of that name. anyKey stands for any built-in.
func (a *analysis) builtin(c context, name string, this *node, args arguments) *node {
	m := modelOf(name)
	reach := a.consume(c, a.newNode(), this, args.loose, a.hidden(c, name))
	if name == "Date" && len(args.fixed) == 0 {
		a.copy(reach, a.clock(c))
	}
	results := reach
	if !m.feedsBack {
		results = a.consume(c, reach)
	}
	for i, arg := range args.fixed {
		if i == m.callback {
			a.callbackArgument(c, arg, reach, results)
		} else {
			a.copy(reach, arg)
		}
	}
	a.mutate(c, m, this, args, reach)
	if len(args.fixed) <= m.callback && args.loose == nil {
		m.gives = m.givesAlone
	}
	if a.noteGlobal(name); m.bytes {
		return a.union(a.resultOf(m, results), a.view(m, results))
	}
	return a.resultOf(m, results)
}

// view gives the result of a built-in such as slice as bytes, which may be those of any input. It is
// empty in a plan that can have no bytes.
func (a *analysis) view(m model, reach *node) *node {
	view := a.newNode()
	share := func(*item) { a.copy(view, a.resultOf(model{gives: givesAnything}, reach)) }
	if m.shares && a.hasSession {
		share(nil)
	} else {
		a.each(a.bytes, share)
	}
	return view
}

// noteGlobal notes a use of the global of that name, if there is one.
func (a *analysis) noteGlobal(name string) {
	if global, _ := js.Global(name); js.GivesBytes(global) {
		a.add(a.bytes, a.someBytes)
	}
}

// hidden gives what a built-in depends on besides its arguments.
func (a *analysis) hidden(c context, name string) *node {
	switch m := modelOf(name); {
	case m.reads == js.ReadsClock && name != "Date": // Date reads the clock only if it has no arguments: see builtin.
		return a.clock(c)
	case m.reads == js.ReadsOrder:
		return a.anyTime
	case m.reads == js.ReadsChance:
		return a.random
	case m.reads == js.ReadsTimers:
		return a.timers
	case m.definesAccessors:
		return a.accesses
	case m.applies:
		return a.mutator
	case m.defers:
		return a.later
	}
	return nil
}

// held gives a built-in as a value. It brings what any of its members depends on.
func (a *analysis) held(name string) *node {
	a.noteGlobal(name)
	value := a.union(a.global, a.hidden(context{}, name))
	if name == "Date" {
		a.copy(value, a.anyTime)
	}
	global, _ := js.Global(name)
	if statics := js.Statics(global); statics != nil {
		for _, key := range statics.Keys() {
			a.copy(value, a.hidden(context{}.inBackground(), key))
		}
	}
	return value
}

func (a *analysis) callbackArgument(c context, callback, reach, results *node) {
	a.taint(reach, callback)
	a.each(callback, func(o *item) {
		if o.function != nil {
			a.callBack(c, o.function, reach, results)
		} else {
			a.add(reach, o)
		}
	})
}

func (a *analysis) mutate(c context, m model, this *node, args arguments, reach *node) {
	if m.changes {
		a.write(c, this, anyKey, reach)
	}
	if m.changesArgument {
		a.write(c, args.at(0), anyKey, reach)
	}
	done := false
	a.each(reach, func(o *item) {
		if o.mutator && !done {
			done = true
			a.write(c, reach, anyKey, reach)
		}
	})
}

func (a *analysis) resultOf(m model, reach *node) *node {
	if m.gives == givesPrimitive {
		return a.sourcesOf(reach)
	}
	if m.gives == givesCopy {
		value, o := a.newData(reach)
		o.stateful, o.date = m.stateful, m.date
		return value
	}
	o := newOpaque(reach)
	o.stateful, o.callable, o.date = m.stateful, m.callable, m.date
	if m.gives == givesAnything {
		a.add(reach, o)
		return reach
	}
	value := a.holding(o)
	a.taint(value, reach)
	return value
}

// method models this.name(args), which may be a built-in or the object's own function.
func (a *analysis) method(c context, this *node, name string, args arguments) *node {
	if name == "push" {
		return a.push(c, this, args)
	}
	callee := a.read(this, name)
	if name == anyKey || js.IsMethod(name) {
		return a.union(a.call(c, callee, this, args), a.builtin(c, name, this, args))
	}
	return a.applyValue(c, callee, this, args)
}

// push models this.push(args). On a list it looks at no element, so whether it throws does not
// depend on what was pushed before. On anything else it is a method like any other.
func (a *analysis) push(c context, this *node, args arguments) *node {
	callee := a.sourcesOf(a.newNode(), this)
	result := a.union(a.call(c, callee, this, args))
	stored := a.union(append(args.from(0), a.effect(c), a.sourcesOf(this))...)
	done := false
	fallBack := func(*item) {
		if !done {
			done = true
			a.copy(callee, a.read(this, "push"))
			a.copy(result, a.builtin(c, "push", this, args))
		}
	}
	a.each(callee, fallBack) // A list may have been given a push of its own.
	a.each(this, func(o *item) {
		if o.keyed != nil {
			a.copy(callee, o.keyed, a.fieldToRead(o, "push"))
			a.copy(o.rest, stored)
			a.taint(o.rest, o.all) // The length decides where the elements go.
			a.taint(result, o.all)
		} else {
			fallBack(o)
		}
	})
	return result
}

// applyValue models callee(args), where callee may be a built-in that was held as a value.
func (a *analysis) applyValue(c context, callee, this *node, args arguments) *node {
	result, done := a.call(c, callee, this, args), false
	a.each(callee, func(o *item) {
		if o.function == nil && !done {
			done = true
			a.copy(result, a.builtin(c, "new", callee, args))
		}
	})
	return result
}
