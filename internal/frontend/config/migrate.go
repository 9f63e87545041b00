package config

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/glob"
	"github.com/callplan/callplan/tool"
)

// gatewayName is that of callplan's entry in a client's file.
const gatewayName = "callplan"

// A Migration puts callplan in front of one client's servers: it moves them to a config of callplan's
// own, and gives the client an entry for the gateway in their place. Only Apply writes.
type Migration struct {
	ClientFile
	// Config is the file that the servers move to.
	Config string `json:"config"`
	// Moved names the servers that move, and Left says why each of the others stays with the client.
	Moved []string          `json:"moved"`
	Left  map[string]string `json:"left,omitempty"`
	// Backup is the copy of the client's file that Apply made.
	Backup string `json:"backup,omitempty"`

	command []string // that starts the gateway
	client  *Edit
	root    value
	loaded  *Config
	entries map[string]serverReader
	// gateway names the client's entry for callplan, if it has one. inFront means that it reads Config.
	gateway string
	inFront bool
}

// NewMigration reads a client's file, and starts nothing. The command, with --config, starts the gateway.
func NewMigration(file ClientFile, command []string) (*Migration, error) {
	m := &Migration{ClientFile: file, Moved: []string{}, Left: map[string]string{}}
	var err error
	if m.Config, err = file.gatewayConfig(); err != nil {
		return nil, err
	}
	m.command = append(slices.Clone(command), "--config", m.Config)
	if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", file.Path)
	}
	if m.client, err = NewEdit(file.Path); err != nil {
		return nil, err
	}
	if m.loaded, err = parse(file.Path, m.client.text); err != nil {
		return nil, err
	}
	doc, _ := parseAny(file.Path, m.client.text) // parse has read it
	if m.root = doc.root; m.root.get("movedFrom").exists() {
		return nil, fmt.Errorf("%s is callplan's own config; name the client's", file.Path)
	}
	m.entries = gatherServers(m.root, newVariables(file.Path, m.root))
	_, earlier, err := m.draft()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(m.entries)) {
		if err := m.sort(name, gatherServers(earlier, nil)[name].entry); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if len(m.Moved) > 0 && m.loaded.switches.toolIsOff(gatewayName, "execute") {
		return nil, fmt.Errorf("%s would switch callplan's own tools off; allow those of the server %q there first", file.Path, gatewayName)
	}
	return m, nil
}

// sort decides what becomes of one entry. namesake is the entry that Config already has under its name.
func (m *Migration) sort(name string, namesake value) error {
	r := m.entries[name]
	r.read()
	skip := r.server.Skip
	for _, s := range m.loaded.Servers {
		if s.Name == name {
			skip = s.Skip
		}
	}
	switch {
	case slices.Contains(r.server.Args, m.Config):
		m.gateway, m.inFront = name, true
	case isGateway(r.server) && slices.Contains(r.server.Args, m.Path):
		m.gateway = name
	case isGateway(r.server) || name == gatewayName:
		return fmt.Errorf("its entry %q is callplan with another config, or has its name; move the servers to that config yourself, or remove the entry", name)
	case bytes.Contains(r.entry.json(), []byte("${input:")):
		m.Left[name] = "it takes an input that only the client can prompt for"
	case skip == unsandboxed:
		m.Left[name] = "the client runs it in a sandbox, which callplan does not have"
	case skip != "":
		m.Left[name] = skip
	case namesake.exists() && !bytes.Equal(namesake.json(), r.entry.json()):
		m.Left[name] = m.Config + " has another server of that name"
	default:
		m.Moved = append(m.Moved, name)
	}
	return nil
}

// Describe gives the command line or the host of a server, without the words that may be secrets.
func (m *Migration) Describe(name string) string {
	r := m.entries[name]
	r.read()
	if address, err := url.Parse(r.server.URL); err == nil && r.server.Command == "" {
		return address.Scheme + "://" + address.Host
	}
	named := regexp.MustCompile(`(?i)token|secret|passw|key|auth|bearer|header|^-H$`)
	formed := regexp.MustCompile(`://.*[@?]|^[^/\\]*\w{16}|://.*\w{16}`)
	words := append([]string{r.server.Command}, r.server.Args...)
	shown := slices.Clone(words)
	for i, word := range words[1:] {
		afterFlag := strings.HasPrefix(words[i], "-") && !strings.Contains(words[i], "=") && named.MatchString(words[i])
		if afterFlag || named.MatchString(word) && strings.ContainsAny(word, "=: ") || formed.MatchString(word) {
			shown[i+1] = "[hidden]"
		}
	}
	return strings.Join(shown, " ")
}

