package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/state"
)

func (a *app) eventsCommand() *cobra.Command {
	var after uint64
	var send bool
	cmd := &cobra.Command{
		Use:   "events",
		Short: "List the questions that opened or closed and the runs that ended, or send them",
		Long: `List the store's numbered events, oldest first. With --send, post those that the config's webhook has not
had yet, and list them. A running serve or ui sends them by itself.`,
		Example: `  callplan events --after 41
  callplan events --send --config mcp.json`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if send && after > 0 {
				return usageError(cmd, "--send goes on from the webhook's own place, and takes no --after")
			}
			return a.with(cmd.Context(), setup{}, func(w *workspace) error {
				if send {
					return a.sendEvents(cmd.Context(), w)
				}
				var events []state.RunEvent
				for event, err := range w.engine.Events(cmd.Context(), after) {
					if errors.Is(err, state.ErrDamaged) && event.Number > 0 {
						a.log.Warn(err.Error())
						continue
					} else if err != nil {
						return err
					}
					events = append(events, event)
				}
				a.printEvents(events)
				return nil
			})
		},
	}
	cmd.Flags().Uint64Var(&after, "after", 0, "list only the events with a number above `N`")
	cmd.Flags().BoolVar(&send, "send", false, "send the new events to the config's webhook")
	return cmd
}

func (a *app) sendEvents(ctx context.Context, w *workspace) error {
	hook := w.config.Webhook
	if hook == nil {
		return refusal(codeConfig, `--send needs a config with "webhook": {"url": …, "secret": …}`)
	} else if hook.Fault != nil {
		return refusal(codeConfig, "webhook: %v", hook.Fault)
	}
	var sent []state.RunEvent
	err := w.records.Deliver(ctx, hook.Subscriber(), limits.Lease, func(ctx context.Context, event state.RunEvent) error {
		sent = append(sent, event)
		return hook.Send(ctx, event)
	})
	if err == nil {
		a.printEvents(sent)
	}
	return err
}

func (a *app) printEvents(events []state.RunEvent) {
	if a.json {
		a.reply(callplan.Done, struct {
			Status callplan.Status  `json:"status"`
			Events []state.RunEvent `json:"events"`
		}{callplan.Done, append([]state.RunEvent{}, events...)})
		return
	}
	if len(events) == 0 {
		a.log.Say("There are no new events.")
		return
	}
	rows := [][]string{{"NUMBER", "TIME", "RUN", "EVENT", "DETAIL"}}
	for _, e := range events {
		detail := cmp.Or(string(e.Status), e.Key+" "+e.Tool)
		if e.Choice != "" {
			detail += ": " + string(e.Choice)
		}
		if e.By != "" {
			detail += " by " + e.By
		}
		rows = append(rows, []string{strconv.FormatUint(e.Number, 10), e.Time.Local().Format(time.DateTime), e.Run, string(e.Type), detail})
	}
	a.out.Table(rows)
}
