package locale

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Shows says what a date format shows when the options name no field.
type Shows uint8

// What toLocaleDateString, toLocaleTimeString, toLocaleString and Intl.DateTimeFormat show.
const (
	ShowsDate Shows = iota
	ShowsTime
	ShowsBoth
	ShowsDateOrAsked
)

// A DateFormat is Intl.DateTimeFormat.
type DateFormat struct {
	locale   *locale
	zone     *time.Location
	template string
	cycle    string
	calendar string
	// generic is the option timeZoneName, if it asks for a name that holds all year.
	generic string

	date                     dateSkeleton
	clock                    clockSkeleton
	dateStyle, timeStyle     int
	era, zoneStyle, fraction int
}

// A skeleton holds, for each field, the place of its option's value in the list below, or 0.
type (
	dateSkeleton  struct{ weekday, year, month, day int }
	clockSkeleton struct{ hour, minute, second int }
)

var (
	widths      = []string{"long", "short", "narrow"}
	digitWidths = []string{"numeric", "2-digit"}
	monthWidths = []string{"numeric", "2-digit", "long", "short", "narrow"}
	hourCycles  = []string{"h12", "h11", "h23", "h24"}
	dateStyles  = []string{"full", "long", "medium", "short"}
)

// NewDateFormat reads a request. The zone is local unless the options name another.
func NewDateFormat(q Request, shows Shows, local *time.Location) (*DateFormat, error) {
	r := q.read()
	r.readVariant(true)
	r.only("dayPeriod", "")
	f := &DateFormat{locale: r.locale, calendar: r.locale.get("calendar"), cycle: r.hourCycle(), zone: r.timeZone(local)}
	f.date = dateSkeleton{
		r.index("weekday", widths...), r.index("year", digitWidths...),
		r.index("month", monthWidths...), r.index("day", digitWidths...),
	}
	if f.calendar != "japanese" || f.date.year == 0 && f.date != (dateSkeleton{}) || r.has("dateStyle") || r.has("timeStyle") || f.date.year == 0 && (shows == ShowsTime || r.has("hour")) {
		r.only("era", "")
	}
	f.era = r.index("era", widths...)
	f.clock = clockSkeleton{r.index("hour", digitWidths...), r.index("minute", digitWidths...), r.index("second", digitWidths...)}
	if f.fraction = r.integer("fractionalSecondDigits", 1, 3, 0); f.fraction > 0 && (!r.has("minute") || !r.has("second")) {
		r.fail(unsupported(`fractionalSecondDigits needs minutes and seconds; add minute: "2-digit", second: "2-digit"`))
	}
	if f.clock.hour != 0 && f.clock.second != 0 && !r.has("minute") {
		r.fail(unsupported(`hours and seconds without minutes are not supported; add minute: "2-digit"`))
	}
	if o, _ := r.option("timeZoneName"); o.Text != "shortGeneric" && o.Text != "longGeneric" {
		f.zoneStyle = r.index("timeZoneName", zoneStyles...)
	} else if f.generic, f.zoneStyle = o.Text, slices.Index(zoneStyles, strings.TrimSuffix(o.Text, "Generic"))+1; f.locale.table != "en" {
		r.fail(unsupported("timeZoneName: %q is supported only for en-US; use one of %s", o.Text, strings.Join(zoneStyles, ", ")))
	}
	if f.dateStyle, f.timeStyle = r.index("dateStyle", dateStyles...), r.index("timeStyle", dateStyles...); f.isStyled() {
		f.useStyles(r, shows)
	} else {
		f.addDefaults(shows)
		f.template = f.fieldTemplate()
	}
	return f, r.failure()
}

func (r *reader) hourCycle() string {
	cycles := r.locale.get("hour cycles")
	asked := r.index("hourCycle", hourCycles...)
	switch hour12, given := r.option("hour12"); {
	case given && hour12.Truthy:
		return item(cycles, 1)
	case given:
		return item(cycles, 2)
	case asked != 0:
		return hourCycles[asked-1]
	}
	return item(cycles, 0)
}

