package js

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A trial is one call of a built-in, and what was seen of it.
type trial struct {
	*Realm
	subject, result               Value
	args, elements, keys, values  []Value
	returned                      []Value
	calls                         []spied
	failed, touched, usedTimers   bool
	changedReceiver, changedFirst bool
	timing                        Timing
}

type spied struct {
	at     int
	timing Timing
	this   Value
	args   Args
}

func (c *trial) Start(float64) (int, *Promise) { c.usedTimers = true; return 1, c.PromiseOf(Undefined) }
func (c *trial) Stop(int)                      { c.usedTimers = true }

// conditions are all that a trial depends on besides its inputs.
type conditions struct {
	seed uint64
	now  int64
	// answer is what a callback returns, unless it is nil.
	answer Value
	fenced bool
}

// try makes the call. A nil sample stands for a callback.
func try(e entry, receiver sample, args []sample, under conditions) *trial {
	c := &trial{Realm: NewRealm(Limits{}, under.seed), subject: Undefined}
	c.Began, c.Now, c.Timers = time.Unix(0, 0), time.Unix(under.now, 0), c
	this := receiver(c.Realm)
	for at, s := range args {
		if s == nil {
			s = fixed(c.spy(at, under.answer))
		}
		c.args = append(c.args, s(c.Realm))
	}
	if e.receiver != nil {
		c.subject = this
	} else if len(args) > 0 {
		c.subject = c.args[0]
	}
	c.readSubject()
	inputs := []Value{this, Args(c.args).At(0)}
	before := []string{c.show(inputs[0]), c.show(inputs[1])}
	c.BeginStep(!under.fenced)
	var thrown *Throw
	halt := c.Guard(func() {
		thrown = c.Try(func() {
			if e.isNew {
				c.result = c.New(e.function(c.Realm, this), c.args)
			} else {
				c.result = c.Call(e.function(c.Realm, this), this, c.args...)
			}
			if c.timing = CallsOnRead; KindOf(c.result) == iteratorKind {
				c.peek(c.result.(*Iterator))
			}
			c.timing = CallsLater
			c.RunTasks()
		})
	})
	c.failed, c.touched = halt != nil || thrown != nil, halt != nil && halt.Code == HaltImpure
	c.changedReceiver, c.changedFirst = c.show(inputs[0]) != before[0], c.show(inputs[1]) != before[1]
	return c
}

func (c *trial) spy(at int, always Value) *Function {
	return &Function{Call: func(r *Realm, this Value, args Args) Value {
		c.calls = append(c.calls, spied{at, c.timing, this, slices.Clone(args)})
		answer := list(object)(r)
		if always != nil {
			answer = always
		} else if isBigInt(args.At(0)) {
			answer = args[0]
		} else if len(c.calls) > 3 { // JSON.stringify would go into each list.
			answer = 1.0
		}
		c.returned = append(c.returned, answer)
		return answer
	}}
}

// peek gives an iterator's values, and leaves them to be read again.
func (c *trial) peek(it *Iterator) []Value {
	items := c.Collect(it).Items
	it.next = c.Iterate(c.NewArray(items))
	return items
}

func (c *trial) show(v Value) (text string) {
	switch v := v.(type) {
	case *Iterator, *RegExp, *Promise, *Function:
		return ""
	case *Object:
		text = fmt.Sprint(v.Lock, constructorName(v))
	case *View:
		return fmt.Sprintf("%x", v.data)
	case *hasher:
		return fmt.Sprintf("%x", v.state.Sum(nil))
	case *BigInt:
		return v.n.String()
	}
	for _, part := range slices.Concat(c.contents(v)...) {
		text += "(" + c.show(part) + ")"
	}
	if date, ok := v.(*Date); ok {
		return fmt.Sprint(date.ms)
	} else if !IsObject(v) {
		return fmt.Sprint(v)
	}
	return text
}

