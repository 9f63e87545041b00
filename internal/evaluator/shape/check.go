// Package shape finds a plan's mistakes before it runs, by inferring the shape of each value.
//
// A [shape] is the set of all that a value may be. Each variable, field and element is a [cell],
// whose shape only grows, and each place that makes an object stands for all that it makes. The
// checker walks the plan until no cell grows after it was read. Since a shape holds too much rather
// than too little, a use that fails for everything in it is a mistake. What is unknown is never one.
//
// schema.go reads a schema once, into a model of which tools.go gives each check a copy.
// steps.go, expressions.go, members.go, calls.go, classes.go and builtins.go infer. Most other files
// judge one kind of use, and place.go finds that in the script.
package shape

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/tool"
)

// A Finding is one likely mistake.
type Finding struct {
	Code          string
	Line, Column  int
	Message, Hint string
	// Sure reports that the fault is certain if that code runs and the tools keep to their schemas.
	Sure bool
}

// The codes of a [Finding], as spec/problems.md lists them.
const (
	codeAwait      = "missing-await"
	codeField      = "unknown-field"
	codeList       = "not-a-list"
	codeMethod     = "wrong-method"
	codeArgument   = "argument-shape"
	codeNeverEqual = "never-equal"
	codeObject     = "object-as-value"
	codeSum        = "text-as-number"
	CodeUnit       = "wrong-unit"
	codeJSON       = "lost-in-json"
	codeCallback   = "bad-callback"
	codeFixed      = "fixed-test"
	codeNoEffect   = "no-effect"
	codeIndex      = "bad-index"
	codeStart      = "no-first-value"
	codeNull       = "maybe-null"
	codeQuotes     = "plain-quotes"
	codeWhole      = "whole-answer"
	codeNotChecked = "not-checked"
	// CodeInScript stands for any other in a script tool, which its caller cannot correct.
	CodeInScript = "in-script-tool"
)

// TurnsOnAnswers reports whether a finding of that code may rest on what a tool was seen to give.
func TurnsOnAnswers(code string) bool {
	return IsMisuse(code) || slices.Contains([]string{codeNeverEqual, codeObject, codeSum, codeFixed, codeCallback, codeStart, codeNull, codeWhole}, code)
}

// IsMisuse reports whether a finding of that code is about a field or a method that a value lacks, or a type that it is not.
func IsMisuse(code string) bool {
	return slices.Contains([]string{codeField, codeList, codeMethod, codeArgument, CodePaging, CodeSuccess}, code)
}

// An Environment describes what a plan refers to.
type Environment struct {
	Tools *tool.Set
	// Answers has the schemas that were learned of the tools, and Variables those of the session's variables.
	Answers, Variables map[string]json.RawMessage
	// Input is the schema of the input, if that is known.
	Input json.RawMessage
	// Refused has the calls whose arguments have been reported already, in a plan that was not held to its tools.
	Refused map[*graph.Step]bool
}

// The bounds on a check. Each node of the plan earns it some work, so its time is linear.
const (
	baseWork    = 200_000
	workPerNode = 300
	maxWork     = 20_000_000
	maxPasses   = 24
	maxDepth    = 4000
	maxReports  = 200
)

// A checker holds one check of one plan.
type checker struct {
	progress
	arena
}

// progress is the part of a checker that starts from zero for each plan.
type progress struct {
	plan *graph.Plan
	env  Environment
	// variables and locals have the cells of the plan's variables and bindings, by their numbers.
	variables, locals []cell
	// allSettled is the source of the statuses that Promise.allSettled gives.
	allSettled source

	work, spent int
	pass        uint8
	// stale reports that this pass has read something that has grown since.
	stale bool
	// hadReports reports that an earlier pass made some.
	hadReports bool
	// hasPromises reports that one has been met. Most plans await each call at once.
	hasPromises bool
	// loopsOverIndexes reports that a for…in over a list has been met.
	loopsOverIndexes bool
	// comparesWith says which of null and undefined the script strictly compares something with.
	comparesWith flags
	// stores counts the changes that were met, to tell whether a function makes any.
	// storesAtWait is that count at the function's first wait, or negative until then.
	stores, storesAtWait int

	// stringified is the last call of JSON.stringify, for a JSON.parse around it.
	stringified struct {
		site  tree.Node
		value shape
	}

	// doubts counts the tests of a value's shape that were met.
	doubts int

	// here is where the walk stands, and argumentPath has the keys that lead to the argument at hand.
	here         context
	argumentPath [maxArgumentDepth + 2]string

	reports []report
	// found lists the reads of fields that are there, from the second pass on.
	found []place
	// script has the script's words in order, words has them by their text, and indents the column of the first on each line.
	script     []graph.Word
	words      map[string][]graph.Word
	indents    map[int]int
	parameters graph.ParameterNames
	// linked is nil until [checker.links] is needed.
	linked *missing.Script
	// helpers is nil until a finding needs the script's functions.
	helpers graph.Functions
}

// A context is the code that a node belongs to.
type context struct {
	step *graph.Step
	expr *tree.Expr
	// borrowed marks the copy of a script tool, whose mistakes are not its caller's, and idle
	// code that may never run.
	borrowed, idle bool
	// conditional marks code in or after a branch.
	conditional bool
	// helper marks a function that has parameters and is not written as a callback. It may be meant for values of
	// many shapes, so all in it from its first test on is spare: it may never run.
	helper, spare bool
	// predicate marks a function of whose result only the truth counts.
	predicate bool
}

