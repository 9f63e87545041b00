package callplan

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/engine/model"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/state"
)

// A Model is the Engine as one conversation with a language model sees it. Hand the model
// [Model.Tools], and pass each of its calls to [Model.Call]. It is safe for concurrent use.
//
// The model can run scripts, find tools, and wait for, cancel or undo its own runs.
// It cannot answer a question: the
// host does that, with [Engine.Answer].
type Model struct {
	engine  *Engine
	session string
	owner   string
	labels  state.LabelSet
}

// Model returns the model's side of a session. An empty name starts a new session.
func (e *Engine) Model(session string) *Model {
	return &Model{engine: e, session: cmp.Or(session, "model-"+strings.ToLower(rand.Text()))}
}

// For gives the same Model with an owner and labels for its runs, as in [Options]. It has that owner's
// session of the name, and cannot reach the runs of another.
func (m *Model) For(owner string, labels map[string]string) *Model {
	owned := *m
	owned.owner, owned.labels = owner, state.NewLabelSet(labels)
	return &owned
}

func (m *Model) loadSession(ctx context.Context) (*state.Session, error) {
	return m.engine.store.SessionOf(ctx, m.owner, m.session)
}

// Call answers one of the model's tool calls. Whatever goes wrong is in the Reply, for the model to
// read. It treats ctx as [Engine.Run] does.
func (m *Model) Call(ctx context.Context, name string, args json.RawMessage) Reply {
	result, reply := m.Start(ctx, name, args)
	if result == nil {
		return reply
	}
	return m.Reply(ctx, result)
}

// Start is the first half of [Model.Call], for a host that puts a run's questions to a person before
// the model hears of it. If the call is about a run, Start gives its Result, to be answered and then
// passed to [Model.Reply]. Otherwise the Result is nil, and the Reply is complete.
func (m *Model) Start(ctx context.Context, name string, args json.RawMessage) (*Result, Reply) {
	var result *Result
	var text string
	var err error
	switch name {
	case "execute":
		result, err = m.execute(ctx, args)
	case "wait":
		result, err = m.wait(ctx, args)
	case "search":
		text, err = model.Search(ctx, m.engine.registry.Load(), m.engine.config.Rank, args)
	case "describe":
		var session *state.Session
		if session, err = m.loadSession(ctx); err == nil {
			text, err = model.Describe(ctx, m.engine.registry.Load(), m.owner, session, args)
		}
	default:
		err = fmt.Errorf("there is no tool %q; call execute, with a script that calls the tools that search finds", name)
	}
	if result != nil {
		if err != nil { // the model must still hear which calls were made
			result.Error = &state.Failure{Message: "the run was interrupted, and has not ended: " + err.Error()}
		}
		return result, Reply{}
	}
	if err != nil {
		text = err.Error()
	}
	return nil, Reply{Text: model.Cut(text, m.engine.limits()), IsError: err != nil}
}

// The most that a model may ask for, where the host has set no limit.
const (
	mostSeconds = 600
	mostCalls   = 2000
)

func (e *Engine) ceiling() state.Limits {
	return e.registry.Load().Limits.Or(state.Limits{Seconds: mostSeconds, Calls: mostCalls})
}

func (m *Model) execute(ctx context.Context, raw json.RawMessage) (*Result, error) {
	args, err := model.ReadExecute(raw, m.engine.ceiling())
	switch {
	case err != nil:
		return nil, err
	case args.Undo != "":
		return m.undo(ctx, args.Undo)
	case args.Cancel != "":
		return m.cancel(ctx, args.Cancel)
	}
	if args.Mend != "" {
		if err := m.owns(ctx, args.Mend); err != nil {
			return nil, err
		}
	}
	result, err := m.engine.Run(ctx, args.Script, Options{
		Owner: m.owner, Labels: m.labels.Map(), Session: m.session, Title: args.Title, Mend: args.Mend, DryRun: args.DryRun,
		Limits: state.Limits{Seconds: args.Seconds, Calls: int(args.Calls)}, guardWrites: !args.Anyway,
	})
	if err == nil && result.Status == Invalid && !slices.ContainsFunc(result.Problems, registry.MendsWrongRun) {
		result.Mends = args.Mend // which the next try needs too
	}
	return result, err
}

// undo starts a run whose calls meet the gate as any others do.
func (m *Model) undo(ctx context.Context, run string) (*Result, error) {
	if err := m.owns(ctx, run); err != nil {
		return nil, err
	}
	result, err := m.engine.Undo(ctx, run, UndoOptions{})
	if err == nil && result.Run == "" {
		var changes string
		_ = json.Unmarshal(outputOf(result), &changes) // a run with no write has none
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("run %s has no write left that can be undone.\n%s", run, changes)))
	}
	return result, err
}

// cancel makes no call, so the gate has nothing to judge. It leaves an uncertain call to the person,
// whose question it would otherwise close.
func (m *Model) cancel(ctx context.Context, run string) (*Result, error) {
	if err := m.owns(ctx, run); err != nil {
		return nil, err
	}
	result, err := m.engine.Show(ctx, run)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(result.Questions, func(q state.Question) bool { return q.Kind == state.Uncertain }) {
		return nil, fmt.Errorf("run %s has a call that may have happened, so only the user can settle or cancel it", run)
	}
	return m.engine.Cancel(ctx, run)
}

func (m *Model) wait(ctx context.Context, raw json.RawMessage) (*Result, error) {
	run, timeout, err := model.ReadWait(raw)
	if err == nil {
		err = m.owns(ctx, run)
	}
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	return m.engine.Wait(ctx, run)
}

// owns fails for a run of another session just as for one that does not exist.
func (m *Model) owns(ctx context.Context, run string) error {
	record, err := m.engine.Export(ctx, run)
	if errors.Is(err, state.ErrNotFound) || err == nil && (record.Session != m.session || record.Owner != m.owner) {
		return fmt.Errorf("this session has no run %q", run)
	}
	return err
}
