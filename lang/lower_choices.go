package lang

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/plan"
)

// A tool that data chooses is still named in the plan. A call of one becomes a step for each tool
// that it may be. Any other use of a group of tools gets an object of routines, one for each tool.

// A choice is a way to a tool, or to a group, of which at least the first key is computed.
type choice struct {
	group []string
	// links are the index and the members after it, innermost first.
	links []*node
}

// A member is a name in a group of tools. An alias is a further spelling, which is not listed.
type member struct {
	key   string
	alias bool
}

func (l *lowerer) isTool(path []string) bool {
	_, ok := l.options.Tools.Resolve(path...)
	return ok
}

// groupOf gives the path of the group of tools that n is.
func (l *lowerer) groupOf(n *node) (path []string, ok bool) {
	s := l.staticOf(n)
	if s == nil || s.function != nil || s.guessed {
		return nil, false
	}
	return s.path, l.isGroup(s.path)
}

func (l *lowerer) hasMembers(path []string) bool {
	return len(path) == 0 || l.options.Tools.IsNamespace(path...)
}

// isGroup reports whether path has members, and is no tool itself.
func (l *lowerer) isGroup(path []string) bool { return l.hasMembers(path) && !l.isTool(path) }

func child(group []string, key string) []string { return append(slices.Clip(group), key) }

// membersOf lists the names in a group, in the order in which its tools were mounted.
func (l *lowerer) membersOf(at *node, group []string) (members []member) {
	prefix := strings.Join(child(group, ""), ".")
	if known, ok := l.groups[prefix]; ok {
		return known
	}
	positions := map[string]int{}
	for _, t := range l.options.Tools.Listed() {
		alias := false
		for _, spelling := range l.options.Tools.Spellings(t.Name) {
			l.spend(at.at, 1)
			if rest, inside := strings.CutPrefix(spelling, prefix); inside {
				key, _, _ := strings.Cut(rest, ".")
				if _, seen := positions[key]; !seen {
					positions[key], members = len(members), append(members, member{key, true})
				}
				m := &members[positions[key]]
				m.alias, alias = m.alias && alias, true
			}
		}
	}
	if l.groups == nil {
		l.groups = map[string][]member{}
	}
	l.groups[prefix] = members
	return members
}

// allMembers is [lowerer.membersOf], and refuses a group whose tools cannot all be named.
func (l *lowerer) allMembers(at *node, group []string) []member {
	members, name := l.membersOf(at, group), strings.Join(group, ".")
	switch {
	case slices.ContainsFunc(members, func(m member) bool { return m.key == "*" }):
		l.refuse(at.start().at, codeComputedTool, "name each tool in full, or take its name from a list of literals",
			"the tools of %s have no fixed list, so data cannot choose among them", name)
		return nil
	case len(members) == 0 && len(group) > 0:
		l.refuse(at.start().at, codeUnknownTool, l.options.Tools.Hint(name+".*"), "%s has no tools", name)
	}
	return members
}

// candidates lists the keys in a group that link may read.
func (l *lowerer) candidates(link *node, group []string) (keys []string) {
	if texts, known := l.textsOf(keyOf(link)); known {
		return slices.DeleteFunc(texts, func(key string) bool {
			path := child(group, key)
			return strings.Contains(key, ".") || !l.isTool(path) && !l.isGroup(path)
		})
	}
	for _, m := range l.allMembers(link, group) {
		keys = append(keys, m.key)
	}
	slices.Sort(keys) // The plan stays the same when a server lists its tools in another order.
	return keys
}

// choiceOf reads n as a choice, or gives nil.
func (l *lowerer) choiceOf(n *node) *choice {
	if n.kind != kindMember && n.kind != kindIndex {
		return nil
	}
	if group := l.staticOf(n.kids[0]); group != nil {
		if group.function != nil || group.guessed || !l.hasMembers(group.path) || l.staticOf(n) != nil {
			return nil
		}
		return &choice{group.path, []*node{n}}
	}
	c := l.choiceOf(n.kids[0])
	if c == nil || n.kind == kindMember && isInherited(n.text) {
		return nil
	}
	hasGroup := false
	l.table(c.group, c.links, func(path []string) *node {
		hasGroup = hasGroup || l.isGroup(path)
		return nil
	})
	if !hasGroup {
		return nil
	}
	return &choice{c.group, append(c.links, n)}
}

