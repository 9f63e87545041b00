package lang

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/suggest"
)

// A module is a global of the plan, such as node$path. A constant that holds one, or a member of
// one, is spelled out wherever it is used, so that every pass sees which built-in is meant.

func (n *node) isModule() bool { return n.builtin && js.ModuleName(n.text) != "" }

// load resolves e if it is a require or an import, and otherwise gives nil.
func (r *resolver) load(e ast.Expression) (module *node, promised bool) {
	call, ok := e.(*ast.CallExpression)
	if !ok {
		return nil, false
	}
	id, ok := call.Callee.(*ast.Identifier)
	if !ok || id.Name != "require" && id.Name != source.StaticImport && id.Name != source.DynamicImport || r.lookup(id.Name.String()) != nil {
		return nil, false
	}
	var specifier *node
	if len(call.ArgumentList) == 1 {
		specifier = r.expression(call.ArgumentList[0])
	}
	if specifier == nil || specifier.kind != kindText {
		return r.refuse(id.Idx, codeImport, `write the name in quotes, as in require("node:path")`, "a module cannot be chosen by data"), false
	}
	global, exists := js.ModuleGlobal(specifier.text)
	if !exists {
		return r.refuse(id.Idx, codeImport, "remove it; "+source.ImportHint, "a script cannot load %.60q", specifier.text), false
	}
	if global == "node$events" { // The module is that class.
		return r.linked(id.Idx, "node$events$EventEmitter"), id.Name == source.DynamicImport
	}
	return r.outside(id.Idx, global, true), id.Name == source.DynamicImport
}

// callOrLoad resolves a call.
func (r *resolver) callOrLoad(e *ast.CallExpression) *node {
	switch module, promised := r.load(e); {
	case module == nil:
		return r.access(e)
	case promised:
		return methodCall(r.outside(module.at, "Promise", true), "resolve", module)
	default:
		return module
	}
}

// awaited resolves what follows an await. The promise of an import is the module itself there.
func (r *resolver) awaited(e ast.Expression) *node {
	if module, _ := r.load(e); module != nil {
		return module
	}
	return r.expression(e)
}

// imported gives a copy of what b holds, if that is for ever a module or a member of one, or nil.
func (r *resolver) imported(at file.Idx, b *binding) *node {
	value := b.value
	if value == nil || !b.constant && b.name != "" {
		return nil
	}
	if value.kind == kindAwait {
		value = value.kids[0]
	}
	switch {
	case value.kind == kindRef && b.name != "" && value.binding.name == "" && value.binding.constant:
		return r.use(at, value.binding) // It is from the library.
	case value.isModule() || value.builtin && value.text == b.name:
		return r.outside(at, value.text, true)
	case value.kind == kindMember && value.kids[0].isModule():
		return r.branch(kindMember, at, value.text, r.outside(at, value.kids[0].text, true))
	}
	return nil
}

// moduleMember gives object[key] if object is a module, and otherwise nil.
func (r *resolver) moduleMember(object, key *node) *node {
	if key.kind != kindText {
		return nil
	}
	if object.kind == kindRef && object.binding.name == "" { // It is being destructured.
		if held := r.imported(object.at, object.binding); held != nil {
			object = held
		}
	}
	if b := object.binding; object.kind == kindRef && (b.value != nil || len(b.given) > 0) {
		// A variable that is no constant holds the module itself, which lacks the library's members.
		held := b.value
		if len(b.given) > 0 {
			held = b.given[len(b.given)-1]
		}
		if held.isModule() && library()[held.text+"$"+key.text] != nil {
			object = held
		}
	}
	if object.isGlobal("crypto") && !hasMember("crypto", key.text) && hasMember("node$crypto", key.text) {
		return r.refuse(key.at, codeImport, `start with const crypto = require("node:crypto")`, "the global crypto has no %s", key.text)
	}
	if object.kind == kindRef && object.binding == r.constants["node$events$EventEmitter"] {
		if key.text == "EventEmitter" || key.text == "default" {
			return object
		} else if key.text != "once" {
			return r.refuse(key.at, codeImport, "write a class that extends EventEmitter, and listen with on", "node:events has no member %q here", key.text)
		}
	}
	if key.text == "custom" && object.is(kindMember, "inspect") && object.kids[0].isModule() {
		return methodCall(r.outside(key.at, "Symbol", true), "for", r.text(key.at, "nodejs.util.inspect.custom"))
	}
	if !object.isModule() {
		return nil
	}
	global, _ := js.Global(object.text)
	member, ok := js.Statics(global).Own(key.text)
	switch module, name := js.ModuleName(object.text), js.GlobalName(member); {
	case js.IsModuleItself(module, key.text):
		return object
	case module == "node:timers" && key.text == "promises":
		return r.outside(key.at, "node$timers$promises", true)
	case !ok && library()[object.text+"$"+key.text] != nil:
		return r.linked(key.at, object.text+"$"+key.text)
	case !ok:
		keys := append(js.Statics(global).Keys(), libraryMembers(object.text)...)
		return r.refuse(key.at, codeImport, suggest.Hint(key.text, keys, "it has "+strings.Join(keys, ", ")), "%s has no member %q here", module, key.text)
	case name != "" && !slices.Contains(r.options.Variables, name):
		return r.outside(key.at, name, true)
	}
	return r.branch(kindMember, key.at, key.text, object)
}

// undeclaredMember resolves globalThis.crypto and the like, and refuses path.join if the module was
// not loaded. It gives nil for any other member.
func (r *resolver) undeclaredMember(e *ast.DotExpression) *node {
	id, ok := e.Left.(*ast.Identifier)
	if !ok || id.Name != "globalThis" && id.Name != "path" || r.lookup(id.Name.String()) != nil || r.named(id) != nil {
		return nil
	}
	switch key := e.Identifier.Name.String(); {
	case id.Name == "path" && hasMember("node$path", key):
		return r.refuse(id.Idx, codeImport, `start with const path = require("node:path")`, `nothing is named "path"`)
	case id.Name == "globalThis" && slices.Contains(scriptGlobals(), key) && !slices.Contains(r.options.Variables, key):
		return r.outside(id.Idx, key, true)
	}
	return nil
}

// typeOfMissing gives what typeof says of a name that is no value.
func typeOfMissing(name string) string {
	switch name {
	case "require", "eval", "Function", "Proxy", "WeakRef", "FinalizationRegistry", "SharedArrayBuffer":
		return "function"
	case "globalThis", "Reflect", "Atomics":
		return "object"
	}
	return "undefined"
}

// scriptGlobals lists the globals that a script can name.
func scriptGlobals() []string {
	return slices.DeleteFunc(js.GlobalNames(), func(name string) bool { return js.ModuleName(name) != "" })
}

func hasMember(global, key string) bool {
	v, _ := js.Global(global)
	_, ok := js.Statics(v).Own(key)
	return ok
}
