package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/callplan/callplan/state"
)

const (
	racers = 8
	rounds = 20
)

// race starts n goroutines together, and counts those that did not end in a conflict.
func (s *space) race(n int, racer func(i int) error) int {
	var group sync.WaitGroup
	var winners atomic.Int32
	start := make(chan struct{})
	for i := range n {
		group.Go(func() {
			<-start
			if err := racer(i); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, state.ErrConflict) {
				s.Error(err)
			}
		})
	}
	close(start)
	group.Wait()
	return int(winners.Load())
}

func oneCreator(s *space) {
	for round := range rounds {
		winners := s.race(racers, func(int) error {
			_, err := s.try(put(strconv.Itoa(round), "mine").If(state.Absent))
			return err
		})
		if winners != 1 {
			s.Fatalf("%d commits created one key", winners)
		}
	}
}

func noLostUpdate(s *space) {
	s.race(racers, func(int) error {
		for done := 0; done < rounds; {
			item, err := s.kv.Get(s.Context(), s.prefix+"tally")
			if err != nil {
				return err
			}
			if _, err = s.try(state.Put("tally", append(item.Value, '|')).If(item.Version)); err == nil {
				done++
			} else if !errors.Is(err, state.ErrConflict) {
				return err
			}
		}
		return nil
	})
	if got := len(s.get("tally").Value); got != racers*rounds {
		s.Errorf("%d of %d updates were kept", got, racers*rounds)
	}
}

// noWriteSkew has two commits each write the key that the other requires to be absent. It is how a
// lease fences a journal.
func noWriteSkew(s *space) {
	for round := range 3 * rounds {
		key := func(i int) string { return fmt.Sprint(round, "/", i%2) }
		winners := s.race(2, func(i int) error {
			_, err := s.try(state.Check(key(i+1), state.Absent), put(key(i), "mine"))
			return err
		})
		if winners != 1 {
			s.Fatalf("%d of two commits that exclude each other were applied", winners)
		}
	}
}

// wholeCommits also writes the keys in both orders, which a store must not deadlock on.
func wholeCommits(s *space) {
	s.commit(put("0", ""), put("1", ""))
	s.race(racers, func(i int) error {
		for round := range rounds {
			value := fmt.Sprint(i, "/", round)
			if _, err := s.try(put(strconv.Itoa(i%2), value), put(strconv.Itoa(1-i%2), value)); err != nil {
				return fmt.Errorf("a commit that compares nothing failed: %v", err)
			}
			page, err := s.kv.List(s.Context(), s.prefix, "", 2)
			if err != nil {
				return err
			}
			if len(page) != 2 || !bytes.Equal(page[0].Value, page[1].Value) {
				return fmt.Errorf("a list shows part of a commit: %+v", page)
			}
		}
		return nil
	})
}
