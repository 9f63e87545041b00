package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// scriptFlags are those of the commands that take a script.
type scriptFlags struct {
	options callplan.Options
	limits  []string
}

func (f *scriptFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.Session, "session", "", "share variables, taint and standing answers with the other runs of `NAME`")
	cmd.Flags().StringVar(&f.options.Owner, "owner", "", "the `NAME` of whose run and session it is")
	cmd.Flags().StringSliceVar(&f.limits, "limit", nil, "set a limit of the config, as `NAME=NUMBER`")
}

// addChecksTo adds the flags that bear on the check for mistakes.
func (f *scriptFlags) addChecksTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.options.Strict, "strict", false, "refuse the script if it draws a warning")
	cmd.Flags().String("input", "", "the script's input, as `JSON` or @FILE")
}

func (a *app) runCommand() *cobra.Command {
	var f scriptFlags
	var s setup
	var now, zone string
	var labels []string
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a script or a plan",
		Long: `Run a script or a JSON plan. FILE may be - for standard input.

On a terminal it asks its questions in place. Otherwise the run waits in the store for
approve, deny or answer. Ctrl-C cancels the run.`,
		Example: `  callplan run tidy.js --config mcp.json --input '{"folder": "inbox"}'
  callplan run tidy.js --dry-run
  callplan run fixed.js --mend RUN --dry-run
  echo '6 * 7' | callplan run -`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			if s.zone, err = time.LoadLocation(zone); err != nil {
				return refusal(codeInput, "--zone %q is not a time zone; name one such as UTC or America/Toronto", zone)
			}
			if cmd.Flags().Changed("now") {
				if f.options.Now, err = parseTime(now, s.zone); err != nil {
					return err
				}
			}
			if f.options.Input, err = a.readInput(cmd); err != nil {
				return err
			}
			if f.options.Labels, err = parseLabels(labels); err != nil {
				return err
			}
			if cmd.Flags().Changed("mend") && f.options.Mend == "" {
				return usageError(cmd, "--mend is empty, and without it every call would be made again")
			}
			return a.withScript(ctx, args[0], &f, s, func(w *workspace, source terminal.Source) error {
				return a.follow(ctx, w, printout{source: source}, func(ctx context.Context) (*callplan.Result, error) {
					return w.attempt(ctx, source, f.options, w.engine.Run)
				})
			})
		},
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.options.Title, "title", "", "name the run `TEXT` (default the script's first comment)")
	flags.StringVar(&f.options.ID, "id", "", "give the run this `ID`; the same command again goes on with that run")
	flags.StringArrayVar(&labels, "label", nil, "give the run the label `NAME=VALUE`; may be repeated")
	f.addChecksTo(cmd)
	flags.BoolVar(&f.options.DryRun, "dry-run", false, "make the reads, and only list the writes")
	flags.BoolVarP(&f.options.Yes, "yes", "y", false, "say yes to each approval; never beats a deny, or settles an uncertain call")
	flags.StringVar(&f.options.Mend, "mend", "", "reuse the calls that `RUN` made; with --dry-run, preview that")
	flags.StringVar(&now, "now", "", "stop the script's clock at `TIME`; timers fire at once")
	flags.StringVar(&zone, "zone", "Local", "the script's time zone, by `NAME`")
	flags.BoolVar(&s.readAhead, "read-ahead", false, "start independent reads early")
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	var f scriptFlags
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "Report every problem in a script, or what it can call",
		Long:    "Report every problem in a script or a plan, or else its likely mistakes, its tools, its worst-case calls and what would ask.\nIt calls nothing.",
		Example: "  callplan check tidy.js --config mcp.json",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			if f.options.Input, err = a.readInput(cmd); err != nil {
				return err
			}
			return a.withScript(ctx, args[0], &f, setup{noStore: f.options.Session == "", learned: true}, func(w *workspace, source terminal.Source) error {
				result, err := w.attempt(ctx, source, f.options, w.engine.Check)
				if err == nil {
					a.tell(printout{source: source}, result)
				}
				return err
			})
		},
	}
	f.addTo(cmd)
	f.addChecksTo(cmd)
	return cmd
}

