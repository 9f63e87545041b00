package sched

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A guess is what a script may have meant by a field that an object lacks.
type guess struct {
	// paths is nil if nothing is like the field.
	paths []string
	// doubtful says that they may be about something else, as user.id is in an issue.
	doubtful bool
	// note, if set, is a sentence on how the field differs.
	note string
}

// text words the guess. prefix leads to the object.
func (g guess) text(prefix string) string {
	switch {
	case g.paths == nil:
		return ""
	case g.doubtful:
		return "It has `" + strings.Join(g.paths, "` and `") + "`, which may be about something else."
	}
	return "Did you mean `" + prefix + strings.Join(g.paths, "` or `"+prefix) + "`?" + g.note
}

// toCaller words a guess about the key that a script tool read in its arguments, for the script that passed them.
func (g guess) toCaller(key string) string {
	if g.paths == nil || key == "" {
		return ""
	}
	return "It was passed `" + strings.Join(g.paths, "` and `") + "`; pass `" + key + "`, if that is what you meant."
}

// guessField looks in o, which may be nil, for what key was meant to be. owners are the names that o goes by.
func guessField(o *js.Object, key string, owners ...string) guess {
	const most = 3
	fields := fieldsOf(o)
	if key == "" || len(fields) == 0 || js.ShapeOf(o).IsDictionary() {
		return guess{}
	}
	near := suggest.Slip(key, fields)
	if short := suggest.Nearest(key, fields); near == "" && len(key) <= 4 && len(short) == len(key)+1 && short[1:] != key && suggest.IsRespelling(key, short) {
		near = short // a letter was dropped, which is sure enough for a field that is known to be missing
	}
	if near == "" && key == "length" {
		if list := mainList(o, owners...); list != "" {
			// The list may be only one page of what a total counts.
			isTotal := func(field string) bool { return suggest.IsTotal(field) && js.TypeOf(member(o, field)) == "number" }
			return guess{paths: append([]string{list + ".length"}, lists.Filter(fields, isTotal)...)}
		}
	}
	if _, isList := member(o, near).(*js.Array); isList && len(suggest.Fold(near)) > len(suggest.Fold(key)) {
		return guess{paths: []string{near}, note: " It is a list, which may be empty."}
	} else if near != "" {
		return guess{paths: []string{near}}
	}
	longer := lists.Filter(fields, func(field string) bool { return suggest.EndsInWord(field, key) })
	if same := only(longer, func(field string) bool { return suggest.Qualifies(field, key, owners...) }); same != "" {
		return guess{paths: []string{same}}
	}
	if len(longer) > 0 && len(longer) <= most {
		return guess{paths: longer, doubtful: true}
	}
	wrapper := only(fields, func(field string) bool {
		inner, _ := member(o, field).(*js.Object)
		_, holds := inner.Own(key)
		return holds
	})
	if wraps := suggest.Wraps(wrapper, key, fields, owners...); wrapper != "" && (wraps || len(fields) <= most) {
		return guess{paths: []string{wrapper + "." + key}, doubtful: !wraps}
	}
	return guess{}
}

// mainList gives the field of the one list of which o is the envelope, or "".
func mainList(o *js.Object, owners ...string) string {
	fields := fieldsOf(o)
	list := only(fields, func(field string) bool {
		_, ok := member(o, field).(*js.Array)
		return ok && !suggest.IsComplaint(field)
	})
	// What was asked for may be a text, or a list further in.
	further := func(field string) bool {
		inner, _ := member(o, field).(*js.Object)
		return suggest.HoldsText(field) && slices.ContainsFunc(fieldsOf(inner), func(name string) bool { return js.KindOf(member(inner, name)) == js.ArrayKind })
	}
	if list == "" || suggest.IsRecord(fields, owners...) || !suggest.IsAnyList(list, owners...) && (textField(o) != "" || slices.ContainsFunc(fields, further)) || js.ShapeOf(o).IsDictionary() {
		return ""
	}
	return list
}

// textField gives the field of o that holds the text which it was likely asked for, or "".
func textField(o *js.Object) string {
	return only(fieldsOf(o), func(field string) bool { return suggest.HoldsText(field) && js.TypeOf(member(o, field)) == "string" })
}

// fieldsOf gives the keys of o that are plain names. o may be nil.
func fieldsOf(o *js.Object) []string {
	if o == nil || o.Len() > 1000 {
		return nil
	}
	return slices.DeleteFunc(o.Keys(), func(key string) bool { return !observed.IsName(key) })
}

func member(o *js.Object, key string) js.Value {
	value, _ := o.Own(key)
	return value
}

// only gives the one field that passes test, or "".
func only(fields []string, test func(string) bool) string {
	if found := lists.Filter(fields, test); len(found) == 1 {
		return found[0]
	}
	return ""
}
