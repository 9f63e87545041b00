package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// discoveryNames are what a model calls when it looks for the tools from inside a script.
var discoveryNames = []string{"search", "describe", "help", "list", "listtools", "searchtools", "gettools", "describetool", "calltool"}

// toolboxNames are what other hosts call the object that holds the tools.
var toolboxNames = []string{"functions", "tool", "mcp", "api", "defaultapi", "client", "codemode", "ctx", "this"}

// printingNames are what a model calls to print, as other hosts have taught it.
var printingNames = []string{"text", "print", "println", "echo", "log", "output", "display", "emit", "image"}

// explain improves the hints of a refused source where it guesses at the tools: it searches them, calls
// one as another host would name it, or calls a script tool that could not be mounted.
func (r *Registry) explain(source string, err error) error {
	problems, _ := errors.AsType[plan.Problems](err)
	lines := strings.Split(source, "\n")
	for i, p := range problems {
		if p.Line < 1 || p.Line > len(lines) || !slices.Contains([]string{"unknown-name", "unknown-tool"}, p.Code) {
			continue
		}
		path, called := pathAt(lines[p.Line-1], p.Column)
		if hint := r.hintFor(path); called && hint != "" {
			problems[i].Hint = hint
		}
	}
	return err
}

// pathAt gives the dotted name that starts at a column, without "tools.", and whether it is called.
func pathAt(line string, column int) (path string, called bool) {
	runes := []rune(line)
	text := string(runes[min(max(column-1, 0), len(runes)):])
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$.", r) })
	return strings.TrimPrefix(strings.TrimSuffix(text, rest), "tools."), strings.HasPrefix(rest, "(")
}

func (r *Registry) hintFor(path string) string {
	whole, last := suggest.Fold(path), suggest.Fold(path[strings.LastIndexByte(path, '.')+1:])
	for _, unusable := range r.Unusable {
		if script, ok := errors.AsType[*scriptError](unusable); ok && suggest.Fold(script.name) == whole {
			cause, _, _ := strings.Cut(script.err.Error(), "\n")
			return fmt.Sprintf("the script tool %s cannot be used: %s", script.name, cause)
		}
	}
	if slices.Contains(printingNames, path) {
		return "to show a value, call console.log(value), or return it at the end of the script"
	}
	// The set's own hint is the better one for a server that it knows.
	if root, _, _ := strings.Cut(path, "."); r.Tools.Len() == 0 || last == "" || r.Tools.IsNamespace(root) {
		return ""
	}
	var qualified, bare []string
	for _, t := range r.Tools.All() {
		if strings.HasSuffix(whole, suggest.Fold(t.Name)) {
			qualified = append(qualified, r.Tools.ScriptName(t.Name))
		} else if last == suggest.Fold(strings.TrimPrefix(t.Name, t.Server+".")) {
			bare = append(bare, r.Tools.ScriptName(t.Name))
		}
	}
	if meant := append(qualified, bare...); len(meant) > 0 {
		names := strings.Join(meant[:min(len(meant), 3)], " or ")
		// Any other name before the dot may be that of another server, with other data.
		if root, _, dotted := strings.Cut(path, "."); qualified == nil && dotted && !slices.Contains(toolboxNames, suggest.Fold(root)) {
			return suggest.Similar(names)
		}
		return "did you mean " + names + "?"
	}
	if slices.Contains(discoveryNames, last) {
		return "a script calls each tool by its name; " + r.listing()
	}
	return ""
}

// listing names a few tools.
func (r *Registry) listing() string {
	const most = 5
	all := lists.Map(r.Tools.All(), func(t tool.Tool) string { return r.Tools.ScriptName(t.Name) })
	if len(all) <= most {
		return "there are " + strings.Join(all, ", ")
	}
	return "there are " + phrase.Few(all, most) + ", which search finds from outside a script"
}
