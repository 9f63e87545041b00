package lang

import (
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An env is one instance of a scope. A helper has one for each place where it is inlined.
type env struct {
	parent *env
	scope  *scope
	slots  []slot
}

// A slot is what one variable has become in the plan.
type slot struct {
	name string
	// alias, if set, stands for the variable, which then has no name.
	alias *node
	// static, if set, is the tool or helper that the variable is. It has no value at run time.
	static *static
	// skipping lists the calls of a tool that data chose, if it takes their answer and they skip a failure.
	skipping []string
	// declared is set once the plan gives it a value, and early if it was used before that.
	declared, early bool
}

func (e *env) find(b *binding) *slot {
	for ; e != nil; e = e.parent {
		if e.scope == b.scope {
			return &e.slots[b.index]
		}
	}
	return nil
}

// A namer gives variables names that hide no other name in sight, so that code can move.
type namer struct {
	*compilation
	env         *env
	temporaries int
}

func (n *namer) temporary() string {
	n.temporaries++
	return "s" + strconv.Itoa(n.temporaries)
}

// push starts an instance of s, and names its variables. Those of the compiler's own are named
// when they are first needed.
func (n *namer) push(s *scope) *env {
	n.enter(s)
	atTop := n.env.parent == nil || n.env.parent.parent == nil // the script's own scope, or that of its body
	for i, b := range s.bindings {
		n.env.slots[i].early = b.hoisted
		if b.constant && b.value != nil && b.value.isGlobal(b.name) {
			continue // const { URL } = require("url") needs no name, since the global has it.
		}
		if len(b.name) <= 100 && tree.IsIdentifier(b.name) && (atTop || !tree.IsEntryName(b.name)) {
			n.env.slots[i].name = n.claim(tree.PlanName(b.name))
		}
	}
	return n.env
}

// enter is [namer.push] with no variable named.
func (n *namer) enter(s *scope) {
	e := n.envs.One()
	e.parent, e.scope, e.slots, n.env = n.env, s, n.slots.Take(len(s.bindings)), e
}

func (n *namer) pop() { n.env = n.env.parent }

// claim gives a name that is in sight until n.claimed is truncated.
func (n *namer) claim(wanted string) string {
	name := wanted
	for i := 2; n.claimed.Find(name) || n.taken.Find(name); i++ {
		name = wanted + "_" + strconv.Itoa(i)
	}
	n.claimed.Push(name, true)
	return name
}

func (n *namer) nameOf(s *slot) string {
	if s.name == "" {
		s.name = n.temporary()
	}
	return s.name
}

// bind gives the name of b, which has its value from now on.
func (n *namer) bind(b *binding) string {
	s := n.env.find(b)
	s.declared = true
	return n.nameOf(s)
}
