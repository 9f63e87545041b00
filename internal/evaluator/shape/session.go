package shape

import (
	"encoding/json"
	"fmt"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// CodeReset is for a script that would do otherwise in a console than it does with its session's variables.
const CodeReset = "reset-variable"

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
