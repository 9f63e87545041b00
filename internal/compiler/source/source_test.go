package source

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/callplan/callplan/internal/testkit/testenv"
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// run gives the JSON of a parsed script's result, with its last expression as the result.
func run(t *testing.T, script *Script) string {
	t.Helper()
	body := slices.Clone(script.Body)
	if n := len(body) - 1; n >= 0 && expressionOf(body[n]) != nil {
		body[n] = &ast.ReturnStatement{Return: 1, Argument: expressionOf(body[n])}
	}
	shell, err := goja.Parse("", `(async function () {})().then(v => { result = JSON.stringify(v) }, e => { result = "threw " + e })`)
	if err != nil {
		t.Fatal(err)
	}
	w := walker{visit: func(n any) bool {
		f, ok := n.(*ast.FunctionLiteral)
		if ok {
			f.Body.List = body
		}
		return !ok
	}}
	walkAll(&w, shell.Body)
	vm := goja.New()
	if _, err := vm.RunString(`var result, calls = 0, input = {n: 5}, tools = {t: {next: async () => ++calls}}`); err != nil {
		t.Fatal(err)
	}
	program, err := goja.CompileAST(shell, false)
	if err != nil {
		return "threw " + err.Error()
	}
	if _, err := vm.RunProgram(program); err != nil {
		t.Fatal(err)
	}
	return vm.Get("result").String()
}

// shapes gives each script's result. tools.t.next counts its calls, so 1 means that it ran once.
var shapes = map[string]string{
	"": "undefined",
	"```js\nreturn await tools.t.next()\n```":   "1",
	"\n```\nreturn `a` + '```'\n```\n":          "\"a```\"",
	"````TypeScript\nreturn 1 as number\n````":  "1",
	"```js return `a````":                       `"a"`,
	"~~~js\n1\n~~~":                             "1",
	"\uFEFF#!/usr/bin/env node\r\nreturn 1\r\n": "1",

	"async () => { return tools.t.next() }":                                      "1",
	"(async () => tools.t.next());":                                              "1",
	"async function () { return tools.t.next() }":                                "1",
	"async function main() { return tools.t.next() }":                            "1",
	"async function main() { return tools.t.next() }\nmain();":                   "1",
	"(async () => { return tools.t.next() })();":                                 "1",
	"'use strict'; const job = async () => tools.t.next()":                       "1",
	"const N = 2; const twice = n => n * N; const go = async () => twice(2)":     "4",
	"function spare() {} function main() { return 1 }":                           "1",
	"function count(n = 3) { return n && 1 + count(n - 1) }":                     "3",
	"const a = await tools.t.next(); async function spare() { return 9 }":        "undefined",
	"function spare() { return 9 } return 1":                                     "1",
	"export default async function () { return tools.t.next() }":                 "1",
	"export default async function run() { return N }\nconst N = 2":              "2",
	"export default async function run() { return tools.t.next() }\nrun()":       "1",
	"export default async () => N\nconst N = 2":                                  "2",
	"const go = () => tools.t.next(); export default go;":                        "1",
	"const n = await tools.t.next(); export default { n }":                       `{"n":1}`,
	"async (tools) => tools.t.next()":                                            "1",
	"async ({ tools, input }) => input.n + await tools.t.next()":                 "6",
	"async ({ tools: { t } }) => t.next()":                                       "1",
	"async function main({ t }, { n }) { return n + await t.next() }":            "6",
	"async function main(api, args, more) { return [await api.t.next(), args] }": `[1,{"n":5}]`,
	"async function main({ limit = 3 } = {}) { return limit }":                   "3",

	"const pick = (v: (number | null)): number => v ? v : 0; return pick(null)":           "0",
	"interface A { n: number }\ntype B = A[]\nconst b = [{ n: 4 }] as B; b[0]!.n! / 2":    "2",
	"const f = x => x; return f<number>(7)":                                               "7",
	"const f = x => x; return [f<Map<string, A[]>, { a: 1 }>(7)]":                         "[7]",
	"return await Promise.all<A | null>([1])":                                             "[1]",
	"const id = <T,>(x: T): T => x; return id(new Map<string, number>().size)":            "0",
	"const is = (x: unknown): x is string => true; return ({ a: is(1) } satisfies A).a":   "true",
	"enum Level { Low, High } return Level.High":                                          "1",
	"import type { A } from './a'\nexport interface B {}\nexport {}\nreturn 1 as A":       "1",
	"export default async function ({ tools }: Context): Promise<number> { return 1 }":    "1",
	"async function (): Promise<void> { return 1 }":                                       "1",
	"const f = (g: (n: number) => void, h?: () => string[]): (() => A) => () => 1; f()()": "1",
}

