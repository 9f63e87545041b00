package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// CodeSuccess is for the test of a flag of success that the tool's schema does not have.
const CodeSuccess = "no-success-flag"

// madeUpSuccess reports the read n of a flag or a status that a whole answer lacks, if the script then takes the call
// for a failure. It says whether it did.
func (c *checker) madeUpSuccess(n *tree.Member, base shape, use uses) bool {
	if base.from == nil || base.from.variable || c.here.helper && c.here.spare {
		return false
	}
	isScalar := base.only(scalar) && base.from.answer.only(scalar)
	if !isScalar && !base.onlyObjects(func(o *object) bool { return o.whole }) {
		return false
	}
	if (use&affirmed == 0 || !suggest.IsSuccessFlag(n.Name, base.from.name)) && (use&wantsSuccess == 0 || !suggest.IsStatus(n.Name)) {
		return false
	}
	names := c.fieldsOf(base)
	verdict := suggest.Verdict(names, base.from.name)
	if !base.declared() && (suggest.IsComplaint(verdict) || c.evidenceOf(base.from).chosen) { // It may have been seen only to fail.
		return false
	}
	// A script may take some other field for a sign of success too, or take the answer as it is: r.ok ? r.data : r.
	if slices.ContainsFunc(c.testedBeside(n), func(other tree.Node) bool { return c.readsPresent(other, n.Object, base) }) ||
		slices.ContainsFunc(c.alternatives(n, false), func(other tree.Node) bool { return samePath(other, n.Object) }) {
		return false
	}
	hint := "a call that fails throws, so leave out the test, or use try and catch"
	if isScalar {
		hint += "; the answer is only " + c.describe(base)
	} else if verdict != "" {
		hint += "; the answer also has `" + verdict + "`, which may say how it went"
	}
	code := CodeSuccess
	if !base.declared() {
		code = codeField
	}
	r := c.report(c.at(n), code, false, hint, "%s, so a call that went well is taken for a failure", c.lacks(n, base))
	r.absent, r.tested = true, true
	return true
}
