package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// A plan keeps the lines of its script, and the columns only of its steps. So a finding's column is
// worked out once there is a finding, by looking for its word among those of the script.

// A place is a node of an expression, a key of a step's arguments or, with neither, the step itself.
type place struct {
	context
	node tree.Node
	key  string
}

// at gives the place of a node in the expression that is being walked.
func (c *checker) at(n tree.Node) place { return place{context: c.here, node: n} }

func (p place) line() int {
	switch {
	case p.node != nil:
		return max(p.node.Position().Line, 1)
	case p.step != nil:
		return max(p.step.Line, 1)
	}
	return 1
}

// mostLinesBelow is how far below its line a word may stand. A plan puts a plain operand on the line of its step.
const mostLinesBelow = 40

// hasScript reports whether the script's words are at hand, and reads them if so.
func (c *checker) hasScript() bool {
	if c.words == nil && c.plan.Words != nil {
		c.script, c.words, c.indents = c.plan.Words(), map[string][]graph.Word{}, map[int]int{}
		for _, w := range c.script {
			c.words[w.Text], c.indents[w.Line] = append(c.words[w.Text], w), cmp.Or(c.indents[w.Line], w.Column)
		}
	}
	return len(c.words) > 0
}

func (c *checker) wordsLike(text string) []graph.Word {
	c.hasScript()
	return c.words[text]
}

// mentions reports whether the script has any of the words.
func (c *checker) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return c.wordsLike(word) != nil })
}

// wordOf gives the word that stands for n in a script. Its Text is empty if there is none.
func (c *checker) wordOf(n tree.Node) graph.Word {
	switch n := n.(type) {
	case *tree.Variable, *tree.Local:
		return graph.Word{Text: c.spell(n)}
	case *tree.Global:
		return graph.Word{Text: n.Name}
	case *tree.Literal:
		if text, ok := textOf(n); ok {
			return graph.Word{Text: text}
		}
		return graph.Word{Text: tree.Describe(n)}
	case *tree.Member:
		if n.Computed != nil {
			return c.wordOf(n.Object)
		}
		w := graph.Word{Text: n.Name, Dotted: true}
		switch owner := n.Object.(type) {
		case *tree.Variable, *tree.Local, *tree.Global:
			w.Owner = c.wordOf(owner).Text
		case *tree.Member:
			w.Owner = owner.Name
		}
		return w
	case *tree.MethodCall:
		return c.wordOf(n.Method)
	case *tree.Object:
		if len(n.Properties) > 0 && n.Properties[0].Computed == nil {
			return graph.Word{Text: n.Properties[0].Name}
		}
	case nil:
		return graph.Word{}
	}
	for _, part := range tree.Children(n) { // A list, an operation or the like has that of its first part.
		if w := c.wordOf(part); w.Text != "" {
			return w
		}
	}
	return graph.Word{}
}

// locate gives the line and the column of a place.
func (c *checker) locate(p place) (line, column int) {
	// A variable that the compiler made up stands for the step that it names.
	if v, ok := p.node.(*tree.Variable); ok && p.key == "" && c.spell(v) == "" {
		if s := c.plan.Owner(v.Origin); s != nil && s.Line == p.line() {
			p = place{context: context{step: s}}
		}
	}
	line, column = p.line(), 1
	if p.step != nil && p.step.Line == line {
		column = max(p.step.Column, 1)
	} else if c.hasScript() {
		column = max(c.indents[line], 1)
	}
	want := graph.Word{Text: p.key}
	if p.key == "" && p.node != nil {
		want = c.wordOf(p.node)
	}
	words := c.wordsLike(want.Text)
	first, _ := slices.BinarySearchFunc(words, line, func(w graph.Word, line int) int { return w.Line - line })
	words = words[first:]
	if want.Text == "" || len(words) == 0 || words[0].Line > line+mostLinesBelow || p.key == "" && c.stepStartsIn(line+1, words[0].Line) {
		return line, column
	}
	if end := slices.IndexFunc(words, func(w graph.Word) bool { return w.Line > words[0].Line }); end > 0 {
		words = words[:end]
	}
	// Each of these narrows the choice, unless it would leave none: a field that is destructured has no dot.
	for _, fits := range []func(graph.Word) bool{
		func(w graph.Word) bool { return w.Dotted == want.Dotted },
		func(w graph.Word) bool { return want.Owner == "" || w.Owner == want.Owner },
		func(w graph.Word) bool { return w.Line > line || w.Column >= column },
	} {
		if slices.ContainsFunc(words, fits) {
			words = slices.DeleteFunc(slices.Clone(words), func(w graph.Word) bool { return !fits(w) })
		}
	}
	i := 0
	if len(words) > 1 && p.key == "" && p.expr != nil {
		i = min(c.ordinal(p, want), len(words)-1)
	}
	return words[i].Line, words[i].Column
}

