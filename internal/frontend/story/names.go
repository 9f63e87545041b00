package story

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// read gives the nodes that the expressions name. It needs neither the tools nor a valid plan.
func (s scope) read(expressions ...string) []int {
	var nodes []int
	resolver := tree.Resolver{Outside: func(name string) (*tree.Var, bool) {
		if at, ok := s[strings.TrimPrefix(name, tree.ErrorsName+".")]; ok {
			nodes = append(nodes, at)
		}
		return tree.NewScope(nil).Declare(name), false
	}}
	for _, expression := range expressions {
		resolver.Resolve(expression, nil, 0)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// templateExpressions gives the expressions in a call's arguments.
func templateExpressions(args json.RawMessage) (expressions []string) {
	for v := range jsontree.Read(args).All() {
		if text, isExpression := tree.Embedded(v.Str()); isExpression {
			expressions = append(expressions, text)
		}
	}
	return expressions
}
