// Package flow works out which tools' answers may shape each argument of each call in a plan.
// spec/plan.md#sources says what it promises.
//
// It is an inclusion-based points-to analysis. Each variable, field and expression is a node that
// holds the sources and the objects that may be in it (solver.go, heap.go). Steps and expressions
// become rules between nodes (steps.go, expressions.go, statements.go), and a built-in is
// taken to mix all that it can reach (builtins.go). An answer may also travel as a delay (timing.go),
// though not through a variable that only one lane names (private.go).
//
// It ignores the order of assignments, and merges the calls of one function, so it may list too many
// sources but never too few.
package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

const (
	// Every is the key for the sources that apply to every argument.
	Every = "*"
	// VariablePrefix starts the source that stands for a session variable.
	VariablePrefix = "$var:"

	sleep = "$sleep"
)

// A site is a call step, with the context that it is made in.
type site struct {
	args, control, entry *node
	repeats              bool
	span                 *item
}

type analysis struct {
	solver
	timeline
	ownership
	sources   map[string]*item
	variables map[*tree.Var]*node
	locals    map[*tree.Binding]*node
	targets   map[tree.Node]target
	sites     map[*graph.Step]site
	// results takes what is returned from a block. leaves holds the sources that decide whether a
	// step returns past itself, and breaks those that decide whether a loop is cut short.
	results, leaves, breaks map[*graph.Step]*node

	// varies marks a value that may differ from one time that it is read to the next, and changed one that
	// was changed after it was made, where other lanes may see it.
	varies, changed *item

	// assigned has the keys that the plan assigns by name, on whatever object.
	assigned map[string]bool
	// accesses holds the sources that decide whether a member is read or written, which may run a
	// getter or a setter.
	accesses *node
	// later marks a callback that may run at any time, and anyTime is the clock as it reads it.
	later, anyTime *node
	// The built-ins as values: any, one that changes its target, and those with a hidden state.
	global, mutator, random, timers *node
	// bytes has an item if the plan names a global that gives bytes. With hasSession, a variable may hold some.
	bytes      *node
	someBytes  *item
	hasSession bool

	// lastCause is what [analysis.cause] gave last, for the context lastCaused.
	lastCause  *node
	lastCaused context
}

func analyse(p *graph.Plan) *analysis {
	a := &analysis{
		sources: map[string]*item{}, variables: map[*tree.Var]*node{}, sites: map[*graph.Step]site{},
		results: map[*graph.Step]*node{}, leaves: map[*graph.Step]*node{}, breaks: map[*graph.Step]*node{},
		locals: map[*tree.Binding]*node{}, targets: map[tree.Node]target{}, assigned: map[string]bool{},
	}
	a.accesses = a.newNode()
	a.varies, a.changed, a.someBytes = &item{source: "$varies", marker: true}, &item{source: "$changed", marker: true}, new(item)
	a.owners, a.users = map[*node]*thread{}, map[*node]*thread{}
	a.global, a.mutator = a.holding(&item{builtin: true}), a.holding(&item{builtin: true, mutator: true})
	a.random, a.timers = a.hiddenState(), a.hiddenState()
	a.bytes, a.hasSession = a.newNode(), len(p.Variables) > 0
	a.later = a.holding(newSpan(forever))
	a.anyTime = a.clock(context{}.inBackground())
	a.copy(a.timers, a.later)
	a.variables[p.Input], _ = a.newData()
	for _, v := range p.Variables {
		value, o := a.newData(a.holding(a.source(VariablePrefix + v.Name)))
		o.stateful, o.date = true, true // It may be a regular expression or a date.
		a.variables[v] = value
	}
	a.block(context{}.inNewThread(), p.Root)
	a.markAssignments()
	a.solve()
	return a
}

func (a *analysis) hiddenState() *node {
	value, o := a.newData(a.holding(a.varies))
	o.stateful = true
	return value
}

func (a *analysis) source(name string) *item {
	if a.sources[name] == nil {
		a.sources[name] = &item{source: name}
	}
	return a.sources[name]
}

func (a *analysis) variable(v *tree.Var) *node {
	if a.variables[v] == nil {
		a.variables[v] = a.newNode()
	}
	return a.variables[v]
}

// Sources answers for the calls of one plan. It does its work when first asked, and is safe for
// concurrent use.
type Sources struct {
	plan *graph.Plan

	mutex    sync.Mutex
	steps    map[string]*graph.Step
	byTool   map[string][]*graph.Step
	analysis *analysis
	answers  map[*graph.Step]map[string][]string
}

// New gives the sources of a valid plan.
func New(p *graph.Plan) *Sources { return &Sources{plan: p} }

