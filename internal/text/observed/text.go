package observed

import (
	"fmt"
	"strings"
)

// HintBytes bounds the text of a shape in a hint.
const HintBytes = 600

// Text gives the shape as a TypeScript type of about so many bytes at most. It leaves out the deepest
// levels first, and then the last fields.
func (s *Shape) Text(most int) string {
	for depth := maxDepth; ; depth-- {
		if text := s.text(depth, maxFields); len(text) <= most {
			return text
		} else if depth == 2 {
			break
		}
	}
	for fields := 64; ; fields = fields * 3 / 4 {
		if text := s.text(2, fields); len(text) <= most || fields == 0 {
			return text
		}
	}
}

func (s *Shape) text(depth, fields int) string {
	return strings.Join(s.options(depth, fields), " | ")
}

// options gives the members of the union. Only objects count toward the depth.
func (s *Shape) options(depth, fields int) (options []string) {
	if s == nil || s.kinds == Unknown {
		return []string{"unknown"}
	}
	if s.kinds&Object != 0 {
		options = append(options, s.objectText(depth, fields))
	}
	if s.kinds&List != 0 {
		items := s.items.options(depth, fields)
		if len(items) > 1 {
			items[0] = "(" + strings.Join(items, " | ") + ")"
		}
		options = append(options, items[0]+"[]")
	}
	for bit, name := range typeNames {
		if s.kinds&^(Object|List)&(1<<bit) != 0 {
			options = append(options, name)
		}
	}
	return append(options, s.others...)
}

func (s *Shape) objectText(depth, fields int) string {
	switch {
	case depth == 0 || s.values != nil && s.values.kinds == Unknown || s.unnamed && len(s.fields) == 0:
		return "object"
	case s.values != nil:
		return "{ [key: string]: " + s.values.text(depth-1, fields) + " }"
	case len(s.fields) == 0:
		return "{}"
	}
	var parts []string
	for _, f := range s.fields[:min(len(s.fields), fields)] {
		mark := ": "
		if f.optional {
			mark = "?: "
		}
		parts = append(parts, f.Name+mark+f.Shape.text(depth-1, fields))
	}
	if more := len(s.fields) - fields; more > 0 {
		parts = append(parts, fmt.Sprintf("/* %d more */", more))
	} else if s.unnamed {
		parts = append(parts, "/* and other keys */")
	}
	return "{ " + strings.Join(parts, "; ") + " }"
}
