package lang

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// A Linked is a script that was compiled together with the helpers that it takes from its session.
type Linked struct {
	Plan *plan.Valid
	// Script is the script, followed by those helpers. The plan's lines are its lines.
	Script string
	// Helpers names them, and those that the script leaves. Give it to the run, as exec.Request.Helpers.
	Helpers map[string]state.Helper

	// uses has the place in the script that leads to each helper that it takes.
	uses map[string]place
}

// CompileIn is [Compile] for a script of a session. The script can read the session's variables, which
// replace [Options.Variables], and use its helpers. spec/language.md#helpers-that-last has the rules.
func CompileIn(session *state.Session, script string, options Options) (*Linked, error) {
	options.Variables = slices.Sorted(maps.Keys(session.Variables))
	k := &linker{session: session, script: script, options: options, uses: map[string]place{}}
	return k.compile(source.Parse)
}

// A linker finds the helpers that a script needs, by resolving it again until it misses none.
type linker struct {
	session *state.Session
	script  string
	options Options
	// taken lists the helpers so far, and uses is as in [Linked].
	taken []string
	uses  map[string]place
	// helpers becomes [Linked.Helpers].
	helpers map[string]state.Helper
	// paths lists the names that may turn out to be only another name for a helper.
	paths []string
}

type place struct{ line, column int }

func (k *linker) compile(parse func(string, int) (*source.Script, plan.Problems)) (*Linked, error) {
	for {
		parsed, problems := parse(k.script, k.options.MaxLength)
		if parsed == nil {
			return nil, problems
		}
		if k.onlyDeclares(parsed, problems) {
			return k.compile(source.ParseDeclarations)
		}
		appendix, count := k.appendix(), len(k.taken)
		if count > 0 && !parsed.Link(k.script, appendix) {
			at := k.uses[k.taken[count-1]]
			return nil, plan.Problems{{Code: codeSyntax, Line: at.line, Column: at.column,
				Message: "the session's helpers cannot be read", Hint: "declare them again in this script"}}
		}
		valid, err := compileParsed(k.script+appendix, parsed, problems, k.options, k)
		if len(k.taken) > count {
			continue
		}
		linked := &Linked{valid, k.script + appendix, k.helpers, k.uses}
		if found, ok := errors.AsType[plan.Problems](err); ok {
			return nil, linked.Relocate(found)
		}
		for _, name := range k.paths {
			if !slices.ContainsFunc(valid.Plan().Steps, func(s plan.Step) bool { return s.ID == name }) {
				k.helpers[name] = state.Helper{Reason: "it is only another name for a helper or a tool; use that one's own name"}
			}
		}
		return linked, err
	}
}

// appendix gives the text of the helpers that are taken, and starts k.helpers with their lines.
func (k *linker) appendix() string {
	if k.helpers, k.paths = map[string]state.Helper{}, nil; len(k.taken) == 0 {
		return ""
	}
	text := []byte(state.HelpersHeading)
	line := 1 + strings.Count(k.script+state.HelpersHeading, "\n")
	var add func(name string)
	add = func(name string) {
		if _, added := k.helpers[name]; added || !slices.Contains(k.taken, name) {
			return
		}
		k.helpers[name] = state.Helper{}
		declaration := k.session.Helpers[name].Source
		if _, parent, extends := strings.Cut(declaration, "extends"); extends { // a class needs its parent first
			add(tree.PlanName(firstName(parent)))
		}
		k.helpers[name] = state.Helper{Line: line}
		text, line = append(append(text, declaration...), '\n'), line+1+strings.Count(declaration, "\n")
	}
	for _, name := range slices.Backward(k.taken) {
		add(name)
	}
	return string(text)
}

// firstName gives the name that a text starts with, after any white space.
func firstName(text string) string {
	text = strings.TrimSpace(text)
	return text[:max(strings.IndexAny(text, " \t\r\n{.[/"), 0)]
}

// Relocate moves each problem that is in a helper from the session to the place in the script that uses it.
func (l *Linked) Relocate(problems plan.Problems) plan.Problems {
	if len(l.uses) == 0 {
		return problems
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if name := state.HelperAt(l.Helpers, p.Line); name != "" {
			p.Line, p.Column, name = l.uses[name].line, l.uses[name].column, tree.ScriptName(name)
			p.Message = fmt.Sprintf("in %s, which an earlier script left: %s", name, p.Message)
			p.Hint = strings.TrimPrefix(p.Hint+" (to change "+name+", declare it again)", " ")
			problems[i] = p
		}
	}
	return problems.Sorted()
}

var (
	dottedNames = lazy.Regexp(`[\w$]+(\.[\w$]+)*`)
	// destructuring finds the first name of an object pattern, and the variable that it is taken from.
	destructuring = lazy.Regexp(`\{\s*([\w$]+)[^{}]*\}\s*=\s*([\w$]+)`)
)

