package js

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// An entry is one built-in function, and a way to use it.
type entry struct {
	name   string
	traits *Traits
	// receiver is the kind whose method it is, or nil.
	receiver *Kind
	function func(r *Realm, this Value) Value
	isNew    bool
}

func entries(t *testing.T) (all []entry) {
	var add func(name string, receiver *Kind, v Value)
	add = func(name string, receiver *Kind, v Value) {
		if fn, ok := v.(*Function); ok {
			e := entry{name, TraitsOf(fn), receiver, func(*Realm, Value) Value { return fn }, false}
			if e.traits == nil {
				t.Fatalf("%s has no traits", name)
			}
			if all = append(all, e); fn.Construct != nil {
				e.name, e.isNew = "new "+name, true
				all = append(all, e)
			}
		}
		if statics := Statics(v); statics != nil {
			for key, member := range statics.All() {
				add(name+"."+key, nil, member)
			}
		}
	}
	for _, name := range GlobalNames() {
		add(name, nil, globals[name])
	}
	for _, kind := range kinds {
		for name, fn := range kind.Methods {
			if kind.Base == nil || kind.Base.Methods[name] != fn {
				add(kind.Name+"#"+name, kind, fn)
			}
		}
		for name, get := range kind.Getters {
			if named := Named(name); strings.HasPrefix(kind.Name, "Intl.") && named != nil { // a bound method
				reads := slices.IndexFunc(named, func(t *Traits) bool { return (t.Reads != 0) == (kind.Name == "Intl.DateTimeFormat") })
				all = append(all, entry{kind.Name + "#" + name, named[reads], kind, get, false})
			}
		}
	}
	return all
}

// A sample makes a value to call a built-in with.
type sample func(r *Realm) Value

func fixed(v Value) sample { return func(*Realm) Value { return v } }

func object(r *Realm) Value {
	return r.NewObjectOf(NewShape([]string{"a", "raw"}), []Value{r.NewObject(), "text"})
}

func list(items ...sample) sample {
	return func(r *Realm) Value { return r.NewArray(build(r, items)) }
}

func build(r *Realm, samples []sample) (values []Value) {
	for _, s := range samples {
		values = append(values, s(r))
	}
	return values
}

func global(path string) Value {
	name, member, dotted := strings.Cut(path, ".")
	if !dotted {
		return globals[name]
	}
	v, _ := Statics(globals[name]).Own(member)
	return v
}

func constructed(path string, args ...sample) sample {
	return func(r *Realm) Value { return r.New(global(path), build(r, args)) }
}

func called(path string, args ...sample) sample {
	return func(r *Realm) Value { return r.Call(global(path), Undefined, build(r, args)...) }
}

var (
	// shared is the same object each time, so that a collection can be asked for one of its keys.
	shared     = sample(func(*Realm) Value { return global("JSON") })
	pairs      = list(list(object, object), list(shared, fixed("b")))
	objects    = list(object, shared, list(object))
	buffer     = called("Buffer.from", fixed("ab"))
	eightBytes = called("Buffer.from", fixed("87654321"))
	// samples has one of each kind. Add to it if a built-in cannot be called with any of these.
	samples = []sample{
		fixed(1.0), fixed(2.0), fixed(true), fixed("a1,a2"), fixed("a"), fixed("https://a.test/?a=1"), fixed("day"), fixed(nil),
		object, shared, objects, pairs, list(), list(fixed("b"), fixed("a")), list(buffer), list(called("Promise.resolve", object)), buffer,
		constructed("Map", pairs), constructed("Set", objects), constructed("RegExp", fixed("a(x)?"), fixed("g")),
		called("Promise.resolve", object), called("Promise.reject", object), called("Iterator.from", objects),
	}
	receivers = append(slices.Clone(samples), constructed("WeakMap", pairs), constructed("WeakSet", objects), constructed("Date", fixed(1e12)),
		constructed("URL", samples[5]), constructed("URLSearchParams", fixed("b=1&a=2")), constructed("TextEncoder"), constructed("TextDecoder"),
		fixed(new(BigInt)), fixed(Symbol(iteratorKey)), eightBytes, constructed("DataView", constructed("ArrayBuffer", fixed(16.0))), constructed("ArrayBuffer", fixed(2.0)),
		called("node$crypto.createHash", fixed("md5")), called("node$crypto.createHmac", fixed("md5"), fixed("key")),
		func(*Realm) Value { return global("String") }, func(r *Realm) Value { return r.invoke(constructed("TextEncoder")(r), "encode", "ab") })
)

