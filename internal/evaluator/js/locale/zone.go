package locale

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

var zones = sync.OnceValue(func() table { return loadTable("zones") })

// A zone is a line of the zone table.
type zone struct {
	// id is the name that Node gives the zone, which is not always today's.
	id string
	// since is the first year for which names holds.
	since int
	// names lists seconds=name for each offset. An offset that has no name has an empty one.
	names string
}

func findZone(name string) (z zone, ok bool) {
	line, ok := zones().find(strings.ToLower(name))
	if ok && !strings.Contains(line, "|") {
		line, ok = zones().find(strings.ToLower(line))
	}
	var since string
	z.id, line, _ = strings.Cut(line, "|")
	since, z.names, _ = strings.Cut(line, "|")
	z.since, _ = strconv.Atoi(since)
	return z, ok
}

// name gives the zone's long name in American English at an offset.
func (z zone) name(offset int) (string, bool) {
	prefix := strconv.Itoa(offset) + "="
	for entry := range strings.SplitSeq(z.names, "|") {
		if name, ok := strings.CutPrefix(entry, prefix); ok {
			return name, true
		}
	}
	return "", false
}

// locations maps a zone's id to its *time.Location.
var locations sync.Map

func (z zone) location() (*time.Location, error) {
	if known, ok := locations.Load(z.id); ok {
		return known.(*time.Location), nil
	}
	location, err := time.LoadLocation(z.id)
	if err == nil {
		locations.Store(z.id, location)
	}
	return location, err
}

// ZoneTitle gives what Date's toString puts in brackets.
func ZoneTitle(t time.Time) string {
	_, offset := t.Zone()
	z, _ := findZone(t.Location().String())
	if name, _ := z.name(offset); name != "" {
		return name
	}
	return defaultLocale().offsetName(offset, true)
}

var zoneStyles = []string{"short", "long", "shortOffset", "longOffset"}

// zoneName names t's zone in one of zoneStyles, or in a generic style.
func (l *locale) zoneName(t time.Time, style string) (string, *Error) {
	_, offset := t.Zone()
	long := strings.HasPrefix(style, "long")
	if strings.HasSuffix(style, "Offset") {
		return l.offsetName(offset, long), nil
	}
	z, _ := findZone(t.Location().String())
	if name, ok := factTable().find(style + " " + z.id); ok && t.Year() >= 2020 {
		return name, nil
	}
	name, known := z.name(offset)
	known = known && !strings.HasSuffix(style, "Generic")
	key := "zone " + style + " " + name
	local := l.get(key+" in "+z.id, key)
	switch {
	case !known || t.Year() < z.since || long && name != "" && local == "":
		return "", unsupported(`the %s name of the time zone %s in %d is not known for %s; use timeZoneName: "shortOffset"`,
			style, t.Location(), t.Year(), l.tag)
	case local == "=":
		return name, nil
	case local == "" || local == "-":
		return l.offsetName(offset, long), nil
	}
	return local, nil
}

// offsetName gives a name such as GMT+2 or, if long, GMT+02:00.
func (l *locale) offsetName(offset int, long bool) string {
	form := 0
	if offset < 0 {
		form, offset = 3, -offset
	}
	switch {
	case !long && offset%3600 == 0:
		form += 2
	case !long:
		form++
	}
	template := item(l.get("offsets"), form)
	number := func(n, width int) string { return l.digits(pad(strconv.Itoa(n), width)) }
	var parts Parts
	parts.expand(template, func(field string) {
		if field != "m" {
			parts.add(literal, number(offset/3600, len(field)))
		} else if parts.add(literal, number(offset/60%60, 2)); offset%60 != 0 {
			separator := template[strings.Index(template, "h}")+len("h}") : strings.Index(template, "{m}")]
			parts.add(literal, separator+number(offset%60, 2))
		}
	})
	return parts.String()
}