// onlyDeclares reports whether a script that calls none of its functions declares them for later. Otherwise
// its one function is its wrapper, whose first parameter is the tools, or is not used.
func (k *linker) onlyDeclares(parsed *source.Script, problems plan.Problems) bool {
	if parsed.Guessed == "" {
		return slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Code == "never-called" })
	}
	uses := 0
	for _, path := range dottedNames().FindAllString(k.script, -1) {
		names := strings.Split(path, ".")
		if names[0] == parsed.Guessed {
			uses++
		}
		if len(names) > 1 && names[0] != "tools" && k.options.Tools.IsGlobal(names[1]) && (len(names) > 2 || names[0] == parsed.Guessed) {
			return false
		}
	}
	for _, pattern := range destructuring().FindAllStringSubmatch(k.script, -1) {
		if pattern[2] == parsed.Guessed && k.options.Tools.IsGlobal(pattern[1]) {
			return false
		}
	}
	return uses > 1
}

// kept notes the use of a helper that is not linked yet, and reports whether id names one. k may be nil.
func (k *linker) kept(r *resolver, id *ast.Identifier) bool {
	if k == nil || len(k.session.Helpers) == 0 {
		return false
	}
	name := tree.PlanName(id.Name.String())
	if _, ok := k.session.Helpers[name]; !ok || k.helpers[name].Line > 0 {
		return false
	}
	if !slices.Contains(k.taken, name) {
		var at place
		at.line, at.column = r.script.Position(id.Idx)
		k.taken, k.uses[name] = append(k.taken, name), cmp.Or(k.uses[state.HelperAt(k.helpers, at.line)], at)
	}
	return true
}

// lost gives why the session could not keep a name, or "". k may be nil.
func (k *linker) lost(name string) string {
	if k == nil {
		return ""
	}
	return k.session.Lost[tree.PlanName(name)].Reason
}

// leave notes the helpers that the resolved script declares, and those that it spoils. k may be nil.
func (k *linker) leave(c *compilation, script *node) *node {
	if k == nil {
		return script
	}
	top := script.kids[0].scope
	for _, h := range c.script.Helpers() {
		name, b := tree.PlanName(h.Name), top.find(h.Name)
		switch {
		case b == nil:
		case h.Root == "" || k.isToolOrModule(h, top):
			k.helpers[name] = state.Helper{Source: h.Source}
			if h.Obstacle != "" {
				k.helpers[name] = state.Helper{Reason: h.Obstacle}
			}
		case len(h.Name) <= 100 && tree.IsIdentifier(h.Name):
			k.paths = append(k.paths, name)
		}
	}
	if len(k.helpers) > 0 {
		script.contains(func(n *node) bool {
			k.noteChange(n, top)
			k.notePrototypes(n, top)
			return false
		})
	}
	return script
}

func (k *linker) isToolOrModule(h source.Helper, top *scope) bool {
	_, variable := k.session.Variables[tree.PlanName(h.Root)]
	return top.find(h.Root) == nil && !variable && (h.Module || h.Root == "tools" || k.options.Tools.IsGlobal(h.Root))
}

// noteChange takes the source from a helper that n assigns or gives a property, since that no longer tells all of it.
func (k *linker) noteChange(n *node, top *scope) {
	var changed *node
	if object, method, args := n.method(); object.isGlobal("Object") && len(args) > 0 && (method == "assign" || strings.HasPrefix(method, "definePropert")) {
		changed = &node{kind: kindMember, kids: args}
	} else if n.kind == kindAssign || n.kind == kindChange {
		changed = n.kids[0]
	} else {
		return
	}
	reason := "it is assigned after its declaration; declare it anew in place of that"
	for ; changed.kind == kindMember || changed.kind == kindIndex; changed = changed.kids[0] {
		if changed.text == "constructor" { // it may be any class
			k.spoilClasses(top)
		}
		reason = "the script changes a property of it; keep that in a top-level variable"
	}
	b := changed.binding
	if changed.kind != kindRef || b.scope != top || !b.lexical && b.changes == 1 && n.kids[0] == changed && isVar(b) {
		return
	}
	k.spoil(tree.PlanName(b.name), reason)
}

// notePrototypes takes the source from each helper whose prototype n may take hold of, and so change.
func (k *linker) notePrototypes(n *node, top *scope) {
	for _, kid := range n.kids {
		object, method, args := kid.method()
		var owner *binding
		switch {
		case n.kind == kindBinary: // It is only compared.
			return
		case kid.is(kindMember, "prototype"):
			if kid.kids[0].namesFunction() {
				owner = kid.kids[0].binding
			}
		case method != "getPrototypeOf" || !object.isGlobal("Object") || len(args) == 0:
			continue
		}
		for _, b := range top.bindings {
			if name := tree.PlanName(b.name); (b == owner || owner == nil && b.uses > b.called) && k.helpers[name].Reason == "" {
				k.spoil(name, "the script may change its prototype; write all its members in a class")
			}
		}
	}
}

// isVar reports whether b was declared with var, which gives it its first value by an assignment.
func isVar(b *binding) bool { return b.value == nil || b.value.is(kindLiteral, "undefined") }

func (k *linker) spoilClasses(top *scope) {
	for _, b := range top.bindings {
		name := tree.PlanName(b.name)
		if strings.Contains(cmp.Or(k.helpers[name].Source, k.session.Helpers[name].Source), "static ") {
			k.spoil(name, "the script may change a static field of it; keep that in a top-level variable")
		}
	}
}

func (k *linker) spoil(name, reason string) {
	if helper, ok := k.helpers[name]; ok {
		k.helpers[name] = state.Helper{Reason: reason, Line: helper.Line}
	}
}
