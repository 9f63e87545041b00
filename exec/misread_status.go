package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/verdict"
	"github.com/callplan/callplan/state"
)

// This file notices a script that tests a write's answer for a status of success which its tool does not use.

// guessedStatus tells of a test for a status of success that none of a tool's answers passed, although they show no failure.
// told has the hints so far.
func (r *run) guessedStatus(writes []doneWrite, told []string) string {
	var tried []string
	for _, first := range writes {
		if slices.Contains(tried, first.Tool) || r.calls[first.Key].request.Unused {
			continue
		}
		tried = append(tried, first.Tool)
		read, status := r.unmetStatus(first.Call)
		differs := func(w doneWrite) bool {
			return w.Tool == first.Tool && (!slices.Equal(verdict.Statuses(w.Value), verdict.Statuses(first.Value)) || verdict.MayHaveFailed(w.Tool, w.Args, w.Value))
		}
		isTold := func(text string) bool { return strings.Contains(text, "`"+status.Field+"`") }
		if read == nil || slices.ContainsFunc(writes, differs) || r.hasWarningOn(read.Line) || slices.ContainsFunc(told, isTold) {
			continue
		}
		given, remedy := "something else", "To see what it gave, mend with a script that makes the same calls, and returns their answers in place of that test."
		if code, _ := status.Value.(float64); 200 <= code && code < 300 && len(first.Secret) == 0 { // Any other value may be data.
			given, remedy = fmt.Sprint(code), "Any code from 200 to 299 is a success."
		}
		return fmt.Sprintf("Line %d tests `%s` for a success, and %s gave %s there each time. That need not mean that its calls failed, since most that do throw. %s",
			read.Line, read.Name, first.Tool, given, remedy)
	}
	return ""
}

// unmetStatus gives the read by which the script waits for a status of success that a write's answer does not have, or nil.
// It also gives the status that the answer has.
func (r *run) unmetStatus(write *state.Call) (*tree.Member, verdict.Status) {
	for _, status := range verdict.Statuses(write.Value) {
		if r.made.script == nil {
			isRead := func(n tree.Node) bool { read, ok := n.(*tree.Member); return ok && read.Name == status.Field }
			if _, found := graph.Of(r.plan).Root.Find(isRead); !found { // which is far quicker than the links
				continue
			}
			r.made.script = missing.In(graph.Of(r.plan))
		}
		if read := r.made.script.WantsOtherStatus(write.Tool, status); read != nil {
			return read, status
		}
	}
	return nil, verdict.Status{}
}