func (a *app) planCommand() *cobra.Command {
	var f scriptFlags
	var graph bool
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Print a script's JSON plan",
		Example: `  callplan plan tidy.js > tidy.json
  callplan plan tidy.js --graph`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.withScript(ctx, args[0], &f, setup{noStore: f.options.Session == "", learned: true}, func(w *workspace, source terminal.Source) error {
				return a.printPlan(ctx, w, source, f.options, graph)
			})
		},
	}
	f.addTo(cmd)
	cmd.Flags().BoolVar(&graph, "graph", false, "print a Mermaid diagram instead")
	return cmd
}

func (a *app) printPlan(ctx context.Context, w *workspace, source terminal.Source, options callplan.Options, graph bool) error {
	var valid *plan.Valid
	result, err := w.attempt(ctx, source, options, func(ctx context.Context, text string, options callplan.Options) (_ *callplan.Result, err error) {
		valid, err = w.engine.Compile(ctx, text, options)
		if problems, ok := errors.AsType[plan.Problems](err); ok {
			return &callplan.Result{Status: callplan.Invalid, Problems: problems}, nil
		}
		return &callplan.Result{Status: callplan.Valid}, err
	})
	if err != nil {
		return err
	}
	if result.Status == callplan.Invalid {
		a.tell(printout{source: source}, result)
		return nil
	}
	a.log.Warnings(source, valid.Warnings())
	switch {
	case graph && a.json:
		result.Output, err = json.Marshal(story.Mermaid(valid.Plan()))
		a.reply(result.Status, result)
	case graph:
		a.print(story.Mermaid(valid.Plan()))
	default:
		var text []byte
		text, err = valid.Plan().Encode()
		a.print(string(text))
	}
	return err
}

// withScript reads a script, and does the work in a workspace that has the servers that it names.
func (a *app) withScript(ctx context.Context, name string, f *scriptFlags, s setup, work func(*workspace, terminal.Source) error) (err error) {
	if f.options.Limits, err = parseLimits(f.limits); err != nil {
		return err
	}
	data, err := a.readFile(ctx, name, mostSourceBytes)
	if err != nil {
		return err
	}
	source := terminal.Source{Name: name}
	if name == "-" {
		source.Name = "<stdin>"
	}
	if source.Text, err = textfile.Decode(data); err != nil {
		source.Text = string(data) // the compiler refuses it, with the line
	}
	s.run = f.options.Mend
	return a.with(ctx, s, func(w *workspace) error {
		boundMemory(f.options.Limits.Or(w.config.Limits))
		session, err := w.records.SessionOf(ctx, f.options.Owner, f.options.Session)
		if err != nil {
			return err
		}
		if err := w.mountFor(ctx, withHelpers(source.Text, session), session.Variables); err != nil {
			return err
		}
		w.warn()
		return work(w, source)
	})
}

// withHelpers adds to a script the source of each helper that it may use, for the servers that those name.
func withHelpers(text string, session *state.Session) string {
	for left, before := maps.Clone(session.Helpers), 0; len(text) > before; {
		before = len(text)
		for name, helper := range left {
			if strings.Contains(text, tree.ScriptName(name)) {
				text += "\n" + helper.Source
				delete(left, name)
			}
		}
	}
	return text
}

// attempt checks or runs a source. If it names a tool that is not mounted, attempt starts the other
// servers and tries again, so that the hint can name the right one. A refused source has made no call.
func (w *workspace) attempt(ctx context.Context, source terminal.Source, options callplan.Options,
	try func(context.Context, string, callplan.Options) (*callplan.Result, error),
) (*callplan.Result, error) {
	result, err := try(ctx, source.Text, options)
	unknown := func(p plan.Problem) bool { return p.Code == "unknown-tool" }
	if err != nil || !slices.ContainsFunc(result.Problems, unknown) {
		return result, err
	}
	if w.config.Path == "" {
		w.log.Warn(noConfig)
	}
	if !w.onlyLacksServers() {
		return result, nil
	}
	if err := w.mount(ctx, config.MountOptions{}); err != nil {
		return nil, err
	}
	return try(ctx, source.Text, options)
}

// onlyLacksServers reports whether some servers were left out, and none of the others is down.
func (w *workspace) onlyLacksServers() bool {
	outages := w.engine.Tools().Outages()
	for _, reason := range outages {
		if reason != config.NotStarted {
			return false
		}
	}
	return len(outages) > 0
}

const noConfig = "no config is named, so there are no tools; give your MCP file with --config or CALLPLAN_CONFIG"
