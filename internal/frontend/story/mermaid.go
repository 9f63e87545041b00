package story

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
)

// A box is one node in the picture of a plan. Boxes stand in document order, and a block's
// contents follow it, one level deeper.
type box struct {
	Name string
	// Kind is "call", "let", "return", "output", "block", or "part" for a block's else, next,
	// catch or finally.
	Kind   string
	Detail string
	Line   int
	Depth  int
	// Uses holds the indexes of the nodes whose values this one reads, and After those that it
	// only waits for.
	Uses  []int
	After []int
}

// graphOf gives the picture of a plan.
func graphOf(p *plan.Plan) graph {
	var g graph
	names := g.steps(p.Steps, 0, map[string]int{})
	if p.Output != "" {
		g = append(g, box{Name: "output", Kind: "output", Detail: detail(p.Output), Uses: names.read(p.Output)})
	}
	return g
}

type graph []box

// A scope gives the node of each step that can be named.
type scope map[string]int

func (g *graph) steps(steps []plan.Step, depth int, outer scope) scope {
	names := maps.Clone(outer)
	fence := -1
	for i := range steps {
		step := &steps[i]
		kind, text := describe(step)
		node := box{Name: Line(step.ID), Kind: kind, Detail: detail(text), Line: step.Line, Depth: depth}
		node.Uses = names.read(append(templateExpressions(step.Args), step.If, step.Let, step.Return, step.Each, step.While)...)
		for _, id := range step.After {
			if at, ok := names[id]; ok && !slices.Contains(node.Uses, at) {
				node.After = append(node.After, at)
			}
		}
		if fence > slices.Max(slices.Concat(node.Uses, node.After, []int{-1})) {
			node.After = append(node.After, fence)
		}
		names[step.ID] = len(*g)
		if step.Updates || step.Return != "" {
			fence = len(*g)
		}
		*g = append(*g, node)
		g.block(step, depth+1, names)
	}
	return names
}

func (g *graph) block(step *plan.Step, depth int, names scope) {
	if step.Steps == nil {
		return
	}
	g.steps(step.Steps, depth, names)
	for _, part := range []struct {
		name  string
		steps []plan.Step
	}{{"else", step.Else}, {"next", step.Next}, {"catch", step.Catch}, {"finally", step.Finally}} {
		if len(part.steps) > 0 {
			*g = append(*g, box{Name: part.name, Kind: "part", Depth: depth})
			g.steps(part.steps, depth+1, names)
		}
	}
}

func describe(step *plan.Step) (kind, text string) {
	switch {
	case step.Call != "":
		kind, text = "call", step.Call
	case step.Let != "":
		kind, text = "let", step.Let
	case step.Throw:
		kind, text = "return", "throw "+step.Return
	case step.Return != "":
		kind, text = "return", "return "+step.Return
	case step.Params != nil:
		kind, text = "block", fmt.Sprintf("function(%s), at most %d times", strings.Join(step.Params, ", "), step.Max)
		if step.Depth > 0 {
			text += fmt.Sprintf(" and %d deep", step.Depth)
		}
	case step.Each+step.While == "" && (step.Catch != nil || step.Finally != nil):
		kind, text = "block", "try"
	default:
		kind = "block"
	}
	if step.Each != "" {
		text += fmt.Sprintf(" for each %s of %s, at most %d", cmp.Or(step.As, "item"), clip.Text(step.Each, 30), step.Max)
	}
	if step.Each != "" && step.InTurn {
		text += ", one at a time"
	}
	if step.While != "" {
		text += fmt.Sprintf(" while %s, at most %d", clip.Text(step.While, 30), step.Max)
	}
	if step.If != "" {
		text += " if " + step.If
	}
	return kind, text
}

func detail(text string) string { return Line(clip.Text(strings.TrimSpace(text), 100)) }

// Mermaid gives a plan as a Mermaid flowchart. A dotted arrow is a wait that carries no value.
func Mermaid(p *plan.Plan) string {
	nodes := graphOf(p)
	var boxes, arrows strings.Builder
	for i, node := range nodes {
		open, shut := `["`, `"]`
		next := 0
		if i+1 < len(nodes) {
			next = nodes[i+1].Depth
		}
		boxes.WriteString(strings.Repeat("  ", node.Depth+1))
		switch {
		case next > node.Depth:
			boxes.WriteString("subgraph ")
		case node.Kind == "call":
			open, shut = `[["`, `"]]`
		case node.Kind == "return" || node.Kind == "output":
			open, shut = `(["`, `"])`
		}
		fmt.Fprintf(&boxes, "n%d%s%s%s\n", i, open, mermaidLabel(node), shut)
		for depth := node.Depth; depth > next; depth-- {
			boxes.WriteString(strings.Repeat("  ", depth) + "end\n")
		}
		for _, from := range node.Uses {
			fmt.Fprintf(&arrows, "  n%d --> n%d\n", from, i)
		}
		for _, from := range node.After {
			fmt.Fprintf(&arrows, "  n%d -.-> n%d\n", from, i)
		}
	}
	return "flowchart TD\n" + boxes.String() + arrows.String()
}

// mermaidLabel writes as an entity each character that Mermaid could read as syntax, HTML or Markdown.
func mermaidLabel(node box) string {
	text := node.Name
	if node.Detail != "" {
		text += ": " + node.Detail
	}
	var label strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:()[]{}=+-/?!'|_…", r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}

// read gives the nodes that the expressions name. It needs neither the tools nor a valid plan.
func (s scope) read(expressions ...string) (nodes []int) {
	for _, expression := range expressions {
		for _, v := range tree.Standalone(expression).Reads {
			if at, ok := s[strings.TrimPrefix(v.Name, tree.ErrorsName+".")]; ok {
				nodes = append(nodes, at)
			}
		}
	}
	return lists.Union(nodes)
}

// templateExpressions gives the expressions in a call's arguments.
func templateExpressions(args json.RawMessage) (expressions []string) {
	for v := range jsontree.Read(args).All() {
		if text, isExpression := tree.Embedded(v.Str()); isExpression {
			expressions = append(expressions, text)
		}
	}
	return expressions
}