func TestShapesThatModelsSendRunOnce(t *testing.T) {
	for text, want := range shapes {
		script, problems := Parse(text, 0)
		if problems != nil {
			t.Errorf("%s\nrefused: %v", text, problems)
		} else if got := run(t, script); got != want {
			t.Errorf("%s\ngave %s, want %s", text, got, want)
		}
	}
}

var refusals = []struct{ text, want, says string }{
	{"await t.write({}); import fs from \"node:fs\"", "1:20 import", "tools.<server>.<tool>"},
	{"import {\n a, b as c } from 'x' with { type: 'json' }\nimport * as d from 'y'; import 'z'", "1:1 import, 3:1 import, 3:25 import", "'y'"},
	{"const fs = await import('fs'); import.meta.url", "1:18 import, 1:32 import", "cannot import"},
	{"export const a = 1\nexport { a }\nexport * from 'b'", "1:1 export, 2:1 export, 3:1 export", "return the result"},
	{"export default { async fetch() {} }", "1:1 export", "top level"},
	{"import a from 'a'\nconst = 1", "1:1 import, 2:7 syntax", "identifier"},
	{"'é😀'; xs.forEach(x => { await f(x) })", "1:25 await-outside-async", "mark the function async"},
	{"xs.map(x => await f(x))", "1:13 await-outside-async", "for (const item of list)"},
	{"function f() {\n  return await (g())\n}\nf()", "2:10 await-outside-async", "not async"},
	{"function a() {}\nfunction b() {}", "1:10 never-called", "await b()"},
	{"```js\nawait t.write({})", "1:1 markdown", "whole script"},
	{"Here's the script:\n```js\n1\n```", "2:1 markdown", "no prose"},
	{"```js\n1\n```\nand\n```\n2\n```", "3:1 markdown", "one script"},
	{"```js\nconst a = 1\nconst b = f(a\n```", "3:12 syntax", `"(" is never closed`},
	{"if (a) {\n  f(a]\n}", "2:6 syntax", `"(" of line 2`},
	{"a()});b();(async function(){", "1:4 syntax", "closes nothing"},
	{"const s = 'it's'", "1:16 syntax", "not closed"},
	{"const s = “a”", "1:11 syntax", "straight quotes"},
	{"const a =\n", "1:10 syntax", "send all of it"},
	{"f({ a: 1 b: 2 })", "1:10 syntax", `missing ","`},
	{"f(a: 1)", "1:4 syntax", "one object"},
	{"{ a: 1, b: 2 }", "1:10 syntax", "return { … }"},
	{"a ?? b || c", "1:8 syntax", "parentheses"},
	{"xs.forEach(x => { continue })", "1:19 syntax", "use return"},
	{"for x in xs:\n  print(x)", "1:5 syntax", "not Python"},
	{"const a: number = 1\nconst b: = 2", "2:10 syntax", "unexpected"},
	{"f({ a = 1 }); /a/gg", "1:5 syntax, 1:15 syntax", "name: value"},
	{"'caf\xe9'", "1:5 bad-encoding", "UTF-8"},
	{strings.Repeat("é", 40001), "1:1 too-long", "40001 characters"},
}

