package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/internal/text/phrase"
)

func (a *app) pruneCommand() *cobra.Command {
	var olderThan string
	cmd := &cobra.Command{
		Use:     "prune",
		Short:   "Delete the runs that finished long ago",
		Long:    "Delete the runs that finished long ago, and the sessions that nothing has used since. A deleted run\ncannot be undone or mended. Runs that still wait are kept.",
		Example: "  callplan prune --older-than 7d",
		Args:    takes(0, 0),
		RunE: a.onStore(func(ctx context.Context, engine *callplan.Engine, _ []string) error {
			age, err := config.ParseAge(olderThan)
			if err != nil {
				return refusal(codeInput, "--older-than %v", err)
			}
			return a.tellDeleted(engine.Prune(ctx, time.Now().Add(-age)))
		}),
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "30d", "the `AGE` beyond which a finished run is deleted")
	return cmd
}

func (a *app) deleteCommand() *cobra.Command {
	var owner string
	cmd := &cobra.Command{
		Use:   "delete [RUN]",
		Short: "Delete one run, or all of an owner's data",
		Long: `Delete a finished run with its jobs, undos and events. With --owner, cancel that owner's unfinished
runs, and delete all of their runs, events and sessions. This cannot be undone.`,
		Example: `  callplan delete RUN
  callplan delete --owner ann`,
		ValidArgsFunction: a.completeRun,
		Args: func(cmd *cobra.Command, args []string) error {
			if (len(args) > 0) == cmd.Flags().Changed("owner") {
				return usageError(cmd, "give either RUN or --owner")
			}
			return takes(0, 1)(cmd, args)
		},
		RunE: a.onStore(func(ctx context.Context, engine *callplan.Engine, args []string) error {
			if len(args) > 0 {
				return a.tellDeleted(engine.Delete(ctx, args[0]))
			}
			return a.tellDeleted(engine.DeleteOwner(ctx, owner))
		}),
	}
	cmd.Flags().StringVar(&owner, "owner", "", "the `OWNER` whose data is deleted")
	return cmd
}

func (a *app) tellDeleted(runs []string, err error) error {
	if a.origins().forget(runs...); err != nil {
		return err
	}
	if !a.json {
		a.out.Say("Deleted %s.", phrase.Count(len(runs), "run"))
		return nil
	}
	a.reply(callplan.Done, struct {
		Status callplan.Status `json:"status"`
		Pruned []string        `json:"pruned"`
	}{callplan.Done, append([]string{}, runs...)})
	return nil
}

func (a *app) rekeyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rekey",
		Short: "Encrypt the store, or move it to a new key",
		Long: `Encrypt all of the store with the first key in ` + stores.KeyVariable + `. Any further keys there, after
commas, open what was encrypted before. Each is 32 bytes in hex or base64.

Runs may go on meanwhile, in processes that have the same first key. A store that is not encrypted yet
must not be in use. If this is interrupted, run it again.`,
		Example: "  callplan rekey --store runs.db",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			rewritten, err := stores.Rekey(cmd.Context(), a.chosenStore())
			if err != nil {
				return refusal(codeStore, "%v", err)
			}
			told := "Encrypted " + phrase.Count(rewritten, "value") + ". The store now needs only the first key."
			if a.json {
				a.replyText(told)
			} else {
				a.out.Say("%s", told)
			}
			return nil
		},
	}
}
