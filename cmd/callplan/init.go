package main

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/tool"
)

// An installer is one use of init.
type installer struct {
	*app
	yes, dryRun, noStart bool
	// said tells the person, and keeps out of the way of --json.
	said    *terminal.Printer
	answers *bufio.Reader
}

// An installation is what init did, or would do, with one client's file.
type installation struct {
	*config.Migration
	config.Suggestion
	Changed bool `json:"changed"`
}

func (a *app) initCommand() *cobra.Command {
	in := &installer{app: a}
	cmd := &cobra.Command{
		Use:   "init [FILE...]",
		Short: "Put callplan in front of your MCP clients' servers",
		Long: `Find your MCP clients' config files, or take those that you name. For each, show the change and ask:
its servers move to a config of callplan's own, and the client gets one entry in their place.
The file keeps its comments and layout, and a backup is made first.

If you agree, the servers are started once, and callplan proposes which of their tools only read.
No tool is called. With --yes, a file in the working directory is changed only if you name it.`,
		Example: `  callplan init
  callplan init --dry-run
  callplan init .mcp.json --yes`,
		Args: takes(0, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.said, in.answers = a.out, bufio.NewReader(a.stdin)
			if a.json {
				in.said = a.log
			}
			if a.configPath != "" {
				args = append(args, a.configPath)
			}
			return in.run(cmd.Context(), args)
		},
	}
	cmd.Flags().BoolVarP(&in.yes, "yes", "y", false, "start the servers, take the proposal and make the change, without asking")
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "only show the change; start no server, unless with --yes")
	cmd.Flags().BoolVar(&in.noStart, "no-start", false, "start no server, and so propose no hints")
	return cmd
}

func (in *installer) run(ctx context.Context, paths []string) error {
	var files []config.ClientFile
	for _, path := range paths {
		file, err := config.ClientFileAt(path)
		if err != nil {
			return refusal(codeFile, "%v", err)
		}
		files = append(files, file)
	}
	if len(paths) == 0 {
		if files = config.FindClientFiles(); len(files) == 0 {
			return refusal(codeConfig, "no MCP client's config was found; name yours, as in `callplan init FILE`")
		}
	}
	command, err := in.gatewayCommand()
	if err != nil {
		return err
	}
	done, faults := []installation{}, []string(nil)
	for _, file := range files {
		if file.Project && in.yes && len(paths) == 0 {
			in.said.Say("%s belongs to a project, and is left as it is. Name it to change it.\n", file.Path)
			continue
		}
		m, err := config.NewMigration(file, command)
		if err == nil {
			done = append(done, installation{Migration: m})
			err = in.install(ctx, &done[len(done)-1])
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			faults = append(faults, err.Error())
		}
	}
	if len(faults) > 0 {
		return refusal(codeConfig, "%s", strings.Join(faults, "\n"))
	}
	if in.json {
		in.reply(callplan.Done, struct {
			Status  callplan.Status `json:"status"`
			Clients []installation  `json:"clients"`
		}{callplan.Done, done})
	}
	return nil
}

// gatewayCommand names this program by its whole path, since a desktop client has a short PATH. It
// prefers the name on the PATH, which outlasts an upgrade.
func (in *installer) gatewayCommand() ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if onPath, err := exec.LookPath("callplan"); err == nil && filepath.IsAbs(onPath) && sameFile(onPath, program) {
		program = onPath
	}
	command, store := []string{program, "serve"}, in.storeLocation
	if in.namespace != "" {
		command = append(command, "--namespace", in.namespace)
	}
	if store == "" {
		return command, nil
	}
	if !stores.Shared(store) {
		store, err = filepath.Abs(store)
	}
	return append(command, "--store", store), err
}

