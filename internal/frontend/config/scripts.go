package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/callplan/callplan"
)

// ScriptPrefix opens the name of every saved script's tool.
const ScriptPrefix = "scripts."

// A Script is a file in the scripts folder.
type Script = callplan.ScriptTool

// IsScriptName reports whether a saved script may have the name.
func IsScriptName(name string) bool {
	return isVariableName(strings.ReplaceAll(name, "-", "_")) && name[0] != '-' && len(name) <= 64
}

// readScripts loads the folder. A file that is broken is only a warning, and a missing folder is empty.
func (c *Config) readScripts(v value, vars *variables) {
	folder, err := vars.expand(v.text())
	if err != nil || folder == "" {
		v.fault("scripts must name a folder: %v", cmp.Or(err, errors.New("it is empty")))
		return
	}
	c.ScriptFolder = vars.pathFrom(filepath.Dir(c.Path), folder)
	c.sources = append(c.sources, c.ScriptFolder)
	entries, err := os.ReadDir(c.ScriptFolder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.fault("the scripts folder cannot be read: %v", err)
	}
	var scripts []Script
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if extension != ".js" && extension != ".ts" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(c.ScriptFolder, entry.Name())
		if script, err := loadScript(path, strings.TrimSuffix(entry.Name(), extension)); err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("the script %s is left out: %v", path, err))
		} else {
			scripts = append(scripts, script)
		}
	}
	c.Scripts = calleesFirst(scripts)
}

func loadScript(path, name string) (Script, error) {
	if !IsScriptName(name) {
		return Script{}, errors.New(`name it with letters, digits, "_" and "-", starting with a letter`)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Script{}, cmp.Or(err, errors.New("it is not a file"))
	}
	text, err := readText(path)
	if err != nil {
		return Script{}, err
	}
	return ParseScript(name, text)
}

// ParseScript reads a script's opening comment: its description, and then the JSON Schemas that
// follow "@input" and "@output".
func ParseScript(name, source string) (Script, error) {
	script := Script{Name: ScriptPrefix + name, Source: source}
	sections := strings.Split("\n"+openingComment(source), "\n@")
	script.Description = strings.TrimSpace(sections[0])
	for _, section := range sections[1:] {
		for tag, schema := range map[string]*json.RawMessage{"input": &script.InputSchema, "output": &script.OutputSchema} {
			text, ok := strings.CutPrefix(section, tag)
			if !ok || text != "" && isNameCharacter(rune(text[0])) {
				continue
			}
			doc, err := parseDocument("@"+tag, text)
			if err != nil || doc.root.kind() != '{' {
				return Script{}, fmt.Errorf(`@%s must be followed by one JSON Schema, such as {"type": "object"}`, tag)
			}
			*schema = doc.root.json()
		}
	}
	return script, nil
}

// openingComment gives the text of the block comment, or the line comments, that a script starts with.
func openingComment(source string) string {
	var lines []string
	source = strings.TrimSpace(source)
	if block, ok := strings.CutPrefix(source, "/*"); ok {
		block, _, _ = strings.Cut(block, "*/")
		for line := range strings.Lines(block) {
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, " \t*")))
		}
	}
	for line := range strings.Lines(source) {
		text, ok := strings.CutPrefix(strings.TrimSpace(line), "//")
		if !ok {
			break
		}
		lines = append(lines, strings.TrimSpace(text))
	}
	return strings.Join(lines, "\n")
}

// ScriptFile gives the text that [ParseScript] reads as the script: a comment, and then its source.
func ScriptFile(s Script) []byte {
	var schema bytes.Buffer
	_ = json.Indent(&schema, s.InputSchema, "", "  ") // one that is not JSON is refused when the text is read
	comment := strings.Join(strings.Fields(s.Description), " ") + "\n\n@input " + schema.String()
	comment = strings.NewReplacer("*/", `*\/`, "\n\n", "\n *\n * ", "\n", "\n * ").Replace(strings.TrimLeft(comment, "@"))
	return []byte("/**\n * " + comment + "\n */\n" + strings.TrimRight(s.Source, "\n") + "\n")
}

// mayCall reports whether a text may name the script.
func mayCall(text string, s Script) bool {
	name := strings.TrimPrefix(s.Name, ScriptPrefix)
	return hasWord(text, strings.TrimSuffix(ScriptPrefix, ".")) && (hasWord(text, name) || hasWord(text, strings.ReplaceAll(name, "-", "_")))
}

// calleesFirst puts each script after those that it may call, since it sees only the ones before it.
func calleesFirst(scripts []Script) []Script {
	var ordered []Script
	seen := make([]bool, len(scripts))
	var visit func(i int)
	visit = func(i int) {
		seen[i] = true
		for j, other := range scripts {
			if !seen[j] && mayCall(scripts[i].Source, other) {
				visit(j)
			}
		}
		ordered = append(ordered, scripts[i])
	}
	for i := range scripts {
		if !seen[i] {
			visit(i)
		}
	}
	return ordered
}