// Of gives the sorted sources of each argument of the call step at path, or nil if there is none.
// The caller must not change them.
func (s *Sources) Of(path string) map[string][]string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.steps == nil {
		s.steps, s.byTool, s.answers = map[string]*graph.Step{}, map[string][]*graph.Step{}, map[*graph.Step]map[string][]string{}
		for _, call := range s.plan.Calls {
			s.steps[call.Path], s.byTool[call.Tool] = call, append(s.byTool[call.Tool], call)
		}
	}
	call := s.steps[path]
	if call != nil && s.answers[call] == nil {
		s.answers[call] = s.answer(call)
	}
	return s.answers[call]
}

func (s *Sources) answer(call *graph.Step) map[string][]string {
	answer := map[string][]string{}
	if len(call.Args.Exprs()) == 0 && len(s.byTool[call.Tool]) == 1 {
		return answer
	}
	if s.analysis == nil {
		s.analysis = analyse(s.plan)
	}
	a := s.analysis
	if a.exhausted() {
		return map[string][]string{Every: slices.Sorted(maps.Keys(a.sources))}
	}
	here := a.sites[call]
	for key, found := range a.argumentSources(here.args) {
		if s.chosen(call, key, found.has(a.varies)) {
			found.gather(here.control, here.entry)
		}
		a.addTiming(found, here.span)
		if names := found.names(); len(names) > 0 {
			answer[key] = names
		}
	}
	return answer
}

// chosen reports whether the conditions around a call pick among several values of an argument,
// and do not just decide whether its one value is sent.
func (s *Sources) chosen(call *graph.Step, key string, changes bool) bool {
	here := s.analysis.sites[call]
	if changes && here.repeats {
		return true
	}
	mine := spelling(call.Args, key)
	return slices.ContainsFunc(s.byTool[call.Tool], func(other *graph.Step) bool {
		there := s.analysis.sites[other]
		together := there.control == here.control && there.entry == here.entry
		return !together && (changes || spelling(other.Args, key) != mine)
	})
}

// spelling is the same for two arguments only if they are written alike and name the same variables.
func spelling(args *graph.Template, key string) string {
	if args == nil {
		return ""
	}
	if args.Shape != nil {
		at := slices.Index(args.Shape.Keys(), key)
		if at < 0 {
			return ""
		}
		args = args.Items[at]
	}
	var text strings.Builder
	spell(&text, args)
	return text.String()
}

func spell(text *strings.Builder, t *graph.Template) {
	switch {
	case t.Expr != nil:
		text.WriteString(tree.EmbedExpression(strings.TrimSpace(t.Expr.Text)))
		for _, v := range t.Expr.Reads {
			fmt.Fprintf(text, " %p", v)
		}
	case t.Items == nil:
		fmt.Fprintf(text, "%#v", t.Constant)
	case t.Shape != nil:
		fmt.Fprintf(text, "%q", t.Shape.Keys())
	}
	text.WriteByte('(')
	for _, item := range t.Items {
		spell(text, item)
	}
	text.WriteByte(')')
}

// An itemSet holds all that can be reached from some nodes.
type itemSet struct {
	*solver
	// pages has the bits of those items, as a [word] would.
	pages map[int]uint64
}

func (found itemSet) has(t *item) bool { return found.pages[t.page]&t.bit != 0 }

func (found itemSet) gather(nodes ...*node) {
	nodes = slices.Clone(nodes)
	for len(nodes) > 0 {
		n := nodes[len(nodes)-1]
		if nodes = nodes[:len(nodes)-1]; n == nil {
			continue
		}
		for _, w := range n.words {
			fresh := w.held &^ found.pages[w.page]
			found.pages[w.page] |= fresh
			for t := range found.items(w.page, fresh) {
				if nodes = append(nodes, t.all); t.function != nil { // it may be a toJSON
					nodes = append(nodes, t.function.result)
				}
			}
		}
	}
}

// sources lists those in the set, markers included.
func (found itemSet) sources() (sources []*item) {
	for page, set := range found.pages {
		if areSources(page) {
			sources = slices.AppendSeq(sources, found.items(page, set))
		}
	}
	return sources
}

func (found itemSet) names() (names []string) {
	for _, t := range found.sources() {
		if !t.marker {
			names = append(names, t.source)
		}
	}
	slices.Sort(names)
	return names
}

// argumentSources splits what a call's arguments can reach by argument.
func (a *analysis) argumentSources(args *node) map[string]itemSet {
	byKey := map[string]itemSet{}
	under := func(key string) itemSet {
		if byKey[key].pages == nil {
			byKey[key] = itemSet{&a.solver, map[int]uint64{}}
		}
		return byKey[key]
	}
	every := under(Every)
	if args == nil {
		return byKey
	}
	for _, w := range args.words {
		for t := range a.items(w.page, w.held) {
			if t.isSource() {
				every.pages[t.page] |= t.bit
			}
			every.gather(t.rest, t.fields["toJSON"])
			for key, field := range t.fields {
				under(key).gather(field)
			}
		}
	}
	return byKey
}