func init() {
	for _, kind := range kinds {
		if strings.HasPrefix(kind.Name, "Intl.") {
			if kind.Name == "Intl.DisplayNames" {
				receivers = append(receivers, constructed(kind.Name, fixed("en"), nameOptions))
			} else {
				receivers = append(receivers, constructed(kind.Name, fixed("en")))
			}
		}
	}
	receivers = append(receivers, func(r *Realm) Value { return r.invoke(constructed("Intl.Segmenter")(r), "segment", "ab") })
}

func nameOptions(r *Realm) Value {
	return r.NewObjectOf(NewShape([]string{"type", "fallback"}), []Value{"language", "none"})
}

var keyArguments = []sample{fixed("raw"), buffer, func(r *Realm) Value {
	return r.NewObjectOf(NewShape([]string{"name", "hash"}), []Value{"HMAC", "SHA-1"})
}, fixed(false), list(fixed("sign"), fixed("verify"))}

func descriptor(r *Realm) Value {
	return r.NewObjectOf(NewShape([]string{"value", "enumerable"}), []Value{1.0, true})
}

func key(r *Realm) Value { return importKey(r, build(r, keyArguments)) }

// argumentLists has every list of up to two samples or callbacks, and some with a callback's this.
func argumentLists() [][]sample {
	one, big, memory := fixed(1.0), called("BigInt", fixed(1.0)), constructed("ArrayBuffer", fixed(8.0))
	lists := [][]sample{
		nil, {objects, nil, object}, {list(one), nil, object}, {list(big), nil, object}, {big}, {one, big}, {one, one, one}, {one, one, object}, {fixed(99.0)},
		{memory}, {eightBytes}, {buffer, buffer}, {fixed("md5")}, {fixed("md5"), buffer}, {fixed("SHA-1"), buffer}, {fixed("/a")},
		{fixed("en"), nameOptions}, keyArguments, {fixed("HMAC"), key, buffer, buffer},
		{buffer, buffer, one, one, fixed("md5")}, {fixed("currency")}, {fixed(Symbol(iteratorKey))}, {fixed("a"), constructed("RegExp", fixed("a"))}, {fixed("b"), constructed("RegExp", fixed("a"))},
		{object, fixed("b"), descriptor}, {object, func(r *Realm) Value { return r.NewObjectOf(NewShape([]string{"b"}), []Value{descriptor(r)}) }},
		{object, fixed(ErrorClass.prototype(nil))},
	}
	for _, first := range append(slices.Clone(samples), nil) {
		lists = append(lists, []sample{first})
		for _, second := range []sample{fixed(1.0), fixed(0.0), fixed("a"), fixed("day"), object, nil} {
			lists = append(lists, []sample{first, second})
		}
	}
	return lists
}

// Each built-in is called with many inputs. No call may contradict its traits, and each trait must
// show in some call.
func TestTraitsAreTrue(t *testing.T) {
	for _, e := range entries(t) {
		seen := map[string]bool{}
		for _, receiver := range receivers {
			if e.receiver == nil && len(seen) > 0 || e.receiver != nil && !KindOf(receiver(NewRealm(Limits{}, 0))).Is(e.receiver) {
				continue
			}
			if e.receiver == nil {
				receiver, seen[""] = fixed(Undefined), true
			}
			for _, args := range argumentLists() {
				observe(e, receiver, args, seen)
			}
		}
		delete(seen, "")
		if got, want := slices.Sorted(maps.Keys(seen)), claims(e); !slices.Equal(got, want) {
			t.Errorf("%s:\n    its traits say %q\n   calls show that %q", e.name, want, got)
		}
	}
}

func resultOf(e entry) *Result {
	if e.isNew {
		return e.traits.Makes
	}
	return e.traits.Gives
}

// claims says in words, as observe does, what an entry's traits claim.
func claims(e entry) (all []string) {
	if resultOf(e) == nil {
		return nil
	}
	claim := func(holds bool, words string) {
		if holds {
			all = append(all, words)
		}
	}
	traits := e.traits
	claim(true, "it gives that result")
	claim(traits.Changes == ChangesReceiver, "it changes its receiver")
	claim(traits.Changes == ChangesFirstArgument, "it changes its first argument")
	claim(traits.Changes != 0, "it calls Touch")
	claim(traits.Reads == ReadsChance, "it reads chance")
	claim(traits.Reads == ReadsClock, "it reads the clock")
	claim(traits.Reads == ReadsTimers, "it uses timers")
	for i, as := range traits.Stores {
		claim(as != nil, fmt.Sprint("it stores argument ", i, " as a key: ", as == aKey))
	}
	if c := traits.Callback; c != nil {
		claim(true, fmt.Sprint("it calls argument ", c.At, " with timing ", c.When))
		claim(c.Second, fmt.Sprint("it calls argument ", c.At+1, " with timing ", c.When))
		claim(c.This, "its callback gets a this")
		claim(c.Asks != 0, fmt.Sprint("it asks question ", c.Asks))
	}
	slices.Sort(all)
	return all
}

