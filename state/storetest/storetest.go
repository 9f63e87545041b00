// Package storetest checks that a store keeps the contract of [state.KV]. Call [Run] from a test.
//
// It cannot check that a commit survives a crash: that is for the store's own tests.
package storetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/state"
)

// Run tests a store, in subtests. The store need not be empty: each subtest keeps to keys under a
// new prefix of its own, and deletes them when it ends.
func Run(t *testing.T, kv state.KV) {
	for _, test := range []struct {
		name string
		run  func(*space)
	}{
		{"a missing key is absent", missingKey},
		{"values come back as they were put", values},
		{"keys are compared as bytes", keys},
		{"slices are not shared", ownership},
		{"a version is never reused", versions},
		{"a comparison guards a write", comparisons},
		{"a conflict applies nothing", conflicts},
		{"a list keeps to its prefix, in pages", pages},
		{"a commit may be large", largeCommit},
		{"an ended context is an error", endedContext},
		{"one of many creators wins", oneCreator},
		{"no update is lost", noLostUpdate},
		{"a check holds until the commit", noWriteSkew},
		{"a list sees whole commits", wholeCommits},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &space{T: t, kv: kv, prefix: "storetest/" + rand.Text() + "/"}
			defer s.clear()
			test.run(s)
		})
	}
}

// A space is one subtest's part of the store. Its methods take keys without the prefix.
type space struct {
	*testing.T
	kv     state.KV
	prefix string
}

func (s *space) try(writes ...state.Write) (state.Version, error) {
	writes = slices.Clone(writes)
	for i := range writes {
		writes[i].Key = s.prefix + writes[i].Key
	}
	return s.kv.Commit(s.Context(), writes...)
}

func (s *space) commit(writes ...state.Write) state.Version {
	s.Helper()
	version, err := s.try(writes...)
	if err != nil {
		s.Fatalf("Commit: %v", err)
	}
	return version
}

func (s *space) conflict(writes ...state.Write) {
	s.Helper()
	if _, err := s.try(writes...); !errors.Is(err, state.ErrConflict) {
		s.Errorf("Commit(%+v) gave %v, want ErrConflict", writes, err)
	}
}

func (s *space) get(key string) state.Item {
	s.Helper()
	item, err := s.kv.Get(s.Context(), s.prefix+key)
	if err != nil {
		s.Fatalf("Get(%q): %v", key, err)
	}
	return item
}

func (s *space) expect(key string, value []byte, version state.Version) {
	s.Helper()
	item := s.get(key)
	if !bytes.Equal(item.Value, value) || item.Version != version || version != state.Absent && item.Key != s.prefix+key {
		s.Errorf("Get(%q) = %q: %.40q at version %d, want %.40q at %d", key, item.Key, item.Value, item.Version, value, version)
	}
}

func (s *space) list(prefix, after string, limit int) []state.Item {
	s.Helper()
	if after != "" {
		after = s.prefix + after
	}
	page, err := s.kv.List(s.Context(), s.prefix+prefix, after, limit)
	if err != nil {
		s.Fatalf("List(%q, %q, %d): %v", prefix, after, limit, err)
	}
	return page
}

func (s *space) names(page []state.Item) []string {
	var names []string
	for _, item := range page {
		names = append(names, strings.TrimPrefix(item.Key, s.prefix))
	}
	return names
}

func (s *space) expectList(prefix, after string, limit int, want ...string) {
	s.Helper()
	if got := s.names(s.list(prefix, after, limit)); !slices.Equal(got, want) {
		s.Errorf("List(%q, %q, %d) = %.60q, want %.60q", prefix, after, limit, got, want)
	}
}

func (s *space) clear() {
	var writes []state.Write
	for _, name := range s.names(s.list("", "", 2*largeWrites)) {
		writes = append(writes, state.Delete(name))
	}
	s.commit(writes...)
	s.expectList("", "", 1)
}

func put(key, value string) state.Write { return state.Put(key, []byte(value)) }

func missingKey(s *space) {
	s.expect("a", nil, state.Absent)
	s.commit(state.Delete("a"))
	s.commit(put("a", "1"))
	s.commit(state.Delete("a"))
	s.expect("a", nil, state.Absent)
	s.expectList("", "", 10)
}

func values(s *space) {
	huge := make([]byte, 11<<20) // a call's result may take 10 MiB
	_, _ = rand.Read(huge)
	for _, value := range [][]byte{nil, {}, []byte("007"), []byte("a\x00b\xff\r\n'\\"), huge} {
		version := s.commit(state.Put("a", value))
		s.expect("a", value, version)
		if page := s.list("", "", 1); len(page) != 1 || !bytes.Equal(page[0].Value, value) || page[0].Version != version {
			s.Errorf("List does not give the value %.40q at version %d", value, version)
		}
	}
}

