package observed

import (
	"iter"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// The bounds on how much of one value is looked at.
const (
	maxDepth = 8
	// MaxItems is how many elements of a list count. Past maxValues values in all, only the first does.
	MaxItems  = 100
	maxValues = 3000
)

// A Sampler finds the shape of one value, with bounded work. The zero Sampler is ready.
type Sampler struct {
	depth, values int
	known         []string // see [OfJSON]
	// doubted reports that some record's keys may be data.
	doubted bool
	// whole lifts the bounds on items and values.
	whole bool
}

// finish gives a shape as it is, or without the names that are in doubt if it is that of the whole value.
func (s *Sampler) finish(shape *Shape) *Shape {
	if s.depth == 0 && s.doubted {
		return shape.withheld()
	}
	return shape
}

func (s *Sampler) spent() bool { return s.depth == maxDepth || s.values > 2*maxValues && !s.whole }

// List gives the shape of a list. items should find the shape of each element only as it is asked for.
func (s *Sampler) List(items iter.Seq[*Shape]) *Shape {
	if s.spent() {
		return unknown
	}
	s.depth++
	list, count := &Shape{kinds: List}, 0
	for item := range items {
		list.items, count, s.values = Merge(list.items, item), count+1, s.values+1
		if (count == MaxItems || s.values > maxValues) && !s.whole {
			break
		}
	}
	s.depth--
	return s.finish(list)
}

// Object is [Sampler.List] for the members of an object. keyed, which members may set, says that its keys are data.
func (s *Sampler) Object(members iter.Seq2[string, *Shape], keyed *bool) *Shape {
	if s.spent() {
		return unknown
	}
	s.depth++
	var found []Field
	named, annotations := 0, 0
	for key, value := range members {
		if isAnnotation(key) && annotations < maxFields {
			annotations++
			continue
		} else if IsName(key) {
			named++
		}
		if found, s.values = append(found, Field{Name: key, Shape: value}), s.values+1; len(found) > maxFields {
			break
		}
	}
	s.depth--
	if len(found) > 0 && *keyed || keysAreData(found, named) {
		return s.finish(dictionaryOf(mergeFields(nil, found)))
	}
	record := &Shape{kinds: Object, unnamed: named < len(found) || annotations > 0, fields: found[:0]}
	for _, f := range found {
		if IsName(f.Name) && record.field(f.Name) < 0 {
			record.fields = append(record.fields, f)
		}
	}
	record.fields = slices.Clip(record.fields)
	record.doubtful = keysMayBeData(record.fields, s.known)
	s.doubted = s.doubted || record.doubtful
	return s.finish(record)
}

// OfJSON gives the shape of a valid JSON text, or nil for an empty one. The shape may keep the text
// alive, until it has been through [Shape.Schema]. known lists words in lower case that are taken for
// those of fields and not for data, such as the words that define the tool that gave the text.
func OfJSON(text string, known ...string) *Shape { return (&Sampler{known: known}).ofJSON(text) }

// OfWholeJSON is [OfJSON] from every element of each list, in time that is in proportion to the text.
func OfWholeJSON(text string, known ...string) *Shape {
	return (&Sampler{known: known, whole: true}).ofJSON(text)
}

func (s *Sampler) ofJSON(text string) *Shape {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return s.json(text)
}

func (s *Sampler) json(text string) *Shape {
	switch text[0] {
	case '"':
		return ofString(text[1 : len(text)-1])
	case 't', 'f':
		return Scalar(Boolean)
	case 'n':
		return Scalar(Null)
	case '[':
		return s.List(func(yield func(*Shape) bool) {
			for _, item := range jsontree.Parts(text) {
				if !yield(s.json(item)) {
					return
				}
			}
		})
	case '{':
		keyed := true
		return s.Object(func(yield func(string, *Shape) bool) {
			for key, member := range jsontree.Parts(text) {
				shape := s.json(member)
				if shape == Scalar(String) && isLabel(key) {
					shape = ofLabel(member)
				}
				if keyed = keyed && repeatsKey(member, key); !yield(key, shape) {
					return
				}
			}
		}, &keyed)
	}
	return Scalar(Number)
}

// repeatsKey reports whether a member is filed under its own id or name, as in {"ann": {"login": "ann"}}.
func repeatsKey(member, key string) bool {
	if member[0] != '{' || len(member) > 1<<16 {
		return false
	}
	for name, value := range jsontree.Parts(member) {
		if value[0] == '"' && value[1:len(value)-1] == key && name != "type" && name != "object" && name != "kind" {
			return true
		}
	}
	return false
}
