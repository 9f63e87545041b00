package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// combination gives the plan's word for a function of Promise that waits on a list, and "" for any other name.
func combination(name string) string {
	switch name {
	case "Promise.all", "Promise.any", "Promise.race":
		return name[len("Promise."):]
	case "Promise.allSettled":
		return "settled"
	}
	return ""
}

// callBuiltin gives the shape of what a built-in returns. traits may be nil.
func (c *checker) callBuiltin(b *call, traits *js.Traits, subject shape, isMethod bool) shape {
	if traits == nil {
		return c.invokeUnknown(b)
	}
	b.traits, b.subject, b.isMethod, b.returned = traits, subject, isMethod, nil
	gives := traits.Gives
	if b.isNew {
		gives = traits.Makes
	}
	if gives == nil {
		return anything
	}
	c.judgeBuiltin(b, gives)
	if how := combination(b.name); how != "" {
		return c.newPromise(b.site, traits, c.at(b.site), b.name, c.combine(b.site, how, subject))
	}
	if b.name == "JSON.parse" && len(b.nodes) == 1 && c.stringified.site == b.nodes[0] && c.isData(c.stringified.value) {
		return c.stringified.value.with(guessed) // The script may have put a Date in it.
	} else if b.name == "JSON.stringify" && len(b.nodes) == 1 {
		c.stringified.site, c.stringified.value = b.site, subject
	}
	if isMethod && subject.onlyObjects((*object).isPromise) {
		c.await(subject)
	}
	c.callBack(b)
	if c.change(b); isMethod {
		c.judgeDiscard(b)
	}
	// What is said to give anything may give, keep or call any of its inputs.
	if b.name == "flat" && b.given(0) || gives.Mentions(func(r *js.Result) bool { return r.Form == js.FormAny || r.Form == js.FormFunction }) {
		if c.escape(c.join(subject, c.anyOf(&b.arguments, 0))); b.name == "flat" {
			return c.container(b.site, gives, js.ArrayKind, anything)
		}
	}
	return c.describedAs(b, gives).restingOn(subject)
}

// isData reports whether a value is a part of an answer, or a list of such, so that JSON keeps its shape.
func (c *checker) isData(value shape) bool {
	described := func(o *object) bool { return o.schema != nil }
	return value.onlyObjects(described) || isListShape(value) && c.elements(value).onlyObjects(described)
}

func (c *checker) callBack(b *call) {
	callback := b.traits.Callback
	if callback == nil || !b.given(callback.At) {
		return
	}
	b.returned = c.resultOf(b.site, b.traits)
	in := &call{site: b.site, this: anything, arguments: arguments{fixed: c.room.shapes.Take(len(callback.Params))[:0], spread: true, rest: anything}}
	// What is not known may be a Map or the like, whose forEach passes a key for the index.
	if b.name != "forEach" || !b.subject.has(isUnknown) {
		for _, param := range callback.Params {
			in.fixed = append(in.fixed, c.describedAs(b, param))
		}
	}
	callee := b.at(callback.At)
	c.enter(nil)
	predicate, idle := c.here.predicate, c.here.idle
	c.here.predicate, c.here.idle = callback.Asks == js.AsksWhether, idle || in.at(0).isNever()
	returned := c.invoke(in, callee)
	c.here.predicate, c.here.idle = predicate, idle
	if callback.Second && b.given(callback.At+1) {
		returned = c.join(returned, c.invoke(&call{site: b.site, arguments: arguments{spread: true, rest: anything}}, b.at(callback.At+1)))
	} else if callback.This || callback.When == js.CallsLater {
		c.escape(c.anyOf(&b.arguments, callback.At+1))
	}
	c.leave()
	if slices.ContainsFunc(callback.Params, func(r *js.Result) bool { return r.Form == js.FormAny }) {
		c.escape(b.subject) // The callback is given its parts.
	}
	c.store(b.returned, returned)
	c.judgeCallback(b, callee, returned)
}

// change makes what a built-in stores show in its subject.
func (c *checker) change(b *call) {
	if b.traits.Changes == 0 {
		return
	}
	c.stores++
	if b.subject.has(isUnknown) && !b.isMethod { // For a method, [checker.methodOfUnknown] has noted it.
		c.escape(c.anyOf(&b.arguments, 0))
		c.note(&c.changed, anyKey)
	}
	locks := b.name == "Object.freeze" || b.name == "Object.seal" || b.name == "Object.preventExtensions"
	for _, o := range b.subject.objects.all() {
		if c.expand(o); !locks {
			c.shuffle(o)
		}
		switch {
		case b.traits.Stores != nil || b.isMethod && (o.isList() || o.isCollection()):
			c.storeArguments(b, o)
		case b.name == "Object.assign":
			c.assignFields(b, o)
		case !locks && o.isCharted() && o.kind != dateKind:
			c.escape(c.join(o.self(), c.anyOf(&b.arguments, 0)))
			c.note(&c.changed, anyKey)
		}
	}
}

func (c *checker) storeArguments(b *call, o *object) {
	for i, as := range b.traits.Stores {
		value, into := b.at(i), &o.element
		if i == len(b.traits.Stores)-1 {
			value = c.anyOf(&b.arguments, i)
		}
		if as == nil {
			continue
		} else if as.Form == js.FormKey {
			into = &o.key
		}
		c.store(into, value)
	}
}

