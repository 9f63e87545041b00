package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
)

// This file cuts a result that is too long. What is shown of JSON is valid, and holds nothing that the
// result does not. A note before it says what is missing, and how to get that.

const (
	// noteRoom is the most characters set aside for the note, and leastRoom the fewest in which a part is worth showing.
	noteRoom, leastRoom = 800, 60
	// maxCutDepth bounds how far into a result parts are looked for.
	maxCutDepth = 8
)

// A cut is a place in a result of which only the start is shown.
type cut struct {
	// path leads to it from the result, as JavaScript. unit is "items", "characters" or "keys".
	path, unit   string
	shown, total int
}

// cutOutput fits a result into the room. variable holds all of it, unless it is empty.
func cutOutput(output json.RawMessage, room budget, variable string, wrote bool) string {
	inner := budget{room.characters - min(noteRoom, room.characters/2), room.lines - 1}
	var shown string
	var cuts []cut
	if text, isText := strings.CutPrefix(showOutput(output), textHeading); isText {
		shown = textHeading + inner.after(strings.TrimSpace(textHeading)).cut(text)
		start := shown[len(textHeading):max(strings.LastIndexByte(shown, '\n'), len(textHeading))]
		cuts = []cut{{"", "characters", js.CountUnits(start), js.CountUnits(text)}}
	} else {
		shown = jsonHeading + fit(string(output), "", inner.characters-len(jsonHeading), 0, &cuts)
	}
	for most := 3; most > 0; most-- {
		if text := cutNote(cuts, most, variable, wrote) + "\n" + shown; room.fits(text) {
			return text
		}
	}
	if text := "The result is cut.\n" + shown; room.fits(text) {
		return text
	}
	return room.cut(showOutput(output))
}

// cutNote tells of the largest cuts.
func cutNote(cuts []cut, most int, variable string, wrote bool) string {
	slices.SortStableFunc(cuts, func(a, b cut) int { return cmp.Compare(b.total-b.shown, a.total-a.shown) })
	var parts []string
	for _, c := range cuts[:min(len(cuts), most)] {
		parts = append(parts, fmt.Sprintf("the first %d of the %d %s of %s", c.shown, c.total, c.unit, cmp.Or(variable, "result")+c.path))
	}
	note := "The result is cut to fit. It shows " + strings.Join(parts, "; ")
	if more := len(cuts) - most; more > 0 {
		note += fmt.Sprintf("; and only the start of %d more parts", more)
	}
	switch {
	case variable == "" && wrote:
		return note + ". To see the rest, execute a script that returns less, with mend, so that no write is made again."
	case variable == "" || len(cuts) == 0:
		return note + ". To see the rest, return less."
	}
	rest := variable + cuts[0].path
	if cuts[0].unit == "keys" {
		rest = "Object.entries(" + rest + ").filter(e => e[1] !== undefined)" // which JSON leaves out
	}
	return fmt.Sprintf("%s. All of it is in the variable %s, so make no call again: filter that, or go on with return %s.slice(%d)", note, variable, rest, cuts[0].shown)
}

// fit gives JSON of about so many characters at most, and adds what it leaves out to cuts.
func fit(text, path string, room, depth int, cuts *[]cut) string {
	switch {
	case utf8.RuneCountInString(text) <= max(room, 2):
		return text
	case text[0] == '"':
		return fitString(text, path, room, cuts)
	case text[0] == '[':
		return fitList(text, path, room, depth, cuts)
	case text[0] == '{':
		return fitObject(text, path, room, depth, cuts)
	}
	return text
}

func fitString(text, path string, room int, cuts *[]cut) string {
	end := 1
	for used := 2; ; {
		_, width := utf8.DecodeRuneInString(text[end:])
		size := 1
		if strings.HasPrefix(text[end:], `\u`) {
			width, size = 6, 6
		} else if text[end] == '\\' {
			width, size = 2, 2
		}
		if used += size; used > room {
			break
		}
		end += width
	}
	start := text[:end] + `"`
	*cuts = append(*cuts, cut{path, "characters", js.CountUnits(jsontree.Read([]byte(start)).Str()), js.CountUnits(jsontree.Read([]byte(text)).Str())})
	return start
}

// fitList keeps whole items, unless not even the first fits.
func fitList(text, path string, room, depth int, cuts *[]cut) string {
	var items []string
	total := 0
	for _, item := range jsontree.Parts(text) {
		if total++; len(items) < total-1 {
			continue
		}
		if size := utf8.RuneCountInString(item) + 1; size < room {
			items, room = append(items, item), room-size
		} else if total == 1 && room > leastRoom && depth < maxCutDepth {
			items, room = append(items, fit(item, path+"[0]", room-2, depth+1, cuts)), 0
		}
	}
	if len(items) < total {
		*cuts = append(*cuts, cut{path, "items", len(items), total})
	}
	return "[" + strings.Join(items, ",") + "]"
}

// fitObject keeps the short members whole, and shares the rest of the room among the long ones. If there
// are too many for that, it keeps the first.
func fitObject(text, path string, room, depth int, cuts *[]cut) string {
	type member struct {
		key, text string
		size      int
	}
	var members []*member
	total, least, share := 0, 1, max(room/16, leastRoom)
	for key, part := range jsontree.Parts(text) {
		if total++; len(members) < total-1 || depth == maxCutDepth {
			continue
		}
		m := &member{key, part, utf8.RuneCountInString(part)}
		label := utf8.RuneCountInString(jsontree.Literal(key)) + len(":,")
		if needs := least + min(m.size, share); needs < room-label {
			members, least, room = append(members, m), needs, room-label
		}
	}
	if len(members) < total {
		*cuts = append(*cuts, cut{path, "keys", len(members), total})
	}
	room--
	for i, m := range slices.SortedStableFunc(slices.Values(members), func(a, b *member) int { return a.size - b.size }) {
		step := "[" + jsontree.Literal(m.key) + "]"
		if observed.IsName(m.key) {
			step = "." + m.key
		}
		m.text = fit(m.text, path+step, room/(len(members)-i), depth+1, cuts)
		room -= utf8.RuneCountInString(m.text)
	}
	parts := lists.Map(members, func(m *member) string { return jsontree.Literal(m.key) + ":" + m.text })
	return "{" + strings.Join(parts, ",") + "}"
}
