// Package profiles knows popular MCP servers, and gives their tools the hints, previews and undo that
// the servers do not declare. docs/profiles.md lists them.
package profiles

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool"
)

//go:embed data/*.jsonc
var files embed.FS

// A profile is what is known of one server. Its tools go by the server's own names.
type profile struct {
	// Server is the name in its serverInfo. Signature lists tools that it must have, with arguments of each.
	Server    string              `json:"server"`
	Signature map[string][]string `json:"signature"`
	// Untrusted means that a stranger may have written any of its answers.
	Untrusted bool `json:"untrusted"`
	// Stateless means that it keeps nothing in memory between calls, so that a restart needs no warning.
	Stateless bool `json:"stateless"`
	// Hints are for the tools that have none. Each entry gives the same ones to several.
	Hints []struct {
		tool.Hints
		Tools []string `json:"tools"`
	} `json:"hints"`
	// Tools stays JSON, so that each server gets a copy with its own name in the calls.
	Tools map[string]json.RawMessage `json:"tools"`
}

type declaration struct {
	Preview *tool.Preview `json:"preview"`
	Undo    *tool.Undo    `json:"undo"`
}

var all = sync.OnceValue(func() (profiles []*profile) {
	names, _ := fs.Glob(files, "data/*") // the pattern is valid
	for _, name := range names {
		p := &profile{}
		data, _ := files.ReadFile(name) // it is embedded
		data, err := hujson.Minimize(data)
		if err == nil {
			err = jsontree.DecodeStrictly(data, p)
		}
		if err != nil {
			panic(fmt.Sprintf("the built-in profile %s: %v", name, err))
		}
		profiles = append(profiles, p)
	}
	return profiles
})

// A Match holds the profile of each server that was recognised, by [tool.Tool.Server].
type Match map[string]*profile

// Recognise goes by what a server calls itself and by its tools, and not by the user's name for it.
func Recognise(set *tool.Set) Match {
	match, seen := Match{}, map[string]bool{}
	for _, t := range set.All() {
		if t.ServerInfo == nil || seen[t.Server] {
			continue
		}
		seen[t.Server] = true
		if i := slices.IndexFunc(all(), func(p *profile) bool { return p.describes(set, &t) }); i >= 0 {
			match[t.Server] = all()[i]
		}
	}
	return match
}

func (p *profile) describes(set *tool.Set, t *tool.Tool) bool {
	if p.Server != t.ServerInfo.Name {
		return false
	}
	for name, arguments := range p.Signature {
		if other, mounted := set.Lookup(t.Server + "." + name); !mounted || !takes(other, arguments) {
			return false
		}
	}
	return true
}

func takes(t *tool.Tool, arguments []string) bool {
	declared := jsontree.Read(t.InputSchema).Member("properties")
	return !slices.ContainsFunc(arguments, func(name string) bool { return declared.Member(name) == nil })
}

// Hint gives the set with the profiles' hints. A tool with no hints is taken at its worst, so any that
// it is given loosen the gate, and it gets them only with trust.
func (m Match) Hint(set *tool.Set, trust bool) *tool.Set {
	return m.edit(set, func(p *profile, name string, t *tool.Tool) {
		for _, group := range p.Hints {
			if trust && t.Hints == nil && slices.Contains(group.Tools, name) {
				t.Hints = new(group.Hints)
			}
		}
		// An open-world read taints as it is.
		if hints := t.EffectiveHints(); p.Untrusted && !hints.Untrusted && (!hints.ReadOnly || !hints.OpenWorld) {
			t.Hints = new(*t.Hints)
			t.Hints.Untrusted = true
		}
	})
}

// Declare gives the set with the profiles' previews and undo, for the tools that have none. It leaves out
// one that the set cannot serve, as when its read is switched off or is not known to be read-only.
func (m Match) Declare(set *tool.Set) *tool.Set {
	return m.edit(set, func(p *profile, name string, t *tool.Tool) {
		if handler := t.Handler; p.Stateless && handler != nil {
			t.Handler = func(ctx context.Context, call tool.Call) (json.RawMessage, error) {
				call.Reached = nil
				return handler(ctx, call)
			}
		}
		var d declaration
		if jsontree.DecodeStrictly(p.Tools[name], &d) != nil {
			return
		}
		b := binder{set: set, server: t.Server}
		if t.Preview == nil && d.Preview != nil && b.read(&d.Preview.Read) {
			t.Preview = d.Preview
		}
		if t.Undo == nil && d.Undo != nil && b.undo(d.Undo) {
			t.Undo = d.Undo
		}
	})
}

func (m Match) edit(set *tool.Set, change func(p *profile, name string, t *tool.Tool)) *tool.Set {
	if len(m) == 0 {
		return set
	}
	tools := set.Listed()
	for i, t := range tools {
		if p := m[t.Server]; p != nil {
			change(p, strings.TrimPrefix(t.Name, t.Server+"."), &tools[i])
		}
	}
	changed, _ := tool.NewSet(tools...) // they came from a set
	return changed.WithOutages(set.Outages())
}

// A binder points a declaration's calls at one server. Its methods report whether the server can take them.
type binder struct {
	set    *tool.Set
	server string
}

func (b binder) call(name *string, template json.RawMessage) bool {
	if *name == "" {
		return true
	}
	*name = b.server + "." + *name
	t, mounted := b.set.Lookup(*name)
	return mounted && takes(t, jsontree.Read(template).Keys()) // a template that is an expression is checked at the call
}

func (b binder) read(read *tool.Read) bool {
	if read == nil {
		return true
	}
	if !b.call(&read.Call, read.Args) {
		return false
	}
	t, _ := b.set.Lookup(read.Call)
	return t.EffectiveHints().ReadOnly
}

func (b binder) undo(undo *tool.Undo) bool {
	for i := range undo.Cases {
		if !b.call(&undo.Cases[i].Call, undo.Cases[i].Args) {
			return false
		}
	}
	return b.call(&undo.Call, undo.Args) && b.read(undo.Before) && b.read(undo.After) && b.read(undo.Now)
}
