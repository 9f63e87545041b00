package plan

import (
	"fmt"

	"github.com/callplan/callplan/internal/evaluator/graph"
)

// LatestVersion is the newest version of the plan format. A plan needs it only for [Step.Raw] and [Step.Depth].
const LatestVersion = 2

// LowestVersion gives the lowest version that can hold the plan. A plan that states it is refused
// only by the programs that would misread it.
func (p *Plan) LowestVersion() int {
	if needsLatest(p.Steps) {
		return LatestVersion
	}
	return Version
}

func needsLatest(steps []Step) bool {
	for i := range steps {
		if s := &steps[i]; s.Raw || s.Depth != 0 ||
			needsLatest(s.Steps) || needsLatest(s.Else) || needsLatest(s.Next) || needsLatest(s.Catch) || needsLatest(s.Finally) {
			return true
		}
	}
	return false
}

func (b *builder) checkVersion(p *Plan, at *graph.Step) {
	if b.version = p.Version; p.Version < Version || p.Version > LatestVersion {
		b.report(at, "plan-version", fmt.Sprintf(`write "version": %d`, Version),
			"the plan has version %d, and this program runs versions %d to %d", p.Version, Version, LatestVersion)
	}
}

// checkRaw reports a step that asks for a whole answer where there can be none.
func (b *builder) checkRaw(from *Step, s *graph.Step) {
	switch {
	case !from.Raw:
	case b.version == Version:
		b.report(s, "plan-version", fmt.Sprintf(`write "version": %d`, LatestVersion), `step %q has "raw", which version %d lacks`, s.ID, Version)
	case from.Call == Sleep || from.Call == Event:
		b.report(s, "bad-step", "it goes with a call to a tool", `step %q cannot have "raw"`, s.ID)
	}
}

// checkDepth reports a depth that the plan cannot have.
func (b *builder) checkDepth(from *Step, s *graph.Step) {
	switch s.Depth = from.Depth; {
	case from.Depth < 0:
		b.report(s, "bad-step", "write 1 or more, or leave it out", "step %q has depth %d", s.ID, from.Depth)
	case from.Depth > 0 && b.version == Version:
		b.report(s, "plan-version", fmt.Sprintf(`write "version": %d`, LatestVersion), `step %q has "depth", which version %d lacks`, s.ID, Version)
	}
}
