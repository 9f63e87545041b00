package js

import (
	"cmp"
	"iter"
	"slices"
	"sync/atomic"
)

// A Shape is an ordered list of keys. Objects with the same keys share one until they add or
// remove a key.
type Shape struct {
	keys []string
	// index is nil while a scan of keys is quicker.
	index map[string]int32
	// id is set for a shape that is shared, and so must be copied before it changes. No two have the same.
	id uint64
	// numeric marks a shape with a key that is an array index, since those are listed first.
	numeric bool
	// cached marks a shape from a cache of all realms, which is not counted as any one's memory.
	cached  bool
	deleted int32
}

const scanLimit = 12

var (
	shapeCount atomic.Uint64
	emptyShape = NewShape(nil)
)

// NewShape gives a shape that any number of objects and realms may share. A key that is repeated
// keeps its first place.
func NewShape(keys []string) *Shape {
	s := &Shape{keys: make([]string, 0, len(keys)), id: shapeCount.Add(1)}
	for _, key := range keys {
		if s.find(key) < 0 {
			s.add(key)
		}
	}
	return s
}

// Keys gives the keys of a shared shape, in the order in which they were given.
func (s *Shape) Keys() []string { return s.keys }

func (s *Shape) find(key string) int {
	if s.index != nil {
		if i, ok := s.index[key]; ok {
			return int(i)
		}
		return -1
	}
	for i, k := range s.keys {
		if len(k) == len(key) && (key == "" || k[0] == key[0]) && k == key {
			return i
		}
	}
	return -1
}

func (s *Shape) add(key string) {
	if _, ok := arrayIndex(key); ok {
		s.numeric = true
	}
	s.keys = append(s.keys, key)
	switch {
	case s.index != nil:
		s.index[key] = int32(len(s.keys) - 1)
	case len(s.keys) > scanLimit:
		s.index = make(map[string]int32, 2*len(s.keys))
		for i, k := range s.keys {
			s.index[k] = int32(i)
		}
	}
}

