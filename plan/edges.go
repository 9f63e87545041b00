package plan

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An openBlock is a block that is still being built.
type openBlock struct {
	*graph.Block
	// building is its last step, until that has all of its edges.
	owner, building *graph.Step
	source          []Step
	positions       map[string]int
	lastFence       int
}

// position gives the index of the step with that id, or -1.
func (o *openBlock) position(id string) int {
	if len(o.source) <= 16 {
		for i := range o.source {
			if o.source[i].ID == id {
				return i
			}
		}
		return -1
	}
	if o.positions == nil {
		o.positions = make(map[string]int, len(o.source))
		for i := range slices.Backward(o.source) {
			o.positions[o.source[i].ID] = i
		}
	}
	if i, ok := o.positions[id]; ok {
		return i
	}
	return -1
}

// need makes the step that o is building wait for the one at index i.
func (b *builder) need(o *openBlock, i int) {
	if s := o.building; s != nil && 0 <= i && i < s.Place {
		earlier := o.Steps[i]
		if n := len(earlier.Unblocks); n == 0 || earlier.Unblocks[n-1] != s.Place {
			earlier.Unblocks = b.edges.Append(earlier.Unblocks, s.Place)
			s.Needs++
		}
	}
}

// connect gives the step that o is building its last edges: those of fences.
func (b *builder) connect(o *openBlock) {
	b.need(o, o.lastFence)
	if s := o.building; s.Fence {
		for i := o.lastFence + 1; i < s.Place; i++ {
			b.need(o, i)
		}
		o.lastFence = s.Place
	}
	o.building = nil
}

// depend makes the step being built, or the block around it, wait for the step that declares v.
func (b *builder) depend(v *tree.Var) {
	owner := b.graph.Owner(v)
	if owner == nil || v != owner.Var && v != owner.Errors {
		return
	}
	for i := range slices.Backward(b.open) {
		if open := &b.open[i]; open.owner == owner.Parent {
			b.need(open, owner.Place)
			return
		}
	}
}

// after adds the edge that a step lists by id.
func (b *builder) after(s *graph.Step, id string) {
	for depth := range slices.Backward(b.open) {
		open := &b.open[depth]
		switch i := open.position(id); {
		case i >= open.building.Place:
			b.report(s, tree.CodeForwardReference, "move that step above this one", "step %q comes after %q, which is not an earlier step", s.ID, id)
			return
		case i >= 0:
			b.need(open, i)
			return
		}
	}
	var earlier []string
	for _, step := range b.open[len(b.open)-1].Steps {
		earlier = append(earlier, step.ID)
	}
	b.report(s, tree.CodeUnknownName, tree.NameHint(id, earlier), "step %q comes after %q, and no step has that id", s.ID, id)
}

// fence makes a fence of the step being built and of the blocks around it, up to the inside of
// stop. A routine runs wherever it is applied, so it ends the climb.
func (b *builder) fence(stop *graph.Step) {
	for _, open := range slices.Backward(b.open) {
		open.building.Fence = true
		if open.owner == stop || open.owner.Verb == graph.Routine {
			return
		}
	}
}

// leave resolves the block that the return s leaves.
func (b *builder) leave(s *graph.Step, from string) {
	var crossed *graph.Step
	for s.From = s.Parent; s.From != nil && s.From.ID != from; s.From = s.From.Parent {
		if isLane(s.From) {
			crossed = s.From
		}
	}
	switch {
	case from != "" && s.From == nil:
		b.report(s, "bad-return", `name a block that this step is in, or leave "from" out to end the run`,
			"step %q returns from %q, which is not around it", s.ID, from)
	case crossed != nil && !s.Throw:
		b.report(s, "bad-return", `write "from": "`+crossed.ID+`", or throw`,
			"step %q cannot leave more than %q, which runs on its own", s.ID, crossed.ID)
	case s.Break && s.From != nil && s.From.While == nil && !s.From.InTurn:
		b.report(s, "bad-return", `leave "break" out`, "step %q breaks %q, which is not a loop that goes in turn", s.ID, from)
	}
	b.fence(s.From)
}

// isLane reports whether the block s goes on apart from the steps around it.
func isLane(s *graph.Step) bool {
	return s.Detached || s.Verb == graph.Routine || s.Each != nil && !s.InTurn
}
