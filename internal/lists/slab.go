package lists

// A Slab hands out zero values from blocks of memory, which is quicker than allocating each. A value keeps
// its whole block alive, so a slab suits values that live equally long. The zero value is ready.
type Slab[T any] struct {
	block []T
	// filled counts the items of the blocks before it.
	filled int
}

// The bounds on the items of a block.
const minBlock, maxBlock = 8, 1024

// Take gives count items. Appending to them makes a copy, as it would of any full slice.
func (s *Slab[T]) Take(count int) []T {
	if count > cap(s.block)-len(s.block) {
		if count > maxBlock {
			return make([]T, count)
		}
		s.grow(count)
	}
	start, end := len(s.block), len(s.block)+count
	s.block = s.block[:end]
	return s.block[start:end:end]
}

// One gives one item.
func (s *Slab[T]) One() *T {
	if len(s.block) == cap(s.block) {
		s.grow(1)
	}
	s.block = s.block[:len(s.block)+1]
	return &s.block[len(s.block)-1]
}

// Len counts the items that have been taken from blocks, as [Slab.One] always does.
func (s *Slab[T]) Len() int { return s.filled + len(s.block) }

func (s *Slab[T]) grow(count int) {
	s.filled += len(s.block)
	s.block = make([]T, 0, min(max(count, minBlock, s.filled/2), maxBlock))
}

// Append is the built-in append, with any more room taken from s.
func (s *Slab[T]) Append(list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(s.Take(2*len(list) + 1)[:0], list...)
	}
	return append(list, item)
}

// Reset takes back all that s has given, and keeps room for as much again.
func (s *Slab[T]) Reset() {
	if s.filled > 0 && cap(s.block) < maxBlock {
		s.block = make([]T, 0, min(2*(s.filled+len(s.block)), maxBlock))
	}
	clear(s.block)
	s.block, s.filled = s.block[:0], 0
}
