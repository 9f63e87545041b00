package js

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/phrase"
)

// remarkSize is about the most bytes that one remark holds.
const remarkSize = 10_000

// An inspector shows values as Node's console does. It runs no script code, unless custom is set.
type inspector struct {
	r *Realm
	// room is how many more bytes to show.
	room int
	// These are the options of util.inspect. oneLine stands for compact: true.
	depth, width, compact, items, characters int
	sorted, oneLine                          bool
	// custom lets an object show itself, with its method under util.inspect.custom.
	custom bool
	// open holds the objects being shown, and circular those found inside themselves.
	open, circular []Value
	// latest is the depth of the object that was opened last.
	latest int
}

func newInspector(r *Realm, room int) *inspector {
	return &inspector{r: r, room: room, depth: 2, width: 80, compact: 3, items: 100, characters: 10_000}
}

func (in *inspector) show(v Value) string {
	if f := in.r.Foresight; f != nil && f.doubtOf(v) != doubtsPresence && f.Need(v, AtSurface) != nil {
		return in.bare("<unknown>")
	}
	if in.custom && propertiesOf(v) != nil && asProxy(v) == nil && TypeOf(v) == "object" && in.r.In(Symbol(inspectKey), v) {
		options := in.r.NewObject()
		options.Put(in.r, "depth", Int(in.depth))
		shown := in.r.Call(in.r.Callable(in.r.Get(v, inspectKey)), v, Int(in.depth-len(in.open)), options, in.r.Get(utilModule, "inspect"))
		if text, ok := shown.(string); ok {
			in.spend(text)
			return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat("  ", len(in.open)))
		}
		v = shown
	}
	if in.custom {
		in.r.checkPlain(v, "util.inspect")
	}
	var text string
	switch v := v.(type) {
	case string:
		text = in.text(v)
	case Symbol:
		text = in.cut(spelling(string(v)))
	case *Function:
		text = showFunction(v)
	case *Date:
		if text = invalidDate; !math.IsNaN(v.ms) {
			text = in.r.ToString(in.r.invoke(v, "toISOString"))
		}
	case *RegExp:
		text = in.cut(in.r.ToString(v))
	case *BigInt:
		text = in.cut(v.text(in.r, 10)) + "n"
	case *View:
		if v.kind != bufferKind {
			return in.nested(v)
		}
		text = "<Buffer " + showBytes(v.data, 50) + ">"
	default:
		if IsObject(v) {
			return in.nested(v)
		}
		if text = in.cut(in.r.ToString(v)); text == "0" && math.Signbit(in.r.ToNumber(v)) {
			text = "-0"
		}
	}
	in.spend(text)
	return text
}

func (in *inspector) spend(text string) {
	in.room -= len(text) + 2
	in.r.Work(4 + len(text)>>3)
}

// cut gives as much of s as there is room for.
func (in *inspector) cut(s string) string {
	room := max(in.room, 80)
	if len(s) <= room {
		return s
	}
	for room > 0 && s[room]&0xc0 == 0x80 {
		room--
	}
	return s[:room] + "... " + phrase.Count(in.r.Length(s)-CountUnits(s[:room]), "more character")
}

// text shows a string, and a long one line by line.
func (in *inspector) text(s string) string {
	r, more := in.r, ""
	if left := r.Length(s) - max(in.characters, 0); left > 0 {
		s, more = r.Substring(s, 0, max(in.characters, 0)), "... "+phrase.Count(left, "more character")
	}
	indent := 2 * len(in.open)
	if n := r.Length(s); n <= 16 || n <= in.width-indent-4 || len(s) > in.room {
		return in.quote(s) + more
	}
	var lines []string
	for line := range strings.Lines(s) {
		r.Alloc(indent + SlotSize)
		lines = append(lines, in.quote(line))
	}
	return strings.Join(lines, " +\n"+strings.Repeat(" ", indent+2)) + more
}

