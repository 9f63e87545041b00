package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

var runStatuses = []string{"running", "suspended", "done", "failed", "cancelled"}

// A runFilter holds the flags of `runs`.
type runFilter struct {
	status, owner, since, before, after, text string
	labels                                    []string
	last                                      uint
}

func (a *app) runsCommand() *cobra.Command {
	var f runFilter
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs in the store, newest first",
		Example: `  callplan runs --status suspended
  callplan runs --owner ann --label team=billing --since 7d
  callplan runs --search "move_file invoice"`,
		Args: takes(0, 0),
	}
	cmd.RunE = a.onStore(func(ctx context.Context, engine *callplan.Engine, _ []string) error {
		if cmd.Flags().Changed("owner") && f.owner == "" { // an unset shell variable must not list everybody's
			return refusal(codeInput, "--owner is empty")
		}
		return a.listRuns(ctx, engine, &f)
	})
	flags := cmd.Flags()
	flags.StringVar(&f.status, "status", "", "list only the runs with this `STATUS`, or with one of several that commas part")
	flags.StringVar(&f.owner, "owner", "", "list only the runs of this `OWNER`")
	flags.StringArrayVar(&f.labels, "label", nil, "list only the runs with the label `NAME=VALUE`; may be repeated")
	flags.StringVar(&f.since, "since", "", "list only the runs started at `TIME` or later, such as 2026-03-02 or 7d")
	flags.StringVar(&f.before, "before", "", "list only the runs started before `TIME`")
	flags.StringVar(&f.text, "search", "", "list only the runs with each word of `TEXT` in their title, tools or arguments")
	flags.UintVarP(&f.last, "last", "n", 0, "list only the newest `N`")
	flags.StringVar(&f.after, "after", "", "go on from the `CURSOR` that a listing with --last gave")
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(runStatuses, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *runFilter) query() (q state.Query, err error) {
	q = state.Query{Owner: f.owner, After: f.after}
	for status := range strings.SplitSeq(f.status, ",") {
		if slices.Contains(runStatuses, status) {
			q.Status = append(q.Status, state.Status(status))
		} else if f.status != "" {
			return q, refusal(codeInput, "--status %q is not one of %q", status, runStatuses)
		}
	}
	if q.Labels, err = parseLabels(f.labels); err != nil {
		return q, err
	}
	if q.Since, err = parseMoment("--since", f.since); err == nil {
		q.Before, err = parseMoment("--before", f.before)
	}
	return q, err
}

// parseMoment reads a time, a local date, or an age. An empty text gives the zero time.
func parseMoment(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if age, err := config.ParseAge(text); err == nil {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, refusal(codeInput, "%s %q is not a time; write it as 2026-03-02, 2026-03-02T09:00:00Z or 7d", flag, text)
}

func (a *app) listRuns(ctx context.Context, engine *callplan.Engine, f *runFilter) error {
	query, err := f.query()
	if err != nil {
		return err
	}
	runs, next, search := []state.Summary{}, "", story.NewSearch(f.text, engine.Export)
	for run, err := range engine.Find(ctx, query) {
		if f.last > 0 && uint(len(runs)) == f.last {
			next = runs[len(runs)-1].Cursor()
			break
		}
		wanted := err == nil
		if wanted {
			wanted, err = search.Matches(ctx, run)
		}
		switch {
		case errors.Is(err, state.ErrDamaged) || errors.Is(err, state.ErrNewer):
			a.log.Warn(err.Error())
		case err != nil:
			return err
		case wanted:
			runs = append(runs, run)
		}
	}
	switch {
	case a.json:
		a.reply(callplan.Done, struct {
			Status callplan.Status `json:"status"`
			Runs   []state.Summary `json:"runs"`
			Next   string          `json:"next,omitempty"`
		}{callplan.Done, runs, next})
	case len(runs) == 0 && f.text != "":
		a.log.Say("No run has %q in its title, its tools or their arguments.", f.text)
	case len(runs) == 0:
		a.log.Say("There are no runs.")
	default:
		if a.printRuns(runs); next != "" {
			a.log.Say("For older ones, add --after %s", next)
		}
	}
	return nil
}

func (a *app) printRuns(runs []state.Summary) {
	owned := slices.ContainsFunc(runs, func(run state.Summary) bool { return run.Owner != "" })
	row := func(run, status, started, owner, title string) []string {
		if owned {
			return []string{run, status, started, owner, title}
		}
		return []string{run, status, started, title}
	}
	rows := [][]string{row("RUN", "STATUS", "STARTED", "OWNER", "TITLE")}
	for _, run := range runs {
		status := string(run.Status)
		if run.Questions > 0 {
			status += ", " + phrase.Count(run.Questions, "question")
		}
		rows = append(rows, row(run.Run, status, run.Created.Local().Format(time.DateTime), clip.Text(run.Owner, 40), clip.Text(run.Intent, 80)))
	}
	a.out.Table(rows)
}

func parseLabels(flags []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, label := range flags {
		name, value, ok := strings.Cut(label, "=")
		if _, twice := labels[name]; !ok || twice {
			return nil, refusal(codeInput, "--label %q is not NAME=VALUE with a name of its own", label)
		}
		labels[name] = value
	}
	return labels, nil
}
