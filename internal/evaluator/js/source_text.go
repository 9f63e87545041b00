package js

import (
	"fmt"
	"math"
	"slices"
)

// A tool's text that spells JSON reaches the script as a value, which remembers that text. Changes
// are not tracked, since every assignment would pay for that. The text is parsed again, and
// compared with the value, when something asks for it.

// DecodeText is [Realm.DecodeJSON] for text that is UTF-8. An object or an array remembers it.
func (r *Realm) DecodeText(text string) (Value, error) {
	r.Alloc(len(text) + objectSize)
	v, err := r.parseAnswer(text)
	r.rememberText(v, text)
	return v, err
}

func (r *Realm) rememberText(v Value, text string) {
	switch v := v.(type) {
	case *Object:
		if v.traits == nil {
			v.traits = &traits{}
		}
		v.traits.source, r.hasSources = &text, true
	case *Array:
		v.source, r.hasSources = &text, true
	}
}

// HasSourceTexts reports whether any of the realm's values has ever remembered a text.
func (r *Realm) HasSourceTexts() bool { return r.hasSources }

// sourceOf gives the text that v was read from, whether or not it has changed since, or nil.
func sourceOf(v Value) *string {
	switch v := v.(type) {
	case *Object:
		if v.traits != nil {
			return v.traits.source
		}
	case *Array:
		return v.source
	}
	return nil
}

// RemembersText reports whether v was read from a text. It may have changed since.
func RemembersText(v Value) bool { return sourceOf(v) != nil }

// SourceText gives the text that v was read from, if that still spells v at every depth.
func (r *Realm) SourceText(v Value) (string, bool) {
	source := sourceOf(v)
	if source == nil {
		return "", false
	}
	defer r.Release(r.Hold(v))
	original, err := r.parseJSON(*source)
	r.Hold(original)
	return *source, err == nil && r.sameData(original, v)
}

// sameData compares v with original, which is fresh from JSON and so has no cycle.
func (r *Realm) sameData(original, v Value) bool {
	r.Work(1)
	switch a := original.(type) {
	case *Array:
		b, ok := v.(*Array)
		return ok && (b.Props == nil || b.Props.Len() == 0) && slices.EqualFunc(a.Items, b.Items, r.sameData)
	case *Object:
		b, ok := v.(*Object)
		if !ok || b.Class() != nil || !slices.Equal(a.Keys(), b.Keys()) {
			return false
		}
		for key, item := range a.All() {
			if other, _ := b.Own(key); !r.sameData(item, other) {
				return false
			}
		}
		return true
	case float64:
		b, ok := v.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case *Exact:
		b, ok := v.(*Exact)
		return ok && a.Digits == b.Digits
	}
	return original == v
}

// sourceToString is the toString method of an object that remembers a text.
var sourceToString = &Function{Name: "toString", builtin: true}

func init() {
	sourceToString.Call = func(r *Realm, this Value, _ Args) Value {
		if text, ok := r.SourceText(this); ok {
			return text
		}
		return "[object " + r.tagOf(this) + "]"
	}
}

// listToString is a list's toString. A remembered text stands in only for "[object Object]", so a
// list of strings or numbers is joined as any other is.
func (r *Realm) listToString(list *Array) string {
	if list.source != nil && r.holdsObject(list) {
		if text, ok := r.SourceText(list); ok {
			return text
		}
	}
	return r.join(list, ",", nil)
}

// holdsObject looks through nested lists. Each is opened once, since a changed one may hold itself.
func (r *Realm) holdsObject(list *Array) bool {
	seen := map[*Array]bool{list: true}
	for open := []*Array{list}; len(open) > 0; open = open[1:] {
		r.Work(len(open[0].Items))
		for _, item := range open[0].Items {
			switch item := item.(type) {
			case *Object:
				return true
			case *Array:
				if !seen[item] {
					seen[item], open = true, append(open, item)
				}
			}
		}
	}
	return false
}

// parseArgument gives the text that JSON.parse reads.
func (r *Realm) parseArgument(v Value) string {
	if text, ok := r.SourceText(v); ok {
		return text
	}
	return r.ToString(v)
}

func (t *Tracer) source(text *string) {
	if text != nil {
		t.Count(valueSize)
		t.text(*text)
	}
}

// maxSnapshotText bounds a text that a snapshot keeps beside its value. It is twice what a call's
// arguments may take by default.
const maxSnapshotText = 1 << 20

// ErrTextsLeftOut comes with a snapshot that is whole but for the texts that its values remember.
var ErrTextsLeftOut = fmt.Errorf("%w with its text", ErrTooLarge)

// sourceTexts writes the texts, and reports whether there was room. If not, it writes nothing.
func (w *snapshotWriter) sourceTexts() bool {
	before := len(w.text)
	w.write(`,"texts":`)
	w.list(w.texts)
	if w.fits(len("}")) {
		return true
	}
	w.text, w.err = w.text[:before], nil
	return false
}

// sourceTexts gives the restored objects their texts, from a list of numbers and texts in turn.
func (s *snapshotReader) sourceTexts(list Value) {
	if IsUndefined(list) {
		return
	}
	o := operands{s, "texts", Args{list}}
	for o.rest = operand[*Array](&o).Items; len(o.rest) > 0; {
		n := operand[float64](&o)
		o.check(n >= 0 && n < float64(len(s.objects)))
		s.r.rememberText(s.objects[int(n)], operand[string](&o))
	}
}