// contents gives what a value holds: a Map's keys and values, or one list of anything else.
func (c *trial) contents(v Value) [][]Value {
	switch v := v.(type) {
	case *Iterator:
		return [][]Value{c.peek(v)}
	case *Promise:
		if outcome, ok := v.Settlement(); ok && !outcome.Rejected {
			return [][]Value{{outcome.Value}}
		}
	case *Object:
		return [][]Value{slices.Clone(v.values)}
	case collection:
		var keys, values []Value
		for key, value := range v.contents().all(c.Realm) {
			keys, values = append(keys, key), append(values, value)
		}
		if strings.HasSuffix(v.Kind().Name, "Set") {
			return [][]Value{keys}
		}
		return [][]Value{keys, values}
	case *Array, *View, *SearchParams:
		if IsIterable(v) {
			return [][]Value{c.Collect(v).Items}
		}
	}
	return [][]Value{nil}
}

func (c *trial) readSubject() {
	parts := c.contents(c.subject)
	c.keys, c.values, c.elements = parts[0], parts[len(parts)-1], parts[0]
	switch subject := c.subject.(type) {
	case string, *Map:
		c.elements = c.Collect(subject).Items
		if _, isText := subject.(string); isText {
			c.values = c.elements
		}
	case *Promise:
		c.values = []Value{subject.outcome.Value}
	}
}

// existing lists the values that a form which makes nothing may stand for.
func (c *trial) existing(r *Result) (values []Value) {
	switch r.Form {
	case FormSubject:
		return []Value{c.subject}
	case FormElement:
		return c.elements
	case FormKey:
		return c.keys
	case FormValue:
		return c.values
	case FormArgument:
		return c.args
	case FormReturned:
		return c.returned
	}
	values = slices.Clone(c.existing(r.Of[0]))
	for i := 0; i < len(values); i++ {
		v := values[i]
		if inner, ok := v.(*Array); ok && r.Form == FormFlat {
			values = append(values, inner.Items...)
		} else if p, ok := v.(*Promise); ok && r.Form == FormAwaited {
			values[i] = p.outcome.Value
		} else if r.Form == FormProperty {
			_ = c.Try(func() { values[i] = c.Get(v, r.Keys[0]) }) // Null has no properties.
		}
	}
	return values
}

func (c *trial) fits(v Value, r *Result) bool {
	all := func(values []Value, r *Result) bool {
		return !slices.ContainsFunc(values, func(v Value) bool { return !c.fits(v, r) })
	}
	items, isList := v.(*Array)
	record, isObject := v.(*Object)
	switch {
	case r.Form == FormAny:
		return true
	case r.Form == FormEither:
		return slices.ContainsFunc(r.Of, func(choice *Result) bool { return c.fits(v, choice) })
	case r.Form > FormAny:
		return slices.ContainsFunc(c.existing(r), func(other Value) bool {
			// A loop over a Map makes its pairs afresh.
			pair, isPair := other.(*Array)
			return v == other || KindOf(c.subject) == mapKind && isList && isPair && slices.Equal(items.Items, pair.Items)
		})
	case r.Form <= FormString:
		return r.Form == map[string]Form{"undefined": FormUndefined, "boolean": FormBoolean, "number": FormNumber, "bigint": FormBigInt, "symbol": FormSymbol, "string": FormString}[TypeOf(v)] ||
			v == nil && r.Form == FormNull
	case IsObject(v) && r.Kind != promiseKind && (v == c.subject || slices.Contains(slices.Concat(c.args, c.elements, c.values), v)):
		return false // It is not new.
	}
	switch r.Form {
	case FormList:
		return isList && all(c.Collect(v).Items, r.Of[0])
	case FormPair:
		return isList && len(items.Items) == 2 && c.fits(items.Items[0], r.Of[0]) && c.fits(items.Items[1], r.Of[1])
	case FormDictionary:
		return isObject && all(record.values, r.Of[0])
	case FormRecord:
		for i, key := range r.Keys {
			isObject = isObject && c.fits(c.Get(v, key), r.Of[i])
		}
		return isObject && !slices.ContainsFunc(record.Keys(), func(key string) bool { return !slices.Contains(r.Keys, key) })
	case FormInstance:
		for i := 0; i < len(r.Of) && KindOf(v).Is(r.Kind); i++ {
			if !all(c.contents(v)[i], r.Of[i]) {
				return false
			}
		}
		isInput := func(input Value) bool { return r.IsBytes() && storageOf(input) == storageOf(v) }
		return KindOf(v).Is(r.Kind) && (r.Shares || !isInput(c.subject))
	}
	return r.Form != FormFunction || TypeOf(v) == "function"
}
