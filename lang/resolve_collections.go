package lang

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/compiler/source"
)

// A class that extends Map or Set extends one of these instead, which holds the built-in in a field.

const collectionMethods = `
	get [Symbol.toStringTag]() { return "KIND" }
	get [Symbol.for("callplan.KIND")]() { return true }
	get size() { return this.#items.size }
	has(key) { return this.#items.has(key) }
	delete(key) { return this.#items.delete(key) }
	clear() { this.#items.clear() }
	keys() { return this.#items.keys() }
	values() { return this.#items.values() }
	entries() { return this.#items.entries() }
	forEach(visit, self) { this.#items.forEach((value, key) => visit.call(self, value, key, this)) }
	[Symbol.iterator]() { return this.#items[Symbol.iterator]() }`

var collectionClasses = map[string]string{
	"Map": `
	constructor(entries) {
		for (const entry of entries ?? []) {
			if (Object(entry) !== entry) throw new TypeError("Iterator value " + entry + " is not an entry object");
			this.set(entry[0], entry[1]);
		}
	}
	get(key) { return this.#items.get(key) }
	set(key, value) { this.#items.set(key, value); return this }`,
	"Set": `
	constructor(values) { for (const value of values ?? []) this.add(value) }
	add(value) { this.#items.add(value); return this }
	union(other) { return this.#items.union(other) }
	intersection(other) { return this.#items.intersection(other) }
	difference(other) { return this.#items.difference(other) }
	symmetricDifference(other) { return this.#items.symmetricDifference(other) }
	isSubsetOf(other) { return this.#items.isSubsetOf(other) }
	isSupersetOf(other) { return this.#items.isSupersetOf(other) }
	isDisjointFrom(other) { return this.#items.isDisjointFrom(other) }`,
}

// collectionClass gives the class that stands in for the built-in Map or Set, all on the line of at.
func (r *resolver) collectionClass(at file.Idx, kind string) *node {
	if r.extendsCollection = true; !r.sequences {
		return r.needSequences(at)
	}
	code := "return class { #items = new KIND();" + collectionClasses[kind] + collectionMethods + "}"
	parsed, _ := source.Parse(strings.ReplaceAll(code, "KIND", kind), 0)
	return r.foreign(at, parsed.Body[0].(*ast.ReturnStatement).Argument)
}

// instanceOfCollection gives `value instanceof Map`, or Set, in a script that extends one.
func (r *resolver) instanceOfCollection(test *node) *node {
	at := test.at
	r.open()
	x, declare := r.temporary(test.kids[0])
	mark := r.branch(kindIndex, at, "", r.use(at, x), methodCall(r.outside(at, "Symbol", true), "for", r.text(at, "callplan."+test.kids[1].text)))
	mark.optional = true
	marked := negation(negation(r.branch(kindChain, at, "", mark)))
	return r.close(at, declare, operation("||", test.with(r.use(at, x), test.kids[1]), marked))
}
