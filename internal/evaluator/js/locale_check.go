package js

import (
	"errors"

	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

// A localeCheck tries out the locale and the options of the calls of one name.
type localeCheck struct {
	// argument is where the locale is among the arguments.
	argument int
	// builds has an entry for each kind of receiver.
	builds []func(*Realm, locale.Request) error
}

var localeChecks = map[string]localeCheck{}

func addLocaleCheck[F any](name string, argument int, build func(*Realm, locale.Request) (F, error)) {
	localeChecks[name] = localeCheck{argument, append(localeChecks[name].builds, func(r *Realm, q locale.Request) error {
		_, err := build(r, q)
		return err
	})}
}

// LocaleArgument says which argument of a method, or of a constructor of Intl, is the locale. The
// options follow it.
func LocaleArgument(name string) (index int, ok bool) {
	check, ok := localeChecks[name]
	return check.argument, ok
}

// CheckLocaleCall says why a call could only end as unsupported, or gives nil. name is a method
// such as "toLocaleDateString", or a constructor of Intl such as "NumberFormat", perhaps
// followed by ".formatRange"; for any other
// name the result is nil. tag is [Undefined] if absent. It, and any option, may be [Unknown]. The
// key "..." stands for a spread, which may hold any option.
func CheckLocaleCall(name string, tag Value, options map[string]Value) error {
	r := NewRealm(Limits{}, 0)
	q := locale.Request{Caller: name, Options: func(name string) (locale.Option, bool) {
		v, given := options[name]
		if _, spread := options["..."]; !given && !spread {
			return locale.Option{}, false
		} else if !given || IsObject(v) {
			v = Unknown
		}
		return r.localeOption(v)
	}}
	if tag, ok := tag.(string); ok {
		q.Locales = []string{tag}
	}
	for _, build := range localeChecks[name].builds {
		if fault, ok := errors.AsType[*locale.Error](build(r, q)); ok && fault.Name == "" {
			return fault
		}
	}
	return nil
}