func (in *inspector) quote(s string) string {
	s = in.cut(s)
	mark := '\''
	if i := strings.IndexFunc("'\"`", func(c rune) bool { return !strings.ContainsRune(s, c) }); i > 0 {
		mark = rune("'\"`"[i])
	}
	text := []byte{byte(mark)}
	for s != "" {
		c, size := DecodeRune(s)
		switch short := strings.IndexRune("\b\t\n\f\r\\", c); {
		case short >= 0:
			text = append(text, '\\', `btnfr\`[short])
		case c == mark:
			text = append(text, '\\', byte(mark))
		case c < ' ' || 0x7f <= c && c <= 0x9f:
			text = fmt.Appendf(text, `\x%02X`, c)
		case 0xd800 <= c && c <= 0xdfff:
			text = fmt.Appendf(text, `\u%x`, c)
		default:
			text = append(text, s[:size]...)
		}
		s = s[size:]
	}
	return string(append(text, byte(mark)))
}

func showFunction(fn *Function) string {
	switch {
	case fn.Class != nil && !fn.builtin && fn.Class.Parent != nil:
		return "[class " + fn.Name + " extends " + fn.Class.Parent.Name + "]"
	case fn.Class != nil && !fn.builtin:
		return "[class " + fn.Name + "]"
	case fn.Name == "":
		return "[Function (anonymous)]"
	}
	return "[Function: " + fn.Name + "]"
}

func showBytes(data []byte, most int) string {
	if len(data) <= most {
		return fmt.Sprintf("% x", data)
	}
	return fmt.Sprintf("% x ... %s", data[:most], phrase.Count(len(data)-most, "more byte"))
}

// view shows a typed array or a DataView.
func (in *inspector) view(v *View) inspection {
	if v.element == nil {
		items := []string{fmt.Sprint("byteLength: ", len(v.data)), fmt.Sprint("byteOffset: ", v.offset), "buffer: " + in.show(v.buffer)}
		return inspection{label: v.kind.Name, brackets: "{}", items: items}
	}
	box := in.elements(in.r.Collect(v.part(in.r, Args{Int(0), Int(in.items)})).Items, v.length())
	box.label = fmt.Sprintf("%s(%d)", v.kind.Name, v.length())
	return box
}

// nested shows a value that holds others.
func (in *inspector) nested(v Value) string {
	in.spend("{  }")
	if slices.Contains(in.open, v) {
		if !slices.Contains(in.circular, v) {
			in.circular = append(in.circular, v)
		}
		return fmt.Sprintf("[Circular *%d]", slices.Index(in.circular, v)+1)
	}
	if len(in.open) > in.depth && (asProxy(v) != nil || !in.r.IsError(v)) && !isEmpty(v) || len(in.open) > in.depth+1 {
		if propertiesOf(v).isBare() {
			return "[Object: null prototype]"
		}
		return "[" + constructorName(v) + "]"
	}
	if !isEmpty(v) {
		in.latest = len(in.open)
	}
	in.r.Enter()
	in.r.Work(len(in.open) >> 3)
	in.open = append(in.open, v)
	box := in.contents(v)
	in.open = in.open[:len(in.open)-1]
	in.r.Leave()
	if in.sorted && box.brackets == "{}" {
		slices.SortFunc(box.items, CompareStrings)
	}
	if i := slices.Index(in.circular, v); i >= 0 {
		box.label = strings.TrimSpace(fmt.Sprintf("<ref *%d> %s", i+1, box.label))
	}
	in.r.Alloc(2 * len(in.open) * len(box.items))
	text := box.layOut(in, 2*len(in.open))
	in.r.Work(len(text) >> 6)
	return text
}

func isEmpty(v Value) bool {
	switch v := v.(type) {
	case *Object:
		return v.Len() == 0
	case *Array:
		return len(v.Items) == 0
	case collection:
		return v.contents().size == 0
	}
	return false
}

func (in *inspector) contents(v Value) inspection {
	box := inspection{label: constructorName(v), brackets: "{}"}
	switch v := v.(type) {
	case *Object:
		return in.object(v)
	case *accessorObject:
		if box.label = ""; v.isProxy() {
			box.label = "Proxy"
		}
		box.items = in.properties(v.data, v)
	case *Array:
		if box = in.elements(v.Items, len(v.Items)); classOf(v) != nil {
			box.label = fmt.Sprintf("%s(%d)", constructorName(v), len(v.Items))
		}
		box.items = append(box.items, in.properties(v.Props, nil)...)
		box.numbers = box.numbers && v.Props == nil
	case *View:
		return in.view(v)
	case *ArrayBuffer:
		box.items = []string{"[Uint8Contents]: <" + showBytes(v.data, in.items) + ">", fmt.Sprint("byteLength: ", len(v.data))}
		in.spend(box.items[0])
	case *Map, *Set:
		c := v.(collection)
		box.label, box.items = fmt.Sprintf("%s(%d)", box.label, c.contents().size), in.entries(c)
	case *weakMap, *weakSet:
		box.items = []string{"<items unknown>"}
	case *Promise:
		if box.items = []string{"<pending>"}; v.settled {
			box.items[0] = in.show(v.outcome.Value)
		}
		if v.outcome.Rejected {
			box.items[0] = "<rejected> " + box.items[0]
		}
	case *Iterator:
		box.label = "Object [" + v.name + "]"
	case *URL, *SearchParams:
		box.items = []string{in.show(in.r.ToString(v))}
	}
	return box
}

func (in *inspector) object(o *Object) inspection {
	box := inspection{brackets: "{}", items: in.properties(o, nil)}
	switch {
	case in.r.IsError(o):
		stack, _ := o.traits.hidden.Own("stack")
		text, _ := stack.(string)
		box.label = strings.ReplaceAll(in.cut(text), "\n", "\n"+strings.Repeat("  ", len(in.open)-1))
		in.spend(box.label)
		for _, key := range []string{"cause", "errors"} {
			if v, ok := o.traits.hidden.Own(key); ok {
				box.items = append(box.items, "["+key+"]: "+in.show(v))
			}
		}
		if len(box.items) == 0 {
			box.brackets = ""
		}
	case o.Class() != nil && o.Class().Name != "Object":
		box.label = o.Class().Name
	case o.isBare():
		box.label = "[Object: null prototype]"
	}
	return box
}

// properties shows those of o, which may be nil. owner is set if o is its data.
func (in *inspector) properties(o *Object, owner *accessorObject) (items []string) {
	show := func(key string, v Value) string {
		if owner != nil {
			_, gets := owner.getters.Own(key)
			_, sets := owner.setters.Own(key)
			if kind := map[[2]bool]string{{true, false}: "[Getter]", {false, true}: "[Setter]", {true, true}: "[Getter/Setter]"}[[2]bool{gets, sets}]; kind != "" {
				return kind
			}
		}
		return in.show(v)
	}
	if o != nil && o.shape.numeric {
		in.r.Work(o.Len())
	}
	for key, v := range o.All() {
		if in.room <= 0 {
			return append(items, "... "+phrase.Count(o.Len()-len(items), "more key"))
		}
		name := key
		if len(key) > remarkSize || !isIdentifier(key) {
			name = in.quote(key)
		}
		in.spend(name)
		items = append(items, name+": "+show(key, v))
	}
	for key, v := range o.symbols() {
		if in.room > 0 {
			items = append(items, "["+in.show(Symbol(key))+"]: "+show(key, v))
		}
	}
	return items
}

// elements shows the start of a list of total elements.
func (in *inspector) elements(list []Value, total int) inspection {
	box, i := inspection{brackets: "[]", numbers: true}, 0
	for i < len(list) && len(box.items) < in.items && in.room > 0 {
		start := i
		for i < len(list) && isHole(list[i]) {
			i++
		}
		box.numbers = box.numbers && (TypeOf(list[start]) == "number" || isBigInt(list[start]))
		if in.r.Work((i - start) >> 4); i > start {
			box.items = append(box.items, "<"+phrase.Count(i-start, "empty item")+">")
			continue
		}
		box.items = append(box.items, in.show(list[i]))
		i++
	}
	if box.columned = len(box.items); i < total {
		box.items = append(box.items, "... "+phrase.Count(total-i, "more item"))
	}
	return box
}

func (in *inspector) entries(c collection) (items []string) {
	for key, value := range c.contents().all(in.r) {
		if len(items) == in.items || in.room <= 0 {
			return append(items, "... "+phrase.Count(c.contents().size-len(items), "more item"))
		}
		item := in.show(key)
		if c.Kind() == mapKind {
			item += " => " + in.show(value)
		}
		items = append(items, item)
	}
	return items
}
