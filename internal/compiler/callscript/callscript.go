// Package callscript imports the JSON plans of CallScript (vercel-labs/callscript), version "2".
// Their expressions are JavaScript, which package lang turns into a plan's own.
package callscript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/plan"
)

// Is reports whether text is a JSON object with steps, whose version is "2" or absent.
func Is(text string) bool {
	root, fault := jsontree.Parse(text)
	if fault != nil || root.Member("steps") == nil {
		return false
	}
	version := root.Member("version")
	return version == nil || version.Text == `"2"`
}

// Import converts and validates a text that [Is] accepts. maxItems bounds an `each` that states no
// max. The error is [plan.Problems], placed in the text.
func Import(text string, env plan.Environment, maxItems int) (*plan.Valid, error) {
	root, fault := jsontree.Parse(text)
	im := &importer{index: textfile.NewIndex(text), maxItems: maxItems, taken: map[string]bool{}, renamed: map[string]string{}}
	if fault != nil {
		im.report(fault.Offset, fault.Code, fault.Hint, "%s", fault.Message)
		return nil, im.problems
	}
	im.names = slices.Concat([]string{"input"}, env.Variables)
	valid, err := plan.Validate(im.convert(root), env)
	found, _ := errors.AsType[plan.Problems](err)
	if len(im.problems) > 0 && root.Member("version") == nil {
		im.report(root.Offset, "missing-key", fmt.Sprintf(`if it is a callplan plan, write "version": %d`, plan.Version),
			`the plan has no "version", so it was read as a CallScript plan`)
	}
	if problems := append(im.problems, found...); len(problems) > 0 {
		return nil, problems.Sorted()
	}
	return valid, nil
}

type importer struct {
	index    *textfile.Index
	maxItems int
	problems plan.Problems
	steps    []plan.Step

	// names lists what expressions may read, and taken every name in the plan.
	names []string
	taken map[string]bool
	// renamed gives the new id of each step whose own is a word of expr-lang.
	renamed map[string]string
	// gate is the last step that both returns and acts. Every later step waits for it.
	gate string
}

func (im *importer) report(offset int, code, hint, format string, args ...any) {
	line, column := im.index.Position(offset)
	im.problems = append(im.problems, plan.Problem{Code: code, Line: line, Column: column, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// member gives a member of object, or nil if it is absent or, after a report, of another kind.
func (im *importer) member(object *jsontree.Value, key string, kind jsontree.Kind) *jsontree.Value {
	v := object.Member(key)
	if v != nil && v.Kind() != kind {
		im.report(v.Offset, "wrong-type", "write "+kind.String(), "%q must be %s, not %s", key, kind, v.Kind())
		return nil
	}
	return v
}

func (im *importer) text(object *jsontree.Value, key string) string {
	return im.member(object, key, jsontree.String).Str()
}

func (im *importer) convert(root *jsontree.Value) *plan.Plan {
	p := &plan.Plan{Version: plan.Version, Intent: cmp.Or(im.text(root, "intent"), im.text(root, "goal"))}
	im.uniqueKeys(root)
	list := im.member(root, "steps", jsontree.List)
	switch {
	case list == nil:
		return p
	case len(list.Children) == 0 || len(list.Children) > plan.MaxSteps:
		im.report(list.Offset, "bad-step", fmt.Sprintf("write from 1 to %d steps", plan.MaxSteps), "the plan has %d steps", len(list.Children))
		return p
	}
	ids := im.identify(list.Children)
	for i, step := range list.Children {
		if step.Kind() != jsontree.Object {
			im.report(step.Offset, "wrong-type", "write an object", "a step must be an object, not %s", step.Kind())
			continue
		}
		im.step(step, ids[i])
		p.Intent = cmp.Or(p.Intent, im.text(step, "reason"))
	}
	// The last step's value is the result unless a step is added for the output.
	if output := im.member(root, "output", jsontree.String); output != nil {
		s := im.placed(output, im.fresh("s"+strconv.Itoa(len(ids)+1)))
		s.Let = im.expression(&s, output, "")
		for _, earlier := range im.steps {
			s.After = append(s.After, earlier.ID)
		}
		im.steps = append(im.steps, s)
	}
	p.Intent, p.Steps = cmp.Or(p.Intent, phrase.Count(len(ids), "step")), im.steps
	return p
}

func (im *importer) uniqueKeys(root *jsontree.Value) {
	for v := range root.All() {
		for _, m := range v.Repeats() {
			im.report(m.KeyOffset, "duplicate-key", "keep one of them", "the key %.60q is given twice", m.Key)
		}
	}
}
