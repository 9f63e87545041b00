// Package lists has what package slices lacks: making one list from another, a [Slab] to cut lists from, and
// [Names], a list to search.
package lists

import (
	"cmp"
	"slices"
)

// Map gives what convert makes of each item. The result is never nil, so its JSON is never null.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter gives the items that keep accepts, or nil if there are none.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Union gives the items that are in any of the lists, sorted and each once, or nil if there are none.
func Union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Put sets a key of a map, and first makes the map if it is nil.
func Put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

// GroupBy gathers items by key, in the order of each key's first item.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// Emptied gives the room of items for reuse. It zeroes them, so that they keep nothing alive.
func Emptied[T any](items []T) []T {
	clear(items)
	return items[:0]
}
