package approve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/tool"
)

// A Gate is a compiled [Policy] over one set of tools. It is immutable, and safe for concurrent use.
type Gate struct {
	rules    []rule
	patterns Patterns
	breaker  Breaker
	hook     Hook
	tools    *tool.Set
	profiles sync.Map // for the tools of the set, *tool.Tool to *profile
}

// New compiles a policy. The set gives the tools' spellings and servers, and may be nil. The error
// lists every fault, with a [*RuleError] for each faulty rule.
func New(policy Policy, tools *tool.Set) (*Gate, error) {
	g := &Gate{hook: policy.Hook, tools: tools}
	var faults []error
	for i, r := range policy.Rules {
		compiled, err := compileRule(r, i+1)
		g.rules, faults = append(g.rules, compiled), append(faults, err)
	}
	threshold := func(name string, value, standard int) int {
		if value < Off {
			faults = append(faults, fmt.Errorf("policy %s is %d; give a positive number, or -1 to turn it off", name, value))
		}
		return cmp.Or(value, standard)
	}
	g.patterns = Patterns{
		Destructive: threshold("patterns.destructive", policy.Patterns.Destructive, 10),
		OpenWorld:   threshold("patterns.openWorld", policy.Patterns.OpenWorld, 20),
		Repeat:      threshold("patterns.repeat", policy.Patterns.Repeat, 5),
		Exempt:      slices.Clone(policy.Patterns.Exempt),
	}
	g.breaker = Breaker{
		Failures: threshold("breaker.failures", policy.Breaker.Failures, 10),
		Seconds:  threshold("breaker.seconds", policy.Breaker.Seconds, 60),
		Exempt:   slices.Clone(policy.Breaker.Exempt),
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return g, nil
}

// Decide judges a call. It does not change the history, which may be nil; follow it with
// [Gate.Count].
func (g *Gate) Decide(call Call, history *History) Decision {
	f := new(g.factsOf(&call, history))
	d, evenIfTainted := g.byPolicy(f)
	if d.Verdict == Deny {
		return d
	}
	if call.Suspend {
		d = d.asking(CodeSuspend, "the script asks for approval of this call", groundSuspend)
	}
	if !evenIfTainted {
		d = g.byTaint(f, d)
	}
	if d = g.byPatterns(f, d); d.Verdict == Allow {
		d.Permit = f.standing
	}
	d.Amounts = f.amounts
	return d
}

// Recheck judges a call that was allowed or approved earlier, just before it is made. The verdict is
// Deny if a rule, the hook or the circuit breaker now forbids it, and otherwise Allow, with the Terms
// that a question about it would now have. The history must have counted the call.
func (g *Gate) Recheck(call Call, history *History) Decision {
	f := new(g.factsOf(&call, history))
	f.again = true
	d, _ := g.byPolicy(f)
	if d.Verdict == Deny {
		return d
	}
	return Decision{Verdict: Allow, Terms: d.Terms}
}

// byPolicy applies everything that can deny: the rules, the breaker and the hook.
func (g *Gate) byPolicy(f *facts) (d Decision, evenIfTainted bool) {
	d, evenIfTainted = g.byRules(f)
	if d.Verdict == Deny {
		return d, false
	}
	if refusal, open := g.byBreaker(f); open {
		return refusal, false
	}
	if g.hook != nil {
		if hooked := g.byHook(f, d); hooked.Verdict != Deny || len(f.Unknown) == 0 {
			d = hooked
		}
	}
	return d, evenIfTainted
}

func (g *Gate) byRules(f *facts) (d Decision, evenIfTainted bool) {
	name := f.Tool.Name
	var allowed, asked Decision
	for i := range f.rules {
		r := &f.rules[i]
		matches, err := r.matches(f)
		switch {
		case err != nil:
			return r.failure(err), false
		case !matches:
		case r.Then == Deny:
			return r.decision(f), false
		case r.Then == Allow:
			if allowed.Rule == 0 || r.EvenIfTainted && !evenIfTainted {
				allowed, evenIfTainted = r.decision(f), r.EvenIfTainted
			}
		case !g.waived(f, r.ground()):
			asked = asked.asking(CodeRule, r.decision(f).Reason, r.ground())
			asked.Rule = cmp.Or(asked.Rule, r.number)
			if asked = asked.under(r.Terms); asked.Verdict == Deny {
				return asked, false
			}
		}
	}
	switch {
	case asked.Rule != 0:
		return asked, evenIfTainted
	case allowed.Rule != 0:
		return allowed, evenIfTainted
	case g.waived(f, groundDefault):
		return Decision{Verdict: Allow, Code: CodeAlways, Reason: name + " was allowed for this session"}, false
	case f.hints.ReadOnly:
		return Decision{Verdict: Allow, Code: CodeDefault, Reason: name + " only reads"}, false
	}
	return Decision{Verdict: Ask, Code: CodeDefault, Reason: name + " can make changes, and no rule allows it"}, false
}

// waived reports whether a person always allowed the tool, as it is now, on all of these grounds.
func (g *Gate) waived(f *facts, grounds ...string) bool {
	waived := f.history.Always[f.Tool.Name]
	if slices.ContainsFunc(grounds, func(ground string) bool { return !slices.Contains(waived, ground) }) {
		return false
	}
	if bound := f.history.boundTo(f.Tool.Name); bound != "" && bound != f.definition() {
		return false
	}
	if f.standing == nil {
		f.standing = new(f.history.Given[givenKey(f.Tool.Name, grounds[0])])
		f.standing.Code = CodeAlways
	}
	return true
}

func (g *Gate) byHook(f *facts, rules Decision) (d Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			d = Decision{Verdict: Deny, Code: CodeHook, Reason: fmt.Sprint("the host's policy hook panicked: ", cause)}
		}
	}()
	shown := rules
	if rules.Terms != nil { // the hook can only add to them
		shown.Terms = new(*rules.Terms)
		shown.Terms.Approvers = slices.Clone(rules.Terms.Approvers)
	}
	answer := g.hook(f.Call, shown)
	switch {
	case answer.Verdict == Ask && checkTerms(answer.Terms) != "":
		return Decision{Verdict: Deny, Code: CodeHook, Reason: "the host's policy hook set Terms, which " + checkTerms(answer.Terms)}
	case answer.Verdict == rules.Verdict && answer.Reason == rules.Reason:
		if rules.Verdict == Ask {
			return rules.under(answer.Terms)
		}
		return rules
	case answer.Verdict == Ask:
		return rules.asking(CodeHook, cmp.Or(answer.Reason, "the host asks about "+f.Tool.Name), groundHook+fingerprint(answer.Reason, nil)).under(answer.Terms)
	case answer.Verdict != Allow:
		return Decision{Verdict: Deny, Code: CodeHook, Reason: cmp.Or(answer.Reason, "the host denies "+f.Tool.Name)}
	case rules.Verdict == Ask && rules.Code == CodeDefault:
		return Decision{Verdict: Allow, Code: CodeHook, Reason: cmp.Or(answer.Reason, "the host allows "+f.Tool.Name)}
	}
	return rules
}

