package lang

import (
	"slices"
	"strconv"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
)

// A machine is the body of a generator that is a value. It becomes a function that returns at each
// yield. Called again, that function skips all that lies before the yield, and goes on from there.
// So its variables move out of it.
type machine struct {
	*resolver
	// outer is the body of the generator function, made the generator that it returns, and run that function.
	outer, made, run *node
	// state holds the number of the yield at which it stands, and 0 while it runs.
	state  *binding
	yields int
	// declarations are those of the variables that moved.
	declarations []*node
}

// linkGenerators gives each generator its class, which may add generators of the library's own.
func (r *resolver) linkGenerators() {
	for i := 0; i < len(r.machines); i++ {
		class, m := "Generator", r.machines[i]
		if m.run.function.async {
			class = "AsyncGenerator"
		} else if r.wantsHelpers {
			class = "GeneratorWithHelpers"
		}
		m.made.kids[0] = r.linked(m.made.at, class)
	}
}

func isYield(n *node) bool { return n.kind == kindForm && (n.text == "yield" || n.text == "yield*") }

// hasYield reports whether n holds a yield outside its functions.
func hasYield(n *node) bool {
	return isYield(n) || n.kind != kindFunction && slices.ContainsFunc(n.kids, hasYield)
}

func (m *machine) build() {
	at, body := m.run.at, m.run.kids[0]
	m.scope, m.function = m.run.scope, m.run.function
	m.state = m.moved(m.literal(at, "0"))
	body.contains(func(n *node) bool {
		if n.kind == kindJump && n.target == m.function.exit {
			n.kids = []*node{m.result(n.kids[0], "true")}
		}
		return false
	})
	m.flatten(body)
	m.resumable(body)
	m.outer.kids = slices.Insert(m.outer.kids, len(m.outer.kids)-1, m.declarations...)
}

// moved gives a new variable that lasts as long as the generator.
func (m *machine) moved(value *node) *binding {
	b := m.add(m.outer.scope, "")
	b.assigned, b.changes = true, 1
	m.declarations = append(m.declarations, m.declaration(value.at, b, value))
	return b
}

func (m *machine) result(value *node, done string) *node {
	at := value.at
	return m.branch(kindObject, at, "", m.text(at, "value"), value, m.text(at, "done"), m.literal(at, done))
}

// flatten makes each yield in a block a statement of its own.
func (m *machine) flatten(block *node) {
	if !hasYield(block) {
		return
	}
	var flat []*node
	for _, s := range block.kids {
		switch {
		case !hasYield(s):
		case isYield(s):
			s = s.with(m.spill(s.kids[0], &flat))
		case s.kind == kindBlock:
			m.flatten(s)
		case s.kind == kindWhile && s.text != "do" && hasYield(s.kids[0]):
			stop := &node{kind: kindJump, at: s.at, text: "break", target: s.target, kids: []*node{absent}}
			s.kids[0], s.kids[2] = m.literal(s.at, "true"), m.enclosed(m.onlyIf(negation(s.kids[0]), stop), s.kids[2])
			fallthrough
		case s.kind == kindWhile:
			if m.flatten(s.kids[2]); hasYield(s.kids[0]) || hasYield(s.kids[1]) {
				s = m.refuseYield(s)
			}
		case s.kind == kindForOf: // Only its list has a yield.
			s.kids[0] = m.spill(s.kids[0], &flat)
		case s.kind == kindIf || s.kind == kindLabel || s.kind == kindTry:
			for i, part := range s.kids {
				if i == 0 && s.kind == kindIf {
					s.kids[0] = m.spill(part, &flat)
				} else {
					m.flatten(part)
				}
			}
		default:
			s = m.spill(s, &flat)
		}
		flat = append(flat, s)
	}
	block.kids = flat
}

func (m *machine) refuseYield(n *node) *node {
	return m.refuse(n.at, codeGenerator, "give it a statement of its own: const reply = yield value;", "a yield cannot stand here")
}

