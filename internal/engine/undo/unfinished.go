package undo

import (
	"slices"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/consent"
	"github.com/callplan/callplan/state"
)

// This file reads the questions of an undo that has not ended, when another is asked for.

// asksOfFormerServer reports whether the unfinished undo waits to be moved to a server that is no longer mounted,
// as when it was begun with the wrong config. Such an undo is replaced.
func (h *History) asksOfFormerServer() bool {
	return slices.ContainsFunc(h.questions, func(q state.Question) bool {
		t, mounted := h.registry.Tools.Lookup(q.Tool)
		return q.Kind == state.Approval && q.Code == exec.CodeServerChanged && mounted && t.ServerID != q.ServerID
	})
}

// OnlyApprovals reports whether there are questions, and each is an approval. Nothing is lost if such an undo is cancelled.
func OnlyApprovals(questions []state.Question) bool {
	return len(questions) > 0 && !slices.ContainsFunc(questions, func(q state.Question) bool { return q.Kind != state.Approval })
}

// YesToAll gives the answers that the undo would have had, if it had been begun with a yes to all.
func YesToAll(questions []state.Question) (answers []state.Answer) {
	for _, q := range questions {
		if consent.Covers(&q) {
			answers = append(answers, state.Answer{Key: q.Key, Choice: state.Allow, By: consent.By})
		}
	}
	return answers
}
