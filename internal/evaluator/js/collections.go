package js

// A Map is JavaScript's Map.
type Map struct{ hashTable }

// A Set is JavaScript's Set. Its entries have keys only.
type Set struct{ hashTable }

// The weak collections hold their keys strongly, which no script can tell.
type (
	weakMap struct{ hashTable }
	weakSet struct{ hashTable }
)

var (
	mapKind     = newKind("Map")
	setKind     = newKind("Set")
	weakMapKind = newKind("WeakMap")
	weakSetKind = newKind("WeakSet")
)

// Kind implements [Instance].
func (*Map) Kind() *Kind { return mapKind }

// Kind implements [Instance].
func (*Set) Kind() *Kind     { return setKind }
func (*weakMap) Kind() *Kind { return weakMapKind }
func (*weakSet) Kind() *Kind { return weakSetKind }

type collection interface {
	Instance
	contents() *hashTable
}

func (t *hashTable) contents() *hashTable { return t }

func (r *Realm) newMap() *Map { return &Map{r.newHashTable()} }
func (r *Realm) newSet() *Set { return &Set{r.newHashTable()} }

var (
	visitsEntries = Callback{Params: passing(aValue, aKey, theSubject), This: true, Blind: true}
	grouper       = Callback{At: 1, Params: passing(anElement, aNumber), Blind: true}
)

func init() {
	addMap(mapKind, (*Realm).newMap).static("groupBy", gives(instanceOf(mapKind, returned, listOf(anElement))).calling(grouper).looking(AtSurface).taking(AtSurface), mapGroupBy)
	addMap(weakMapKind, func(r *Realm) *weakMap { return &weakMap{r.newHashTable()} })
	addSet(setKind, (*Realm).newSet)
	addSet(weakSetKind, func(r *Realm) *weakSet { return &weakSet{r.newHashTable()} })

	addListing[*Map](mapKind, func(_, value Value) Value { return value })
	addListing[*Set](setKind, entryKey)
	mapKind.Iterate = func(r *Realm, this Value) Cursor {
		return this.(*Map).cursor(r, func(key, value Value) Value { return r.pair(key, value) })
	}
	setKind.Iterate = func(r *Realm, this Value) Cursor { return this.(*Set).cursor(r, entryKey) }
}

func entryKey(key, _ Value) Value { return key }

func (t *hashTable) cursor(r *Realm, item func(key, value Value) Value) Cursor {
	w := t.walk()
	return func() (Value, bool) {
		key, value, ok := w.next(r)
		if !ok {
			return nil, false
		}
		return item(key, value), true
	}
}

// checkKey gives key, if a collection of that kind can hold it.
func (r *Realm) checkKey(kind *Kind, key Value) Value {
	switch {
	case kind == weakMapKind && !IsObject(key) && !isSymbol(key):
		panic(r.TypeError("Invalid value used as weak map key"))
	case kind == weakSetKind && !IsObject(key) && !isSymbol(key):
		panic(r.TypeError("Invalid value used in weak set"))
	}
	return key
}

// addCollection adds what all four kinds have. fill adds what the constructor was given.
func addCollection[T collection](kind *Kind, made Traits, create func(*Realm) T, fill func(r *Realm, t *hashTable, source Value)) *Object {
	method(kind, "has", givesBoolean.looking(AtSurface), func(r *Realm, c T, args Args) Value { return c.contents().has(r, args.At(0)) })
	mutator(kind, "delete", givesBoolean.looking(AtSurface), func(r *Realm, c T, args Args) Value {
		r.Touch(c.contents().Stamp)
		return c.contents().remove(r, args.At(0))
	})
	return globalConstructor(kind.Name, made, nil, func(r *Realm, args Args) Value {
		c := hold(r, create(r))
		if source := args.At(0); !IsNullish(source) {
			if !IsIterable(source) {
				panic(r.notIterable(source))
			}
			fill(r, c.contents(), source)
		}
		return c
	})
}

