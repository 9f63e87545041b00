package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

const inputUsage = "new input for the steps that have not run yet, as `JSON` or @FILE"

func (a *app) approveCommand() *cobra.Command {
	var always, forRun bool
	var corrected string
	answer := state.Answer{Choice: state.Allow}
	cmd := &cobra.Command{
		Use:   "approve RUN [KEY...]",
		Short: "Allow the calls that a run asks about, and go on",
		Long: `Allow the calls with those keys, open or foreseen, or all that wait for approval now, and go on
with the run. A foreseen call is covered only by its key or by --foreseen.

For an uncertain call, approve means "try again". With no key it covers uncertain calls only
if no approval is open.`,
		Example: `  callplan approve RUN --foreseen
  callplan approve RUN moved.0 moved.2
  callplan approve RUN refund --args '{"order": 17, "sum": 80}'
  callplan approve RUN --for-run`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeQuestions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch corrects := cmd.Flag("args").Changed; {
			case always && forRun:
				return usageError(cmd, "give --always or --for-run, not both")
			case corrects && len(args) != 2:
				return usageError(cmd, "--args corrects one call; give its key after the run")
			case corrects:
				if answer.Args, err = a.readJSON(cmd.Context(), "--args", corrected); err != nil {
					return err
				}
			}
			if always {
				answer.Choice = state.Always
			} else if forRun {
				answer.Choice = state.ForRun
			}
			return a.answer(cmd, args[0], args[1:], answer)
		},
	}
	cmd.Flags().BoolVar(&answer.Foreseen, "foreseen", false, "also allow every foreseen call that has no answer yet")
	cmd.Flags().BoolVar(&forRun, "for-run", false, "also allow this run's later calls of those tools that ask for the same reasons")
	cmd.Flags().BoolVar(&always, "always", false, "also allow those tools for the rest of the run and its session")
	cmd.Flags().StringVar(&corrected, "args", "", "make the call with these arguments instead, as `JSON` or @FILE")
	cmd.Flags().String("input", "", inputUsage)
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	answer := state.Answer{Choice: state.Deny}
	cmd := &cobra.Command{
		Use:   "deny RUN [KEY...]",
		Short: "Refuse the calls that a run asks about, and go on",
		Long: `Refuse the calls with those keys, open or foreseen, or all that wait now, and go on with the run.
The script gets an error named Declined. For an uncertain call, deny means "it failed".`,
		Example:           `  callplan deny RUN moved.1 --message "that one is not an invoice"`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeQuestions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.answer(cmd, args[0], args[1:], answer) },
	}
	cmd.Flags().StringVarP(&answer.Message, "message", "m", "", "tell the script and the model why, in `TEXT`")
	return cmd
}

func (a *app) answerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "answer RUN KEY JSON",
		Short: "Deliver an event, or say what an uncertain call gave",
		Long: `Deliver an outside event, or say that an uncertain call happened and what it gave, and go on
with the run. KEY is the question's key or the event's name. JSON may be @FILE.`,
		Example: `  callplan answer RUN sign-in '{"code": "481516"}'
  callplan answer RUN sent.3 null`,
		Args:              takes(3, 3),
		ValidArgsFunction: a.completeQuestions,
		RunE: func(cmd *cobra.Command, args []string) error {
			value, err := a.readJSON(cmd.Context(), "the value", args[2])
			if err != nil {
				return err
			}
			return a.answer(cmd, args[0], args[1:2], state.Answer{Choice: state.Supply, Value: value})
		},
	}
}

func (a *app) answer(cmd *cobra.Command, run string, keys []string, answer state.Answer) error {
	answers := []state.Answer{answer}
	if len(keys) > 0 {
		answers = nil
	}
	for _, answer.Key = range keys {
		answers = append(answers, answer)
	}
	return a.goOn(cmd, run, func(ctx context.Context, engine *callplan.Engine) (*callplan.Result, error) {
		return engine.Answer(ctx, run, signed(a.person(), answers)...)
	})
}

func (a *app) resumeCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Go on with a run after a crash or a timer",
		Long:  "Go on with a run after a crash, or once its timer is due. No settled call is made again.",
		Example: `  callplan resume RUN
  callplan resume RUN --input '{"limit": 20}'
  callplan resume RUN --wait`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.goOn(cmd, args[0], func(ctx context.Context, engine *callplan.Engine) (*callplan.Result, error) {
				result, err := engine.Resume(ctx, args[0])
				if err != nil || !wait {
					return result, err
				}
				return engine.Wait(ctx, args[0])
			})
		},
	}
	cmd.Flags().String("input", "", inputUsage)
	cmd.Flags().BoolVar(&wait, "wait", false, "stay until the run ends, whoever answers or drives it")
	return cmd
}

// goOn starts the servers that a stored run needs, gives it any new input, and follows the work.
func (a *app) goOn(cmd *cobra.Command, run string, work func(context.Context, *callplan.Engine) (*callplan.Result, error)) error {
	ctx := cmd.Context()
	input, err := a.readInput(cmd)
	if err != nil {
		return err
	}
	return a.with(ctx, setup{run: run}, func(w *workspace) error {
		t, err := w.prepare(ctx, run, false)
		if err == nil && input != nil {
			err = w.engine.SetInput(ctx, run, input)
		}
		if err != nil {
			return err
		}
		return a.follow(ctx, w, t, func(ctx context.Context) (*callplan.Result, error) {
			result, err := work(ctx, w.engine)
			if _, stale := errors.AsType[plan.Problems](err); stale && w.config.Path == "" {
				err = fmt.Errorf("%w\n%s", err, noConfig)
			}
			return result, err
		})
	})
}

// prepare starts the servers that it takes to go on with a run, or to undo it.
func (w *workspace) prepare(ctx context.Context, run string, undo bool) (printout, error) {
	record, err := w.engine.Export(ctx, run)
	if err != nil {
		return printout{}, err
	}
	boundMemory(record.Limits)
	var t printout
	if !undo {
		t.source = terminal.Source{Name: run, Text: record.Script}
		for _, entry := range record.Journal {
			if entry.Kind == state.Remarked {
				t.printed++
			}
		}
		if record.Status.Finished() && record.Undoes == "" { // What an undo has left to do depends on the tools.
			return t, nil
		}
	}
	// The input of an undo names the tools whose calls it puts back.
	text := string(record.Plan)
	if record.Undoes != "" {
		text += string(record.Input)
	}
	if err := w.mountFor(ctx, text, record.Variables); err != nil {
		return t, err
	}
	w.warn()
	return t, nil
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel RUN",
		Short:             "Stop a run, wherever it is driven",
		Long:              "Stop a run and its jobs. Calls in flight are cancelled, and open questions closed as a no.",
		Example:           "  callplan cancel RUN",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRun,
		RunE: a.onStore(func(ctx context.Context, engine *callplan.Engine, args []string) error {
			result, err := engine.CancelBy(ctx, args[0], a.person())
			if err == nil {
				a.tell(printout{printed: len(result.Trail)}, result)
			}
			return err
		}),
	}
}
