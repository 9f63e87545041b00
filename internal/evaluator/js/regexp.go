package js

import (
	"errors"
	"strings"

	"github.com/callplan/callplan/internal/evaluator/js/pattern"
)

// A RegExp is a regular expression object. It has no stamp: any step may move lastIndex.
type RegExp struct {
	lockable
	pattern   *Pattern
	lastIndex Value
}

var regExpKind = newKind("RegExp")

// Kind implements [Instance].
func (*RegExp) Kind() *Kind { return regExpKind }

// NewRegExp gives the value of a regular expression literal.
func (r *Realm) NewRegExp(p *Pattern) Value {
	r.Alloc(32)
	return &RegExp{pattern: p, lastIndex: Int(0)}
}

func init() {
	made := instanceOf(regExpKind)
	globalConstructor("RegExp", Traits{Gives: oneOf(theSubject, made), Makes: made}, func(r *Realm, args Args) Value {
		if re, ok := args.At(0).(*RegExp); ok && IsUndefined(args.At(1)) {
			return re
		}
		return constructRegExp(r, args)
	}, constructRegExp)

	method(regExpKind, "exec", gives(oneOf(aMatch, aNull)), func(r *Realm, re *RegExp, args Args) Value { return re.exec(r, r.ToString(args.At(0))) })
	method(regExpKind, "test", givesBoolean, func(r *Realm, re *RegExp, args Args) Value {
		_, m := re.advance(r, r.ToString(args.At(0)))
		return m != nil
	})
	method(regExpKind, "toString", givesString, func(r *Realm, re *RegExp, _ Args) Value {
		r.Alloc(8 * len(re.pattern.source))
		return "/" + re.pattern.escapedSource() + "/" + re.pattern.flags
	})
	getter(regExpKind, "source", func(r *Realm, re *RegExp) Value {
		r.Alloc(8 * len(re.pattern.source))
		return re.pattern.escapedSource()
	})
	getter(regExpKind, "flags", func(_ *Realm, re *RegExp) Value { return re.pattern.flags })
	getter(regExpKind, "lastIndex", func(_ *Realm, re *RegExp) Value { return re.lastIndex })
	setter(regExpKind, "lastIndex", func(_ *Realm, re *RegExp, v Value) { re.lastIndex = v })
	for name, flag := range map[string]string{
		"hasIndices": "d", "global": "g", "ignoreCase": "i", "multiline": "m",
		"dotAll": "s", "unicode": "u", "unicodeSets": "v", "sticky": "y",
	} {
		getter(regExpKind, name, func(_ *Realm, re *RegExp) Value { return strings.Contains(re.pattern.flags, flag) })
	}
}

func constructRegExp(r *Realm, args Args) Value {
	var source, flags string
	if re, ok := args.At(0).(*RegExp); ok {
		source, flags = re.pattern.source, re.pattern.flags
	} else if !IsUndefined(args.At(0)) {
		source = r.ToString(args[0])
	}
	return r.NewRegExp(r.compilePattern(source, r.stringOr(args.At(1), flags)))
}

// compilePattern is [CompileRegExp] for a pattern that a script has put together.
func (r *Realm) compilePattern(source, flags string) *Pattern {
	r.Alloc(patternSize(source))
	p, err := CompileRegExp(source, flags)
	if _, ok := errors.AsType[pattern.Unsupported](err); ok {
		panic(r.Unsupported("%v", err))
	} else if err != nil {
		panic(r.Errorf("SyntaxError", "%v", err))
	}
	return p
}

// patternSize is about what a pattern takes once it has been compiled.
func patternSize(source string) int { return 1024 + 256*min(len(source), maxPatternSize) }

// toRegExp gives v itself, or the regular expression that it spells.
func (r *Realm) toRegExp(v Value, flags string) *RegExp {
	if re, ok := v.(*RegExp); ok {
		return re
	}
	return constructRegExp(r, Args{v, flags}).(*RegExp)
}

func (re *RegExp) exec(r *Realm, text string) Value {
	s, m := re.advance(r, text)
	return r.matchArray(re.pattern, &s, m)
}

// advance finds the next match, or nil, and moves lastIndex as exec does.
func (re *RegExp) advance(r *Realm, text string) (s subject, m spans) {
	p := re.pattern
	from := max(r.ToInteger(re.lastIndex), 0)
	if !p.global && !p.sticky {
		s = r.subject(text, p)
		return s, r.firstMatch(p, &s, 0)
	}
	if s = r.subject(text, p); from <= s.unit(len(s.chars)) {
		m = r.firstMatch(p, &s, s.place(from))
	}
	if re.lastIndex = Int(0); m != nil {
		re.lastIndex = Int(s.unit(m[1]))
	}
	return s, m
}
