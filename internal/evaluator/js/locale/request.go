package locale

import (
	"math"
	"slices"

	"golang.org/x/text/language"
)

// A Request is what a script asks of a formatter.
type Request struct {
	// Caller names the method or constructor in error messages.
	Caller  string
	Locales []string
	// Options gives the option of that name, or false if it is undefined. It may be nil.
	Options func(name string) (Option, bool)
}

// An Option is one value, converted in each way that a formatter may want it.
type Option struct {
	Text   string
	Number float64
	Truthy bool
	// IsBool tells true from "true".
	IsBool bool
	// Unknown marks an option that will be given, but whose value is not known yet.
	Unknown bool
	// fromTag marks one that the tag's extension gives.
	fromTag bool
}

// A Setting is one property of resolvedOptions. Its value is a string, an int, a bool or a []string.
type Setting struct {
	Name  string
	Value any
}

// Casing gives the language whose rules of upper and lower case a request asks for, if it has any of its own.
func (q Request) Casing() (language.Tag, error) {
	r := q.read()
	if own := r.locale.language; own == "tr" || own == "el" {
		return language.Make(own), r.failure()
	}
	return language.Und, r.failure()
}

// A reader reads a request, and keeps the first fault.
type reader struct {
	Request
	locale *locale
	err    *Error
}

func (q Request) read() *reader {
	q = q.withExtension()
	l, err := resolve(q.Locales)
	return &reader{Request: q, locale: l, err: err}
}

func (r *reader) fail(err *Error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failure() error {
	if r.err == nil {
		return nil
	}
	return r.err
}

// has reports whether an option is given, whether or not its value is known.
func (r *reader) has(name string) bool {
	if r.Options == nil {
		return false
	}
	_, ok := r.Options(name)
	return ok
}

func (r *reader) option(name string) (Option, bool) {
	if r.Options == nil {
		return Option{}, false
	}
	if o, ok := r.Options(name); ok && !o.Unknown {
		return o, true
	}
	return Option{}, false
}

// index gives the place of an option's value among values, from 1, or 0 if it is undefined.
func (r *reader) index(name string, values ...string) int {
	o, ok := r.option(name)
	if !ok {
		return 0
	}
	i := slices.Index(values, o.Text)
	if i < 0 {
		r.fail(rangeError("Value %.100s out of range for %s options property %s", o.Text, r.Caller, name))
	}
	return i + 1
}

// choice gives an option that must be one of values. The first is the default.
func (r *reader) choice(name string, values ...string) string {
	return values[max(r.index(name, values...)-1, 0)]
}

func (r *reader) integer(name string, least, most, fallback int) int {
	o, ok := r.option(name)
	if !ok {
		return fallback
	}
	if math.IsNaN(o.Number) || o.Number < float64(least) || o.Number > float64(most) {
		r.fail(outOfRange(name))
		return fallback
	}
	return int(o.Number)
}

func outOfRange(name string) *Error { return rangeError("%s value is out of range.", name) }

func (r *reader) flag(name string) bool {
	o, _ := r.option(name)
	return o.Truthy
}

// only refuses an option unless it has the one value that is supported, if any.
func (r *reader) only(name, value string) {
	if o, ok := r.option(name); ok && o.Text != value {
		r.fail(unsupported("the option %s: %.40q of %s is not supported; leave it out, and do its part yourself", name, o.Text, r.Caller))
	}
}

// nativeZeros has the first digit of the numbering systems that a language can ask for besides its usual one.
var nativeZeros = map[[2]string]rune{{"hi", "deva"}: '०', {"th", "thai"}: '๐'}

// readVariant reads the options that may ask for other digits and, if dated, for another calendar.
func (r *reader) readVariant(dated bool) {
	var variant string
	asks := func(option, own, other string) bool {
		if o, _ := r.option(option); o.Text == other {
			return own != other
		}
		r.only(option, own)
		return false
	}
	if calendar := "gregory"; dated && r.has("calendar") {
		if o, _ := r.option("calendar"); o.Text == "japanese" && r.locale.language == "ja" {
			calendar = o.Text
		}
		if asks("calendar", r.locale.get("calendar"), calendar) {
			variant = "-ca-" + calendar
		}
	}
	digits, _ := r.option("numberingSystem")
	zero, native := nativeZeros[[2]string{r.locale.language, digits.Text}]
	if !native && asks("numberingSystem", r.locale.numbering, "latn") {
		variant += "-nu-latn"
	}
	if variant != "" {
		r.locale = load(r.locale.tag, variant)
	}
	if native {
		l := *r.locale
		l.numbering, l.zero, r.locale = digits.Text, zero, &l
	}
}
