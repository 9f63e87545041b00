package exec

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// smallWhole is the size up to which a write's whole answer is kept even if it says nothing more.
const smallWhole = 4 << 10

// handle calls a tool's handler, and gives the extras that belong to its answer.
func handle(ctx context.Context, t *tool.Tool, request tool.Call) (json.RawMessage, tool.Extras, error) {
	if !t.ReportsExtras {
		value, err := t.Handler(ctx, request)
		return value, tool.Extras{}, err
	}
	var attached atomic.Pointer[tool.Extras]
	request.Attach = func(extras tool.Extras) { attached.Store(&extras) }
	value, err := t.Handler(ctx, request)
	extras := attached.Load()
	if err != nil || extras == nil || !bytes.Equal(extras.Value, value) {
		return value, tool.Extras{}, err
	}
	if !textsMatch(extras.Texts, value) {
		extras.Texts = nil
	}
	return value, *extras, nil
}

// textsMatch reports whether value is the one text, or the list of the texts, but for white space around each.
func textsMatch(texts []string, value json.RawMessage) bool {
	cores := make([]string, len(texts))
	for i, text := range texts {
		if cores[i] = strings.Trim(text, " \t\r\n"); !utf8.ValidString(text) || len(texts) > 1 && !json.Valid([]byte(text)) {
			return false
		}
	}
	if len(texts) == 1 {
		return cores[0] == string(value)
	}
	return len(texts) > 1 && "["+strings.Join(cores, ",")+"]" == string(value)
}

// answerBytes gives the size of what the script gets of a reply.
func (r reply) answerBytes(raw bool) int {
	size := 0
	for _, text := range r.extras.Texts {
		size += len(text)
	}
	if raw {
		size = max(size, len(r.extras.Whole))
	}
	return max(size, len(r.value))
}

// whole gives the whole answer, if the tool gave one that is JSON.
func (r reply) whole() json.RawMessage {
	if len(r.extras.Whole) == 0 || !validJSON(r.extras.Whole) {
		return nil
	}
	return r.extras.Whole
}

// keepExtras adds a reply's extras to its outcome. A write cannot be made again, so its whole answer is
// kept for a mend that asks for it. That has room of its own, and so never costs the run a limit.
func (b *budget) keepExtras(c *call, r reply, done *state.Entry) {
	done.Texts = r.extras.Texts
	if c.request.Raw {
		done.Whole = r.whole()
		return
	}
	done.More = r.extras.More
	size := len(r.extras.Whole)
	if !c.ReadOnly && (len(done.More) > 0 || size <= smallWhole) && size <= b.limits.ResultBytes && b.spareBytes+int64(size) <= b.limits.Memory/8 {
		done.Whole = r.whole()
	}
}

// chargeWhole counts the whole answer that an entry keeps.
func (b *budget) chargeWhole(e *state.Entry, c *call) {
	if c != nil && c.request.Raw {
		b.bytesUsed += int64(len(e.Whole))
	} else {
		b.spareBytes += int64(len(e.Whole))
	}
}

// reuseExtras gives a reused outcome the extras of the earlier one.
func reuseExtras(c *call, outcome state.Entry) state.Entry {
	outcome.Texts, outcome.Whole = c.earlier.Texts, c.earlier.Whole
	if !c.request.Raw || len(outcome.Whole) == 0 {
		outcome.More = c.earlier.More
	}
	return outcome
}

// rereadForRaw has a mend repeat the reads whose whole answer its plan asks for, if that was not kept.
func rereadForRaw(earlier []state.Entry, valid *plan.Valid) {
	raw := map[string]bool{}
	for _, s := range graph.Of(valid).Calls {
		raw[s.Tool] = raw[s.Tool] || s.Raw
	}
	for i := range earlier {
		if e := &earlier[i]; e.ReadOnly && e.Status == state.CallDone && raw[e.Tool] && len(e.Whole) == 0 && mayBePartial(e) {
			e.Status, e.Value, e.Texts, e.More, e.Job = state.CallNotStarted, nil, nil, nil, ""
		}
	}
}

// mayBePartial reports whether an answer may have come with other blocks than those that are made from it.
func mayBePartial(e *state.Entry) bool {
	return len(e.More) > 0 || len(e.Texts) == 0 && jsontree.Read(e.Value).Kind() != jsontree.String
}

// jobTexts gives the texts of a job's answer, unless its call was raw.
func jobTexts(job *state.Record) []string {
	i := slices.IndexFunc(job.Journal, func(e state.Entry) bool { return len(e.Texts) > 0 })
	var p plan.Plan
	if i < 0 || job.Status != state.Done || json.Unmarshal(job.Plan, &p) != nil || len(p.Steps) != 1 || p.Steps[0].Raw {
		return nil
	}
	return job.Journal[i].Texts
}
