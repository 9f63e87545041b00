package present

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/lists"
)

const (
	// A start that is shorter than these is easier to read in each row.
	leastPathStart = 12
	leastTextAffix = 60
	// A group with fewer rows than this describes each of its unknowns in full.
	leastToRefer = 10
)

// columns gives, in the first row's order, the fields that every row has exactly once.
func (g *Group) columns() (columns [][]*Field) {
	byName := map[string][]*Field{}
	for i := range g.Rows {
		for j := range g.Rows[i].Fields {
			field := &g.Rows[i].Fields[j]
			if len(byName[field.Name]) != i { // it is repeated here, or missing above
				field = nil
			}
			byName[g.Rows[i].Fields[j].Name] = append(byName[g.Rows[i].Fields[j].Name], field)
		}
	}
	for _, field := range g.Rows[0].Fields {
		if column := byName[field.Name]; len(column) == len(g.Rows) && !slices.Contains(column, nil) {
			columns = append(columns, column)
		}
	}
	return columns
}

// share moves what all rows have in common to the group.
func (g *Group) share() {
	shared := map[string]bool{}
	var starts, ends []Field
	for _, column := range g.columns() {
		first := *column[0]
		if !slices.ContainsFunc(column, func(f *Field) bool { return f.source != first.source }) {
			g.Shared, shared[first.Name] = append(g.Shared, first), true
			continue
		}
		start, end := trimAffixes(column)
		if start != "" {
			starts = append(starts, Field{Name: first.Name, str: start})
		}
		if end != "" {
			ends = append(ends, Field{Name: first.Name, str: end})
		}
	}
	g.Affixes = append(affixes(starts, "start"), affixes(ends, "end")...)
	for _, note := range g.Rows[0].Notes {
		if !slices.ContainsFunc(g.Rows, func(row Row) bool { return !slices.Contains(row.Notes, note) }) {
			g.Notes = append(g.Notes, note)
		}
	}
	for i := range g.Rows {
		row := &g.Rows[i]
		row.Fields = slices.DeleteFunc(row.Fields, func(f Field) bool { return shared[f.Name] })
		row.Notes = slices.DeleteFunc(row.Notes, func(note string) bool { return slices.Contains(g.Notes, note) })
	}
}

// referBack describes an unknown that many rows have only once. It cannot be shared if one row, such as
// the open question, has the real value.
func (g *Group) referBack() {
	first := map[[2]string]int{}
	for _, row := range g.Rows {
		for i, field := range row.Fields {
			if field.Kind != Unknown {
				continue
			}
			if number, said := first[[2]string{field.Name, field.Text}]; !said {
				first[[2]string{field.Name, field.Text}] = row.Number
			} else if short := fmt.Sprintf("not known yet, as in call %d", number); len(short) < len(field.Text) {
				row.Fields[i].Text = short
			}
		}
	}
}

// affixes says each text once, for all the arguments that start or end with it.
func affixes(found []Field, verb string) (fields []Field) {
	for _, alike := range lists.GroupBy(found, func(f Field) string { return f.str }) {
		names := lists.Map(alike, func(f Field) string { return f.Name })
		field := Field{Name: and(names) + " " + verb + " with"}
		if len(names) == 1 {
			field.Name = names[0] + " " + verb + "s with"
		}
		field.Kind, field.Text = showString(alike[0].str)
		fields = append(fields, field)
	}
	return fields
}

// trimAffixes takes from strings the folder that they are all in, or the long text with which they all
// start and end, and gives what it took.
func trimAffixes(column []*Field) (start, end string) {
	if slices.ContainsFunc(column, func(f *Field) bool { return f.str == "" || f.Kind == Image }) {
		return "", ""
	}
	start = column[0].str
	for _, field := range column {
		start = start[:commonStart(start, field.str)]
	}
	if folder := strings.LastIndexAny(start, `/\`); folder >= leastPathStart && !strings.Contains(start, "\n") {
		start = start[:folder] // the rows keep the slash
	} else if start = start[:strings.LastIndexAny(start, " \n")+1]; len(start) < leastTextAffix {
		start = ""
	}
	end = column[0].str[len(start):]
	for _, field := range column {
		rest, n := field.str[len(start):], 0
		for n < min(len(end), len(rest)) && end[len(end)-1-n] == rest[len(rest)-1-n] {
			n++
		}
		end = end[len(end)-n:]
	}
	if word := strings.IndexAny(end, " \n"); word >= 0 && len(end)-word >= leastTextAffix {
		end = end[word:]
	} else {
		end = ""
	}
	for _, field := range column {
		rest := field.str[len(start) : len(field.str)-len(end)]
		if start != "" {
			rest = "…" + rest
		}
		if end != "" {
			rest += "…"
		}
		field.Kind, field.Text = showString(rest)
	}
	return start, end
}

// commonStart gives how many bytes of whole characters two texts start with alike.
func commonStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}
