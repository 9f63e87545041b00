package lists

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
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

func TestASlabGivesSeparateZeroValues(t *testing.T) {
	var s Slab[int]
	for range 3 {
		var given [][]int
		for count := 1; count < 3*maxBlock; count += 1 + count/2 {
			items := s.Append(s.Take(count), *s.One())
			if slices.Max(items) != 0 {
				t.Fatalf("%d items are not zero", count)
			}
			for i := range items {
				items[i] = len(items)
			}
			given = append(given, items)
		}
		for _, items := range given {
			if slices.Min(items) != len(items) || slices.Max(items) != len(items) {
				t.Fatalf("%d items were overwritten", len(items))
			}
		}
		if s.Reset(); cap(s.block) > maxBlock {
			t.Fatalf("it keeps %d items", cap(s.block))
		}
	}
}

func TestALaterNameHidesAnEarlier(t *testing.T) {
	var names Names[int]
	var pushed []string
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		name := strconv.Itoa(random.IntN(maxSearched))
		if random.IntN(20) == 0 {
			pushed = pushed[:random.IntN(len(pushed)+1)]
			names.Truncate(len(pushed))
		} else {
			pushed = append(pushed, strconv.Itoa(random.IntN(maxSearched)))
			names.Push(pushed[len(pushed)-1], len(pushed))
		}
		if at := names.Find(name); at > 0 && pushed[at-1] != name || slices.Contains(pushed[at:], name) {
			t.Fatalf("%s is at %d in %v", name, at, pushed)
		}
	}
}
