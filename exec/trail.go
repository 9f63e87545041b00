package exec

import (
	"fmt"
	"math"
	"strings"

	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// The bounds of a run's trail.
const (
	mostRemarks    = 2000
	mostRemarkText = 20_000 // characters
	mostTrailBytes = 1 << 20
)

// trail gathers what the script says. A replay says it all again, so only what comes after the
// remarks that the journal already has is new.
type trail struct {
	heard, replayed, bytes int
	fresh                  []state.Remark
	progress               *state.Remark
	// reporter is set while progress is that of a call, and covered is then the script's own.
	reporter *call
	covered  *state.Remark
	// dropped counts the remarks beyond the bounds, of which only the last note is kept.
	dropped  int
	lastNote *state.Remark
	// onProgress is told of each progress while the run is driven.
	onProgress func(*state.Remark)
}

// add is the machine's Trail.
func (t *trail) add(said sched.Remark) {
	full := t.heard >= mostRemarks || t.bytes >= mostTrailBytes
	if full && said.Kind != "progress" && said.Kind != "note" {
		t.dropped++
		return
	}
	// The text may be a small part of a large string, which it should not keep alive.
	remark := state.Remark{Kind: said.Kind, Text: strings.Clone(cut(said.Text, mostRemarkText)), Done: finite(said.Done), Total: finite(said.Total)}
	switch {
	case said.Kind == "progress":
		remark.Text = cut(remark.Text, 200)
		t.progress, t.reporter = &remark, nil
		t.onProgress(t.progress)
	case full:
		t.lastNote = &remark
	default:
		t.heard, t.bytes = t.heard+1, t.bytes+len(remark.Text)
		if t.heard > t.replayed {
			t.fresh = append(t.fresh, remark)
		}
	}
}

func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

// take gives the entries for the remarks that the journal lacks.
func (t *trail) take() (entries []state.Entry) {
	for i := range t.fresh {
		entries = append(entries, state.Entry{Kind: state.Remarked, Time: now(), Remark: &t.fresh[i]})
	}
	t.fresh = nil
	return entries
}

// takeLast is take for a run that ends, which also says what was beyond the bounds.
func (t *trail) takeLast() []state.Entry {
	if t.dropped > 0 {
		t.fresh = append(t.fresh, state.Remark{Kind: "warn", Text: fmt.Sprintf("%d more lines were logged, and not kept", t.dropped)})
	}
	if t.lastNote != nil {
		t.fresh = append(t.fresh, *t.lastNote)
	}
	return t.take()
}
