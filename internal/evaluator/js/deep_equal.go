package js

import (
	"bytes"
	"slices"
)

// deepEqual is util.isDeepStrictEqual or, without strict, what assert.deepEqual tests.
func (r *Realm) deepEqual(a, b Value, strict bool) bool {
	return (&comparison{r: r, strict: strict}).equal(a, b)
}

type comparison struct {
	r      *Realm
	strict bool
	// open holds the pairs being compared. One that comes up again is taken to be equal.
	open [][2]Value
}

func (c *comparison) equal(a, b Value) bool {
	r := c.r
	switch r.Work(2 + len(c.open)>>3); {
	case IsObject(a) != IsObject(b):
		return false
	case !IsObject(a):
		return objectIs(r, Args{a, b}) == true || !c.strict && r.LooseEqual(a, b)
	case a == b || slices.Contains(c.open, [2]Value{a, b}):
		return true
	case TypeOf(a) == "function" || KindOf(a) != KindOf(b) || r.IsError(a) != r.IsError(b):
		return false
	}
	r.checkPlain(a, "a deep comparison")
	r.checkPlain(b, "a deep comparison")
	if c.strict && (propertiesOf(a).isBare() != propertiesOf(b).isBare() || classOf(a) != classOf(b) && r.prototypeOf(a) != r.prototypeOf(b)) {
		return false
	}
	r.Enter()
	mark := r.Hold(a)
	r.Hold(b)
	c.open = append(c.open, [2]Value{a, b})
	equal := c.sameContents(a, b) && (asTypedArray(a) != nil || c.sameProperties(a, b))
	c.open = c.open[:len(c.open)-1]
	r.Release(mark)
	r.Leave()
	return equal
}

// sameContents compares what two values of one kind hold besides their properties.
func (c *comparison) sameContents(a, b Value) bool {
	r := c.r
	switch a := a.(type) {
	case *Object, *accessorObject:
		return !r.IsError(a) || !slices.ContainsFunc([]string{"name", "message", "cause", "errors"}, func(key string) bool {
			return !c.equal(r.Get(a, key), r.Get(b, key))
		})
	case *Array:
		return len(a.Items) == len(b.(*Array).Items)
	case *Date:
		return r.SameValueZero(a.ms, b.(*Date).ms)
	case *RegExp, *URL:
		return r.ToString(a) == r.ToString(b)
	case *View:
		r.Work(len(a.data) >> 6)
		return bytes.Equal(a.data, b.(*View).data)
	case *ArrayBuffer:
		r.Work(len(a.data) >> 6)
		return bytes.Equal(a.data, b.(*ArrayBuffer).data)
	case *Map, *Set:
		return c.sameEntries(a.(collection).contents(), b.(collection).contents())
	}
	panic(r.Unsupported("a %s cannot be compared deeply; compare what it holds", KindOf(a).Name))
}

func (c *comparison) sameProperties(a, b Value) bool {
	r := c.r
	keysOf := r.OwnKeys
	if c.strict {
		keysOf = r.CopiedKeys
	}
	keys := keysOf(a)
	return len(keys) == len(keysOf(b)) && !slices.ContainsFunc(keys, func(key string) bool {
		return !r.HasOwn(b, key) || propertiesOf(b).is(key, unlisted) || !c.equal(r.Get(a, key), r.Get(b, key))
	})
}

// sameEntries pairs each entry of a with another of b.
func (c *comparison) sameEntries(a, b *hashTable) bool {
	r, paired := c.r, map[Value]bool{}
	r.Alloc(3 * SlotSize * a.size)
	hasPartner := func(key, value Value) bool {
		if other, ok := b.get(r, key); ok && !IsObject(key) {
			return c.equal(value, other)
		}
		for otherKey, other := range b.all(r) {
			if !paired[otherKey] && c.equal(key, otherKey) && c.equal(value, other) {
				paired[otherKey] = true
				return true
			}
		}
		return false
	}
	for key, value := range a.all(r) {
		if !hasPartner(key, value) {
			return false
		}
	}
	return a.size == b.size
}
