package js

// A Placeholder stands for a value that depends on an answer that is not known. Unlike [Unknown],
// it is stored and passed like any value. spec/foresight.md gives the rules.
type Placeholder struct {
	// Key is the call whose answer it depends on.
	Key string
	// region holds the known objects that it may be, or may reach. It is nil for a primitive.
	region *region
	// fresh marks one that is none of those objects, though it may reach them.
	fresh bool
	// answer marks the call's answer itself, or a member of it. template is set for a string.
	answer   bool
	template *template
}

// Kind implements [Instance]. It panics with p, so that code which asks what p is stops there,
// and [Foresight.Guard] catches that.
func (p *Placeholder) Kind() *Kind { panic(p) }

// Trace implements [Holder].
func (p *Placeholder) Trace(t *Tracer) {
	t.Count(sizeOf[Placeholder]())
	if t.Add(p.region); p.template != nil {
		t.Add(p.template.around)
		t.Count(valueSize * len(p.template.holes))
	}
}

// IsPlaceholder reports whether v is a [Placeholder].
func IsPlaceholder(v Value) bool {
	_, ok := v.(*Placeholder)
	return ok
}

// A doubt is how much is no longer known of an object whose identity is. Each includes those before it.
type doubt uint8

const (
	// doubtsPresence means that a property which holds a placeholder may be absent.
	doubtsPresence doubt = iota + 1
	// doubtsKeys means that there may be more properties.
	doubtsKeys
	// doubtsAll means that nothing in it can be read. It is the only doubt of what is no [Object].
	doubtsAll
)

// A note is what foresight knows about an object.
type note struct {
	// region is nil until a placeholder may reach the object. From doubtsKeys on, one does.
	region *region
	doubt  doubt
	// key is the call on whose answer the doubt depends.
	key string
}

// A Depth is how far a built-in looks into a value. Below that, the value may hold placeholders.
type Depth uint8

// The depths. The zero value is safe for any built-in.
const (
	Deeply Depth = iota
	// NotAtAll is for a value that is only stored or passed on.
	NotAtAll
	// AtSurface covers the type, the keys and the length.
	AtSurface
	// AtElements also covers the surface of each element.
	AtElements
	// AtEntryKeys covers that, and the surface of the first element of each element.
	AtEntryKeys
	// AtLists covers the surface of the elements of lists in lists, however deep.
	AtLists
)

// Need gives a placeholder for the first thing that is not known of v, to that depth, or nil.
func (f *Foresight) Need(v Value, depth Depth) *Placeholder {
	if depth == NotAtAll || !isReference(v) {
		return nil
	}
	if p := f.surface(v); p != nil || depth == AtSurface {
		return p
	}
	if o, ok := v.(*Object); ok && o.Stamp == (Stamp{}) || TypeOf(v) == "function" {
		return nil // It is a namespace such as Math, or a function, whose calls are checked.
	}
	list, isList := v.(*Array)
	if !isList || depth != AtElements && depth != AtEntryKeys {
		return f.search(v, isList && depth == AtLists)
	}
	f.r.Work(len(list.Items) >> 2)
	for _, item := range list.Items {
		p := f.Need(item, AtSurface)
		if pair, ok := item.(*Array); p == nil && depth == AtEntryKeys && ok {
			p = f.Need(pair.At(0), AtSurface)
		} else if p == nil && depth == AtEntryKeys {
			p = f.Need(item, Deeply)
		}
		if p != nil {
			return p
		}
	}
	return nil
}

// surface gives a placeholder if v is one, or is in doubt, or reads from something that is.
func (f *Foresight) surface(v Value) (found *Placeholder) {
	switch v := v.(type) {
	case *Placeholder:
		return v
	case *Function:
		return nil
	case *Iterator, *URL:
		f.r.Enter()
		defer f.r.Leave()
		parts(v, func(source Value, _ bool) {
			if found == nil {
				found = f.surface(source)
			}
		})
	}
	if level, cause := f.doubtAndCause(v); level > 0 {
		return &Placeholder{Key: cause}
	}
	return found
}

// search looks at the surface of all that v holds, or only of what its lists hold.
func (f *Foresight) search(v Value, onlyLists bool) (found *Placeholder) {
	seen, queue := map[Value]bool{v: true}, []Value{v}
	visit := func(part Value, _ bool) {
		if found != nil || seen[part] {
			return
		}
		found, seen[part] = f.surface(part), true
		f.r.Alloc(2 * SlotSize)
		if _, isList := part.(*Array); isList || !onlyLists {
			queue = append(queue, part)
		}
	}
	for i := 0; i < len(queue) && found == nil; i++ {
		if _, isFunction := queue[i].(*Function); !isFunction {
			f.r.Work(parts(queue[i], visit) >> 2)
		}
	}
	return found
}

// isReference reports whether v has an identity, or is a placeholder.
func isReference(v Value) bool {
	switch v.(type) {
	case nil, string, float64, bool, undefinedValue:
		return false
	case *Object, *Array, *Function, Instance:
		return true
	}
	return false
}

// parts visits the references that v holds, and counts what it looked at. A hook is a function
// that a mere use of v may call. The kinds that are left out hold only primitives.
func parts(v Value, visit func(part Value, hook bool)) (count int) {
	one := func(part Value, hook bool) {
		if count++; isReference(part) {
			visit(part, hook)
		}
	}
	var properties func(o *Object, hooks bool)
	properties = func(o *Object, hooks bool) {
		for key, part := range o.All() {
			one(part, hooks || IsHook(key))
		}
		if o != nil && o.traits != nil {
			properties(o.traits.hidden, hooks)
		}
	}
	switch v := v.(type) {
	case *Array:
		for _, item := range v.Items {
			one(item, false)
		}
		if classOf(v) != nil {
			one(v.Props, false)
		}
	case *Object:
		properties(v, false)
		if class := v.Class(); class != nil && !class.builtin {
			one(class, false)
		}
	case *accessorObject:
		properties(v.data, false)
		properties(v.getters, true)
		properties(v.setters, true)
	case *Function:
		if properties(v.Props, false); v.Class != nil && !v.builtin {
			one(v.Class.prototype, false)
			properties(v.Class.Methods, false)
			properties(v.Class.Getters, true)
			properties(v.Class.Setters, true)
			properties(v.Class.StaticGetters, true)
			properties(v.Class.StaticSetters, true)
			if parent := v.Class.Parent; parent != nil && !parent.builtin {
				one(parent, false)
			}
		}
	case collection:
		for _, entry := range v.contents().entries {
			one(entry.key, false)
			one(entry.value, false)
		}
	case *Promise:
		one(v.outcome.Value, false)
		properties(v.props, false)
	case *View:
		one(v.buffer, false)
	case *URL:
		if v.params != nil {
			one(v.params, false)
		}
	case *Iterator:
		if v.source != nil {
			one(v.source, false)
		}
		switch holds := v.holds.(type) {
		case *iteratorWalk:
			one(holds.fn.fn, true)
			one(holds.inner, false)
		case []Value:
			for _, source := range holds {
				one(source, false)
			}
		default:
			one(holds, false)
		}
	}
	return count
}

// IsHook reports whether a conversion calls the method with that key.
func IsHook(key string) bool {
	return key == "toString" || key == "valueOf" || key == "toJSON" || key == toPrimitiveKey || key == inspectKey
}
