package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices a script that reads a field which an answer lacks, where that is likely a mistake.

// notes is what a machine gathers for [watcher.Hints].
type notes struct {
	// origins is in the order of epochs.
	origins []origin
	// judged holds the places in the script that have missed a field of an answer. Each is looked at once, as is each
	// in copies, which has missed one of the script's own object, and in odd, which has given a value of no use.
	judged, copies map[*tree.Member]bool
	odd            map[tree.Node]bool
	misses         []miss
	// indirect counts the misses by a computed key or in a copy that were looked at, and alike the texts that were compared in vain.
	indirect, alike int
	// lastMiss is the last read of a field that was undefined, and lastHolder what it was read from. scene is that of the last error.
	lastMiss   *tree.Member
	lastHolder js.Value
	scene      scene
	// states has, for a read that may stand for a state, the field that holds that.
	states map[*tree.Member]string
	// empty lists the first few steps whose call gave null.
	empty []*graph.Step
	// pages lists the first answers that had more to follow.
	pages []firstPage
	// lostNumber tells of the first number that was null or rounded as JSON.
	lostNumber string
	// joinedAnswer tells of the first whole answer that + took for a text.
	joinedAnswer hints.Hint
	// links is nil until a miss needs it.
	links *missing.Script
	// words are the script's, once a hint has needed parameters.
	words      []graph.Word
	parameters graph.ParameterNames
	// failure explains the script's error, which may already name the field explained.
	failure   []hints.Hint
	explained string
	// blamed counts the TypeErrors. caught explains the first about an answer, which arose at node and may name field too.
	// tool gave that answer, if the script may take the error for a failure of its call.
	blamed int
	caught struct {
		node              tree.Node
		text, field, tool string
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
	hints.Hint
	read *tree.Member
	// near has the paths that the hint offers.
	near [][]string
	// otherForm is set if what is offered is no mere respelling, so that a script which reads it too needs no hint.
	otherForm bool
	// isCertain is set if the field is no optional one: it is a slip for another, an id, one level further in, or a status that is to say that all is well.
	isCertain bool
}

// A watcher is a machine as an [eval.Watcher] and a [hints.Source], whose methods are thus no part of its API.
type watcher struct{ *Machine }

// arrive notes that the values made in this epoch come from a call, which is nil at the start.
func (m *Machine) arrive(call *pendingCall) {
	m.realm.AgeFaults()
	switch {
	case m.config.Trail == nil:
	case call == nil:
		m.evaluator.Watcher, m.realm.Blamed = watcher{m}, m.blamed
		if m.plan.Input.Read || len(m.plan.Variables) > 0 {
			m.notes.origins = append(m.notes.origins, origin{epoch: m.realm.Epoch()})
		}
	case !call.passive:
		m.notes.origins = append(m.notes.origins, origin{m.realm.Epoch(), call.raw, call.tool, call.line, call.step.IsEntry()})
	}
}

// originOf gives where the value of n came from, or nil if the script made it.
func (m *Machine) originOf(v js.Value, n tree.Node) *origin {
	origins := m.notes.origins
	if i, found := slices.BinarySearchFunc(origins, js.Born(v), func(o origin, epoch uint32) int { return cmp.Compare(o.epoch, epoch) }); found {
		return &origins[i]
	}
	if s := m.callOf(n); s != nil && !js.IsObject(v) {
		return &origin{raw: s.Raw, tool: s.Tool, line: s.Line, entry: s.IsEntry()}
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

// Missed is told of each member n that was undefined.
func (m watcher) Missed(n *tree.Member, holder js.Value) {
	notes := &m.notes
	if notes.lastMiss, notes.lastHolder = n, holder; notes.judged[n] || notes.isFull() {
		m.missedAsState(n, holder)
		return
	}
	if m.missedInError(n, holder) {
		return
	}
	from := m.originOf(holder, n.Object)
	inText := js.TypeOf(holder) == "string" && tree.BlocksOf(n) != nil
	if from == nil && !inText {
		m.missedInCopy(n, holder)
		return
	}
	if lists.Put(&notes.judged, n, true); inText {
		text := fmt.Sprintf("Line %d read `text` of a string, which is undefined. An answer is already unwrapped, and this `content` is the text itself: leave out the rest.", n.Line)
		notes.misses = append(notes.misses, miss{Hint: hints.Hint{Text: text}, read: n, near: [][]string{{"content"}}})
		return
	}
	found := miss{Hint: hints.Hint{Field: n.Name, Tool: from.tool}, read: n}
	object, _ := holder.(*js.Object)
	if _, present := object.Own(n.Name); present || slices.ContainsFunc(notes.misses, func(x miss) bool { return x.Field == n.Name && x.Tool == from.tool }) {
		return
	}
	guess, isAnswer := guessField(object, n.Name, m.roughNameOf(n.Object), from.tool), from.tool != "" && !from.entry
	if guess.Paths != nil && (m.links().Sets(n.Name) || guess.Doubtful && guess.Note != "" && m.links().AllowsFor(n)) {
		guess = suggest.Guess{}
	}
	found.isCertain = isAnswer && (n.Name == "id" || guess.Paths != nil && !guess.Doubtful && guess.Note == "")
	switch {
	case holdsBlocks(object) && suggest.MayBeInBlocks(n.Name) && !m.links().Reads("content"):
		found.Text = phrase.Sentence(suggest.InBlocks)
	case isAnswer && suggest.IsTextBlock(fieldsOf(object)) && startsAsJSON(member(object, "text")) && !m.links().Reads("text") && !m.links().Reads("type") && !m.links().AllowsFor(n):
		found.Text = "That is a block of text, and its `text` starts as JSON does, so the data is likely in what JSON.parse makes of that."
	case isAnswer && (m.misjudges(&found, holder, guess) || m.losesPages(&found, object, from)):
	case guess.Paths != nil:
		found.otherForm = guess.Note != "" && suggest.Slip(n.Name, guess.Paths[0]) == ""
		if found.near, found.Beside, found.Text = guess.Paths, guess.Paths[0][0], tell(guess, ""); from.entry {
			found.Text = tellCaller(guess, n.Name)
		} else if name := m.nameOf(n.Object); !guess.Doubtful && strings.HasSuffix(name, "."+found.Beside) { // as in r.hits.hits, which would look like what it wrote
			found.Text = tell(guess, name+".")
		}
		if guess.Doubtful && !from.entry { // What is meant may be another field altogether. A dictionary has no such guess.
			found.Text += " The object is " + js.ShapeOf(object).Text(shapeBytes) + "."
		}
		if found.IsCounted = m.links().IsCounted(n); found.IsCounted {
			found.Text += m.cautionFor(n, object, guess)
		}
		if call, effect := m.argumentWith(n, true); call != nil {
			found.Text += " As it is, " + effect + "."
		}
	case spacedField(object, n.Name) != "":
		found.Beside = spacedField(object, n.Name)
		if found.Text = fmt.Sprintf("Did you mean `[%q]`?", found.Beside); m.links().Spells(found.Beside) || m.links().Reads(found.Beside) {
			return
		}
	case n.Name == "length" && object != nil && js.ShapeOf(object).IsDictionary() && !m.links().ListsKeys():
		found.Text = phrase.Sentence(suggest.CountKeys)
	case n.Name == "content" && !from.raw && from.tool != "" && m.takesForList(n):
		found.Text = unwrapped
	case isAnswer && isContentOf(n.Name, holder) && !m.links().UsesAsText(n):
		found.Text = "That answer is the text itself, so use it as it is."
	case isAnswer && object != nil && object.Class() == nil: // A caught error has a class, and is no answer.
		if !m.reliesOn(&found, object) && !m.retriesFor(&found, object) {
			m.watchState(n, object)
			return
		}
	default:
		return
	}
	notes.addMiss(found, from.String())
}

// isContentOf reports whether an answer is a text in which a script looks for its content by that name. A short one may
// only say how the call went.
func isContentOf(name string, answer js.Value) bool {
	const short = 80
	text, isText := answer.(string)
	return isText && (suggest.HoldsText(name) || len(text) > short && !suggest.IsComplaint(name) && !suggest.IsStatus(name) && !suggest.IsSuccessFlag(name, ""))
}

// addMiss notes the miss of a field in some place. Its text says what to do about it.
func (n *notes) addMiss(found miss, place string) {
	found.Text = fmt.Sprintf("Line %d read `%s`, which is undefined: there is no such field in %s. %s", found.read.Line, found.Field, place, found.Text)
	n.misses = append(n.misses, found)
}

func (n *notes) isFull() bool { return len(n.judged) == maxJudged || len(n.misses) == maxMisses }

func (m *Machine) links() *missing.Script {
	if m.notes.links == nil {
		m.notes.links = missing.In(m.plan)
	}
	return m.notes.links
}

// readOf describes the read n of a field that o, which may be nil, lacks.
func (m *Machine) readOf(n *tree.Member, o *js.Object) (*missing.Script, missing.Read) {
	return m.links(), missing.Read{Member: n, Lacks: func(name string) bool { _, present := o.Own(name); return !present }}
}

const wentWell = "That does not mean that the call failed: one that fails throws."

// complains reports whether o, which may be nil, has something in a field such as error.
func complains(o *js.Object) bool {
	return slices.ContainsFunc(fieldsOf(o), func(field string) bool {
		list, isList := member(o, field).(*js.Array)
		return suggest.IsComplaint(field) && js.Truthy(member(o, field)) && (!isList || len(list.Items) > 0)
	})
}

// misjudges words the miss of a flag or a status of success in an answer, and says whether it is one. like is what the answer has in its place.
func (m *Machine) misjudges(found *miss, answer js.Value, like suggest.Guess) bool {
	n := found.read
	object, _ := answer.(*js.Object)
	if !suggest.IsSuccessFlag(n.Name, found.Tool) && !suggest.IsStatus(n.Name) || complains(object) {
		return false
	}
	script, read := m.readOf(n, object)
	judgement := script.Judge(read, found.Tool)
	if judgement == missing.Unmoved {
		return false
	}
	found.Misjudged = judgement == missing.Failure || script.IsHandedToTest(n)
	if like.Paths != nil && !like.Doubtful {
		if len(like.Paths[0]) > 1 || !suggest.IsStatus(like.Paths[0][0]) {
			return false
		}
		found.near, found.Beside = like.Paths, like.Paths[0][0]
		found.Text = tell(like, "") + " " + suggest.CheckStatus + "."
		return true
	}
	found.Text = wentWell
	if verdicts, _ := suggest.Verdicts(fieldsOf(object), found.Tool, kindsIn(object), innerFields(object)); verdicts != nil {
		found.Text = "That says nothing of how the call went, so before you make it again, look at its " + suggest.OneOf(verdicts) + "."
	}
	if found.Text += " It gave " + js.ShapeOf(answer).Text(shapeBytes) + "."; m.callOf(n.Object) == nil && found.Tool != Join {
		found.IfWrites = found.Tool // A record that a read gave may leave out a flag that is false.
	}
	return true
}

// losesPages words a miss in a page, which may be nil, that keeps the script from the further ones, and says whether it is one.
func (m *Machine) losesPages(found *miss, page *js.Object, from *origin) bool {
	first := slices.IndexFunc(m.notes.origins, func(o origin) bool { return o.tool == from.tool })
	paging := pagingIn(page, first >= 0 && m.notes.origins[first].epoch == from.epoch)
	if paging == nil {
		return false
	}
	script, read := m.readOf(found.read, page)
	wanted, course := suggest.PagingOf(script.LastName(found.read)), script.Course(read, from.tool)
	if course == missing.Unharmed {
		return false
	}
	holdsURL := func(path []string) bool {
		text, _ := partAt(page, path).(string)
		return strings.Contains(text, "://") || strings.HasPrefix(text, "/") && strings.Contains(text, "?")
	}
	guess, fields := suggest.NextPage(wanted, paging, nil, holdsURL), fieldsOf(page)
	found.near, found.otherForm = guess.Paths, !guess.Doubtful
	found.Beside = fields[max(slices.IndexFunc(fields, func(field string) bool { return suggest.PagingOf(field) == suggest.NotPaging }), 0)]
	// A part such as paging is often left out of the last page.
	found.Text = "That answer was not the last page. " + phrase.Sentence(guess.Text(func(path []string) string { return strings.Join(path, "?.") }))
	return true
}
