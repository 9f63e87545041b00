package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
)

func (a *app) undoCommand() *cobra.Command {
	var options callplan.UndoOptions
	cmd := &cobra.Command{
		Use:   "undo RUN [KEY...]",
		Short: "Put back what a run changed",
		Long: `Put back the calls with those keys, or all of a run's writes, newest first. The undo is a run of
its own, and its calls meet the gate. No write is undone twice, and one whose target has changed
since is left as it is. So is one whose target has a later write that has not been put back.`,
		Example: `  callplan undo RUN --dry-run
  callplan undo RUN --yes
  callplan undo RUN moved.3`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, run, keys := cmd.Context(), args[0], args[1:]
			return a.with(ctx, setup{run: run}, func(w *workspace) error {
				t, err := w.prepare(ctx, run, true)
				if err != nil {
					return err
				}
				if w.config.Path == "" {
					a.log.Warn(noConfig)
				}
				if options.Keys = keys; options.DryRun {
					return a.previewUndo(w.engine.Undo(ctx, run, options))
				}
				return a.follow(ctx, w, t, func(ctx context.Context) (*callplan.Result, error) {
					result, err := w.engine.Undo(ctx, run, options)
					if err == nil && result.Run == "" && !a.json {
						a.log.Say("Nothing is left that can be undone.")
					}
					return result, err
				})
			})
		},
	}
	cmd.Flags().BoolVarP(&options.Yes, "yes", "y", false, "say yes to each approval; never beats a deny")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "only list what can and cannot be undone")
	cmd.Flags().StringVar(&options.Owner, "owner", "", "undo the run only if it belongs to `NAME`")
	cmd.Flags().BoolVar(&options.OutOfOrder, "out-of-order", false, "put a write back even if a later one to the same thing still stands")
	return cmd
}

func (a *app) previewUndo(result *callplan.Result, err error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		a.reply(result.Status, result)
	case len(result.Changes) == 0:
		a.out.Say("The run changed nothing.")
	default:
		a.out.Changes(result.Changes)
	}
	return nil
}
