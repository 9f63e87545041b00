package lang

import (
	"slices"

	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/plan"
)

// A lowerer turns the nodes that call or wait into steps, and has the printer write the rest.
type lowerer struct {
	printer
	list *stepList
	// blocks gives the id of the block that each open target became. The script's own is "".
	blocks map[*target]string
	// inlining holds the functions being inlined, innermost last.
	inlining []*function
	// callMax is the max that a call's options set for the loop around it.
	callMax int
	// waits counts the steps that wait.
	steps, waits, fuel int

	// recursive remembers the verdicts of [lowerer.recurs], and generators holds the recursive ones being written.
	recursive  map[*binding]bool
	generators []*static

	// root is the script, and uses its index once a computed tool needs one.
	root *node
	uses *uses
	// groups remembers the members of groups of tools.
	groups map[string][]member
	// prelude holds the tools and groups that are values, and values their ids.
	prelude stepList
	values  map[string]string
	// held lists the routines of those tools.
	held []heldTool
	// dispatched counts the steps that call a chosen tool, and skipping is for the next [slot.skipping].
	dispatched int
	skipping   []string
}

// A stepList is a list of steps being written.
type stepList struct {
	steps []*plan.Step
	// awaited is the last step that waits, unless a fence came after it, and wait is its number.
	awaited string
	wait    int
}

// values gives the finished list, which is never nil.
func (list *stepList) values() []plan.Step {
	steps := make([]plan.Step, len(list.steps))
	for i, s := range list.steps {
		steps[i] = *s
	}
	return steps
}

// The work of lowering is bounded, because inlining can double it again and again.
// Looking at a node costs 1.
const (
	maxFuel  = 20_000_000
	byteCost = 32
)

func newLowerer(c *compilation) *lowerer {
	l := &lowerer{list: &stepList{}, blocks: map[*target]string{}, fuel: maxFuel}
	l.compilation = c
	l.labels, l.impure = map[jumpTo]string{}, map[*binding]bool{}
	return l
}

// lower gives the plan of a script.
func lower(c *compilation, script *node) *plan.Plan {
	l := newLowerer(c)
	l.root, l.blocks[script.function.exit] = script, ""
	l.push(script.scope)
	p := &plan.Plan{Version: plan.Version, Intent: c.script.Intent, Output: "undefined"}
	l.body(script.kids[0], script.function, func(value *node) {
		p.OutputLine = l.lineOf(value.start())
		// Only a step can be marked as one that updates.
		if p.Output = l.print(value, p.OutputLine); l.updates(value) || l.loose {
			p.Output = l.print(l.save(value), p.OutputLine)
		}
	})
	if l.held != nil && l.mayPassOptions {
		l.takeOptions()
	}
	if l.values != nil {
		l.list.steps = append(l.prelude.steps, l.list.steps...)
	}
	if p.Steps = l.list.values(); l.loose {
		markUpdates(p.Steps)
	}
	if n := len(p.Steps); n > 0 && p.OutputLine == p.Steps[n-1].Line+1 {
		p.OutputLine = 0
	}
	p.Version = p.LowestVersion()
	return p
}

func lowerExpression(c *compilation, n *node) string {
	l := newLowerer(c)
	if l.acts(n) {
		c.refuse(n.at, codeUnsupported, "make the call a step of its own", "an expression cannot call a tool or wait")
		return ""
	}
	return l.print(n, 1)
}

func markUpdates(steps []plan.Step) {
	for i := range steps {
		s := &steps[i]
		s.Updates, s.After = true, nil
		for _, part := range [][]plan.Step{s.Steps, s.Else, s.Next, s.Catch, s.Finally} {
			markUpdates(part)
		}
	}
}

func (l *lowerer) spend(at file.Idx, fuel int) {
	if l.fuel -= fuel; l.fuel < 0 || l.steps > plan.MaxSteps {
		l.refuse(at, codeTooLarge, "call each helper from fewer places, or from a loop", "the script makes too large a plan once its helpers are inlined")
		panic(abandoned{})
	}
}

// A draft is a step being written.
type draft struct {
	plan.Step
	l  *lowerer
	at file.Idx
	// reads is where this step's names start among those that the printer has written.
	reads int
}

// begin starts a step for the node n. With an empty id, it gets a name of its own.
func (l *lowerer) begin(n *node, id string) *draft {
	if id == "" {
		id = l.temporary()
	}
	d := l.drafts.One()
	d.ID, d.l, d.at, d.reads = id, l, n.start().at, len(l.reads)
	d.Line, d.Column = l.script.Position(d.at)
	return d
}

// expression prints one of the step's expressions.
func (d *draft) expression(n *node) string {
	text := d.l.print(n, d.Line)
	d.l.spend(d.at, byteCost*len(text))
	// A function does nothing until it is called.
	d.Updates = n.kind != kindFunction && d.l.updates(n) || d.Updates
	return text
}

// emit adds the step behind the last one that waits, and gives its name.
func (d *draft) emit() *node {
	l, list := d.l, d.l.list
	l.steps++
	l.spend(d.at, 1)
	switch {
	case d.Updates || d.Return != "":
		list.awaited = ""
	case list.awaited == "":
	case !slices.ContainsFunc(l.reads[d.reads:], func(name string) bool { return l.behind.Find(name) == list.wait }):
		d.After = []string{list.awaited}
		fallthrough
	default:
		l.behind.Push(d.ID, list.wait)
	}
	if !d.Updates && (d.Wait != "" || (d.Call != "" || d.Steps != nil) && d.Await == nil && d.Params == nil) {
		l.waits++
		list.awaited, list.wait = d.ID, l.waits
		l.behind.Push(d.ID, list.wait)
	}
	list.steps = l.stepLists.Append(list.steps, &d.Step)
	name := l.nodes.One()
	name.kind, name.at, name.text, name.fixed = kindName, d.at, d.ID, true
	return name
}

// let adds a step that evaluates value.
func (l *lowerer) let(id string, value *node) *node {
	d := l.begin(value, id)
	d.Let = d.expression(value)
	return d.emit()
}

// nested gives the steps that write adds, as a list of their own.
func (l *lowerer) nested(write func()) []plan.Step {
	outer, claimed := l.list, l.claimed.Len()
	l.list = &stepList{}
	write()
	steps := l.list.values()
	l.list = outer
	l.claimed.Truncate(claimed)
	return steps
}

// emitIf adds a block that runs under a condition. A block of one plain step becomes that step.
func (d *draft) emitIf() *node {
	if len(d.Steps) != 1 || d.Else != nil {
		return d.emit()
	}
	only := d.Steps[0]
	if only.If != "" || only.Steps != nil || only.Await != nil || only.Line != d.Line || !tree.IsGenerated(only.ID) ||
		d.Output != "" && d.Output != only.ID {
		return d.emit()
	}
	only.ID, only.If, only.Updates = d.ID, d.If, only.Updates || d.Updates
	d.Step = only
	return d.emit()
}
