package lang

import (
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// textsOf lists the strings that the key n may be, and reports whether it can name nothing else. It
// follows variables, parameters, and literal lists and objects that the script never changes.
func (l *lowerer) textsOf(n *node) (texts []string, known bool) {
	if n = l.constantOf(n); n.kind == kindText {
		return []string{n.text}, true
	}
	if l.uses == nil {
		l.uses = indexUses(l.root)
	}
	f := &finder{uses: l.uses, compilation: l.compilation, fuel: textsFuel}
	texts, known = f.texts(n)
	l.spend(n.at, textsFuel-f.fuel)
	return texts, known
}

// textsFuel bounds the search for the texts of one key.
const textsFuel = 5000

func (f *finder) texts(n *node) (texts []string, known bool) {
	literals, known := f.literals(n)
	for _, literal := range literals {
		switch {
		case literal.kind == kindArray || literal.kind == kindObject || literal.kind == kindFunction:
			return nil, false // Its text could be anything.
		case literal.is(kindLiteral, "nil"):
			literal = text(0, "null")
		}
		if !slices.Contains(texts, literal.text) {
			texts = append(texts, literal.text)
		}
	}
	return texts, known && f.fuel >= 0
}

// possibleValues lists the literals that n may be, and reports whether it can be nothing else. Unlike
// [lowerer.textsOf], it takes it on trust that no list or object is changed.
func possibleValues(n *node) (values []*node, known bool) {
	if values, known = (&finder{fuel: 2000}).literals(n); len(values) > 200 {
		return nil, false
	}
	return values, known
}

// uses says where each node of a script stands, and where each variable is named.
type uses struct {
	parents map[*node]*node
	refs    map[*binding][]*node
}

func indexUses(root *node) *uses {
	u := &uses{map[*node]*node{}, map[*binding][]*node{}}
	root.contains(func(n *node) bool {
		if n.kind == kindRef {
			u.refs[n.binding] = append(u.refs[n.binding], n)
		}
		for _, kid := range n.kids {
			u.parents[kid] = n
		}
		return false
	})
	return u
}

// A finder follows a value back to the literals that it may be. Its fuel bounds the search.
type finder struct {
	// uses and compilation are nil for one that does not look for changes.
	*uses
	*compilation
	fuel int
	// open holds the variables being followed, to which a recursive helper comes back. A nil stands
	// where the search went on to a value's container.
	open []*binding
}

func (f *finder) literals(nodes ...*node) (found []*node, known bool) {
	for _, n := range nodes {
		more, known := f.literalsOf(n)
		if found = append(found, more...); !known {
			return nil, false
		}
	}
	return found, true
}

func (f *finder) literalsOf(n *node) ([]*node, bool) {
	object, name, args := n.method()
	switch f.fuel--; {
	case f.fuel < 0:
	case n.kind == kindText || n.kind == kindLiteral || n.kind == kindFunction:
		return []*node{n}, true
	case n.kind == kindArray || n.kind == kindObject:
		return []*node{n}, f.stays(n, 1)
	case n.kind == kindConditional:
		return f.literals(n.kids[1:]...)
	case n.kind == kindLogical || n.kind == kindChain:
		found, known := f.literals(n.kids...)
		return append(found, absent), known
	case n.is(kindForm, "take"):
		return f.literals(n.kids[0])
	case n.kind == kindRef:
		return f.variable(n.binding)
	case n.kind == kindMember || n.kind == kindIndex:
		return f.parts(n.kids[0], keyOf(n))
	case object.isGlobal("Object") && len(args) == 1 && name == "freeze":
		return f.containers(args[0])
	case object.isGlobal("Object") && len(args) == 1 && listLevels[name] > 0:
		lists, known := f.listed(name, args[0])
		return lists, known && f.stays(n, listLevels[name])
	case n.is(kindForm, "merge"):
		objects, known := f.merged(n)
		return objects, known && f.stays(n, 1)
	case name == "find" || name == "at":
		return f.parts(object, nil)
	case name == "filter" || name == "slice":
		elements, known := f.parts(object, nil)
		return []*node{branch(kindArray, n.at, unordered, elements...)}, known
	}
	return nil, false
}

func (f *finder) variable(b *binding) ([]*node, bool) {
	if i := slices.Index(f.open, b); i >= 0 {
		return nil, !slices.Contains(f.open[i:], nil)
	}
	f.open = append(f.open, b)
	defer func() { f.open = f.open[:len(f.open)-1] }()
	switch function := b.scope.function; {
	case len(b.given) != b.changes:
	case b.value != nil:
		return f.literals(append([]*node{b.value}, b.given...)...)
	case b.assigned:
	case b.among != nil && (f.uses == nil || function.callback || !slices.Contains(function.params, b)):
		return f.parts(b.among, nil)
	default:
		if args := argumentsFor(b); args != nil {
			return f.literals(args...)
		}
	}
	return nil, false
}

// argumentsFor lists what the parameter b is given, if its function is only ever called by name.
func argumentsFor(b *binding) (args []*node) {
	f := b.scope.function
	position := slices.Index(f.params, b)
	if position < 0 || f.binding == nil || f.binding.uses != len(f.binding.calls) {
		return nil
	}
	args = []*node{absent}
	for _, call := range f.binding.calls {
		if slices.ContainsFunc(call.kids, (*node).isSpread) {
			return nil
		}
		if position+1 < len(call.kids) {
			args = append(args, call.kids[position+1])
		}
	}
	return args
}

// merged gives the objects that the merge n may make, if each of its parts is known.
func (f *finder) merged(n *node) ([]*node, bool) {
	wholes := []*node{branch(kindObject, n.at, "")}
	for _, part := range n.kids {
		objects, known := f.containers(part)
		if f.fuel -= len(wholes) * len(objects); !known || f.fuel < 0 {
			return nil, false
		}
		var longer []*node
		for _, object := range objects {
			if object.kind != kindObject && object.kind != kindLiteral {
				return nil, false
			}
			for _, whole := range wholes {
				longer = append(longer, whole.with(slices.Concat(whole.kids, object.kids)...))
			}
		}
		wholes = longer
	}
	return wholes, true
}

func (f *finder) containers(n *node) ([]*node, bool) {
	f.open = append(f.open, nil)
	defer func() { f.open = f.open[:len(f.open)-1] }()
	return f.literals(n)
}

// parts gives what the property key of n may be. A nil key stands for any element.
func (f *finder) parts(n, key *node) ([]*node, bool) {
	wholes, known := f.containers(n)
	exact := key != nil && (key.kind == kindText || key.kind == kindLiteral)
	parts := []*node{absent}
	for _, whole := range wholes {
		switch {
		case whole.kind == kindText || whole.kind == kindFunction || whole.kind == kindArray && slices.ContainsFunc(whole.kids, (*node).isSpread):
			return nil, false
		case whole.kind == kindArray:
			for i, element := range whole.kids {
				if !exact || whole.text == unordered || key.text == strconv.Itoa(i) {
					parts = append(parts, element)
				}
			}
		case whole.kind == kindObject:
			for pair := range slices.Chunk(whole.kids, 2) {
				if !exact || pair[0].kind != kindText || pair[0].text == key.text {
					parts = append(parts, pair[1])
				}
			}
		}
	}
	if !known {
		return nil, false
	}
	return f.literals(parts...)
}

// unordered marks a list whose element may stand at any position.
const unordered = "unordered"

// listLevels says how many levels of new lists each of these functions of Object makes.
var listLevels = map[string]int{"keys": 1, "values": 1, "entries": 2}

// listed gives what the function of Object with that name makes of n.
func (f *finder) listed(name string, n *node) ([]*node, bool) {
	objects, known := f.containers(n)
	var lists []*node
	for _, object := range objects {
		if object.kind != kindObject && object.kind != kindLiteral {
			return nil, false
		}
		for pair := range slices.Chunk(object.kids, 2) {
			element := map[string]*node{"keys": pair[0], "values": pair[1], "entries": branch(kindArray, 0, "", pair...)}[name]
			lists = append(lists, branch(kindArray, 0, unordered, element))
		}
	}
	return lists, known
}

// stays reports whether nothing changes the lists or objects that n makes, which are levels deep.
func (f *finder) stays(n *node, levels int) bool {
	return f.uses == nil || f.parents[n] == nil || !f.leaks(n, levels)
}

// leaks reports whether the script may change a literal that lies levels deep in the value of n,
// where 1 is that value itself.
func (f *finder) leaks(n *node, levels int) bool {
	parent := f.parents[n]
	if f.fuel--; levels == 0 || parent == nil || f.fuel < 0 {
		return levels > 0
	}
	object, name, args := parent.method()
	switch first := parent.kids[0] == n; {
	case parent.kind == kindArray || parent.kind == kindObject:
		return f.leaks(parent, levels+1)
	case parent.kind == kindBinary || parent.kind == kindUnary || parent.is(kindForm, "text") || parent.is(kindForm, "keysIn"):
		return f.conversionsRunCode()
	case parent.kind == kindLogical || parent.kind == kindChain || parent.kind == kindConditional || parent.is(kindForm, "take"):
		return f.leaks(parent, levels)
	case parent.kind == kindDeclare:
		return f.variableLeaks(parent.binding, levels)
	case parent.kind == kindForOf && first:
		return f.variableLeaks(parent.binding, levels-1)
	case (parent.kind == kindMember || parent.kind == kindIndex) && first:
		return f.partLeaks(parent, levels)
	case object.isGlobal("Object") && len(args) == 1:
		depth, reads := map[string]int{"keys": 0, "freeze": levels, "values": levels, "entries": levels + 1}[name]
		return !reads || f.leaks(parent, depth)
	}
	return true
}

func (f *finder) variableLeaks(b *binding, levels int) bool {
	return slices.ContainsFunc(f.refs[b], func(ref *node) bool { return f.leaks(ref, levels) })
}

// partLeaks is [finder.leaks] for the object of a member.
func (f *finder) partLeaks(member *node, levels int) bool {
	switch user := f.parents[member]; {
	case user == nil:
		return true
	case user.kids[0] != member:
	case user.kind == kindAssign || user.kind == kindChange:
		return true
	case user.kind == kindCall:
		name, args := member.text, user.kids[1:]
		if f.ownMethods[name] || member.kind == kindIndex || js.IsMutator(name) {
			return true
		}
		switch name {
		case "includes", "indexOf", "join":
			return f.conversionsRunCode()
		case "slice":
			return f.leaks(user, levels)
		case "filter":
			if f.leaks(user, levels) {
				return true
			}
		case "at":
			return f.leaks(user, levels-1)
		case "find":
			if f.leaks(user, levels-1) {
				return true
			}
		case "map", "flatMap", "forEach":
		default:
			return true
		}
		if len(args) != 1 || args[0].kind != kindFunction {
			return true
		}
		callback := args[0].function
		return len(callback.params) > 2 || callback.rest != nil || len(callback.params) > 0 && f.variableLeaks(callback.params[0], levels-1)
	}
	return f.leaks(member, levels-1)
}

// conversions names the methods by which an object becomes a text or a number.
var conversions = []string{"toString", "valueOf", "toPrimitive"}

// conversionsRunCode reports whether making a text or a number of a value may run a method of the script's own.
func (c *compilation) conversionsRunCode() bool {
	return slices.ContainsFunc(conversions, func(name string) bool { return c.ownMethods[name] })
}
