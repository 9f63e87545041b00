package exec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// hints gives what a run that has ended has to tell the script's author.
func (r *run) hints() (texts []string) {
	if r.machine == nil || r.ledger.Result == nil || r.origin.Undoes != "" {
		return nil
	}
	if f := r.ledger.Result.Error; f != nil {
		lines := strings.Split(r.origin.Script, "\n")
		if name := state.HelperAt(r.origin.Helpers, f.Line); name != "" && f.Line <= len(lines) {
			texts = append(texts, fmt.Sprintf("Line %d is in %s, which an earlier script left: %s", f.Line, tree.ScriptName(name), cut(strings.TrimSpace(lines[f.Line-1]), 200)))
		}
	}
	switch left, f := r.mend.doneUnmatched(), r.ledger.Result.Error; {
	case len(left) == 0 || r.origin.DryRun:
	case r.ledger.Result.Status == state.Done:
		texts = append(texts, fmt.Sprintf("Run %s had also made %s that this script does not make: %s. A mend takes nothing back, so if that was a mistake, tell the user. "+
			"If work is left, mend run %s with a script for all of it, so that nothing is repeated.", r.origin.Mends, phrase.Count(len(left), "write"), r.nameWrites(lists.Map(left, writeOf)), r.origin.ID))
	case f != nil && (f.Code == sched.CodeCalls || f.Code == sched.CodePasses): // The machine's hint would name that place.
		return append(texts, fmt.Sprintf("Run %s had also made %s that this script did not get to, so the place where it stopped does not show what is left.", r.origin.Mends, phrase.Count(len(left), "write")))
	}
	for _, hint := range r.machineHints() {
		if hint.Line > 0 && hint.Read == "" && r.hasWarningOn(hint.Line) {
			continue // It knows only its line, and the warning says more.
		}
		texts = append(texts, r.scrubEarlier(hint.Text+r.mayBeNull(hint))) // a field may be named after a secret
	}
	return append(r.hintsOfCalls(texts), texts...)
}

// hasWarningOn reports whether a finding is about the script's own code on a line.
func (r *run) hasWarningOn(line int) bool {
	return slices.ContainsFunc(warningsOf(r.origin, &r.ledger), func(w plan.Problem) bool { return w.Line == line && w.Code != shape.CodeInScript })
}

// mayBeNull gives the sentence to add to a hint that offers a path or a number, if some answer has null in place of its first step.
func (r *run) mayBeNull(hint hints.Hint) string {
	if hint.Beside == "" || !hint.IsCounted && !strings.Contains(hint.Text, "`"+hint.Beside+".") || !r.wasGiven(withField(hint.Beside, "null")) {
		return ""
	}
	return " Some have null for `" + hint.Beside + "`, so allow for that."
}

// machineHints gives those of the machine's hints that the tools and their other answers bear out.
func (r *run) machineHints() []hints.Hint {
	return slices.DeleteFunc(hints.Of(r.machine), r.refutes)
}

// refutes reports whether the tools or their other answers show a hint to be false, or of no use.
func (r *run) refutes(hint hints.Hint) bool {
	t, mounted := r.runner.Tools().Lookup(hint.IfWrites)
	return hint.IfWrites != "" && (!mounted || t.EffectiveHints().ReadOnly) || hint.Field != "" && r.isOptional(hint) ||
		hint.Sought != "" && !r.bearsOut(hint)
}

// bearsOut reports whether the text that a hint has found came with an answer that has no secrets, and the one that was sought is
// neither declared nor given anywhere in that field.
func (r *run) bearsOut(hint hints.Hint) bool {
	sought := jsontree.Literal(hint.Sought)
	c := r.firstAnswer(withText(hint.Read, hint.Found))
	if c == nil || len(c.Secret) > 0 || r.wasGiven(withText(hint.Read, hint.Sought)) {
		return false
	}
	t, mounted := r.runner.Tools().Lookup(c.Tool)
	return !mounted || !bytes.Contains(t.OutputSchema, []byte(sought))
}

// A write is one of this run's, or of the run that it mends.
type write struct {
	tool string
	args []byte
}

