package lang_test

import (
	"strings"
	"testing"

	"github.com/callplan/callplan/sched"
)

func TestWhatWouldDifferFromNodeStopsTheRun(t *testing.T) {
	const prelude = `const util = require("util"), assert = require("assert"), proxy = new Proxy({}, {}), same = v => v;
		class Point { get x() { return 1 } } class Tally extends Map {} function Shape() {} function* one() { yield 1 } one().next();`
	for _, script := range []string{
		`Object.freeze(proxy)`, `Object.isFrozen(proxy)`, `Object.getPrototypeOf(proxy)`, `Reflect.ownKeys(proxy)`, `util.inspect([proxy])`,
		`[proxy].map(v => same(structuredClone)(v))`, `same(structuredClone)(one())`, `same(structuredClone)(new Blob([]))`, `util.inspect(one())`, `util.format("%o", [])`,
		`util.isDeepStrictEqual(new Tally([[1, 2]]), new Tally([[1, 3]]))`,
		`Object.getOwnPropertyNames(Point.prototype)`, `Object.hasOwn(Point.prototype, "x")`, `delete Point.prototype.x`, `Object.defineProperty(Point.prototype, "x", { value: 1 })`,
		`Object.getOwnPropertyNames(Object.getPrototypeOf({}))`, `Object.create(Object.create(null))`, `Object.create(Shape.prototype); Shape.prototype = {}`,
		`Object.getOwnPropertyNames(Object.assign(Object.defineProperty({}, "a", {}), { b: 1 }))`,
		`Object.defineProperty(Object.defineProperty({ a: 1, b: 2 }, "a", { enumerable: false }), "a", { enumerable: true })`,
		`Object.isFrozen(Object.preventExtensions(Object.defineProperty({}, "a", { writable: true })))`,
		`const list = []; list[Symbol.iterator] = one`,
		`try { assert(0) } catch (e) { return e.message }`, `try { assert.deepStrictEqual({ a: 1 }, { a: 2 }) } catch (e) { return String(e) }`,
		`new Intl.NumberFormat("de-u-nu-latn").resolvedOptions()`,
		// Each of these would change what all runs share.
		`Object.create(same(console))`, `Object.defineProperty(same(console), "log", { enumerable: false })`,
	} {
		if got, err := run(prelude + script); err != nil || !strings.HasPrefix(got.Error, "unsupported:") {
			t.Errorf("%s: got %q (%v), want unsupported", script, got.Error, err)
		}
	}
}

func TestAnAssertionThatEndsTheRunTellsItsValues(t *testing.T) {
	valid, err := compile(`require("assert").deepStrictEqual({ a: 1 }, { a: 2 })`)
	if err != nil {
		t.Fatal(err)
	}
	m := sched.New(valid, sched.Config{})
	m.Start(t.Context())
	if result, _ := m.Result(); result.Failure == nil || result.Failure.Code != sched.CodeScript || !strings.Contains(result.Failure.Message, "a: 2") {
		t.Errorf("got %+v", result.Failure)
	}
}

// Node would keep the change for the scripts after it, so this is no case for TestAgreesWithOtherEngines.
func TestBigIntsAreTextOnlyInTheRunThatAsks(t *testing.T) {
	got, err := run(`BigInt.prototype.toJSON = function () { return this.toString() };
		return [await t.save({ id: 1n }), JSON.stringify([2n], (key, v) => typeof v === "bigint" ? 0 : v), 3n.toJSON(), 4n]`)
	if want := `[{"id":"1"},"[\"2\"]","3","4"]`; err != nil || got.Output != want {
		t.Errorf("got %s %s (%v), want %s", got.Output, got.Error, err, want)
	}
	if got, err = run(`return JSON.stringify(1n)`); err != nil || got.Error != "TypeError" {
		t.Errorf("the next run gave %s %s (%v)", got.Output, got.Error, err)
	}
}

func TestClearTimeoutStopsAnInterval(t *testing.T) {
	got, err := run(`let ticks = 0;
		await new Promise(done => { const timer = setInterval(() => { if (++ticks === 2) clearTimeout(timer), setTimeout(done, 50) }, 1) });
		return ticks`)
	if err != nil || got.Output != "2" {
		t.Errorf("got %s %s (%v), want 2", got.Output, got.Error, err)
	}
}

// The first release refuses a class with a seventh argument, and would run any other without these features.
func TestAClassIsMarkedWhereAnOlderProgramWouldMisreadIt(t *testing.T) {
	for script, want := range map[string]bool{
		`class A {} return new A()`: false, `class A {} return A.prototype`: true, `class A extends Array {} return new A()`: true,
	} {
		valid, err := compile(script)
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := valid.Plan().Encode(); strings.Contains(string(text), "{}, false)") != want {
			t.Errorf("%s gives %s", script, text)
		}
	}
}
