package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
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
	// blamed counts the TypeErrors. caught explains the first about an answer, which arose at node and may name field too.
	blamed int
	caught struct {
		node        tree.Node
		text, field string
	}
}

const maxJudged, maxMisses = 200, 5

// An origin is an answer, or else the input with the session's variables. All of its objects were made in one epoch.
type origin struct {
	epoch uint32
	raw   bool
	tool  string
	line  int
	// entry marks the call of a script tool, which answers with its arguments.
	entry bool
}

func (o *origin) String() string {
	switch {
	case o.tool == "":
		return "the input or an earlier script"
	case o.tool == Join:
		return fmt.Sprintf("the answer of the job that line %d awaits", o.line)
	case o.entry:
		return fmt.Sprintf("the arguments that line %d passes to %s", o.line, o.tool)
	}
	return fmt.Sprintf("the answer of %s on line %d", o.tool, o.line)
}

type miss struct {
	Hint
	read *tree.Member
	near string
	// ofBlocks is set if the hint holds only for a script that takes the field for content blocks.
	ofBlocks bool
}

// arrive notes that the values made in this epoch come from a call, which is nil at the start.
func (m *Machine) arrive(call *pendingCall) {
	m.realm.AgeFaults()
	switch {
	case m.config.Trail == nil:
	case call == nil:
		m.evaluator.Missed, m.realm.Blamed = m.missed, m.blamed
		if m.plan.Input.Read || len(m.plan.Variables) > 0 {
			m.notes.origins = append(m.notes.origins, origin{epoch: m.realm.Epoch()})
		}
	case !call.passive:
		m.notes.origins = append(m.notes.origins, origin{m.realm.Epoch(), call.raw, call.tool, call.line, call.entry})
	}
}

// originOf gives where the value of n came from, or nil if the script made it.
func (m *Machine) originOf(v js.Value, n tree.Node) *origin {
	origins := m.notes.origins
	if i, found := slices.BinarySearchFunc(origins, js.Born(v), func(o origin, epoch uint32) int { return cmp.Compare(o.epoch, epoch) }); found {
		return &origins[i]
	}
	if s := m.callOf(n); s != nil && !js.IsObject(v) {
		return &origin{raw: s.Raw, tool: s.Tool, line: s.Line, entry: tree.IsEntryName(s.ID)}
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
	inText := js.TypeOf(holder) == "string" && tree.BlocksOf(n) != nil
	if from == nil && !inText {
		return
	}
	if lists.Put(&notes.judged, n, true); inText {
		text := fmt.Sprintf("Line %d read `text` of a string, which is undefined. An answer is already unwrapped, and this `content` is the text itself: leave out the rest.", n.Line)
		notes.misses = append(notes.misses, miss{Hint: Hint{Text: text}, read: n, near: "content"})
		return
	}
	found := miss{Hint: Hint{Field: n.Name, Tool: from.tool}, read: n}
	object, _ := holder.(*js.Object)
	if _, present := object.Own(n.Name); present || slices.ContainsFunc(notes.misses, func(x miss) bool { return x.Field == n.Name && x.Tool == from.tool }) {
		return
	}
	switch guess := guessField(object, n.Name, m.nameOf(n.Object), from.tool); {
	case guess.paths != nil:
		if found.near, found.Text = guess.paths[0], guess.text(""); from.entry {
			found.Text = guess.toCaller(n.Name)
		}
		found.Beside, _, _ = strings.Cut(found.near, ".")
	case n.Name == "content" && !from.raw && from.tool != "":
		found.Text, found.ofBlocks = unwrapped, true
	default:
		return
	}
	found.Text = fmt.Sprintf("Line %d read `%s`, which is undefined: there is no such field in %s. %s", n.Line, n.Name, from, found.Text)
	notes.misses = append(notes.misses, found)
}

// holds reports whether the hint is of use, given the rest of the script.
func (m miss) holds(script *graph.Plan) bool {
	if _, allowed := script.Root.Find(m.fallsBackIn); allowed || !m.ofBlocks {
		return !allowed
	}
	isRead := func(n tree.Node) bool { return slices.Contains(alternatives(n), tree.Node(m.read)) }
	is := func(n tree.Node) bool {
		v, named := n.(*tree.Variable)
		return isRead(n) || named && isRead(script.ValueOf(v.Var))
	}
	_, found := script.Root.Find(func(n tree.Node) bool {
		use, isMember := n.(*tree.Member)
		loop, isLoop := n.(*tree.ForOf)
		return isMember && isOfList(use.Name) && is(use.Object) || isLoop && is(loop.Iterable)
	})
	return found || slices.ContainsFunc(script.Steps, func(s *graph.Step) bool { return s.Each != nil && is(s.Each.Root) })
}

// isOfList reports whether a member of that name is wanted only of a list. The empty name is that of an index.
func isOfList(name string) bool {
	return name == "" || name == "at" || js.ArrayKind.Methods[name] != nil && js.StringKind.Methods[name] == nil
}

// fallsBackIn reports whether n allows for both names, as in page.nextCursor ?? page.next_cursor.
func (m miss) fallsBackIn(n tree.Node) bool {
	options := alternatives(n)
	return slices.Contains(options, tree.Node(m.read)) && slices.ContainsFunc(options, func(other tree.Node) bool {
		name := tree.Describe(other)
		return other != m.read && (strings.HasSuffix(name, "."+m.near) || suggest.EndsInWord(name, m.Field))
	})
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
