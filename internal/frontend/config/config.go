// Package config reads a user's MCP config file, with callplan's optional keys, and mounts its
// servers. docs/config.md describes the file.
package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool/mcp"
)

// A Config is a loaded file. The zero Config has no servers and every default.
type Config struct {
	// Path is the file's absolute path.
	Path string
	// Servers is sorted by name. One that cannot be started has the reason in Skip.
	Servers []mcp.Server
	Policy  approve.Policy
	Limits  state.Limits
	// ReadAhead starts independent reads early.
	ReadAhead bool
	// NoForesight stops runs from looking ahead when they pause.
	NoForesight bool
	// NoLearning stops the shapes of tools' answers from being learned.
	NoLearning bool
	// Exposure is "cards", "names" or "search". Empty leaves the choice to the number of tools.
	Exposure string
	// NoElicitation stops the gateway from asking through the client.
	NoElicitation bool
	// ReplySeconds is how long the gateway may keep a client waiting. Zero means its default.
	ReplySeconds float64
	// Fleet is the fleet's settings, with variables expanded. It is nil for one machine.
	Fleet *Fleet
	// Keep is how long serve and ui keep a finished run. Zero means for ever.
	Keep time.Duration
	// Webhook is where the store's events go, or nil.
	Webhook *Webhook

	// ScriptFolder is the absolute path of the saved scripts, or empty. In Scripts, each comes after
	// those that it calls.
	ScriptFolder string
	Scripts      []Script
	// Warnings names the scripts that were left out.
	Warnings []string

	serverProfiles string
	overrides      []override
	switches       switches
	sources        []string          // the other files and folders that were looked at
	hash           [sha256.Size]byte // of the file's text
	// positions gives each server's place in the file.
	positions map[string]int
}

// Load reads a config file. An empty path gives the zero Config. The error lists every fault, each
// with its position.
func Load(path string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("reading the config: %w", err)
	}
	return parse(path, text)
}

func parse(path, text string) (*Config, error) {
	doc, err := parseAny(path, text)
	if err != nil {
		return nil, err
	}
	c := &Config{hash: sha256.Sum256([]byte(text))}
	if c.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if doc.root.is('{', "one object") {
		origin := c.origin(doc.root)
		vars := newVariables(origin, doc.root)
		c.switches.readSettings(doc.root, vars.workspace)
		for _, companion := range append(companionsOf(origin, vars), origin) {
			if companion != c.Path {
				if err := c.readCompanion(companion, vars); err != nil {
					return nil, err
				}
			}
		}
		c.readServers(doc.root, vars)
		c.readSettings(doc.root, vars)
		c.assignProjects(doc.root, origin, vars.workspace)
	}
	if err := doc.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// origin gives the client's file that the servers were moved from, or else the config's own. Its
// place decides the workspace, and its switches hold.
func (c *Config) origin(root value) string {
	if from := root.get("movedFrom"); from.is('"', "the path of a client's config") {
		return newVariables(c.Path, root).pathFrom(filepath.Dir(c.Path), from.text())
	}
	return c.Path
}

// settings lists our keys at the top of the file.
var settings = []string{"policy", "tools", "serverProfiles", "limits", "readAhead", "foresight", "learnShapes", "exposure", "elicitation", "replySeconds", "fleet", "keep", "webhook", "scripts", "movedFrom"}

func (c *Config) readSettings(root value, vars *variables) {
	seen := map[string]bool{}
	for _, m := range root.members() {
		if seen[m.key] && slices.Contains(settings, m.key) {
			m.name.fault("%q stands twice; merge the two", m.key)
		}
		switch seen[m.key] = true; m.key {
		case "policy":
			c.readPolicy(m.value)
		case "tools":
			c.overrides = readOverrides(m.value)
		case "serverProfiles":
			c.readServerProfiles(m.value)
		case "limits":
			c.readLimits(m.value)
		case "readAhead":
			m.value.decode(&c.ReadAhead)
		case "foresight":
			on := true
			c.NoForesight = m.value.decode(&on) && !on
		case "learnShapes":
			on := true
			c.NoLearning = m.value.decode(&on) && !on
		case "exposure":
			if m.value.decode(&c.Exposure) && !slices.Contains([]string{"cards", "names", "search"}, c.Exposure) {
				m.value.fault(`exposure must be "cards", "names" or "search"`)
			}
		case "elicitation":
			var on bool
			c.NoElicitation = m.value.decode(&on) && !on
		case "replySeconds":
			c.ReplySeconds = m.value.positive()
		case "scripts":
			if m.value.kind() != '{' { // as in a package.json
				c.readScripts(m.value, vars)
			}
		case "fleet":
			c.readFleet(m.value, vars)
		case "keep":
			c.readKeep(m.value)
		case "webhook":
			c.readWebhook(m.value, vars)
		default:
			checkForeign(m)
		}
	}
}

// clientKeys are clients' own settings that look like misspellings of ours.
var clientKeys = []string{"hooks", "toolsets", "explorer", "lspServers"}

// checkForeign lets a client's own key pass, but not one of ours that is misspelt or misplaced.
func checkForeign(m member) {
	meant := suggest.Nearest(m.key, append([]string{"mcpServers", "policies"}, settings...))
	switch {
	case m.key == "mcpServers" || m.key == "servers" || m.key == "mcp.servers" || m.key == "mcp_servers":
	case slices.Contains(settings, m.key) || slices.Contains(clientKeys, m.key):
	case m.key == "rules" || m.key == "patterns" || m.key == "breaker":
		m.name.fault(`%q belongs under "policy"`, m.key)
	case meant != "":
		m.name.fault("unknown key %q; did you mean %q?", m.key, strings.Replace(meant, "policies", "policy", 1))
	}
}

func (c *Config) readPolicy(v value) {
	if !v.decode(&c.Policy) {
		return
	}
	_, err := approve.New(c.Policy, nil)
	for _, fault := range split(err) {
		at := v
		if rule, ok := errors.AsType[*approve.RuleError](fault); ok {
			at = v.get("rules").elements()[rule.Rule-1]
			if field := at.get(rule.Field); field.exists() {
				at = field
			}
		}
		at.fault("%v", fault)
	}
}

// split undoes errors.Join.
func split(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if err == nil {
		return nil
	}
	return []error{err}
}

func (c *Config) readLimits(v value) {
	if v.decode(&c.Limits) {
		for _, m := range v.members() {
			m.value.positive()
		}
	}
}

func (c *Config) readKeep(v value) {
	var text string
	if v.decode(&text) {
		if c.Keep, _ = ParseAge(text); c.Keep <= 0 {
			v.fault(`keep must be an age such as "30d" or "12h"; leave it out to keep runs for ever`)
		}
	}
}

// ParseAge reads a duration that is not negative, in which "d" is a day.
func ParseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		age = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("%q is not an age; write it as 30d, 12h or 0s", text)
	}
	return age, nil
}
