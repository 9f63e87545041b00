package registry

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

const codeLeftVariable = "left-variable"

// HoldsBack reports whether a finding keeps a model's script from running, if that can write.
func HoldsBack(finding plan.Problem) bool { return finding.Sure || finding.Code == codeLeftVariable }

// LeftVariables finds the variables that a mend reads, and that one of the mended runs left. Such a value may
// already count that run's work, which the mend goes through again: a total is then too high, or the
// writes that remain are taken for those that were made.
func LeftVariables(mend *plan.Valid, mended []string, variable func(name string) state.Variable) (found plan.Problems) {
	for _, name := range mend.Variables() {
		v := variable(name)
		if v.Job != "" || !slices.Contains(mended, v.Run) {
			continue
		}
		name = tree.ScriptName(name)
		p := plan.Problem{
			Code: codeLeftVariable, Line: 1, Column: 1,
			Message: fmt.Sprintf("`%s` is as run %s left it, but a mend starts that run over, so its work may be counted twice or skipped", name, v.Run),
			Hint:    "mend with the whole script, which declares it; or leave out mend, and do only what remains",
		}
		if read := graph.Of(mend).Words; read != nil {
			words := read()
			if i := slices.IndexFunc(words, func(w graph.Word) bool { return w.Text == name && !w.Dotted }); i >= 0 {
				p.Line, p.Column = words[i].Line, words[i].Column
			}
		}
		found = append(found, p)
	}
	return found
}
