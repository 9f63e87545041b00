package js

import "slices"

// A region is a set of known objects that some placeholders may be or reach. It holds all that its
// objects hold. Regions that share an object are merged, so no object is walked twice.
type region struct {
	// parent is set once it has been merged into another.
	parent  *region
	members []Value
	// functions, hooks and pending list those members that a call, any use, or a wait may concern.
	functions, hooks []*Function
	pending          []*Promise
	// buffers lists those that a change to a new view may reach.
	buffers []*ArrayBuffer
	// applied counts, for each change, the members that have had it.
	applied map[change]int
	// written marks one in which something may have been stored through a placeholder.
	written bool
	// round is that of the skim that made it.
	round int
}

// A change is what was done to a placeholder, and so perhaps to each member of its region.
type change struct {
	kind changeKind
	name string
}

type changeKind uint8

const (
	changesAnything changeKind = iota
	changesProperty
	callsMethod
	consumes
)

func (g *region) root() *region {
	for g.parent != nil {
		if g.parent.parent != nil {
			g.parent = g.parent.parent
		}
		g = g.parent
	}
	return g
}

func (g *region) Trace(t *Tracer) {
	t.Count(sizeOf[region]() + 8*(len(g.functions)+len(g.hooks)+len(g.pending)+len(g.buffers)) + 2*SlotSize*len(g.applied))
	t.Add(g.parent)
	t.Values(g.members)
}

func (f *Foresight) newRegion() *region {
	f.r.Alloc(sizeOf[region]())
	return &region{round: f.round}
}

func (f *Foresight) merge(a, b *region) {
	if a, b = a.root(), b.root(); a == b {
		return
	}
	// Nothing that the skim has been through can have used a region of this round before it was filled.
	f.changed = f.changed || a.round < f.round && b.round < f.round
	if len(a.members) < len(b.members) {
		a, b = b, a
	}
	f.r.Alloc(SlotSize * len(b.members))
	a.members, a.pending = append(a.members, b.members...), append(a.pending, b.pending...)
	a.functions, a.hooks = append(a.functions, b.functions...), append(a.hooks, b.hooks...)
	a.buffers = append(a.buffers, b.buffers...)
	a.written = a.written || b.written
	a.round, *b = min(a.round, b.round), region{parent: a}
}

func (f *Foresight) noteOn(v Value) *note {
	n := f.notes[v]
	if n == nil {
		f.r.Alloc(noteSize)
		n = &note{}
		f.notes[v] = n
	}
	return n
}

const noteSize = 96

// expose adds v, and all that it holds, to g.
func (f *Foresight) expose(g *region, v Value) {
	if !isReference(v) {
		return
	}
	for stack := []Value{v}; len(stack) > 0; {
		v, stack, g = stack[len(stack)-1], stack[:len(stack)-1], g.root()
		if p, ok := v.(*Placeholder); ok {
			if p.region != nil {
				f.merge(g, p.region)
			}
			continue
		}
		n := f.noteOn(v)
		if n.region != nil {
			f.merge(g, n.region)
			continue
		}
		n.region, g.members, f.changed = g, append(g.members, v), true
		switch v := v.(type) {
		case *Function:
			g.functions = append(g.functions, v)
		case *ArrayBuffer:
			g.buffers = append(g.buffers, v)
		case *Array:
			for _, property := range v.Props.All() {
				if isReference(property) {
					stack = append(stack, property)
				}
			}
		case *Promise:
			if !v.settled {
				g.pending = append(g.pending, v)
				v.reactions = append(v.reactions, task{react: func(end Settlement) { f.expose(n.region, end.Value) }})
			}
		}
		f.r.Work(parts(v, func(part Value, hook bool) {
			if fn, ok := part.(*Function); ok && hook {
				g.hooks = append(g.hooks, fn)
			}
			stack = append(stack, part)
		}))
	}
}

// regionOf gives the region of v, and makes one if v is an object that has none. A primitive has none.
func (f *Foresight) regionOf(v Value) *region {
	if p, ok := v.(*Placeholder); ok && p.region != nil {
		return p.region.root()
	} else if ok || !isReference(v) {
		return nil
	}
	n := f.noteOn(v)
	if n.region == nil {
		f.expose(f.newRegion(), v)
	}
	return n.region.root()
}

// Stored must follow each store of values in a known object, so that its region holds them too.
func (f *Foresight) Stored(object Value, values ...Value) {
	if !isReference(object) {
		return
	}
	if n := f.notes[object]; n != nil && n.region != nil {
		for _, v := range values {
			f.expose(n.region, v)
		}
	}
}

