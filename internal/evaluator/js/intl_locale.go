package js

import (
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

// An intlLocale is an Intl.Locale.
type intlLocale struct{ locale.Tag }

var localeKind = newKind("Intl.Locale")

// Kind implements [Instance].
func (*intlLocale) Kind() *Kind { return localeKind }

func init() {
	addLocaleCheck("Locale", 0, requestOnly(locale.NewTag))
	intl.constant("Locale", newConstructor(localeKind.Name, makes(instanceOf(localeKind)), nil, newLocale))
	addLocaleCheck("getCanonicalLocales", 0, requestOnly(locale.Canonical))
	addLocaleCheck("supportedLocalesOf", 0, requestOnly(locale.Supported))
	addTagList(intl, "getCanonicalLocales", 1, locale.Canonical)

	method(localeKind, "toString", givesString, func(_ *Realm, l *intlLocale, _ Args) Value { return l.String() })
	getter(localeKind, "baseName", func(_ *Realm, l *intlLocale) Value { return l.String() })
	getter(localeKind, "language", func(_ *Realm, l *intlLocale) Value { return l.Language })
	getter(localeKind, "script", func(_ *Realm, l *intlLocale) Value { return unlessEmpty(l.Script) })
	getter(localeKind, "region", func(_ *Realm, l *intlLocale) Value { return unlessEmpty(l.Region) })
	for _, name := range locale.ExtensionOptions {
		getter(localeKind, name, func(*Realm, *intlLocale) Value { return Undefined })
	}
	getter(localeKind, "numeric", func(*Realm, *intlLocale) Value { return false })
	for i, name := range []string{"maximize", "minimize"} {
		method(localeKind, name, gives(instanceOf(localeKind)), func(r *Realm, l *intlLocale, _ Args) Value { return newLocale(r, Args{r.factsOf(l)[i]}) })
	}
	getter(localeKind, "textInfo", func(r *Realm, l *intlLocale) Value { return r.NewObjectOf(textInfoShape, []Value{r.factsOf(l)[2]}) })
	getter(localeKind, "weekInfo", func(r *Realm, l *intlLocale) Value {
		facts, weekend := r.factsOf(l), r.NewArray(nil)
		for _, day := range facts[4] {
			weekend.Push(r, Int(int(day-'0')))
		}
		return r.NewObjectOf(weekInfoShape, []Value{ParseNumber(facts[3]), weekend, ParseNumber(facts[5])})
	})
	for i, name := range []string{"calendars", "collations", "hourCycles", "numberingSystems", "timeZones"} {
		getter(localeKind, name, func(r *Realm, l *intlLocale) Value {
			if name == "timeZones" && l.Region == "" {
				return Undefined
			}
			return r.keyList(strings.Fields(r.factsOf(l)[6+i]))
		})
	}
	intl.static("supportedValuesOf", gives(listOf(aString)), func(r *Realm, args Args) Value {
		key := r.ToString(args.At(0))
		values := locale.SupportedValues(key)
		if values == nil {
			panic(r.RangeError("Invalid key : %.100s", key))
		}
		return r.keyList(values)
	})
}

var textInfoShape, weekInfoShape = NewShape([]string{"direction"}), NewShape([]string{"firstDay", "weekend", "minimalDays"})

func (r *Realm) factsOf(l *intlLocale) []string {
	r.Work(20)
	facts, err := l.Facts()
	r.checkLocale(err)
	return facts
}

func newLocale(r *Realm, args Args) Value {
	const missing = "First argument to Intl.Locale constructor can't be empty or missing"
	if _, isText := args.At(0).(string); !isText && !IsObject(args.At(0)) {
		panic(r.TypeError(missing))
	}
	tag := r.ToString(args.At(0))
	if tag == "" {
		panic(r.RangeError(missing))
	}
	r.Alloc(formatterSize)
	return &intlLocale{newFormatter(r, localeKind.Name, Args{tag, args.At(1)}, requestOnly(locale.NewTag))}
}

// addTagList adds a static function that makes a list of tags from the locales, and perhaps the options, that it takes.
func addTagList(holder *Object, name string, takes int, list func(locale.Request) ([]string, error)) {
	holder.static(name, gives(listOf(aString)), func(r *Realm, args Args) Value {
		tags := r.NewArray(nil)
		for _, tag := range newFormatter(r, name, args[:min(len(args), takes)], requestOnly(list)) {
			r.Alloc(len(tag))
			tags.Push(r, tag)
		}
		return tags
	})
}

func unlessEmpty(text string) Value {
	if text == "" {
		return Undefined
	}
	return text
}
