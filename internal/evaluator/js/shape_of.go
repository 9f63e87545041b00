package js

import "github.com/callplan/callplan/internal/text/observed"

// ShapeOf gives the types and the field names in v, from a sample of it. It runs no script code.
func ShapeOf(v Value) *observed.Shape { return shapeOf(new(observed.Sampler), v) }

func shapeOf(s *observed.Sampler, v Value) *observed.Shape {
	switch v := v.(type) {
	case nil:
		return observed.Scalar(observed.Null)
	case bool:
		return observed.Scalar(observed.Boolean)
	case float64, *Exact:
		return observed.Scalar(observed.Number)
	case string:
		return observed.Scalar(observed.String)
	case unknownValue, *Placeholder:
		return observed.Scalar(observed.Unknown)
	case *Array:
		if v.Props != nil { // as a match has its groups
			break
		}
		return s.List(func(yield func(*observed.Shape) bool) {
			// The sample is spread over the list, which may be sorted by kind.
			for i := 0; i < len(v.Items) && yield(shapeOf(s, v.Items[i])); {
				i += 1 + len(v.Items)/observed.MaxItems
			}
		})
	case *Object:
		if v.Class() != nil {
			break
		}
		keyed := v.traits != nil && v.traits.bare // as from Object.groupBy
		return s.Object(func(yield func(string, *observed.Shape) bool) {
			for i, member := range v.values {
				if !isHole(member) && !yield(v.shape.keys[i], shapeOf(s, member)) {
					return
				}
			}
		}, &keyed)
	}
	if name := typeName(v); observed.IsName(name) {
		return observed.Other(name)
	}
	return observed.Scalar(observed.Unknown)
}
