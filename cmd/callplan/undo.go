package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
)

func (a *app) undoCommand() *cobra.Command {
	var yes, preview, outOfOrder bool
	var owner string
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
				if preview {
					return a.previewUndo(ctx, w, run, owner, keys)
				}
				return a.follow(ctx, w, t, func(ctx context.Context) (*callplan.Result, error) {
					result, err := w.engine.Undo(ctx, run, callplan.UndoOptions{Owner: owner, Keys: keys, Yes: yes, OutOfOrder: outOfOrder})
					if err == nil && result.Run == "" && !a.json {
						a.log.Say("Nothing is left that can be undone.")
					}
					return result, err
				})
			})
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "say yes to each approval; never beats a deny")
	cmd.Flags().BoolVar(&preview, "dry-run", false, "only list what can and cannot be undone")
	cmd.Flags().StringVar(&owner, "owner", "", "undo the run only if it belongs to `NAME`")
	cmd.Flags().BoolVar(&outOfOrder, "out-of-order", false, "put a write back even if a later one to the same thing still stands")
	return cmd
}

func (a *app) previewUndo(ctx context.Context, w *workspace, run, owner string, keys []string) error {
	if record, err := w.engine.Export(ctx, run); err == nil && owner != "" && record.Owner != owner { // as the undo itself would
		return fmt.Errorf("run %q: %w", run, state.ErrNotFound)
	}
	changes, err := w.engine.Changes(ctx, run)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !slices.ContainsFunc(changes, func(c callplan.Change) bool { return c.Key == key }) {
			return fmt.Errorf("run %q: %w: %q", run, callplan.ErrNoChange, key)
		}
	}
	changes = slices.DeleteFunc(changes, func(c callplan.Change) bool { return len(keys) > 0 && !slices.Contains(keys, c.Key) })
	switch {
	case a.json:
		a.reply(callplan.Done, callplan.Result{Status: callplan.Done, DryRun: true, Changes: changes})
	case len(changes) == 0:
		a.out.Say("The run changed nothing.")
	default:
		a.out.Changes(changes)
	}
	return nil
}
