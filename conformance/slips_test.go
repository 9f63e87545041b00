package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/testkit/cases"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A slip is a recorded script with one line replaced.
type slip struct {
	Case, Kind, Text string
	Line             int
}

func loadSlips(t *testing.T, set string) (slips []slip) {
	data, err := os.ReadFile(filepath.Join("slips", set+".json"))
	if err != nil || json.Unmarshal(data, &slips) != nil {
		t.Fatal("the slips cannot be read", err)
	}
	return slips
}

// in gives the lines of the slip, given its right script.
func (s slip) in(script string) []string {
	lines := strings.Split(script, "\n")
	lines[s.Line-1] = s.Text
	return lines
}

// learnedEngine runs each case once, and gives an Engine that has seen what their tools answer.
func learnedEngine(t *testing.T, all []*cases.Case) (engine *callplan.Engine) {
	store := state.NewMemory()
	for _, c := range append(all[:len(all):len(all)], all[0]) {
		var err error
		if engine, err = callplan.New(callplan.Config{Tools: cases.NewStage(t, c).Tools, Zone: time.UTC, Store: store}); err == nil {
			_, err = engine.Run(t.Context(), c.Source(), callplan.Options{Input: c.Input, Yes: true, Now: cases.Now})
		}
		if err != nil {
			t.Fatal(c.Name, err)
		}
	}
	return engine
}

func findings(t *testing.T, engine *callplan.Engine, source string) plan.Problems {
	result, err := engine.Check(t.Context(), source, callplan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(result.Problems, result.Warnings)
}

// TestSlips prints, with -v, the figures of docs/checks.md and each slip that is missed.
func TestSlips(t *testing.T) {
	// The least share to be caught, in percent. Many of the other kinds are mistakes of logic.
	for name, floor := range map[string]int{"everyday": 85, "wider": 85, "trades": 85, "services": 85, "services-other": 55} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			slips := loadSlips(t, name)
			all := cases.Load(t, strings.TrimSuffix(name, "-other"))
			engine, scripts, before, noisy := learnedEngine(t, all), map[string]string{}, map[string]plan.Problems{}, 0
			for _, c := range all {
				name := filepath.Base(c.Name)
				result, err := engine.Check(t.Context(), c.Script, callplan.Options{})
				if err != nil {
					t.Fatal(err)
				} else if result.Status == callplan.Invalid {
					continue // A script that is refused says nothing of the checker.
				}
				scripts[name], before[name] = c.Script, result.Warnings
				// A late locale is a risk, and is not said to be a mistake.
				if slices.ContainsFunc(result.Warnings, func(p plan.Problem) bool { return p.Code != "late-locale" }) {
					noisy++
					t.Logf("right, but draws a finding: %s: %v", name, before[name])
				}
				if slices.ContainsFunc(result.Warnings, func(p plan.Problem) bool { return p.Sure }) {
					t.Errorf("%s draws a sure finding: %v", name, before[name])
				}
			}
			caught, tried := map[string]int{}, map[string]int{}
			for _, s := range slips {
				if scripts[s.Case] == "" {
					continue
				}
				lines := s.in(scripts[s.Case])
				found := slices.DeleteFunc(findings(t, engine, strings.Join(lines, "\n")), func(p plan.Problem) bool {
					return slices.ContainsFunc(before[s.Case], func(old plan.Problem) bool { return old.Line == p.Line && old.Message == p.Message })
				})
				for _, p := range found {
					if p.Code == "not-checked" || p.Hint == "" || p.Line > len(lines) || p.Column > len([]rune(lines[p.Line-1])) {
						t.Errorf("%s:%d: a finding has no place or no repair: %v", s.Case, s.Line, p)
					}
				}
				for _, kind := range []string{s.Kind, "all"} {
					tried[kind]++
					caught[kind] += min(len(found), 1)
				}
				if len(found) == 0 {
					t.Logf("missed %s: %s:%d: %s", s.Kind, s.Case, s.Line, strings.TrimSpace(s.Text))
				}
			}
			for _, kind := range slices.Sorted(maps.Keys(tried)) {
				t.Logf("%s: %d of %d", kind, caught[kind], tried[kind])
			}
			t.Logf("%d of %d right scripts draw a finding", noisy, len(scripts))
			if 100*caught["all"] < floor*tried["all"] || 100*noisy > 2*len(scripts) {
				t.Errorf("at least %d%% of the slips must be caught, and at most 2%% of the right scripts may draw a finding", floor)
			}
		})
	}
}

// unrecorded lets a script make calls that its case has not recorded. They fail.
type unrecorded struct{ testing.TB }

func (unrecorded) Errorf(string, ...any) {}

// TestSlipsAtFirstSight runs each slip with nothing learned, and prints with -v how many draw a finding before the run, and
// how many of the rest a finding or a hint after it.
func TestSlipsAtFirstSight(t *testing.T) {
	const floor = 85
	for _, name := range []string{"everyday", "wider", "trades", "services"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			byName := map[string]*cases.Case{}
			for _, c := range cases.Load(t, name) {
				byName[filepath.Base(c.Name)] = c
			}
			// told gives what is said of a script, but for where a loop stood.
			told := func(c *cases.Case, script string) (found, hints []string) {
				engine, err := callplan.New(callplan.Config{Tools: cases.NewStage(unrecorded{t}, c).Tools, Zone: time.UTC, Limits: state.Limits{Memory: 16 << 20}})
				if err != nil {
					t.Fatal(err)
				}
				options := callplan.Options{Input: c.Input, Yes: true, Now: cases.Now}
				checked, err := engine.Check(t.Context(), script, options)
				if err != nil {
					t.Fatal(err)
				}
				for _, p := range slices.Concat(checked.Problems, checked.Warnings) {
					found = append(found, p.Message)
				}
				result, err := engine.Run(t.Context(), script, options)
				if err != nil {
					t.Fatal(err)
				}
				for _, p := range result.Warnings {
					if !slices.Contains(found, p.Message) {
						hints = append(hints, p.Message)
					}
				}
				for _, remark := range result.Trail {
					if remark.Kind == "hint" && !strings.HasPrefix(remark.Text, "It happened at") {
						hints = append(hints, remark.Text)
					}
				}
				return found, hints
			}
			var tried, caught, hinted, noisy int
			right := map[string][]string{}
			for name, c := range byName {
				found, hints := told(c, c.Script)
				if right[name] = append(found, hints...); hints != nil && c.Error == nil {
					noisy++
					t.Logf("right, but is told after its run: %s: %q", name, hints)
				}
			}
			if t.Logf("of %d right scripts, %d are told of a mistake after the run", len(byName), noisy); 100*noisy > 2*len(byName) {
				t.Error("at most 2% may be")
			}
			for _, s := range loadSlips(t, name) {
				c := byName[s.Case]
				isNew := func(text string) bool { return !slices.Contains(right[s.Case], text) }
				found, hints := told(c, strings.Join(s.in(c.Script), "\n"))
				if tried++; slices.ContainsFunc(found, isNew) {
					caught++
				} else if slices.ContainsFunc(hints, isNew) {
					hinted++
				}
			}
			if t.Logf("of %d, %d draw a finding, and %d more are told of after the run", tried, caught, hinted); 100*(caught+hinted) < floor*tried {
				t.Errorf("at least %d%% must draw one of them", floor)
			}
		})
	}
}