func (c *checker) assignFields(b *call, into *object) {
	if into.isList() {
		c.store(&into.element, anything)
	}
	for i := 1; i < len(b.fixed); i++ {
		c.copyFields(into, b.node(i), b.fixed[i].with(isUndefined), nil)
	}
	if b.spread {
		c.copyFields(into, b.site, b.rest.with(isUndefined), nil)
	}
}

// describedAs gives the shape that a Result describes for one call.
func (c *checker) describedAs(b *call, r *js.Result) (value shape) {
	c.spend(1)
	part := func(i int) shape { return c.describedAs(b, r.Of[i]) }
	switch r.Form {
	case js.FormUndefined:
		if b.name == "forEach" {
			return shape{flags: isVoid}
		}
		return undefined
	case js.FormNull:
		return null
	case js.FormBoolean:
		return aBoolean
	case js.FormNumber:
		return aNumber
	case js.FormString:
		switch b.name {
		case "toISOString":
			return aString.with(timeText)
		case "toFixed":
			return aString.with(digits)
		case "slice", "substring":
			if b.subject.form() == timeText && !b.subject.has(guessed) && isNumeral(b.node(0), 0) && isNumeral(b.node(1), 10) {
				return aString.with(dayText)
			}
		}
		return aString
	case js.FormPair:
		return c.tuple(b.site, r, part(0), part(1))
	case js.FormList, js.FormRecord, js.FormDictionary, js.FormInstance:
		return c.made(b, r)
	case js.FormSubject, js.FormCopy:
		return b.subject
	case js.FormElement:
		return c.elements(b.subject)
	case js.FormKey:
		return c.over(b.subject, c.keys)
	case js.FormValue:
		return c.over(b.subject, c.contents)
	case js.FormArgument:
		if b.returned != nil {
			return c.anyOf(&b.arguments, b.traits.Callback.At+1)
		}
		return c.anyOf(&b.arguments, 0)
	case js.FormReturned:
		if b.returned != nil {
			return c.load(b.returned)
		}
		return value
	case js.FormAwaited:
		return c.await(part(0))
	case js.FormFlat:
		return c.flattened(part(0))
	case js.FormProperty:
		return c.partOf(part(0), r.Keys[0])
	case js.FormEither:
		for i, choice := range r.Of {
			if !b.rulesOut(choice) {
				value = c.join(value, part(i))
			}
		}
		return value
	}
	return anything
}

// rulesOut reports whether the arguments show that a choice is not what the call gives: a callback's
// result takes the place of the subject's own part.
func (b *call) rulesOut(choice *js.Result) bool {
	if b.returned == nil || choice.Form != js.FormElement && choice.Form != js.FormValue {
		return false
	}
	switch {
	case b.traits.Callback.Asks == js.AsksTotal:
		return len(b.fixed) > 1
	case b.name == "then" || b.name == "Array.from":
		return b.at(b.traits.Callback.At).onlyObjects(func(o *object) bool { return o.function != nil }) && !b.at(b.traits.Callback.At).has(nullish)
	}
	return false
}

// made gives the shape of an object that a built-in makes.
func (c *checker) made(b *call, r *js.Result) shape {
	last := anything
	if len(r.Of) > 0 && r.Form != js.FormRecord {
		last = c.describedAs(b, r.Of[len(r.Of)-1])
	}
	switch r.Form {
	case js.FormList:
		o := c.object(b.site, r, js.ArrayKind)
		for _, key := range r.Keys {
			c.define(o, key, anything, nil)
		}
		c.store(&o.element, last)
		return o.self()
	case js.FormDictionary:
		o := c.object(b.site, r, js.ObjectKind)
		c.setKeyed(o, last)
		return o.self()
	case js.FormRecord:
		o := c.object(b.site, r, js.ObjectKind)
		o.open, o.builtIn = true, true
		for i, key := range r.Keys {
			c.define(o, key, c.describedAs(b, r.Of[i]), nil)
		}
		return o.self()
	}
	if r.Kind == promiseKind {
		return c.newPromise(b.site, r, c.at(b.site), "this promise", last)
	}
	o := c.object(b.site, r, r.Kind)
	if len(r.Of) == 2 {
		c.store(&o.key, c.describedAs(b, r.Of[0]))
	}
	if len(r.Of) == 0 {
		c.escape(c.anyOf(&b.arguments, 0))
	}
	c.store(&o.element, last)
	return o.self()
}

// flattened gives a value, or what is in it if it is a list.
func (c *checker) flattened(s shape) shape {
	value := s
	value.objects = nil
	for _, o := range s.objects.all() {
		if o.isList() || o.kind == iteratorKind || o.isCollection() {
			value = c.join(value, c.elements(o.self()))
		}
		if !o.isList() {
			value = c.join(value, o.self())
		}
	}
	return value
}

// partOf gives one half of an entry.
func (c *checker) partOf(entry shape, key string) shape {
	return c.over(entry, func(o *object) shape {
		if items := c.positions(o); len(key) == 1 && isIndex(key) && int(key[0]-'0') < len(items) {
			return c.load(items[key[0]-'0'])
		}
		value, _ := c.property(o, key)
		return value
	})
}
