package lang

import "slices"

// A jumpTo is the end of a target, or the end of one of its passes.
type jumpTo struct {
	target    *target
	continues bool
}

func (p *printer) statement(n *node) {
	switch n.kind {
	case kindBlock:
		p.block(n.scope, n.kids)
	case kindIf:
		p.write("when(")
		p.units(n.kids...)
		p.write(")")
	case kindWhile, kindForOf:
		p.labelled(jumpTo{target: n.target}, n.target.farBreak, func() { p.loop(n) })
	case kindLabel:
		p.labelled(jumpTo{target: n.target}, n.target.used, func() { p.unit(n.kids[0]) })
	case kindJump:
		p.jump(n)
	case kindTry:
		p.try(n)
	default:
		panic("a call or an await was left in an expression")
	}
}

func (p *printer) units(nodes ...*node) {
	for i, n := range nodes {
		if i > 0 {
			p.write(", ")
		}
		p.unit(n)
	}
}

func (p *printer) block(variables *scope, statements []*node) {
	defer p.claimed.Truncate(p.claimed.Len())
	inside := p.push(variables)
	defer p.pop()
	if len(statements) == 0 || statements[len(statements)-1].kind == kindDeclare {
		statements = append(slices.Clone(statements), absent)
	}
	if len(statements) > 1 {
		p.write("(")
		defer p.write(")")
	}
	start := len(p.out)
	for i, s := range statements {
		if i > 0 {
			p.write("; ")
		}
		if s.kind == kindDeclare {
			p.declaration(s)
		} else {
			p.unit(s)
		}
	}
	for _, s := range inside.slots {
		if s.early {
			p.out = slices.Insert(p.out, start, []byte("let "+s.name+" = unset(); ")...)
		}
	}
}

func (p *printer) declaration(n *node) {
	p.advance(n)
	early := p.env.find(n.binding).early
	if name := p.bind(n.binding); early {
		p.write("init(", name, ", ")
		defer p.write(")")
	} else {
		p.write("let ", name, " = ")
	}
	p.unit(n.kids[0])
}

// labelled prints body, inside a label for jumps to that place if they need one.
func (p *printer) labelled(to jumpTo, needed bool, body func()) {
	if needed {
		defer func(outer string) { p.labels[to] = outer }(p.labels[to])
		p.labels[to] = p.temporary()
		p.write("label(", p.labels[to], ", ")
		defer p.write(")")
	}
	body()
}

func (p *printer) loop(n *node) {
	body := func() {
		p.loops = append(p.loops, n.target)
		p.labelled(jumpTo{n.target, true}, n.target.farContinue, func() { p.unit(n.kids[len(n.kids)-1]) })
		p.loops = p.loops[:len(p.loops)-1]
	}
	switch update := p.update(n); {
	case n.kind == kindForOf:
		defer p.claimed.Truncate(p.claimed.Len())
		inside := p.push(n.scope)
		p.write("forOf(", p.bind(n.binding), ", ")
		p.pop()
		p.unit(n.kids[0])
		p.write(", ")
		p.env = inside
		body()
		p.pop()
	case n.text == "do":
		p.write("doWhile(")
		body()
		p.write(", ")
		p.unit(n.kids[0])
	case update == absent:
		p.write("while(")
		p.unit(n.kids[0])
		p.write(", ")
		body()
	default:
		p.write("for(")
		p.units(n.kids[0], update)
		p.write(", ")
		body()
	}
	p.write(")")
}

// update gives what a loop does between passes, which starts by renewing its captured variables.
func (p *printer) update(loop *node) *node {
	if loop.kind == kindForOf {
		return absent
	}
	var statements []*node
	for _, b := range loop.target.shared() {
		statements = append(statements, form(0, "renew", &node{kind: kindRef, binding: b}))
	}
	if statements == nil {
		return loop.kids[1]
	}
	return &node{kind: kindBlock, scope: &scope{}, kids: append(statements, loop.kids[1])}
}

// shared lists the variables of a for loop of which each pass needs its own copy.
func (t *target) shared() []*binding {
	return slices.DeleteFunc(slices.Clone(t.carried), func(b *binding) bool { return !b.captured || !b.assigned })
}

func (p *printer) jump(n *node) {
	switch {
	case p.escape != nil && p.escape(n):
	case n.text == "return":
		p.form(n, "return", n.kids[0])
	case len(p.loops) > 0 && p.loops[len(p.loops)-1] == n.target:
		p.write(n.text, "()")
	default:
		p.write("break(", p.labels[jumpTo{n.target, n.text == "continue"}], ")")
	}
}

func (p *printer) try(n *node) {
	p.write("try(")
	p.unit(n.kids[0])
	if handler := n.kids[1]; handler != absent {
		claimed := p.claimed.Len()
		p.push(n.scope)
		p.write(", catch(", p.bind(n.binding), ", ")
		p.unit(handler)
		p.write(")")
		p.pop()
		p.claimed.Truncate(claimed)
	}
	if cleanup := n.kids[2]; cleanup != absent {
		p.write(", finally(")
		p.unit(cleanup)
		p.write(")")
	}
	p.write(")")
}
