package config

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

// ServersIn gives a [MountOptions.Only] for a script or a plan: it picks each server that the text
// may name, and those that its saved scripts and their undo declarations call.
// It may pick too many.
func (c *Config) ServersIn(text string) func(server string) bool {
	text, names := c.withScripts(text), c.namespaces()
	if reachesAnyServer(text) {
		return func(string) bool { return true }
	}
	mentions := func(text, server string) bool {
		// An escape can spell any name, and a name with a dot may be mounted under another.
		return hasWord(text, server) || hasWord(text, names.Namespace(server)) ||
			strings.Contains(text, `\u00`) || strings.Contains(text, `\u`) && !isVariableName(server) ||
			strings.ContainsAny(server, `.$"'\`)
	}
	var undoing []string
	for _, o := range c.overrides {
		named := func(s mcp.Server) bool { return mentions(text, s.Name) && mentions(o.key, s.Name) }
		if strings.Contains(o.key, "*") || slices.ContainsFunc(c.Servers, named) {
			undoing = slices.Concat(undoing, o.undoCalls(), o.previewCalls())
		}
	}
	text += " " + strings.Join(undoing, " ")
	return func(server string) bool { return mentions(text, server) }
}

// The uses of the word "tools" that name their server or are prose, and then any other.
var toolsPatterns = sync.OnceValues(func() (named, other *regexp.Regexp) {
	named = regexp.MustCompile(`\{[\w$\s,:{}]*\}\s*=\s*tools\b|[\w$.\-/"']tools\b|\btools(?:\s*[?!]?\.\s*[\w$]+|\s*\[\s*["'][^"']*["']\s*\]|\.\s|[ \t]+[A-Za-z]+)`)
	return named, regexp.MustCompile(`\btools\b`)
})

// reachesAnyServer reports whether a script may list the servers, or let data choose one.
func reachesAnyServer(text string) bool {
	named, other := toolsPatterns()
	text = strings.NewReplacer("...", "…", "tools as ", "tools)", "tools.hasOwnProperty", "tools)").Replace(text)
	return other.MatchString(named.ReplaceAllString(text, " "))
}

// namespaces gives a set in which every server is down, for what can be told before any has started.
func (c *Config) namespaces() *tool.Set {
	roots := map[string]string{}
	for _, s := range c.Servers {
		roots[s.Name] = ""
	}
	return (*tool.Set)(nil).WithOutages(roots)
}

// hasWord reports whether word stands in text other than as part of a longer name.
func hasWord(text, word string) bool {
	for at := 0; word != ""; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return false
		}
		at += i
		end := at + len(word)
		if (at == 0 || !isNameCharacter(rune(text[at-1]))) && (end == len(text) || !isNameCharacter(rune(text[end]))) {
			return true
		}
	}
	return true
}

// withScripts adds to a text the sources of the saved scripts that it may call, at any depth.
func (c *Config) withScripts(text string) string {
	for _, script := range slices.Backward(c.Scripts) {
		if mayCall(text, script) {
			text += "\n" + script.Source
		}
	}
	return text
}
