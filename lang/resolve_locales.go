package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
)

// checkLocale refuses, once all variables are known, a call of callee that needs a locale or an
// option that is not supported. A locale that comes from data is left to the run.
func (r *resolver) checkLocale(callee *node, args []*node) {
	if callee.kind != kindMember {
		return
	}
	if position, ok := js.LocaleArgument(callee.text); ok {
		r.checkLocaleAt(callee, callee.text, args, position)
	} else if callee.text == "formatRange" {
		r.checkRange(callee)
	}
}

// checkRange checks the arguments with which the receiver of formatRange was made, if the script shows them.
func (r *resolver) checkRange(callee *node) {
	r.afterwards = append(r.afterwards, func() {
		made := callee.kids[0].seenThrough()
		if (made.is(kindForm, "new") || made.kind == kindCall) && made.kids[0].kind == kindMember && made.kids[0].kids[0].isGlobal("Intl") {
			r.checkLocaleAt(callee, made.kids[0].text+".formatRange", made.kids[1:], 0)
		}
	})
}

// checkLocaleAt is [resolver.checkLocale] for the check of that name, and the locale at that position among args.
func (r *resolver) checkLocaleAt(callee *node, name string, args []*node, position int) {
	argument := func(i int) *node {
		if i < len(args) {
			return args[i]
		}
		return absent
	}
	r.afterwards = append(r.afterwards, func() {
		if r.ownMethods[callee.text] {
			return
		}
		locales, known := possibleValues(argument(position))
		if !known {
			locales, r.dataLocales = branchesOf(argument(position)), append(r.dataLocales, r.script.Line(callee.at))
		}
		choices, _ := possibleValues(argument(position + 1))
		for _, locale := range locales {
			for _, options := range append(choices, nil)[:max(len(choices), 1)] {
				if err := js.CheckLocaleCall(name, valueOf(locale), optionsOf(options)); err != nil {
					r.refuse(callee.at, codeLocale, `build the text yourself if it must be exact, since another locale or option gives other results`, "%v", err)
					return
				}
			}
		}
	})
}

// branchesOf lists what n chooses among, so that a literal is checked even if it stands beside data.
func branchesOf(n *node) []*node {
	switch n = n.seenThrough(); n.kind {
	case kindConditional:
		return n.kids[1:]
	case kindLogical:
		return n.kids
	}
	return []*node{n}
}

// valueOf gives the value of a literal, or js.Unknown. A list of locales counts as its first.
func valueOf(n *node) js.Value {
	if values, known := possibleValues(n); known && len(values) == 1 {
		n = values[0]
	}
	switch {
	case n.kind == kindText:
		return n.text
	case n.kind == kindArray && len(n.kids) > 0 && n.kids[0].kind == kindText:
		return n.kids[0].text
	case n.kind == kindArray && len(n.kids) == 0 || n.is(kindLiteral, "undefined"):
		return js.Undefined
	case n.kind != kindLiteral:
		return js.Unknown
	case n.text == "nil":
		return nil
	case n.text == "true" || n.text == "false":
		return n.text == "true"
	}
	return js.ParseNumber(n.text)
}

// optionsOf gives the options of an object literal, or nil for anything else.
func optionsOf(n *node) map[string]js.Value {
	if n == nil || n.kind != kindObject {
		return nil
	}
	options := map[string]js.Value{}
	for pair := range slices.Chunk(n.kids, 2) {
		if pair[0].kind == kindText {
			options[pair[0].text] = valueOf(pair[1])
		} else {
			options["..."] = js.Unknown
		}
	}
	return options
}
