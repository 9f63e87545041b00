package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/engine/lineage"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/shape"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

const (
	codeLeftVariable = "left-variable"
	codeMendsJob     = "mends-job"
)

// HoldsBack reports whether a finding keeps a model's script from running, if that can write.
func HoldsBack(finding plan.Problem) bool {
	return finding.Sure || slices.Contains([]string{codeLeftVariable, codeMendsJob, shape.CodeCopies, shape.CodeReset, shape.CodeSuccess, shape.CodePaging, shape.CodeIgnored, shape.CodeUnit}, finding.Code)
}

// MendsWrongRun reports whether a finding says to mend another run.
func MendsWrongRun(finding plan.Problem) bool { return finding.Code == codeMendsJob }

// MendFindings gives what would go wrong if a plan mended the run last. session may be nil, and inherited has the
// variables that the mend takes from that run.
//
// A mend starts over. A value that the run or an earlier try left may already count the work that it goes through again, so that a
// total is too high, or the writes that remain are taken for those that were made. A later change to an inherited value is lost.
func MendFindings(ctx context.Context, store *state.Store, last *state.Record, mend *plan.Valid, session *state.Session, inherited map[string]state.Variable) (found plan.Problems) {
	oldest, ids, _ := lineage.Back(ctx, store, last) // The run reports any trouble with the store.
	script, _ := lineage.ScriptOf(ctx, store, oldest)
	if last.MendedBy != "" || script.Replaced { // which is an error of its own
		return nil
	}
	if script.Run != "" {
		found = append(found, plan.Problem{
			Code: codeMendsJob, Line: 1, Column: 1, Hint: fmt.Sprintf("to correct that script, mend run %s", script.Run),
			Message: fmt.Sprintf("run %s stands for one job, so a mend of it cannot reuse the other writes of the script that started it", last.ID),
		})
	}
	if session == nil || len(mend.Variables()) == 0 {
		return found
	}
	h := history{ids: ids, began: oldest.Created, load: func(id string) (*state.Record, error) { return store.Load(ctx, id) }, read: map[string]map[string]version{}, rests: map[string]bool{}}
	moved := slices.DeleteFunc(mend.Variables(), func(name string) bool {
		first, had := inherited[name]
		return !had || first.Job != "" || session.Variables[name].Run == first.Run || slices.Contains(ids, session.Variables[name].Run)
	})
	_, now, _ := store.VariablesWithin(ctx, last.Owner, last.Session, moved, last.Limits.Or(state.Limits{}).Memory/2) // without them, there are fewer warnings
	uses := firstUses(mend)
	for _, name := range mend.Variables() {
		p, spelt := plan.Problem{Code: codeLeftVariable}, tree.ScriptName(name)
		first, had := inherited[name]
		if !had {
			first = session.Variables[name]
		}
		switch later, hasMoved := now[name]; {
		case first.Job == "" && h.restsOnChain(versionOf(first)):
			p.Message = fmt.Sprintf("`%s` may hold what run %s left, but a mend starts that run over, so its work may be counted twice or skipped", spelt, last.ID)
			p.Hint = "mend with the whole script, which declares it"
		case hasMoved && h.changedSince(name, versionOf(later), versionOf(first)):
			p.Message = fmt.Sprintf("a later script may have changed `%s`, but a mend starts from the value that run %s began with", spelt, last.ID)
			p.Hint = "to use another value, declare it in this script"
		default:
			continue
		}
		p.Line, p.Column = max(uses[spelt].Line, 1), max(uses[spelt].Column, 1)
		found = append(found, p)
	}
	return found
}

// A version is a variable as one run left it.
type version struct {
	run       string
	published time.Time
	hash      [sha256.Size]byte
}

func versionOf(v state.Variable) version {
	return version{v.Run, v.Published, sha256.Sum256(append([]byte(v.Job), v.Value...))}
}

// A history follows a session's variables back through the runs that left them. Where it cannot, it assumes the worst.
type history struct {
	// ids names the chain: the mended run, and those that it mends in turn. began is when the first was made.
	ids   []string
	began time.Time
	load  func(run string) (*state.Record, error)
	// read has the variables that each run began with, and rests whether one of those comes from the chain.
	read  map[string]map[string]version
	rests map[string]bool
}

// mostRuns bounds the records that a history loads.
const mostRuns = 32

// readBy gives the variables that a run began with, or nil if that is not known.
func (h *history) readBy(id string) map[string]version {
	if _, tried := h.read[id]; !tried && len(h.read) < mostRuns {
		h.read[id] = nil
		if run, err := h.load(id); err == nil {
			h.read[id] = map[string]version{}
			for name, v := range run.Variables {
				h.read[id][name] = versionOf(v)
			}
		}
	}
	return h.read[id]
}

func (h *history) restsOnChain(v version) bool {
	if slices.Contains(h.ids, v.run) {
		return true
	}
	if rests, known := h.rests[v.run]; known || v.published.Before(h.began) {
		return rests
	}
	h.rests[v.run] = false
	read := h.readBy(v.run)
	h.rests[v.run] = read == nil || slices.ContainsFunc(slices.Collect(maps.Values(read)), h.restsOnChain)
	return h.rests[v.run]
}

// changedSince reports whether a run outside the chain has given a variable, which was first, its value now.
func (h *history) changedSince(name string, now, first version) bool {
	for range mostRuns {
		if now.hash == first.hash || slices.Contains(h.ids, now.run) {
			return false
		}
		before := h.readBy(now.run)[name]
		if before.hash != now.hash {
			break
		}
		now = before // That run only saved it again.
	}
	return true
}

// firstUses gives where a script first has each name. It is empty for a written plan.
func firstUses(valid *plan.Valid) map[string]graph.Word {
	first := map[string]graph.Word{}
	if words := graph.Of(valid).Words; words != nil {
		for _, w := range slices.Backward(words()) {
			if !w.Dotted {
				first[w.Text] = w
			}
		}
	}
	return first
}
