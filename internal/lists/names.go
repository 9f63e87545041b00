package lists

// Names is a stack of names with values, in which a later name hides an earlier. It is searched while it is short,
// which is quicker than a map, and indexed once it is long. The zero value is empty.
type Names[V any] struct {
	entries []entry[V]
	// index gives the count of entries up to the last of each name, or 0.
	index map[string]int
}

type entry[V any] struct {
	name  string
	value V
	// hidden is what the index had for the name before.
	hidden int
}

const maxSearched = 32

// Len counts the names, hidden ones included.
func (n *Names[V]) Len() int { return len(n.entries) }

// All lists them.
func (n *Names[V]) All() []string { return Map(n.entries, func(e entry[V]) string { return e.name }) }

// Push adds a name.
func (n *Names[V]) Push(name string, value V) {
	if n.entries == nil {
		n.entries = make([]entry[V], 0, 4)
	}
	n.entries = append(n.entries, entry[V]{name: name, value: value})
	unlisted := len(n.entries) - 1
	if n.index == nil && unlisted == maxSearched {
		n.index, unlisted = map[string]int{}, 0
	}
	for i := unlisted; n.index != nil && i < len(n.entries); i++ {
		e := &n.entries[i]
		e.hidden, n.index[e.name] = n.index[e.name], i+1
	}
}

// Find gives the value of a name, or the zero value.
func (n *Names[V]) Find(name string) (none V) {
	count := len(n.entries)
	if n.index != nil {
		count = n.index[name]
	}
	for i := count - 1; i >= 0; i-- {
		if e := &n.entries[i]; e.name == name {
			return e.value
		}
	}
	return none
}

// Truncate removes the names that were pushed since there were count.
func (n *Names[V]) Truncate(count int) {
	for i := len(n.entries) - 1; i >= count; i-- {
		if e := &n.entries[i]; n.index != nil {
			n.index[e.name] = e.hidden
		}
		n.entries[i] = entry[V]{}
	}
	if n.entries = n.entries[:count]; count == 0 && n.index != nil {
		*n = Names[V]{} // An empty list keeps little memory.
	}
}
