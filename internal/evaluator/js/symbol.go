package js

import (
	"iter"
	"strconv"
	"strings"
)

// A Symbol is its own key: symbolMark, what tells it from others, and then a colon and its
// description, if it has one. An object keeps the properties under such keys with its hidden ones.
type Symbol string

// symbolMark is a byte that no string holds, so no data can pass for a symbol.
const symbolMark = "\xff"

// The keys of the symbols that the language gives a meaning, and the start of those of Symbol.for.
const (
	iteratorKey      = symbolMark + ":Symbol.iterator"
	asyncIteratorKey = symbolMark + ":Symbol.asyncIterator"
	toPrimitiveKey   = symbolMark + ":Symbol.toPrimitive"
	toStringTagKey   = symbolMark + ":Symbol.toStringTag"
	speciesKey       = symbolMark + ":Symbol.species"
	registeredMark   = symbolMark + "for:"
	inspectKey       = registeredMark + "nodejs.util.inspect.custom"
)

var symbolKind = newKind("Symbol")

func init() {
	aSymbol := result(FormSymbol)
	statics := globalConstructor("Symbol", gives(aSymbol), func(r *Realm, args Args) Value {
		r.uniqueKeys++
		key := symbolMark + strconv.Itoa(r.uniqueKeys)
		if !IsUndefined(args.At(0)) {
			key = r.Concat(key+":", r.ToString(args[0]))
		}
		return Symbol(key)
	}, nil)
	for _, key := range []string{iteratorKey, asyncIteratorKey, toPrimitiveKey, toStringTagKey, speciesKey} {
		statics.constant(key[strings.IndexByte(key, '.')+1:], Symbol(key))
	}
	statics.static("for", gives(aSymbol), func(r *Realm, args Args) Value { return Symbol(r.Concat(registeredMark, r.ToString(args.At(0)))) })
	statics.static("keyFor", gives(maybe(aString)), func(r *Realm, args Args) Value {
		s, ok := args.At(0).(Symbol)
		if !ok {
			panic(r.TypeError("%s is not a symbol", r.Brief(args.At(0))))
		}
		if key, registered := strings.CutPrefix(string(s), registeredMark); registered {
			return key
		}
		return Undefined
	})
	method(symbolKind, "toString", givesString, func(r *Realm, s Symbol, _ Args) Value { return r.describe(s) })
	method(symbolKind, "valueOf", gives(aSymbol), func(_ *Realm, s Symbol, _ Args) Value { return s })
	getter(symbolKind, "description", func(_ *Realm, s Symbol) Value {
		if _, description, ok := strings.Cut(string(s), ":"); ok {
			return description
		}
		return Undefined
	})
}

// Trace implements [Holder].
func (s Symbol) Trace(t *Tracer) { t.text(string(s)) }

func isSymbol(v Value) bool {
	_, ok := v.(Symbol)
	return ok
}

func isSymbolKey(key string) bool { return strings.HasPrefix(key, symbolMark) }

// describe is String(v), which unlike any other conversion takes a symbol.
func (r *Realm) describe(v Value) string {
	if s, ok := v.(Symbol); ok {
		r.Alloc(len(s))
		return spelling(string(s))
	}
	return r.ToString(v)
}

// keyValue undoes [Realm.ToKey].
func keyValue(key string) Value {
	if isSymbolKey(key) || isPrivateKey(key) {
		return Symbol(key)
	}
	return key
}

// symbols yields the own, enumerable properties whose keys are symbols. o may be nil.
func (o *Object) symbols() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if o == nil || o.traits == nil {
			return
		}
		for key, v := range o.traits.hidden.All() {
			if isSymbolKey(key) && !o.is(key, unlisted) && !yield(key, v) {
				return
			}
		}
	}
}

// CopiedKeys lists the keys that a spread copies: [Realm.OwnKeys], and then the symbols.
func (r *Realm) CopiedKeys(v Value) []string {
	if o := asProxy(v); o != nil {
		return o.proxyKeys(r)
	}
	keys := r.OwnKeys(v)
	for key := range propertiesOf(v).symbols() {
		keys = append(keys, key)
	}
	return keys
}

// mayHaveSymbols reports whether it is worth asking v for a symbol that the language gives a meaning.
func mayHaveSymbols(v Value) bool {
	o := propertiesOf(v)
	return o != nil && (o.traits != nil || asProxy(v) != nil)
}

// propertiesOf gives the object that holds the named properties of v, or nil.
func propertiesOf(v Value) *Object {
	switch v := v.(type) {
	case *Object:
		return v
	case *accessorObject:
		return v.data
	case *Array:
		return v.Props
	case *Function:
		return v.Props
	}
	return nil
}
