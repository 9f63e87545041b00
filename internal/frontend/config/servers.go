package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/callplan/callplan/tool/mcp"
)

// MountedVariable is set for every child server. A gateway that sees it was started by its own
// config, through some wrapper, and must not go on to start itself again.
const MountedVariable = "CALLPLAN_MOUNTED"

const disabled = "it is disabled in the config"

const unsandboxed = `it asks for a sandbox, which callplan does not have; add "allowUnsandboxed": true to its entry to start it without one`

// A dialect is a client's way of writing a server, where that differs from the usual.
type dialect int

const (
	usual dialect = iota
	codex
	opencode
	zed
)

// A place is where a client keeps its servers.
type place struct {
	keys    []string
	dialect dialect
}

// places lists them. A later one wins.
var places = []place{
	{[]string{"mcp_servers"}, codex},
	{[]string{"context_servers"}, zed},
	{[]string{"mcp"}, opencode},
	{[]string{"mcp", "servers"}, usual},
	{[]string{"mcp.servers"}, usual},
	{[]string{"servers"}, usual},
	{[]string{"mcpServers"}, usual},
}

// entries gives the servers that stand in the place.
func (p place) entries(root value) []member {
	for _, key := range p.keys {
		root = root.get(key)
	}
	if p.dialect != opencode {
		root.is('{', "an object with a key for each server")
		return root.members()
	}
	// Other clients keep settings under the same key.
	return slices.DeleteFunc(root.members(), func(m member) bool {
		return m.value.get("type", "url").kind() != '"' && m.value.get("command").kind() != '['
	})
}

// gatherServers gives a reader for each entry, from every place where a client keeps them.
func gatherServers(root value, vars *variables) map[string]serverReader {
	readers := map[string]serverReader{}
	for _, p := range places {
		for _, m := range p.entries(root) {
			r := serverReader{vars: vars, entry: m.value, place: p, position: len(readers), server: mcp.Server{Name: m.key}}
			kind := m.value.get("type")
			if m.value.get("command").kind() == '[' || p.keys[0] == "mcp" && kind.kind() == '"' && kind.text() == "remote" {
				r.dialect = opencode
			}
			readers[m.key] = r
		}
	}
	return readers
}

// readServers takes the file's servers, and those that Claude Code keeps in it for the workspace.
func (c *Config) readServers(root value, vars *variables) {
	readers := gatherServers(root, vars)
	maps.Copy(readers, gatherServers(root.get("projects").get(vars.workspace, filepath.ToSlash(vars.workspace)), vars))
	if len(readers) == 0 {
		checkStrays(root)
	}
	c.positions = map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		r := readers[name]
		c.positions[name] = r.position
		if !r.entry.is('{', "an object") {
			continue
		}
		c.switches.readEntry(name, r.entry)
		if r.read(); isGateway(r.server) {
			continue
		}
		if c.switches.serverIsOff(name) {
			r.server = mcp.Server{Name: name, Skip: disabled}
		}
		if r.server.Command != "" && needsSandbox(r.entry, c.switches.sandboxed) {
			r.server.Skip = unsandboxed
		}
		c.Servers = append(c.Servers, r.server)
	}
}

// needsSandbox reports whether a local server is meant to run in a sandbox, and may not do without.
func needsSandbox(entry value, byDefault bool) bool {
	var accepted bool
	entry.get("allowUnsandboxed").decode(&accepted)
	asked := entry.get("sandboxEnabled", "sandbox")
	return !accepted && (byDefault || asked.exists() && asked.kind() != 'f' && asked.get("enabled").kind() != 'f')
}

// checkStrays faults a server that stands at the top of the file, where it would go unseen.
func checkStrays(root value) {
	for _, m := range root.members() {
		if !slices.Contains(settings, m.key) && (m.value.get("command").kind() == '"' || m.value.get("url").kind() == '"') {
			m.name.fault(`%q looks like a server; put it under "mcpServers"`, m.key)
		}
	}
}

// isGateway recognises the line that adds callplan to the very file that it reads.
func isGateway(s mcp.Server) bool {
	return strings.TrimSuffix(filepath.Base(s.Command), ".exe") == "callplan" && slices.Contains(s.Args, "serve")
}

// A serverReader reads one entry. A fault in its form is the file's; one that depends on this
// machine, such as an unset variable, disables only this server.
type serverReader struct {
	position int
	vars     *variables
	entry    value
	place
	server mcp.Server
}

func (r *serverReader) skip(reason string) { r.server.Skip = cmp.Or(r.server.Skip, reason) }

func (r *serverReader) expand(v value) string {
	return r.expandText(v.text(), r.vars.bare)
}

// expandText takes $NAME for a variable too if bare is set. Codex and Zed have no variables.
func (r *serverReader) expandText(text string, bare bool) string {
	var err error
	switch {
	case r.dialect == opencode:
		text, err = r.vars.expandOpencode(text)
	case r.dialect == usual && bare:
		text, err = r.vars.expand(braced(text))
	case r.dialect == usual:
		text, err = r.vars.expand(text)
	}
	if err != nil {
		r.skip(err.Error())
	}
	return text
}

