// Command callplan checks and runs model-written scripts against MCP servers, one gated call at a
// time. docs/command.md describes it.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	_ "time/tzdata" // a run's zone must resolve on every machine that may resume it

	"github.com/spf13/cobra"

	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// A reader that goes away, as head does, must not end a run between two calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(newApp(os.Stdin, os.Stdout, os.Stderr).execute(ctx, os.Args[1:]))
}

// An app is one use of the command.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer
	// out has the result for a person, and log all that is said around it.
	out, log *terminal.Printer

	configPath, storeLocation string
	namespace, by             string
	json                      bool

	// exit is the status to end with, and replied whether the JSON object has been written.
	exit    int
	replied bool
}

func newApp(stdin *os.File, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, stderr: stderr, out: terminal.NewPrinter(stdout), log: terminal.NewPrinter(stderr)}
}

// Each of these gives what its flag says, or else its variable.
func (a *app) chosenConfig() string    { return cmp.Or(a.configPath, os.Getenv("CALLPLAN_CONFIG")) }
func (a *app) chosenStore() string     { return cmp.Or(a.storeLocation, os.Getenv("CALLPLAN_STORE")) }
func (a *app) chosenNamespace() string { return cmp.Or(a.namespace, os.Getenv("CALLPLAN_NAMESPACE")) }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "callplan",
		Short: "Run a model's script against your tools, one gated call at a time",
		Long: `callplan compiles JavaScript that calls tools into an inert plan, checks all of it, and runs it
one gated call at a time. A run that needs a yes waits in a store, and goes on in any process.

Exit status: 0 valid or done, 1 failed or cancelled, 2 invalid, 3 suspended, 4 running.`,
		Example: `  callplan run tidy.js --config mcp.json
  callplan approve RUN --config mcp.json`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.carryFlags() },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.configPath, "config", "", "the MCP config `FILE` (default $CALLPLAN_CONFIG)")
	flags.StringVar(&a.storeLocation, "store", "", "a SQLite `PATH`, or a redis:// or postgres:// URL (default $CALLPLAN_STORE, or your state folder)")
	flags.StringVar(&a.namespace, "namespace", "", "keep to the part of the store that has this `NAME` (default $CALLPLAN_NAMESPACE)")
	flags.StringVar(&a.by, "by", "", "answer or cancel as `NAME` (default your user name)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err.Error()) })

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Scripts:", a.runCommand(), a.checkCommand(), a.planCommand(), a.saveCommand(), a.toolsCommand(), a.shapesCommand())
	group("Runs:", a.approveCommand(), a.denyCommand(), a.answerCommand(), a.resumeCommand(), a.cancelCommand(), a.undoCommand())
	group("Records:", a.runsCommand(), a.showCommand(), a.brokenCommand(), a.exportCommand(), a.importCommand(), a.eventsCommand(), a.pruneCommand(), a.deleteCommand(), a.rekeyCommand())
	group("Servers:", a.initCommand(), a.serveCommand(), a.uiCommand(), a.loginCommand(), a.logoutCommand())
	root.AddCommand(versionCommand())
	return root
}

// execute runs the command line, and gives the exit status.
func (a *app) execute(ctx context.Context, args []string) int {
	cobra.EnableCommandSorting = false
	root := a.rootCommand()
	root.SetArgs(protectNumbers(args))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	var text bytes.Buffer
	wantsJSON := hasJSONFlag(args)
	if wantsJSON && args[0] != cobra.ShellCompRequestCmd && args[0] != cobra.ShellCompNoDescRequestCmd {
		root.SetOut(&text)
	}
	addCompletion(root)
	switch err := root.ExecuteContext(ctx); {
	case err != nil:
		a.json = wantsJSON // the flags may not have been read as far as --json
		a.fail(ctx, err)
	case text.Len() > 0:
		a.replyText(text.String())
	}
	return a.exit
}

func hasJSONFlag(args []string) (on bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			on, _ = strconv.ParseBool(value)
		}
		on = on || arg == "--json"
	}
	return on
}

// protectNumbers keeps the JSON in `answer RUN KEY -5` from being read as a flag.
func protectNumbers(args []string) []string {
	protected := append([]string{}, args...) // never nil, which cobra takes to mean os.Args
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && json.Valid([]byte(arg)) && slices.Contains(args[:i], "answer") {
			protected[i] = " " + arg
		}
	}
	return protected
}

// carryFlags makes the commands that are suggested find the same config and store from any folder.
func (a *app) carryFlags() {
	flags := ""
	if path := a.configPath; path != "" {
		if whole, err := filepath.Abs(path); err == nil && path[0] != '~' {
			path = whole
		}
		flags += " --config " + terminal.Quote(path)
	}
	if stores.Shared(a.storeLocation) {
		flags += " --store " + terminal.Quote(withoutPassword(a.storeLocation))
	} else if a.storeLocation != "" {
		flags += " --store " + terminal.Quote(stores.Absolute(a.storeLocation))
	}
	if a.namespace != "" {
		flags += " --namespace " + terminal.Quote(a.namespace)
	}
	a.out.Flags, a.log.Flags = flags, flags
}
