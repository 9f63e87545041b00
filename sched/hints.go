package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/eval"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file explains an error. A hint has types and names, and never a value.

const shapeBytes = observed.HintBytes

// Hints says what is known of the error that ended the script, and names the fields that it looked for in
// answers which have a similar one.
func (m watcher) Hints() []hints.Hint {
	all, caught := slices.Clone(m.notes.failure), m.notes.caught
	if caught.text != "" {
		all = append(all, hints.Hint{Text: caught.text, Tool: caught.tool, Misjudged: caught.tool != ""})
	}
	for _, miss := range m.notes.misses {
		if (miss.Field == "" || miss.Field != m.notes.explained && miss.Field != caught.field) && m.isOfUse(miss) {
			miss.Text, miss.Read, miss.Line = miss.Text+m.whose(miss.read), miss.read.Name, miss.read.Line
			miss.Misjudged = miss.Misjudged || miss.isCertain && m.links().Tests(miss.read.Name)
			all = append(all, miss.Hint)
		}
	}
	for _, s := range m.notes.empty {
		if hint := m.misjudgedEmpty(s); hint != nil {
			all = append(all, *hint)
		}
	}
	for _, page := range m.notes.pages {
		if hint := m.tookForAll(page); hint != nil {
			all = append(all, *hint)
		}
	}
	return append(all, m.numberHints()...)
}

// scriptTool names the innermost script tool in whose copy n is, or gives "".
func (m *Machine) scriptTool(n tree.Node) string {
	for _, s := range slices.Backward(m.plan.Calls) {
		if s.Parent.Entry() != s {
			continue
		}
		if at, found := s.Parent.Body.Find(func(other tree.Node) bool { return other == n }); found && at != s { // its arguments are the caller's
			return s.Tool
		}
	}
	return ""
}

// whose gives a sentence to add if n is in a script tool, where the caller cannot correct it.
func (m *Machine) whose(n tree.Node) string {
	if name := m.scriptTool(n); name != "" {
		return " That code is in the script tool " + name + ", so check its arguments, or tell the user."
	}
	return ""
}

// explain works out the hints for the error that ends the script, and gives its culprit, if that is known.
func (m *Machine) explain(thrown js.Value, failure *Failure) *eval.Culprit {
	if m.notes.failure = nil; !js.IsObject(thrown) { // one text cannot be told from an equal one that was caught
		return nil
	}
	fault := m.realm.FaultOf(thrown)
	culprit, _ := fault.Culprit.(*eval.Culprit)
	if culprit != nil && culprit.Node == m.notes.caught.node {
		m.notes.caught.text, m.notes.caught.field = "", ""
	}
	cause := m.describeCulprit(culprit)
	if m.originOfCulprit(culprit) == nil {
		search, source := m.describeSearch(culprit)
		if source == "" {
			source = m.describeSuspects(thrown, failure)
		}
		cause = strings.TrimSpace(strings.TrimSpace(cause+" "+search) + " " + source)
	}
	for _, text := range []string{cause, m.describePasses(fault)} {
		if text != "" {
			m.notes.failure = append(m.notes.failure, hints.Hint{Text: text})
		}
	}
	return culprit
}

// blamed is told of each TypeError that has a culprit. It notes the first that is about an answer, in case the script catches it.
func (m *Machine) blamed(fault *js.Fault) {
	c, _ := fault.Culprit.(*eval.Culprit)
	if m.notes.blamed++; m.notes.caught.node != nil || m.notes.blamed > maxJudged {
		return
	}
	// What a script tool catches is its own affair.
	if from := m.originOfCulprit(c); from != nil && m.scriptTool(c.Node) == "" {
		use := "going through a value"
		if c.Key != "" {
			use = "`." + c.Key + "`"
		} else if js.IsNullish(c.Value) {
			use = "reading from " + js.ShapeOf(c.Value).Text(shapeBytes)
		}
		// A field that was made up, as in r.data.id, shows a mistake. A part further in may be missing because the call went wrong.
		holder := cmp.Or(c.Holder, m.holderOf(c))
		if m.notes.caught.node = c.Node; holder != nil && js.IsUndefined(c.Value) && m.callOf(holder.Node) != nil && m.links().IsTriedWith(c.Node, from.tool) {
			m.notes.caught.tool = from.tool
		}
		m.notes.caught.text = fmt.Sprintf("On line %d, %s threw a TypeError, which was caught. %s", m.realm.Line, use, m.describeCulprit(c))
		m.notes.caught.field, m.notes.explained = m.notes.explained, ""
	}
}

// originOfCulprit gives where a culprit, which may be nil, or what it was read from, came from. It is nil if the script made both.
func (m *Machine) originOfCulprit(c *eval.Culprit) *origin {
	if c == nil {
		return nil
	}
	holder := cmp.Or(c.Holder, m.holderOf(c), c)
	return cmp.Or(m.originOf(c.Value, c.Node), m.originOf(holder.Value, holder.Node))
}

// withFieldToParse corrects the advice in the error of JSON.parse, if that was given an object with the JSON in one of its fields.
func (m *Machine) withFieldToParse(message string, thrown js.Value) string {
	start, found := strings.CutSuffix(message, js.AlreadyParsed)
	if !found || !js.IsObject(thrown) {
		return message
	}
	object := m.realm.FaultOf(thrown).Unparsed
	field := only(fieldsOf(object), func(field string) bool {
		return suggest.HoldsText(field) && startsAsJSON(member(object, field))
	})
	if field == "" {
		return message
	}
	return start + "the value is an object, whose field `" + field + "` has a text that starts as JSON does; if that is what you want, parse that field"
}