func observe(e entry, receiver sample, args []sample, seen map[string]bool) {
	c := try(e, receiver, args, conditions{})
	if c.failed {
		return
	}
	note := func(holds bool, words string) {
		if holds {
			seen[words] = true
		}
	}
	differs := func(under conditions) bool {
		other := try(e, receiver, args, under)
		return other.show(other.result) != c.show(c.result)
	}
	want, callback := resultOf(e), e.traits.Callback
	fits := want != nil && c.fits(c.result, want)
	note(fits, "it gives that result")
	note(!fits, "it gives another result, such as "+TypeOf(c.result))
	if items, ok := c.result.(*Array); ok && fits && e.receiver == ArrayKind && want.Form == FormList {
		note((want.Of[0] == anElement || want.Of[0] == returned) && len(items.Items) > len(c.elements), "it gives a longer list")
	}
	note(c.changedReceiver, "it changes its receiver")
	note(c.changedFirst, "it changes its first argument")
	note((c.changedReceiver || c.changedFirst) && try(e, receiver, args, conditions{fenced: true}).touched, "it calls Touch")
	note(len(args) < 2 && differs(conditions{seed: 1}), "it reads chance")
	note(len(args) < 2 && differs(conditions{now: 1e9}), "it reads the clock")
	note(c.usedTimers, "it uses timers")
	if _, isCollection := c.subject.(collection); c.changedReceiver && (isCollection || e.receiver == ArrayKind) {
		parts := c.contents(c.subject)
		for i, arg := range c.args {
			for p, part := range parts {
				if IsObject(arg) && slices.Contains(part, arg) && !slices.Contains(slices.Concat(c.keys, c.values), arg) {
					note(true, fmt.Sprint("it stores argument ", min(i, len(e.traits.Stores)-1), " as a key: ", p < len(parts)-1))
				}
			}
		}
	}
	for _, call := range c.calls {
		note(true, fmt.Sprint("it calls argument ", call.at, " with timing ", call.timing))
		note(!IsUndefined(call.this), "its callback gets a this")
		for i := 0; callback != nil && i < len(callback.Params); i++ {
			note(!c.fits(call.args.At(i), callback.Params[i]), fmt.Sprint("its callback gets another parameter ", i))
		}
	}
	if callback != nil && len(c.calls) > 0 {
		other := try(e, receiver, args, conditions{answer: 0.0})
		given := func(answer float64) string {
			t := try(e, receiver, args, conditions{answer: answer})
			if it, ok := t.result.(*Iterator); ok {
				return t.show(t.NewArray(t.peek(it)))
			}
			return t.show(t.result)
		}
		if one := given(1); one == given(2) {
			note(one == given(-1) && one != given(0), fmt.Sprint("it asks question ", AsksWhether))
			note(one != given(-1), fmt.Sprint("it asks question ", AsksOrder))
		}
		note(len(c.calls) > 1 && IsObject(c.returned[0]) && c.calls[1].args.At(0) == c.returned[0], fmt.Sprint("it asks question ", AsksTotal))
		note(callback.When == CallsLater && len(c.calls) > 1, "it calls back more than once")
		note(callback.Blind && !other.failed && !slices.EqualFunc(c.calls, other.calls, func(a, b spied) bool {
			return c.show(c.NewArray(a.args)) == other.show(other.NewArray(b.args))
		}), "its callback's results decide its later calls")
	}
}

// The compiler and the analyses see only a method's name.
func TestNamesakesTakeTheirCallbackAtOnePlace(t *testing.T) {
	for _, name := range MethodNames() {
		places := map[int]bool{}
		for _, traits := range Named(name) {
			if traits.Callback != nil {
				places[traits.Callback.At] = true
			}
		}
		if len(places) > 1 {
			t.Errorf("the built-ins named %s take callbacks at %v", name, places)
		}
	}
}
