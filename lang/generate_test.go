package lang_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A generator writes random scripts that end, and whose result does not depend on timing.
type generator struct {
	*rand.Rand
	reach
	names int
}

// reach is what the code being written may use.
type reach struct {
	variables, assignable, functions, helpers, labels []string
	// async allows await, loop allows break and continue, and pure forbids changing shared values.
	async, loop, pure bool
	// yields allows yield.
	yields bool
}

func newGenerator(seed int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// Names repeat, and some are expr-lang's keywords, so that scopes hide each other.
func (g *generator) name() string {
	for {
		name := g.pick("a", "b", "c", "matches", "not", "s1", "s2", "filter", "text", "note", "a_2", "nil", "x", "y", "z")
		if !slices.Contains(g.variables, name) {
			return name
		}
		if g.names++; g.IntN(3) == 0 {
			return fmt.Sprint("v", g.names)
		}
	}
}

var placeholder = regexp.MustCompile(`<[a-z]+>`)

// fill replaces each placeholder of a template, from left to right.
func (g *generator) fill(template string, depth int) string {
	defer func(yields bool) { g.yields = yields }(g.yields)
	g.yields = g.yields && !strings.Contains(template, "?.") && !strings.Contains(template, "tools[") // See spec/language.md.
	return placeholder.ReplaceAllStringFunc(template, func(kind string) string {
		switch kind {
		case "<e>":
			return "(" + g.expression(depth-1) + ")"
		case "<op>":
			return g.pick("+", "+", "-", "*", "%", "/", "<", "<=", ">", "===", "!==", "==", "!=", "&", "|", "^", "<<", ">>>", "&&", "||")
		case "<place>":
			return g.pick(append([]string{"box.n", "box.k", "box[key]", "list[0]", "alias.n"}, g.assignable...)...)
		case "<assign>":
			return g.pick("=", "=", "+=", "-=", "??=", "||=", "&&=", "|=")
		case "<final>":
			g.yields = false
			fallthrough
		case "<block>":
			return "{\n" + g.block(depth-1) + "}"
		}
		panic(kind)
	})
}

var pureExpressions = []string{
	"<e> <op> <e>", "<e> <op> <e> <op> <e>", "<e> ?? <e>", "<e> ? <e> : <e>", "!<e>", "-<e>", "+<e>", "~<e>", "typeof <e>", "(<e>, <e>)",
	"`<${<e>}|${<e>}>`", "[<e>, <e>]", "[...[<e>], <e>].length", "{ n: <e>, k: <e> }", "{ ...<e>, n: <e> }.n", "{ [<e>]: 1 }",
	"<e>?.n", "<e>?.n.k", "<e>?.[<e>]", "<e>.length", "<e>?.concat?.(1)", "String(<e>)", "Number(<e>)", "Math.max(<e>, <e>)",
	"[1, 2, 3].map(n => n <op> 2).filter(n => n > 2)", "[<e>, <e>].join(<e>)", "[<e>].includes(<e>)", "String(<e>).slice(1, 3)",
	"(([p, q = 5], { n } = { n: 2 }) => [p, q, n])([<e>])", "JSON.stringify(<e>)", "2 ** (<e> % 4 | 0) * -1", "\"n\" in { n: <e> }",
}

var changingExpressions = []string{
	"<place> <assign> <e>", "<place>++", "--<place>", "list.push(<e> + 1)", "list.pop()", "list.length", "[...list, <e>]", "box.n",
	"delete box.k", "`${list}${<e>}`", "{ ...box, z: <e> }", "([<place>, <place>] = [<e>, <e>])",
}

var waitingExpressions = []string{
	"(await t.echo({ v: <e> })).v", "(await t.save({ v: <e>, w: [<e>] })).w", "await <e>", "await t.fail({ v: <e> }).catch(e => e.message)",
	"await t.echo({ v: <e> }).then(r => t.save(r)).then(r => r.v)", "(await Promise.all([t.echo({ v: <e> }), <e>]))[1]",
	"(await Promise.allSettled([1, 2].map(n => t.echo({ n, v: 1 })))).length", "await Promise.race([t.echo({ v: <e> }), t.fail({})])",
	"(await t[<e> ? 'echo' : 'save']({ v: <e> })).v", "await tools[<e> ? 't' : 'u'][Object.keys(t).sort()[<e> & 3]]({ v: <e> })",
	"await t[<e> ? 'save' : 'none']?.({ v: <e> })", "await [t, tools.t][<e> & 1].echo({ v: <e> })", "await [t[<e> ? 'fail' : 'echo']][0]({ v: <e> })",
}

func (g *generator) expression(depth int) string {
	switch choice := g.IntN(12); {
	case depth <= 0 && choice < 6 && len(g.variables) > 0:
		return g.pick(g.variables...)
	case depth <= 0:
		return g.pick("0", "1", "2", "7", "-3", "0.5", "1e21", `""`, `"a"`, `"=x"`, `"12"`, `"é'\n😀"`, "null", "undefined", "true", "false", "NaN", "[]", "{ n: 1 }")
	case choice < 3 && g.async:
		return g.fill(g.pick(waitingExpressions...), depth)
	case choice < 6 && !g.pure:
		// What is stored is a primitive, so that no value comes to hold itself.
		return g.fill(strings.ReplaceAll(g.pick(changingExpressions...), "<assign> <e>", "<assign> <e> + 1"), depth)
	case choice > 8 && g.yields:
		return g.fill(g.pick("yield <e>", "yield <e>", "yield", "yield* [<e>, <e>]", "yield* inner(<e>)"), depth)
	case choice == 6 && len(g.functions) > 0:
		return g.fill(g.pick(g.functions...)+g.pick("(<e>)", "(<e>, <e>)", "(...[<e>])"), depth)
	case choice == 7 && len(g.helpers) > 0 && g.async:
		return g.fill("await "+g.pick(g.helpers...)+g.pick("(<e>)", "(<e>, <e>)"), depth)
	}
	return g.fill(g.pick(pureExpressions...), depth-g.IntN(2))
}

func (g *generator) block(depth int) string {
	defer func(outer reach) { g.reach = outer }(g.reach)
	var text strings.Builder
	for range 1 + g.IntN(3) {
		text.WriteString(g.statement(depth) + "\n")
	}
	return text.String()
}

// with gives a block in which name is a variable.
func (g *generator) with(name string, depth int, change func()) string {
	defer func(outer reach) { g.reach = outer }(g.reach)
	g.variables = append(slices.Clip(g.variables), name)
	change()
	return g.fill("<block>", depth)
}

func (g *generator) function(depth int, async bool) string {
	param := g.name()
	body := g.with(param, depth, func() { g.async, g.loop, g.labels, g.yields = async, false, nil, false })
	return "(" + param + g.pick("", " = 4", ", ...more") + ") => " + body
}

func (g *generator) statement(depth int) string {
	name := g.name()
	declared := func(list *[]string, text string) string {
		*list = append(slices.Clip(*list), name)
		return text
	}
	inLoop := func() { g.loop = true }
	switch choice := g.IntN(24); {
	case choice < 2:
		return declared(&g.variables, g.fill("const "+name+" = <e>;", 3))
	case choice < 4 && !g.pure:
		return declared(&g.assignable, declared(&g.variables, g.fill("let "+name+" = <e>;", 2)))
	case choice < 6 && g.loop:
		return g.fill("if (<e>) "+g.pick("break", "continue")+" "+g.pick(append([]string{""}, g.labels...)...)+";", 2)
	case choice == 6:
		return g.fill("if (<e> === <e>) "+g.pick("return <e>;", "throw new Error(String(<e>));", "{ return; }"), 2)
	case depth <= 0 || choice < 10:
		if g.pure {
			return g.fill("<e>;", 3)
		}
		return g.fill("log.push(JSON.stringify(<e>));", 4)
	case choice == 10:
		return g.fill(g.pick("if (<e>) <block>", "if (<e>) <block> else <block>", "<block>"), depth)
	case choice == 11:
		return g.fill(g.pick("try <block> catch <block>", "try <block> finally <final>", "try <block> catch { } finally <final>"), depth)
	case choice == 12:
		return g.fill("switch (<e> % 3) { case 0: <block> case 1: <block> break; default: <block> case 2: <block> }", depth-1)
	case choice == 13:
		head := g.pick("for (const _ of [1, 2])", "for (let _ in { p: 1, q: 2 })", "for (const { _ = 3 } of [{}, { _: 1 }])", "for (let _ = 0; _ < 2; _++)")
		return strings.ReplaceAll(head, "_", name) + " " + g.with(name, depth, inLoop)
	case choice == 14:
		g.names++
		label := fmt.Sprint("label", g.names)
		return label + ": for (const " + name + " of 'ab') " + g.with(name, depth, func() { g.loop, g.labels = true, append(slices.Clip(g.labels), label) })
	case choice == 15 && !g.pure:
		return strings.Replace(g.pick("while (turns++ < 6) _", "do _ while (turns++ < 6);"), "_", g.with("key", depth, inLoop), 1)
	case choice == 16:
		g.names++
		name = fmt.Sprint("f", g.names)
		return declared(&g.functions, "const "+name+" = "+g.function(depth, false)+";")
	case choice == 17 && g.async:
		g.names++
		name = fmt.Sprint("h", g.names)
		return declared(&g.helpers, "const "+name+" = async "+g.function(depth, true)+";")
	case choice == 18 && g.async:
		return "await " + g.pick("retry", "stored.retry") + "(async " + g.function(depth, true) + ");"
	case choice == 19 && !g.pure:
		return fmt.Sprintf("for (let i = 0; i < 2; i++) { later.push(() => i); %s }", g.fill("<block>", depth))
	case choice == 20 && g.async:
		return g.fill("await t."+g.pick("save", "save", "fail")+"({ v: <e> });", 3)
	case choice == 21 && g.async:
		return g.recursion(name, depth)
	case choice == 22:
		return g.recursiveGenerator(name, depth)
	}
	return "[1, 2].forEach(" + g.function(depth, false) + ");"
}

// recursion writes helpers that call themselves or each other, and a use of them.
func (g *generator) recursion(param string, depth int) string {
	g.names++
	body := g.with(param, depth-1, func() { g.loop, g.labels, g.yields = false, nil, false })
	shapes := []string{
		"async function F(P) { BODY return P > 0 ? [P, await F(P - 1)] : t.echo({ P }); } await F(2);",
		"const F = async P => { if (P > 0) for (const _k of [1, 2]) await G(P - _k); BODY }, G = P => t.save({ P }).then(() => F(P)); await F(1);",
		"await (async function F(P) { try { BODY if (P) return await F(P - 1); await t.fail({}); } finally { await t.save({ P }); } })(1);",
	}
	if g.pure {
		shapes = append(shapes, "const F = async P => { await t.echo({ P }); BODY return Promise.allSettled(P ? [P - 1, 0].map(F) : []); }; await F(2);")
	}
	return strings.NewReplacer("Promise", "Promise", "F", fmt.Sprint("r", g.names), "G", fmt.Sprint("q", g.names), "P", param, "BODY", body).Replace(g.pick(shapes...))
}

// recursiveGenerator writes a generator that delegates to itself, and a loop over it, or over a value that holds it.
func (g *generator) recursiveGenerator(element string, depth int) string {
	g.names++
	name, yielded := fmt.Sprint("g", g.names), g.expression(0)
	body := g.with(element, depth-1, func() { g.loop = true })
	source := g.pick("_(2)", "_(2)", "_(2)", "[_(1)][0]", "new class { *[Symbol.iterator]() { yield* _(1); } }",
		"new class extends Set { add(v) { return super.add(typeof v); } }([..._(1), list])")
	return fmt.Sprintf("function* %[1]s(_n) { yield %[2]s; if (_n) yield* %[1]s(_n - 1); } for (const %[3]s of %[4]s) %[5]s",
		name, yielded, element, strings.ReplaceAll(source, "_", name), body)
}

const prelude = `const log = [], list = [1], box = { n: 1 }, alias = box, key = "k", later = [];
let turns = 0;
async function retry(action) { for (let i = 0; ; i++) { try { return await action(i); } catch (e) { if (i) throw e; } } }
const stored = { retry: action => retry(action) };
`

// expressions writes a script with no call.
func (g *generator) expressions() string {
	g.pure = true
	text := "const results = [];\n"
	for range 8 {
		text += g.fill("try { results.push(<e>); } catch (e) { results.push(e.name); }\n", 5)
	}
	return text + "return results;"
}

// script writes a script that changes shared values, and waits for one thing at a time.
func (g *generator) script() string {
	g.async = true
	text := prelude
	for range 4 {
		text += g.fill("try <block> catch (e) { log.push(e.name === 'Error' ? e.message : e.name); }\n", 4)
	}
	return text + "return [log, list, box, later.map(f => f())];"
}

// lanes writes a script whose lanes run side by side, and share nothing.
func (g *generator) lanes() string {
	g.pure = true
	mapping := "[0, 1, 2].map(async " + g.function(3, true) + ")"
	return prelude + g.pick("", "const started = t.save({ first: true });\n") + "const ends = await Promise.allSettled(" +
		g.pick(mapping, "[..."+mapping+"]") + ");\nreturn ends.map(end => end.reason?.name ?? end.value);"
}

var byteStatements = []string{
	"big = <big>;", "big <bigop>= <big>;", "big++;", "bytes[<e> & 7] = <e>;", "part[<e> & 1] += <e>;", "words[<e> & 1] = <e>;", "bytes.fill(<e>, +<e>, 6);",
	"view.setInt16(<e> & 7, <e>, <e>);", "view.setBigUint64(0, <big>, <e>);", "bytes.set([<e>, <e>], <e> & 7);", "part.reverse();", "bytes.sort();",
	"buffer.write(String(<e>), <e> & 3);", "buffer.writeUInt16LE(<e> & 0xffff, <e> & 7);", "buffer = Buffer.concat([part, Buffer.from(String(<e>))]);",
	"hash.update(String(<e>)).update(part);", "log.push(<e> <op> <big>);", "log.push(<big> <op> <e>);", "log.push(Number(<big>), typeof <big>);",
	"log.push(buffer.toString(['hex', 'base64', 'utf8', 'latin1'][<e> & 3]), buffer.indexOf(<e> & 255));", "log.push(view.getFloat32(<e> & 7), bytes.at(<e>));",
	"await t.save({ big: `${<big>}`, bytes: [...part], buffer });", "await t.save({ big: <big> });",
	"log.push(createHash('sha1').update(part).digest()[0]);", "log.push(path.join(String(<e>), '..', String(<e>)), path.extname(`${<e>}`));",
	"for (const byte of part) bytes[0] ^= (await t.echo({ byte })).byte;",
	"await (async function mix(n) { big = BigInt.asUintN(64, big * 31n + BigInt((await t.echo({ n: bytes[n] })).n)); if (n) await mix(n - 1); })(2);",
}

// binary writes a script that works on big integers, and on bytes that share their memory.
func (g *generator) binary() string {
	g.pure = true
	operator := func() string { return g.pick("+", "-", "*", "/", "%", "&", "|", "^") }
	text := `const { createHash } = require("node:crypto"), path = require("node:path"), log = [], hash = createHash("sha256");
const bytes = new Uint8Array([1, 2, 3, 4, 5, 6, 7, 255]), part = bytes.subarray(2, 5), view = new DataView(bytes.buffer), words = new Int32Array(bytes.buffer);
let big = 9007199254740993n, buffer = Buffer.from(bytes.buffer);
`
	for range 10 {
		statement := strings.ReplaceAll(g.pick(byteStatements...), "<bigop>", operator())
		for strings.Contains(statement, "<big>") {
			statement = strings.Replace(statement, "<big>", g.pick("big", "-big", "3n", "0n", "BigInt(<e>)", "(~big >> 3n)", "(1n << 64n)",
				"(<big> "+operator()+" <big>)", "BigInt.asIntN(32, <big>)", "view.getBigInt64(0)"), 1)
		}
		text += g.fill("try { "+statement+" } catch (e) { log.push(e.name); }\n", 2)
	}
	return text + "return [log.map(String), String(big), [...bytes], buffer, hash.digest('hex')];"
}

// steps writes a generator with any body, and steps it by hand.
func (g *generator) steps() string {
	g.async, g.yields = g.IntN(2) == 0, true
	text := prelude + "function* inner(n) { try { return yield n; } finally { log.push('closed'); } }\n"
	if g.async {
		text += "async "
	}
	text += g.fill("function* outer() { <block> yield 0; <block> }\nconst stepped = outer();\n", 4)
	for i := range 8 {
		text += fmt.Sprintf("try { log.push(JSON.stringify(await stepped.%s)); } catch (e) { log.push(e.name); }\n",
			g.pick(append(slices.Repeat([]string{fmt.Sprintf("next(%d)", i)}, 12), "return(5)", "throw(new RangeError('stop'))")...))
	}
	return text + "return [log, list, box, later.map(f => f())];"
}

var objectExpressions = []string{
	"<o>[<key>]", "<o>[<key>] = <e>", "delete <o>[<key>]", "<key> in <o>", "Object.keys(<o>)", "{ ...plain, ...heir }[<key>]", "<o> instanceof Shape", "JSON.stringify(<o>)",
	"Object.hasOwn(<o>, <key>)", "Reflect.get(<o>, <key>)", "Reflect.has(<o>, <key>)", "Reflect.ownKeys(shape).map(String)", "Shape.prototype[<key>] = <e>",
	"Object.defineProperty(plain, <key>, { value: <e>, configurable: true, writable: true })[<key>]", "<o>.area?.()", "Shape.prototype.area.call(<o>)",
	"stack.push(<e>)", "stack.map(v => [v]).top", "stack.slice(<e>) instanceof Stack", "[...stack, <e>]", "Array.prototype.concat.call(stack, <e>)",
	"[tag, <e>].indexOf(tag)", "`${[tag, <e>][<e> & 1]}`", "new Map([[tag, <e>]]).get(<key>)", "Symbol.for(String(<e>)).description", "<e> <op> amount", "`${amount}`",
	"util.format('%s|%d|%j', <e>, <e>, <e>, <e>)", "util.inspect([<e>, { n: <e> }])", "util.isDeepStrictEqual(<e>, <e>)", "assert.equal(<e>, <e>)",
	"assert.deepStrictEqual([<e>], [<e>])", "query.parse(query.stringify({ n: <e>, k: [<e>, <e>] }))", "await { then: give => give(<e>) }",
	"(await t.echo({ stack, heir, v: <e> }))", "entries.next()", "new Intl.Locale(['de-AT', 'zh-Hant', 'sr', 'en_US'][<e> & 3]).maximize().baseName",
	"Array.from(new Intl.Segmenter('en', { granularity: ['word', 'grapheme', 'sentence'][<e> & 3] }).segment(`Go. ${<e>}, ${<e>}`), part => part.segment)",
	"String(<e>).localeCompare(<e>, 'en-u-kn')", "new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'UTC' }).formatRange(0, (<e> & 63) * 864e6)",
}

// objects writes a script that works on symbols, prototypes and proxies, and with Node's modules and Intl.
func (g *generator) objects() string {
	g.pure = true
	text := `const util = require("util"), assert = require("assert"), query = require("querystring");
function Shape(n) { this.n = n; }
Shape.prototype.area = function () { return this.n * 2; };
class Stack extends Array { get top() { return this.at(-1); } }
const log = [], tag = Symbol("tag"), plain = { n: 1, [tag]: 2 }, shape = new Shape(3), heir = Object.create(plain), stack = Stack.of(1);
const proxy = new Proxy({ k: 1 }, { get: (target, key) => target[key] ?? (key === "n" ? 4 : undefined) }), entries = new Map([[1, 2]])[Symbol.iterator]();
const amount = { [Symbol.toPrimitive]: hint => (hint === "string" ? "five" : 5) };
`
	for range 12 {
		expression := regexp.MustCompile("<o>|<key>").ReplaceAllStringFunc(g.pick(objectExpressions...), func(kind string) string {
			if kind == "<o>" {
				return g.pick("plain", "shape", "heir", "proxy")
			}
			return g.pick("tag", "'n'", "'k'", "Symbol.for('k')")
		})
		text += g.fill("try { log.push(JSON.stringify("+expression+")); } catch (e) { log.push(e.name); }\n", 2)
	}
	return text + "return log;"
}
