package js

import (
	"fmt"
	"math"
	"time"

	"github.com/callplan/callplan/internal/evaluator/js/calendar"
	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

// A Date is a JavaScript date.
type Date struct {
	lockable
	// ms is the time value, or NaN.
	ms float64
	Stamp
}

// IsValid reports whether the date is some moment, as an Invalid Date is not.
func (d *Date) IsValid() bool { return !math.IsNaN(d.ms) }

var dateKind = newKind("Date")

// Kind implements [Instance].
func (*Date) Kind() *Kind { return dateKind }

// NewDate gives the date that is ms milliseconds after the start of 1970.
func (r *Realm) NewDate(ms float64) *Date {
	r.Alloc(16)
	return &Date{ms: calendar.Clip(ms), Stamp: r.Stamp()}
}

const invalidDate = "Invalid Date"

func init() {
	traits := Traits{Gives: aString, Makes: instanceOf(dateKind), Reads: ReadsClock}
	statics := globalConstructor("Date", traits, func(r *Realm, _ Args) Value { return fullDateText(r.Now.In(r.Zone)) }, constructDate)
	statics.static("now", givesNumber.reading(ReadsClock), func(r *Realm, _ Args) Value { return r.nowMilliseconds() })
	statics.static("parse", givesNumber, func(r *Realm, args Args) Value {
		if IsUndefined(args.At(0)) {
			r.Losses.UndefinedLine = r.Line
		}
		return r.parseDate(r.ToString(args.At(0)))
	})
	statics.static("UTC", givesNumber, func(r *Realm, args Args) Value { return r.dateFields(args).Join(time.UTC) })

	for _, name := range []string{"getTime", "valueOf"} {
		method(dateKind, name, givesNumber, func(_ *Realm, d *Date, _ Args) Value { return d.ms })
	}
	mutator(dateKind, "setTime", givesNumber, func(r *Realm, d *Date, args Args) Value {
		r.Touch(d.Stamp)
		d.ms = calendar.Clip(r.ToNumber(args.At(0)))
		return d.ms
	})
	addDateFields("", localZone)
	addDateFields("UTC", utcZone)
	addDateGetter("getYear", localZone, func(t time.Time) int { return t.Year() - 1900 })
	addDateGetter("getTimezoneOffset", localZone, func(t time.Time) int { return -offsetMinutes(t) })
	mutator(dateKind, "setYear", givesNumber, func(r *Realm, d *Date, args Args) Value {
		return d.set(r, r.Zone, calendar.Year, Args{fullYear(r.ToNumber(args.At(0)))})
	})

	addDateText("toString", localZone, fullDateText)
	addDateText("toDateString", localZone, dayText)
	addDateText("toTimeString", localZone, clockText)
	addDateText("toUTCString", utcZone, httpDateText)
	addDateText("toGMTString", utcZone, httpDateText)
	method(dateKind, "toISOString", givesString, func(r *Realm, d *Date, _ Args) Value {
		if math.IsNaN(d.ms) {
			panic(r.RangeError("Invalid time value"))
		}
		return d.isoText(r)
	})
	method(dateKind, "toJSON", gives(oneOf(aString, aNull)), func(r *Realm, d *Date, _ Args) Value {
		if math.IsNaN(d.ms) {
			return nil
		}
		return d.isoText(r)
	})
}

func (r *Realm) nowMilliseconds() float64 { return float64(r.Now.UnixMilli()) }

func constructDate(r *Realm, args Args) Value {
	switch {
	case len(args) == 0:
		return r.NewDate(r.nowMilliseconds())
	case len(args) > 1:
		return r.NewDate(r.dateFields(args).Join(r.Zone))
	}
	if d, ok := args[0].(*Date); ok {
		return r.NewDate(d.ms)
	}
	v := r.ToPrimitive(args[0], HintDefault)
	if text, ok := v.(string); ok {
		return r.NewDate(r.parseDate(text))
	} else if IsUndefined(v) {
		r.Losses.UndefinedLine = r.Line
	}
	return r.NewDate(r.ToNumber(v))
}

func (r *Realm) parseDate(text string) float64 {
	r.Work(4 + len(text)>>2)
	return calendar.Parse(text, r.Zone)
}

func (r *Realm) dateFields(args Args) calendar.Fields {
	f := calendar.Fields{calendar.Year: math.NaN(), calendar.Day: 1}
	for i := range min(len(args), len(f)) {
		f[i] = r.ToNumber(args[i])
	}
	f[calendar.Year] = fullYear(f[calendar.Year])
	return f
}

func fullYear(year float64) float64 {
	if -1 < year && year < 100 {
		return 1900 + math.Trunc(year)
	}
	return year
}

func localZone(r *Realm) *time.Location { return r.Zone }
func utcZone(*Realm) *time.Location     { return time.UTC }

// addDateFields adds a getter and a setter for each field, as a zone's clocks show it.
func addDateFields(infix string, zone func(*Realm) *time.Location) {
	addDateGetter("get"+infix+"Day", zone, func(t time.Time) int { return int(t.Weekday()) })
	for index, field := range []struct {
		name string
		get  func(time.Time) int
		// arguments counts the fields that the setter takes: this one, and smaller ones.
		arguments int
	}{
		calendar.Year:        {"FullYear", time.Time.Year, 3},
		calendar.Month:       {"Month", func(t time.Time) int { return int(t.Month()) - 1 }, 2},
		calendar.Day:         {"Date", time.Time.Day, 1},
		calendar.Hour:        {"Hours", time.Time.Hour, 4},
		calendar.Minute:      {"Minutes", time.Time.Minute, 3},
		calendar.Second:      {"Seconds", time.Time.Second, 2},
		calendar.Millisecond: {"Milliseconds", func(t time.Time) int { return t.Nanosecond() / 1e6 }, 1},
	} {
		addDateGetter("get"+infix+field.name, zone, field.get)
		mutator(dateKind, "set"+infix+field.name, givesNumber, func(r *Realm, d *Date, args Args) Value {
			return d.set(r, zone(r), index, args[:min(len(args), field.arguments)])
		})
	}
}

func addDateGetter(name string, zone func(*Realm) *time.Location, get func(time.Time) int) {
	method(dateKind, name, givesNumber, func(r *Realm, d *Date, _ Args) Value {
		if math.IsNaN(d.ms) {
			return d.ms
		}
		return Int(get(calendar.In(d.ms, zone(r))))
	})
}

// set assigns values to the fields from first on. Only a new year mends an invalid date.
func (d *Date) set(r *Realm, zone *time.Location, first int, values Args) Value {
	r.Touch(d.Stamp)
	r.Work(4)
	var f calendar.Fields
	valid := !math.IsNaN(d.ms)
	if f[calendar.Day] = 1; valid {
		f = calendar.Split(d.ms, zone)
	}
	for i := range max(len(values), 1) {
		f[first+i] = r.ToNumber(values.At(i))
	}
	if !valid && first != calendar.Year {
		return math.NaN()
	}
	d.ms = f.Join(zone)
	return d.ms
}

func addDateText(name string, zone func(*Realm) *time.Location, text func(time.Time) string) {
	method(dateKind, name, givesString, func(r *Realm, d *Date, _ Args) Value {
		if math.IsNaN(d.ms) {
			return invalidDate
		}
		r.Work(20)
		r.Alloc(96)
		return text(calendar.In(d.ms, zone(r)))
	})
}

func offsetMinutes(t time.Time) int {
	_, seconds := t.Zone()
	return seconds / 60
}

func fullDateText(t time.Time) string { return dayText(t) + " " + clockText(t) }

func dayText(t time.Time) string { return t.Format("Mon Jan 02 ") + yearText(t.Year()) }

func clockText(t time.Time) string {
	return t.Format("15:04:05 GMT-0700 (") + locale.ZoneTitle(t) + ")"
}

func httpDateText(t time.Time) string {
	return t.Format("Mon, 02 Jan ") + yearText(t.Year()) + t.Format(" 15:04:05 GMT")
}

func yearText(year int) string {
	if year < 0 {
		return fmt.Sprintf("-%04d", -year)
	}
	return fmt.Sprintf("%04d", year)
}

func (d *Date) isoText(r *Realm) string {
	r.Work(4)
	r.Alloc(48)
	const afterYear = "-01-02T15:04:05.000Z"
	t := calendar.In(d.ms, time.UTC)
	if year := t.Year(); year < 0 || year > 9999 {
		return fmt.Sprintf("%+07d", year) + t.Format(afterYear)
	}
	return t.Format("2006" + afterYear)
}