// spill appends the statements that evaluate n up to its last yield, and gives what is left of it.
func (m *machine) spill(n *node, flat *[]*node) *node {
	if !hasYield(n) {
		return n
	}
	at := n.at
	// choose gives the variable into which statements put the value.
	choose := func(statements func(set func(*node) *node) []*node) *node {
		b := m.moved(undefined(at))
		block := m.enclosed(statements(func(value *node) *node { return assignment(m.use(at, b), "", value) })...)
		m.flatten(block)
		*flat = append(*flat, block)
		return m.use(at, b)
	}
	switch last := len(n.kids) - 1; {
	case isYield(n):
		return choose(func(set func(*node) *node) []*node { return []*node{n, set(m.use(at, m.function.params[1]))} })
	case n.kind == kindBlock:
		return choose(func(set func(*node) *node) []*node {
			return []*node{n.with(append(slices.Clone(n.kids[:last]), set(n.kids[last]))...)}
		})
	case n.kind == kindConditional:
		return choose(func(set func(*node) *node) []*node {
			return []*node{m.branch(kindIf, at, "", n.kids[0], m.enclosed(set(n.kids[1])), m.enclosed(set(n.kids[2])))}
		})
	case n.kind == kindLogical && hasYield(n.kids[1]):
		left := m.kept(m.spill(n.kids[0], flat), flat)
		return m.spill(m.branch(kindConditional, at, "", needsRight(n.text, left), n.kids[1], left.with()), flat)
	case n.kind == kindAssign && n.text != "":
		place, read := n.kids[0].with(), n.kids[0].with()
		for _, part := range n.kids[0].kids {
			part = m.kept(m.spill(part, flat), flat)
			place.kids, read.kids = append(place.kids, part), append(read.kids, part.with(part.kids...))
		}
		if isLogical(n.text) {
			return m.spill(m.branch(kindLogical, at, n.text, read, assignment(place, "", n.kids[1])), flat)
		}
		return m.spill(assignment(place, "", operation(n.text, read, n.kids[1])), flat)
	case n.kind == kindCall && hasOptionalLink(n) && slices.ContainsFunc(n.kids[1:], hasYield) ||
		n.kind == kindIndex && hasOptionalLink(n) && hasYield(n.kids[1]):
		return m.refuseYield(n)
	}
	n = n.with(slices.Clone(n.kids)...)
	var this []*node
	for i, kid := range n.kids {
		n.kids[i] = m.spill(kid, flat)
		switch kid = n.kids[i]; {
		case !slices.ContainsFunc(n.kids[i+1:], hasYield):
		case i == 0 && (n.kind == kindAssign || n.kind == kindCall && (kid.kind == kindMember || kid.kind == kindIndex)):
			for j, part := range kid.kids { // It stays a place, or a method.
				kid.kids[j] = m.kept(part, flat)
			}
			if n.kind == kindCall && !isConstant(kid.start()) {
				this = m.lookUp(n, flat)
			}
		case n.is(kindForm, "text") || n.is(kindForm, "merge"): // It is turned into text, or copied, at once.
			n.kids[i] = m.kept(n.with(kid), flat)
		default:
			n.kids[i] = m.kept(kid, flat)
		}
	}
	if this != nil {
		n.kids = slices.Insert(n.kids, 1, this...)
	}
	return n
}

// lookUp reads the method of a call now, before its arguments yield. Unless only a built-in has that
// name, the call goes through what was read, and lookUp gives the receiver to put before the arguments.
func (m *machine) lookUp(call *node, flat *[]*node) []*node {
	method := call.kids[0]
	copies := lists.Map(method.kids, func(part *node) *node { return part.with(part.kids...) })
	found := m.kept(method.with(copies...), flat)
	if method.kind == kindMember && js.IsMethod(method.text) && !m.ownMethods[method.text] {
		return nil
	}
	call.kids[0] = m.branch(kindMember, method.at, "call", found)
	return method.kids[:1]
}

