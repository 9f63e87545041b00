package js

import "slices"

// MayCall skims a call of callee, with or without `new`.
func (f *Foresight) MayCall(callee Value, in Inputs) Value {
	f.r.Work(skimCost)
	f.r.Enter()
	defer f.r.Leave()
	if p, ok := callee.(*Placeholder); ok {
		return f.mayCallAny(f.regionOf(p), in)
	}
	fn, ok := callee.(*Function)
	if !ok {
		return Hole
	}
	if traits := fn.traits; traits != nil {
		return f.mayCallBuiltin(fn.Name, traits, in)
	}
	if fn.Class != nil {
		if rankOf(in.This) == 0 {
			in.This = f.Fresh(fn)
		}
		return f.Join(in.This, f.MayCall(fn.Holds, in))
	}
	switch holds := fn.Holds.(type) {
	case Script:
		return f.mayCallScript(fn, holds, in)
	case *Function: // It is async, or has been given a name.
		return f.Among(f.MayCall(holds, in))
	case []Value: // It is bound.
		first, _ := holds[2].([]Value)
		return f.MayCall(holds[0], Inputs{holds[1], slices.Concat(first, in.Args), in.More})
	case *Promise: // It settles that promise.
		if !holds.resolved {
			f.r.Settle(holds, Settlement{Value: f.Among(in.At(0))})
		} else if p, ok := holds.outcome.Value.(*Placeholder); ok && p.region != nil {
			f.expose(p.region, in.At(0))
		}
		return Undefined
	}
	return f.mayCallBuiltin(fn.Name, &Traits{}, in)
}

// mayCallAny skims a call of each function in g, which may be nil.
func (f *Foresight) mayCallAny(g *region, in Inputs) Value {
	result := Hole
	if g == nil {
		return result
	}
	for _, fn := range g.functions {
		// A built-in that calls what it is given may be given itself.
		if fn.builtin && slices.Contains(f.calling, fn) {
			continue
		}
		f.calling = append(f.calling, fn)
		result = f.Join(result, f.MayCall(fn, in))
		f.calling = f.calling[:len(f.calling)-1]
	}
	return result
}

// MayCallMethod skims a call of in.This[key].
func (f *Foresight) MayCallMethod(key Value, in Inputs) Value {
	this := in.This
	if isHole(this) || IsNullish(this) {
		return Hole
	}
	name, named := f.nameOf(key)
	if named {
		if method, ok := f.peek(this, name); ok && !IsPlaceholder(method) {
			return f.MayCall(method, in)
		} else if ok {
			return f.Join(f.MayCall(method, in), f.mayCallNamesakes(name, in))
		}
	}
	f.MayUse(key)
	f.mayRunHooks(this)
	result := f.mayCallAny(f.regionOf(this), in)
	if named {
		return f.Join(result, f.mayCallNamesakes(name, in))
	}
	// It may be any built-in method at all.
	all := f.Among(append(in.From(0), this)...)
	f.MayUse(all)
	f.apply(change{}, this)
	f.expose(all.region, f.MayCall(all, Inputs{This: all, More: all}))
	return f.Join(result, all)
}

func (f *Foresight) mayCallNamesakes(name string, in Inputs) Value {
	result := Hole
	for _, traits := range Methods(name) {
		result = f.Join(result, f.mayCallBuiltin(name, traits, in))
	}
	return result
}

// mayCallBuiltin skims a call of a built-in, by its traits.
func (f *Foresight) mayCallBuiltin(name string, traits *Traits, in Inputs) Value {
	var data, callbacks []Value
	subject := in.This
	f.metPrototype = f.metPrototype || name == "getPrototypeOf"
	if !slices.Contains(Methods(name), traits) {
		subject = in.At(0)
	} else if data = append(data, subject); traits == TraitsOf(FunctionKind.Methods[name]) {
		callbacks = append(callbacks, subject)
	} else {
		f.apply(change{callsMethod, name}, subject)
		f.mayLook(subject, traits.Looks.This)
	}
	for i := range max(len(in.Args), 2) + 1 {
		f.mayLook(in.At(i), traits.Looks.Arg(i))
		if c := traits.Callback; c != nil && (i == c.At || c.Second && i == c.At+1) {
			callbacks = append(callbacks, in.At(i))
		} else {
			data = append(data, in.At(i))
		}
	}
	gives := traits.Gives
	if traits.Makes != nil && gives != traits.Makes {
		if gives = traits.Makes; traits.Gives != nil {
			gives = oneOf(traits.Gives, traits.Makes)
		}
	}
	var all *Placeholder
	if len(callbacks) > 0 || traits.Changes != 0 || gives == nil || !gives.IsPrimitive() {
		all = f.Among(data...)
	}
	for _, callback := range callbacks {
		f.expose(all.region, f.MayCall(callback, Inputs{This: all, More: all}))
	}
	if traits.Changes == ChangesFirstArgument {
		f.apply(change{}, in.At(0))
	}
	switch {
	case gives == nil:
	case gives.Form == FormUndefined:
		return Undefined
	case gives.Form == FormSubject && rankOf(subject) > 0:
		return subject
	case gives.IsPrimitive():
		return f.Primitive()
	default:
		all.fresh = gives.IsNew()
	}
	return all
}

func (f *Foresight) mayLook(v Value, depth Depth) {
	if _, isFunction := v.(*Function); depth != NotAtAll && !isFunction {
		f.MayUse(v)
	}
}
