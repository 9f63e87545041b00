package lang

import (
	"slices"

	"github.com/callplan/callplan/internal/js"
)

// checkLocale refuses, once all variables are known, a call of callee that needs a locale or an
// option that is not supported. A locale that comes from data is refused too, since the script
// could otherwise stop half way through its writes.
func (r *resolver) checkLocale(callee *node, args []*node) {
	if callee.kind != kindMember {
		return
	}
	position, ok := js.LocaleArgument(callee.text)
	if !ok {
		return
	}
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
		locales, known := possibleValues(argument(position), 0)
		if !known {
			r.refuse(argument(position).at, codeLocale, `write it as a literal, such as "en-US"`, "the locale of %s comes from data, so it cannot be checked before the run", callee.text)
			return
		}
		choices, _ := possibleValues(argument(position+1), 0)
		for _, locale := range locales {
			for _, options := range append(choices, nil)[:max(len(choices), 1)] {
				if err := js.CheckLocaleCall(callee.text, valueOf(locale), optionsOf(options)); err != nil {
					r.refuse(callee.at, codeLocale, `use a locale and options that are supported, or build the text yourself`, "%v", err)
					return
				}
			}
		}
	})
}

// possibleValues lists the literals that n may be, and reports whether it can be nothing else.
func possibleValues(n *node, depth int) (values []*node, known bool) {
	var sources []*node
	switch {
	case depth > 6:
	case n.kind == kindLiteral || n.kind == kindText || n.kind == kindObject || n.kind == kindArray:
		return []*node{n}, true
	case n.kind == kindConditional:
		sources = n.kids[1:]
	case n.kind == kindLogical:
		sources = n.kids
	case n.kind == kindRef && n.binding.known() != nil:
		sources = []*node{n.binding.value}
	case n.kind == kindRef && !n.binding.assigned:
		sources = argumentsFor(n.binding)
	case n.kind == kindMember || n.kind == kindIndex:
		sources = fieldsOf(n, depth)
	}
	for _, source := range sources {
		more, ok := possibleValues(source, depth+1)
		if values = append(values, more...); !ok || len(values) > 32 {
			return nil, false
		}
	}
	return values, sources != nil
}

// argumentsFor lists what the parameter b is given, if its function is only ever called by name.
func argumentsFor(b *binding) (args []*node) {
	f := b.scope.function
	position := slices.Index(f.params, b)
	if position < 0 || f.binding == nil || f.binding.uses != len(f.binding.calls) {
		return nil
	}
	args = []*node{absent}
	for _, call := range f.binding.calls {
		if slices.ContainsFunc(call.kids, (*node).isSpread) {
			return nil
		}
		if position+1 < len(call.kids) {
			args = append(args, call.kids[position+1])
		}
	}
	return args
}

// fieldsOf lists what the member n of an object literal may be.
func fieldsOf(n *node, depth int) []*node {
	objects, known := possibleValues(n.kids[0], depth+1)
	if !known {
		return nil
	}
	fields := []*node{absent}
	for _, object := range objects {
		for i := 0; object.kind == kindObject && i < len(object.kids); i += 2 {
			if key := object.kids[i]; n.kind == kindIndex || key.kind != kindText || key.text == n.text {
				fields = append(fields, object.kids[i+1])
			}
		}
		if object.kind == kindArray {
			fields = append(fields, object.kids...)
		}
	}
	return fields
}

// valueOf gives the value of a literal, or js.Unknown. A list of locales counts as its first.
func valueOf(n *node) js.Value {
	if values, known := possibleValues(n, 0); known && len(values) == 1 {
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
