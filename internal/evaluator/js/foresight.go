package js

// A Foresight carries out a realm's operations once its values may be, or hold, placeholders. What
// is known it does as the realm would, and what is not it skims.
type Foresight struct {
	// PassedThrow is the line of a throw that was skimmed, until whoever could have caught it clears it.
	PassedThrow int

	r     *Realm
	notes map[Value]*note
	// caller describes the Go code that is running, on behalf of which functions are called.
	caller caller
	// metPrototype is set once a skim has asked for a prototype. A doubt of a class may then be one of that.
	metPrototype bool

	// The rest is for a skim. cause is the key that it gives to the placeholders that it makes.
	cause       string
	round       int
	changed     bool
	thrown      Value
	activations map[*Function]*activation
	calling     []*Function
}

// A caller says what a built-in or an operator relies on when it has called a function.
type caller struct {
	// returned is how far it looks into the function's value.
	returned Depth
	// subjects is what it goes on reading, and the function may have put in doubt.
	subjects [2]Value
}

// Placeholder gives one for the answer of a call. From then on, the realm has a [Realm.Foresight].
func (r *Realm) Placeholder(key string) *Placeholder {
	if r.Foresight == nil {
		r.Foresight = &Foresight{r: r, notes: map[Value]*note{}, caller: caller{returned: NotAtAll}}
	}
	return &Placeholder{Key: key, region: r.Foresight.newRegion(), fresh: true, answer: true}
}

// Trace implements [Holder].
func (f *Foresight) Trace(t *Tracer) {
	t.Count(noteSize * len(f.notes))
	for v, n := range f.notes {
		t.Add(v)
		t.Add(n.region)
	}
}

// Guard runs Go code that knows nothing of placeholders. It gives that code's value, or else the
// placeholder that stopped it. returned is how far the code looks into what functions give it.
func (f *Foresight) Guard(returned Depth, body func() Value) (Value, *Placeholder) {
	return f.guard(caller{returned: returned}, body)
}

func (f *Foresight) guard(c caller, body func() Value) (Value, *Placeholder) {
	r := f.r
	outer, depth, mark, line := f.caller, r.depth, r.Mark(), r.Line
	f.caller = c
	v, panicked := catch(body)
	f.caller = outer
	stopped, _ := panicked.(*Placeholder)
	if stopped != nil {
		r.depth, r.Line = depth, line
		r.Release(mark)
	} else if panicked != nil {
		// From a deferred call, each level would walk the stack of all those inside it again.
		panic(panicked)
	}
	return v, stopped
}

func catch(body func() Value) (v Value, panicked any) {
	defer func() { panicked = recover() }()
	return body(), nil
}

// callBack calls fn for Go code, and stops that code unless it can go on with what is then known.
func (f *Foresight) callBack(fn *Function, this Value, args Args) Value {
	c, result := f.caller, f.Call(fn, this, args)
	for _, p := range [...]*Placeholder{f.Need(result, c.returned), f.Need(c.subjects[0], AtSurface), f.Need(c.subjects[1], AtSurface)} {
		if p != nil {
			panic(p)
		}
	}
	return result
}

// Call calls fn.
func (f *Foresight) Call(fn *Function, this Value, args Args) Value {
	return f.invoke(fn, this, args, func() Value { return fn.Call(f.r, this, args) })
}

// New is [Realm.New].
func (f *Foresight) New(fn *Function, args Args) Value {
	return f.invoke(fn, Undefined, args, func() Value { return f.r.New(fn, args) })
}

func (f *Foresight) invoke(fn *Function, this Value, args Args, call func() Value) (result Value) {
	traits, looks := fn.traits, Looks{}
	switch fn.Holds.(type) {
	case Script, *Function, []Value, *Promise: // These only hand their arguments on.
		looks = handsOn
	}
	if traits != nil {
		looks = traits.Looks
	}
	p := f.Need(this, looks.This)
	if p == nil {
		p = f.NeedArguments(args, looks)
	}
	if p == nil {
		result, p = f.guard(looks.caller(this, args), call)
	} else if text := f.spell(fn, this, args); text != nil {
		return text
	}
	if p != nil {
		return f.Skim(p, func() Value { return f.MayCall(fn, Inputs{this, args, Undefined}) })
	}
	switch {
	case traits == nil:
	case traits.Changes == ChangesReceiver:
		f.Stored(this, args...)
	case traits.Changes == ChangesFirstArgument:
		if f.Stored(args.At(0), args...); isReference(args.At(0)) {
			if n := f.notes[args[0]]; n != nil && n.region != nil {
				clear(n.region.root().applied)
			}
		}
	}
	return result
}

// NeedArguments is [Foresight.Need] for the arguments of a call.
func (f *Foresight) NeedArguments(args Args, looks Looks) *Placeholder {
	for i, arg := range args {
		if p := f.Need(arg, looks.Arg(i)); p != nil {
			return p
		}
	}
	return nil
}

func (l Looks) caller(this Value, args Args) caller {
	c := caller{returned: l.Returned}
	if l.This != NotAtAll {
		c.subjects[0] = this
	}
	if l.Arg(0) != NotAtAll {
		c.subjects[1] = args.At(0)
	}
	for _, subject := range c.subjects {
		// An iterator's helpers call functions of their own, and test what those give.
		if it, ok := subject.(*Iterator); ok && it.source != nil && c.returned == NotAtAll {
			c.returned = AtSurface
		}
	}
	return c
}

