package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/evaluator/graph"
)

func TestTheLinesThatPassArgumentsToAPlace(t *testing.T) {
	for script, want := range map[string][]int{
		"const f = x => HERE\nf(1)\nf(2)":                                     {2, 3},
		"f(1)\nfunction f(x) {\n  return f(HERE)\n}":                          {1},
		"const f = ({ a }) => HERE\nconst g = y => f(y)\n\ng({})":             {2, 4},
		"const f = x => HERE;\n[1].map(f)":                                    {2},
		"let f\nf = function (...all) { HERE }\nf(1)":                         {3},
		"const o = { m(x) { HERE } }\no.m(1)":                                 {2},
		"class A { constructor(x) { HERE } }\nnew A(1)":                       {2},
		"const each = (xs, f) => xs.forEach(f)\neach([1], x => {\nHERE })":    {2},
		"type T = 1\n\nconst f = (x: T): T => {\n  return HERE\n}\nf(1 as T)": {6},
		"```js\nconst f = x => HERE\nf(1)\n```":                               {3},
		"class A { constructor(x) {}\nrun() { HERE } }\nnew A(1).run()":       {3},
		"class A { #m(x) { HERE }\nrun() { this.#m(1) } }":                    {2},
		"class A { m = x => HERE }\nnew A().m(1)":                             {2},
		"const join = x => HERE\njoin(1)\n;[].join(1)":                        {2},
		"const f = x => x, a = HERE\nf(1)":                                    nil,
		"const f = () => HERE\nf()":                                           nil,
		"const f = x => HERE":                                                 nil,
		"[1].map(x => HERE)":                                                  nil,
		"const f = x => HERE +\nf(1) +":                                       nil,
	} {
		before, _, _ := strings.Cut(script, "HERE")
		here := graph.Place{Line: strings.Count(before, "\n") + 1, Column: len(before) - strings.LastIndex(before, "\n")}
		var got []int
		functions := Functions(script)
		if f := functions.Around(here); f != nil {
			got = functions.CallLines(f)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v for\n%s", got, want, script)
		}
	}
}
