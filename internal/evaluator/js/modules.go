package js

import (
	"strings"
	"time"
)

// A plan names one of Node's modules as a global: node$path is what require("node:path") gives.
const modulePrefix = "node$"

// Modules says, for a hint, which modules there are.
const Modules = "node:crypto, path, util, assert, events, querystring, timers, buffer, url, os and perf_hooks"

// ModuleGlobal gives the name of the global that stands for a module, and reports whether there is one.
func ModuleGlobal(specifier string) (string, bool) {
	specifier = strings.TrimPrefix(specifier, "node:")
	if specifier == "path/posix" {
		specifier = "path"
	}
	global := modulePrefix + strings.ReplaceAll(specifier, "/", "$")
	return global, globals[global] != nil && !strings.Contains(specifier, "$")
}

// ModuleName gives the module that a global stands for, such as "node:path", or "".
func ModuleName(global string) string {
	if name, ok := strings.CutPrefix(global, modulePrefix); ok {
		return "node:" + strings.ReplaceAll(name, "$", "/")
	}
	return ""
}

// completedModules have members that only the compiler's library holds.
var completedModules = []string{"node$assert", "node$assert$strict", "node$buffer", "node$querystring", "node$timers$promises", "node$url", "node$util"}

// GlobalName gives the name under which v is a global, or "".
func GlobalName(v Value) string {
	for name, global := range globals {
		if global == v {
			return name
		}
	}
	return ""
}

// newPartial gives a namespace that has only some of the members that it has in Node. Reading any
// other stops the run.
func newPartial(name string) *Object {
	o := newStatics()
	o.traits = &traits{partial: name}
	return o
}

func newModule(name string) *Object {
	o := newPartial(ModuleName(modulePrefix + name))
	globals[modulePrefix+name] = o
	return o
}

// missingMember is for a key that a partial namespace does not have as its own.
func (r *Realm) missingMember(o *Object, key string) (Value, bool) {
	name := o.traits.partial
	if prototypeOwner(o) == globals["Object"] {
		return nil, false // It has all its members.
	}
	if IsModuleItself(name, key) {
		return o, true
	}
	if ObjectKind.Methods[key] == nil && key != "constructor" && key != "toJSON" && key != "then" && !isSymbolKey(key) {
		panic(r.Unsupported("%s has no member %s here", name, r.Brief(key)))
	}
	return nil, false
}

// IsModuleItself reports whether the module of that name has itself under key.
func IsModuleItself(module, key string) bool {
	return key == "default" && strings.HasPrefix(module, "node:") || key == "posix" && module == "node:path"
}

// alias adds a member that is a built-in under another name too.
func (o *Object) alias(name string, v Value) {
	o.shape.add(name)
	o.values = append(o.values, v)
}

// export adds globals to a module.
func (o *Object) export(names ...string) {
	for _, name := range names {
		o.alias(name, globals[name])
	}
}

var bufferModule, urlModule = newModule("buffer"), newModule("url")

func init() {
	globalNamespace("performance").static("now", givesNumber.reading(ReadsClock), func(r *Realm, _ Args) Value {
		return Number(float64(r.Now.Sub(r.Began)) / float64(time.Millisecond))
	})
	newModule("perf_hooks").export("performance")
	newModule("os").constant("EOL", "\n")
	// The compiler has the members of these in its library.
	newModule("events")
	newModule("querystring")
	newModule("timers$promises")
}
