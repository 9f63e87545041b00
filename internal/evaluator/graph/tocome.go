package graph

import "slices"

// ToCome gives the paths of the call steps that a paused run may still make. waiting holds the paths of
// its open calls, and issued those that it has ever made. Where the plan's shape does not tell, a step
// is taken to come.
func (p *Plan) ToCome(waiting []string, issued map[string]bool) map[string]bool {
	toCome := map[string]bool{}
	for _, path := range waiting {
		var from *Step // nil for a timer or a join, which is no call step
		if i := slices.IndexFunc(p.Calls, func(s *Step) bool { return s.Path == path }); i >= 0 {
			from = p.Calls[i]
		}
		toCome[path] = true
		after, sure := p.after(from)
		for _, s := range p.Calls {
			spent := issued[s.Path] && !s.Within(func(outer *Step) bool { return outer.isLoop() || outer.Verb == Routine })
			// A routine runs whenever something applies it.
			if !spent && (!sure || s.Within(func(outer *Step) bool { return after[outer] || outer.Verb == Routine })) {
				toCome[s.Path] = true
			}
		}
	}
	return toCome
}

func (s *Step) isLoop() bool { return s.Each != nil || s.While != nil }

// after gives the steps that may start once a call has settled. It is not sure if the call's promise may
// be awaited anywhere.
func (p *Plan) after(call *Step) (after map[*Step]bool, sure bool) {
	after = map[*Step]bool{}
	for s := call; s != nil; s = s.Parent {
		blocks := []*Block{p.Root}
		if outer := s.Parent; outer != nil {
			blocks = outer.Blocks()
			after[outer] = outer.While != nil || outer.InTurn // there may be another pass
		}
		at := slices.IndexFunc(blocks, func(b *Block) bool { return slices.Contains(b.Steps, s) })
		if at < 0 || s.Detached || s.Verb == Routine {
			return nil, false
		}
		blocks[at].markAfter(s, after)
		for _, later := range blocks[at+1:] {
			for i := 0; later != s.Parent.Else && i < len(later.Steps); i++ {
				after[later.Steps[i]] = true
			}
		}
	}
	return after, call != nil
}

// markAfter marks the steps of the block that wait for s, directly or not.
func (b *Block) markAfter(s *Step, after map[*Step]bool) {
	for _, i := range s.Unblocks {
		if next := b.Steps[i]; !after[next] {
			after[next] = true
			b.markAfter(next, after)
		}
	}
}
