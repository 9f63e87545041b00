package phrase

import "testing"

func TestPhrases(t *testing.T) {
	names := []string{"a", "b", "c"}
	for got, want := range map[string]string{
		Count(0, "call"): "0 calls", Count(1, "call"): "1 call",
		Lines([]int{3}): "line 3", Lines([]int{3, 5}): "lines 3 and 5", Lines([]int{3, 5, 8}): "lines 3, 5 and 8",
		Lines([]int{1, 2, 3, 4, 5, 6, 7, 8}): "lines 1, 2, 3, 4, 5, 6 and 2 more",
		Few(names, 3):                        "a, b, c", Few(names, 2): "a, b and 1 more", Few(names, 0): "3 more", Few(nil, 2): "",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
