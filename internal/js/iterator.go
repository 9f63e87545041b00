package js

// An Iterator is what keys, values, entries and matchAll give. Its position is exempt from
// [Realm.Touch].
type Iterator struct {
	// name is the tag that Node shows, such as "Array Iterator".
	name string
	// next is nil once the iterator has ended.
	next    Cursor
	running bool
}

var iteratorKind = newKind("Iterator")

// Kind implements [Instance].
func (*Iterator) Kind() *Kind { return iteratorKind }

// NewIterator gives an iterator over next, which is not called again once it has given false. The
// name is the tag that Node shows, such as "Array Iterator".
func (r *Realm) NewIterator(name string, next Cursor) Value {
	r.Alloc(128)
	return &Iterator{name: name, next: next}
}
