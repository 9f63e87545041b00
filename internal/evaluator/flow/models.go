package flow

import (
	"slices"
	"sync"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// A sharing is how much a built-in's result has in common with its inputs. Each covers those before it.
type sharing uint8

const (
	givesPrimitive sharing = iota
	givesCopy              // a new object that shares no part with the inputs
	givesContainer         // a new object, which may hold parts of them
	givesAnything          // anything that the built-in can reach
)

// A model is what holds for all the built-ins of one name. It is worked out from their traits.
type model struct {
	// gives is for a call that passes the callback, and givesAlone for one that does not.
	gives, givesAlone sharing
	// stateful, callable and date mark the result, as they do an [item].
	stateful, callable, date bool
	// bytes marks one that may give an ArrayBuffer or a view, and shares one whose view may be of an input.
	bytes, shares bool

	// callback is the place of the function that it calls and does not hand on, or -1.
	callback int
	// feedsBack is set unless the callback's results decide nothing about its later calls, and
	// defers if it calls back later, in an order that other lanes can shift.
	feedsBack, defers bool

	changes, changesArgument  bool
	applies, definesAccessors bool
	reads                     js.Source
}

// modelOf takes the name of a method or a global, or one such as "Object.keys". Of any other name,
// it assumes only that it changes nothing.
func modelOf(name string) model {
	if m, ok := models()[name]; ok {
		return m
	}
	unknown := name == anyKey || name == "new"
	return model{
		gives: givesAnything, givesAlone: givesAnything, callback: -1, feedsBack: true, stateful: unknown, date: unknown,
		callable: unknown || name == "class", definesAccessors: name == "class", changes: name == anyKey, changesArgument: name == anyKey,
	}
}

var models = sync.OnceValue(func() map[string]model {
	namesakes := map[string]js.Namesakes{}
	for _, name := range js.MethodNames() {
		namesakes[name] = js.Named(name)
	}
	// A method that reads the clock shares its name with some that do not, so its object is marked
	// in its place. Only the other built-ins read it by name.
	readsClock := map[string]bool{}
	add := func(name string, v js.Value) {
		if traits := js.TraitsOf(v); traits != nil {
			namesakes[name] = append(slices.Clip(namesakes[name]), traits)
			readsClock[name] = readsClock[name] || traits.Reads == js.ReadsClock
		}
	}
	for _, name := range js.GlobalNames() {
		global, _ := js.Global(name)
		add(name, global)
		for _, key := range js.Statics(global).Keys() {
			member, _ := js.Statics(global).Own(key)
			add(key, member)
			add(name+"."+key, member)
		}
	}
	all := make(map[string]model, len(namesakes))
	for name, builtins := range namesakes {
		m := model{callback: -1, feedsBack: !builtins.Any(func(t *js.Traits) bool { return t.Callback != nil })}
		for _, traits := range builtins {
			m.include(traits)
		}
		if m.reads == js.ReadsClock && !readsClock[name] {
			m.reads = 0
		}
		all[name] = m
	}
	return all
})

// include widens m to cover one more built-in.
func (m *model) include(t *js.Traits) {
	m.changes, m.changesArgument = m.changes || t.Changes != 0, m.changesArgument || t.Changes == js.ChangesFirstArgument
	m.reads, m.applies, m.definesAccessors = max(m.reads, t.Reads), m.applies || t.Applies, m.definesAccessors || t.DefinesAccessors
	// A lazy helper holds the iterator that it reads, which is stateful for it.
	lazy := false
	if c := t.Callback; c != nil {
		m.callback, m.feedsBack, m.defers, lazy = c.At, m.feedsBack || !c.Blind, m.defers || c.When == js.CallsLater, c.When == js.CallsOnRead
		m.callable = m.callable || slices.ContainsFunc(c.Params, isFunction)
	}
	for _, result := range []*js.Result{t.Gives, t.Makes} {
		if result == nil {
			continue
		}
		mentions := func(kind string) bool {
			return result.Mentions(func(r *js.Result) bool { return r.Kind != nil && r.Kind.Name == kind })
		}
		m.stateful = m.stateful || mentions("RegExp") || mentions("Iterator") && !lazy
		m.callable, m.date = m.callable || result.Mentions(isFunction), m.date || mentions("Date")
		m.bytes, m.shares = m.bytes || result.Mentions((*js.Result).IsBytes), m.shares || result.MayShare()
		m.gives, m.givesAlone = max(m.gives, sharingOf(result, true)), max(m.givesAlone, sharingOf(result, false))
		if result.Mentions(canReadClock) {
			m.reads = js.ReadsOrder // Its methods may be called at any time.
		}
	}
}

func isFunction(r *js.Result) bool { return r.Form == js.FormFunction }

func canReadClock(r *js.Result) bool {
	if r.Kind != nil {
		for _, method := range r.Kind.Methods {
			if js.TraitsOf(method).Reads == js.ReadsClock {
				return true
			}
		}
	}
	return false
}

func sharingOf(r *js.Result, withCallback bool) (most sharing) {
	switch {
	case r.Form == js.FormEither:
		for _, choice := range r.Of {
			most = max(most, sharingOf(choice, withCallback))
		}
		return most
	case r.IsPrimitive() || r.Form == js.FormReturned && !withCallback:
		return givesPrimitive
	case !r.IsNew() || r.Mentions(isFunction):
		return givesAnything
	case r.Mentions(func(part *js.Result) bool { return part.Form != js.FormEither && !part.IsNew() }):
		return givesContainer
	}
	return givesCopy
}
