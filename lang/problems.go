package lang

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/plan"
)

// remains stands in for a use of something that was refused. It keeps the operands in the plan, so
// that their problems are found in the same pass.
func remains(refused *node, operands []*node) *node {
	return &node{kind: kindArray, at: refused.at, refused: true, kids: slices.Concat(refused.kids, operands)}
}

// eachOnce gives the problems in order. Of those that say the same, it keeps the first, and names
// the lines of the others there.
func eachOnce(problems plan.Problems) plan.Problems {
	slices.SortStableFunc(problems, func(a, b plan.Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	saying := func(p plan.Problem) [3]string { return [3]string{p.Code, p.Message, p.Hint} }
	lines := map[[3]string][]int{}
	var first plan.Problems
	for _, p := range problems {
		if lines[saying(p)] == nil {
			first = append(first, p)
		}
		lines[saying(p)] = append(lines[saying(p)], p.Line)
	}
	for i, p := range first {
		first[i].Message += alsoOn(slices.Compact(lines[saying(p)])[1:])
	}
	return first.Sorted()
}

func alsoOn(lines []int) string {
	const most = 10
	switch list := phrase.Few(lists.Map(lines, strconv.Itoa), most); len(lines) {
	case 0:
		return ""
	case 1:
		return " (also on line " + list + ")"
	default:
		return " (also on lines " + list + ")"
	}
}