// kept gives a node for the value that n has now.
func (m *machine) kept(n *node, flat *[]*node) *node {
	switch {
	case isConstant(n) || n.is(kindForm, "hole"):
		return n
	case n.isSpread():
		return n.with(m.kept(m.branch(kindArray, n.at, "", n), flat))
	}
	b := m.moved(undefined(n.at))
	*flat = append(*flat, assignment(m.use(n.at, b), "", n))
	return m.use(n.at, b)
}

// isConstant reports whether n is a literal, a built-in or a tool, and so the same whenever it is evaluated.
func isConstant(n *node) bool {
	return n.kind == kindLiteral || n.kind == kindText || n.builtin || isTool(n)
}

// isTool reports whether n spells the way to a tool or a group of them.
func isTool(n *node) bool {
	switch n.kind {
	case kindMember:
		return isTool(n.kids[0])
	case kindRef:
		return n.binding.known() != nil && !n.binding.circular && isTool(n.binding.value)
	}
	return n.kind == kindTool
}

// stands gives the test that the machine is on its way to a yield after the one with that number.
func (m *machine) stands(n *node, after int) *node {
	return operation(">", m.use(n.at, m.state), m.literal(n.at, strconv.Itoa(after)))
}

// resumable rewrites a statement, so that it can be entered on the way to one of its yields.
func (m *machine) resumable(n *node) {
	at := n.at
	switch {
	case !hasYield(n):
	case isYield(n):
		*n = *m.yield(n)
	case n.kind == kindBlock:
		m.resumableBlock(n)
	case n.kind == kindIf:
		m.resumable(n.kids[1])
		n.kids[0] = m.branch(kindConditional, at, "", m.stands(n, 0), negation(m.stands(n, m.yields)), n.kids[0])
		if len(n.kids) > 2 {
			m.resumable(n.kids[2])
		}
	case n.kind == kindWhile:
		m.resumable(n.kids[2])
		if n.text != "do" && !n.kids[0].is(kindLiteral, "true") {
			n.kids[0] = operation("||", m.stands(n, 0), n.kids[0])
		}
	case n.kind == kindLabel:
		m.resumable(n.kids[0])
	case n.kind == kindTry:
		m.resumable(n.kids[0])
		if first := m.yields; hasYield(n.kids[1]) { // The way into a handler is a throw.
			caught, scope := n.binding, n.scope
			n.scope = m.open()
			n.binding, m.scope = m.add(n.scope, ""), m.scope.parent
			n.kids[1] = &node{kind: kindBlock, at: at, scope: scope, kids: []*node{m.declaration(at, caught, m.use(at, n.binding)), n.kids[1]}}
			m.resumable(n.kids[1])
			n.kids[0] = m.enclosed(m.onlyIf(m.stands(n, first), m.form(at, "throw", absent)), n.kids[0])
		}
		if n.kids[2] != absent {
			n.kids[2] = m.enclosed(m.onlyIf(negation(m.stands(n, 0)), n.kids[2]))
		}
	}
}

// yield gives the statements that return at the yield n, and go on after it as the caller says.
func (m *machine) yield(n *node) *node {
	at, value := n.at, m.result(n.kids[0], "false")
	if n.text == "yield*" {
		value = m.branch(kindObject, at, "", m.text(at, "delegate"), n.kids[0])
	}
	m.yields++
	becomes := func(state int) *node { return assignment(m.use(at, m.state), "", m.literal(at, strconv.Itoa(state))) }
	how, sent := m.function.params[0], m.function.params[1]
	asked := func(what string, statement *node) *node {
		return m.onlyIf(operation("==", m.use(at, how), m.text(at, what)), statement)
	}
	m.open()
	result, declare := m.temporary(value)
	suspend := m.branch(kindIf, at, "", negation(m.stands(n, 0)), m.close(at, declare, becomes(m.yields), m.leave(at, m.use(at, result))))
	return m.enclosed(suspend, becomes(0), asked("throw", m.form(at, "throw", m.use(at, sent))), asked("return", m.leave(at, m.result(m.use(at, sent), "true"))))
}

