package plan

import "github.com/callplan/callplan/internal/graph"

// checkTool resolves the tool of a call step.
func (b *builder) checkTool(s *graph.Step) {
	if s.Tool == Sleep || s.Tool == Event {
		return
	}
	found, ok := b.env.Tools.Lookup(s.Tool)
	if !ok {
		b.report(s, "unknown-tool", b.env.Tools.Hint(s.Tool), "there is no tool %q", s.Tool)
		return
	}
	s.Tool = found.Name
}
