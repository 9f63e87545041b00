package shape

import (
	"sync"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
)

// An arena holds all that a check makes. No finding points into it, so the next check can use it again.
type arena struct {
	// results has the cells of what steps, functions and jumps give.
	results  table[site, cell]
	objects  table[site, object]
	copies   table[copyKey, object]
	builtins table[js.Value, object]
	tools    table[string, source]

	// These say what the plan does anywhere.
	changed   table[string, struct{}] // the keys that it sets on values that are unknown
	methods   table[string, struct{}] // the keys under which it keeps functions
	inspected table[string, struct{}] // the paths whose type it tests
	guarded   table[string, struct{}] // the fields that may be null, and that it may test
	compared  table[string, struct{}] // the texts that it compares with a field that has a form

	// functions lists the plan's own, in the order in which they were met.
	functions []*object
	// path holds the nodes around the one that the walk has reached, innermost last.
	path []tree.Node
	// visited lists the objects that [checker.asJSON] has looked into.
	visited []*object

	room struct {
		cells     lists.Slab[cell]
		cellLists lists.Slab[*cell]
		objects   lists.Slab[object]
		fields    lists.Slab[field]
		fieldList lists.Slab[*field]
		names     lists.Slab[string]
		texts     lists.Slab[set[string]]
		shapes    lists.Slab[shape]
		functions lists.Slab[function]
		sources   lists.Slab[source]
	}
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// maxWorkKept bounds the work after which a checker is used again, and so the memory that it keeps.
const maxWorkKept = 10_000

// free empties the checker, and gives it back.
func (c *checker) free() {
	if c.spent > maxWorkKept {
		return
	}
	c.results.Reset()
	c.objects.Reset()
	c.copies.Reset()
	c.builtins.Reset()
	c.tools.Reset()
	c.changed.Reset()
	c.methods.Reset()
	c.inspected.Reset()
	c.guarded.Reset()
	c.compared.Reset()
	c.room.cells.Reset()
	c.room.cellLists.Reset()
	c.room.objects.Reset()
	c.room.fields.Reset()
	c.room.fieldList.Reset()
	c.room.names.Reset()
	c.room.texts.Reset()
	c.room.shapes.Reset()
	c.room.functions.Reset()
	c.room.sources.Reset()
	c.functions, c.path, c.visited = lists.Emptied(c.functions), lists.Emptied(c.path[:cap(c.path)]), lists.Emptied(c.visited[:cap(c.visited)])
	c.progress = progress{}
	checkers.Put(c)
}

// A table is a map that keeps its keys in order. Most are so small that a scan is quicker than a hash.
type table[K comparable, V any] struct {
	keys   []K
	values []*V
	// index is nil while there are few.
	index map[K]*V
}

const fewKeys = 32

// get gives the value under a key, or nil.
func (t *table[K, V]) get(key K) *V {
	if t.index != nil {
		return t.index[key]
	}
	for i := len(t.keys) - 1; i >= 0; i-- { // The latest are the likeliest.
		if t.keys[i] == key {
			return t.values[i]
		}
	}
	return nil
}

func (t *table[K, V]) has(key K) bool { return t.get(key) != nil }

// add puts a value under a new key, and gives the value.
func (t *table[K, V]) add(key K, value *V) *V {
	if t.keys, t.values = append(t.keys, key), append(t.values, value); len(t.keys) > fewKeys {
		if t.index == nil {
			t.index = make(map[K]*V, 2*fewKeys)
		}
		for i := len(t.index); i < len(t.keys); i++ {
			t.index[t.keys[i]] = t.values[i]
		}
	}
	return value
}

// put adds a key that needs no value, and reports whether it is new.
func (t *table[K, V]) put(key K) bool { return !t.has(key) && t.add(key, new(V)) != nil }

// Reset empties the table.
func (t *table[K, V]) Reset() {
	if len(t.keys) > 0 {
		t.keys, t.values, t.index = lists.Emptied(t.keys), lists.Emptied(t.values), nil
	}
}
