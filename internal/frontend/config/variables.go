package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/lazy"
)

// variables expands ${…} as the MCP clients do.
type variables struct {
	home string
	// workspace is the project that the file belongs to, or else the working directory.
	workspace string
	inProject bool
	defaults  map[string]string // of VS Code's inputs
	folder    string            // of the file
	// bare means that $NAME is a variable too, as it is for Gemini CLI.
	bare bool
}

func newVariables(path string, root value) *variables {
	v := &variables{defaults: map[string]string{}, folder: filepath.Dir(path)}
	v.bare = filepath.Base(v.folder) == ".gemini"
	v.home, _ = os.UserHomeDir() // a server that needs either fails to start, and says why
	v.workspace, _ = os.Getwd()
	switch dir := filepath.Dir(path); {
	case filepath.Base(path) == ".mcp.json":
		v.workspace, v.inProject = dir, true
	case slices.Contains([]string{".vscode", ".cursor", ".gemini", ".codex", ".zed", ".github", ".opencode"}, filepath.Base(dir)) && filepath.Dir(dir) != v.home:
		v.workspace, v.inProject = filepath.Dir(dir), true
	}
	for _, input := range append(root.get("inputs").elements(), root.get("mcp").get("inputs").elements()...) {
		if fallback := input.get("default"); fallback.kind() == '"' {
			v.defaults[input.get("id").text()] = fallback.text()
		}
	}
	return v
}

// expand replaces each variable in text. Its error names a variable, and never a value. What is
// not a variable's name, such as a shell's ${1}, stays as it is.
func (v *variables) expand(text string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		end := closing(rest)
		if !found || end < 0 {
			return out.String() + text, nil
		}
		replacement, err := v.lookup(rest[:end])
		if err != nil {
			return "", err
		}
		out.WriteString(before + replacement)
		text = rest[end+1:]
	}
}

// closing finds the brace that ends a variable, whose default may hold a few others.
func closing(text string) int {
	open := 1
	for i := 0; i < len(text) && open < 10; i++ {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
}

func (v *variables) lookup(reference string) (string, error) {
	switch reference {
	case "workspaceFolder", "workspaceRoot":
		return v.workspace, nil
	case "workspaceFolderBasename":
		return filepath.Base(v.workspace), nil
	case "userHome":
		return v.home, nil
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	}
	if id, ok := strings.CutPrefix(reference, "input:"); ok {
		return v.input(id)
	}
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	name, explicit := strings.CutPrefix(name, "env:")
	if !explicit && !isVariableName(name) {
		return "${" + reference + "}", nil
	}
	switch text, set := os.LookupEnv(name); {
	case text == "" && hasFallback:
		return v.expand(fallback)
	case !set:
		return "", fmt.Errorf("the variable %s is not set", printable(name))
	default:
		return text, nil
	}
}

// input stands in for a value that VS Code would prompt for.
func (v *variables) input(id string) (string, error) {
	name := strings.ReplaceAll(asClientsWrite(strings.ToUpper(id)), "-", "_")
	if text, ok := os.LookupEnv(name); ok {
		return text, nil
	}
	if text, ok := v.defaults[id]; ok {
		return text, nil
	}
	return "", fmt.Errorf("the input %q needs the variable %s, which is not set", id, name)
}

var (
	bareVariable     = lazy.Regexp(`\$[A-Za-z_]\w*`)
	opencodeVariable = lazy.Regexp(`\{(env|file):([^}]+)\}`)
)

// braced writes each $NAME that is set as ${NAME}. So is one that is the whole text, since that can
// be no part of a password or a shell's command.
func braced(text string) string {
	return bareVariable().ReplaceAllStringFunc(text, func(reference string) string {
		if _, set := os.LookupEnv(reference[1:]); set || reference == text {
			return "${" + reference[1:] + "}"
		}
		return reference
	})
}

// expandOpencode replaces {env:NAME}, which is empty if it is not set, and {file:PATH}.
func (v *variables) expandOpencode(text string) (expanded string, fault error) {
	expanded = opencodeVariable().ReplaceAllStringFunc(text, func(reference string) string {
		kind, name, _ := strings.Cut(reference[1:len(reference)-1], ":")
		if kind == "env" {
			return os.Getenv(name)
		}
		content, err := readText(v.pathFrom(v.folder, name))
		if err != nil {
			fault = fmt.Errorf("a file that it needs cannot be read: %w", err)
		}
		return strings.TrimSpace(content)
	})
	return expanded, fault
}

func isNameCharacter(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isVariableName(name string) bool {
	return name != "" && name[0] > '9' && strings.TrimFunc(name, isNameCharacter) == ""
}

// path resolves "~" and a path that is relative to the workspace.
func (v *variables) path(path string) string { return v.pathFrom(v.workspace, path) }

func (v *variables) pathFrom(folder, path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		return filepath.Join(v.home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
