// Package approve decides whether a call may be made. It has no I/O and no clock: the same call,
// policy and history always give the same decision.
//
// A [Policy] holds [Rule] values, thresholds and an optional [Hook]. [New] compiles it to a [Gate],
// and [Gate.Decide] judges a [Call] against a session's [History]. The [Decision] is allow, ask or
// deny, with its reason. Package exec does all this for each call of a run, so most hosts only write
// a Policy. docs/policy.md describes the order in which the parts apply.
package approve

import (
	"encoding/json"
	"time"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A Verdict is what a rule or a decision says of a call.
type Verdict string

// Only Allow lets a call be made, and only Ask puts it to a person. Any other value refuses it.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
	// Depends comes only from [Gate.Forecast], when the arguments decide.
	Depends Verdict = "depends"
)

// A Call is what the gate judges.
type Call struct {
	Tool *tool.Tool
	// Args is the real arguments.
	Args json.RawMessage
	// Unknown names the arguments that hold null for a part that is not known yet, or is "*" for all.
	// It is set for a call that is only foreseen or planned. A rule that reads one does not match, and
	// the hook cannot deny the call, since both get their say when the call is real.
	Unknown []string
	// Sources lists, for each argument, the tools whose answers may have shaped it. The key "*"
	// holds those that apply to every argument. A name that is no tool's counts as another server.
	Sources map[string][]string
	// Suspend is set when the script itself wants a person to be asked.
	Suspend bool
	// Time is when the call is judged. The circuit breaker reads it, and a cap with a period.
	Time time.Time
	// Run is the run's id, and Key the call's identity within it. Owner and Labels are the run's.
	Run, Key, Owner string
	Labels          map[string]string
	// Corrected is set if a person gave Args in place of the script's.
	Corrected bool
	// Misread is set if the run has made this very write, it gave no error, and the script has misread an answer of the tool.
	// It says how. [Patterns.Repeat] then asks at once.
	Misread string
}

// A Decision is a verdict with its reason. The zero Decision refuses.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Code is one of the Code constants. If there are several reasons, it names the first.
	Code string `json:"code,omitempty"`
	// Reason is for the person who is asked, or for the model that is refused.
	Reason string `json:"reason,omitempty"`
	// Rule is the deciding rule's place in the policy, from 1. It is 0 if no rule decided.
	Rule int `json:"rule,omitempty"`
	// Sources names the tools whose answers are a reason to ask.
	Sources []string `json:"sources,omitempty"`
	// Grounds is opaque. It tells [History.Answer] what the question was about.
	Grounds []string `json:"grounds,omitempty"`
	// Terms limit the answers to a question. A [Hook] that asks may set them.
	Terms *Terms `json:"terms,omitempty"`
	// Permit is set if it is a person's earlier answer that allows the call.
	Permit *state.Permit `json:"permit,omitempty"`
	// Amounts is what the call adds to each running total, by an opaque key.
	Amounts map[string]float64 `json:"amounts,omitempty"`
}

// The codes of a [Decision].
const (
	CodeDefault     = "default"      // no rule matched
	CodeRule        = "rule"         // a rule matched
	CodeRuleError   = "rule-error"   // a rule failed to evaluate
	CodeHook        = "hook"         // the host's hook decided
	CodeAlways      = "always"       // a person allowed the tool for this session
	CodeSuspend     = "suspend"      // the script wants a person to be asked
	CodeTaint       = "taint"        // the session has seen an untrusted answer
	CodePattern     = "pattern"      // a count reached its threshold
	CodeCircuitOpen = "circuit-open" // the tool keeps failing
)

// A Policy says which calls need a person. With the zero Policy, a read-only tool runs and any
// other asks.
type Policy struct {
	Rules    []Rule   `json:"rules,omitempty"`
	Patterns Patterns `json:"patterns,omitzero"`
	Breaker  Breaker  `json:"breaker,omitzero"`
	Hook     Hook     `json:"-"`
}

// A Rule gives a verdict for the calls that it matches. Deny beats ask, and ask beats allow, in
// whatever order the rules stand.
type Rule struct {
	// Tool is any spelling of a tool's name, in which "*" stands for any text.
	Tool string `json:"tool"`
	// When is an expr-lang condition over args, sources and run. Empty means always. If it fails
	// to evaluate, the call is denied.
	When string  `json:"when,omitempty"`
	Then Verdict `json:"then"`
	// Reason is shown with the question or the refusal.
	Reason string `json:"reason,omitempty"`
	// EvenIfTainted lets an allow rule hold after the session has seen an untrusted answer.
	EvenIfTainted bool `json:"evenIfTainted,omitempty"`
	// Terms limit the answers to an ask rule's question.
	Terms *Terms `json:"terms,omitempty"`
	// Total makes an ask or deny rule a cap. It is an expression like When, for a call's amount. The rule
	// matches when the amounts of the session's calls, with this one, add up to more than Over. Only calls
	// of which When holds count. A cap's question takes no standing answer.
	Total string  `json:"total,omitempty"`
	Over  float64 `json:"over,omitempty"`
	// Per starts the total again with each "hour", "day", "week" or "month" of UTC. Empty means never.
	Per string `json:"per,omitempty"`
}

// Patterns ask about calls that are allowed one by one, but add up. For each threshold, zero means
// the default and [Off] means never.
type Patterns struct {
	// Destructive asks at every so many destructive calls. The default is 10.
	Destructive int `json:"destructive,omitempty"`
	// OpenWorld asks at every so many open-world writes. The default is 20.
	OpenWorld int `json:"openWorld,omitempty"`
	// Repeat asks at every so many writes with the same tool and arguments, and at each that has a [Call.Misread]. The default is 5.
	Repeat int `json:"repeat,omitempty"`
	// Exempt lists tools, written as in [Rule.Tool], that are neither counted nor asked about.
	Exempt []string `json:"exempt,omitempty"`
}

// Breaker refuses calls to a tool that keeps failing.
type Breaker struct {
	// Failures is how many failures in a row stop a tool. Zero means 10, and [Off] means never.
	Failures int `json:"failures,omitempty"`
	// Seconds is how long after its last failure the tool is tried again. Zero means 60.
	Seconds int `json:"seconds,omitempty"`
	// Exempt lists tools, written as in [Rule.Tool], that are never stopped.
	Exempt []string `json:"exempt,omitempty"`
}

// Off turns a threshold off.
const Off = -1

// A Hook is a host's own rule. It is given a call that no rule denies, with what the rules decided,
// and returns that decision to leave it be, or another. The zero Decision refuses, as does a panic.
//
// It ranks as a rule does: its Allow beats neither an ask rule, nor taint, nor a pattern. It may be
// called more than once for a call, from many goroutines, and should be quick and pure.
type Hook func(call Call, rules Decision) Decision
