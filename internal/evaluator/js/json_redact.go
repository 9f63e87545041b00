package js

import (
	"math"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// AppendJSON is [Realm.AppendJSON], but it writes null for each part that is not known. It tells
// unknown the JSON Pointer of that part, and its placeholder.
func (f *Foresight) AppendJSON(text []byte, v Value, limit int, unknown func(pointer string, p *Placeholder)) (out []byte, defined, fits bool) {
	e := &jsonEncoder{textBuilder: textBuilder{f.r, text}, end: len(text) + min(limit, math.MaxInt/2), unknown: unknown}
	mark := f.r.Hold(e)
	if _, p := f.Guard(NotAtAll, func() Value { defined = e.root(nil, v); return nil }); p != nil {
		panic(p)
	}
	f.r.Release(mark)
	f.r.Nulled = e.nulled
	return e.text, defined, !e.full()
}

// redact applies toJSON to m, and makes it null if it is not known.
func (e *jsonEncoder) redact(m *jsonMember) {
	f := e.r.Foresight
	missing := func() *Placeholder {
		if f.doubtOf(m.value) == doubtsPresence {
			return nil
		}
		return f.Need(m.value, AtSurface)
	}
	p := missing()
	if p == nil {
		if toJSON := e.r.toJSONMethod(m.value); toJSON != nil {
			m.value = e.r.Call(toJSON, m.value, m.name())
			p = missing()
		}
	}
	if p == nil {
		return
	}
	var pointer strings.Builder
	for _, step := range append(e.open, *m)[1:] {
		pointer.WriteString(jsontree.PointerTo("", e.r.wellFormed(step.name())))
	}
	e.r.Alloc(2*SlotSize + pointer.Len())
	m.value = nil
	e.unknown(pointer.String(), p)
}
