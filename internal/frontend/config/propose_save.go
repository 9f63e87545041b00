package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callplan/callplan/approve"
)

// Save appends the rules to the policy in the file as it is now, and leaves the rest as it stands. A rule
// that is there already is not added again.
func (p *Proposal) Save() error {
	edit, err := p.edit()
	if err != nil {
		return err
	}
	return edit.Save()
}

// describe fills in Text and Unsavable.
func (p *Proposal) describe() {
	var texts []string
	for _, rule := range p.Rules {
		text, _ := encode(rule) // a rule always encodes
		if strings.EqualFold(filepath.Ext(p.Path), ".toml") {
			text = tomlRule(rule)
		}
		texts = append(texts, text)
	}
	p.Text = strings.Join(texts, "\n")
	if _, err := p.edit(); err != nil {
		p.Unsavable = err.Error()
	}
}

// edit gives the changed file, once it is known to load with the rules in it.
func (p *Proposal) edit() (*Edit, error) {
	if p.Path == "" {
		return nil, errors.New("there is no config file; put the rule under policy.rules in one, and name it with --config")
	}
	if info, err := os.Stat(p.Path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o200 == 0 {
		return nil, fmt.Errorf("%s is not a file that can be written; add the rule to policy.rules by hand", p.Path)
	}
	edit, err := NewEdit(p.Path)
	if err != nil {
		return nil, err
	}
	current, err := parse(p.Path, edit.text)
	if err != nil {
		return nil, err
	}
	if doc, _ := parseAny(p.Path, edit.text); belongsToClient(p.Path) && !doc.root.get("policy").exists() {
		return nil, fmt.Errorf(`%s belongs to another program, which may drop or refuse a key that it does not know; `+
			`give callplan a config of its own with "callplan init", or add a "policy" to this one by hand`, p.Path)
	}
	want := current.Policy.Rules
	for _, rule := range p.Rules {
		if slices.Contains(want, rule) {
			continue
		}
		if want = append(want, rule); isTOML(p.Path, edit.text) {
			edit.text = strings.TrimRight(edit.text, "\n") + "\n\n" + tomlRule(rule) + "\n"
		} else if err := edit.Append(rule, "policy", "rules"); err != nil {
			return nil, err
		}
	}
	if next, err := parse(p.Path, edit.text); err != nil || !slices.Equal(next.Policy.Rules, want) {
		return nil, fmt.Errorf("the policy in %s is written in a way that cannot be added to; add the rule to policy.rules by hand", p.Path)
	}
	return edit, nil
}

// belongsToClient recognises the files that MCP clients write themselves.
func belongsToClient(path string) bool {
	names := []string{
		".claude.json", "claude_desktop_config.json", "settings.json", "settings.local.json", "opencode.json", "opencode.jsonc",
		"mcp_config.json", "mcp-config.json", "cline_mcp_settings.json", "mcp_settings.json",
	}
	folders := []string{".codex", ".cursor", ".vscode", ".gemini", ".roo", "User"}
	name := filepath.Base(path)
	return slices.Contains(names, name) || slices.Contains(folders, filepath.Base(filepath.Dir(path))) && !strings.Contains(name, "callplan")
}

func tomlRule(rule approve.Rule) string {
	lines := []string{"[[policy.rules]]"}
	for _, field := range [][2]string{{"tool", rule.Tool}, {"when", rule.When}, {"then", string(rule.Then)}} {
		if text, _ := encode(field[1]); field[1] != "" { // JSON's strings are TOML's too
			lines = append(lines, field[0]+" = "+text)
		}
	}
	if rule.EvenIfTainted {
		lines = append(lines, "evenIfTainted = true")
	}
	return strings.Join(lines, "\n")
}
