package js

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/phrase"
)

func init() {
	console := globalNamespace("console")
	for _, kind := range []string{"log", "info", "warn", "error", "debug"} {
		console.static(kind, givesNothing.looking(NotAtAll), func(r *Realm, args Args) Value { return r.remark(kind, args, 0, 0) })
	}
	console.static("table", givesNothing, func(r *Realm, args Args) Value {
		if rows := args.At(0); r.Remark != nil && (KindOf(rows) == ArrayKind || KindOf(rows) == ObjectKind) {
			args = Args{r.tableText(rows, args.At(1))}
		}
		return r.remark("log", args[:min(len(args), 1)], 0, 0)
	})
	console.static("dir", givesNothing, func(r *Realm, args Args) Value { return r.remark("log", Args{args.At(0)}, 0, 0) })
	for _, name := range []string{"group", "groupCollapsed", "trace"} {
		console.static(name, givesNothing, func(r *Realm, args Args) Value { return r.remark("log", args, 0, 0) })
	}
	console.static("assert", givesNothing, func(r *Realm, args Args) Value {
		if Truthy(args.At(0)) {
			return Undefined
		}
		return r.remark("warn", append(Args{"Assertion failed:"}, args.From(1)...), 0, 0)
	})
	for _, silent := range []string{"groupEnd", "time", "timeLog", "timeEnd", "count", "countReset", "clear"} {
		console.static(silent, givesNothing, func(*Realm, Args) Value { return Undefined })
	}
	globalFunction("note", givesNothing.looking(NotAtAll), func(r *Realm, args Args) Value { return r.remark("note", args, 0, 0) })
	globalFunction("progress", givesNothing, func(r *Realm, args Args) Value {
		label := args.From(2)
		if IsNullish(label.At(0)) {
			label = nil
		}
		return r.remark("progress", label, r.amount(args.At(0)), r.amount(args.At(1)))
	})
}

// amount reads a count of progress. What is no finite number counts as zero.
func (r *Realm) amount(v Value) float64 {
	if b, ok := v.(*BigInt); ok {
		v = b.float()
	}
	if IsObject(v) || isSymbol(v) || !isFinite(r.ToNumber(v)) {
		return 0
	}
	return r.ToNumber(v)
}

// remark formats args as console.log does. A run must go the same way whether or not anyone
// listens, so only a format's placeholders, which are always filled, may run script code.
func (r *Realm) remark(kind string, args Args, done, total float64) Value {
	in := newInspector(r, remarkSize)
	parts, args := in.start(args)
	if r.Remark == nil {
		return Undefined
	}
	parts = in.all(parts, args)
	r.Work(20)
	// The copy lets go of any larger text that a part was cut from.
	r.Remark(kind, strings.Clone(r.wellFormed(strings.Join(parts, " "))), done, total)
	return Undefined
}

// start fills the format that args may start with, and gives the arguments that are left.
func (in *inspector) start(args Args) (parts []string, rest Args) {
	if format, ok := args.At(0).(string); ok && len(args) > 1 {
		if in.r.Work(len(format) >> 6); strings.Contains(format, "%") {
			format, args = in.fill(in.cut(format), args[1:])
			parts = append(parts, format)
		}
	}
	return parts, args
}

// all appends the text of each argument.
func (in *inspector) all(parts []string, args Args) []string {
	for _, v := range args {
		if in.room <= 0 {
			return append(parts, "...")
		}
		parts = append(parts, in.bare(v))
	}
	return parts
}

// bare shows v, and a string without quotes.
func (in *inspector) bare(v Value) string {
	s, ok := v.(string)
	if !ok {
		return in.show(v)
	}
	s = in.cut(s)
	in.spend(s)
	return s
}

// fill replaces the placeholders in format, and gives the arguments that are left.
func (in *inspector) fill(format string, args Args) (string, Args) {
	var text strings.Builder
	in.spend(format)
	for i := 0; i < len(format); i++ {
		switch {
		case format[i] != '%' || i+1 == len(format):
			text.WriteByte(format[i])
		case format[i+1] == '%':
			text.WriteByte('%')
			i++
		case len(args) > 0 && in.room > 0 && strings.IndexByte("sdifjoOc", format[i+1]) >= 0:
			text.WriteString(in.placeholder(format[i+1], args[0]))
			i, args = i+1, args[1:]
		default:
			text.WriteByte('%')
		}
	}
	return text.String(), args
}

