package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices a script that reads a field which an answer lacks, while it has one much like it.

// notes is what a machine gathers for [Machine.Hints].
type notes struct {
	// origins is in the order of epochs.
	origins []origin
	// judged holds the places in the script that have missed a field of an answer. Each is looked at once.
	judged map[*tree.Member]bool
	misses []miss
	// failure explains the script's error, which may already name the field explained.
	failure   []Hint
	explained string
}

const maxJudged, maxMisses = 200, 5

// An origin is an answer, or else the input with the session's variables. All of its objects were made in one epoch.
type origin struct {
	epoch uint32
	raw   bool
	tool  string
	line  int
}

func (o *origin) String() string {
	if o.tool == "" {
		return "the input or an earlier script"
	}
	return fmt.Sprintf("the answer of %s on line %d", o.tool, o.line)
}

type miss struct {
	Hint
	read *tree.Member
	near string
}

// arrive notes that the values made in this epoch come from a call, which is nil at the start.
func (m *Machine) arrive(call *pendingCall) {
	m.realm.AgeFaults()
	switch {
	case m.config.Trail == nil:
	case call == nil:
		m.evaluator.Missed = m.missed
		if m.plan.Input.Read || len(m.plan.Variables) > 0 {
			m.notes.origins = append(m.notes.origins, origin{epoch: m.realm.Epoch()})
		}
	case !call.passive && call.tool != Join:
		m.notes.origins = append(m.notes.origins, origin{m.realm.Epoch(), call.raw, call.tool, call.line})
	}
}

// originOf gives where the value of n came from, or nil if the script made it.
func (m *Machine) originOf(v js.Value, n tree.Node) *origin {
	origins := m.notes.origins
	if i, found := slices.BinarySearchFunc(origins, js.Born(v), func(o origin, epoch uint32) int { return cmp.Compare(o.epoch, epoch) }); found {
		return &origins[i]
	}
	if s := m.callOf(n); s != nil && !js.IsObject(v) {
		return &origin{raw: s.Raw, tool: s.Tool, line: s.Line}
	}
	return nil
}

// callOf gives the call whose whole answer n names, or nil.
func (m *Machine) callOf(n tree.Node) *graph.Step {
	if v, ok := n.(*tree.Variable); ok {
		if s := m.plan.Owner(v.Var); s != nil && s.Var == v.Var && s.Verb == graph.Call && s.Each == nil {
			return s
		}
	}
	return nil
}

// missed is told of each member n that was undefined.
func (m *Machine) missed(n *tree.Member, holder js.Value) {
	notes := &m.notes
	if notes.judged[n] || len(notes.judged) == maxJudged || len(notes.misses) == maxMisses {
		return
	}
	from := m.originOf(holder, n.Object)
	if from == nil {
		return
	}
	if notes.judged == nil {
		notes.judged = map[*tree.Member]bool{}
	}
	notes.judged[n] = true
	found := miss{Hint: Hint{Field: n.Name, Tool: from.tool}, read: n}
	object, _ := holder.(*js.Object)
	if _, present := object.Own(n.Name); present || slices.ContainsFunc(notes.misses, func(x miss) bool { return x.Field == n.Name && x.Tool == from.tool }) {
		return
	}
	if found.near = nearField(object, n.Name); found.near != "" {
		found.Beside, _, _ = strings.Cut(found.near, ".")
		found.Text = "Did you mean `" + found.near + "`?"
	} else if longer := slices.DeleteFunc(fieldsOf(object), func(field string) bool { return !suggest.EndsInWord(field, n.Name) }); len(longer) > 1 && len(longer) <= 3 && !js.ShapeOf(object).IsDictionary() {
		found.near, found.Beside, found.Text = longer[0], longer[0], "Did you mean `"+strings.Join(longer, "` or `")+"`?"
	} else if n.Name == "content" && !from.raw && m.callOf(n.Object) != nil {
		found.Text = unwrapped
	} else {
		return
	}
	found.Text = fmt.Sprintf("Line %d read `%s`, which is undefined: there is no such field in %s. %s", n.Line, n.Name, from, found.Text)
	notes.misses = append(notes.misses, found)
}

// fieldsOf gives the keys of o that are plain names. o may be nil.
func fieldsOf(o *js.Object) []string {
	if o == nil || o.Len() > 1000 {
		return nil
	}
	return slices.DeleteFunc(o.Keys(), func(key string) bool { return !observed.IsName(key) })
}

// nearField gives the path in o that key was likely meant to be, or "".
func nearField(o *js.Object, key string) string {
	fields := fieldsOf(o)
	if key == "" {
		return ""
	}
	near := suggest.Slip(key, fields)
	if short := suggest.Nearest(key, fields); near == "" && len(key) <= 4 && len(short) == len(key)+1 && short[0] == key[0] {
		near = short // a letter was dropped, which is sure enough for a field that is known to be missing
	}
	if list := onlyList(o); near == "" && key == "length" && list != "" {
		near = list + ".length"
	}
	near = cmp.Or(near, only(fields, func(field string) bool { return suggest.EndsInWord(field, key) }))
	if wrapper := only(fields, func(field string) bool {
		inner, _ := member(o, field).(*js.Object)
		_, holds := inner.Own(key)
		return holds && len(fields) <= 3
	}); near == "" && wrapper != "" {
		near = wrapper + "." + key
	}
	if near == "" || js.ShapeOf(o).IsDictionary() {
		return ""
	}
	return near
}

// onlyList gives the one field of o that is a list, or "".
func onlyList(o *js.Object) string {
	list := only(fieldsOf(o), func(field string) bool { _, ok := member(o, field).(*js.Array); return ok })
	if list == "" || js.ShapeOf(o).IsDictionary() {
		return ""
	}
	return list
}

func member(o *js.Object, key string) js.Value {
	value, _ := o.Own(key)
	return value
}

func only(fields []string, test func(string) bool) (found string) {
	for _, field := range fields {
		if test(field) {
			if found != "" {
				return ""
			}
			found = field
		}
	}
	return found
}

// hasFallback reports whether the script allows for both names, as in page.nextCursor ?? page.next_cursor.
func hasFallback(block *graph.Block, m miss) bool {
	exprs := []*eval.Expr{block.Output}
	for _, s := range block.Steps {
		if slices.ContainsFunc(s.Blocks(), func(inner *graph.Block) bool { return hasFallback(inner, m) }) {
			return true
		}
		exprs = append(append(exprs, s.If, s.Value, s.Each, s.While), s.Args.Exprs()...)
	}
	return slices.ContainsFunc(exprs, func(x *eval.Expr) bool { return x != nil && m.fallsBackIn(x.Root) })
}

func (m miss) fallsBackIn(n tree.Node) bool {
	options := alternatives(n)
	if slices.Contains(options, tree.Node(m.read)) {
		return slices.ContainsFunc(options, func(other tree.Node) bool {
			name := tree.Describe(other)
			return strings.HasSuffix(name, "."+m.near) || suggest.EndsInWord(name, m.Field)
		})
	}
	return n != nil && slices.ContainsFunc(tree.Children(n), m.fallsBackIn)
}

// alternatives gives the operands of a || b ?? c.
func alternatives(n tree.Node) []tree.Node {
	switch n := n.(type) {
	case *tree.Chain:
		return alternatives(n.Value)
	case *tree.Binary:
		if n.Op == tree.Or || n.Op == tree.Coalesce {
			return append(alternatives(n.Left), alternatives(n.Right)...)
		}
	}
	return []tree.Node{n}
}
