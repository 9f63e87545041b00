package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// These find a script that misjudges how its call went.

// CodeSuccess is for the test of a flag or a status of success that the tool's schema does not have.
const CodeSuccess = "no-success-flag"

// links gives the plan with the links from each read to its uses.
func (c *checker) links() *missing.Script {
	if c.linked == nil {
		c.linked = missing.In(c.plan)
	}
	return c.linked
}

// readOf describes the read n of a field that base lacks.
func (c *checker) readOf(n *tree.Member, base shape) missing.Read {
	return missing.Read{Member: n, Lacks: func(name string) bool { _, present := c.get(base, name); return !present && !c.wasGiven(base, name) }}
}

// isWholeAnswer reports whether a value is all that a tool gives.
func isWholeAnswer(value shape) bool {
	return value.from != nil && !value.from.variable &&
		(value.only(scalar) && value.from.answer.only(scalar) || value.onlyObjects(func(o *object) bool { return o.whole }))
}

// isListed reports whether a value is a part of an answer whose schema, declared or learned, does not invite other fields.
func (c *checker) isListed(value shape) bool {
	return value.from != nil && !value.from.variable && (value.declared() || !c.evidenceOf(value.from).chosen) && (!c.here.helper || !c.here.spare) &&
		!slices.ContainsFunc(value.objects.all(), func(o *object) bool { return o.schema == nil || c.look(o).open && !o.schema.complete })
}

// madeUpSuccess reports the read n of a flag, a status or an error that a whole answer lacks, if the script then misjudges
// the call. It says whether it did.
func (c *checker) madeUpSuccess(n *tree.Member, base shape) bool {
	if !isWholeAnswer(base) {
		return false
	}
	isFlag, isError := suggest.IsSuccessFlag(n.Name, base.from.name), suggest.ListsErrors(n.Name)
	tellsSuccess := isFlag || suggest.IsStatus(n.Name)
	if !tellsSuccess && !isError || !c.isListed(base) {
		return false
	}
	names := c.fieldsOf(base)
	misjudges := tellsSuccess && c.links().Judge(c.readOf(n, base), base.from.name) == missing.Failure
	// The script may look for a failure where the tool does not report it, as with r.success === false beside ok.
	isToolsOwn := func(name string) bool {
		return isFlag && suggest.IsSuccessFlag(name, "") || isError && suggest.ListsErrors(name) && !suggest.IsComplaint(name)
	}
	if !misjudges && (!base.declared() || !slices.ContainsFunc(names, isToolsOwn)) {
		return false
	}
	verdicts, certain := suggest.Verdicts(names, base.from.name, c.kindsIn(base), c.innerFields(base))
	hint := suggest.HowItWent(verdicts, certain)
	if verdicts == nil && base.declared() {
		hint += ", unless the answer tells how it went: it is " + c.describe(base)
	}
	if misjudges {
		// A tool that gives its flag only for a success may have been seen only to fail.
		if !base.declared() && verdicts != nil && !suggest.IsSuccessFlag(verdicts[0].Field, "") {
			return false
		}
		r := c.report(c.at(n), codeField, false, hint, "%s, so a call that went well is taken for a failure", c.lacks(n, base))
		if r.absent, r.tested = true, true; base.declared() {
			r.Code = CodeSuccess
		}
		return true
	}
	r := c.report(c.at(n), codeField, false, hint, "%s, so a failure may go unnoticed", c.lacks(n, base))
	r.absent, r.tested, r.weak = true, true, true
	r.instead = lists.Map(verdicts, func(v suggest.Verdict) string { return access(v.Field) })
	return true
}

// keptWithoutSuccess reports the read n of a flag of success that a part of a session's variable lacks, if the script then takes
// that for a failure, as one does that tries an earlier script's calls again. It says whether it did.
// A part that has a field such as error may be a real failure, and draws nothing.
func (c *checker) keptWithoutSuccess(n *tree.Member, base shape) bool {
	if !suggest.IsSuccessFlag(n.Name, "") || !c.isGiven(base) || base.from.name == c.plan.Input.Name ||
		slices.ContainsFunc(c.fieldsOf(base), suggest.TellsOfFailure) || c.links().Sets(n.Name) || c.links().Judge(c.readOf(n, base), "") != missing.Failure {
		return false
	}
	hint := "if that is the answer of a call, the call gave no error, since one that fails throws; do not make it again for want of this field"
	if verdicts, certain := suggest.Verdicts(c.fieldsOf(base), "", c.kindsIn(base), c.innerFields(base)); verdicts != nil {
		hint = suggest.HowItWent(verdicts, certain)
	}
	r := c.report(c.at(n), CodeSuccess, false, hint, "%s, so it is taken for a failure", c.lacks(n, base))
	r.absent, r.tested = true, true
	return true
}

// isStatusOfCall reports whether n is the field of a whole answer that says how the call went.
func (c *checker) isStatusOfCall(n tree.Node) bool {
	m, ok := tree.Unchained(c.onlyValue(n)).(*tree.Member)
	if !ok || !suggest.IsStatus(m.Name) {
		return false
	}
	answer, _ := c.peek(m.Object)
	return isWholeAnswer(answer)
}

// alsoTestsSuccess reports whether n is the test of an error beside that of a flag of success which base has, as in r.error || !r.ok.
func (c *checker) alsoTestsSuccess(n *tree.Member, base shape) bool {
	isFlag := func(part tree.Node) bool {
		flag, ok := part.(*tree.Member)
		return ok && suggest.IsSuccessFlag(flag.Name, "") && tree.SamePath(flag.Object, n.Object) && slices.Contains(c.fieldsOf(base), flag.Name)
	}
	return suggest.IsError(n.Name) && slices.ContainsFunc(c.testedBeside(n), func(other tree.Node) bool { return c.search(body{node: other}, isFlag) })
}
