package js

// This file says what each kind of value holds. A new kind is no [Instance] until it has its method.

// Trace implements [Holder].
func (o *Object) Trace(t *Tracer) {
	t.Count(sizeOf[Object]())
	t.Add(o.shape)
	t.Values(o.values)
	if o.traits != nil {
		t.Count(sizeOf[traits]())
		t.Add(o.traits.class)
		t.Add(o.traits.hidden)
		t.Add(o.traits.prototypeOf)
		t.Count(4 * SlotSize * len(o.traits.attributes))
		t.text(o.traits.call)
		t.source(o.traits.source)
	}
}

// Trace implements [Holder].
func (s *Shape) Trace(t *Tracer) {
	const indexEntrySize = 48
	if !s.cached {
		t.Count(sizeOf[Shape]() + indexEntrySize*len(s.index))
		t.keys(s.keys)
	}
}

// Trace implements [Holder].
func (a *Array) Trace(t *Tracer) {
	t.Count(sizeOf[Array]())
	t.Values(a.Items)
	t.Add(a.Props)
	t.source(a.source)
}

// Trace implements [Holder].
func (fn *Function) Trace(t *Tracer) {
	if fn.builtin {
		return
	}
	t.Count(FunctionSize)
	t.text(fn.Name)
	t.Add(fn.Holds)
	t.Add(fn.Props)
	if c := fn.Class; c != nil {
		t.Add([]Value{c.Parent, c.Methods, c.Getters, c.Setters, c.StaticGetters, c.StaticSetters, c.prototype})
	}
}

// Trace implements [Holder].
func (p *Promise) Trace(t *Tracer) {
	t.Count(sizeOf[Promise]())
	t.Add(p.outcome.Value)
	t.Add(p.props)
	t.tasks(p.reactions)
}

func (t *Tracer) tasks(tasks []task) {
	const closureSize = 64
	t.Count(sizeOf[task]()*cap(tasks) + closureSize*len(tasks))
	for _, task := range tasks {
		t.Add(task.holds)
		t.Add(task.outcome.Value)
	}
}

// Trace implements [Holder].
func (it *Iterator) Trace(t *Tracer) {
	t.Count(iteratorSize)
	t.Add(it.holds)
	t.Add(it.source)
}

func (w *iteratorWalk) Trace(t *Tracer) {
	t.Add(w.it)
	t.Add(w.fn)
	t.Add(w.inner)
}

func (c *callback) Trace(t *Tracer) {
	t.Count(sizeOf[callback]())
	t.Add(c.fn)
	t.Add(c.this)
	for _, v := range c.slots {
		t.Add(v)
	}
}

func (table *hashTable) Trace(t *Tracer) {
	t.Count(sizeOf[hashTable]() + sizeOf[hashEntry]()*cap(table.entries) + 4*cap(table.buckets))
	for i := range table.entries {
		t.Add(table.entries[i].key)
		t.Add(table.entries[i].value)
	}
}

// Trace implements [Holder].
func (re *RegExp) Trace(t *Tracer) {
	t.Count(sizeOf[RegExp]())
	t.Add(re.lastIndex)
	if len(re.pattern.source) > maxCachedPattern {
		t.text(re.pattern.source)
	}
	if key := [2]string{re.pattern.source, re.pattern.flags}; !t.patterns[key] {
		t.patterns[key] = true
		t.Count(patternSize(re.pattern.source))
	}
}

func (s subject) Trace(t *Tracer) {
	t.text(s.text)
	t.decoded(&s)
}

// Trace implements [Holder].
func (u *URL) Trace(t *Tracer) {
	t.Count(urlSize + 3*u.length)
	t.Add(u.params)
}

// Trace implements [Holder].
func (q *SearchParams) Trace(t *Tracer) {
	t.Count(sizeOf[SearchParams]() + sizeOf[queryPair]()*cap(q.pairs))
	for _, pair := range q.pairs {
		t.text(pair.name)
		t.text(pair.value)
	}
}

// Trace implements [Holder].
func (v *View) Trace(t *Tracer) {
	t.Count(sizeOf[View]())
	t.Add(v.buffer)
}

// Trace implements [Holder].
func (b *ArrayBuffer) Trace(t *Tracer) { t.Count(sizeOf[ArrayBuffer]() + len(b.data)) }

// Trace implements [Holder].
func (b *BigInt) Trace(t *Tracer) { t.Count(sizeOf[BigInt]() + valueSize + b.n.BitLen()/8) }

func (*hasher) Trace(t *Tracer)      { t.Count(hasherSize) }
func (k *cryptoKey) Trace(t *Tracer) { t.Count(sizeOf[cryptoKey]() + len(k.secret)) }

// Trace implements [Holder].
func (n *Exact) Trace(t *Tracer) {
	t.Count(sizeOf[Exact]())
	t.text(n.Digits)
}

func (o *accessorObject) Trace(t *Tracer) { t.Add([]Value{o.data, o.getters, o.setters}) }

func (o *intlObject) Trace(t *Tracer) {
	t.Count(formatterSize)
	t.Add(o.bound)
}

func (*intlLocale) Trace(t *Tracer) { t.Count(formatterSize) }

func (s *segments) Trace(t *Tracer) {
	t.Count(sizeOf[segments]() + 16*len(s.ends))
	t.text(s.text)
}

// Trace implements [Holder].
func (*Date) Trace(t *Tracer)        { t.Count(sizeOf[Date]()) }
func (*textEncoder) Trace(t *Tracer) { t.Count(sizeOf[textEncoder]()) }
func (*textDecoder) Trace(t *Tracer) { t.Count(sizeOf[textDecoder]()) }

// The rest are what built-ins work with.

func (c *cloner) Trace(t *Tracer) {
	t.Count(3 * SlotSize * len(c.copies))
	for original, clone := range c.copies {
		t.Add(original)
		t.Add(clone)
	}
}

func (b *textBuilder) Trace(t *Tracer) { t.Count(cap(b.text)) }

func (e *jsonEncoder) Trace(t *Tracer) {
	e.textBuilder.Trace(t)
	t.Add(e.allowed)
	for _, m := range e.open {
		t.Add(m.value)
	}
}

func (w *replacer) Trace(t *Tracer) {
	w.out.Trace(t)
	w.subject.Trace(t)
	t.Count(8 * cap(w.found))
}

func (list keyedList) Trace(t *Tracer) {
	t.Count(sizeOf[keyed]() * len(list))
	for i := range list {
		t.text(list[i].key)
	}
}

func (s *snapshotReader) Trace(t *Tracer) { t.Values(s.objects) }
