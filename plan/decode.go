package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/suggest"
	"github.com/callplan/callplan/internal/textfile"
)

const (
	// maxJSONDepth bounds how deep objects and lists nest in a plan's text.
	maxJSONDepth = 1000
	// maxDecodeProblems bounds how many faults of one text are reported.
	maxDecodeProblems = 100
)

// Decode reads a plan from JSON, saved as UTF-8 or UTF-16. It checks the form alone: keys that are
// unknown or repeated, values of the wrong type, and the version. [Validate] checks the meaning.
// The error is [Problems], placed in the text.
//
// A step that states no line is given its place in the text, so that later problems and failures
// point there. Lines are no part of the [Plan.Digest].
func Decode(data []byte) (*Plan, error) {
	text, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.Error](err); ok {
		return nil, Problems{{Code: "bad-encoding", Line: bad.Line, Column: bad.Column,
			Message: "the plan is not valid " + bad.Encoding, Hint: "save the file as UTF-8"}}
	}
	d := &decoder{index: textfile.NewIndex(text)}
	root, fault := parseJSON(text)
	if fault != nil {
		d.report(fault.offset, fault.code, fault.message, fault.hint)
		return nil, d.problems
	}
	if !d.is(root, '{', "a plan") || !d.version(root) {
		return nil, d.problems
	}
	p := new(Plan)
	d.object(root, reflect.ValueOf(p).Elem())
	if root.member("steps") == nil {
		d.report(root.offset, "missing-key", `the plan has no "steps"`, `add "steps": [ … ]`)
	}
	if len(d.problems) > 0 {
		slices.SortStableFunc(d.problems, func(a, b Problem) int {
			return slices.Compare([]int{a.Line, a.Column}, []int{b.Line, b.Column})
		})
		return nil, d.problems
	}
	if output := root.member("output"); output != nil && p.OutputLine == 0 && d.placed {
		p.OutputLine, _ = d.index.Position(output.offset)
	}
	return p, nil
}

type decoder struct {
	index    *textfile.Index
	problems Problems
	// placed reports that some step's line refers to the JSON text and not to a script.
	placed bool
}

func (d *decoder) report(offset int, code, message, hint string) {
	if len(d.problems) < maxDecodeProblems {
		line, column := d.index.Position(offset)
		d.problems = append(d.problems, Problem{Code: code, Line: line, Column: column, Message: message, Hint: hint})
	}
}

// version reports whether the rest can be read. Another version's keys may mean other things.
func (d *decoder) version(root *jsonValue) bool {
	hint := fmt.Sprintf(`write "version": %d`, Version)
	v := root.member("version")
	if v == nil {
		d.report(root.offset, "missing-key", `the plan has no "version"`, hint)
		return true
	}
	n, err := strconv.ParseFloat(v.text, 64)
	if err != nil || n == Version {
		return true
	}
	if n > Version {
		hint = "use a newer callplan, or compile the script again with this one"
	}
	d.report(v.offset, "plan-version", fmt.Sprintf("the plan is of version %.20s, and this program reads version %d", v.text, Version), hint)
	return false
}

// jsonFields gives the index of each field of a Plan or a Step, by its key.
var jsonFields = sync.OnceValue(func() map[reflect.Type]map[string]int {
	all := map[reflect.Type]map[string]int{}
	for _, t := range []reflect.Type{reflect.TypeFor[Plan](), reflect.TypeFor[Step]()} {
		all[t] = map[string]int{}
		for i := range t.NumField() {
			if key, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); key != "" && key != "-" {
				all[t][key] = i
			}
		}
	}
	return all
})

func (d *decoder) object(v *jsonValue, into reflect.Value) {
	fields := jsonFields()[into.Type()]
	d.uniqueKeys(v)
	for _, m := range v.children {
		if i, known := fields[m.key]; known {
			d.field(m, into.Field(i).Addr().Interface())
			continue
		}
		if len(d.problems) == maxDecodeProblems {
			return
		}
		keys := slices.Sorted(maps.Keys(fields))
		hint := "the keys are " + strings.Join(keys, ", ")
		if near := suggest.Nearest(m.key, keys); near != "" {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		d.report(m.keyOffset, "unknown-key", fmt.Sprintf("a %s has no key %.60q", strings.ToLower(into.Type().Name()), m.key), hint)
	}
}

func (d *decoder) uniqueKeys(v *jsonValue) {
	seen := make(map[string]bool, len(v.children))
	for _, m := range v.children {
		if seen[m.key] {
			d.report(m.keyOffset, "duplicate-key", fmt.Sprintf("the key %.60q is given twice", m.key), "keep one of them")
		}
		seen[m.key] = true
	}
}

func (d *decoder) field(v *jsonValue, target any) {
	name := strconv.Quote(v.key)
	switch target := target.(type) {
	case *[]Step:
		*target = d.steps(v, name)
	case *json.RawMessage:
		d.arguments(v)
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(v.text)) // parseJSON accepted it
		*target = compact.Bytes()
	case *[]string:
		if d.is(v, '[', name) {
			for _, item := range v.children {
				*target = append(*target, d.text(item, "each item of "+name))
			}
		}
	case *int:
		*target = d.count(v, name)
	case *bool:
		*target = d.is(v, 't', name) && v.text == "true"
	case **bool:
		*target = new(d.is(v, 't', name) && v.text == "true")
	default:
		reflect.ValueOf(target).Elem().SetString(d.text(v, name))
	}
}

func (d *decoder) steps(v *jsonValue, name string) []Step {
	if !d.is(v, '[', name) {
		return nil
	}
	steps := make([]Step, len(v.children))
	for i, item := range v.children {
		if !d.is(item, '{', "a step") {
			continue
		}
		step := &steps[i]
		d.object(item, reflect.ValueOf(step).Elem())
		if step.Line == 0 {
			step.Line, step.Column = d.index.Position(item.offset)
			d.placed = true
		}
	}
	return steps
}

// arguments refuses a repeated key at any depth: a person and a tool might read different ones.
func (d *decoder) arguments(v *jsonValue) {
	if v.kind() == '{' {
		d.uniqueKeys(v)
	}
	for _, child := range v.children {
		d.arguments(child)
	}
}

func (d *decoder) text(v *jsonValue, name string) string {
	if !d.is(v, '"', name) {
		return ""
	}
	// An empty condition would read as none, and the step would run.
	if v.text == `""` && (v.key == "if" || v.key == "each" || v.key == "while") {
		d.report(v.offset, "wrong-type", name+" is empty", "write an expression, or leave the key out")
	}
	return unquote(v.text)
}

func (d *decoder) count(v *jsonValue, name string) int {
	if !d.is(v, '0', name) {
		return 0
	}
	n, _ := strconv.ParseFloat(v.text, 64)
	if n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		d.report(v.offset, "wrong-type", fmt.Sprintf("%s cannot be %.20s", name, v.text), fmt.Sprintf("write a whole number up to %d", math.MaxInt32))
		return 0
	}
	return int(n)
}

func (d *decoder) is(v *jsonValue, kind jsonKind, name string) bool {
	if v.kind() == kind {
		return true
	}
	hint := "write " + kind.String()
	switch {
	case v.kind() == 'n' && v.key != "" && v.key != "steps":
		hint += ", or leave the key out"
	case kind == '"':
		hint = "put it in quotes; an expression is a string too"
	}
	d.report(v.offset, "wrong-type", fmt.Sprintf("%s must be %s, not %s", name, kind, v.kind()), hint)
	return false
}
