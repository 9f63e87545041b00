// Package observed infers the shape of data from samples: its types and the names of its fields, and
// never a value.
//
// A [Sampler] gives the [Shape] of one value, and [Merge] one that covers two. Merging only ever widens
// a shape, and a shape is bounded, so one that keeps taking in samples soon stops changing.
package observed

import "slices"

// A Kind is a set of JSON's types.
type Kind uint8

// The kinds, in the order in which a union lists them.
const (
	Object Kind = 1 << iota
	List
	String
	Number
	Boolean
	Null
	// Unknown stands for any value, and absorbs the others.
	Unknown
)

// A Shape covers the values that were seen at one place. Nil covers none. It never changes once it is made.
type Shape struct {
	kinds Kind
	// format names the form of its strings, if all had the same one of those in formats.go.
	format string
	// others names the types that JSON lacks, such as Map.
	others []string
	// items is nil if every list was empty.
	items *Shape
	// An object is a record with fields, or a dictionary with values. unnamed is set for a record that also
	// had keys which may not be shown.
	fields  []Field
	unnamed bool
	values  *Shape
	// doubtful marks a record whose keys may be data, until another in the same sample has the same keys.
	// No shape that a [Sampler] gives has one.
	doubtful bool
}

// A Field is one member of an object.
type Field struct {
	Name     string
	Shape    *Shape
	optional bool
}

var (
	unknown = &Shape{kinds: Unknown}
	scalars = [...]*Shape{String: {kinds: String}, Number: {kinds: Number}, Boolean: {kinds: Boolean}, Null: {kinds: Null}, Unknown: unknown}
)

// Scalar gives the shape of a kind that has no parts.
func Scalar(kind Kind) *Shape { return scalars[kind] }

// Other gives the shape of a type that JSON lacks.
func Other(name string) *Shape { return &Shape{others: []string{name}} }

func dictionaryOf(values *Shape) *Shape { return &Shape{kinds: Object, values: values} }

// IsDictionary reports whether the shape is that of an object whose keys are data, or may be.
func (s *Shape) IsDictionary() bool {
	return s != nil && (s.values != nil || s.unnamed && len(s.fields) == 0)
}

// Partial gives the shape as one whose records may have further fields.
func (s *Shape) Partial() *Shape {
	if s == nil || s.kinds&(Object|List) == 0 {
		return s
	}
	open := s.mapParts((*Shape).Partial)
	open.unnamed = s.unnamed || len(s.fields) > 0
	return open
}

// mapParts gives a copy of the shape, with what change makes of each of its parts, which may be nil.
func (s *Shape) mapParts(change func(*Shape) *Shape) *Shape {
	mapped := *s
	mapped.items, mapped.values, mapped.fields = change(s.items), change(s.values), slices.Clone(s.fields)
	for i, f := range mapped.fields {
		mapped.fields[i].Shape = change(f.Shape)
	}
	return &mapped
}

func (s *Shape) field(name string) int {
	return slices.IndexFunc(s.fields, func(f Field) bool { return f.Name == name })
}

// Merge gives a shape that covers both. It is a itself if that covers b already.
func Merge(a, b *Shape) *Shape {
	switch {
	case a == nil:
		return b
	case b == nil || a == b || a.kinds == Unknown:
		return a
	case b.kinds == Unknown:
		return b
	}
	m := *a
	m.kinds, m.items = a.kinds|b.kinds, Merge(a.items, b.items)
	if a.kinds&String == 0 {
		m.format = b.format
	} else if b.kinds&String != 0 && b.format != a.format {
		m.format = ""
	}
	for _, name := range b.others {
		if !slices.Contains(m.others, name) {
			m.others = append(slices.Clip(m.others), name)
		}
	}
	switch {
	case b.kinds&Object == 0:
	case a.kinds&Object == 0:
		m.fields, m.unnamed, m.values, m.doubtful = b.fields, b.unnamed, b.values, b.doubtful
	default:
		m.mergeObject(b)
	}
	if m.kinds == a.kinds && m.format == a.format && m.items == a.items && m.values == a.values && m.unnamed == a.unnamed && m.doubtful == a.doubtful &&
		len(m.others) == len(a.others) && slices.Equal(m.fields, a.fields) {
		return a
	}
	return new(m)
}

// mergeObject takes in the members of b. The receiver is a copy that still shares its fields.
func (s *Shape) mergeObject(b *Shape) {
	if s.values == nil && b.values == nil {
		before := s.fields
		fields := slices.Clone(before)
		for i := range fields {
			fields[i].optional = fields[i].optional || b.field(fields[i].Name) < 0
		}
		for _, f := range b.fields {
			if i := s.field(f.Name); i >= 0 {
				fields[i].Shape, fields[i].optional = Merge(fields[i].Shape, f.Shape), fields[i].optional || f.optional
			} else {
				fields = append(fields, Field{f.Name, f.Shape, true})
			}
		}
		if !keysVary(before, b.fields, fields) {
			same := len(fields) == len(before) && len(fields) == len(b.fields)
			s.fields, s.unnamed, s.doubtful = fields, s.unnamed || b.unnamed, (s.doubtful || b.doubtful) && !same
			return
		}
	}
	s.values = mergeFields(mergeFields(Merge(s.values, b.values), s.fields), b.fields)
	s.fields, s.unnamed, s.doubtful = nil, false, false
}

func mergeFields(into *Shape, fields []Field) *Shape {
	for _, f := range fields {
		into = Merge(into, f.Shape)
	}
	return into
}

// Within gives the shape with as many of its deepest levels forgotten as it takes to leave so many fields.
func (s *Shape) Within(fields int) *Shape {
	for depth := maxDepth - 1; s.countFields() > fields; depth-- {
		s = s.downTo(depth)
	}
	return s
}

func (s *Shape) countFields() int {
	if s == nil {
		return 0
	}
	count := len(s.fields) + s.items.countFields() + s.values.countFields()
	for _, f := range s.fields {
		count += f.Shape.countFields()
	}
	return count
}

// downTo forgets what the lists and objects at a depth hold.
func (s *Shape) downTo(depth int) *Shape {
	switch {
	case s == nil || s.kinds&(Object|List) == 0:
		return s
	case depth < 0:
		return unknown
	}
	cut := *s
	cut.items, cut.values, cut.fields = s.items.downTo(depth-1), s.values.downTo(depth-1), slices.Clone(s.fields)
	if depth == 0 && s.kinds&Object != 0 {
		cut.fields, cut.unnamed, cut.values = nil, false, unknown
	}
	for i, f := range cut.fields {
		cut.fields[i].Shape = f.Shape.downTo(depth - 1)
	}
	return &cut
}
