package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/lazy"
)

// A scopeKind is the way in which an argument says where a call acts. The other arguments are its content,
// which a proposed rule leaves free.
type scopeKind int

const (
	scopeNone scopeKind = iota
	scopePath
	scopeURL
	scopeAddress
	scopeExact
)

var (
	contentName = lazy.Regexp(`(?i)(content|text|body|message|description|title|subject|comment|note)s?$`)
	pathName    = lazy.Regexp(`(?i)(path|file|filename|dir|directory|folder|cwd)s?$|^(source|destination|src|dest|dst)$`)
	addressName = lazy.Regexp(`(?i)^(to|cc|bcc)$|(email|recipient|attendee)s?$`)
	// exactName matches what names a place, and what is itself a program.
	exactName = lazy.Regexp(`(?i)^(owner|org|organization|repo|repository|branch|project|workspace|team|channel|chat|calendar|` +
		`database|db|table|collection|bucket|namespace|cluster|account|host|method|action|operation)(_?(id|name))?$|` +
		`^(command|cmd|args|argv|script|code|function|sql|query|statement|url|uri)$`)
	absolutePath = lazy.Regexp(`^(/|~/|\\\\|[A-Za-z]:[\\/])[^\n]*$`)
	webURL       = lazy.Regexp(`^(?i)https?://\S+$`)
	plainName    = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func scopeOf(name string, value json.RawMessage) scopeKind {
	var text string
	isText := json.Unmarshal(value, &text) == nil
	switch {
	case addressName().MatchString(name):
		return scopeAddress
	case isText && webURL().MatchString(text) && !contentName().MatchString(name):
		return scopeURL
	case exactName().MatchString(name):
		return scopeExact
	case pathName().MatchString(name), absolutePath().MatchString(text) && !contentName().MatchString(name):
		return scopePath
	}
	return scopeNone
}

// A scopeGroup is calls to one tool that have the same arguments of scope. It gets one rule.
type scopeGroup struct {
	calls []askedCall
	kinds map[string]scopeKind
	// values holds the distinct values of each argument of scope, and names every argument.
	values map[string][]json.RawMessage
	names  map[string]bool
}

// groupByScope leaves out a call whose scope is not known yet.
func groupByScope(calls []askedCall) (groups []*scopeGroup) {
	seen := map[string]bool{}
	for _, call := range calls {
		var args map[string]json.RawMessage
		if len(call.args) > 0 && json.Unmarshal(call.args, &args) != nil {
			continue
		}
		kinds := map[string]scopeKind{}
		for name, value := range args {
			if kind := scopeOf(name, value); kind != scopeNone {
				kinds[name] = kind
			}
		}
		if slices.ContainsFunc(call.unknown, func(pointer string) bool { return kinds[jsontree.PointerKeys(pointer + "/")[0]] != scopeNone }) {
			continue
		}
		i := slices.IndexFunc(groups, func(g *scopeGroup) bool { return g.calls[0].tool == call.tool && maps.Equal(g.kinds, kinds) })
		if i < 0 {
			i, groups = len(groups), append(groups, &scopeGroup{kinds: kinds, values: map[string][]json.RawMessage{}, names: map[string]bool{}})
		}
		g := groups[i]
		g.calls = append(g.calls, call)
		for name, value := range args {
			g.names[name] = true
			if key := fmt.Sprintf("%d %q %s", i, name, value); kinds[name] != scopeNone && !seen[key] {
				seen[key], g.values[name] = true, append(g.values[name], value)
			}
		}
	}
	return groups
}

// condition gives a rule's "when". With exact, it lists the values and does not generalise.
func (g *scopeGroup) condition(exact bool) string {
	var tests []string
	for _, name := range slices.Sorted(maps.Keys(g.kinds)) {
		argument := "args." + name
		if !plainName().MatchString(name) {
			argument = "args[" + quoteText(name) + "]"
		}
		var texts, literals []string
		for _, value := range g.values[name] {
			var text string
			if literal := string(value); literal[0] == '"' && json.Unmarshal(value, &text) == nil {
				texts, literals = append(texts, text), append(literals, quoteText(text))
			} else if literal == "null" {
				literals = append(literals, "nil")
			} else {
				literals = append(literals, literal) // JSON is valid in a condition
			}
		}
		test := oneOf(argument, literals)
		switch kind := g.kinds[name]; {
		case exact || len(texts) < len(literals):
		case kind == scopePath && sharedFolder(texts) != "":
			test = fmt.Sprintf("within(%s, %s)", argument, quoteText(sharedFolder(texts)))
		case kind == scopeURL:
			test = oneOf("host("+argument+")", distinct(texts, hostIn))
		case kind == scopeAddress && len(texts) > 3 && len(distinct(texts, domainIn)) == 1:
			test = fmt.Sprintf("all(domains(%s), %s)", argument, oneOf("#", distinct(texts, domainIn)))
		}
		tests = append(tests, test)
	}
	if slices.Contains(slices.Collect(maps.Values(g.kinds)), scopeAddress) { // or a "bcc" could be added
		tests = append(tests, fmt.Sprintf("all(keys(args), %s)", oneOf("#", distinct(slices.Collect(maps.Keys(g.names)), strings.Clone))))
	}
	return strings.Join(tests, " && ")
}

func hostIn(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return strings.ToLower(parsed.Hostname())
	}
	return ""
}

func domainIn(address string) string {
	return strings.ToLower(strings.TrimRight(address[strings.LastIndex(address, "@")+1:], "> "))
}

// distinct gives the sorted literals of what pick makes of the texts.
func distinct(texts []string, pick func(string) string) []string {
	return lists.Union(lists.Map(texts, func(text string) string { return quoteText(pick(text)) }))
}

func oneOf(operand string, literals []string) string {
	if len(literals) == 1 {
		return operand + " == " + literals[0]
	}
	return operand + " in [" + strings.Join(literals, ", ") + "]"
}

// sharedFolder gives the deepest folder that holds all the paths. It is empty if there is none, or if that
// is too much to hand over: a root, or the home folder or one above it.
func sharedFolder(paths []string) string {
	parent := func(path string) string { return path[:max(strings.LastIndexAny(path, `/\`), 0)] }
	folder := parent(strings.TrimRight(paths[0], `/\`))
	for _, path := range paths {
		for folder != "" && !strings.HasPrefix(path, folder+"/") && !strings.HasPrefix(path, folder+`\`) {
			folder = parent(folder)
		}
		if slices.Contains(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
			return ""
		}
	}
	home, _ := os.UserHomeDir()
	if strings.Trim(folder, `/\.~`) == "" || strings.HasSuffix(folder, ":") || strings.HasPrefix(filepath.ToSlash(home)+"/", filepath.ToSlash(filepath.Clean(folder))+"/") {
		return ""
	}
	return folder
}

// quoteText writes text as a condition's string, in single quotes so that it reads well inside JSON.
func quoteText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\'' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return "'" + out.String() + "'"
}
