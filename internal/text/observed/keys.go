package observed

import (
	"slices"
	"strings"
)

// This file tells the names of a record's fields from the keys of a dictionary, which are data. Where it is
// in doubt it takes them for data: that loses a name, and the other way would keep a value.

const (
	maxNameLength = 40
	// maxFields bounds the fields of a record, and maxUniformFields those of one whose values are all alike.
	maxFields        = 150
	maxUniformFields = 24
)

// IsName reports whether a key may be shown: a short, plain identifier that does not look like an id.
func IsName(key string) bool {
	if key == "" || len(key) > maxNameLength || isDigit(key[0]) {
		return false
	}
	digits, runs, humps := 0, 0, 0
	for i := range len(key) {
		switch c := key[i]; {
		case isDigit(c):
			if digits++; !isDigit(key[i-1]) {
				runs++
			}
		case 'A' <= c && c <= 'Z':
			if i > 0 && isLower(key[i-1]) {
				humps++
			}
		case !isLower(c) && c != '_' && c != '$':
			return false
		}
	}
	// Fields are named line1, sha256 or iso3166. An id has more digits, or changes its case at random.
	return runs <= 1 && digits <= 4 && (humps < 3 || len(key) > 4*humps) && (digits < 2 || key != strings.ToUpper(key))
}

// isAnnotation reports whether a key is one that OData or JSON-LD adds to a record. It is no name, and no sign of a dictionary.
func isAnnotation(key string) bool {
	return strings.HasPrefix(key, "@odata.") || key == "@context" || key == "@id" || key == "@type"
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// keysAreData judges the members of one object, of which named have keys that may be shown.
func keysAreData(members []Field, named int) bool {
	n := len(members)
	switch {
	case n == 0:
		return false
	case n > maxFields || 2*named <= n:
		return true
	case !alike(members):
		return false
	}
	first := members[0]
	stem := func(f Field) string { return strings.TrimRight(f.Name, "0123456789") }
	holdsRecords := len(first.Shape.fields) > 0 || first.Shape.items != nil && len(first.Shape.items.fields) > 0 && n > 4
	return named < n || n > maxUniformFields || n > 2 && holdsRecords ||
		all(members, func(f Field) bool { return f.Name == strings.ToUpper(f.Name) && f.Name != "ID" }) ||
		all(members, func(f Field) bool { return stem(f) == stem(first) && stem(f) != f.Name })
}

// keysVary judges two records by the fields that they have together.
func keysVary(a, b, both []Field) bool {
	added, shared := len(both)-len(a), len(a)+len(b)-len(both)
	switch {
	case added == 0 || len(a) == 0:
		return false
	case len(both) > maxFields:
		return true
	case added > shared && all(a, func(f Field) bool { return f.optional }):
		return true // nothing has been constant so far, and here is something new again
	}
	optional := len(slices.DeleteFunc(slices.Clone(both), func(f Field) bool { return !f.optional }))
	return alike(both) && (shared == 0 && slices.ContainsFunc(both, hasRareWord) || optional > 8 && optional > 3*(len(both)-optional))
}

// alike reports whether the values have one type, and if they are records, mostly the same fields.
func alike(fields []Field) bool {
	first := fields[0].Shape
	return all(fields, func(f Field) bool { return resembles(first, f.Shape) })
}

func resembles(a, b *Shape) bool {
	if a == nil || b == nil {
		return true
	}
	shared := 0
	for _, f := range a.fields {
		if b.field(f.Name) >= 0 {
			shared++
		}
	}
	return a.kinds == b.kinds && 4*shared >= 3*max(len(a.fields), len(b.fields)) && resembles(a.items, b.items)
}

func all(fields []Field, test func(Field) bool) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool { return !test(f) })
}