func (m *machine) resumableBlock(block *node) {
	statements, start := m.moveVariables(block), 0
	for i, s := range block.kids {
		if !hasYield(s) {
			continue
		}
		if before := block.kids[start:i:i]; len(before) > 0 {
			statements = append(statements, m.branch(kindIf, before[0].at, "", negation(m.stands(before[0], 0)), m.enclosed(before...)))
		}
		if m.resumable(s); slices.ContainsFunc(block.kids[i+1:], hasYield) {
			s = m.onlyIf(negation(m.stands(s, m.yields)), s)
		}
		statements, start = append(statements, s), i+1
	}
	block.kids = append(statements, block.kids[start:]...)
}

// moveVariables takes the variables out of a block, and gives the statements that it must start with.
// One that a function captures lives in a list of one element, of which each pass of a loop has its own.
func (m *machine) moveVariables(block *node) (statements []*node) {
	variables, boxes, moves := block.scope.bindings, map[*binding]*binding{}, map[*binding]bool{}
	block.scope.bindings = nil
	var renewals []*node
	loop := block.kids[len(block.kids)-1]
	isCarried := func(b *binding) bool { return loop.kind == kindWhile && slices.Contains(loop.target.carried, b) }
	for _, b := range variables {
		at := block.at
		b.scope, b.index, b.hoisted = m.outer.scope, len(m.outer.scope.bindings), false
		m.outer.scope.bindings, moves[b] = append(m.outer.scope.bindings, b), true
		if b.known() != nil && isConstant(b.value) && !b.value.refused {
			m.declarations = append(m.declarations, m.declaration(at, b, b.value))
			continue
		}
		b.assigned, b.changes = true, -1
		m.declarations = append(m.declarations, &node{kind: kindDeclare, at: at, binding: b, kids: []*node{undefined(at)}})
		if !b.captured {
			continue
		}
		box := m.add(block.scope, "")
		filled := func(elements ...*node) *node {
			return assignment(m.use(at, b), "", m.branch(kindArray, at, "", elements...))
		}
		boxes[b], statements = box, append(statements, m.declaration(at, box, m.branch(kindConditional, at, "", m.stands(block, 0), m.use(at, b), filled())))
		if isCarried(b) {
			box.assigned, box.captured, loop.target.carried = true, true, append(loop.target.carried, box)
			renewals = append(renewals, assignment(m.use(at, box), "", filled(m.form(at, "spread", m.use(at, box)))))
		}
	}
	var rewrite func(n *node)
	rewrite = func(n *node) {
		callsBox := n.kind == kindCall && n.kids[0].kind == kindRef && boxes[n.kids[0].binding] != nil
		if n.kind == kindDeclare && moves[n.binding] {
			if !n.binding.assigned {
				*n = *undefined(n.at)
				return
			}
			*n = *m.branch(kindAssign, n.at, "", m.use(n.at, n.binding), n.kids[0])
		}
		for _, kid := range n.kids {
			rewrite(kid)
		}
		if callsBox { // It must not become a method of its list.
			n.kids[0] = m.branch(kindLogical, n.at, "default", n.kids[0], absent)
		} else if box := boxes[n.binding]; box != nil && n.kind == kindRef {
			*n = *m.branch(kindIndex, n.at, "", m.use(n.at, box), m.literal(n.at, "0"))
		}
	}
	rewrite(block)
	if loop.kind == kindWhile {
		loop.target.carried = slices.DeleteFunc(loop.target.carried, func(b *binding) bool { return moves[b] })
	}
	if renewals != nil {
		loop.kids[1] = m.enclosed(append(renewals, loop.kids[1])...)
	}
	return statements
}
