package lang

import (
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/js"
)

// The codes of the problems that this package reports itself. spec/problems.md explains each.
const (
	codeDynamicCode   = "dynamic-code"
	codeImport        = "import"
	codeAmbient       = "ambient-io"
	codePrototype     = "prototype"
	codeComputedTool  = "computed-tool"
	codeToolValue     = "tool-value"
	codeUnknownTool   = "unknown-tool"
	codeNeverCalled   = "never-called"
	codeGenerator     = "generator"
	codeThis          = "this"
	codeUnsupported   = "unsupported"
	codeLocale        = "unsupported-locale"
	codeDuplicateName = "duplicate-name"
	codeConstant      = "const-assignment"
	codeOption        = "bad-option"
	codeTooLarge      = "too-large"
	codeSyntax        = "syntax"
	codeInternal      = "internal"
)

// A refusal explains a global that Node or a browser has, and a script here does not.
type refusal struct{ code, hint string }

const (
	hintMoveUp = "move its declaration above this line; to keep a value for a loop's next turn, declare it with let before the loop"
	useTools   = "reach the outside only through a tool: await tools.<server>.<tool>({ … })"
	useSleep   = "await new Promise(resolve => setTimeout(resolve, ms))"
)

// missingGlobal gives the refusal for name, if it is such a global.
func missingGlobal(name string) (refusal, bool) {
	switch name {
	case "require", "module", "exports", "importScripts":
		return refusal{codeImport, "remove it; " + source.ImportHint}, true
	case "createHash", "createHmac", "randomBytes", "randomUUID":
		return refusal{codeImport, "start with const { " + name + ` } = require("node:crypto")`}, true
	case "eval", "Function", "WebAssembly":
		return refusal{codeDynamicCode, "write the code itself, or use JSON.parse for data"}, true
	case "fetch", "XMLHttpRequest", "WebSocket", "fs", "axios", "Deno", "Bun", "document", "window", "navigator",
		"localStorage", "alert", "prompt", "confirm", "__dirname", "__filename":
		return refusal{codeAmbient, useTools}, true
	case "process":
		return refusal{codeAmbient, "there is no environment, and input has only what the run was given; end the script with return outside any function, or with a throw that every catch around it throws again; " + useTools}, true
	case "globalThis", "global", "self":
		return refusal{codeAmbient, "use a variable of your own; a later script in the session can read top-level variables"}, true
	case "Reflect", "Proxy":
		return refusal{codePrototype, "use plain objects and functions, new Proxy(object, handler), or Reflect's " + strings.Join(libraryMembers("Reflect"), ", ")}, true
	case "arguments":
		return refusal{codeUnsupported, "use a rest parameter: (...args) => …"}, true
	case "sleep", "delay":
		return refusal{codeUnsupported, "wait with " + useSleep}, true
	case "AbortSignal":
		return refusal{codeUnsupported, "stop waiting with Promise.race and a setTimeout; the call itself goes on, so never repeat a write after that"}, true
	case "SharedArrayBuffer", "Atomics":
		return refusal{codeUnsupported, "use a Buffer or a Uint8Array"}, true
	}
	return refusal{}, false
}

// checkBuiltin refuses a call of a built-in, or a use of new on one, that would end the run.
func (r *resolver) checkBuiltin(callee *node, args []*node, constructs bool) {
	switch {
	case constructs && (callee.isGlobal("String") || callee.isGlobal("Number") || callee.isGlobal("Boolean")):
		r.refuse(callee.at, codeUnsupported, "write "+callee.text+"(…) without new", "new %s(…) makes a wrapper object, which is not supported", callee.text)
	case callee.isGlobal("structuredClone") && r.extendsCollection:
		r.refuse(callee.at, codeUnsupported, "copy each level yourself, with new Map(…) and spreads", "structuredClone cannot be used in a script that extends Map or Set")
	case callee.isGlobal("Object") && len(args) > 0 && !args[0].is(kindLiteral, "nil"):
		r.refuse(callee.at, codeUnsupported, `to test for an object, write v !== null && typeof v === "object"`, "Object(…) may make a wrapper object, which is not supported")
	case callee.is(kindMember, "decode") && len(args) > 1 && optionsOf(args[1])["stream"] != nil && optionsOf(args[1])["stream"] != false:
		r.refuse(callee.at, codeUnsupported, "join the bytes with Buffer.concat, and decode them once", "decode cannot read a stream")
	case callee.kind != kindMember || !callee.kids[0].builtin || len(args) == 0 || r.site != 0:
	case callee.kids[0].isGlobal("Object"):
		r.checkObjectFunction(callee, append(slices.Clip(args), absent, absent))
	case callee.kids[0].isGlobal("Iterator") && r.mayBeSequence(args[0]):
		r.refuse(callee.at, codeGenerator, "call the method on the generator itself, or spread it into a list", "Iterator.from cannot take a generator or an iterable of the script's own")
	case callee.text == "inspect" && len(args) > 1 && args[1].kind == kindObject:
		options := optionsOf(args[1])
		for _, name := range slices.Sorted(maps.Keys(options)) {
			if v := options[name]; v != false && !slices.Contains(js.InspectOptions, name) || name == "compact" && v == true && options["breakLength"] != js.ParseNumber("Infinity") {
				r.refuse(callee.at, codeUnsupported, "leave it out, or use JSON.stringify", "this value of the option %s of util.inspect is not supported", name)
			}
		}
	}
}

// checkProperty refuses a change to a built-in, or to a property that its instances do not have.
func (r *resolver) checkProperty(place *node) {
	const hint = "keep the value in a variable or a plain object of your own"
	holder := place.kids[0]
	r.afterwards = append(r.afterwards, func() {
		switch object := holder.seenThrough(); {
		case r.samples[object]:
			r.refusePrototype(place.at)
		case object.builtin:
			r.refuse(place.at, codePrototype, hint, "the built-in %s cannot be changed", object.text)
		case !object.is(kindForm, "new"):
		case object.kids[0].isGlobal("Map"):
			r.refuse(place.at, codeUnsupported, "use map.set(key, value) and map.delete(key), or a plain object", "a Map cannot take a property")
		case object.kids[0].isGlobal("Set") || object.kids[0].isGlobal("Date"):
			r.refuse(place.at, codeUnsupported, hint, "a %s cannot take a property", object.kids[0].text)
		}
	})
}
