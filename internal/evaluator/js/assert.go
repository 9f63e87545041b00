package js

import (
	"fmt"
	"maps"
	"strings"
)

// assertionError is no global, so the module is the only way to it.
var assertionError *Function

// An assertion is a function of node:assert that compares two values.
type assertion struct {
	holds func(r *Realm, actual, expected Value) bool
	// message is what Node writes if the script gives none, with the actual and the expected value in it.
	// One that ends in a colon is followed by their difference, as the script's own then is.
	message string
}

func addAssert() {
	assertionError = newErrorClass("AssertionError", ErrorClass)
	*assertionError.traits = Traits{Gives: anything, Makes: anything}
	assertionError.Class.Init = func(r *Realm, this *Object, args Args) {
		option := func(name string) Value { return r.Get(args.At(0), name) }
		if message := option("message"); IsNullish(message) { // Node makes one of the other options.
			initError(r, this, Args{"Failed"})
			r.withholdMessage(this)
		} else {
			initError(r, this, Args{message})
		}
		this.Put(r, "generatedMessage", false)
		this.Put(r, "code", "ERR_ASSERTION")
		for _, name := range []string{"actual", "expected", "operator"} {
			this.Put(r, name, option(name))
		}
	}
	addAssertionMessage(assertionError.Class)
	same := func(r *Realm, a, b Value) bool { return objectIs(r, Args{a, b}) == true }
	loose := func(r *Realm, a, b Value) bool { return r.LooseEqual(a, b) || r.SameValueZero(a, b) }
	deep := func(r *Realm, a, b Value) bool { return r.deepEqual(a, b, true) }
	deepLoose := func(r *Realm, a, b Value) bool { return r.deepEqual(a, b, false) }
	matches := func(r *Realm, text, pattern Value) bool {
		return Truthy(r.Call(KindOf((*RegExp)(nil)).Methods["test"], pattern, r.stringArgument("string", text)))
	}
	not := func(holds func(*Realm, Value, Value) bool) func(*Realm, Value, Value) bool {
		return func(r *Realm, a, b Value) bool { return !holds(r, a, b) }
	}
	legacy := map[string]assertion{
		"equal":              {loose, "%s == %s"},
		"notEqual":           {not(loose), "%s != %s"},
		"deepEqual":          {deepLoose, "Expected values to be loosely deep-equal:\n\n%s\n\nshould loosely deep-equal\n\n%s"},
		"notDeepEqual":       {not(deepLoose), "Expected \"actual\" not to be loosely deep-equal to:\n\n%[2]s"},
		"strictEqual":        {same, "Expected values to be strictly equal:"},
		"notStrictEqual":     {not(same), `Expected "actual" to be strictly unequal to: %[2]s`},
		"deepStrictEqual":    {deep, "Expected values to be strictly deep-equal:"},
		"notDeepStrictEqual": {not(deep), "Expected \"actual\" not to be strictly deep-equal to:\n\n%[2]s\n"},
		"match":              {matches, "The input did not match the regular expression %[2]s. Input:\n\n%[1]s\n"},
		"doesNotMatch":       {not(matches), "The input was expected to not match the regular expression %[2]s. Input:\n\n%[1]s\n"},
	}
	strict := maps.Clone(legacy)
	strict["equal"], strict["notEqual"] = legacy["strictEqual"], legacy["notStrictEqual"]
	strict["deepEqual"], strict["notDeepEqual"] = legacy["deepStrictEqual"], legacy["notDeepStrictEqual"]
	newAssert("assert", legacy).Props.alias("strict", newAssert("assert$strict", strict))
}

func newAssert(module string, assertions map[string]assertion) *Function {
	ok := func(r *Realm, args Args) Value {
		if !Truthy(args.At(0)) {
			thrown := r.failedAssertion("==", args.At(0), true, args.At(1), "The expression evaluated to a falsy value")
			if IsNullish(args.At(1)) { // Node quotes the source.
				r.withholdMessage(thrown.Value)
			}
			panic(thrown)
		}
		return Undefined
	}
	assert := globalFunction(modulePrefix+module, givesNothing, ok)
	assert.Props = newStatics()
	assert.Props.static("ok", givesNothing, ok)
	assert.Props.static("fail", Traits{}, func(r *Realm, args Args) Value {
		panic(r.failedAssertion("fail", Undefined, Undefined, args.At(0), "Failed"))
	})
	assert.Props.alias("AssertionError", assertionError)
	for _, name := range sortedKeys(assertions) {
		a := assertions[name]
		assert.Props.static(name, givesNothing, func(r *Realm, args Args) Value {
			actual, expected := args.At(0), args.At(1)
			if a.holds(r, actual, expected) {
				return Undefined
			}
			in := newInspector(r, remarkSize)
			in.compact, in.depth, in.sorted = 0, 1000, true
			got, wanted, operator := in.show(actual), in.show(expected), name
			if sign, ok := strings.CutPrefix(a.message, "%s "); ok {
				operator = sign[:2]
			}
			if !strings.HasSuffix(a.message, ":") {
				panic(r.failedAssertion(operator, actual, expected, args.At(2), fmt.Sprintf(a.message, got, wanted)))
			}
			message, details := args.At(2), difference(got, wanted)
			if own, ok := message.(string); ok {
				message = own + details
			}
			thrown := r.failedAssertion(operator, actual, expected, message, a.message+details)
			if !r.IsError(message) && (strings.Contains(got+wanted, "\n") || got == wanted) {
				r.withholdMessage(thrown.Value)
			}
			panic(thrown)
		})
	}
	return assert
}

// difference is what Node writes of two values on one line each. Of longer ones, Node marks only the lines that differ.
func difference(got, wanted string) string {
	if len(got)+len(wanted) <= 12 && !strings.Contains(got+wanted, "\n") {
		return "\n\n" + got + " !== " + wanted + "\n"
	}
	text := "\n+ actual - expected\n" + strings.ReplaceAll("\n"+got, "\n", "\n+ ") + strings.ReplaceAll("\n"+wanted, "\n", "\n- ")
	same := 0
	for same < min(len(got), len(wanted)) && got[same] == wanted[same] {
		same++
	}
	if same > 2 && len(got)+len(wanted) < 80 && !strings.Contains(got+wanted, "\n") {
		text += "\n  " + strings.Repeat(" ", CountUnits(got[:same])) + "^"
	}
	return text
}

var assertionShape = NewShape([]string{"message", "actual", "expected", "operator"})

// failedAssertion gives the exception for an assertion. The caller panics with it.
func (r *Realm) failedAssertion(operator string, actual, expected, message Value, generated string) *Throw {
	if r.IsError(message) {
		return r.Throw(message)
	}
	isGenerated := IsNullish(message)
	if isGenerated {
		message = generated
	}
	e := r.New(assertionError, Args{r.NewObjectOf(assertionShape, []Value{message, actual, expected, operator})}).(*Object)
	e.Put(r, "generatedMessage", isGenerated)
	return r.Throw(e)
}
