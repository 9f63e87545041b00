package exec

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/evaluator/flow"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A ruling is what admitting a call came to.
type ruling struct {
	// tool is nil if it is not mounted.
	tool *tool.Tool
	// decision is zero if the call did not get as far as the gate.
	decision approve.Decision
	// refusal is the outcome of a call that may not be made, even with a yes.
	refusal *state.Entry
}

func (r ruling) allowed() bool { return r.refusal == nil && r.decision.Verdict == approve.Allow }

// A judge gives the gate's decision on a call, against the history that suits the moment.
type judge func(*tool.Tool) approve.Decision

// admit is the one way to a tool: the tool must be mounted, the arguments must meet its schema unless
// they are checked already, and the gate must not deny the call. It may be called from any goroutine.
func (m *mount) admit(request sched.Call, checked bool, judge judge) (r ruling) {
	refuse := func(status state.CallStatus, code, message string) ruling {
		r.refusal = new(failed(request.Key, status, code, message))
		return r
	}
	var mounted bool
	if r.tool, mounted = m.tools.Lookup(request.Tool); !mounted {
		return refuse(state.CallFailed, CodeUnknownTool, fmt.Sprintf("%s is no longer mounted; %s", request.Tool, m.tools.Hint(request.Tool)))
	}
	if !checked {
		if err := m.tools.Check(request.Tool, request.Args); err != nil {
			return refuse(state.CallFailed, CodeInvalidArguments, fmt.Sprintf("invalid arguments for %s: %v", request.Tool, err))
		}
	}
	switch r.decision = judge(r.tool); {
	case r.decision.Verdict == approve.Allow || r.decision.Verdict == approve.Ask:
		return r
	case r.decision.Code == approve.CodeCircuitOpen:
		return refuse(state.CallFailed, r.decision.Code, r.decision.Reason)
	case r.decision.Code == CodeDeclined:
		return refuse(state.CallDeclined, CodeDeclined, r.decision.Reason)
	}
	return refuse(state.CallDeclined, CodeDenied, withDetail("the policy refused "+request.Tool, r.decision.Reason))
}

// An admission puts one run's calls to the gate, with what the gate cannot know by itself: where
// their arguments came from, and what a person has declined.
type admission struct {
	origin  *state.Origin
	plan    *plan.Valid
	history *history
	// answered lists the tools whose answers the script has seen.
	answered []string
	// declined holds what a person said to each call that they declined, by hashOf.
	declined map[string]string
}

// decide admits a call that the machine has made, and counts it unless it is only planned. row is the
// foreseen call that it takes, or nil, and misread is [approve.Call.Misread].
func (a *admission) decide(m *mount, request sched.Call, row *state.Foreseen, misread string) ruling {
	return a.first(m, request, row, func(call approve.Call) approve.Decision {
		call.Misread = misread
		return a.history.decide(m, call, !a.onlyPlans(m, request))
	})
}

// onlyPlans reports whether the run is a dry run, and would list the call and not make it.
func (a *admission) onlyPlans(m *mount, request sched.Call) bool {
	return a.origin.DryRun && (!m.readOnly(request.Tool) || len(request.Unknown) > 0)
}

// fork gives a copy that changes nothing of the run's or the session's, and has seen further untrusted sources.
func (a *admission) fork(untrusted []string) admission {
	fork := *a
	fork.answered, fork.history = slices.Clone(a.answered), newHistory(&state.Origin{})
	a.history.read(func(current *approve.History) { fork.history.current = current.Clone() })
	fork.history.note(taint(untrusted))
	return fork
}

// preview admits a call that is yet to come, against a history that change has brought forward.
func (a *admission) preview(m *mount, request sched.Call, change func(approve.History) approve.History) ruling {
	return a.first(m, request, nil, func(call approve.Call) (decision approve.Decision) {
		a.history.read(func(now *approve.History) { decision = m.gate.Decide(call, new(change(*now))) })
		return decision
	})
}

