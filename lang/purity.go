package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// purity works out which steps need "updates". It may name too many, never too few: the evaluator
// ends a run in which an unmarked step changes an older value.
type purity struct {
	// loose is set once a function that changes something has gone where it cannot be followed.
	// Every step may then call it.
	loose bool
	// impure remembers, for a named function, whether calling it changes something.
	impure map[*binding]bool
}

// updates reports whether evaluating n as a step may change something that an earlier step made.
func (p *printer) updates(n *node) bool {
	return p.changes(n, func(b *binding) bool { return p.env.find(b) == nil }, map[*binding]bool{})
}

// noteFunction looks at a function that is being printed.
func (p *printer) noteFunction(n *node) {
	f := n.function
	followed := f.callback || f.binding != nil && !f.binding.assigned && !f.binding.kept && f.binding.uses == f.binding.called
	if !followed && !p.loose {
		p.loose = p.changesOutside(n, map[*binding]bool{})
	}
}

func (p *printer) changesOutside(function *node, visiting map[*binding]bool) bool {
	return p.changes(function.kids[0], func(b *binding) bool { return b.scope.within(function.scope) }, visiting)
}

// changes reports whether n may assign a variable that is not local, or change a value that it did
// not make itself. visiting holds the named functions that were looked at already.
func (p *printer) changes(n *node, local func(*binding) bool, visiting map[*binding]bool) bool {
	kids := n.kids
	switch n.kind {
	case kindRef:
		return !local(n.binding) && p.isImpure(n.binding, visiting)
	case kindMember:
		// A function such as Object.assign is being passed around.
		p.loose = p.loose || isBuiltin(n.kids[0]) && js.IsMutator(n.text)
	case kindDeclare:
		if n.binding.hoisted && !local(n.binding) {
			return true
		}
	case kindAssign, kindChange:
		switch place := kids[0]; {
		case place.kind == kindName, place.kind == kindRef && !local(place.binding):
			return true
		case place.kind != kindRef && !p.isFresh(place.kids[0], local, 0):
			return true
		}
	case kindForm:
		if n.text == "field" && !p.isFresh(kids[0], local, 0) || n.text == "super" && !p.isFresh(kids[1], local, 0) {
			return true
		}
	case kindCall:
		if p.callChanges(n, local) {
			return true
		}
		if kids[0].kind == kindMember {
			if p.changes(kids[0].kids[0], local, visiting) {
				return true
			}
			kids = kids[1:]
		}
	}
	for _, kid := range kids {
		if p.changes(kid, local, visiting) {
			return true
		}
	}
	return false
}

// isBuiltin reports whether n is a global, or a variable that holds one.
func isBuiltin(n *node) bool {
	return n.builtin || n.kind == kindRef && n.binding.value != nil && n.binding.value.builtin
}

func (p *printer) callChanges(call *node, local func(*binding) bool) bool {
	object, name, args := call.method()
	switch mutates := js.IsMutator(name); {
	case call.kids[0].kind == kindIndex:
		return true
	case js.Applies(name) || len(args) > 1 && !mutates && callbackAt(name) == 0:
		p.loose = p.loose || call.contains(func(n *node) bool { return n.kind == kindMember && js.IsMutator(n.text) })
	case mutates && object.builtin:
		return len(args) > 0 && !p.isFresh(args[0], local, 0)
	case mutates:
		argument := len(args) > 0 && js.ChangesArgument(name)
		return !p.isFresh(object, local, 0) || argument && !p.isFresh(args[0], local, 0)
	}
	return false
}

func (p *printer) isImpure(b *binding, visiting map[*binding]bool) bool {
	value := b.known()
	if value == nil || value.kind != kindFunction || visiting[b] {
		return false
	}
	if impure, ok := p.impure[b]; ok {
		return impure
	}
	first := len(visiting) == 0
	visiting[b] = true
	impure := p.changesOutside(value, visiting)
	// A function that is already being visited counts as pure, which ends the search in a cycle. So
	// "pure" is certain only for the outermost one, and only that is remembered.
	if impure || first {
		p.impure[b] = impure
	}
	return impure
}

// isFresh reports whether n surely gives a value that the code in question made itself.
func (p *printer) isFresh(n *node, local func(*binding) bool, depth int) bool {
	switch n.kind {
	case kindArray, kindObject:
		return true
	case kindForm:
		if n.text == "new" && n.kids[0].builtin && len(n.kids) > 1 && makesView(n.kids[0].text) {
			return p.hasOwnBytes(n.kids[1], local, depth)
		}
		return n.text == "merge" || n.text == "omit" || n.text == "new" && n.kids[0].builtin && n.kids[0].text != "Object" && n.kids[0].text != "Promise"
	case kindRef:
		b := n.binding
		return local(b) && !b.assigned && (b.fresh || b.value != nil && depth < 8 && p.isFresh(b.value, local, depth+1))
	}
	object, name, args := n.method()
	switch builtins := builtinsOf(object, name); {
	case p.ownMethods[name]:
		return false
	case object.builtin:
		return builtins.All(givesNew) && (!builtins.Any(givesView) || len(args) > 0 && p.hasOwnBytes(args[0], local, depth))
	case arrayResult(name).Form == js.FormSubject, name == "update", builtins.Any(givesView) && p.mayHaveBytes():
		return p.isFresh(object, local, depth)
	default:
		// Only the methods that make lists count. An object of the script's own may well have a "get" or a "keys".
		return builtins.All(givesNew) && builtins.Any(givesList)
	}
}

// hasOwnBytes reports whether a view that is made from n surely shares nothing with an older value.
func (p *printer) hasOwnBytes(n *node, local func(*binding) bool, depth int) bool {
	return n.kind == kindLiteral || n.kind == kindText || n.kind == kindBinary || n.is(kindMember, "length") || p.isFresh(n, local, depth)
}

// mayHaveBytes reports whether the script names something that a Buffer can come from. Otherwise
// its slices are copies.
func (p *printer) mayHaveBytes() bool {
	for _, name := range append(p.taken.All(), p.claimed.All()...) {
		if global, _ := js.Global(name); js.GivesBytes(global) || slices.Contains(p.options.Variables, name) {
			return true
		}
	}
	return false
}

func makesView(name string) bool {
	global, _ := js.Global(name)
	traits := js.TraitsOf(global)
	return traits != nil && traits.Makes.MayShare()
}

func givesView(t *js.Traits) bool { return t.Gives.MayShare() }

func givesNew(t *js.Traits) bool { return t.Gives != nil && t.Gives.IsNew() }

func givesList(t *js.Traits) bool {
	return t.Gives.Always(func(r *js.Result) bool { return r.Form == js.FormList || r.Form == js.FormNull })
}

// arrayResult describes what the array method of that name gives. It has no form if there is none.
func arrayResult(name string) js.Result {
	if traits := js.TraitsOf(js.ArrayKind.Methods[name]); traits != nil {
		return *traits.Gives
	}
	return js.Result{}
}
