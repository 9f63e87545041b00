package js

import "slices"

// Code that may or may not run is skimmed: each thing that it could change becomes a placeholder,
// or comes into doubt. No script code runs in a skim. A skimmed operation gives the value that it
// is sure to have, a placeholder, or [Hole] if it can give none. The methods of this file, and of
// skim_builtins.go, are for the body of [Foresight.Skim].

// Skim goes through body until that changes nothing more, and gives its value. cause is what left
// it open whether the code runs.
func (f *Foresight) Skim(cause *Placeholder, body func() Value) Value {
	f.cause, f.thrown, f.activations = cause.Key, Hole, nil
	for {
		f.round++
		f.changed = false
		f.r.Work(skimCost)
		if v := body(); !f.changed {
			if f.thrown, f.activations = nil, nil; isHole(v) {
				return f.Primitive()
			}
			return v
		}
	}
}

const skimCost = 16

// Primitive gives a placeholder for a value that is no object.
func (f *Foresight) Primitive() *Placeholder { return &Placeholder{Key: f.cause} }

// Fresh gives a placeholder for a new value that may hold the parts.
func (f *Foresight) Fresh(parts ...Value) *Placeholder {
	p := &Placeholder{Key: f.cause, region: f.newRegion(), fresh: true}
	for _, part := range parts {
		f.expose(p.region, part)
	}
	return p
}

// Among gives a placeholder for one of the values, or for anything in them.
func (f *Foresight) Among(values ...Value) *Placeholder {
	p := f.Fresh(values...)
	p.fresh = false
	return p
}

// Join gives a value that stands for both a and b. It is a itself where that will do.
func (f *Foresight) Join(a, b Value) Value {
	if isHole(a) {
		return b
	} else if isHole(b) || a == b {
		return a
	}
	p, ok := a.(*Placeholder)
	if rank := max(rankOf(a), rankOf(b)); !ok || rankOf(a) < rank || p.answer || p.template != nil {
		wider := f.Primitive()
		if rank > 0 {
			wider = f.Fresh(a)
			wider.fresh = rank == 1
		}
		if ok {
			wider.Key = p.Key
		}
		p = wider
	}
	if p.region != nil {
		f.expose(p.region, b)
	}
	return p
}

// rankOf is 0 for a primitive, 1 for a fresh placeholder, and 2 for what may be a known object.
func rankOf(v Value) int {
	switch p, ok := v.(*Placeholder); {
	case !isReference(v) || ok && p.region == nil:
		return 0
	case ok && p.fresh:
		return 1
	}
	return 2
}

// MayStore makes slot stand for both its value and v.
func (f *Foresight) MayStore(slot *Value, v Value) {
	if isHole(v) {
		return
	}
	if joined := f.Join(*slot, v); joined != *slot {
		*slot, f.changed = joined, true
	}
}

// MayThrow notes a throw, on that line, that is taken not to happen.
func (f *Foresight) MayThrow(v Value, line int) Value {
	f.MayStore(&f.thrown, v)
	f.PassedThrow = max(line, 1)
	return Hole
}

// Caught gives what a catch clause may get.
func (f *Foresight) Caught() Value { return f.Among(f.thrown) }

// MayUse skims a conversion of the values, or a loop over them.
func (f *Foresight) MayUse(values ...Value) {
	for _, v := range values {
		f.apply(change{kind: consumes}, v)
		f.mayRunHooks(v)
	}
}

func (f *Foresight) mayRunHooks(v Value) {
	g := f.regionOf(v)
	if g == nil {
		return
	}
	for _, hook := range g.hooks {
		inside := f.Among(v)
		f.expose(g, f.MayCall(hook, Inputs{This: inside, More: inside}))
	}
}

// Inside gives a placeholder for a property or an element of v.
func (f *Foresight) Inside(v Value) Value {
	if isHole(v) {
		return Hole
	}
	inside := &Placeholder{Key: f.cause, region: f.regionOf(v)}
	if p, ok := v.(*Placeholder); ok {
		inside.Key = p.Key
	}
	return inside
}

// nameOf gives the name of the property that key is, if that takes no conversion of an object.
func (f *Foresight) nameOf(key Value) (string, bool) {
	if isReference(key) || isHole(key) {
		return "", false
	}
	return f.r.ToKey(key), true
}

// peek reads a property of a known value, unless that is in doubt or has to be computed.
func (f *Foresight) peek(v Value, name string) (Value, bool) {
	level := f.doubtOf(v)
	switch v := v.(type) {
	case *Placeholder, *accessorObject:
		return nil, false
	case *Object:
		if found, ok := f.r.own(v, name); ok || level >= doubtsKeys {
			return found, ok && level < doubtsAll
		}
		if v.traits != nil && v.traits.partial != "" {
			return nil, false
		}
		for class := v.Class(); class != nil; class = class.parent() {
			if _, computed := class.Class.Getters.Own(name); computed {
				return nil, false
			}
		}
		if found, ok := f.r.lookup(v, name); ok {
			return found, true
		}
		return Undefined, true
	case *Array:
		if found, ok := f.r.own(v, name); ok {
			return found, level == 0
		}
		if classOf(v) != nil {
			return nil, false
		}
	case *View:
		if get := v.kind.Getters[name]; get != nil { // Only its elements can change.
			return get(f.r, v), true
		}
	case *Function:
		if found, ok := v.Props.Own(name); ok {
			return found, level == 0
		}
	}
	method, ok := KindOf(v).Methods[name]
	return method, ok
}

