package registry

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/plan"
)

// ScriptFindings gives the first few findings of each script tool that a plan uses, at the place where it first does.
// seen gives what is known of the values that a script tool's plan reads.
func (r *Registry) ScriptFindings(caller *plan.Valid, seen func(*plan.Valid) plan.Seen) (found plan.Problems) {
	const most = 3
	var told []string
	for _, call := range graph.Of(caller).Calls {
		script := r.Scripts[call.Tool]
		if script == nil || slices.Contains(told, call.Tool) {
			continue
		}
		told = append(told, call.Tool)
		known := seen(script)
		known.Input = nil // That is the caller's own.
		own := script.Findings(known)
		for _, f := range own[:min(len(own), most)] {
			found = append(found, plan.Problem{
				Code: shape.CodeInScript, Line: max(call.Line, 1), Column: max(call.Column, 1),
				Message: fmt.Sprintf("the script tool %s may have a mistake on its line %d: %s", call.Tool, f.Line, f.Message),
				Hint:    "only a change to that tool can correct it, so check what it did, or tell the user",
			})
		}
	}
	return found
}
