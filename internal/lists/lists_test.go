package lists

import (
	"encoding/json"
	"testing"
)

func TestLists(t *testing.T) {
	words := []string{"one", "three", "two"}
	length := func(word string) int { return len(word) }
	short := func(word string) bool { return len(word) == 3 }
	got, _ := json.Marshal([]any{Map(words, length), Map(nil, length), Filter(words, short), Filter(nil, short), GroupBy(words, length), words})
	if want := `[[3,5,3],[],["one","two"],null,[["one","two"],["three"]],["one","three","two"]]`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
