package lang

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/callplan/callplan/internal/compiler/source"
	"github.com/callplan/callplan/internal/text/phrase"
)

//go:embed library.js
var libraryText string

// library gives the value of each constant in library.js, which says how they are named.
var library = sync.OnceValue(func() map[string]ast.Expression {
	values := map[string]ast.Expression{}
	read := func(text string, rename func(string) string) {
		parsed, _ := source.ParseDeclarations(text, 0)
		for _, s := range parsed.Body {
			b := s.(*ast.LexicalDeclaration).List[0]
			values[rename(b.Target.(*ast.Identifier).Name.String())] = b.Initializer
		}
	}
	read(libraryText, func(name string) string { return name })
	read(strings.NewReplacer("/*async*/", "async", "/*await*/", "await").Replace(libraryText), func(name string) string {
		return "async" + strings.ToUpper(name[:1]) + name[1:]
	})
	return values
})

// libraryGlobals is spelled out, so that a name that is none of them does not have the library read.
var libraryGlobals = []string{"AbortController", "Blob", "clearInterval", "setImmediate", "setInterval"}

func (r *resolver) libraryGlobal(at file.Idx, name string) *node {
	if name == "setInterval" {
		r.atLast(func() {
			if r.constants["global$clearInterval"] == nil {
				r.refuse(at, codeUnsupported, "stop it with clearInterval, or write a loop that waits with "+useSleep, "nothing stops this interval")
			}
		})
	}
	return r.linked(at, "global$"+name)
}

// checkLibraryCall refuses the arguments that one of the library's functions would pass over, such as options.
func (r *resolver) checkLibraryCall(callee *node, args []*node) {
	b := callee.binding
	if r.site != 0 || !b.linked || b.value.kind != kindFunction || b.value.function.rest != nil {
		return
	}
	if most := len(b.value.function.params); len(args) > most {
		r.afterwards = append(r.afterwards, func() {
			if !r.passesReceiver(b, args) {
				r.refuse(callee.at, codeUnsupported, "leave the others out", "this function takes only %s here", phrase.Count(most, "argument"))
			}
		})
	}
}

// clearIntervals lets the clearTimeout that callee is stop an interval too, if the script has one.
func (r *resolver) clearIntervals(callee *node) {
	r.afterwards = append(r.afterwards, func() {
		if r.constants["global$setInterval"] != nil {
			*callee = *r.linked(callee.at, "global$clearInterval")
		}
	})
}

// libraryMembers lists the members that the library adds to a global or a module.
func libraryMembers(owner string) (keys []string) {
	for _, name := range slices.Sorted(maps.Keys(library())) {
		if key, ok := strings.CutPrefix(name, owner+"$"); ok && !strings.Contains(key, "$") {
			keys = append(keys, key)
		}
	}
	return keys
}

// linked gives a use of the library's constant of that name, which the plan then declares at its start.
func (r *resolver) linked(at file.Idx, name string) *node {
	if r.isExpression {
		return r.foreign(at, library()[name])
	}
	if r.constants[name] == nil {
		defer r.goBackTo(r.top)()
		if r.constants == nil {
			r.constants = map[string]*binding{}
		}
		b := r.add(r.top, "")
		r.constants[name], b.constant, b.circular, b.linked = b, true, true, true
		declare := r.declaration(at, b, r.foreign(at, library()[name]))
		r.prelude = append(r.prelude, declare)
	}
	return r.use(at, r.constants[name])
}

// applied gives a call of a copy of the library's function. The analyses merge all calls of one
// function, so a copy keeps the values of this place apart from those of others.
func (r *resolver) applied(at file.Idx, name string, args ...*node) *node {
	return r.branch(kindCall, at, "", append([]*node{r.foreign(at, library()[name])}, args...)...)
}

// foreign resolves code that is not the script's, and sees none of its names. All of it is placed at at.
func (r *resolver) foreign(at file.Idx, e ast.Expression) *node {
	defer func(outer surroundings, site file.Idx) { r.surroundings, r.site = outer, site }(r.surroundings, r.site)
	if r.site == 0 {
		r.site = at
	}
	r.surroundings = surroundings{sealed: r.scope}
	n := r.expression(e)
	n.contains(func(n *node) bool {
		if n != absent {
			n.at = r.site
		}
		return false
	})
	return n
}
