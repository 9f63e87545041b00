package exec

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// A fact is one change to the gate's history.
type fact func(*approve.History)

// A sessionHistory is the gate's history for one session, shared by the session's runs in this
// process. It is the stored history plus each run's facts that are not stored yet. A history is too
// large to store with each call, so a run stores its facts when it stops, or at once if they bring
// new taint. After a crash it finds them again in its journal.
type sessionHistory struct {
	// lock is full while the history is in use, which can take as long as a commit.
	lock     chan struct{}
	current  approve.History
	unshared map[*history][]fact // nil without a session
	// stored lists the untrusted sources that the stored session is known to have.
	stored []string
	runs   int // guarded by Runner.mu
}

// rebase puts the facts that are not stored on top of a stored history. The caller must hold the lock.
func (s *sessionHistory) rebase(stored approve.History) {
	s.current, s.stored = stored, stored.Untrusted
	for _, facts := range s.unshared {
		for _, f := range facts {
			f(&s.current)
		}
	}
}

// A history is one run's use of its session's history. A run with no session has one to itself.
type history struct {
	*sessionHistory
	owner, session, run string
	// held is the call that the stored session had counted ahead of the journal, when the drive began.
	held heldCall
	// tainted is set if an untrusted answer may not have reached the stored session.
	tainted bool
	// commit stores the journal with a change to the session. It is nil without a session.
	commit func(edit func(*state.Session) error) error
}

func newHistory(origin *state.Origin) *history {
	h := &history{owner: origin.Owner, session: origin.Session, run: origin.ID}
	if h.session == "" {
		h.sessionHistory = &sessionHistory{lock: make(chan struct{}, 1), current: approve.History{Untrusted: origin.Untrusted, Totals: maps.Clone(origin.Totals)}}
	}
	return h
}

// A sessionID tells a session from all others of the store.
type sessionID struct{ owner, name string }

func (h *history) id() sessionID { return sessionID{h.owner, h.session} }

// joinSession connects a run to its session's history, and brings that up to date with the store.
func (r *Runner) joinSession(ctx context.Context, h *history, journal *state.Journal, untrusted []string) (err error) {
	if h.session == "" {
		return nil
	}
	r.mu.Lock()
	if r.sessions[h.id()] == nil {
		r.sessions[h.id()] = &sessionHistory{lock: make(chan struct{}, 1), unshared: map[*history][]fact{}}
	}
	h.sessionHistory = r.sessions[h.id()]
	h.runs++
	r.mu.Unlock()
	h.commit = func(edit func(*state.Session) error) error { return journal.Share(ctx, edit) }

	h.read(func(*approve.History) {
		var session *state.Session
		var stored approve.History
		if session, err = journal.Session(ctx); err == nil {
			stored, err = h.decode(session)
		}
		if err == nil {
			h.held = heldCall{}
			_ = json.Unmarshal(session.Held[h.run], &h.held) // most runs have none
			h.rebase(stored)
			h.add(taint(untrusted))
		}
	})
	return err
}

func (r *Runner) leaveSession(h *history) {
	if h.session == "" {
		return
	}
	h.read(func(*approve.History) { delete(h.unshared, h) })
	h.commit = nil // a paused run must not keep its last caller's context
	r.mu.Lock()
	defer r.mu.Unlock()
	if h.runs--; h.runs == 0 {
		delete(r.sessions, h.id())
	}
}

func (h *history) decode(session *state.Session) (stored approve.History, err error) {
	if len(session.History) > 0 && json.Unmarshal(session.History, &stored) != nil {
		err = fmt.Errorf("session %q: %w; use another session", h.session, state.ErrDamaged)
	}
	return stored, err
}

func (h *history) read(use func(*approve.History)) {
	h.lock <- struct{}{}
	defer func() { <-h.lock }()
	use(&h.current)
}

// add applies a fact. The caller must hold the lock.
func (h *history) add(f fact) {
	if f(&h.current); h.unshared != nil {
		h.unshared[h] = append(h.unshared[h], f)
	}
}

func (h *history) note(f fact) { h.read(func(*approve.History) { h.add(f) }) }

func taint(sources []string) fact {
	return func(history *approve.History) {
		for _, source := range sources {
			history.Taint(source)
		}
	}
}

// taintWith marks the history with the sources of an answer.
func (h *history) taintWith(sources []string) {
	if len(sources) > 0 {
		h.note(taint(sources))
		h.tainted = true
	}
}

func counting(m *mount, call approve.Call, decision approve.Decision) fact {
	return func(history *approve.History) { m.gate.Count(history, call, decision) }
}

// decide judges a call and counts it under one lock, so that runs side by side miss none of each other's.
func (h *history) decide(m *mount, call approve.Call, counts bool) (decision approve.Decision) {
	if counts && h.held.Key != "" && h.held.Key == call.Key {
		return h.held.Decision
	}
	var capped bool
	h.read(func(current *approve.History) {
		decision = m.gate.Decide(call, current)
		adds := len(decision.Amounts) > 0
		if capped = counts && adds && h.session != ""; counts && !capped && (adds || !call.Tool.EffectiveHints().ReadOnly) {
			h.add(counting(m, call, decision))
		}
	})
	if capped {
		return h.reserve(m, call)
	}
	return decision
}

func (h *history) recheck(m *mount, call approve.Call) (decision approve.Decision) {
	h.read(func(current *approve.History) { decision = m.gate.Recheck(call, current) })
	return decision
}

// untrusted gives the untrusted sources that the session has seen.
func (h *history) untrusted() (sources []string) {
	h.read(func(current *approve.History) { sources = current.Untrusted })
	return sources
}

// shareTaint marks the stored session, if the run has brought in an untrusted source that it lacks.
func (h *history) shareTaint(ctx context.Context, journal *state.Journal) error {
	known := true
	if h.tainted && h.session != "" {
		h.read(func(current *approve.History) { known = slices.Equal(current.Untrusted, h.stored) })
	}
	if h.tainted = false; known {
		return nil
	}
	return h.flush(ctx, journal)
}

// flush stores the journal so far, and the run's facts with it.
func (h *history) flush(ctx context.Context, journal *state.Journal) error {
	if h.session == "" {
		return journal.Flush(ctx)
	}
	return h.share(nil, h.commit)
}

// share has commit store the run's facts in the session, with what publish adds if it is not nil.
func (h *history) share(publish func(*state.Session), commit func(edit func(*state.Session) error) error) error {
	if h.session == "" {
		return commit(nil)
	}
	return h.shareWith(publish, commit, func(*approve.History) json.RawMessage { return nil })
}

// shareWith is share for a run that has a session. last makes one more change to the history, in the same commit, and
// gives the run's new entry in [state.Session.Held], or nil. The old entry can go, since its call is now in the journal.
func (h *history) shareWith(publish func(*state.Session), commit func(edit func(*state.Session) error) error, last func(*approve.History) json.RawMessage) (err error) {
	h.read(func(*approve.History) {
		var merged approve.History
		err = commit(func(session *state.Session) (err error) {
			if merged, err = h.decode(session); err != nil {
				return err
			}
			for _, f := range h.unshared[h] {
				f(&merged)
			}
			if held := last(&merged); held == nil {
				delete(session.Held, h.run)
			} else {
				lists.Put(&session.Held, h.run, held)
			}
			if publish != nil {
				publish(session)
			}
			session.Untrusted = merged.Untrusted
			session.History, err = json.Marshal(&merged)
			return err
		})
		if err == nil {
			h.unshared[h] = nil
			h.rebase(merged)
		}
	})
	return err
}