func (in *inspector) placeholder(letter byte, v Value) string {
	r := in.r
	if isBigInt(v) && (letter == 'd' || letter == 'i') {
		return in.show(v)
	}
	if letter == 'o' && in.custom && IsObject(v) {
		panic(r.Unsupported("%%o of util.format shows hidden properties, which is not supported; use %%O"))
	}
	switch letter {
	case 's':
		if o, ok := v.(*Object); ok {
			if own, _ := r.Get(o, "toString").(*Function); own != nil && !own.builtin {
				return in.bare(r.ToString(o))
			}
		}
		defer func(depth int) { in.depth = depth }(in.depth)
		in.depth = 0
		return in.bare(v)
	case 'd':
		return in.show(callNumber(r, Args{v}))
	case 'i':
		return in.show(parseInt(r, Args{v}))
	case 'f':
		return in.show(parseFloat(r, Args{v}))
	case 'j':
		var text []byte
		if r.Try(func() { text, _, _ = r.AppendJSON(nil, v, in.room) }) != nil {
			return "[Circular]"
		}
		return in.bare(cmp.Or(string(text), "undefined"))
	case 'c':
		return ""
	}
	return in.show(v)
}

// A consoleTable is the cells of console.table, by column.
type consoleTable struct {
	headings []string
	rows     []map[string]string
}

// tableText draws the first rows of an array or an object. only may list the columns to show.
func (r *Realm) tableText(data, only Value) string {
	const indexHeading, valueHeading, mostColumns = "(index)", "Values", 20
	in, table := newInspector(r, remarkSize/4), consoleTable{headings: []string{indexHeading}}
	chosen, fixed := only.(*Array)
	for i := 0; fixed && i < min(len(chosen.Items), mostColumns); i++ {
		table.headings = append(table.headings, in.bare(chosen.At(i)))
	}
	keys, hasValues := r.OwnKeys(data), false
	for _, key := range keys {
		if in.room <= 0 {
			break
		}
		row, record := map[string]string{indexHeading: in.bare(key)}, r.Get(data, key)
		table.rows = append(table.rows, row)
		if !IsObject(record) {
			row[valueHeading], hasValues = in.show(record), true
			continue
		}
		for _, column := range r.OwnKeys(record) {
			if !fixed && len(table.headings) <= mostColumns && !slices.Contains(table.headings, column) {
				table.headings = append(table.headings, column)
			}
			if slices.Contains(table.headings[1:], column) {
				row[column] = strings.Join(strings.Split(in.show(r.Get(record, column)), "\n"), " ")
			}
		}
	}
	if hasValues {
		table.headings = append(table.headings, valueHeading)
	}
	if left := len(keys) - len(table.rows); left > 0 {
		return table.draw(in) + "\n... " + phrase.Count(left, "more row")
	}
	return table.draw(in)
}

func (t consoleTable) draw(in *inspector) string {
	lines, rules := make([]string, 1+len(t.rows)), make([]string, len(t.headings))
	for column, heading := range t.headings {
		cells := []string{in.cut(heading)}
		width := CountUnits(cells[0])
		for _, row := range t.rows {
			cells, width = append(cells, row[heading]), max(width, CountUnits(row[heading]))
		}
		in.r.Alloc(width * len(cells))
		for i, cell := range cells {
			lines[i] += "│ " + cell + strings.Repeat(" ", width-CountUnits(cell)+1)
		}
		rules[column] = strings.Repeat("─", width+2)
	}
	rule := func(left, middle, right string) string { return left + strings.Join(rules, middle) + right }
	for i := range lines {
		lines[i] += "│"
	}
	lines = slices.Insert(lines, 1, rule("├", "┼", "┤"))
	return rule("┌", "┬", "┐") + "\n" + strings.Join(lines, "\n") + "\n" + rule("└", "┴", "┘")
}