func TestRefusalsSayWhereAndWhatToWrite(t *testing.T) {
	for _, c := range refusals {
		_, problems := Parse(c.text, 0)
		var got []string
		for _, p := range problems {
			got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Code))
		}
		if strings.Join(got, ", ") != c.want || !strings.Contains(problems.Error(), c.says) {
			t.Errorf("%.80s\ngave %v\nwant %s, saying %s", c.text, problems, c.want, c.says)
		}
	}
}

func TestTheRestOfAScriptWithImportsIsKept(t *testing.T) {
	script, problems := Parse("const a = 1\nimport fs from 'fs'\n[a].length", 0)
	if len(problems) != 1 || script == nil || run(t, script) != "1" {
		t.Errorf("got %v, %v", script, problems)
	}
}

func TestPositionsAreThoseOfTheTextAsSent(t *testing.T) {
	for text, want := range map[string]string{
		"here": "1:1",
		"```js\r\n// é\r\n  f('😀', here)\r\n```":                                "3:10",
		"async function () { here }":                                            "1:21",
		"export default () =>\n here":                                           "2:2",
		"interface A {\n}\n\nconst é: A = f<A>('😀\u2028',\n\n  '😀' as A, here)": "6:13",
		"let a: A = here\n//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEiXSwibWFwcGluZ3MiOiJBQVNBO0FBU0EifQ==": "1:12",
	} {
		script, problems := Parse(text, 0)
		if problems != nil {
			t.Fatal(problems)
		}
		var got string
		walkAll(&walker{visit: func(n any) bool {
			if name, ok := n.(*ast.Identifier); ok && name.Name == "here" {
				line, column := script.Position(name.Idx)
				got = fmt.Sprintf("%d:%d", line, column)
			}
			return true
		}}, script.Body)
		if got != want {
			t.Errorf("%s\nhere is at %s, want %s", text, got, want)
		}
	}
}

func TestIntentIsTheFirstLeadingComment(t *testing.T) {
	for text, want := range map[string]string{
		"// close stale issues\n// more\n1":                    "close stale issues",
		"```ts\n// @ts-nocheck\n/**\n * Tidy up.\n */\n1\n```": "Tidy up.",
		"#!/bin/node\n/* one */ 1":                             "one",
		"1 // later":                                           "",
	} {
		if script, _ := Parse(text, 0); script.Intent != want {
			t.Errorf("%s\nhas the intent %q, want %q", text, script.Intent, want)
		}
	}
}

func TestTypeScriptKeepsTheDigitsOfALongInteger(t *testing.T) {
	script, _ := Parse("9007199254740995 as number", 0)
	if got := expressionOf(script.Body[0]).(*ast.NumberLiteral); got.Value != int64(9007199254740995) {
		t.Errorf("got %v", got.Value)
	}
}

func corners(t testing.TB) []string {
	data, err := os.ReadFile("testdata/corners.txt")
	if err != nil {
		t.Fatal(err)
	}
	var scripts []string
	for line := range strings.Lines(string(data)) {
		scripts = append(scripts, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return scripts
}

func TestCornersOfTheGrammarReadAsInNode(t *testing.T) {
	testenv.Need(t, "node")
	scripts := corners(t)
	input, _ := json.Marshal(scripts)
	output, err := exec.Command("node", "-e", `
		const results = JSON.parse(process.argv[1]).map(async text => {
			let f;
			try { f = (async () => {}).constructor(text) } catch { return "refused" }
			return JSON.stringify(await f());
		});
		Promise.all(results).then(all => console.log(JSON.stringify(all)))`, string(input)).CombinedOutput()
	var want []string
	if err != nil || json.Unmarshal(output, &want) != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, text := range scripts {
		got := "refused"
		script, problems := Parse(text, 0)
		if problems == nil {
			got = run(t, script)
		}
		if got != want[i] {
			t.Errorf("%s\ngave %s %v, and Node %s", text, got, problems, want[i])
		}
	}
}
