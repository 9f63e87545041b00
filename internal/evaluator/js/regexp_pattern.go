package js

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2"

	"github.com/callplan/callplan/internal/evaluator/js/pattern"
)

// A Pattern is a valid regular expression. It never changes, so realms may share it.
type Pattern struct {
	source, flags                    string
	global, sticky, unicode, indices bool
	pattern.Translation
	// groupShape holds the names of the named groups. It is nil if there are none.
	groupShape *Shape
	// program is compiled at the first match.
	program func() (*regexp2.Regexp, error)
}

const (
	regExpFlags = "dgimsuy"
	// maxPatternSize keeps regexp2's compiler, which cannot be interrupted, quick.
	maxPatternSize = 50_000
	// maxCachedPattern is the longest source whose pattern is kept for all realms.
	maxCachedPattern = 1000
	// patternCacheSize is how many patterns are kept. The cache is emptied when it is full.
	patternCacheSize = 512
	// maxBacktracking is how many slots, of eight bytes, one match may push.
	maxBacktracking = 8 << 20
)

// patterns is the cache of all realms, by source and flags.
var (
	patterns      = map[[2]string]*Pattern{}
	patternsMutex sync.RWMutex
)

// CompileRegExp checks a regular expression. Its error reads as Node's SyntaxError does, or names
// what is not supported.
func CompileRegExp(source, flags string) (*Pattern, error) {
	if len(source) > maxCachedPattern {
		return compileRegExp(source, flags)
	}
	patternsMutex.RLock()
	p := patterns[[2]string{source, flags}]
	patternsMutex.RUnlock()
	if p != nil {
		return p, nil
	}
	// The cache must not keep alive a larger text that these were cut from.
	source, flags = strings.Clone(source), strings.Clone(flags)
	p, err := compileRegExp(source, flags)
	if err != nil {
		return nil, err
	}
	patternsMutex.Lock()
	defer patternsMutex.Unlock()
	if len(patterns) >= patternCacheSize {
		clear(patterns)
	}
	patterns[[2]string{source, flags}] = p
	return p, nil
}

func compileRegExp(source, given string) (*Pattern, error) {
	flags, err := sortFlags(given)
	if err != nil {
		return nil, err
	}
	if len(source) > maxPatternSize {
		return nil, pattern.Unsupported(fmt.Sprintf("a regular expression may have %d bytes at most; look words up in a Set instead", maxPatternSize))
	}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	p := &Pattern{source: source, flags: flags, global: has("g"), sticky: has("y"), unicode: has("u"), indices: has("d")}
	p.Translation, err = pattern.Translate(sourceChars(source, p.unicode),
		pattern.Options{Unicode: p.unicode, IgnoreCase: has("i"), Multiline: has("m"), DotAll: has("s")})
	if unsupported, ok := errors.AsType[pattern.Unsupported](err); ok {
		return nil, unsupported
	}
	p.program = sync.OnceValues(p.compile)
	if p.HasProperty {
		if _, failed := p.program(); failed != nil {
			err = regExpFault("Invalid property name")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: /%s/%s: %w", regExpFault("Invalid regular expression"), source, flags, err)
	}
	if p.groupShape = shapeOfNames(p.Names); p.groupShape != nil {
		p.groupShape.cached = len(source) <= maxCachedPattern
	}
	return p, nil
}

// sourceChars gives code points under the u flag, and UTF-16 units otherwise.
func sourceChars(source string, unicode bool) []rune {
	chars := decodeSubject(source, unicode).chars
	for i := 0; i < len(chars) && !unicode; i++ {
		chars[i] = pattern.Unit(chars[i])
	}
	return chars
}

// A regExpFault is a SyntaxError's message in V8's words.
type regExpFault string

func (e regExpFault) Error() string { return string(e) }

func sortFlags(given string) (string, error) {
	var flags []byte
	for _, flag := range []byte(regExpFlags) {
		if strings.IndexByte(given, flag) >= 0 {
			flags = append(flags, flag)
		}
	}
	switch {
	case len(flags) == len(given):
		return string(flags), nil
	case len(flags)+1 == len(given) && strings.Contains(given, "v") && !strings.Contains(given, "u"):
		return "", pattern.Unsupported("the v flag of regular expressions is not supported; use the u flag, and write out any class that has --, && or a nested class; with the i flag too, write [^\\p{…}] for \\P{…}")
	}
	return "", regExpFault("Invalid flags supplied to RegExp constructor '" + given + "'")
}

func shapeOfNames(names []string) *Shape {
	keys := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(keys) == 0 {
		return nil
	}
	return NewShape(keys)
}

func (p *Pattern) compile() (*regexp2.Regexp, error) {
	options := regexp2.ECMAScript
	if p.unicode {
		options |= regexp2.Unicode
	}
	if strings.Contains(p.flags, "i") {
		options |= regexp2.IgnoreCase
	}
	expression := p.Expression
	if p.sticky {
		// regexp2 cannot be told to stay put. This always matches where it starts, and one more
		// group tells that the pattern did not.
		expression = "(?:" + expression + ")|()"
	}
	return regexp2.Compile(expression, options, regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
}

// escapedSource is the source property: text that can stand between slashes.
func (p *Pattern) escapedSource() string {
	if p.source == "" {
		return "(?:)"
	}
	var text []byte
	inClass, escaped := false, false
	for rest := p.source; rest != ""; {
		c, size := DecodeRune(rest)
		spelling, special := lineEndEscapes[c]
		if !special {
			spelling, special = rest[:size], c == '/' && !inClass
		}
		if special && !escaped {
			text = append(text, '\\')
		}
		text, rest = append(text, spelling...), rest[size:]
		if !escaped && (c == '[' || c == ']') {
			inClass = c == '['
		}
		escaped = c == '\\' && !escaped
	}
	return Seal(text)
}

var lineEndEscapes = map[rune]string{'\n': "n", '\r': "r", 0x2028: "u2028", 0x2029: "u2029"}