func (g *Gate) byBreaker(f *facts) (refusal Decision, open bool) {
	streak := f.history.Failing[f.Tool.Name]
	if g.breaker.Failures == Off || streak.Failures < g.breaker.Failures || anyCovers(g.breaker.Exempt, f.spellings) {
		return Decision{}, false
	}
	if g.breaker.Seconds != Off && f.Time.Sub(streak.Last)/time.Second >= time.Duration(g.breaker.Seconds) {
		return Decision{}, false
	}
	reason := fmt.Sprintf("%s has failed %d times in a row, so it is not called again", f.Tool.Name, streak.Failures)
	if streak.Call != "" {
		if streak.Call != identity(f.Tool.Name, f.Args) {
			return Decision{}, false
		}
		reason += " with these arguments"
	}
	if g.breaker.Seconds != Off {
		reason += fmt.Sprintf(" for %d s", g.breaker.Seconds)
	}
	return Decision{Verdict: Deny, Code: CodeCircuitOpen, Reason: reason + "; find the cause of the failures first"}, true
}

// byTaint asks about a call by which an untrusted answer could steer the session's data out.
func (g *Gate) byTaint(f *facts, d Decision) Decision {
	untrusted := f.history.Untrusted
	if !f.hints.OpenWorld || len(untrusted) == 0 {
		return d
	}
	name, harm := f.Tool.Name, " writes to the outside world"
	var carried []string
	if f.hints.ReadOnly {
		if carried = g.fromOtherServers(f); len(carried) == 0 {
			return d
		}
		harm = " would send out data from " + phrase.Few(carried, mostNamed)
	}
	grounds := append(prefixed(groundTaint, untrusted), prefixed(groundCarries, carried)...)
	// An "always" for a tool is not undone by that tool's own answers.
	isOwn := func(ground string) bool { return ground == groundTaint+name }
	if len(f.history.Always[name]) > 0 && g.waived(f, append(slices.DeleteFunc(slices.Clone(grounds), isOwn), groundDefault)...) {
		return d
	}
	d = d.asking(CodeTaint, "this session has seen untrusted content from "+phrase.Few(untrusted, mostNamed)+", and "+name+harm, grounds...)
	d.Sources = lists.Union(untrusted, carried)
	return d
}

func (g *Gate) fromOtherServers(f *facts) []string {
	return slices.DeleteFunc(slices.Clone(f.allSources()), func(name string) bool {
		source, mounted := g.tools.Lookup(name)
		return name == f.Tool.Name || mounted && source.Server != "" && source.Server == f.Tool.Server
	})
}

func prefixed(prefix string, names []string) []string {
	return lists.Map(names, func(name string) string { return prefix + name })
}

// mostNamed is how many tools a reason names.
const mostNamed = 5