// notIterable is what a built-in throws for an argument that it cannot iterate over.
func (r *Realm) notIterable(v Value) *Throw {
	what := TypeOf(v)
	if !IsObject(v) && !IsUndefined(v) {
		what += " " + r.Brief(v)
	}
	return r.TypeError("%s is not iterable (cannot read property Symbol(Symbol.iterator))", what)
}

func addMap[T collection](kind *Kind, create func(*Realm) T) *Object {
	method(kind, "get", gives(maybe(aValue)).looking(AtSurface), func(r *Realm, m T, args Args) Value {
		v, _ := m.contents().get(r, args.At(0))
		return v
	})
	mutator(kind, "set", gives(theSubject).storing(aKey, aValue, nil).looking(AtSurface, NotAtAll), func(r *Realm, m T, args Args) Value {
		r.Touch(m.contents().Stamp)
		m.contents().put(r, r.checkKey(kind, args.At(0)), args.At(1))
		return m
	})
	return addCollection(kind, makes(instanceOf(kind, propertyOf(anElement, "0"), propertyOf(anElement, "1"))).looking(AtEntryKeys), create, func(r *Realm, t *hashTable, source Value) {
		if list, ok := source.(*Array); ok {
			t.rebuild(r, len(list.Items))
		}
		r.eachEntry(source, func(key, v Value) { t.put(r, r.checkKey(kind, key), v) })
	})
}

func addSet[T collection](kind *Kind, create func(*Realm) T) {
	mutator(kind, "add", gives(theSubject).storing(aValue, nil).looking(AtSurface), func(r *Realm, s T, args Args) Value {
		r.Touch(s.contents().Stamp)
		s.contents().put(r, r.checkKey(kind, args.At(0)), nil)
		return s
	})
	addCollection(kind, makes(instanceOf(kind, anElement)).looking(AtElements), create, func(r *Realm, t *hashTable, source Value) {
		r.each(source, func(v Value) { t.put(r, r.checkKey(kind, v), nil) })
	})
}

// addListing adds what the kinds that are not weak have. valueOf picks what counts as the value.
func addListing[T collection](kind *Kind, valueOf func(key, value Value) Value) {
	name := kind.Name + " Iterator"
	getter(kind, "size", func(_ *Realm, c T) Value { return Int(c.contents().size) })
	mutator(kind, "clear", givesNothing.looking(), func(r *Realm, c T, _ Args) Value {
		r.Touch(c.contents().Stamp)
		c.contents().clear()
		return Undefined
	})
	method(kind, "keys", gives(iteratorOf(aKey)).looking(), func(r *Realm, c T, _ Args) Value {
		return r.NewIterator(name, c, c.contents().cursor(r, entryKey))
	})
	method(kind, "values", gives(iteratorOf(aValue)).looking(), func(r *Realm, c T, _ Args) Value {
		return r.NewIterator(name, c, c.contents().cursor(r, valueOf))
	})
	method(kind, "entries", gives(iteratorOf(pairOf(aKey, aValue))).looking(), func(r *Realm, c T, _ Args) Value {
		return r.NewIterator(name, c, c.contents().cursor(r, func(key, value Value) Value { return r.pair(key, valueOf(key, value)) }))
	})
	method(kind, "forEach", givesNothing.calling(visitsEntries).looking(AtSurface, NotAtAll).taking(NotAtAll), func(r *Realm, c T, args Args) Value {
		fn := r.callback(args.At(0), args.At(1), 3)
		fn.slots[2] = c
		for key, value := range c.contents().all(r) {
			fn.with(valueOf(key, value), key)
		}
		return Undefined
	})
}

func mapGroupBy(r *Realm, args Args) Value {
	groups := hold(r, r.newMap())
	r.groupBy("Map", args, func(key Value) *Array {
		list, ok := groups.get(r, key)
		if !ok {
			list = r.NewArray(nil)
			groups.put(r, key, list)
		}
		return list.(*Array)
	})
	return groups
}