// nameColumn gives that of the name which a step declares, or the step's own if that is on another line.
func (c *checker) nameColumn(s *graph.Step) int {
	for _, w := range slices.Backward(c.wordsLike(tree.ScriptName(s.ID))) {
		if w.Line == s.Line && w.Column < s.Column {
			return w.Column
		}
	}
	return max(s.Column, 1)
}

// stepStartsIn reports whether a step starts on one of the lines. A word there belongs to another statement,
// as when a helper's copy has its caller's variable in place of the parameter.
func (c *checker) stepStartsIn(first, last int) bool {
	if first > last {
		return false
	}
	for _, s := range c.plan.Steps {
		if first <= s.Line && s.Line <= last {
			return true
		}
	}
	return false
}

// ordinal counts the times that a step has a word on the same line, before the place.
func (c *checker) ordinal(p place, want graph.Word) (count int) {
	const mostNodes = 5000
	at, left, before := p.node.Position(), mostNodes, false
	var visit func(n tree.Node)
	visit = func(n tree.Node) {
		if left--; left < 0 {
			return
		}
		counts := false
		switch n := n.(type) {
		case *tree.Function: // Its parameters are words too.
			for _, param := range n.Params {
				visit(&tree.Local{Pos: n.Pos, Binding: param})
			}
		case *tree.Variable, *tree.Local, *tree.Literal:
			counts = true
		case *tree.Member:
			counts = n.Computed == nil
		}
		if pos := n.Position(); counts && pos.Line == at.Line && (before || pos.Offset < at.Offset) {
			if w := c.wordOf(n); w.Text == want.Text && w.Dotted == want.Dotted && (want.Owner == "" || w.Owner == want.Owner) {
				count++
			}
		}
		for _, child := range tree.Children(n) {
			visit(child)
		}
	}
	for _, x := range p.step.Exprs() {
		if &x.Expr == p.expr {
			break
		}
		before = true
		visit(x.Root)
	}
	before = false
	visit(p.expr.Root)
	return count
}

// areCopies reports whether two steps, which may be nil, come from one place in a helper.
func areCopies(a, b *graph.Step) bool {
	return a != nil && b != nil && a != b && a.Line == b.Line && a.Column == b.Column && a.Verb == b.Verb && a.Tool == b.Tool
}

// foundInAnotherCopy reports whether the field that a place lacks is there for another call of the same helper.
func (c *checker) foundInAnotherCopy(p place) bool {
	m, ok := p.node.(*tree.Member)
	return ok && slices.ContainsFunc(c.found, func(other place) bool {
		read := other.node.(*tree.Member)
		return read.Line == m.Line && read.Name == m.Name && areCopies(other.step, p.step)
	})
}

// readsOneOf reports whether the script reads a field of an answer with which one of the paths ends.
func (c *checker) readsOneOf(paths []string) bool {
	return slices.ContainsFunc(c.found, func(p place) bool {
		read := access(p.node.(*tree.Member).Name)
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, read) })
	})
}

// isInEveryCopy reports whether each call of a helper draws the report. If only some do, the helper may
// well tell its inputs apart, in a way that the checker does not follow.
func (c *checker) isInEveryCopy(r report) bool {
	at := r.at.step
	if r.promise != nil || !r.at.conditional {
		return true
	}
	for _, s := range c.plan.Steps {
		if areCopies(s, at) && !slices.ContainsFunc(c.reports, func(other report) bool { return other.at.step == s && other.Code == r.Code }) {
			return false
		}
	}
	return true
}