// Operate runs an operator that gives a primitive, and looks at the surface of its operands.
func (f *Foresight) Operate(operate func() Value, operands ...Value) (result Value) {
	p := f.NeedArguments(operands, Looks{Args: []Depth{AtSurface}})
	if p == nil {
		if result, p = f.Guard(AtSurface, operate); p == nil {
			return result
		}
	}
	return f.Skim(p, func() Value {
		f.MayUse(operands...)
		return Hole
	})
}

// Key gives a primitive or a placeholder, for a value that is used as a property's name.
func (f *Foresight) Key(v Value) Value {
	if isReference(v) {
		return f.Text(v)
	}
	return v
}

// Get is [Realm.Index], for a key from [Foresight.Key].
func (f *Foresight) Get(v, key Value) (result Value) {
	p, _ := v.(*Placeholder)
	if p != nil && p.isAnswer() && !IsPlaceholder(key) {
		return &Placeholder{Key: p.Key, region: p.region, fresh: true, answer: true}
	}
	if p != nil && p.template != nil && key == "concat" {
		return StringKind.Methods["concat"]
	}
	if p == nil {
		p, _ = key.(*Placeholder)
	}
	if level, cause := f.doubtAndCause(v); p == nil && level >= doubtsKeys {
		if found, ok := f.peek(v, f.r.ToKey(key)); ok {
			return found
		}
		p = &Placeholder{Key: cause}
	} else if u, ok := v.(*URL); ok && p == nil {
		p = f.surface(u)
	}
	if p == nil {
		if result, p = f.Guard(NotAtAll, func() Value { return f.r.Index(v, key) }); p == nil {
			f.Stored(v, result) // A getter may have made it just now.
			return result
		}
	}
	return f.Skim(p, func() Value { return f.MayGet(v, key) })
}

// Set is [Realm.SetIndex], for a key from [Foresight.Key].
func (f *Foresight) Set(v, key, item Value) bool {
	return f.change(v, key, item, false, func() Value { return f.r.SetIndex(v, key, item) })
}

// Delete is [Realm.Delete], for a key from [Foresight.Key].
func (f *Foresight) Delete(v, key Value) bool {
	return f.change(v, key, Undefined, true, func() Value { return f.r.Delete(v, f.r.ToKey(key)) })
}

func (f *Foresight) change(v, key, item Value, deletes bool, do func() Value) bool {
	p, _ := v.(*Placeholder)
	if p == nil {
		p, _ = key.(*Placeholder)
	}
	if p == nil && f.doubtOf(v) == doubtsAll {
		p = f.surface(v)
	}
	if p == nil {
		var done Value
		if done, p = f.Guard(AtSurface, do); p == nil {
			if isReference(v) && f.notes[v] != nil && f.notes[v].region != nil {
				f.Stored(v, item)
				delete(f.regionOf(v).applied, change{changesProperty, f.r.ToKey(key)})
			}
			return done == true
		}
	}
	f.Skim(p, func() Value {
		f.mayChange(v, key, item, deletes)
		return Hole
	})
	return true
}

// Next steps a cursor over source. It gives a placeholder instead, if the rest is not known.
func (f *Foresight) Next(source Value, next Cursor) (element Value, more bool, rest *Placeholder) {
	if rest = f.Need(source, AtSurface); rest != nil {
		return nil, false, rest
	}
	element, rest = f.Guard(AtSurface, func() (v Value) {
		v, more = next()
		return v
	})
	return element, more, rest
}

// Extend is [Array.Extend]. It gives nil, or a placeholder for each of the elements that it could not add.
func (f *Foresight) Extend(a *Array, source Value) Value {
	p := f.Need(source, AtSurface)
	if p == nil {
		if _, p = f.Guard(AtSurface, func() Value { a.Extend(f.r, source); return nil }); p == nil {
			return nil
		}
	}
	return f.Skim(p, func() Value {
		f.MayUse(source)
		return f.Inside(source)
	})
}

// Define is [Object.Put], for a key from [Foresight.Key].
func (f *Foresight) Define(o *Object, key, v Value) {
	if p, ok := key.(*Placeholder); ok {
		f.Skim(p, func() Value { return f.mayDefine(o, v) })
		return
	}
	o.Put(f.r, f.r.ToKey(key), v)
	f.Stored(o, v)
}

// mayDefine skims the definition of any number of properties as v.
func (f *Foresight) mayDefine(o *Object, v Value) Value {
	f.r.Work(len(o.values))
	for i := range o.values {
		f.MayStore(&o.values[i], v)
	}
	f.doubt(o, doubtsKeys)
	f.Stored(o, v)
	return Hole
}

// Merge is [Object.CopyProperties].
func (f *Foresight) Merge(o *Object, source Value) {
	p, level := f.Need(source, AtSurface), f.doubtOf(source)
	if p == nil {
		_, p = f.Guard(NotAtAll, func() Value { o.CopyProperties(f.r, source); return nil })
		f.Stored(o, source)
	}
	if p == nil {
		return
	}
	if level != doubtsPresence {
		f.Skim(p, func() Value { return f.mayDefine(o, f.MayGet(source, p)) })
	}
	if level == 0 || level == doubtsAll {
		return
	}
	for _, key := range f.r.CopiedKeys(source) {
		v, _ := source.(*Object).Own(key)
		if !IsPlaceholder(v) {
			f.Define(o, keyValue(key), v)
			continue
		}
		f.Skim(p, func() Value {
			f.maySetProperty(o, key, v, true)
			return Hole
		})
	}
}
