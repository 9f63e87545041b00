package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/glob"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/tool"
)

// An override is one entry under "tools".
type override struct {
	ReadOnly    *bool         `json:"readOnly"`
	Idempotent  *bool         `json:"idempotent"`
	Destructive *bool         `json:"destructive"`
	OpenWorld   *bool         `json:"openWorld"`
	Untrusted   *bool         `json:"untrusted"`
	Undo        *tool.Undo    `json:"undo"`
	Preview     *tool.Preview `json:"preview"`
	Secret      []string      `json:"secret"`
	// Optional lets the entry match no tool, as when a server has dropped one.
	Optional bool `json:"optional"`

	key      string // any spelling of a tool's name, in which "*" stands for any text
	position string
}

// readOverrides gives the entries in the order in which they apply: patterns, then exact names.
func readOverrides(v value) []override {
	var patterns, exact []override
	v.is('{', "an object with a key for each tool")
	for _, m := range v.members() {
		if isClientSetting(m) {
			continue
		}
		o := override{key: m.key, position: v.doc.position(m.name.node.StartOffset)}
		if m.value.decode(&o) {
			checkUndo(m.value.get("undo"))
			checkPreview(m.value.get("preview"))
		}
		if strings.Contains(m.key, "*") {
			patterns = append(patterns, o)
		} else {
			exact = append(exact, o)
		}
	}
	return append(patterns, exact...)
}

// isClientSetting recognises what Gemini CLI, opencode and Codex keep under "tools". None of their
// keys has a dot, or holds a key of ours.
func isClientSetting(m member) bool {
	ours := func(inner member) bool {
		return suggest.Nearest(inner.key, []string{"readOnly", "idempotent", "destructive", "openWorld", "untrusted", "undo", "preview", "secret"}) != ""
	}
	return !strings.Contains(m.key, ".") && !slices.ContainsFunc(m.value.members(), ours) && (m.value.kind() != '{' || !strings.Contains(m.key, "*"))
}

// tightens reports whether the gate would be looser without the entry.
func (o *override) tightens() bool {
	is := func(hint *bool, want bool) bool { return hint != nil && *hint == want }
	return len(o.Secret) > 0 || is(o.ReadOnly, false) || is(o.Idempotent, false) || is(o.Destructive, true) || is(o.OpenWorld, true) || is(o.Untrusted, true)
}

func checkUndo(undo value) {
	if !undo.exists() {
		return
	}
	cases := undo.get("cases").elements()
	for _, each := range append(cases, undo) {
		if calls, cannot := each.get("call").exists(), each.get("cannot").exists(); calls && cannot || !calls && !cannot && (each != undo || len(cases) == 0) {
			each.fault(`%s needs either "call" or "cannot"`, each.path)
		}
	}
	for _, each := range cases {
		if !each.get("when").exists() {
			each.fault(`%s needs "when"`, each.path)
		}
	}
	for _, read := range []value{undo.get("before"), undo.get("after"), undo.get("now")} {
		if read.exists() && !read.get("call").exists() {
			read.fault(`%s needs "call"`, read.path)
		}
	}
}

func checkPreview(preview value) {
	if preview.exists() && (!preview.get("read").get("call").exists() || !preview.get("after").exists()) {
		preview.fault(`%s needs "read", with a "call", and "after"`, preview.path)
	}
}

func (o *override) apply(t *tool.Tool) {
	t.Undo, t.Preview = cmp.Or(o.Undo, t.Undo), cmp.Or(o.Preview, t.Preview)
	t.Secret = slices.Concat(t.Secret, o.Secret)
	hints := t.EffectiveHints()
	if t.Hints != nil {
		hints = *t.Hints
	} else if o.OpenWorld != nil {
		hints.Untrusted = false // it was untrusted only for want of this hint
	}
	for hint, setting := range map[*bool]*bool{
		&hints.ReadOnly: o.ReadOnly, &hints.Idempotent: o.Idempotent, &hints.Destructive: o.Destructive,
		&hints.OpenWorld: o.OpenWorld, &hints.Untrusted: o.Untrusted,
	} {
		if setting != nil {
			*hint, t.Hints = *setting, &hints
		}
	}
}

// merge lays a later entry over an earlier one.
func (o *override) merge(later override) {
	o.ReadOnly = cmp.Or(later.ReadOnly, o.ReadOnly)
	o.Idempotent = cmp.Or(later.Idempotent, o.Idempotent)
	o.Destructive = cmp.Or(later.Destructive, o.Destructive)
	o.OpenWorld = cmp.Or(later.OpenWorld, o.OpenWorld)
	o.Untrusted = cmp.Or(later.Untrusted, o.Untrusted)
	o.Undo = cmp.Or(later.Undo, o.Undo)
	o.Preview = cmp.Or(later.Preview, o.Preview)
	o.Secret = slices.Concat(o.Secret, later.Secret)
}

// previewCalls names the tool that the entry's preview reads, if it has one.
func (o *override) previewCalls() []string {
	if o.Preview == nil {
		return nil
	}
	return []string{o.Preview.Read.Call}
}

// undoCalls names the tools that the entry's undo may call.
func (o *override) undoCalls() []string {
	if o.Undo == nil {
		return nil
	}
	names := []string{o.Undo.Call}
	for _, each := range o.Undo.Cases {
		names = append(names, each.Call)
	}
	for _, read := range []*tool.Read{o.Undo.Before, o.Undo.After, o.Undo.Now} {
		if read != nil {
			names = append(names, read.Call)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// overridden gives the set with the overrides applied.
func overridden(set *tool.Set, overrides []override) *tool.Set {
	if len(overrides) == 0 {
		return set
	}
	tools := set.Listed()
	for i := range tools {
		var all override
		spellings := set.Spellings(tools[i].Name)
		for _, o := range overrides {
			if glob.Covers(o.key, spellings) {
				all.merge(o)
			}
		}
		all.apply(&tools[i])
	}
	changed, _ := tool.NewSet(tools...) // they came from a set
	return changed.WithOutages(set.Outages())
}

// checkOverrides finds the names that no tool has. One that a server which is down might have passes.
func checkOverrides(set *tool.Set, overrides []override) error {
	var faults []error
	tools := set.All()
	for _, o := range overrides {
		if o.Optional {
			continue
		}
		matches := func(t tool.Tool) bool { return glob.Covers(o.key, set.Spellings(t.Name)) }
		if !slices.ContainsFunc(tools, matches) && !mayBeDown(set, o.key) {
			faults = append(faults, fmt.Errorf("%s: no tool is named %q; %s", o.position, o.key, set.Hint(o.key)))
		}
		check := func(what string, names []string) {
			for _, name := range names {
				if _, ok := set.Lookup(name); !ok && !mayBeDown(set, name) {
					faults = append(faults, fmt.Errorf("%s: the %s calls %q, which is no tool; %s", o.position, what, name, set.Hint(name)))
				}
			}
		}
		check("undo", o.undoCalls())
		check("preview", o.previewCalls())
	}
	return errors.Join(faults...)
}

func mayBeDown(set *tool.Set, key string) bool {
	for server := range set.Outages() {
		if mayBeUnder(set, server, key) {
			return true
		}
	}
	return false
}

// mayBeUnder reports whether a key could name a tool of the server.
func mayBeUnder(set *tool.Set, server, key string) bool {
	head, _, wild := strings.Cut(key, "*")
	return slices.ContainsFunc([]string{server + ".", set.Namespace(server) + "."}, func(root string) bool {
		return strings.HasPrefix(head, root) || wild && strings.HasPrefix(root, head)
	})
}
