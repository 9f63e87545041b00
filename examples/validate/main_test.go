package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	want := regexp.MustCompile(`^invalid
  1:22 unknown-tool: .*tracker.list\?
  2:7 bad-argument: .*
  3:8 unknown-name: .*"issues"\?
valid
  tracker.list, at most 1: allow
  tracker.close, at most 10: ask
$`)
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || !want.MatchString(out.String()) {
		t.Errorf("got %v and\n%s", err, out.String())
	}
}
