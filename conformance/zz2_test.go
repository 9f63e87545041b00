package conformance

import (
	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/testkit/cases"
	"testing"
)

func TestZPasses(t *testing.T) {
	all := cases.Load(t, "everyday")
	e := learnedEngine(t, all)
	println("START")
	for _, c := range all {
		println("N", c.Name)
		e.Check(t.Context(), c.Script, callplan.Options{})
	}
}