// MayGet skims v[key].
func (f *Foresight) MayGet(v, key Value) Value {
	if isHole(v) || IsNullish(v) {
		return Hole
	}
	if name, ok := f.nameOf(key); ok {
		f.metPrototype = f.metPrototype || name == "prototype"
		if found, ok := f.peek(v, name); ok {
			return found
		}
		if _, isList := v.(*Array); isList && name == "length" {
			return f.Primitive()
		}
	}
	f.MayUse(key)
	f.mayRunHooks(v)
	return f.Inside(v)
}

// MaySet skims v[key] = item.
func (f *Foresight) MaySet(v, key, item Value) { f.mayChange(v, key, item, false) }

// MayDelete skims delete v[key].
func (f *Foresight) MayDelete(v, key Value) { f.mayChange(v, key, f.Primitive(), true) }

func (f *Foresight) mayChange(v, key, item Value, deletes bool) {
	if rankOf(v) == 0 || isHole(item) {
		return
	}
	name, named := f.nameOf(key)
	if named && !IsPlaceholder(v) {
		f.maySetProperty(v, name, item, deletes)
		return
	}
	f.MayUse(key)
	f.expose(f.regionOf(v), item)
	if f.mayRunHooks(v); named {
		f.apply(change{changesProperty, name}, v)
	} else {
		f.apply(change{}, v)
	}
}

// maySetProperty skims an assignment to a known object, and a deletion too if deletes is set.
func (f *Foresight) maySetProperty(v Value, name string, item Value, deletes bool) {
	defer f.Stored(v, item)
	switch i, isIndex := arrayIndex(name); v := v.(type) {
	case *Object:
		if prototypeOwner(v) != nil { // Built-ins look for methods in its heirs without asking.
			f.doubt(v, doubtsAll)
		}
		f.maySetOwn(v, name, item, deletes)
	case *Array:
		switch {
		case isIndex && !deletes && i < len(v.Items) && !isHole(v.Items[i]):
			f.MayStore(&v.Items[i], item)
		case isIndex || name == "length":
			f.doubt(v, doubtsAll)
		default:
			if v.Props == nil {
				v.Props = f.r.NewObject()
				v.Props.Stamp = v.Stamp
			}
			f.maySetOwn(v.Props, name, item, deletes)
		}
	case *Function, *Promise, *accessorObject:
		f.doubt(v, doubtsAll)
		f.Stored(v, item)
		f.mayRunHooks(v)
	default:
		if isIndex || KindOf(v).Setters[name] != nil {
			f.doubt(v, doubtsAll)
		}
	}
}

func (f *Foresight) maySetOwn(o *Object, name string, item Value, deletes bool) {
	if o.Lock == Frozen && !isPrivateKey(name) || f.doubtOf(o) == doubtsAll {
		return
	}
	if deletes {
		f.doubt(o, doubtsPresence)
	}
	if i := o.shape.find(name); i >= 0 {
		f.MayStore(&o.values[i], item)
		return
	}
	old, known := f.peek(o, name)
	if o.traits != nil {
		// It may be hidden, or have a setter.
		f.expose(f.regionOf(o), item)
		f.mayRunHooks(o)
		if _, hidden := o.traits.hidden.Own(name); hidden {
			f.maySetOwn(o.traits.hidden, name, item, false)
			return
		}
	}
	if known && !o.hasSetter(name) {
		f.doubt(o, doubtsPresence)
		o.Put(f.r, name, f.Join(f.Join(f.Primitive(), old), item))
		f.changed = true
	}
}

func (o *Object) hasSetter(name string) bool {
	for class := o.Class(); class != nil; class = class.parent() {
		if _, ok := class.Class.Setters.Own(name); ok {
			return true
		}
	}
	return false
}

// Inputs is what a call gets. More stands for each argument after Args.
type Inputs struct {
	This Value
	Args Args
	More Value
}

// At gives argument i.
func (in Inputs) At(i int) Value {
	if i < len(in.Args) {
		return in.Args[i]
	}
	return in.More
}

// From gives values that stand for the arguments from i on.
func (in Inputs) From(i int) []Value { return append(slices.Clone(in.Args.From(i)), in.More) }

// A Script is what a function with a script's code has as its Holds.
type Script interface {
	// Sketch gives a function that skims the code. It serves one skim, and keeps its variables
	// from one round to the next.
	Sketch(r *Realm) func(Inputs) Value
}

// An activation stands for all the calls of one function in a skim.
type activation struct {
	Inputs
	skim   func(Inputs) Value
	result Value
	// round is the last in which it was skimmed, and throws the line of a throw in it.
	round, throws int
}

func (f *Foresight) mayCallScript(fn *Function, script Script, in Inputs) Value {
	a := f.activations[fn]
	if a == nil {
		if a = (&activation{Inputs: Inputs{This: Hole, More: Hole}, skim: script.Sketch(f.r), result: Hole}); f.activations == nil {
			f.activations = map[*Function]*activation{}
		}
		f.activations[fn] = a
	}
	for len(a.Args) < len(in.Args) {
		a.Args = append(a.Args, a.More)
	}
	for i := range a.Args {
		f.MayStore(&a.Args[i], in.At(i))
	}
	f.MayStore(&a.This, in.This)
	if f.MayStore(&a.More, in.More); a.round < f.round {
		before := f.PassedThrow
		a.round, f.PassedThrow = f.round, 0
		f.MayStore(&a.result, a.skim(a.Inputs))
		a.throws, f.PassedThrow = f.PassedThrow, before
	}
	if a.throws != 0 {
		f.PassedThrow = a.throws
	}
	return a.result
}
