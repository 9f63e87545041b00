package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/phrase"
)

// A Function is one of a script's own, to which the script passes arguments. A plan does not show them all, since most are inlined.
type Function struct {
	// From and To are its first place in the script, and the one after its last.
	From, To Place
	// Reads has the variables that it names, other than its parameters.
	Reads map[string]bool
	// Uses lists the places outside it that call it, or pass it on.
	Uses []Place
}

// A Place is a line and a column of a script. A column of 0 means anywhere on the line.
type Place struct{ Line, Column int }

// Compare orders two places. One with no column is equal to any on its line.
func (p Place) Compare(other Place) int {
	if p.Column == 0 || other.Column == 0 {
		return cmp.Compare(p.Line, other.Line)
	}
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// Holds reports whether a place is in the function.
func (f *Function) Holds(p Place) bool { return f.From.Compare(p) <= 0 && p.Compare(f.To) <= 0 }

// Functions lists those of a script. Each comes before those inside it.
type Functions []Function

// Around gives the innermost function that holds a place, or nil.
func (all Functions) Around(p Place) *Function {
	for i := range slices.Backward(all) {
		if all[i].Holds(p) {
			return &all[i]
		}
	}
	return nil
}

// BlameCallers gives the hint about a value in f that may be an argument. Its caller is as likely to be at fault, as when
// two arguments are swapped, and to suit f to that value would then give a wrong result.
func (all Functions) BlameCallers(f *Function, hint string) string {
	if strings.HasPrefix(hint, `did you mean "`) { // which corrects a spelling
		return hint
	}
	return "first check the arguments on " + phrase.Lines(all.CallLines(f)) + "; if they are right: " + hint
}

// CallLines gives, in order, the lines that pass arguments to f, or to a function that calls it.
func (all Functions) CallLines(f *Function) (lines []int) {
	const most = 50
	for queue, i := []*Function{f}, 0; i < len(queue); i++ {
		for _, use := range queue[i].Uses {
			if slices.Contains(lines, use.Line) || len(lines) == most {
				continue
			}
			lines = append(lines, use.Line)
			if caller := all.Around(use); caller != nil && !slices.Contains(queue, caller) {
				queue = append(queue, caller)
			}
		}
	}
	slices.Sort(lines)
	return lines
}
