package tool

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/lists"
)

// keywords cannot be variables, and globals already mean something in a script.
const (
	keywords = ` arguments async await break case catch class const continue debugger default delete do
 else enum eval export extends false finally for function if implements import in instanceof interface
 let new null package private protected public return static super switch this throw true try typeof
 var void while with yield `
	globals = ` AbortController AggregateError Array ArrayBuffer Atomics BigInt Boolean Buffer DataView
 Date Error EvalError Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl
 Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set
 String Symbol SyntaxError TextDecoder TextEncoder TypeError URIError URL URLSearchParams Uint16Array
 Uint32Array Uint8Array WeakMap WeakRef WeakSet atob btoa clearInterval clearTimeout console crypto
 decodeURI decodeURIComponent encodeURI encodeURIComponent escape globalThis input isFinite isNaN note
 parseFloat parseInt performance progress queueMicrotask require setInterval setTimeout structuredClone
 tools undefined unescape waitForEvent `
)

func listed(list, word string) bool {
	return strings.Contains(list, " "+word+" ") || strings.Contains(list, " "+word+"\n")
}

func startsIdentifier(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }

func continuesIdentifier(r rune) bool {
	return startsIdentifier(r) || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if !continuesIdentifier(r) || i == 0 && !startsIdentifier(r) {
			return false
		}
	}
	return name != ""
}

// cleanMember makes a name fit to follow a dot: "find-page" gives "find_page".
func cleanMember(name string) string {
	if isIdentifier(name) {
		return name
	}
	cleaned := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !continuesIdentifier(r) }), "_")
	if !isIdentifier(cleaned) {
		return "_" + cleaned
	}
	return cleaned
}

// cleanGlobal makes a name fit to stand alone: "Math" gives "Math_".
func cleanGlobal(name string) string {
	cleaned := cleanMember(name)
	if listed(keywords, cleaned) || listed(globals, cleaned) {
		return cleaned + "_"
	}
	return cleaned
}

// namespaces gives each name a distinct identifier that does not depend on their order. A name
// that needs no cleaning keeps itself. Others that would collide get a suffix from their own text.
func namespaces(names []string) map[string]string {
	claims := map[string]int{}
	for _, name := range names {
		claims[cleanGlobal(name)]++
	}
	result := make(map[string]string, len(names))
	for _, name := range slices.Sorted(slices.Values(names)) {
		cleaned := cleanGlobal(name)
		if cleaned != name && claims[cleaned] > 1 {
			sum := sha256.Sum256([]byte(name))
			cleaned = strings.TrimSuffix(cleaned, "_") + "_" + hex.EncodeToString(sum[:2])
			for claims[cleaned] > 0 {
				cleaned += "_"
			}
			claims[cleaned]++
		}
		result[name] = cleaned
	}
	return result
}

// memberAliases gives the cleaned spellings of the part of a name after its server.
func memberAliases(member string) []string {
	parts := strings.Split(member, ".")
	if parts[len(parts)-1] == "*" {
		return nil
	}
	aliases := []string{cleanMember(member), strings.Join(lists.Map(parts, cleanMember), ".")}
	if isIdentifier(member) && listed(keywords, member) {
		aliases = append(aliases, member+"_")
	}
	return slices.DeleteFunc(slices.Compact(aliases), func(alias string) bool { return alias == member })
}
