package lang

import (
	"sync"

	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/plan"
)

// An arena is the memory that one compilation works in. Nothing in a plan points into it, so the
// next compilation can use it again, which spares the garbage collector most of its work.
type arena struct {
	nodes     lists.Slab[node]
	lists     lists.Slab[*node]
	scopes    lists.Slab[scope]
	variables lists.Slab[binding]
	declared  lists.Slab[*binding]
	functions lists.Slab[function]
	envs      lists.Slab[env]
	slots     lists.Slab[slot]
	drafts    lists.Slab[draft]
	statics   lists.Slab[static]
	paths     lists.Slab[string]
	stepLists lists.Slab[*plan.Step]

	// taken holds the names that the plan takes from outside, and claimed those of the variables in sight.
	taken, claimed lists.Names[bool]
	// behind gives, for a step, the number of the wait that it is, or that it cannot start before.
	behind lists.Names[int]
	// out is the expression being printed, and reads lists the names printed so far.
	out   []byte
	reads []string
	// members lists the names after a dot, to place problems that validation finds in them.
	members []*node
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// maxKept bounds the items of one kind that an arena keeps between compilations.
const maxKept = 1024

// free gives the arena back. The caller must not use it, or any node from it, afterwards.
func (a *arena) free() {
	if max(len(a.reads), len(a.members), cap(a.out)/64) > maxKept {
		return
	}
	for _, s := range [...]interface{ Reset() }{
		&a.nodes, &a.lists, &a.scopes, &a.variables, &a.declared, &a.functions,
		&a.envs, &a.slots, &a.drafts, &a.stepLists, &a.statics, &a.paths,
	} {
		s.Reset()
	}
	a.taken.Truncate(0)
	a.claimed.Truncate(0)
	a.behind.Truncate(0)
	a.reads, a.members = lists.Emptied(a.reads), lists.Emptied(a.members)
	arenas.Put(a)
}

// reserve keeps every variable from hiding a name that the plan takes from outside.
func (a *arena) reserve(name string) {
	if !a.taken.Find(name) {
		a.taken.Push(name, true)
	}
}

// The resolver makes nearly all nodes, so it has its own branch, form, text and literal, which take
// them from the arena. Otherwise they are the functions of the same names.

func (r *resolver) branch(k kind, at file.Idx, text string, kids ...*node) *node {
	n := r.nodes.One()
	n.kind, n.at, n.text = k, at, text
	if len(kids) > 0 {
		n.kids = r.lists.Take(len(kids))
		copy(n.kids, kids)
	}
	return n
}

func (r *resolver) form(at file.Idx, name string, args ...*node) *node {
	return r.branch(kindForm, at, name, args...)
}

func (r *resolver) text(at file.Idx, value string) *node { return r.branch(kindText, at, value) }

func (r *resolver) literal(at file.Idx, text string) *node { return r.branch(kindLiteral, at, text) }
