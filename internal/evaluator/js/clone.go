package js

import "slices"

func init() {
	globalFunction("structuredClone", gives(result(FormCopy)), func(r *Realm, args Args) Value {
		if len(args) == 0 {
			panic(r.TypeError(`The "value" argument must be specified`))
		}
		if options := args.At(1); IsObject(options) && !IsUndefined(r.Get(options, "transfer")) && r.lengthOf(r.Get(options, "transfer")) > 0 {
			panic(r.Unsupported("structuredClone cannot transfer; leave the option out"))
		}
		c := hold(r, &cloner{r: r, copies: map[Value]Value{}})
		return c.clone(args[0])
	})
}

type cloner struct {
	r *Realm
	// copies maps each object met so far to its copy, so that sharing and cycles carry over.
	copies map[Value]Value
}

func (c *cloner) clone(v Value) Value {
	if c.r.Work(1); !IsObject(v) && !isSymbol(v) || isHole(v) {
		return v
	}
	if _, ok := c.copies[v]; !ok {
		c.r.Alloc(3 * SlotSize)
		c.r.Enter()
		c.copy(v)
		c.r.Leave()
	}
	return c.copies[v]
}

// copy notes v's copy before it fills it.
func (c *cloner) copy(v Value) {
	r := c.r
	r.checkUntagged(v, "structuredClone")
	switch v := v.(type) {
	case *Array:
		c.copyArray(v)
	case *Object:
		if r.isNativeError(v) {
			c.copyError(v)
		} else {
			c.copyObject(v)
		}
	case *accessorObject:
		c.copyObject(v)
	case *Map:
		c.copyEntries(v, r.newMap())
	case *Set:
		c.copyEntries(v, r.newSet())
	case *Date:
		c.copies[v] = r.NewDate(v.ms)
	case *RegExp:
		c.copies[v] = r.NewRegExp(v.pattern)
	case *ArrayBuffer:
		c.copies[v] = r.newBytes(uint8ArrayKind, Seal(v.data)).buffer
	case *View:
		kind := v.kind
		if kind == bufferKind {
			kind = uint8ArrayKind
		}
		c.copies[v] = c.clone(v.buffer).(*ArrayBuffer).view(r, kind, v.element, v.offset, len(v.data))
	case *Function, *Promise, *Iterator, *weakMap, *weakSet, Symbol:
		panic(r.Errorf("DataCloneError", "%s could not be cloned.", r.Brief(v)))
	default:
		panic(r.Unsupported("a %s cannot be cloned here; make a new one", KindOf(v).Name))
	}
}

func (c *cloner) copyArray(from *Array) {
	a := c.r.copyOf(from.Items)
	c.copies[from] = a
	for i, item := range a.Items {
		a.Items[i] = c.clone(item)
	}
	if from.Props != nil {
		a.Props = c.clone(from.Props).(*Object)
	}
}

func (c *cloner) copyObject(from Value) {
	o := c.r.NewObject()
	c.copies[from] = o
	o.CopyProperties(c.r, from)
	o.traits = nil // It would hold the symbols.
	for i, item := range o.values {
		o.values[i] = c.clone(item)
	}
}

func (c *cloner) copyEntries(from, to collection) {
	c.copies[from] = to
	for key, value := range from.contents().all(c.r) {
		to.contents().put(c.r, c.clone(key), c.clone(value))
	}
}

// copyError keeps only the standard kind, the message, the stack and the cause.
func (c *cloner) copyError(from *Object) {
	r, name := c.r, c.r.ToString(c.r.Get(from, "name"))
	if !slices.Contains([]string{"EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"}, name) {
		name = "Error"
	}
	e := r.NewInstance(globals[name].(*Function))
	c.copies[from] = e
	for _, key := range []string{"stack", "message", "cause"} {
		if v, ok := r.own(from, key); ok {
			e.Hide(r, key, c.clone(v))
		}
	}
}