const looksEncoded = `looks like base64, so decode it first, as Buffer.from(…, "base64").toString() does`

const decide = "Decide what an item needs where it is %s: ?. gives undefined, which leaves out an argument, but shows in a text unless ?? gives a default."

func (m *Machine) describeCulprit(c *eval.Culprit) string {
	if c == nil {
		return ""
	}
	text, asList, isMeasured, whose := "", isOfList(c.Key), c.Key == "length", m.whose(c.Node)
	if js.IsNullish(c.Value) {
		if text = m.describeValue(c); m.callOf(c.Node) != nil && (suggest.IsSuccessFlag(c.Key, "") || suggest.IsStatus(c.Key)) {
			text += " " + wentWell + " Leave out the test."
		}
		if c = cmp.Or(c.Holder, m.holderOf(c)); c == nil {
			return text
		}
	}
	m.notes.explained = c.Key
	remedy := m.remedy(c, asList)
	if holder, _ := c.Value.(*js.Object); text != "" && isNullIn(holder, c.Key) && m.originOf(holder, nil) != nil && m.callOf(c.Node) == nil {
		remedy = fmt.Sprintf(decide, "null")
		if asList || isMeasured {
			remedy = "If null means that there are none, give it a default with ??, such as []. ?. would give undefined, which is neither 0 nor a list."
		}
	} else if list, ok := c.Value.(*js.Array); ok && text != "" && remedy == "" && len(list.Items) == 0 && m.callOf(c.Node) == nil && m.originOf(list, nil) != nil {
		remedy = fmt.Sprintf(decide, "empty")
	}
	return strings.TrimSpace(text+" "+m.describeValue(c)+" "+remedy) + whose
}

// holderOf finds where a variable that is null or undefined was read from, as in const rows = page.rows.
func (m *Machine) holderOf(c *eval.Culprit) *eval.Culprit {
	if v, ok := c.Node.(*tree.Variable); ok {
		if first := m.plan.ValueOf(v.Var); first != nil {
			if now, known := c.Env.Peek(first); !known || now == c.Value { // or else it was assigned since
				return c.Env.Holder(first)
			}
		}
	}
	return nil
}

// describeValue says what a value is and where it came from. It is empty if neither is worth saying.
func (m *Machine) describeValue(c *eval.Culprit) string {
	name, from := m.nameOf(c.Node), m.originOf(c.Value, c.Node)
	if name == "" && from == nil && js.IsNullish(c.Value) {
		return ""
	}
	subject, shape := "The value", js.ShapeOf(c.Value).Text(shapeBytes)
	if name != "" {
		subject = "`" + name + "`"
	}
	if list, ok := c.Value.(*js.Array); ok && len(list.Items) == 0 {
		shape = "an empty list"
	}
	if from != nil {
		shape += ", from " + from.String()
	}
	return subject + " is " + shape + "."
}

const unwrapped = "An answer is already unwrapped, and parsed if it is JSON: use it as it is, without .content[0].text. " +
	"Pass { raw: true } as the call's second argument only if you need its content blocks."

// remedy says what was likely meant, where one thing was. asList is set if the script failed for want of a list.
func (m *Machine) remedy(c *eval.Culprit, asList bool) string {
	object, isObject := c.Value.(*js.Object)
	_, isText := c.Value.(string)
	_, isPromise := c.Value.(*js.Promise)
	_, present := object.Own(c.Key)
	from, name := m.originOf(c.Value, c.Node), m.nameOf(c.Node)
	owners := []string{name, cmp.Or(from, &origin{}).tool}
	meant, list := guessField(object, c.Key, owners...), mainList(object, owners...)
	asText := js.StringKind.Methods[c.Key] != nil && (js.ArrayKind.Methods[c.Key] == nil || list == "")
	switch {
	case isPromise:
		return "Put await before the call that gave it."
	case present:
		return ""
	case holdsBlocks(object):
		return phrase.Sentence(suggest.InBlocks)
	case c.Key == "content" && asList && meant.Paths == nil && (from == nil && isText || from != nil && from.tool != "" && !from.raw):
		return unwrapped
	case asText && textField(object) != "":
		if meant = suggest.Offer(textField(object), ""); slices.Contains(fieldsOf(object), "encoding") {
			meant.Note = "Decode it first, if its `encoding` says so"
		} else if isBase64(member(object, textField(object)).(string)) {
			meant.Note = "It " + looksEncoded
		} else if js.RemembersText(c.Value) {
			meant.Note = "Only if the answer's own JSON is the text, use String(…) of it"
		}
	case asText && js.RemembersText(c.Value):
		if isObject {
			return "The answer's text was JSON, and has been parsed. Until it is changed, String(…) of it gives that text."
		}
		return "The answer's text was JSON, and has been parsed. For the text, call with { raw: true } and read .content[0].text."
	case (c.Key == "" || js.ArrayKind.Methods[c.Key] != nil) && list != "":
		meant = suggest.Offer(list, "")
		if items := member(object, list).(*js.Array).Items; suggest.TakesWholeElements(c.Key) && len(items) > 0 && kindOf(items[0]) == suggest.Object {
			meant.Note = "Its elements are objects, so use a field of each, with some or map"
		}
	case asList && isObject && from != nil && meant.Paths == nil && holdsOnlyParts(object):
		return "It is no list; to go through it, take its Object.entries, which has each key with its value."
	}
	if from != nil && from.entry {
		return tellCaller(meant, c.Key)
	}
	return tell(meant, name+".")
}