// isInherited reports whether key is a method by which a script looks at a group, or calls a tool.
func isInherited(key string) bool {
	return key == "hasOwnProperty" || js.Applies(key)
}

// isMethodOfTool reports whether key, after path, is a method that a tool has as a function.
func (l *lowerer) isMethodOfTool(path []string, key string) bool {
	return isInherited(key) && l.isTool(path) && !l.hasMembers(path) && !l.isTool(child(path, key))
}

// table gives nested objects with what leaf makes of each path that the links may lead to, unless that is nil.
func (l *lowerer) table(group []string, links []*node, leaf func(path []string) *node) *node {
	if len(links) == 0 {
		return leaf(group)
	}
	object := branch(kindObject, 0, "")
	if !l.hasMembers(group) {
		return object
	}
	for _, key := range l.candidates(links[0], group) {
		l.spend(links[0].at, 1)
		if value := l.table(child(group, key), links[1:], leaf); value != nil {
			object.kids = append(object.kids, text(0, key), value)
		}
	}
	return object
}

// chosen gives what leaf makes of the tool or the group that c comes to.
func (l *lowerer) chosen(c *choice, leaf func(path []string) *node) *node {
	value := l.table(c.group, c.links, leaf)
	value.at = c.links[0].start().at
	for i, link := range c.links {
		if value = link.with(l.operands(link, append([]*node{value}, link.kids[1:]...))...); i == 0 {
			value.optional = false
		}
	}
	return value
}

// maxDispatched is how many steps the calls of choices may have in all, before further ones that have
// no options go through the tools' shared routines. That keeps the plan small for a large catalogue.
const maxDispatched = 1000

