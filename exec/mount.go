package exec

import (
	"slices"
	"sync"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/learn"
	"github.com/callplan/callplan/tool"
)

// A mount is a set of tools with what is compiled against it.
type mount struct {
	tools  *tool.Set
	policy approve.Policy
	gate   *approve.Gate
	// readsSources reports whether the policy can look at where arguments came from.
	readsSources bool
	// hasServerIDs reports whether any tool has a ServerID.
	hasServerIDs bool
	// hasSecrets reports whether any tool has a secret argument.
	hasSecrets    bool
	shapes        *learn.Cache
	snapshotReads sync.Map // *tool.Read to *plan.Valid
	previews      sync.Map // *tool.Preview to *previewplan.Plans
	digests       sync.Map // a tool's name to the digest of its definition
}

func (r *Runner) remount(tools *tool.Set, policy approve.Policy) error {
	gate, err := approve.New(policy, tools)
	if err != nil {
		return err
	}
	r.mount.Store(&mount{
		tools: tools, policy: policy, gate: gate, shapes: learn.New(r.store, tools),
		readsSources: policy.Hook != nil || slices.ContainsFunc(policy.Rules, func(rule approve.Rule) bool { return rule.When+rule.Total != "" }),
		hasSecrets:   slices.ContainsFunc(tools.All(), func(t tool.Tool) bool { return len(t.Secret) > 0 }),
		hasServerIDs: slices.ContainsFunc(tools.All(), func(t tool.Tool) bool { return t.ServerID != "" }),
	})
	return nil
}

// digestOf is empty for what is not a mounted tool.
func (m *mount) digestOf(name string) string {
	if known, ok := m.digests.Load(name); ok {
		return known.(string)
	}
	t, mounted := m.tools.Lookup(name)
	if !mounted {
		return ""
	}
	definition := t.Digest()
	m.digests.Store(name, definition)
	return definition
}

func (m *mount) readOnly(name string) bool {
	t, mounted := m.tools.Lookup(name)
	return mounted && t.EffectiveHints().ReadOnly
}

func (m *mount) serverOf(name string) string {
	if t, mounted := m.tools.Lookup(name); mounted {
		return serverOf(t)
	}
	return name
}

// untrustedFrom gives the untrusted sources that a tool's answers bring in. A tool that is no longer mounted counts as one.
func (m *mount) untrustedFrom(name string) []string {
	if t, mounted := m.tools.Lookup(name); !mounted {
		return []string{name}
	} else if approve.Taints(t) {
		return []string{t.Name}
	}
	return nil
}
