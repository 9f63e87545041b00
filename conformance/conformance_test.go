// Package conformance runs the cases that README.md describes.
package conformance

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/testkit/cases"
	"github.com/callplan/callplan/plan"
)

// refused gives the problem codes of each recorded script that callplan does not accept.
func refused(t *testing.T) (codes map[string][]string) {
	data, err := os.ReadFile("refused.json")
	if err == nil {
		err = json.Unmarshal(data, &codes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return codes
}

func TestCases(t *testing.T) {
	listed := refused(t)
	for _, c := range cases.Load(t, append(slices.Clone(cases.Recorded), "wider", "services", "plans")...) {
		if codes, ok := listed[c.Name]; ok {
			c.Problems = codes
			delete(listed, c.Name)
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			check(t, c) // on the real clock: the timeout of regular expressions cannot live in a synctest bubble
		})
	}
	for name := range listed {
		t.Errorf("refused.json lists %s, which is no case", name)
	}
}

func newEngine(t *testing.T, c *cases.Case, readAhead bool) (*callplan.Engine, *cases.Stage) {
	stage := cases.NewStage(t, c)
	stage.Delay, stage.ReadsAhead = 2*time.Millisecond, readAhead
	engine, err := callplan.New(callplan.Config{Tools: stage.Tools, Zone: time.UTC, ReadAhead: readAhead})
	if err != nil {
		t.Fatal(err)
	}
	return engine, stage
}

func check(t *testing.T, c *cases.Case) {
	engine, _ := newEngine(t, c, false)
	valid, err := engine.Compile(t.Context(), c.Source(), callplan.Options{})
	if err != nil || c.Problems != nil {
		checkRefusal(t, c, err)
		return
	}
	for _, warning := range valid.Warnings() {
		if strings.HasPrefix(c.Name, "wider/") && warning.Code == "late-locale" { // Those take locales from data.
			continue
		}
		if warning.Sure || !strings.HasPrefix(c.Name, "values/") { // Those do odd things on purpose.
			t.Errorf("warns of a sound script: %v", warning)
		}
	}
	if most := valid.Analysis().MaxCalls; len(c.Calls) > most {
		t.Errorf("the analysis allows %d calls, and the case makes %d", most, len(c.Calls))
	}
	printed, err := valid.Plan().Encode()
	if err != nil {
		t.Fatal(err)
	}
	if again, err := plan.Decode(printed); err != nil || again.Digest() != valid.Plan().Digest() {
		t.Errorf("the printed plan reads back as another: %v\n%s", err, printed)
	}
	run(t, c, "as written", c.Source(), false)
	run(t, c, "as a printed plan", string(printed), false)
	run(t, c, "reading ahead", c.Source(), true)
}

func checkRefusal(t *testing.T, c *cases.Case, err error) {
	problems, _ := errors.AsType[plan.Problems](err)
	var codes []string
	for _, p := range problems {
		if codes = append(codes, p.Code); p.Line < 1 || p.Column < 1 || p.Hint == "" {
			t.Errorf("a problem has no place or no hint: %v", p)
		}
	}
	if slices.Sort(codes); codes == nil || !slices.Equal(slices.Compact(codes), slices.Sorted(slices.Values(c.Problems))) {
		t.Errorf("want the problems %v (see refused.json), got: %v", c.Problems, err)
	}
}

func run(t *testing.T, c *cases.Case, way, source string, readAhead bool) {
	engine, stage := newEngine(t, c, readAhead)
	result, err := engine.Run(t.Context(), source, callplan.Options{Input: c.Input, Yes: true, Now: cases.Now})
	if err == nil {
		err = engine.WaitJobs(t.Context())
	}
	if err != nil {
		t.Fatalf("%s: %v", way, err)
	}
	for _, fault := range stage.Faults() {
		t.Errorf("%s: %s", way, fault)
	}
	switch {
	case c.Error != nil:
		if result.Status != callplan.Failed || !strings.Contains(result.Error.Message, *c.Error) || c.Code != "" && c.Code != result.Error.Code {
			t.Errorf("%s: should fail with %s %q, but is %s: %+v", way, c.Code, *c.Error, result.Status, result.Error)
		}
	case result.Status != callplan.Done:
		t.Errorf("%s: is %s: %v", way, result.Status, result.Err())
	case cases.Canonical(result.Output) != cases.Canonical(c.Output):
		t.Errorf("%s: gave %.300s, want %.300s", way, cases.Canonical(result.Output), cases.Canonical(c.Output))
	}
}
