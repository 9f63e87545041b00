package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/lists"
)

// A Helper is a top-level function, class or name for a tool. It is kept as source, which each script that
// uses it compiles again. Source and Reason are never both set.
type Helper struct {
	// Source is one JavaScript declaration.
	Source string `json:"source,omitempty"`
	// Reason says why what has the name cannot be kept.
	Reason string `json:"reason,omitempty"`
	// Line is set for a helper that a run took from its session. It is where it starts in [Origin.Script].
	Line      int       `json:"line,omitempty"`
	Published time.Time `json:"published,omitzero"`
}

// A KeptResult says which variable holds the result of a run.
type KeptResult struct {
	Run      string `json:"run"`
	Variable string `json:"variable"`
	// Own marks a variable that was made for it, and is removed with it.
	Own       bool      `json:"own,omitempty"`
	Published time.Time `json:"published"`
}

// The bounds of a session, which each of its runs reads whole.
const (
	maxHelpers     = 100
	maxHelperBytes = 100_000
	maxLost        = 100
	maxResults     = 8
)

// PublishHelper gives a name to a helper with its Source, or notes the Reason why the name has nothing.
// It replaces whatever had the name.
func (s *Session) PublishHelper(name string, helper Helper) {
	if _, ok := s.Variables[name]; ok {
		s.Publish(name, Variable{})
	}
	delete(s.Helpers, name)
	delete(s.Lost, name)
	if helper.Source == "" {
		lists.Put(&s.Lost, name, helper)
	} else {
		lists.Put(&s.Helpers, name, helper)
	}
}

// KeepResult adds to Results. The oldest of too many is dropped, with its own variable.
func (s *Session) KeepResult(result KeptResult) {
	s.Results = append(slices.DeleteFunc(s.Results, func(r KeptResult) bool { return r.Run == result.Run }), result)
	if old := s.Results[0]; len(s.Results) > maxResults {
		if s.Results = s.Results[1:]; old.Own {
			reason := fmt.Sprintf("a session keeps only its last %d long results", maxResults)
			s.PublishHelper(old.Variable, Helper{Reason: reason, Published: result.Published})
		}
	}
}

// boundHelpers drops the oldest helpers, and the oldest notes of what was lost, beyond the bounds.
func (s *Session) boundHelpers() {
	size := 0
	for i, name := range newestFirst(s.Helpers) {
		if size += len(s.Helpers[name].Source); i >= maxHelpers || size > maxHelperBytes {
			reason := fmt.Sprintf("a session keeps only its newest %d helpers, of %d bytes in all", maxHelpers, maxHelperBytes)
			s.PublishHelper(name, Helper{Reason: reason, Published: time.Now().UTC()})
		}
	}
	if len(s.Lost) > maxLost {
		for _, name := range newestFirst(s.Lost)[maxLost:] {
			delete(s.Lost, name)
		}
	}
}

func newestFirst(helpers map[string]Helper) []string {
	return slices.SortedFunc(maps.Keys(helpers), func(a, b string) int {
		return cmp.Or(helpers[b].Published.Compare(helpers[a].Published), cmp.Compare(a, b))
	})
}

// HelpersHeading stands in [Origin.Script] between the script and the helpers that it took from its session.
const HelpersHeading = "\n\n// Left by earlier scripts:\n"

// HelperAt names the helper of [Origin.Helpers] in which a line of the script lies, or gives "".
func HelperAt(helpers map[string]Helper, line int) (found string) {
	for name, helper := range helpers {
		if helper.Line <= line && helper.Line > helpers[found].Line {
			found = name
		}
	}
	return found
}

// SplitScript parts Script into the text that was sent, and the source of the helpers that it took from its session.
func (o *Origin) SplitScript() (own, helpers string) {
	first := 0
	for _, helper := range o.Helpers {
		if helper.Line > 0 && (first == 0 || helper.Line < first) {
			first = helper.Line
		}
	}
	lines := strings.SplitAfterN(o.Script, "\n", first)
	if len(lines) == 0 {
		return o.Script, ""
	}
	helpers = lines[len(lines)-1]
	return strings.TrimSuffix(strings.TrimSuffix(o.Script, helpers), HelpersHeading), helpers
}
