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

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/internal/text/textfile"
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
	root, fault := jsontree.Parse(text)
	if fault != nil {
		d.report(fault.Offset, fault.Code, fault.Message, fault.Hint)
		return nil, d.problems
	}
	if !d.is(root, jsontree.Object, "a plan") || !d.version(root) {
		return nil, d.problems
	}
	p := new(Plan)
	d.object(root, reflect.ValueOf(p).Elem())
	if root.Member("steps") == nil {
		d.report(root.Offset, "missing-key", `the plan has no "steps"`, `add "steps": [ … ]`)
	}
	if len(d.problems) > 0 {
		return nil, d.problems.Sorted()
	}
	if output := root.Member("output"); output != nil && p.OutputLine == 0 && d.placed {
		p.OutputLine, _ = d.index.Position(output.Offset)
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
	if len(d.problems) < maxProblems {
		line, column := d.index.Position(offset)
		d.problems = append(d.problems, Problem{Code: code, Line: line, Column: column, Message: message, Hint: hint})
	}
}

// version reports whether the rest can be read. Another version's keys may mean other things.
func (d *decoder) version(root *jsontree.Value) bool {
	hint := fmt.Sprintf(`write "version": %d`, Version)
	v := root.Member("version")
	if v == nil {
		d.report(root.Offset, "missing-key", `the plan has no "version"`, hint)
		return true
	}
	n, err := strconv.ParseFloat(v.Text, 64)
	if err != nil || n == Version || n == LatestVersion {
		return true
	}
	if n > Version {
		hint = "use a newer callplan, or compile the script again with this one"
	}
	d.report(v.Offset, "plan-version", fmt.Sprintf("the plan is of version %.20s, and this program reads versions %d to %d", v.Text, Version, LatestVersion), hint)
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

func (d *decoder) object(v *jsontree.Value, into reflect.Value) {
	fields := jsonFields()[into.Type()]
	d.uniqueKeys(v)
	for _, m := range v.Children {
		if i, known := fields[m.Key]; known {
			d.field(m, into.Field(i).Addr().Interface())
			continue
		}
		if len(d.problems) == maxProblems {
			return
		}
		keys := slices.Sorted(maps.Keys(fields))
		hint := suggest.Hint(m.Key, keys, "the keys are "+strings.Join(keys, ", "))
		d.report(m.KeyOffset, "unknown-key", fmt.Sprintf("a %s has no key %.60q", strings.ToLower(into.Type().Name()), m.Key), hint)
	}
}

func (d *decoder) uniqueKeys(v *jsontree.Value) {
	for _, m := range v.Repeats() {
		d.report(m.KeyOffset, "duplicate-key", fmt.Sprintf("the key %.60q is given twice", m.Key), "keep one of them")
	}
}

func (d *decoder) field(v *jsontree.Value, target any) {
	name := strconv.Quote(v.Key)
	switch target := target.(type) {
	case *[]Step:
		*target = d.steps(v, name)
	case *json.RawMessage:
		d.arguments(v)
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(v.Text)) // jsontree.Parse accepted it
		*target = compact.Bytes()
	case *[]string:
		if d.is(v, jsontree.List, name) {
			*target = make([]string, 0, len(v.Children)) // An empty "params" still makes a routine.
			for _, item := range v.Children {
				*target = append(*target, d.text(item, "each item of "+name))
			}
		}
	case *int:
		*target = d.count(v, name)
	case *bool:
		*target = d.is(v, jsontree.Boolean, name) && v.IsTrue()
	case **bool:
		*target = new(d.is(v, jsontree.Boolean, name) && v.IsTrue())
	default:
		reflect.ValueOf(target).Elem().SetString(d.text(v, name))
	}
}

func (d *decoder) steps(v *jsontree.Value, name string) []Step {
	if !d.is(v, jsontree.List, name) {
		return nil
	}
	steps := make([]Step, len(v.Children))
	for i, item := range v.Children {
		if !d.is(item, jsontree.Object, "a step") {
			continue
		}
		step := &steps[i]
		d.object(item, reflect.ValueOf(step).Elem())
		if step.Line == 0 {
			step.Line, step.Column = d.index.Position(item.Offset)
			d.placed = true
		}
	}
	return steps
}

// arguments refuses a repeated key at any depth: a person and a tool might read different ones.
func (d *decoder) arguments(v *jsontree.Value) {
	d.uniqueKeys(v)
	for _, child := range v.Children {
		d.arguments(child)
	}
}

func (d *decoder) text(v *jsontree.Value, name string) string {
	if !d.is(v, jsontree.String, name) {
		return ""
	}
	// An empty condition would read as none, and the step would run.
	if v.Text == `""` && (v.Key == "if" || v.Key == "each" || v.Key == "while") {
		d.report(v.Offset, "wrong-type", name+" is empty", "write an expression, or leave the key out")
	}
	return v.Unquoted
}

func (d *decoder) count(v *jsontree.Value, name string) int {
	if !d.is(v, jsontree.Number, name) {
		return 0
	}
	n, _ := strconv.ParseFloat(v.Text, 64)
	if n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		d.report(v.Offset, "wrong-type", fmt.Sprintf("%s cannot be %.20s", name, v.Text), fmt.Sprintf("write a whole number up to %d", math.MaxInt32))
		return 0
	}
	return int(n)
}

func (d *decoder) is(v *jsontree.Value, kind jsontree.Kind, name string) bool {
	if v.Kind() == kind {
		return true
	}
	hint := "write " + kind.String()
	switch {
	case v.Kind() == jsontree.Null && v.Key != "" && v.Key != "steps":
		hint += ", or leave the key out"
	case v.Key == "await" && (v.Kind() == jsontree.List || !slices.Contains([]string{"", "true", "false"}, v.Str())):
		hint = `to wait for other steps, list their ids under "after"; "await" only says whether this call is waited for`
	case kind == jsontree.String && (v.Kind() == jsontree.Object || v.Kind() == jsontree.List):
		hint = `write one expression in one string, as in "{who: user.name}"; only in "args" and "reason" does = mark an expression`
	case kind == jsontree.String:
		hint = "put it in quotes; an expression is a string too"
	}
	d.report(v.Offset, "wrong-type", fmt.Sprintf("%s must be %s, not %s", name, kind, v.Kind()), hint)
	return false
}