// draft gives Config with the servers that move, and its tree.
func (m *Migration) draft() (*Edit, value, error) {
	e, err := NewEdit(m.Config)
	if err != nil {
		return nil, value{}, err
	}
	faults := []error{e.Set(m.Path, "movedFrom")}
	for _, name := range m.Moved {
		r := m.entries[name]
		faults = append(faults, e.Set(m.written(r.entry), append(slices.Clip(r.keys), name)...))
	}
	for _, setting := range m.root.members() {
		ours := slices.Contains(settings, setting.key) && (setting.key != "tools" || len(m.loaded.overrides) > 0)
		switch _, missing, _ := e.find([]string{setting.key}); {
		case !ours || len(missing) == 0:
		case setting.key != "scripts":
			faults = append(faults, e.Set(m.written(setting.value), setting.key))
		case m.loaded.ScriptFolder != "":
			faults = append(faults, e.Set(m.loaded.ScriptFolder, setting.key))
		}
	}
	root, _, err := e.find(nil)
	if err != nil {
		return nil, value{}, err
	}
	return e, root, errors.Join(faults...)
}

// written gives a value of the client's file as it stands there, with the comments inside it.
func (m *Migration) written(v value) JSONC {
	text := v.doc.text[v.node.StartOffset:v.node.EndOffset]
	return JSONC(strings.ReplaceAll(text, "\n"+(&Edit{text: v.doc.text}).indentAt(v.node.StartOffset), "\n"))
}

// Probe starts the servers that move, as the gateway will, and gives their tools. One that does not
// start stays with the client.
func (m *Migration) Probe(ctx context.Context) ([]tool.Tool, error) {
	e, _, err := m.draft()
	if err != nil {
		return nil, err
	}
	c, err := parse(m.Config, e.text)
	if err != nil {
		return nil, err
	}
	c.Path = m.Path // a server that needs a sign-in is still only in the client's file
	servers, err := c.Mount(ctx, MountOptions{Only: func(name string) bool { return slices.Contains(m.Moved, name) }})
	if err != nil {
		return nil, err
	}
	defer servers.Close()
	set := servers.Tools()
	for prefix, reason := range set.Outages() {
		if i := slices.Index(m.Moved, c.serverOf(prefix)); i >= 0 {
			m.Left[m.Moved[i]] = "it did not start: " + reason
			m.Moved = slices.Delete(m.Moved, i, i+1)
		}
	}
	// The user's own hints stand.
	return slices.DeleteFunc(set.All(), func(t tool.Tool) bool {
		return slices.ContainsFunc(c.overrides, func(o override) bool { return glob.Covers(o.key, set.Spellings(t.Name)) })
	}), ctx.Err()
}

// Propose gives hints and a first policy for the tools that Probe found.
func (m *Migration) Propose(tools []tool.Tool) Suggestion {
	p := Suggestion{Hints: map[string]ProposedHints{}}
	for _, name := range m.Moved {
		r := m.entries[name]
		r.read()
		own := lists.Filter(tools, func(t tool.Tool) bool { return m.loaded.serverOf(t.Server) == name })
		p.add(r.server, own, slices.Concat(r.entry.get("autoApprove").names(), r.entry.get("alwaysAllow").names()))
	}
	return p
}

// Apply copies the client's file, writes Config with the proposal, and only then changes the client's.
func (m *Migration) Apply(p Suggestion) error {
	own, root, err := m.draft()
	if err != nil {
		return err
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(p.Hints)) {
		faults = append(faults, own.Set(p.Hints[name], "tools", name))
	}
	var known []approve.Rule
	root.get("policy").get("rules").decode(&known)
	for _, rule := range p.Rules {
		if !slices.ContainsFunc(known, func(other approve.Rule) bool { return other.Tool == rule.Tool }) {
			faults = append(faults, own.Append(rule, "policy", "rules"))
		}
	}
	client := *m.client
	_, err = parse(m.Config, own.text)
	if err := errors.Join(append(faults, err, m.editClient(&client, root))...); err != nil {
		return err
	}
	backup := m.Path
	if m.Project { // a copy there could be committed
		backup = strings.TrimSuffix(m.Config, ".json") + "-" + filepath.Base(m.Path)
	}
	backup += time.Now().Format(".20060102-150405")
	for _, err := os.Lstat(backup + ".bak"); err == nil; _, err = os.Lstat(backup + ".bak") {
		backup += "_"
	}
	if err := replaceFile(backup+".bak", client.original); err != nil {
		return fmt.Errorf("making a backup: %w", err)
	}
	m.Backup = backup + ".bak"
	if err := own.Save(); err != nil {
		return err
	}
	return client.Save()
}