// dispatch lowers the call of a choice. It gives nil if the call is no such, or is left to a routine.
func (l *lowerer) dispatch(call *node, id string, awaited bool) *node {
	c := l.choiceOf(call.kids[0])
	if c == nil || call.optional || slices.ContainsFunc(c.links[1:], func(link *node) bool { return link.optional }) ||
		l.dispatched > maxDispatched && len(call.kids) <= 2 {
		return nil
	}
	var names []string
	picked := l.chosen(c, func(path []string) *node {
		name, ok := l.options.Tools.Resolve(path...)
		if !ok {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return text(0, name)
	})
	l.dispatched += len(names)
	last := c.links[len(c.links)-1]
	if len(names) == 0 && last.kind == kindMember {
		return l.refuse(last.at, codeUnknownTool, l.options.Tools.Hint(last.text), "no server that this may be has a tool %q", last.text)
	}
	group := picked.kids[0]
	if len(c.links) > 1 {
		group = l.save(group)
	}
	key := l.save(keyOf(picked))
	name := l.let("", branch(kindIndex, picked.at, "", group, key))
	// As one variable, the arguments meet only the schema of the tool that is chosen.
	args := l.operands(call, call.kids[1:])
	switch {
	case len(args) == 0:
		args = []*node{l.let("", undefined(call.start().at))}
	case args[0].isSpread():
		args[0] = l.freeze(call, args[0])
	default:
		args[0] = l.let("", args[0])
	}
	missing := form(call.at, "new", l.global("TypeError"), form(0, "text", text(0, describe(last.kids[0])+"."), key, text(0, " is not a function")))
	l.leave(form(call.at, "throw", missing), branch(kindIf, call.start().at, "", operation("!=", form(0, "typeof", name), text(0, "string"))))
	answers := branch(kindObject, call.start().at, "")
	for _, tool := range names {
		d := l.begin(call, "")
		d.If = d.expression(operation("==", name, text(0, tool)))
		d.callTool([]string{tool}, args)
		answers.kids = append(answers.kids, text(0, tool), d.emitAwaited(awaited))
		if d.OnError == plan.Skip && id != "" {
			l.skipping = append(l.skipping, d.ID)
		}
	}
	return l.let(id, branch(kindIndex, 0, "", answers, name))
}

// describe spells the way to a group for an error's message.
func describe(n *node) string {
	switch n.kind {
	case kindMember:
		return describe(n.kids[0]) + "." + n.text
	case kindIndex:
		return describe(n.kids[0]) + "[…]"
	case kindRef:
		if n.binding.name != "" {
			return n.binding.name
		}
	case kindTool, kindName:
		if n.text != "" {
			return n.text
		}
	}
	return "tools"
}

// shared gives the tool or the group at path as a value. There is one for the whole script, in
// the first steps of the plan, so that it equals itself.
func (l *lowerer) shared(at *node, path []string) *node {
	id, isTool := l.options.Tools.Resolve(path...)
	if !isTool {
		id = l.groupID(at, path)
	}
	if l.values[id] == "" {
		if l.values == nil {
			l.values = map[string]string{}
		}
		outer := l.list
		l.list = &l.prelude
		if isTool {
			l.values[id] = l.toolRoutine(at, path, "", maxPasses).text
			l.held = append(l.held, heldTool{l.prelude.steps[len(l.prelude.steps)-1], at, path})
		} else {
			l.values[id] = l.let("", l.groupObject(at, path, func(path []string) *node { return l.shared(at, path) })).text
		}
		l.list = outer
	}
	return &node{kind: kindName, at: at.start().at, text: l.values[id], fixed: true}
}

// groupID is the same for each spelling of a group, and is no tool's name.
func (l *lowerer) groupID(at *node, path []string) string {
	for _, m := range l.membersOf(at, path) {
		if name, ok := l.options.Tools.Resolve(child(path, m.key)...); ok && len(path) > 0 {
			parts := strings.Split(name, ".")
			return "$" + strings.Join(parts[:min(len(path), len(parts))], ".")
		}
	}
	return "$" + strings.Join(path, ".")
}

// groupObject gives a frozen object with what value makes of each member. It inherits the aliases.
func (l *lowerer) groupObject(at *node, group []string, value func(path []string) *node) *node {
	own, aliases := branch(kindObject, 0, ""), branch(kindObject, 0, "")
	for _, m := range l.allMembers(at, group) {
		object := own
		if m.alias {
			object = aliases
		}
		object.kids = append(object.kids, text(0, m.key), value(child(group, m.key)))
	}
	if len(aliases.kids) > 0 {
		own = methodCall(l.global("Object"), "assign", instance("Object", aliases, branch(kindObject, 0, "")), own)
	}
	object := l.global("Object")
	object.at = at.start().at
	return methodCall(object, "freeze", own)
}

// listing lowers n if all that it does with a group is look at its names, which then makes no tool
// callable. Otherwise it gives nil.
func (l *lowerer) listing(n *node) *node {
	names := func(path []string) *node {
		if !l.isGroup(path) {
			return l.global("Boolean") // It stands in for the tool, as any function could.
		}
		return l.groupObject(n, path, func([]string) *node { return literal(0, "true") })
	}
	stand := func(group *node) *node {
		if path, ok := l.groupOf(group); ok {
			return names(path)
		} else if c := l.choiceOf(group); c != nil && !hasOptionalLink(group) {
			return l.chosen(c, names)
		}
		return nil
	}
	at := -1
	switch object, name, args := n.method(); {
	case n.is(kindForm, "keysIn") || n.is(kindForm, "typeof") || n.is(kindUnary, "!"):
		at = 0
	case n.is(kindBinary, "in") && !l.acts(n.kids[0]),
		object.isGlobal("Object") && len(args) > 0 && (name == "keys" || name == "hasOwn" || name == "getOwnPropertyNames"):
		at = 1
	case name == "hasOwnProperty":
		if group := stand(object); group != nil {
			return n.with(append([]*node{n.kids[0].with(l.save(group))}, l.operands(n, args)...)...)
		}
	}
	if at < 0 {
		return nil
	}
	kids := slices.Clone(n.kids)
	if kids[at] = stand(kids[at]); kids[at] == nil {
		return nil
	}
	return n.with(l.operands(n, kids)...)
}