// exhausted is the panic by which a check gives up.
type exhausted struct{}

// Check gives the findings of a valid plan, in no order. It never fails: a plan that cannot be
// checked within the bounds gets one finding that says so.
func Check(p *graph.Plan, env Environment) (findings []Finding) {
	defer func() {
		if cause := recover(); cause != nil {
			f := Finding{Code: codeNotChecked, Line: 1, Column: 1, Message: "the script is too tangled to be checked for mistakes",
				Hint: "it can run as it is; to have it checked, split it into smaller scripts"}
			if cause != (exhausted{}) {
				f.Message, f.Hint = fmt.Sprintf("callplan failed to check the script for mistakes: %v", cause), "it can run as it is; report this"
			}
			findings = []Finding{f}
		}
	}()
	c := checkers.Get().(*checker)
	c.plan, c.env, c.work = p, env, baseWork
	c.variables, c.locals = c.room.cells.Take(p.Scope.Vars()), c.room.cells.Take(p.Bindings)
	c.given(p.Input, env.Input)
	for _, v := range p.Variables {
		c.given(v, env.Variables[v.Name])
	}
	// A later line may excuse a use, as by testing the value's type. So a pass that reports anything
	// counts only if the one before it had already met the whole plan.
	for settled := false; ; settled = !c.stale {
		if c.walk(); !c.stale && (settled && c.hadReports || len(c.reports) == 0) {
			break
		}
	}
	if c.judgeProgress(); len(c.reports) > 0 {
		findings = c.findings()
	}
	c.free()
	return append(findings, resets(p)...)
}

// walk makes one pass over the plan.
func (c *checker) walk() {
	if c.pass++; c.pass > maxPasses {
		panic(exhausted{})
	}
	c.hadReports = c.hadReports || len(c.reports) > 0
	c.stale, c.reports, c.found = false, c.reports[:0], c.found[:0]
	root := c.plan.Root
	if value := c.block(root); root.Output != nil {
		c.result(root.Output, value)
	}
	for i := 0; i < len(c.functions); i++ { // Running one may add more.
		c.here.idle, c.here.spare = !c.functions[i].escaped, true // No call of it was seen.
		c.run(c.functions[i])
	}
	c.here = context{}
}

func (c *checker) spend(work int) {
	if c.spent += work; c.spent > min(c.work, maxWork) {
		panic(exhausted{})
	}
}

// meet accounts for one node or step. Every pass meets each once.
func (c *checker) meet() {
	if c.pass == 1 {
		c.work += workPerNode
	}
	c.spend(1)
}

// A report is a finding whose column is not worked out yet.
type report struct {
	Finding
	at place
	// absent is set for the read of a field, and tested if the script allows for its absence.
	absent, tested bool
	// instead has the reads that were likely meant. If the script makes one of them too, it may be trying
	// both. The finding is then not sure, and a weak one is dropped.
	instead []string
	weak    bool
	// promise is the one that was not awaited.
	promise *object
	// value is the expression whose value is of the wrong kind, if that is the fault.
	value tree.Node
	// unlessRead drops the finding if the script reads any field of that answer.
	unlessRead *source
}

// report notes a finding, and gives it for more to be added.
func (c *checker) report(at place, code string, sure bool, hint, format string, args ...any) *report {
	if c.here.borrowed || len(c.reports) >= maxReports {
		return &report{}
	}
	f := Finding{Code: code, Message: fmt.Sprintf(format, args...), Hint: hint, Sure: sure && !c.here.idle && (!c.here.spare || code == codeAwait)}
	c.reports = append(c.reports, report{Finding: f, at: at})
	return &c.reports[len(c.reports)-1]
}

// findings places the reports. It gives each once, although a helper has a copy for each call.
func (c *checker) findings() (findings []Finding) {
	index := map[Finding]int{}
	for _, r := range c.reports {
		if r.unlessRead != nil && r.unlessRead.read {
			continue
		}
		if r.absent && c.foundInAnotherCopy(r.at) {
			if r.Sure = false; r.tested {
				continue
			}
		}
		if r.instead != nil && c.readsOneOf(r.instead) {
			if r.Sure = false; r.weak {
				continue
			}
		}
		r.Sure = r.Sure && c.isInEveryCopy(r)
		if r.Line, r.Column = c.locate(r.at); r.Code == codeWhole {
			r.Column = c.nameColumn(r.at.step)
		}
		r.Hint = c.blameCallers(&r)
		key := Finding{Code: r.Code, Line: r.Line, Column: r.Column}
		if r.promise == nil {
			key.Message = r.Message
		}
		if i, repeated := index[key]; !repeated {
			index[key], findings = len(findings), append(findings, r.Finding)
		} else if r.Sure && !findings[i].Sure {
			findings[i] = r.Finding
		}
	}
	return findings
}

// enter puts a node on the path, or nil to say that none is around what follows. It bounds the depth of the
// walk, which a built-in that is its own callback would make endless.
func (c *checker) enter(n tree.Node) {
	if c.path = append(c.path, n); len(c.path) > maxDepth {
		panic(exhausted{})
	}
}

func (c *checker) leave() { c.path = c.path[:len(c.path)-1] }
