package shape

import (
	"encoding/json"
	"fmt"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// These codes are for a script that would do otherwise in a console than it does with its session's variables.
const (
	CodeCopies = "separate-copies"
	CodeReset  = "reset-variable"
)

// given stores the shape of a value that the run starts with. text is its schema, or nil if it has not been seen.
// One with only a title is of a type that JSON lacks, and a promise is then a job.
func (c *checker) given(v *tree.Var, text json.RawMessage) {
	if text == nil {
		c.store(c.variable(v), anything)
		return
	}
	var value shape
	schema, title := jsontree.Read(text), ""
	if len(schema.Members()) == 1 {
		title = schema.Member("title").Str()
	}
	switch title {
	case promiseKind.Name:
		value = c.newPromise(v, nil, place{}, "`"+tree.ScriptName(v.Name)+"` holds a call of an earlier script, which", anything)
		value.objects.all()[0].isJob = true
	case setKind.Name, mapKind.Name:
		value = c.container(v, nil, map[string]*js.Kind{setKind.Name: setKind, mapKind.Name: mapKind}[title], anything)
		o := value.objects.all()[0]
		o.from = variableSource(v)
		c.store(&o.key, anything)
	default:
		value = c.whole(modelOf(schema, true), variableSource(v))
	}
	c.store(c.variable(v), value)
}

func variableSource(v *tree.Var) *source {
	return &source{name: tree.ScriptName(v.Name), seen: true, variable: true}
}

// separateCopies reports a test at n of whether objects from two of the session's variables are the same, and says whether it did.
// They may have been, in the script that left them.
func (c *checker) separateCopies(n tree.Node, a, b shape) bool {
	owner := func(s shape) (from *source) {
		for _, o := range s.objects.all() {
			if o.from == nil || !o.from.variable || from != nil && o.from != from {
				return nil
			}
			from = o.from
		}
		if s.has(isUnknown | scalar) {
			return nil
		}
		return from
	}
	first, second := owner(a), owner(b)
	if first == nil || second == nil || first == second || len(c.alternatives(n, false)) > 0 { // as in a === b || a.id === b.id
		return false
	}
	c.report(c.at(n), CodeCopies, false, "compare a field that tells them apart, such as an id",
		"a script gets `%s` and `%s` as separate copies, so no object of one is the same as an object of the other", first.name, second.name)
	return true
}

// resets gives a finding for each of [graph.Plan.Resets].
func resets(p *graph.Plan) (findings []Finding) {
	for _, name := range p.Resets {
		findings = append(findings, Finding{
			Code: CodeReset, Line: name.Line, Column: name.Column, Message: fmt.Sprintf("var starts `%s` as undefined, and not as an earlier script left it", name.Text),
			Hint: "to go on with that value, leave out the declaration; to start anew, as a mend does, declare it with let and a first value",
		})
	}
	return findings
}