func (r *reader) timeZone(local *time.Location) *time.Location {
	o, ok := r.option("timeZone")
	if !ok {
		return local
	}
	z, ok := findZone(o.Text)
	if !ok {
		r.fail(rangeError("Invalid time zone specified: %.100s", o.Text))
		return local
	}
	location, err := z.location()
	if err != nil {
		r.fail(unsupported("this machine has no rules for the time zone %s; name another", z.id))
	}
	return location
}

func (f *DateFormat) isStyled() bool { return f.dateStyle != 0 || f.timeStyle != 0 }
func (f *DateFormat) isHour12() bool { return f.cycle[1] == '1' }

func (f *DateFormat) useStyles(r *reader, shows Shows) {
	style := "dateStyle"
	if f.dateStyle == 0 {
		style = "timeStyle"
	}
	for _, name := range []string{"weekday", "year", "month", "day", "hour", "minute", "second", "timeZoneName"} {
		if r.has(name) {
			r.fail(typeError("Can't set option %s when %s is used", name, style))
		}
	}
	if shows == ShowsDate && f.timeStyle != 0 {
		r.fail(typeError("Invalid option : timeStyle"))
	}
	if shows == ShowsTime && f.dateStyle != 0 {
		r.fail(typeError("Invalid option : dateStyle"))
	}
	if o, _ := r.option("hourCycle"); o.fromTag && f.timeStyle != 0 && f.locale.table != "en" {
		r.fail(unsupported("timeStyle is not supported with -u-hc-%s for %s; pass hourCycle as an option", o.Text, f.locale.tag))
	}
	f.template = item(f.locale.get("style "+skeletonKey(f.dateStyle, f.timeStyle)), slices.Index(hourCycles, f.cycle))
	// The full time style has the long name of the zone, and the long one the short name.
	if f.zoneStyle = 1; f.timeStyle == 1 {
		f.zoneStyle = 2
	}
}

func (f *DateFormat) addDefaults(shows Shows) {
	noDate, noClock := f.date == dateSkeleton{}, f.clock == clockSkeleton{}
	if shows == ShowsDate && noDate || shows != ShowsTime && noDate && noClock {
		f.date = dateSkeleton{year: 1, month: 1, day: 1}
	}
	if shows == ShowsTime && noClock || shows == ShowsBoth && noDate && noClock {
		f.clock = clockSkeleton{1, 1, 1}
	}
}

func skeletonKey(places ...int) string {
	key := make([]byte, len(places))
	for i, place := range places {
		key[i] = '0' + byte(place)
	}
	return string(key)
}

func (f *DateFormat) fieldTemplate() string {
	dateKey := skeletonKey(f.date.weekday, f.date.year, f.date.month, f.date.day)
	if f.era != 0 {
		dateKey += skeletonKey(f.era)
	}
	clockKey := skeletonKey(f.clock.hour, f.clock.minute, f.clock.second) + " "
	usualCycle := "h23"
	if f.clock.hour != 0 && f.isHour12() {
		usualCycle = "h12"
	}
	byCycle := func(prefix string) string {
		return item(f.locale.get(prefix+clockKey+f.cycle, prefix+clockKey+usualCycle), f.zoneStyle)
	}
	date, glue, _ := strings.Cut(f.locale.get("date "+dateKey), "|")
	clock := byCycle("time ")
	if date == "" || clock == "" {
		return date + clock
	}
	if f.fraction == 0 {
		glue = cmp.Or(byCycle("join "+dateKey+" "), glue)
	}
	return strings.Replace(strings.Replace(glue, "{date}", date, 1), "{time}", clock, 1)
}

// Format gives what format does: the parts, with a plain space where they have a narrow one.
func (f *DateFormat) Format(t time.Time) (string, error) {
	parts, err := f.Parts(t)
	return strings.ReplaceAll(parts.String(), "\u202f", " "), err
}

var fieldTypes = map[byte]string{
	'E': "weekday", 'y': "year", 'M': "month", 'd': "day", 'a': "dayPeriod", 'B': "dayPeriod",
	'h': "hour", 'm': "minute", 's': "second", 'z': "timeZoneName",
}