func keys(s *space) {
	longest := strings.Repeat("k", 1024-len(s.prefix))
	all := []string{"a", "A", "a ", "a\x01", "a%", "a_", "a*", "a?", "a[b]", `a\`, "a'", "ab", "1", "01", "é", "e\u0301", "\uffff", "😀", "\U0010ffff", longest}
	versions := map[string]state.Version{}
	for _, key := range all {
		versions[key] = s.commit(put(key, key))
	}
	slices.Sort(all)
	s.expectList("", "", 100, all...)
	for i, key := range all {
		s.expect(key, []byte(key), versions[key])
		s.expectList("", key, 100, all[i+1:]...)
		s.expectList(key, "", 100, slices.DeleteFunc(slices.Clone(all), func(k string) bool { return !strings.HasPrefix(k, key) })...)
	}
}

func ownership(s *space) {
	value := []byte("kept")
	version := s.commit(state.Put("a", value))
	clear(value)
	clear(s.get("a").Value)
	for _, item := range s.list("", "", 1) {
		clear(item.Value)
	}
	s.expect("a", []byte("kept"), version)
}

func versions(s *space) {
	seen := map[state.Version]bool{}
	for i := range 12 {
		version := s.commit(put("a", "same"), put("b", "same"))
		if version <= 0 || seen[version] {
			s.Fatalf("version %d is not positive, or was given before", version)
		}
		seen[version] = true
		s.expect("a", []byte("same"), version)
		s.expect("b", []byte("same"), version)
		if i%3 == 0 {
			s.commit(state.Delete("a"), state.Delete("b"))
		}
	}
}

func comparisons(s *space) {
	first := s.commit(put("a", "1").If(state.Absent))
	s.conflict(put("a", "2").If(state.Absent))
	s.conflict(put("b", "2").If(first))
	second := s.commit(put("a", "2").If(first))
	s.conflict(put("a", "3").If(first))
	s.conflict(state.Delete("a").If(first))
	s.conflict(state.Check("a", first))
	s.commit(state.Check("a", second), state.Check("b", state.Absent))
	s.expect("a", []byte("2"), second)
	s.expect("b", nil, state.Absent)
	s.commit(state.Delete("a").If(second))
	s.conflict(state.Check("a", second))
	s.commit(put("a", "4").If(state.Absent))
}

func conflicts(s *space) {
	version := s.commit(put("a", "1"), put("b", "1"), put("guard", "1"))
	for at := range 4 {
		writes := []state.Write{put("a", "2"), state.Delete("b"), put("c", "2")}
		s.conflict(slices.Insert(writes, at, state.Check("guard", state.Absent))...)
		s.expect("a", []byte("1"), version)
		s.expectList("", "", 10, "a", "b", "guard")
	}
}

func pages(s *space) {
	for _, key := range []string{"run/3", "run", "run/1", "run0", "rum/9", "run/2", "run/", "run/10"} {
		s.commit(put(key, key))
	}
	s.expectList("run/", "", 10, "run/", "run/1", "run/10", "run/2", "run/3")
	s.expectList("run/", "", 2, "run/", "run/1")
	s.expectList("run/", "run/1", 2, "run/10", "run/2")
	s.expectList("run/", "run/2", 2, "run/3")
	s.expectList("run/", "run/3", 2)
	s.expectList("run/", "run/11", 1, "run/2")
	s.expectList("run/", "a", 1, "run/")
	s.expectList("run/", "z", 1)
	s.expectList("none/", "", 1)
	if page, err := s.kv.List(s.Context(), "", "", 1); err != nil || len(page) != 1 {
		s.Errorf("List with no prefix gave %d items and %v, want one", len(page), err)
	}
}

const largeWrites = 5000

func largeCommit(s *space) {
	var writes []state.Write
	var names []string
	for i := range largeWrites {
		names = append(names, fmt.Sprintf("%05d", i))
		writes = append(writes, put(names[i], "x").If(state.Absent))
	}
	s.commit(writes...)
	s.expectList("", "", largeWrites+1, names...)
}

func endedContext(s *space) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	_, getErr := s.kv.Get(ctx, s.prefix+"a")
	_, listErr := s.kv.List(ctx, s.prefix, "", 1)
	_, commitErr := s.kv.Commit(ctx, put(s.prefix+"a", "1"))
	for method, err := range map[string]error{"Get": getErr, "List": listErr, "Commit": commitErr} {
		if !errors.Is(err, context.Canceled) {
			s.Errorf("%s gave %v, want context.Canceled", method, err)
		}
	}
}