func writeOf(e *state.Entry) write { return write{e.Tool, e.Args} }

// nameWrites gives the first few writes, without their secrets.
func (r *run) nameWrites(writes []write) string {
	const most = 3
	names := lists.Map(writes, func(w write) string { return w.tool })
	for i, w := range writes[:min(len(writes), most)] {
		if t, mounted := r.runner.Tools().Lookup(w.tool); mounted { // Of any other, it is not known what is secret.
			names[i] += " " + cut(r.scrubEarlier(string(secret.Hide(w.args, t.Secret))), 120)
		}
	}
	return phrase.Few(names, most)
}

// isOptional reports whether the tool declares the field that a hint is about, or gave it in any answer.
// With no tool, it looks at all that the script was given.
func (r *run) isOptional(hint hints.Hint) bool {
	has := withFieldOf(hint)
	ofTool := func(c *state.Call) bool { return hint.Tool == "" || c.Tool == hint.Tool }
	for _, name := range lists.Union(lists.Map(lists.Filter(r.ledger.Calls, ofTool), func(c *state.Call) string { return c.Tool })) {
		if t, mounted := r.runner.Tools().Lookup(name); mounted && has(t.OutputSchema) {
			return true
		}
	}
	if hint.Tool == "" {
		return r.wasGiven(has)
	}
	return slices.ContainsFunc(r.ledger.Calls, func(c *state.Call) bool { return ofTool(c) && has(c.Value) })
}

// wasGiven reports whether the JSON of an answer, a variable or the input passes test.
func (r *run) wasGiven(test func([]byte) bool) bool {
	for _, v := range r.origin.Variables {
		if test(v.Value) {
			return true
		}
	}
	return test(r.origin.Input) || r.firstAnswer(test) != nil
}

// withFieldOf gives a test of whether a JSON text has the field that a hint is about, in an object like the one that lacked it.
func withFieldOf(hint hints.Hint) func(data []byte) bool {
	return func(data []byte) bool {
		return holdsBoth(string(data), hint.Field, cmp.Or(hint.Beside, hint.Field), 16)
	}
}

// withField gives a test of whether some field of that name in a JSON text has a value that starts so, as JSON.
func withField(field, value string) func(data []byte) bool {
	return withKey(jsontree.Literal(field), value)
}

// withText gives a test of whether some field of that name has that text, in a JSON text or in one that is a string in it.
// With no name, the text may be anywhere.
func withText(field, text string) func(data []byte) bool {
	if literal := []byte(jsontree.Literal(text)); field == "" {
		return func(data []byte) bool { return bytes.Contains(data, literal) }
	}
	quoted := func(s string) string { return strings.ReplaceAll(jsontree.Literal(s), `"`, `\"`) }
	plain, nested := withField(field, jsontree.Literal(text)), withKey(quoted(field), quoted(text))
	return func(data []byte) bool { return plain(data) || nested(data) }
}

func withKey(literal, value string) func(data []byte) bool {
	key := []byte(literal)
	return func(data []byte) bool {
		for _, rest, found := bytes.Cut(data, key); found; _, rest, found = bytes.Cut(rest, key) {
			if bytes.HasPrefix(bytes.TrimLeft(rest, ": \t\r\n"), []byte(value)) {
				return true
			}
		}
		return false
	}
}

// firstAnswer gives the first call whose answer passes test, or nil.
func (r *run) firstAnswer(test func([]byte) bool) *state.Call {
	if i := slices.IndexFunc(r.ledger.Calls, func(c *state.Call) bool { return test(c.Value) }); i >= 0 {
		return r.ledger.Calls[i]
	}
	return nil
}

// holdsBoth reports whether some object in a JSON text, down to a depth, has two keys.
func holdsBoth(text, a, b string, depth int) bool {
	if depth == 0 || !strings.Contains(text, `"`+a+`"`) {
		return false
	}
	var hasA, hasB bool
	for key, part := range jsontree.Parts(text) {
		if hasA, hasB = hasA || key == a, hasB || key == b; hasA && hasB || holdsBoth(part, a, b, depth-1) {
			return true
		}
	}
	return false
}