func (r *serverReader) read() {
	s, entry := &r.server, r.entry
	if entry.get("disabled").kind() == 't' || entry.get("enabled").kind() == 'f' {
		r.skip(disabled)
		return
	}
	for _, m := range entry.members() {
		if m.key == "policy" || m.key == "limits" {
			m.name.fault("%q belongs at the top of the config, not in a server", m.key)
		}
	}
	seconds := entry.get("startupSeconds", "startup_timeout_sec").positive()
	if seconds == 0 {
		seconds = entry.get("startup_timeout_ms").positive() / 1000
	}
	s.StartTimeout = time.Duration(min(seconds, 86400) * float64(time.Second))
	command, url := entry.get("command"), entry.get("url", "serverUrl", "httpUrl")
	declared := entry.get("type", "transport")
	kind := strings.ToLower(strings.TrimSpace(declared.text()))
	kind = cmp.Or(map[string]string{"local": "stdio", "remote": "http"}[kind], kind)
	switch {
	case r.dialect == zed && !url.exists() && command.kind() != '"' && !command.get("path").exists():
		r.skip("a Zed extension provides it, and only Zed can start that")
	case entry.get("oidc").kind() == 't':
		r.skip("it needs a token that only Copilot CLI can give it")
	case !slices.Contains([]string{"", "stdio", "sse", "http", "streamable-http", "streamable_http", "streamablehttp"}, kind):
		r.skip(fmt.Sprintf("its type %q is not supported; use stdio, http or sse", kind))
	case command.exists() && (kind == "stdio" || kind == ""):
		r.readCommand()
	case url.exists() && kind != "stdio":
		s.URL, s.SSE, s.Headers = r.expand(url), kind == "sse", r.table(entry.get("headers", "http_headers"))
		r.readCodexHeaders(entry)
		s.OAuth = r.readOAuth(entry)
	case kind == "":
		entry.fault(`%s needs a "command" or a "url"`, entry.path)
	case kind == "stdio":
		entry.fault(`%s needs a "command"`, entry.path)
	default:
		entry.fault(`%s needs a "url"`, entry.path)
	}
}

func (r *serverReader) readCommand() {
	s, entry := &r.server, r.entry
	command, args, env := entry.get("command"), entry.get("args"), entry.get("env", "environment")
	if path := command.get("path"); path.exists() { // Zed's first layout
		command, args, env = path, command.get("args"), command.get("env")
	}
	args.is('[', "a list")
	words := args.elements()
	if list := command.elements(); len(list) > 0 {
		command, words = list[0], append(list[1:], words...)
	}
	if s.Command = r.expand(command); strings.HasPrefix(s.Command, "~") {
		s.Command = r.vars.path(s.Command)
	}
	for _, arg := range words {
		s.Args = append(s.Args, r.expand(arg))
	}
	if dir := entry.get("cwd"); dir.exists() || r.vars.inProject {
		s.Dir = r.vars.path(r.expand(dir))
	}
	s.Env = map[string]string{MountedVariable: "1"}
	if file := r.expand(entry.get("envFile")); file != "" {
		text, err := readText(r.vars.path(file))
		if err != nil {
			r.skip("its envFile cannot be read: " + err.Error())
		}
		maps.Copy(s.Env, parseEnvFile(text))
	}
	for _, name := range forwardedVariables(entry) {
		if text, set := os.LookupEnv(name); set {
			s.Env[name] = text
		}
	}
	maps.Copy(s.Env, r.table(env))
	entry.get("parallelWrites").decode(&s.ParallelWrites)
}

// forwardedVariables names the variables that Codex passes on to a server.
func forwardedVariables(entry value) (names []string) {
	for _, v := range entry.get("env_vars").elements() {
		if v.kind() == '{' {
			v = v.get("name")
		}
		names = append(names, v.text())
	}
	return names
}

// readCodexHeaders adds the headers whose values Codex takes from variables.
func (r *serverReader) readCodexHeaders(entry value) {
	for header, name := range r.table(entry.get("env_http_headers")) {
		if text := os.Getenv(name); strings.TrimSpace(text) != "" {
			r.server.Headers[header] = text
		}
	}
	if name := entry.get("bearer_token_env_var").text(); name != "" {
		if os.Getenv(name) == "" {
			r.skip(fmt.Sprintf("the variable %s is not set", printable(name)))
		}
		r.server.Headers["Authorization"] = "Bearer " + os.Getenv(name)
	}
}

func (r *serverReader) table(v value) map[string]string {
	table := map[string]string{}
	v.is('{', "an object")
	for _, m := range v.members() {
		if m.value.kind() != 'n' {
			// Gemini CLI and Copilot CLI write a secret as $NAME, in a file that may have any name.
			text := m.value.text()
			name, bare := strings.CutPrefix(strings.TrimPrefix(text, "Bearer "), "$")
			table[m.key] = r.expandText(text, r.vars.bare || bare && isVariableName(name) && os.Getenv(name) != "")
		}
	}
	return table
}
