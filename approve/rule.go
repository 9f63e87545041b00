package approve

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/file"

	"github.com/callplan/callplan/internal/text/glob"
)

// A RuleError says why a rule cannot be used.
type RuleError struct {
	// Rule is the rule's place in the policy, from 1.
	Rule int
	// Field is "tool", "when", "then", "evenIfTainted", "terms", "total", "over" or "per".
	Field string
	// Line and Column are the position within When or Total, from 1. They are 0 for another field.
	Line, Column int
	Message      string
}

// Error names the rule, the field and the position.
func (e *RuleError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("policy rule %d: %q %s", e.Rule, e.Field, e.Message)
	}
	return fmt.Sprintf("policy rule %d: %q at %d:%d: %s", e.Rule, e.Field, e.Line, e.Column, e.Message)
}

// A rule is a compiled Rule.
type rule struct {
	Rule
	number int
	when   *condition // nil means always
	// reason is the start of the text that stands in for Reason. See [rule.about].
	reason string
	total  *condition // nil unless the rule is a cap
}

func compileRule(r Rule, number int) (rule, error) {
	verb := map[Verdict]string{Allow: "allows", Ask: "asks about", Deny: "denies"}[r.Then]
	compiled := rule{Rule: r, number: number, reason: fmt.Sprintf("policy rule %d %s ", number, verb)}
	switch {
	case r.Tool == "":
		return compiled, &RuleError{Rule: number, Field: "tool", Message: `is missing; give a tool's name, or "*" for all`}
	case r.Then != Allow && r.Then != Ask && r.Then != Deny:
		message := fmt.Sprintf(`must be "allow", "ask" or "deny", not %q`, r.Then)
		return compiled, &RuleError{Rule: number, Field: "then", Message: message}
	case r.EvenIfTainted && r.Then != Allow:
		return compiled, &RuleError{Rule: number, Field: "evenIfTainted", Message: "applies only to an allow rule"}
	case r.Terms != nil && r.Then != Ask:
		return compiled, &RuleError{Rule: number, Field: "terms", Message: "applies only to an ask rule"}
	case checkTerms(r.Terms) != "":
		return compiled, &RuleError{Rule: number, Field: "terms", Message: checkTerms(r.Terms)}
	case r.Total != "" && r.Then == Allow:
		return compiled, &RuleError{Rule: number, Field: "total", Message: "applies only to an ask or a deny rule; put one beside the allow rule"}
	case r.Total == "" && r.Over != 0:
		return compiled, &RuleError{Rule: number, Field: "over", Message: `needs a "total" to compare, such as "args.amount"`}
	case r.Total != "" && !(r.Over > 0):
		return compiled, &RuleError{Rule: number, Field: "over", Message: `must be a positive number, the cap on "total"`}
	case r.Per != "" && (r.Total == "" || periods[r.Per] == nil):
		return compiled, &RuleError{Rule: number, Field: "per", Message: `must be "hour", "day", "week" or "month", and needs a "total"`}
	}
	if r.Terms != nil || r.Total != "" && r.Then == Ask {
		terms := *cmp.Or(r.Terms, &Terms{})
		terms.Approvers, terms.Once = slices.Clone(terms.Approvers), terms.Once || r.Total != ""
		compiled.Terms = &terms
	}
	var err error
	if compiled.when, err = compiled.compile("when", r.When, "true or false", reflect.Bool); err == nil {
		compiled.total, err = compiled.compile("total", r.Total, "a number", reflect.Int, reflect.Float64)
	}
	return compiled, err
}

// compile gives nil for a field that is empty.
func (r *rule) compile(field, source, want string, kinds ...reflect.Kind) (*condition, error) {
	if source == "" {
		return nil, nil
	}
	compiled, err := compileCondition(source, want, kinds...)
	if err != nil {
		located := &file.Error{Message: err.Error()}
		errors.As(err, &located)
		return nil, &RuleError{
			Rule: r.number, Field: field, Line: max(located.Line, 1), Column: located.Column + 1, Message: located.Message,
		}
	}
	return compiled, nil
}

func (r *rule) matches(f *facts) (bool, error) {
	if applies, err := r.applies(f); !applies || err != nil || r.total == nil {
		return applies, err
	}
	return r.passesCap(f)
}

func (r *rule) applies(f *facts) (bool, error) {
	if r.when == nil {
		return true, nil
	}
	if r.when.readsAny(f.Unknown) {
		return false, nil
	}
	holds, err := r.when.holds(f)
	if _, unsure := errors.AsType[*undecidedError](err); unsure && r.Then != Deny {
		return r.Then == Ask, nil
	}
	return holds, err
}

// about gives the rule with its whole reason for one tool.
func (r rule) about(name string) rule {
	if r.reason += name; r.When != "" {
		r.reason += " when " + r.When
	}
	r.reason = cmp.Or(r.Reason, r.reason)
	return r
}

func (r *rule) decision(f *facts) Decision {
	reason := r.reason
	// The sum is left out if it would give a secret argument away.
	if r.total != nil && len(f.Tool.Secret) > 0 {
		reason += fmt.Sprintf(": the total of %s would be over %s", r.Total, figure(r.Over))
	} else if r.total != nil {
		reason += fmt.Sprintf(": the total of %s would be %s, over %s", r.Total, figure(f.total), figure(r.Over))
	}
	if r.Per != "" {
		reason += " per " + r.Per
	}
	return Decision{Verdict: r.Then, Code: CodeRule, Reason: reason, Rule: r.number}
}

func (r *rule) failure(err error) Decision {
	reason := fmt.Sprintf("policy rule %d could not be evaluated for these arguments: %v", r.number, err)
	if r.Reason != "" {
		reason += " (" + r.Reason + ")"
	}
	return Decision{Verdict: Deny, Code: CodeRuleError, Reason: reason, Rule: r.number}
}

// ground identifies the rule by its text, which outlasts a reordering of the policy.
// A standing answer from before the rule had its terms does not count.
func (r *rule) ground() string {
	switch {
	case r.Terms != nil && r.Terms.Once:
		return groundOnce + r.totalKey()
	case r.Terms != nil && len(r.Terms.Approvers) > 0:
		return groundRule + fingerprint(r.Tool, fmt.Appendf(nil, "%s\x00%q", r.When, r.Terms.Approvers))
	}
	return groundRule + fingerprint(r.Tool, []byte(r.When))
}

func anyCovers(patterns, spellings []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, spellings) })
}
