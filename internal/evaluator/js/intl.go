package js

import (
	"errors"

	"github.com/callplan/callplan/internal/evaluator/js/locale"
)

// A formatter is what an object of Intl wraps.
type formatter interface {
	Settings() ([]locale.Setting, error)
}

// An intlObject is an instance of one of Intl's constructors.
type intlObject struct {
	kind      *Kind
	formatter formatter
	// extended is set if the tag has an extension.
	extended bool
	// bound is the format or compare function, once it has been read.
	bound *Function
}

// Kind implements [Instance].
func (o *intlObject) Kind() *Kind { return o.kind }

const formatterSize = 320

var intl = globalNamespace("Intl")

// intlClass adds a constructor to Intl. Only the three oldest may be called without `new`.
func intlClass[F formatter](name string, callable bool, build func(*Realm, locale.Request) (F, error)) *Kind {
	kind := newKind("Intl." + name)
	construct := func(r *Realm, args Args) Value {
		r.Alloc(formatterSize)
		o := &intlObject{kind: kind}
		o.formatter = newFormatter(r, kind.Name, args, func(r *Realm, q locale.Request) (F, error) {
			o.extended = q.HasExtension()
			return build(r, q)
		})
		return o
	}
	call, traits := construct, Traits{Gives: instanceOf(kind), Makes: instanceOf(kind)}
	if !callable {
		call, traits.Gives = nil, nil
	}
	class := newConstructor(kind.Name, traits, call, construct)
	intl.constant(name, class)
	addTagList(class.Props, "supportedLocalesOf", 2, locale.Supported)
	method(kind, "resolvedOptions", gives(dictionaryOf(oneOf(aString, aNumber, aBoolean, listOf(aString)))), func(r *Realm, o *intlObject, _ Args) Value {
		if r.checkReceiver(o, kind, "resolvedOptions"); o.extended {
			panic(r.Unsupported("resolvedOptions is not available for a tag with an extension; give options in its place"))
		}
		settings, err := o.formatter.Settings()
		r.checkLocale(err)
		return r.settingsObject(settings)
	})
	addLocaleCheck(name, 0, build)
	return kind
}

func (r *Realm) checkReceiver(o *intlObject, kind *Kind, method string) {
	if o.kind != kind {
		panic(r.TypeError("Method %s.prototype.%s called on incompatible receiver %s", kind.Name, method, r.Brief(o)))
	}
}

// intlMethod adds a method to one of Intl's kinds.
func intlMethod[F formatter](kind *Kind, name string, traits Traits, call func(r *Realm, f F, args Args) Value) {
	method(kind, name, traits, func(r *Realm, o *intlObject, args Args) Value {
		r.checkReceiver(o, kind, name)
		return call(r, o.formatter.(F), args)
	})
}

// boundMethod adds a method that also works apart from its object, as in xs.sort(c.compare).
func boundMethod[F formatter](kind *Kind, name string, traits Traits, call func(r *Realm, f F, args Args) Value) {
	byName[name] = append(byName[name], &traits)
	getter(kind, name, func(r *Realm, o *intlObject) Value {
		if o.bound == nil {
			f := o.formatter.(F)
			o.bound = r.NewFunction("", o, func(r *Realm, _ Value, args Args) Value { return call(r, f, args) })
		}
		return o.bound
	})
}

// requestOnly adapts a constructor that has no use for the realm.
func requestOnly[F any](build func(locale.Request) (F, error)) func(*Realm, locale.Request) (F, error) {
	return func(_ *Realm, q locale.Request) (F, error) { return build(q) }
}

// newFormatter builds a formatter from a call's locales and options.
func newFormatter[F any](r *Realm, caller string, args Args, build func(*Realm, locale.Request) (F, error)) F {
	r.Work(20)
	q := locale.Request{Caller: caller, Locales: r.localeTags(args.At(0))}
	if options := args.At(1); options == nil {
		panic(r.TypeError("Cannot convert undefined or null to object"))
	} else if IsObject(options) {
		q.Options = func(name string) (locale.Option, bool) { return r.localeOption(r.Get(options, name)) }
	}
	f, err := build(r, q)
	r.checkLocale(err)
	return f
}

func (r *Realm) localeTags(locales Value) []string {
	var tags []string
	switch locales := locales.(type) {
	case nil:
		panic(r.TypeError("Cannot convert undefined or null to object"))
	case string:
		r.Work(len(locales) >> 4)
		return []string{locales}
	case *intlLocale:
		return []string{locales.String()}
	case *Array:
		for _, tag := range locales.Items {
			if l, ok := tag.(*intlLocale); ok {
				tag = l.String()
			}
			if text, ok := tag.(string); ok {
				r.Work(1 + len(text)>>4)
				tags = append(tags, text)
			} else if !isHole(tag) {
				panic(r.TypeError("Language ID should be string or object."))
			}
		}
	}
	return tags
}

func (r *Realm) localeOption(v Value) (locale.Option, bool) {
	switch v.(type) {
	case undefinedValue:
		return locale.Option{}, false
	case unknownValue:
		return locale.Option{Unknown: true}, true
	}
	_, isBool := v.(bool)
	return locale.Option{Text: r.ToString(v), Number: r.ToNumber(v), Truthy: Truthy(v), IsBool: isBool}, true
}

// checkLocale throws, or halts, for an error from package locale.
func (r *Realm) checkLocale(err error) {
	switch fault, failed := errors.AsType[*locale.Error](err); {
	case !failed:
	case fault.Name == "":
		panic(r.Unsupported("%v", fault))
	default:
		panic(r.Errorf(fault.Name, "%v", fault))
	}
}

func (r *Realm) settingsObject(settings []locale.Setting) *Object {
	o := r.NewObject()
	for _, setting := range settings {
		switch v := setting.Value.(type) {
		case int:
			o.Put(r, setting.Name, Int(v))
		case []string:
			list := r.NewArray(nil)
			for _, item := range v {
				list.Push(r, item)
			}
			o.Put(r, setting.Name, list)
		default:
			o.Put(r, setting.Name, v)
		}
	}
	return o
}

var partShape = NewShape([]string{"type", "value"})

func (r *Realm) partsArray(parts locale.Parts) *Array {
	r.Work(30)
	list := r.NewArray(nil)
	for _, part := range parts {
		list.Push(r, r.NewObjectOf(partShape, []Value{part.Type, part.Value}))
	}
	return list
}

func (r *Realm) partsText(parts locale.Parts) string {
	r.Work(30)
	for _, part := range parts {
		r.Alloc(len(part.Value))
	}
	return parts.String()
}
