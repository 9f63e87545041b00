package js

import (
	"hash/maphash"
	"iter"
	"math"
	"sort"
)

// A hashTable is the inside of a Map or a Set: entries in the order in which they were added,
// chained by hash. It may change while it is being walked.
type hashTable struct {
	// entries holds Hole as the key of a deleted entry. Those before first are all deleted.
	entries []hashEntry
	first   int
	// buckets holds the index, plus one, of the head of each chain. Its length is a power of two.
	buckets []int32
	size    int
	// added counts the entries ever added, and rebuilds the times that they have moved.
	added, rebuilds int
	Stamp
	lockable
}

type hashEntry struct {
	key, value Value
	serial     int
	hash       uint32
	next       int32
}

const hashEntrySize = 48 + 4 + 16

var hashSeed = maphash.MakeSeed()

func (r *Realm) newHashTable() hashTable {
	r.Alloc(96)
	return hashTable{Stamp: r.Stamp()}
}

// hashKey gives equal hashes for keys that are equal by [Realm.SameValueZero].
func (r *Realm) hashKey(key Value) uint32 {
	switch key := key.(type) {
	case string:
		r.Work(len(key) >> 6)
		return uint32(maphash.String(hashSeed, key))
	case *BigInt:
		r.Work(key.n.BitLen() >> 9)
		hash := uint64(key.n.Sign())
		for _, word := range key.n.Bits() {
			hash = maphash.Comparable(hashSeed, hash^uint64(word))
		}
		return uint32(hash)
	case *Exact:
		return r.hashKey(key.Float)
	case float64:
		if key == 0 || math.IsNaN(key) {
			return 0
		}
		return uint32(maphash.Comparable(hashSeed, math.Float64bits(key)))
	}
	return uint32(maphash.Comparable(hashSeed, key))
}

func (t *hashTable) bucket(hash uint32) *int32 { return &t.buckets[int(hash)&(len(t.buckets)-1)] }

// link gives the link that leads to key's entry, or nil.
func (t *hashTable) link(r *Realm, key Value, hash uint32) *int32 {
	if t.size == 0 {
		return nil
	}
	for link := t.bucket(hash); *link != 0; link = &t.entries[*link-1].next {
		if e := &t.entries[*link-1]; e.hash == hash {
			if r.SameValueZero(e.key, key) {
				return link
			}
			r.Work(1)
		}
	}
	return nil
}

func (t *hashTable) get(r *Realm, key Value) (Value, bool) {
	if link := t.link(r, key, r.hashKey(key)); link != nil {
		return t.entries[*link-1].value, true
	}
	return Undefined, false
}

func (t *hashTable) has(r *Realm, key Value) bool { return t.link(r, key, r.hashKey(key)) != nil }

func (t *hashTable) put(r *Realm, key, value Value) {
	hash := r.hashKey(key)
	if link := t.link(r, key, hash); link != nil {
		t.entries[*link-1].value = value
		return
	}
	if f, ok := key.(float64); ok && f == 0 {
		key = Int(0)
	}
	if len(t.entries) == len(t.buckets) {
		t.rebuild(r, t.size+t.size/2+1)
	}
	t.chain(hashEntry{key: key, value: value, serial: t.added, hash: hash})
	t.added++
	t.size++
}

func (t *hashTable) chain(e hashEntry) {
	head := t.bucket(e.hash)
	e.next = *head
	t.entries = append(t.entries, e)
	*head = int32(len(t.entries))
}

// rebuild drops the deleted entries, and makes room for n in all.
func (t *hashTable) rebuild(r *Realm, n int) {
	room := 4
	for room < n {
		room *= 2
	}
	r.Alloc(hashEntrySize * room)
	old := t.entries[t.first:]
	t.entries, t.buckets, t.first = make([]hashEntry, 0, room), make([]int32, room), 0
	t.rebuilds++
	for _, e := range old {
		if !isHole(e.key) {
			t.chain(e)
		}
	}
}

func (t *hashTable) remove(r *Realm, key Value) bool {
	link := t.link(r, key, r.hashKey(key))
	if link == nil {
		return false
	}
	e := &t.entries[*link-1]
	*link, e.key, e.value = e.next, Hole, nil
	t.size--
	for t.first < len(t.entries) && isHole(t.entries[t.first].key) {
		t.first++
	}
	if len(t.entries) > 4*t.size+16 {
		t.rebuild(r, 2*t.size)
	}
	return true
}

func (t *hashTable) clear() {
	*t = hashTable{added: t.added, rebuilds: t.rebuilds + 1, Stamp: t.Stamp, lockable: t.lockable}
}

// A hashWalk goes through a table's entries, those added on the way included.
type hashWalk struct {
	table *hashTable
	// at is good for as long as rebuilds is the table's. After that, serial finds the place again.
	at, rebuilds, serial int
}

func (t *hashTable) walk() hashWalk { return hashWalk{table: t, rebuilds: t.rebuilds} }

func (w *hashWalk) next(r *Realm) (key, value Value, ok bool) {
	t := w.table
	if w.rebuilds != t.rebuilds {
		w.at = sort.Search(len(t.entries), func(i int) bool { return t.entries[i].serial >= w.serial })
		w.rebuilds = t.rebuilds
	}
	for w.at = max(w.at, t.first); w.at < len(t.entries); {
		e := &t.entries[w.at]
		w.at, w.serial = w.at+1, e.serial+1
		if r.Work(1); !isHole(e.key) {
			return e.key, e.value, true
		}
	}
	return nil, nil, false
}

// all yields each key and its value.
func (t *hashTable) all(r *Realm) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for w := t.walk(); ; {
			if key, value, ok := w.next(r); !ok || !yield(key, value) {
				return
			}
		}
	}
}
