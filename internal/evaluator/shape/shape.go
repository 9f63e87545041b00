package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A shape is all that a value may be. The zero shape is that of a value which never comes to be.
// It is passed everywhere, and with four words it still fits in registers.
type shape struct {
	flags flags
	// texts lists the strings that it may be, unless it may be any.
	texts   *set[string]
	objects *set[*object]
	// from is set if a schema describes it, or some of it.
	from *source
}

// A set lists some items, and never changes. The empty one is nil.
type set[T comparable] struct {
	items []T
	// first is the room for the items if there is only one.
	first [1]T
}

func setOf[T comparable](items ...T) *set[T] {
	if len(items) == 0 {
		return nil
	}
	return &set[T]{items: items}
}

// only makes a new set that of one item.
func (s *set[T]) only(item T) *set[T] {
	s.first[0] = item
	s.items = s.first[:]
	return s
}

func (s *set[T]) all() []T {
	if s == nil {
		return nil
	}
	return s.items
}

type flags uint16

const (
	isUndefined flags = 1 << iota
	isNull
	isBoolean
	isNumber
	isString
	// isUnknown means anything at all, besides the rest.
	isUnknown
	// isVoid is the undefined of a function that returns nothing.
	isVoid
	// anyText says that the strings are not listed, and overflowed that some objects are not.
	anyText
	overflowed
	// guessed says that the shape rests on values that were seen, so the next may differ.
	guessed
	// These give the form of its strings: a date without or with a time, a number that the script has formatted, or a
	// word in a field that has only had words in one case. If the strings differ in form, all are set.
	dayText
	timeText
	digits
	lowercase
	uppercase
	// inSeconds marks a number that its schema describes as a time in seconds since 1970.
	inSeconds

	forms   = dayText | timeText | digits | lowercase | uppercase
	nullish = isUndefined | isNull | isVoid
	scalar  = isBoolean | isNumber | isString
)

// The most alternatives that a join keeps apart.
const (
	maxTexts   = 64
	maxObjects = 32
)

var (
	anything  = shape{flags: isUnknown}
	undefined = shape{flags: isUndefined}
	null      = shape{flags: isNull}
	aBoolean  = shape{flags: isBoolean}
	aNumber   = shape{flags: isNumber}
	aString   = shape{flags: isString | anyText}
)

func (c *checker) constant(v js.Value) shape {
	switch v := v.(type) {
	case nil:
		return null
	case bool:
		return aBoolean
	case float64, *js.Exact:
		return aNumber
	case string:
		if strings.Contains(v, "${") {
			c.judgeQuotes(v)
		}
		return shape{flags: isString, texts: c.room.texts.One().only(v)}
	}
	if js.IsUndefined(v) || v == js.Hole {
		return undefined
	}
	return anything
}

func (s shape) has(f flags) bool { return s.flags&f != 0 }

// form gives the one form that the value's strings have, or zero.
func (s shape) form() flags {
	if s.flags&forms == forms {
		return 0
	}
	return s.flags & forms
}

func (s shape) with(f flags) shape { s.flags |= f; return s }

// restingOn gives s as something that follows from basis, and so is no surer than that.
func (s shape) restingOn(basis shape) shape { return s.with(basis.flags & guessed) }

// isNever reports whether s is that of a value which never comes to be, such as an element of an empty list.
func (s shape) isNever() bool { return s.flags&^guessed == 0 && s.objects == nil }

// known reports whether s lists all that the value may be, and that is more than null and undefined.
func (s shape) known() bool { return !s.has(isUnknown) && (s.has(scalar) || s.objects != nil) }

// declared reports whether a tool has promised s.
func (s shape) declared() bool { return s.from != nil && !s.has(guessed) }

// onlyObjects reports whether the value, unless it is null or undefined, is an object that passes test.
func (s shape) onlyObjects(test func(*object) bool) bool {
	for _, o := range s.objects.all() {
		if s.has(isUnknown|scalar) || !test(o) {
			return false
		}
	}
	return s.objects != nil
}

// only reports whether the value, unless it is null or undefined, is one of those scalars.
func (s shape) only(f flags) bool { return s.known() && s.objects == nil && !s.has(scalar&^f) }

// listed reports whether s lists the strings that it may be.
func (s shape) listed() bool { return s.has(isString) && !s.has(anyText|isUnknown) }

// join gives the shape of a value that is a or b.
func (c *checker) join(a, b shape) shape {
	if a.from == nil {
		a.from = b.from
	}
	if a.texts == nil {
		a.texts = b.texts
	}
	if a.objects == nil {
		a.objects = b.objects
	}
	if (a.flags^b.flags)&forms != 0 && a.has(isString) && b.has(isString) {
		a.flags |= forms
	}
	if a.flags |= b.flags; a.has(anyText) {
		a.texts = nil
	}
	if a.texts != b.texts && a.texts != nil && b.texts != nil || a.objects != b.objects && b.objects != nil || a.has(overflowed) {
		return c.joinSets(a, b)
	}
	return a
}

// joinSets is the rest of [checker.join], for the few shapes that both list something.
func (c *checker) joinSets(a, b shape) shape {
	if a.texts != b.texts && a.texts != nil && b.texts != nil {
		if max(len(a.texts.items), len(b.texts.items)) <= maxTexts {
			a.texts = union(c, a.texts, b.texts)
		}
		if max(len(a.texts.items), len(b.texts.items)) > maxTexts {
			a.flags, a.texts = a.flags|anyText, nil
		}
	}
	if a.objects = union(c, a.objects, b.objects); len(a.objects.all()) > maxObjects || a.has(overflowed) {
		c.escape(a)
		a.flags, a.objects = a.flags|isUnknown|overflowed, nil
	}
	return a
}

// union gives a itself if b adds nothing to it.
func union[T comparable](c *checker, a, b *set[T]) *set[T] {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	c.spend(len(b.items) + len(a.items)*len(b.items)/16)
	items := slices.Clip(a.items)
	for _, item := range b.items {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	if len(items) == len(a.items) {
		return a
	}
	return setOf(items...)
}

// A cell holds all that was ever stored in a variable, a field or a container.
type cell struct {
	shape shape
	// readIn is the last pass that read it.
	readIn uint8
	// escaped reports that what it holds may be reached as an unknown value.
	escaped bool
	// uses is not zero for a variable that is given a field which an answer lacks.
	uses uses
	// reassigned marks a variable that is given another value, and caught that of a catch.
	reassigned, caught bool
	// ends gathers [endsOf] the values that a variable is assigned.
	ends flags
	// first is the expression with which a variable is declared, or nil.
	first tree.Node
}

func (c *checker) variable(v *tree.Var) *cell { return &c.variables[v.Number] }

func (c *checker) local(b *tree.Binding) *cell { return &c.locals[b.Number] }

// resultOf gives the cell of what a step, a function, a label or a callback gives.
func (c *checker) resultOf(at, part any) *cell {
	if found := c.results.get(site{at, part}); found != nil {
		return found
	}
	return c.results.add(site{at, part}, c.room.cells.One())
}

func (c *checker) load(from *cell) shape {
	from.readIn = c.pass
	return from.shape
}

func (c *checker) store(into *cell, value shape) {
	old := into.shape
	joined := c.join(old, value)
	if into.shape = joined; into.readIn == c.pass && (joined.flags != old.flags || joined.texts != old.texts || joined.objects != old.objects) {
		c.stale = true
	}
	if into.escaped {
		c.escape(value)
	}
}