// Parts gives what formatToParts does.
func (f *DateFormat) Parts(t time.Time) (Parts, error) { return f.fill(f.template, t) }

func (f *DateFormat) fill(template string, t time.Time) (Parts, error) {
	t = t.In(f.zone)
	date, outside := dayIn(f.calendar, t)
	if outside != nil {
		return nil, outside
	}
	parts := make(Parts, 0, 16)
	var failure error
	parts.expand(template, func(field string) {
		switch kind := fieldTypes[field[0]]; {
		case field[0] == 'z':
			style := f.zoneStyle
			if isNamed(field) {
				style = int(field[1] - '0')
			}
			name, err := f.locale.zoneName(t, cmp.Or(f.generic, zoneStyles[style-1]))
			if parts.add(kind, name); err != nil {
				failure = err
			}
		case isNamed(field):
			parts.add(kind, item(f.locale.get("names "+field), f.number(t, date, field)))
		default:
			parts.add(kind, f.locale.digits(pad(strconv.Itoa(f.number(t, date, field)), len(field))))
		}
		if field[0] == 's' && f.fraction > 0 {
			parts.add(literal, item(f.locale.get("separators"), 0))
			parts.add("fractionalSecond", f.locale.digits(pad(strconv.Itoa(t.Nanosecond()/1e6), 3)[:f.fraction]))
		}
	})
	if date.era != nil {
		date.era.rename(parts)
	}
	return parts, failure
}

// isNamed reports whether a field such as M0 picks from a list of names.
func isNamed(field string) bool { return isDigit(rune(field[len(field)-1])) }

// number gives a field's number, or its place in a list of names.
func (f *DateFormat) number(t time.Time, date day, field string) int {
	switch field[0] {
	case 'E':
		return int(t.Weekday())
	case 'y':
		if field == "yy" {
			return date.year % 100
		}
		return date.year
	case 'M':
		if isNamed(field) {
			return date.month - 1
		}
		return date.month
	case 'd':
		return date.day
	case 'a':
		return t.Hour() / 12
	case 'B':
		return t.Hour()
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	}
	switch f.cycle {
	case "h11":
		return t.Hour() % 12
	case "h12":
		return (t.Hour()+11)%12 + 1
	case "h24":
		return (t.Hour()+23)%24 + 1
	}
	return t.Hour()
}

// Settings gives what resolvedOptions does.
func (f *DateFormat) Settings() ([]Setting, error) {
	z, ok := findZone(f.zone.String())
	if !ok {
		return nil, unsupported("the time zone of this run has no name; pass timeZone")
	}
	settings := []Setting{{"locale", f.locale.tag}, {"calendar", f.calendar}, {"numberingSystem", f.locale.numbering}, {"timeZone", z.id}}
	if f.clock.hour != 0 || f.timeStyle != 0 {
		settings = append(settings, Setting{"hourCycle", f.cycle}, Setting{"hour12", f.isHour12()})
	}
	add := func(name string, values []string, place int) {
		if place != 0 {
			settings = append(settings, Setting{name, values[place-1]})
		}
	}
	if f.isStyled() {
		add("dateStyle", dateStyles, f.dateStyle)
		add("timeStyle", dateStyles, f.timeStyle)
		return settings, nil
	}
	add("weekday", widths, f.date.weekday)
	add("era", widths, f.era)
	for _, letter := range []byte("yMdhms") {
		add(fieldTypes[letter], monthWidths, f.shownWidth(letter))
	}
	if f.fraction > 0 {
		settings = append(settings, Setting{"fractionalSecondDigits", f.fraction})
	}
	if add("timeZoneName", zoneStyles, f.zoneStyle); f.generic != "" {
		settings[len(settings)-1].Value = f.generic
	}
	return settings, nil
}

// shownWidth gives the place in monthWidths of the form that the template gives a field, or 0.
func (f *DateFormat) shownWidth(letter byte) int {
	_, rest, found := strings.Cut(f.template, "{"+string(letter))
	switch {
	case !found:
		return 0
	case rest[0] == '}':
		return 1
	case rest[0] == letter:
		return 2
	}
	return max(f.date.month, slices.Index(monthWidths, "long")+1)
}