func (a *admission) first(m *mount, request sched.Call, row *state.Foreseen, decide func(approve.Call) approve.Decision) ruling {
	// Arguments with unknowns meet the schema once they are real.
	return m.admit(request, len(request.Unknown) > 0, func(t *tool.Tool) approve.Decision {
		if len(a.declined) > 0 && choiceOf(row) == "" && len(request.Unknown) == 0 { // a row keeps its own answer
			if message, declined := a.declined[hashOf(request.Tool, request.Args)]; declined {
				return approve.Decision{Code: CodeDeclined, Reason: declinedText(request.Tool, message)}
			}
		}
		if decision, handed := handedDecision(a.origin); handed {
			return decision
		}
		call := a.callOf(m, t, request)
		// Without a condition or a hook, sources matter only to an open-world read.
		if hints := t.EffectiveHints(); !m.readsSources && hints.OpenWorld && hints.ReadOnly && a.hasDataFromBeyond(m, t) {
			call.Sources = a.sources(request.Step)
		}
		return decide(call)
	})
}

// recheck admits a call again just before it starts, when only a denial counts.
func (a *admission) recheck(m *mount, c *call) ruling {
	return m.admit(c.request, c.checkedBy == m, func(t *tool.Tool) approve.Decision {
		call := a.callOf(m, t, c.request)
		call.Corrected = c.corrected
		return a.history.recheck(m, call)
	})
}

// gateCall gives what the gate is told of any call of a run.
func gateCall(o *state.Origin, t *tool.Tool, key string, args json.RawMessage) approve.Call {
	return approve.Call{Tool: t, Args: args, Time: time.Now(), Run: o.ID, Key: key, Owner: o.Owner, Labels: o.Labels}
}

// callOf gives a call as the rules and the hook see it.
func (a *admission) callOf(m *mount, t *tool.Tool, request sched.Call) approve.Call {
	call := gateCall(a.origin, t, request.Key, request.Args)
	call.Unknown, call.Suspend = unknownArguments(request), request.Suspend
	if m.readsSources {
		call.Sources = a.sources(request.Step)
	}
	return call
}

// hasDataFromBeyond reports whether the script may hold anything that the server of t did not give it.
func (a *admission) hasDataFromBeyond(m *mount, t *tool.Tool) bool {
	o := a.origin
	return len(o.Untrusted)+len(o.Sources)+len(o.Variables) > 0 || slices.ContainsFunc(a.answered, func(name string) bool {
		other, mounted := m.tools.Lookup(name)
		return name != t.Name && (!mounted || other.Server == "" || other.Server != t.Server)
	})
}

// sources gives, for each argument of a step, the tools whose answers may have shaped it. One that has
// not answered yet has shaped nothing.
func (a *admission) sources(step string) map[string][]string {
	sources := map[string][]string{"*": lists.Union(a.origin.Untrusted, a.origin.Sources)}
	for argument, names := range a.plan.Sources(step) {
		for _, name := range names {
			if variable, ok := strings.CutPrefix(name, flow.VariablePrefix); ok {
				sources[argument] = lists.Union(sources[argument], a.origin.Variables[variable].Sources)
			} else if slices.Contains(a.answered, name) {
				sources[argument] = lists.Union(sources[argument], []string{name})
			}
		}
	}
	return sources
}

// allSources gives the tools whose answers may have shaped any argument of a step.
func (a *admission) allSources(step string) []string {
	return lists.Union(slices.Collect(maps.Values(a.sources(step)))...)
}

// noteAnswer notes that the script has seen an answer of the tool.
func (a *admission) noteAnswer(name string) {
	if !slices.Contains(a.answered, name) {
		a.answered = append(a.answered, name)
	}
}

// decline notes a person's no, so that the same call is not put to them again.
func (a *admission) decline(c *state.Call, message string) {
	lists.Put(&a.declined, hashOf(c.Tool, scriptArgs(c)), message)
}
