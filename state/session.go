package state

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// A Session is what the runs that name it share, if they have the same owner or none. Any text is a name, and
// no name reaches another's.
type Session struct {
	Version int       `json:"version"`
	Updated time.Time `json:"updated"`
	// Variables describes what earlier runs left, by name. [Store.Variables] gives the values.
	Variables map[string]Variable `json:"variables,omitempty"`
	// Helpers holds the functions and classes that earlier runs left, and Lost the names that could not be
	// kept. A name is in at most one of these and Variables.
	Helpers map[string]Helper `json:"helpers,omitempty"`
	Lost    map[string]Helper `json:"lost,omitempty"`
	// Results says where the last few long results are kept, oldest first.
	Results []KeptResult `json:"results,omitempty"`
	// Untrusted lists the untrusted sources whose answers have entered the session.
	Untrusted []string `json:"untrusted,omitempty"`
	// History is what the gate knows: pattern counts, failures and what is always allowed.
	History json.RawMessage `json:"history,omitempty"`
	// Held has, by run, the last call that History counted before the run could journal it.
	Held map[string]json.RawMessage `json:"held,omitempty"`

	name    string
	key     string
	version Version
	values  map[string]json.RawMessage // to be written, or deleted where nil
}

// A Variable is a top-level variable that a run left to its session.
type Variable struct {
	// Value is a snapshot that keeps Maps, Sets, Dates and undefined.
	Value json.RawMessage `json:"value,omitempty"`
	// Summary describes the value in a few words, for a model.
	Summary string `json:"summary,omitempty"`
	// Shape is a JSON Schema of the value's types and field names, from a sample of it.
	Shape json.RawMessage `json:"shape,omitempty"`
	// Job is the run behind the handle of a job, which has no Value.
	Job string `json:"job,omitempty"`
	// Run is the run that left it.
	Run string `json:"run,omitempty"`
	// Sources lists the tools whose answers may have shaped the value.
	Sources   []string  `json:"sources,omitempty"`
	Published time.Time `json:"published,omitzero"`
}

const sessionPrefix = "session/"

// A name is hashed, so that none is a prefix of another or too long for a key.
func sessionKey(owner, name string) string {
	return fmt.Sprintf("%s%x", sessionsOf(owner), sha256.Sum256([]byte(name)))
}

// sessionsOf gives the prefix of the keys of an owner's sessions.
func sessionsOf(owner string) string {
	if owner == "" {
		return sessionPrefix
	}
	return hashedPrefix(sessionPrefix, owner)
}

func variablePrefix(sessionKey string) string {
	return "variable/" + sessionKey[len(sessionPrefix):] + "/"
}

func variableKey(sessionKey, name string) string {
	return fmt.Sprintf("%s%x", variablePrefix(sessionKey), sha256.Sum256([]byte(name)))
}

// Session is [Store.SessionOf] for the runs that have no owner.
func (s *Store) Session(ctx context.Context, name string) (*Session, error) {
	return s.SessionOf(ctx, "", name)
}

// SessionOf gives an owner's session with the name. One that no run has used, or that has no name, is empty.
func (s *Store) SessionOf(ctx context.Context, owner, name string) (*Session, error) {
	if name == "" {
		return decodeSession("", name, Item{})
	}
	key := sessionKey(owner, name)
	item, err := s.kv.Get(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("reading session %q: %w", name, err)
	}
	return decodeSession(key, name, item)
}

func decodeSession(key, name string, item Item) (*Session, error) {
	session := &Session{name: name, key: key, version: item.Version}
	if item.Version == Absent {
		session.Version = RecordVersion
		return session, nil
	}
	switch err := json.Unmarshal(item.Value, session); {
	case session.Version > RecordVersion:
		return nil, fmt.Errorf("session %q: %w: it has version %d; upgrade callplan", name, ErrNewer, session.Version)
	case err != nil || session.Version < 1:
		return nil, fmt.Errorf("session %q: %w; use another session", name, ErrDamaged)
	}
	return session, nil
}

// Variables gives a session together with the values of the named variables, all as of one moment.
// A name that the session does not have is left out.
func (s *Store) Variables(ctx context.Context, session string, names []string) (*Session, map[string]Variable, error) {
	return s.VariablesWithin(ctx, "", session, names, math.MaxInt64)
}

// ErrVariablesTooLarge is the error for variables that take more than the caller has room for.
var ErrVariablesTooLarge = errors.New("the variables are too large to load")

// VariablesWithin is [Store.Variables] for any owner's session, and for values that may take limit bytes in
// all. It stops at the one that passes the limit, with [ErrVariablesTooLarge].
func (s *Store) VariablesWithin(ctx context.Context, owner, session string, names []string, limit int64) (*Session, map[string]Variable, error) {
	for {
		found, err := s.SessionOf(ctx, owner, session)
		if err != nil || len(names) == 0 {
			return found, nil, err
		}
		variables, room := make(map[string]Variable, len(names)), limit
		for _, name := range names {
			variable, ok := found.Variables[name]
			if !ok {
				continue
			}
			item, err := s.kv.Get(ctx, variableKey(found.key, name))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, nil, fmt.Errorf("reading session %q: %w", session, err)
			}
			if room -= int64(len(item.Value)); room < 0 {
				return nil, nil, fmt.Errorf("session %q: %w: with %s they pass %d bytes", session, ErrVariablesTooLarge, name, limit)
			}
			variable.Value = item.Value
			variables[name] = variable
		}
		again, err := s.SessionOf(ctx, owner, session)
		if err != nil {
			return nil, nil, err
		}
		if again.version != found.version {
			continue // a newer value must not be paired with older sources
		}
		for name, variable := range variables {
			if variable.Job == "" && !json.Valid(variable.Value) {
				return nil, nil, fmt.Errorf("session %q: %w: the variable %s cannot be read", session, ErrDamaged, name)
			}
		}
		return found, variables, nil
	}
}

// Publish sets a variable, for [Journal.Share] to store. One with no Value and no Job is removed.
func (s *Session) Publish(name string, variable Variable) {
	lists.Put(&s.values, name, variable.Value)
	delete(s.Helpers, name)
	delete(s.Lost, name)
	if len(variable.Value) == 0 && variable.Job == "" {
		delete(s.Variables, name)
		return
	}
	variable.Value = nil
	lists.Put(&s.Variables, name, variable)
}

func (s *Session) writes() ([]Write, error) {
	if surplus := len(s.Variables) - limits.SessionVariables; surplus > 0 {
		oldest := slices.SortedFunc(maps.Keys(s.Variables), func(a, b string) int {
			return cmp.Or(s.Variables[a].Published.Compare(s.Variables[b].Published), cmp.Compare(a, b))
		})
		for _, name := range oldest[:surplus] {
			s.PublishHelper(name, Helper{Reason: fmt.Sprintf("a session keeps only %d variables", limits.SessionVariables), Published: time.Now().UTC()})
		}
	}
	s.boundHelpers()
	s.Updated = time.Now().UTC()
	value, err := jsontree.Encode(s)
	if err != nil {
		return nil, fmt.Errorf("storing session %q: %w", s.name, err)
	}
	writes := []Write{Put(s.key, value).If(s.version)}
	for name, value := range s.values {
		if len(value) == 0 {
			writes = append(writes, Delete(variableKey(s.key, name)))
		} else {
			writes = append(writes, Put(variableKey(s.key, name), value))
		}
	}
	return writes, nil
}
