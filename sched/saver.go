package sched

import (
	"context"
	"errors"
	"fmt"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/limits"
)

const (
	// maxSnapshot bounds the JSON of one session variable.
	maxSnapshot = 10 << 20
	// smallSnapshot is the size up to which values are saved first, so that large ones cannot crowd them out.
	smallSnapshot = 16 << 10
	// maxWasted bounds what is written for values that then cannot be kept.
	maxWasted = 8 * maxSnapshot
	// maxShapeFields bounds a variable's shape, which every run of its session reads.
	maxShapeFields = 100
)

var (
	errNoRoom   = errors.New("a run's variables may take only a quarter of its memory limit")
	errTooLarge = fmt.Errorf("one variable may take only %d MiB as JSON", maxSnapshot>>20)
	errGaveUp   = errors.New("too many large variables before it could not be kept")
	errTooMany  = fmt.Errorf("a session keeps only %d variables", limits.SessionVariables)
	errNoTime   = errors.New("the run was cancelled, or its time ran out")
)

// A saver takes the snapshots of a run's variables, one for each value however many names it has.
type saver struct {
	variables map[string]Variable
	lost      map[string]string
	// known reports whether a value depends on no answer that is unknown.
	known func(js.Value) bool

	values   []*savedValue
	distinct map[any]*savedValue
	// room is how many more bytes may be kept, and wasted about how many were written in vain.
	room, wasted int
}

type savedValue struct {
	value js.Value
	names []string
	saved Variable
	err   error
}

func (s *saver) add(env *eval.Env, v *tree.Var) {
	if value, ok := env.Get(v); ok {
		s.addValue(v.Name, value)
	}
}

func (s *saver) addValue(name string, value js.Value) {
	if !s.known(value) {
		return
	}
	s.variables[name] = Variable{}
	switch value.(type) {
	case *js.Function:
		s.lost[name] = "it is a function, and only one that a script declares at its top level can be kept"
		return
	case *js.Promise:
		s.lost[name] = "it is a promise; await it, and keep its value"
		return
	}
	saved := s.distinct[js.Identity(value)]
	if saved == nil {
		saved = &savedValue{value: value}
		s.values, s.distinct[js.Identity(value)] = append(s.values, saved), saved
	}
	saved.names = append(saved.names, name)
}

// save keeps the small values, then the large ones, and last the further names of each, since the
// session stores a copy for every name.
func (s *saver) save(ctx context.Context) {
	for _, v := range s.values {
		// This is quick, so it is done even when the time is up.
		s.snapshot(context.WithoutCancel(ctx), v, min(smallSnapshot, s.room))
	}
	for _, v := range s.values {
		if errors.Is(v.err, js.ErrTooLarge) {
			s.snapshotLarge(ctx, v)
		}
	}
	kept := 0
	for _, v := range s.values {
		for i, name := range v.names {
			switch {
			case v.err != nil:
				s.lost[name] = v.err.Error()
			case kept == limits.SessionVariables:
				s.lost[name] = errTooMany.Error()
			case i == 0:
				s.variables[name], kept = v.saved, kept+1
			case len(v.saved.Value) > s.room:
				s.lost[name] = errNoRoom.Error()
			default:
				s.variables[name], s.room, kept = v.saved, s.room-len(v.saved.Value), kept+1
			}
		}
	}
}

func (s *saver) snapshot(ctx context.Context, v *savedValue, limit int) {
	if v.saved.Value, v.err = js.Snapshot(ctx, v.value, limit); v.err == nil {
		s.keep(v)
	}
}

func (s *saver) keep(v *savedValue) {
	v.saved.Shape = js.ShapeOf(v.value).Within(maxShapeFields).Schema()
	v.saved.Summary, s.room = js.Summarize(v.value), s.room-len(v.saved.Value)
}

func (s *saver) snapshotLarge(ctx context.Context, v *savedValue) {
	if s.wasted >= maxWasted {
		v.err = errGaveUp
		return
	}
	limit := min(maxSnapshot, s.room)
	if s.snapshot(ctx, v, limit); errors.Is(v.err, js.ErrTextsLeftOut) {
		v.err = nil
		s.keep(v)
	}
	if v.err == nil {
		return
	}
	switch s.wasted += limit; {
	case ctx.Err() != nil:
		v.err = errNoTime
	case !errors.Is(v.err, js.ErrTooLarge):
	case limit == maxSnapshot:
		v.err = errTooLarge
	default:
		v.err = errNoRoom
	}
}