// arrayIndex reads key as the canonical text of an array index.
func arrayIndex(key string) (int, bool) {
	if key == "" || len(key) > 10 || key[0] == '0' && len(key) > 1 {
		return 0, false
	}
	n := 0
	for i := range len(key) {
		digit := key[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int(digit)
	}
	return n, n < 1<<32-1
}

// A Lock is how far Object.freeze and its kin have closed a value.
type Lock uint8

// Each lock includes the ones before it.
const (
	Open Lock = iota
	NotExtensible
	Sealed
	Frozen
)

// An Object is a plain object, an error, or an instance of a script's class.
type Object struct {
	shape *Shape
	// values runs beside shape.keys. A deleted key holds Hole.
	values []Value
	// traits is nil for a plain object.
	traits *traits
	Stamp
	Lock Lock
}

// traits holds what few objects have.
type traits struct {
	class *Function
	// hidden holds own properties that are not enumerable.
	hidden *Object
	// bare marks an object with no prototype.
	bare bool
	// line is where an error was made, and call is the key of the call that it reports.
	line int
	call string
	// source is the text that the object was read from, or nil.
	source *string
	// partial is the name of a namespace that has more members in Node.
	partial string
	// attributes is for the properties that have any, and prototypeOf is set for a prototype.
	attributes  map[string]attribute
	prototypeOf *Function
}

// ownTraits gives the traits of o, for a change.
func (o *Object) ownTraits() *traits {
	if o.traits == nil {
		o.traits = &traits{}
	}
	return o.traits
}

// isBare reports whether o, which may be nil, inherits nothing.
func (o *Object) isBare() bool { return o != nil && o.traits != nil && o.traits.bare }

// isShared reports whether o is a built-in, such as console, which all realms have in common.
func (o *Object) isShared() bool { return o.Lock == Frozen && o.Stamp == Stamp{} }

const objectSize = 56

// NewObject gives an empty object.
func (r *Realm) NewObject() *Object { return r.NewObjectOf(emptyShape, nil) }

// NewObjectOf gives an object with one of values for each key of shape. It copies the slice.
func (r *Realm) NewObjectOf(shape *Shape, values []Value) (o *Object) {
	r.Alloc(objectSize + SlotSize*len(values))
	switch n := len(values); {
	case n == 0 || n > 8:
		o = &Object{values: make([]Value, n)}
	case n <= 2:
		o = withSlots(func(s *[2]Value) []Value { return s[:n] })
	case n <= 4:
		o = withSlots(func(s *[4]Value) []Value { return s[:n] })
	case n <= 6:
		o = withSlots(func(s *[6]Value) []Value { return s[:n] })
	default:
		o = withSlots(func(s *[8]Value) []Value { return s[:n] })
	}
	o.shape, o.Stamp = shape, r.Stamp()
	copy(o.values, values)
	return o
}

// withSlots allocates an object and its values in one piece, which is quicker to make and to read.
func withSlots[A any](slice func(*A) []Value) *Object {
	both := new(struct {
		Object
		slots A
	})
	both.values = slice(&both.slots)
	return &both.Object
}

// NewBareObject gives an empty object that inherits nothing, as Object.create(null) does.
func (r *Realm) NewBareObject() *Object {
	o := r.NewObject()
	o.traits = &traits{bare: true}
	return o
}

// NewInstance gives an empty instance of a class.
func (r *Realm) NewInstance(class *Function) *Object {
	r.Alloc(objectSize)
	o := r.NewObject()
	o.traits = &traits{class: class}
	return o
}

// Class gives the class that o is an instance of, or nil.
func (o *Object) Class() *Function {
	if o.traits == nil {
		return nil
	}
	return o.traits.class
}

// Own gives an own, enumerable property. o may be nil.
func (o *Object) Own(key string) (Value, bool) {
	if o != nil {
		if i := o.shape.find(key); i >= 0 {
			return o.values[i], true
		}
		if o.traits != nil && isSymbolKey(key) {
			return o.traits.hidden.Own(key)
		}
	}
	return Undefined, false
}

// member gives an own property, enumerable or not. o may be nil.
func (o *Object) member(key string) (Value, bool) {
	found, ok := o.Own(key)
	if !ok && o != nil && o.traits != nil {
		return o.traits.hidden.Own(key)
	}
	return found, ok
}

// A Property is a key that one place in a script reads. It remembers where it last found the key.
// Realms may share it.
type Property struct {
	Key string
	// found holds a shape's id, and in its low byte the key's slot there.
	found atomic.Uint64
}

// Of is [Object.Own] for the property's key.
func (p *Property) Of(o *Object) (Value, bool) {
	if found := p.found.Load(); found>>8 == o.shape.id && found != 0 {
		return o.values[uint8(found)], true
	}
	i := o.shape.find(p.Key)
	if i < 0 {
		return Undefined, false
	}
	if o.shape.id != 0 && i < 1<<8 {
		p.found.Store(o.shape.id<<8 | uint64(i))
	}
	return o.values[i], true
}

// Len counts the own, enumerable properties.
func (o *Object) Len() int { return len(o.values) - int(o.shape.deleted) }

// Put defines an own, enumerable property, with no regard for locks, setters or purity. It is for
// building a new object; [Realm.Set] is assignment.
func (o *Object) Put(r *Realm, key string, v Value) {
	if isSymbolKey(key) {
		o.Hide(r, key, v)
	} else {
		o.put(r, key, v)
	}
}

func (o *Object) put(r *Realm, key string, v Value) {
	if i := o.shape.find(key); i >= 0 {
		o.values[i] = v
		return
	}
	if o.shape.id != 0 {
		o.reshape(r)
	}
	r.Alloc(4 * SlotSize)
	o.shape.add(key)
	o.values = append(o.values, v)
}

// Hide defines an own property that is not enumerable.
func (o *Object) Hide(r *Realm, key string, v Value) {
	if o.ownTraits().hidden == nil {
		o.traits.hidden = r.NewObject()
	}
	o.traits.hidden.put(r, key, v)
}

// reshape gives o a shape of its own, without deleted keys.
func (o *Object) reshape(r *Realm) {
	r.Alloc(objectSize + 2*SlotSize*o.Len())
	shape := &Shape{keys: make([]string, 0, o.Len()+4)}
	values := make([]Value, 0, o.Len()+4)
	for i, v := range o.values {
		if !isHole(v) {
			shape.add(o.shape.keys[i])
			values = append(values, v)
		}
	}
	clear(o.values) // They may be a part of o itself.
	o.shape, o.values = shape, values
}

func (o *Object) remove(r *Realm, key string) {
	if o == nil || o.shape.find(key) < 0 {
		return
	}
	if o.shape.id != 0 {
		o.reshape(r)
	}
	i := o.shape.find(key)
	o.values[i] = Hole
	delete(o.shape.index, key)
	o.shape.deleted++
	if o.shape.index == nil || int(o.shape.deleted) > o.Len() {
		o.reshape(r)
	}
}

// All yields the own, enumerable properties in JavaScript's order: array indexes ascending, then
// the rest as they were added. A caller that runs script code as it goes should use [Object.Keys].
func (o *Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if o == nil {
			return
		}
		keys, values := o.shape.keys, o.values
		if !o.shape.numeric {
			for i, v := range values {
				if !isHole(v) && !yield(keys[i], v) {
					return
				}
			}
			return
		}
		for _, i := range numericOrder(keys) {
			if !isHole(values[i]) && !yield(keys[i], values[i]) {
				return
			}
		}
	}
}

func numericOrder(keys []string) []int {
	order, rank := make([]int, len(keys)), make([]int64, len(keys))
	for i, key := range keys {
		order[i], rank[i] = i, 1<<32+int64(i)
		if n, ok := arrayIndex(key); ok {
			rank[i] = int64(n)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	return order
}

// Keys gives a new list of the keys that [Object.All] yields.
func (o *Object) Keys() []string {
	if o == nil {
		return nil
	}
	keys := make([]string, 0, o.Len())
	for key := range o.All() {
		keys = append(keys, key)
	}
	return keys
}

// CopyProperties adds source's own, enumerable properties to o, as spread does.
func (o *Object) CopyProperties(r *Realm, source Value) {
	from, ok := source.(*Object)
	switch {
	case !ok:
		for _, key := range r.CopiedKeys(source) {
			if v, ok := r.own(source, key); ok { // A getter may have deleted it.
				o.Put(r, key, v)
			}
		}
	case len(o.values) == 0 && from.shape.id != 0:
		r.Alloc(SlotSize * len(from.values))
		o.shape, o.values = from.shape, slices.Clone(from.values)
	default:
		r.Work(len(from.values))
		for key, v := range from.All() {
			o.Put(r, key, v)
		}
	}
	if ok && from.traits != nil {
		for key, v := range from.symbols() {
			o.Put(r, key, v)
		}
	}
}
