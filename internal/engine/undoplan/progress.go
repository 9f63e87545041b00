package undoplan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/internal/text/verdict"
	"github.com/callplan/callplan/state"
)

// A Place says where a call stands in an undo's plan.
type Place struct {
	Batch, Index int
	// Path is the rest of the key, which is the same wherever in the input the task stands.
	Path string
	// Inverse is false for the read before the inverse. Nested is set for a call that a script
	// tool makes in the place of either.
	Inverse, Nested bool
}

var callKey = lazy.Regexp(`^s1\.(\d+)\.batch\.(\d+)\.(tool\d+\.(?:look\.read|(case\d+\.undo))(\..+)?)$`)

// PlaceOf reads a call's key. It reports false for a call that belongs to no task, such as a timer.
func PlaceOf(key string) (Place, bool) {
	parts := callKey().FindStringSubmatch(key)
	if parts == nil {
		return Place{}, false
	}
	batch, _ := strconv.Atoi(parts[1]) // too many digits give an index that no task has
	index, _ := strconv.Atoi(parts[2])
	return Place{Batch: batch, Index: index, Path: parts[3], Inverse: parts[4] != "", Nested: parts[5] != ""}, true
}

// A Progress is a task with the calls that have been issued for it.
type Progress struct {
	Task
	// Reads holds the calls of the read, and Inverses those of the inverse. Each has more than one
	// only if it is a script tool.
	Reads, Inverses []*state.Call `json:"-"`
	// failure is nil until the inverse's answer has been judged, which each earlier change asks about.
	failure *string
}

// Scripted reports whether the inverse, which must have been issued, is a script tool.
func (p *Progress) Scripted() bool { return !strings.HasSuffix(p.Inverses[0].Key, ".undo") }

// Failure names the field by which the answer of the inverse says that it did not work, or gives "". It may have
// worked in part, or at an earlier attempt, so it must not be made again. A script tool judges its own calls.
func (p *Progress) Failure() string {
	if len(p.Inverses) == 0 || p.Scripted() || p.Inverses[0].Status != state.CallDone {
		return ""
	}
	if inverse := p.Inverses[0]; p.failure == nil {
		found := verdict.FailureIn(inverse.Args, inverse.Value)
		// What the thing was given, or had when it was read, is its own data.
		if p.failure = &found.Field; slices.ContainsFunc([]json.RawMessage{inverse.Args, p.Args, p.Before, p.After}, found.IsIn) {
			p.failure = new("")
		}
	}
	return *p.failure
}

// PutBack reports whether the inverse has made a write, every write that it asked for is done, and it has no [Progress.Failure].
func (p *Progress) PutBack() (done bool) {
	for _, c := range p.Inverses {
		if c.ReadOnly && p.Scripted() {
			continue
		}
		if done = c.Status == state.CallDone; !done {
			return false
		}
	}
	return done && p.Failure() == ""
}

// noAnswerCodes are those that exec gives a call that was started, and that its tool did not answer.
var noAnswerCodes = []string{"no-answer", "server-error", "tool-panic", "invalid-answer"}

// Unchecked says why nothing follows from the task's read, or gives "" if its tool answered. It is
// for a task that has gone past its read.
func (p *Progress) Unchecked() string {
	for _, c := range p.Reads {
		if c.Error != nil && (c.Attempts == 0 || c.Status != state.CallFailed || slices.Contains(noAnswerCodes, c.Error.Code)) {
			return UncheckedReason(c.Error.Message)
		}
	}
	if p.Looks && len(p.Reads) == 0 {
		return UncheckedReason("the arguments of its read cannot be worked out")
	}
	return ""
}

// A Run is the tasks of one undo run.
type Run struct {
	Batches [][]Progress
	// tracked counts the calls that Track has seen.
	tracked int
}

// Open reads the tasks of an undo run.
func Open(undo *state.Origin) (*Run, error) {
	var input map[string][][]Progress
	if err := json.Unmarshal(undo.Input, &input); err != nil || input["batches"] == nil {
		return nil, fmt.Errorf("run %q: %w: it does not list the changes that it undoes", undo.ID, state.ErrDamaged)
	}
	return &Run{Batches: input["batches"]}, nil
}

// Track gives each task its calls. Call it again, with the same ledger, when that has grown.
func (r *Run) Track(ledger *state.Ledger) {
	for _, c := range ledger.Calls[r.tracked:] {
		switch p, place := r.At(c.Key); {
		case p == nil:
		case place.Inverse:
			p.Inverses = append(p.Inverses, c)
		default:
			p.Reads = append(p.Reads, c)
		}
	}
	r.tracked = len(ledger.Calls)
}

// At gives the task that a call belongs to, or nil.
func (r *Run) At(key string) (*Progress, Place) {
	place, ok := PlaceOf(key)
	if !ok || place.Batch >= len(r.Batches) || place.Index >= len(r.Batches[place.Batch]) {
		return nil, place
	}
	return &r.Batches[place.Batch][place.Index], place
}

// Hold says why the task p must be left, or gives "" if nothing holds it back. It considers the
// tasks that stand before the given place, which are the later changes.
func (r *Run) Hold(p *Progress, batch, index int) string {
	if p.Held != "" || p.OutOfOrder {
		return p.Held
	}
	for i, tasks := range r.Batches[:batch+1] {
		if i == batch {
			tasks = tasks[:index]
		}
		for j := range tasks {
			if later := &tasks[j]; !later.PutBack() && later.target().Overlaps(p.target()) {
				return later.HoldReason()
			}
		}
	}
	return ""
}

func (p *Progress) target() *Target {
	if p.Target == nil {
		p.Target = NewTarget(Evidence{Args: p.Args})
	}
	return p.Target
}