func (in *installer) install(ctx context.Context, i *installation) error {
	defer in.said.Say("")
	in.said.Say("%s: %s", i.Client, i.Path)
	for _, name := range i.Moved {
		in.said.Say("  %s: %s", name, i.Describe(name))
	}
	mayStart := len(i.Moved) > 0 && !in.noStart && (in.yes || !in.dryRun)
	if mayStart && in.confirm(ctx, "Start these servers once, to list their tools?") {
		tools, err := i.Probe(ctx)
		if err != nil {
			return err
		}
		proposal := i.Propose(tools)
		in.showProposal(tools, proposal)
		if len(proposal.Hints)+len(proposal.Rules) > 0 && in.confirm(ctx, "Is that right? If not, each tool keeps what its server says of it.") {
			i.Suggestion = proposal
		}
	}
	for _, name := range slices.Sorted(maps.Keys(i.Left)) {
		in.said.Say("  %s stays with the client: %s", name, i.Left[name])
	}
	if len(i.Moved) == 0 {
		in.said.Say("It has no server to move.")
		return nil
	}
	in.showChange(i.Migration)
	if in.dryRun || !in.confirm(ctx, "Make this change?") {
		in.said.Say("Nothing was changed. Answer y, or give --yes, to make the change.")
		return nil
	}
	if err := i.Apply(i.Suggestion); err != nil {
		return err
	}
	i.Changed = true
	in.said.Say("Done. Restart %s to use it.\n  The hints and the policy are in %s\n  To go back, put this in the file's place: %s", i.Client, i.Config, i.Backup)
	return nil
}

// showProposal lists each server's tools by what the gate will do with them.
func (in *installer) showProposal(tools []tool.Tool, p config.Suggestion) {
	headings := []string{"read, as the server says, and run without asking", "seem only to read, and will run without asking", "will ask"}
	groups, local := map[string][3][]string{}, map[string]bool{}
	for _, t := range tools {
		group, kind := groups[t.Server], 2
		if t.EffectiveHints().ReadOnly {
			kind = 0
		} else if p.Hints[t.Name].ReadOnly {
			kind = 1
		}
		group[kind] = append(group[kind], strings.TrimPrefix(t.Name, t.Server+"."))
		groups[t.Server], local[t.Server] = group, local[t.Server] || p.Hints[t.Name].OpenWorld != nil
	}
	for _, server := range slices.Sorted(maps.Keys(groups)) {
		in.said.Say("\nThe tools of %s:", server)
		for kind, names := range groups[server] {
			if len(names) > 0 {
				in.said.Say("  These %s: %s", headings[kind], strings.Join(names, ", "))
			}
		}
		if local[server] {
			in.said.Say("  They seem to stay on this machine, so their answers will not count as a stranger's.")
		}
	}
	if len(p.Rules) > 0 {
		in.said.Say("\nA first policy:")
	}
	for _, rule := range p.Rules {
		in.said.Say("  %s %s: %s", rule.Then, rule.Tool, rule.Reason)
	}
}

// showChange names the entries that go, and does not print them, since they may hold secrets.
func (in *installer) showChange(m *config.Migration) {
	in.said.Say("\nIn %s:", m.Path)
	for _, name := range m.Moved {
		in.said.Say("  - %s", name)
	}
	for line := range strings.Lines(m.Entry()) {
		in.said.Say("  + %s", strings.TrimSuffix(line, "\n"))
	}
	in.said.Say("The servers move to %s.", m.Config)
	if m.Project {
		in.said.Say("Both paths are this machine's. Others who share the project's file would lose its servers.")
	}
}

// confirm takes only a yes for a yes. With --json it does not ask.
func (in *installer) confirm(ctx context.Context, question string) bool {
	if in.yes || in.json || ctx.Err() != nil {
		return in.yes && ctx.Err() == nil
	}
	_, _ = fmt.Fprintf(in.stdout, "%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := in.answers.ReadString('\n') // the end of the input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		if !terminal.IsTerminal(in.stdin) {
			in.said.Say("%s", line)
		}
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
