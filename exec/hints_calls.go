package exec

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// hintsOfCalls gives what the calls of a run that has ended show of its script's mistakes.
func (r *run) hintsOfCalls() (texts []string) {
	if f := r.ledger.Result.Error; f != nil && (f.Code == sched.CodeCalls || f.Code == sched.CodePasses) {
		if call, times := mostRepeated(r.ledger.Calls); call != nil {
			texts = append(texts, fmt.Sprintf("Line %d called %s %d times with the same arguments, so a higher limit may not help. If it goes through pages, "+
				"pass what asks for the next one. If it waits for a change, sleep between the calls. Otherwise keep the first answer, and use that again.", call.Line, call.Tool, times))
		}
	}
	if text := r.unheededFailures(); text != "" {
		texts = append(texts, text)
	}
	return texts
}

// mostRepeated gives the call that was made most often, if it was made many times and most calls are repeats. Otherwise it gives nil.
func mostRepeated(calls []*state.Call) (most *state.Call, times int) {
	const many = 10
	type request struct{ tool, args string }
	counts := map[request]int{}
	for _, c := range calls {
		same := request{c.Tool, string(c.Args)}
		if counts[same]++; counts[same] > times {
			most, times = c, counts[same]
		}
	}
	if times < many || 2*len(counts) > len(calls) {
		return nil, 0
	}
	return most, times
}

// unheededFailures tells of the writes whose answers say that they failed, if the script never looks there. Such a call counts as done.
func (r *run) unheededFailures() string {
	var failed []write
	var first string
	heeded := map[string]bool{}
	for _, c := range r.ledger.Calls {
		if c.ReadOnly || c.Status != state.CallDone || slices.Contains(c.Secret, secret.Answer) {
			continue
		}
		field := failureIn(c.Value)
		if _, known := heeded[field]; field != "" && !known {
			heeded[field] = r.heeds(field)
		}
		if field != "" && !heeded[field] {
			if failed = append(failed, write{c.Tool, c.Args}); first == "" {
				first = field
			}
		}
	}
	if failed == nil {
		return ""
	}
	return fmt.Sprintf("The tool's answer reports a failure for %s, in `%s`, which the script does not read: %s. Such a call counts as done, and a mend reuses it. "+
		"Find out what it did, and then send only the part that failed in a new script, or tell the user.", phrase.Count(len(failed), "write"), first, r.nameWrites(failed))
}

// failureIn names the field by which an answer says that its call failed, or gives "".
func failureIn(answer []byte) (field string) {
	if !bytes.HasPrefix(answer, []byte("{")) || !bytes.Contains(answer, []byte("false")) && !bytes.Contains(answer, []byte("rror")) {
		return ""
	}
	for key, value := range jsontree.Parts(string(answer)) {
		switch isFlag := suggest.IsSuccessFlag(key, ""); {
		case isFlag && value == "false":
			return key
		case isFlag && value == "true":
			return ""
		case suggest.IsError(key) && !jsontree.IsEmpty(value):
			field = key
		}
	}
	return field
}

// heeds reports whether the script reads a field that tells how a call went, or shows that one to its author.
func (r *run) heeds(field string) bool {
	_, reads := graph.Of(r.plan).Root.Find(func(n tree.Node) bool {
		m, ok := n.(*tree.Member)
		return ok && (m.Name == field || suggest.IsError(m.Name))
	})
	return reads || bytes.Contains(r.ledger.Result.Output, []byte(`"`+field+`"`))
}
