package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/callplan/callplan/internal/timing"
)

// A subscription is a named reader's place among the events, with a lease for the process that is reading.
type subscription struct {
	After uint64    `json:"after"`
	Until time.Time `json:"until,omitzero"`

	store   *Store
	key     string
	version Version
}

// Deliver passes handle the events that the named subscriber has not had, in order, up to the newest. It
// stores the subscriber's place after each, and stops at the first error of handle, which it returns. So an
// event is handled at least once, and twice only after an error or a crash. A new name starts at the oldest event.
//
// While another process delivers to the same name, Deliver does nothing. One that has died keeps others
// away for the length of its lease.
func (s *Store) Deliver(ctx context.Context, name string, lease time.Duration, handle func(context.Context, RunEvent) error) error {
	sub := &subscription{store: s, key: hashedPrefix("event/subscriber/", name) + "place"}
	item, err := s.kv.Get(ctx, sub.key)
	if sub.version = item.Version; err == nil && item.Version != Absent {
		err = json.Unmarshal(item.Value, sub)
	}
	if err != nil {
		return fmt.Errorf("reading the place of subscriber %q: %w", name, err)
	}
	if time.Now().Before(sub.Until) {
		return nil
	}
	if err := sub.deliver(ctx, lease, handle); !errors.Is(err, errTakenOver) {
		return err
	}
	return nil
}

var errTakenOver = errors.New("another process delivers the events")

func (sub *subscription) deliver(ctx context.Context, lease time.Duration, handle func(context.Context, RunEvent) error) (err error) {
	held := false
	defer func() {
		if held && !errors.Is(err, errTakenOver) {
			err = errors.Join(err, sub.save(ctx, 0))
		}
	}()
	var damage error
	for event, err := range sub.store.Events(ctx, sub.After) {
		if errors.Is(err, ErrDamaged) && event.Number > 0 {
			damage = err
			continue
		}
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = sub.save(ctx, lease) // which also stores that the event before was handled
		}
		if err != nil {
			return err
		}
		held = true
		if err := sub.renewDuring(ctx, lease, func(ctx context.Context) error { return handle(ctx, event) }); err != nil {
			return err
		}
		sub.After = event.Number
	}
	return damage
}

// renewDuring keeps the lease while work runs, and ends work's context if it cannot.
func (sub *subscription) renewDuring(ctx context.Context, lease time.Duration, work func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	working, done := context.WithCancel(context.WithoutCancel(ctx))
	lost := make(chan error, 1)
	go func() {
		defer cancel()
		var err error
		for err == nil && timing.Sleep(working, lease/3) {
			err = sub.save(ctx, lease)
		}
		lost <- err
	}()
	defer func() {
		done()
		err = cmp.Or(<-lost, err)
	}()
	return work(ctx)
}

// save stores the place, and holds the lease for so long. It outlasts ctx, so that a shutdown repeats nothing.
func (sub *subscription) save(ctx context.Context, lease time.Duration) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	if sub.Until = (time.Time{}); lease > 0 {
		sub.Until = time.Now().Add(lease).UTC()
	}
	value, _ := json.Marshal(sub) // it holds a number and a time
	version, err := sub.store.kv.Commit(ctx, Put(sub.key, value).If(sub.version))
	if errors.Is(err, ErrConflict) {
		return errTakenOver
	} else if err != nil {
		return fmt.Errorf("storing a subscriber's place: %w", err)
	}
	sub.version = version
	return nil
}
