// Package graph is a valid plan in the form that runs: expressions loaded, names resolved, and
// edges worked out. Package plan builds it and package sched reads it; nothing changes it after, but that
// whoever loads it sets what is known of its script before handing it on.
package graph

import (
	"cmp"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// Of gives the graph of a *plan.Valid, which embeds it without showing it in its API.
func Of(valid interface{ graph() *Plan }) *Plan { return valid.graph() }

// A Holder gives the type that embeds it a graph for [Of].
type Holder struct{ plan *Plan }

// Hold gives a holder of p.
func Hold(p *Plan) Holder { return Holder{p} }

func (h Holder) graph() *Plan { return h.plan }

// A Plan is a whole loaded plan.
type Plan struct {
	// Scope is around Root. It holds Input and the session variables that the plan reads.
	Scope     *tree.Scope
	Input     *tree.Var
	Variables []*tree.Var
	Root      *Block
	// Steps lists every step, and Calls every call step, in document order.
	Steps, Calls []*Step
	// Bindings counts those of all its expressions.
	Bindings int
	// Updates reports whether any step may update.
	Updates bool
	Source
}

// A Source is what is known of the script that a plan was compiled from.
type Source struct {
	// Script is its text, if that is known. A plan that was read from a record has only that and its Words.
	Script    string
	Words     func() []Word
	Functions func() Functions
	// DataLocales lists the lines of that script on which a locale comes from data.
	DataLocales []int
	// Resets lists its vars that have the name of a session variable, and are used above or in their declaration.
	Resets []Word
}

// Owner gives the step that declares v: as its value or error, or as an element, index, parameter or caught
// error of its block. It is nil for any other variable.
func (p *Plan) Owner(v *tree.Var) *Step {
	if v.Owner == 0 {
		return nil
	}
	return p.Steps[v.Owner-1]
}

// ValueOf gives the expression with which a let step declares v, or nil.
func (p *Plan) ValueOf(v *tree.Var) tree.Node {
	if s := p.Owner(v); s != nil && s.Var == v && s.Verb == Let && s.Value != nil {
		return s.Value.Root
	}
	return nil
}

// A Block is a list of steps with a scope of its own.
type Block struct {
	Scope *tree.Scope
	Steps []*Step
	// Output is the block's value. Nil means undefined.
	Output *eval.Expr
}

// A Verb is what a step does.
type Verb uint8

// The verbs. Group is a step that holds steps, and Routine one whose value runs them when applied.
const (
	Call Verb = iota
	Let
	Return
	Group
	Routine
)

// A Step mirrors plan.Step. An expression or block that the step lacks is nil.
type Step struct {
	ID string
	// Path is the ids of the blocks around the step and its own, joined by dots. A part of a block
	// other than its steps adds its name: "s1:catch.s2".
	Path         string
	Line, Column int
	Verb         Verb
	// Parent is the step whose block holds this one, or nil. Place is its index in that block.
	Parent *Step
	Place  int
	// Var holds the step's value, and Errors its skipped failure.
	Var, Errors *tree.Var

	// Needs counts the steps of the same block to wait for. Unblocks lists, by index, those that
	// wait for this one.
	Needs    int
	Unblocks []int
	Fence    bool
	Updates  bool

	If *eval.Expr
	// Value is the expression of a let or a return.
	Value *eval.Expr

	// From is the block that a return leaves, or nil for the run.
	From         *Step
	Break, Throw bool

	// Tool is the tool's own name, and RawArgs the arguments as the plan has them.
	Tool         string
	RawArgs      []byte
	Args, Reason *Template
	Suspend      bool
	Skip         bool
	// Raw asks for the whole answer.
	Raw bool
	// InputSchema gives the tool's schema. It is nil if there is none.
	InputSchema func() *jsontree.Value
	// Job marks a top-level call that is not awaited and whose handle nothing reads.
	Job bool

	Each, While *eval.Expr
	InTurn      bool
	Max         int
	// Depth bounds the recursion of a routine, or is 0.
	Depth int
	// Pass is the scope of one pass of a loop or one run of a routine, with the variables below.
	Pass       *tree.Scope
	As, Index  *tree.Var
	Params     []*tree.Var
	This, Rest *tree.Var
	Carry      []Carry

	// Detached is await: false. Wait is the plan's word, or empty.
	Detached bool
	Wait     string

	Body, Else, Next, Catch, Finally *Block
	// Caught is in the scope of Catch.
	Caught *tree.Var
}

// A Carry pairs a variable with the copy that each pass of a loop has.
type Carry struct{ Outer, Copy *tree.Var }

// IsChoice reports whether the call s is made only if a variable names its tool, as the compiler
// writes each tool that data may choose.
func (s *Step) IsChoice() bool {
	return s.If != nil && tree.Chooses(s.If.Root, s.Tool)
}

// IsEntry reports whether s, which may be nil, is the call that starts the copy of a script tool. It answers with its arguments.
func (s *Step) IsEntry() bool {
	return s != nil && s.Verb == Call && s.Parent != nil && s.Place == 0 && tree.IsEntryName(s.ID)
}

// Entry gives that call if s, which may be nil, is such a copy. Otherwise it gives nil.
func (s *Step) Entry() *Step {
	if s == nil || s.Body == nil || len(s.Body.Steps) == 0 || !s.Body.Steps[0].IsEntry() {
		return nil
	}
	return s.Body.Steps[0]
}

// Blocks lists the step's blocks in document order.
func (s *Step) Blocks() (blocks []*Block) {
	for _, block := range [...]*Block{s.Body, s.Else, s.Next, s.Catch, s.Finally} {
		if block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Exprs lists the expressions of s, which may be nil, in the order in which a script has them. It leaves out those of its blocks.
func (s *Step) Exprs() []*eval.Expr {
	if s == nil {
		return nil
	}
	all := slices.Concat([]*eval.Expr{s.If, s.Each, s.While, s.Value}, s.Args.Exprs(), s.Reason.Exprs())
	return slices.DeleteFunc(all, func(x *eval.Expr) bool { return x == nil })
}

// Find looks through every expression in b, at any depth, until a node passes test. It gives the innermost step
// around that node, which is nil for the block's own output.
func (b *Block) Find(test func(tree.Node) bool) (at *Step, found bool) {
	has := func(x *eval.Expr) bool { return x != nil && tree.Contains(x.Root, test) }
	for _, s := range b.Steps {
		if slices.ContainsFunc(s.Exprs(), has) {
			return s, true
		}
		for _, inner := range s.Blocks() {
			if at, found := inner.Find(test); found {
				return cmp.Or(at, s), true
			}
		}
	}
	return nil, has(b.Output)
}

// InputFields lists the names that the plan reads of its input, itself or through a variable that is given it.
func (p *Plan) InputFields() (names []string) {
	aliases := map[*tree.Binding]bool{}
	var isInput func(tree.Node) bool
	isInput = func(n tree.Node) bool {
		switch n := n.(type) {
		case *tree.Binary: // as in input ?? {}
			return n.Op.ShortCircuits() && n.Op != tree.And && isInput(n.Left)
		case *tree.Variable:
			return n.Var == p.Input || isInput(p.ValueOf(n.Var))
		case *tree.Local:
			return aliases[n.Binding]
		}
		return false
	}
	p.Root.Find(func(n tree.Node) bool {
		if let, ok := n.(*tree.Let); ok && isInput(let.Value) {
			aliases[let.Binding] = true
		}
		if read, ok := n.(*tree.Member); ok && read.Computed == nil && isInput(read.Object) && js.ObjectKind.Methods[read.Name] == nil {
			names = append(names, read.Name)
		}
		return false
	})
	return names
}

// A Template is JSON in which some strings are expressions.
type Template struct {
	// Expr is set for an expression.
	Expr *eval.Expr
	// Items is not nil for a list, or for an object, which has a Shape too.
	Items []*Template
	Shape *js.Shape
	// Constant is the value otherwise: text, a number, a boolean or null.
	Constant js.Value
}

// Around gives the innermost step that passes test among s, which may be nil, and those that it is in. It is nil if none does.
func (s *Step) Around(test func(*Step) bool) *Step {
	for s != nil && !test(s) {
		s = s.Parent
	}
	return s
}

// Within reports whether [Step.Around] finds one.
func (s *Step) Within(test func(*Step) bool) bool { return s.Around(test) != nil }

// IsPartOf reports whether s, which may be nil, is outer or is at any depth in it.
func (s *Step) IsPartOf(outer *Step) bool { return s.Within(func(s *Step) bool { return s == outer }) }

// Exprs lists the expressions in t, which may be nil.
func (t *Template) Exprs() (exprs []*eval.Expr) {
	if t == nil {
		return nil
	}
	if t.Expr != nil {
		return []*eval.Expr{t.Expr}
	}
	for _, item := range t.Items {
		exprs = append(exprs, item.Exprs()...)
	}
	return exprs
}
