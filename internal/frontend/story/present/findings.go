package present

import (
	"fmt"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/plan"
)

// The most findings that stand beside a question, and the most characters of each.
const (
	mostFindings   = 5
	longestFinding = 300
)

// WithFindings gives the list with the warnings about its script, the sure ones first.
func (l List) WithFindings(warnings []plan.Problem) List {
	sure := lists.Filter(warnings, func(w plan.Problem) bool { return w.Sure })
	likely := lists.Filter(warnings, func(w plan.Problem) bool { return !w.Sure })
	for i, w := range append(sure, likely...) {
		if i == mostFindings {
			l.Findings = append(l.Findings, fmt.Sprintf("The script has %s.", phrase.Count(len(warnings)-i, "more likely mistake")))
			break
		}
		verb := "may have"
		if w.Sure {
			verb = "has"
		}
		text := fmt.Sprintf("The script %s a mistake on line %d: %s; %s", verb, w.Line, w.Message, w.Hint)
		l.Findings = append(l.Findings, story.Line(clip.Text(text, longestFinding)))
	}
	return l
}
