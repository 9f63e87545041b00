package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/tool"
)

const mostFound = 20

func (a *app) toolsCommand() *cobra.Command {
	var cards bool
	cmd := &cobra.Command{
		Use:   "tools [QUERY...]",
		Short: "List or search the tools that are mounted",
		Example: `  callplan tools --config mcp.json
  callplan tools rename file --cards`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.with(cmd.Context(), setup{noStore: true, learned: cards}, func(w *workspace) error {
				if err := w.mount(cmd.Context(), config.MountOptions{}); err != nil {
					return err
				}
				w.warn()
				if w.config.Path == "" {
					a.log.Warn(noConfig)
				}
				set := w.engine.Tools()
				found := set.All()
				if query := strings.TrimSpace(strings.Join(args, " ")); query != "" {
					found = set.Search(query, mostFound)
				}
				a.printTools(cmd.Context(), w.engine, found, cards)
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&cards, "cards", false, "print each tool's signature, as a model sees it")
	return cmd
}

func (a *app) printTools(ctx context.Context, engine *callplan.Engine, tools []tool.Tool, cards bool) {
	type listed struct {
		tool.Tool
		Forecast callplan.Forecast `json:"forecast"`
	}
	set := engine.Tools()
	all := lists.Map(tools, func(t tool.Tool) listed { return listed{t, engine.Forecast(t.Name)} })
	switch {
	case a.json:
		a.reply(callplan.Done, struct {
			Status      callplan.Status   `json:"status"`
			Tools       []listed          `json:"tools"`
			Unavailable map[string]string `json:"unavailable,omitempty"`
		}{callplan.Done, all, set.Outages()})
	case len(tools) == 0:
		a.log.Say("No tool was found.")
	case cards:
		for _, t := range tools {
			a.out.Say("%s\n", engine.Card(ctx, t.Name))
		}
	default:
		rows := [][]string{{"TOOL", "KIND", "GATE", "DESCRIPTION"}}
		for _, t := range all {
			kind := "write"
			if strings.HasPrefix(t.Name, config.ScriptPrefix) { // its own call only checks its arguments
				kind = "script"
			} else if t.EffectiveHints().ReadOnly {
				kind = "read"
			}
			if t.Forecast.Taints {
				kind += ", taints"
			}
			rows = append(rows, []string{set.ScriptName(t.Name), kind, terminal.Forecast(t.Forecast.Verdict, t.Forecast.AsksOn), t.Summary()})
		}
		a.out.Table(rows)
	}
}