// doubt records that the known object v may have changed.
func (f *Foresight) doubt(v Value, level doubt) {
	switch v := v.(type) {
	case *Object:
		if v.Lock == Frozen {
			return
		}
	case *Function:
		if v.builtin {
			return
		}
	case *Iterator:
		for ; v.source != nil; v = v.source {
			f.raise(v.source, doubtsAll)
		}
		level = doubtsAll
	case *URL:
		if level = doubtsAll; v.params != nil {
			f.raise(v.params, level)
		}
	default:
		level = doubtsAll
	}
	f.raise(storageOf(v), level)
}

func (f *Foresight) raise(v Value, level doubt) {
	n := f.noteOn(v)
	if n.doubt >= level {
		return
	}
	if n.doubt == 0 {
		n.key = f.cause
	}
	if n.doubt, f.changed = level, true; level >= doubtsKeys {
		f.regionOf(v)
	}
}

func (f *Foresight) doubtOf(v Value) doubt {
	level, _ := f.doubtAndCause(v)
	return level
}

// doubtAndCause also gives the key of the call that the doubt depends on. An object whose prototype
// is in doubt may have any property besides its own.
func (f *Foresight) doubtAndCause(v Value) (level doubt, cause string) {
	if !isReference(v) {
		return 0, ""
	}
	if n := f.notes[storageOf(v)]; n != nil {
		level, cause = n.doubt, n.key
	}
	for class := classOf(v); class != nil && level < doubtsKeys; class = class.parent() {
		n := f.notes[class.Class.prototype]
		if (n == nil || n.doubt == 0) && (f.metPrototype || class.Class.callable) {
			n = f.notes[class]
		}
		if n == nil || n.doubt == 0 {
			continue
		}
		if _, ok := v.(*Object); ok {
			return doubtsKeys, n.key
		}
		return doubtsAll, n.key
	}
	return level, cause
}

// apply makes a change to v, or to every object that v may be.
func (f *Foresight) apply(c change, v Value) {
	p, ok := v.(*Placeholder)
	if !ok && isReference(v) {
		f.applyTo(c, v)
	}
	if !ok || p.region == nil {
		return
	}
	g := p.region.root()
	if len(g.buffers) > 0 && c.reachesBytes() { // Even if p is new, it may be a view of any of them.
		f.r.Work(len(g.buffers))
		for _, b := range g.buffers {
			f.doubt(b, doubtsAll)
		}
	}
	if c.kind != consumes {
		if g.written = g.written || c.kind != callsMethod || IsMutator(c.name); p.fresh {
			return
		}
	}
	members := g.members[g.applied[c]:]
	if len(members) == 0 {
		return
	}
	if g.applied == nil {
		g.applied = map[change]int{}
	}
	g.applied[c] = len(g.members)
	f.r.Work(len(members))
	for _, member := range members {
		f.applyTo(c, member)
	}
}

// reachesBytes reports whether c, if it is made to a view, may change its bytes.
func (c change) reachesBytes() bool {
	changes := func(kind *Kind) bool {
		traits := TraitsOf(kind.Methods[c.name])
		return traits != nil && traits.Changes == ChangesReceiver
	}
	_, isIndex := arrayIndex(c.name)
	return c.kind == changesAnything || c.kind == changesProperty && isIndex || c.kind == callsMethod && (changes(bufferKind) || changes(dataViewKind))
}

func (f *Foresight) applyTo(c change, v Value) {
	changes := true
	switch re, isRegExp := v.(*RegExp); {
	case c.kind == changesAnything:
	case c.kind == changesProperty:
		f.maySetProperty(v, c.name, &Placeholder{Key: f.cause, region: f.regionOf(v)}, true)
		return
	case isRegExp && c.kind == consumes:
		changes = re.pattern.sticky || re.lastIndex != Int(0)
	case isRegExp:
		changes = re.pattern.sticky || re.pattern.global && regExpKind.Methods[c.name] != nil
	case c.kind == consumes:
		_, changes = v.(*Iterator)
	default:
		traits := TraitsOf(KindOf(v).Methods[c.name])
		changes = traits != nil && traits.Changes == ChangesReceiver
	}
	if changes {
		f.doubt(v, doubtsAll)
	}
}

// await gives a promise of p that waits for every promise that p may be or hold.
func (f *Foresight) await(p *Placeholder) *Promise {
	r, g := f.r, f.regionOf(p)
	defer r.Release(r.Hold(p))
	done := hold(r, r.NewPromise())
	if g == nil || len(g.members) == 0 || p.isAnswer() {
		r.Settle(done, Settlement{Value: p})
		return done
	}
	inside := Settlement{Value: &Placeholder{Key: p.Key, region: g}}
	if g.pending = slices.DeleteFunc(g.pending, func(promise *Promise) bool { return promise.settled }); len(g.pending) == 0 {
		r.Settle(done, inside)
		return done
	}
	pending := hold(r, r.NewArray(nil))
	for _, promise := range g.pending {
		pending.Push(r, promise)
	}
	r.Then(r.Combine(AllSettled, pending), []Value{done, p}, func(Settlement) { r.Settle(done, inside) })
	return done
}
