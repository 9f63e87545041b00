package approve

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// A History is what the gate knows of a session. The zero History is a new session. It is plain
// JSON, so that it can be stored; change it only through its methods and [Gate.Count]. It is not
// safe for concurrent use.
type History struct {
	// Untrusted lists the sources of the untrusted answers that the session has seen.
	Untrusted []string `json:"untrusted,omitempty"`
	// Shown lists those of them that may have reached the model.
	Shown []string `json:"shown,omitempty"`
	// Always holds, for each tool that a person always allowed, the grounds that they waived.
	Always map[string][]string `json:"always,omitempty"`
	// Given says who waived each of those, and when.
	Given map[string]state.Permit `json:"given,omitempty"`
	// Totals holds the running total of each cap.
	Totals map[string]float64 `json:"totals,omitempty"`
	// Counts holds the count of each pattern.
	Counts map[string]Count `json:"counts,omitempty"`
	// Recent lists the keys in Counts of repeated writes, oldest first.
	Recent []string `json:"recent,omitempty"`
	// Failing holds the tools whose last call failed.
	Failing map[string]Streak `json:"failing,omitempty"`
}

// A Count is how far one pattern has got.
type Count struct {
	// Calls counts the calls since a person last said yes to the pattern.
	Calls int `json:"calls,omitempty"`
	// Earlier counts those before that yes.
	Earlier int `json:"earlier,omitempty"`
	// Open counts its unanswered questions.
	Open int `json:"open,omitempty"`
}

// A Streak is a run of failures of one tool.
type Streak struct {
	Failures int       `json:"failures"`
	Last     time.Time `json:"last"`
	// Call is opaque. It is set if the failures are a read's own error answers to one call, and the
	// streak then stops only that call.
	Call string `json:"call,omitempty"`
}

// The kinds of [Decision.Grounds]. Those that end in a colon are followed by a name.
const (
	groundDefault = "default"
	groundRule    = "rule:"
	groundOnce    = "once:"
	groundTaint   = "taint:"
	groundCarries = "carries:"
	groundPattern = "pattern:"
	groundHook    = "hook:"
	groundSuspend = "suspend"
	// groundMisread stands beside that of a pattern which asks early, for [Call.Misread].
	groundMisread = "misread"
	// groundDefinition is not waived. It stands beside the others, and names the tool that they are for.
	groundDefinition = "definition:"
)

// maxRecent bounds the distinct writes that a session remembers, and with it a History's size.
const maxRecent = 2000

// Clone returns a copy that shares nothing that a method changes.
func (h *History) Clone() History {
	return History{
		Untrusted: h.Untrusted, Shown: h.Shown, Recent: slices.Clone(h.Recent),
		Always: maps.Clone(h.Always), Counts: maps.Clone(h.Counts), Failing: maps.Clone(h.Failing),
		Given: maps.Clone(h.Given), Totals: maps.Clone(h.Totals),
	}
}

// Answer closes the question that a decision raised about the named tool. Call it once for each.
// A question that is cancelled or expires gets [state.Deny].
func (h *History) Answer(name string, question Decision, choice state.Choice) {
	for key := range question.patternKeys {
		h.update(key, func(c *Count) {
			c.Open = max(c.Open-1, 0)
			if choice == state.Allow || choice == state.Always || choice == state.ForRun {
				c.Earlier, c.Calls = c.Earlier+c.Calls, 0
			}
		})
	}
	if choice != state.Always {
		return
	}
	// The person waives only what they were told.
	waived := slices.DeleteFunc(lists.Union(h.Always[name], question.Grounds, []string{groundDefault}), neverWaived)
	lists.Put(&h.Always, name, waived)
}

// Grant notes who gave a [state.Always], for [Decision.Permit]. It ties what is always allowed of the tool to its
// present definition and server, and forgets what was allowed of another. Call it before [History.Answer].
func (h *History) Grant(t *tool.Tool, question Decision, given state.Permit) {
	definition, waived := definitionOf(t), h.Always[t.Name]
	if bound := h.boundTo(t.Name); bound != "" && bound != definition {
		waived = nil
	}
	lists.Put(&h.Always, t.Name, lists.Union(waived, []string{definition}))
	for _, ground := range slices.DeleteFunc(lists.Union(question.Grounds, []string{groundDefault}), neverWaived) {
		lists.Put(&h.Given, givenKey(t.Name, ground), given)
	}
}

func givenKey(name, ground string) string { return name + " " + ground }

// boundTo gives the definition for which a tool's grounds were waived, or "" if that is not known.
func (h *History) boundTo(name string) string {
	for _, ground := range h.Always[name] {
		if strings.HasPrefix(ground, groundDefinition) {
			return ground
		}
	}
	return ""
}

func definitionOf(t *tool.Tool) string {
	return groundDefinition + fingerprint(t.ServerID, []byte(t.Digest()))
}

// Settle notes how a call that was made ended. Call it before the script sees the outcome: an
// untrusted tool marks the session, with its errors as with its answers.
func (h *History) Settle(t *tool.Tool, failed bool, at time.Time) {
	if h.taintFrom(t); failed {
		h.fail(t.Name, "", at)
	} else {
		delete(h.Failing, t.Name)
	}
}

// SettleRefusal is [History.Settle] for a read that answered with an error of its own, such as "not
// found". That is data about the arguments, and adds to a streak only if they are the same again.
func (h *History) SettleRefusal(t *tool.Tool, args json.RawMessage, at time.Time) {
	h.taintFrom(t)
	h.fail(t.Name, identity(t.Name, args), at)
}

func (h *History) taintFrom(t *tool.Tool) {
	if Taints(t) {
		h.Taint(t.Name)
	}
}

func (h *History) fail(name, call string, at time.Time) {
	streak := Streak{Failures: 1, Last: at, Call: call}
	if was := h.Failing[name]; was.Call == call {
		streak.Failures += was.Failures
	}
	lists.Put(&h.Failing, name, streak)
}

// Taint marks the session as having seen untrusted content from the named source.
func (h *History) Taint(source string) {
	if !slices.Contains(h.Untrusted, source) {
		h.Untrusted = lists.Union(h.Untrusted, []string{source})
	}
}

// Show notes that a result has gone back to the model. From then on, every argument has the
// session's untrusted sources among its own, since the model wrote the literals.
func (h *History) Show() { h.Shown = h.Untrusted }

func (h *History) count(key string) {
	if _, known := h.Counts[key]; !known && strings.HasPrefix(key, countRepeat) {
		if len(h.Recent) >= maxRecent {
			delete(h.Counts, h.Recent[0])
			h.Recent = h.Recent[1:]
		}
		h.Recent = append(h.Recent, key)
	}
	c := h.Counts[key]
	c.Calls++
	lists.Put(&h.Counts, key, c)
}

// update changes a count, unless it has been forgotten.
func (h *History) update(key string, change func(*Count)) {
	if c, known := h.Counts[key]; known {
		change(&c)
		h.Counts[key] = c
	}
}

// patternKeys yields the keys of the counts that made the decision a question.
func (d Decision) patternKeys(yield func(string) bool) {
	for _, ground := range d.Grounds {
		if key, ok := strings.CutPrefix(ground, groundPattern); ok && !yield(key) {
			return
		}
	}
}
