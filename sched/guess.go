package sched

import (
	"bytes"
	"encoding/base64"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

// tell words a guess as sentences. prefix leads to the object.
func tell(g suggest.Guess, prefix string) string {
	if g.Doubtful {
		prefix = ""
	}
	return phrase.Sentence(g.Text(func(path []string) string { return prefix + dotted(path) }))
}

// tellCaller words a guess about the key that a script tool read in its arguments, for the script that passed them.
func tellCaller(g suggest.Guess, key string) string {
	if g.Paths == nil || key == "" {
		return ""
	}
	return "It was passed `" + strings.Join(lists.Map(g.Paths, dotted), "` and `") + "`; pass `" + key + "`, if that is what you meant."
}

func dotted(path []string) string { return strings.Join(path, ".") }

// guessField looks in o, which may be nil, for what key was meant to be. owners are the names that o goes by.
func guessField(o *js.Object, key string, owners ...string) suggest.Guess {
	const fewFields = 3
	fields := fieldsOf(o)
	if key == "" || len(fields) == 0 {
		return suggest.Guess{}
	} else if js.ShapeOf(o).IsDictionary() { // Its keys may be data, but the script's own word with a unit after it tells nothing.
		return suggest.OtherForm(key, lists.Filter(fields, func(field string) bool { return suggest.IsInUnit(field, key) }), kindsIn(o))
	}
	near := suggest.Slip(key, fields)
	if short := suggest.Nearest(key, fields); near == "" && len(key) <= 4 && len(short) == len(key)+1 && short[1:] != key && suggest.IsRespelling(key, short) {
		near = short // a letter was dropped, which is sure enough for a field that is known to be missing
	}
	if near != "" {
		kind := kindOf(member(o, near))
		if kind == suggest.List || kind == suggest.Object {
			return suggest.Offer(near, suggest.Respelt(key, near, kind == suggest.List))
		}
		return suggest.Offer(near, "")
	}
	if flag := suggest.Unprefixed(key, fields); kindOf(member(o, flag)) == suggest.Flag {
		return suggest.Offer(flag, "")
	}
	if key == "length" {
		if guess := guessLength(o, fields, owners); guess.Paths != nil {
			return guess
		}
	}
	holders := lists.Filter(fields, func(field string) bool { return slices.Contains(innerFields(o)(field), key) })
	elsewhere := suggest.Elsewhere(key, fields, holders, owners...)
	if elsewhere.Doubtful && len(fields) > fewFields { // Among many, any record may well lack what one of its parts has.
		elsewhere.Paths = slices.DeleteFunc(elsewhere.Paths, func(path []string) bool {
			return len(path) > 1 && !suggest.EndsInWord(path[0], key) && !slices.ContainsFunc(owners, func(owner string) bool { return suggest.SharesWord(path[0], owner) })
		})
	}
	if len(elsewhere.Paths) > 0 && !elsewhere.Doubtful {
		return elsewhere
	}
	if joined := suggest.Joined(key, fields, innerFields(o)); joined.Paths != nil {
		return joined
	}
	if other := suggest.OtherForm(key, fields, kindsIn(o)); other.Paths != nil {
		return other
	}
	if rows := rowsWith(o, key); rows != "" && holders == nil && !suggest.IsRecord(fields, owners...) {
		return suggest.Guess{Paths: [][]string{{rows}}, Doubtful: true, Note: "That is a list, whose elements have `" + key + "`"}
	}
	if len(elsewhere.Paths) == 0 {
		return suggest.Guess{}
	}
	if (suggest.IsTotal(key) || key == "length") && pagingIn(o, false) != nil {
		elsewhere.Note = "That may count only this page, and there are more"
	}
	return elsewhere
}

// cautionFor gives a sentence to add for a read n that is taken for a number, if the one field of o that is offered is none.
func (m *Machine) cautionFor(n *tree.Member, o *js.Object, guess suggest.Guess) string {
	if len(guess.Paths) != 1 || guess.Doubtful {
		return ""
	}
	switch value := partAt(o, guess.Paths[0]).(type) {
	case *js.Object:
		return " It is " + js.ShapeOf(value).Text(shapeBytes) + ", so take the part of it that is meant."
	case string:
		if math.IsNaN(js.ParseNumber(value)) && m.links().IsHeldToNumber(n) {
			return " That is a text, and no number. " + toNumber[js.FormOf(value)]
		}
	}
	return ""
}

// rowsWith gives the one field of o that is a list whose first element has key, or "".
func rowsWith(o *js.Object, key string) string {
	return only(fieldsOf(o), func(field string) bool {
		list, _ := member(o, field).(*js.Array)
		if list == nil || len(list.Items) == 0 || suggest.IsComplaint(field) {
			return false
		}
		first, _ := list.Items[0].(*js.Object)
		_, has := first.Own(key)
		return has
	})
}

// spacedField gives the key of o, which may be nil, that is name with spaces, hyphens or a mark such as @odata. in it, or "". It has no other letters,
// so a hint may show it.
func spacedField(o *js.Object, name string) string {
	if o == nil || o.Len() > mostFields {
		return ""
	}
	squeeze := strings.NewReplacer(" ", "", "-", "", "_", "", "@odata.", "", "@", "", "$", "")
	return only(o.Keys(), func(key string) bool {
		return !observed.IsName(key) && len(key) <= 2*len(name)+len("@odata.") && strings.EqualFold(squeeze.Replace(key), squeeze.Replace(name))
	})
}

// mostFields bounds the objects that are searched for a field.
const mostFields = 1000

// guessLength offers the length of the one list of which o is the envelope, and the totals of which that may be only one page.
func guessLength(o *js.Object, fields, owners []string) (guess suggest.Guess) {
	list := mainList(o, owners...)
	if list == "" {
		return guess
	}
	guess.Paths = [][]string{{list, "length"}}
	isPart := pagingIn(o, true) != nil
	for _, field := range fields {
		for _, path := range [][]string{{field}, {field, "value"}} {
			if total, ok := partAt(o, path).(float64); ok && suggest.IsTotal(field) {
				guess.Paths, isPart = append(guess.Paths, path), isPart || total > float64(len(member(o, list).(*js.Array).Items))
			}
		}
	}
	if isPart {
		guess.Note = "The list is only one page of several"
	}
	return guess
}

// partAt gives the value at the end of a path from o.
func partAt(o *js.Object, path []string) (value js.Value) {
	value = o
	for _, name := range path {
		inner, _ := value.(*js.Object)
		value = member(inner, name)
	}
	return value
}

// kindsIn gives a function that tells the kind of one of o's fields.
func kindsIn(o *js.Object) func(string) suggest.Kind {
	return func(field string) suggest.Kind { return kindOf(member(o, field)) }
}

func kindOf(v js.Value) suggest.Kind {
	switch v.(type) {
	case bool:
		return suggest.Flag
	case float64, *js.Exact:
		return suggest.Number
	case string:
		return suggest.Text
	case *js.Array:
		return suggest.List
	case *js.Object:
		return suggest.Object
	}
	return suggest.Other
}

// innerFields gives a function that lists the fields inside one of o's.
func innerFields(o *js.Object) func(string) []string {
	return func(field string) []string { inner, _ := member(o, field).(*js.Object); return fieldsOf(inner) }
}

// mainList gives the field of the one list of which o is the envelope, or "".
func mainList(o *js.Object, owners ...string) string {
	fields := fieldsOf(o)
	// An empty list beside one with a name such as result only holds remarks.
	hasRows := slices.ContainsFunc(fields, func(field string) bool { return kindOf(member(o, field)) == suggest.List && suggest.IsAnyList(field) })
	list := only(fields, func(field string) bool {
		items, ok := member(o, field).(*js.Array)
		return ok && !suggest.IsComplaint(field) && (!hasRows || len(items.Items) > 0 || suggest.IsAnyList(field))
	})
	// What was asked for may be a text, or a list further in.
	further := func(field string) bool {
		inner, _ := member(o, field).(*js.Object)
		return suggest.HoldsText(field) && slices.ContainsFunc(fieldsOf(inner), func(name string) bool { return js.KindOf(member(inner, name)) == js.ArrayKind })
	}
	if list == "" || !suggest.IsEnvelope(fields, owners...) || !suggest.IsAnyList(list, owners...) && (textField(o) != "" || slices.ContainsFunc(fields, further)) || js.ShapeOf(o).IsDictionary() {
		return ""
	}
	return list
}

// holdsOnlyParts reports whether o has several members, and all are objects, as those of a dictionary may be.
func holdsOnlyParts(o *js.Object) bool {
	return o.Len() > 1 && o.Len() <= mostFields && !slices.ContainsFunc(o.Keys(), func(key string) bool { return kindOf(member(o, key)) != suggest.Object })
}

// holdsBlocks reports whether o, which may be nil, is the whole of an MCP result, which has its data in blocks of text.
func holdsBlocks(o *js.Object) bool {
	content, _ := member(o, "content").(*js.Array)
	if content == nil || len(content.Items) == 0 {
		return false
	}
	first, _ := content.Items[0].(*js.Object)
	return suggest.IsTextBlock(fieldsOf(first)) && suggest.IsResult(fieldsOf(o))
}

// textField gives the field of o that holds the text which it was likely asked for, or "".
func textField(o *js.Object) string {
	return only(fieldsOf(o), func(field string) bool { return suggest.HoldsText(field) && js.TypeOf(member(o, field)) == "string" })
}

// startsAsJSON reports whether a value is a text that starts as an object or a list does.
func startsAsJSON(v js.Value) bool {
	text, _ := v.(string)
	return strings.IndexAny(strings.TrimSpace(text), "{[") == 0
}

// isBase64 reports whether a text starts as one does that encodes another.
func isBase64(text string) bool {
	const least, most = 12, 64
	start := strings.NewReplacer("-", "+", "_", "/").Replace(text[:min(len(text), most)&^3])
	decoded, err := base64.StdEncoding.DecodeString(start)
	return len(start) >= least && err == nil && !bytes.ContainsFunc(decoded[:len(decoded)*3/4], func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) || r == utf8.RuneError })
}

// fieldsOf gives the keys of o that are plain names. o may be nil.
func fieldsOf(o *js.Object) []string {
	if o == nil || o.Len() > mostFields {
		return nil
	}
	return slices.DeleteFunc(o.Keys(), func(key string) bool { return !observed.IsName(key) })
}

func member(o *js.Object, key string) js.Value {
	value, _ := o.Own(key)
	return value
}

// isNullIn reports whether o, which may be nil, has null for a key.
func isNullIn(o *js.Object, key string) bool {
	value, present := o.Own(key)
	return present && value == nil
}

// only gives the one field that passes test, or "".
func only(fields []string, test func(string) bool) string {
	if found := lists.Filter(fields, test); len(found) == 1 {
		return found[0]
	}
	return ""
}
