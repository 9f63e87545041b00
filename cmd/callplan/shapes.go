package main

import (
	"context"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/state"
)

// mostShapeBytes bounds a shape as it is shown to a person. --json has all of it.
const mostShapeBytes = 8000

func (a *app) shapesCommand() *cobra.Command {
	var forget bool
	cmd := &cobra.Command{
		Use:   "shapes [TOOL...]",
		Short: "Show or forget what was learned of the tools' answers",
		Long: `Show the shapes that were learned from the answers of tools whose output schema is missing, vague or open.
They hold types and the names of fields, and no value. TOOL is a tool, a server, or a pattern with *; the default is all.`,
		Example: `  callplan shapes
  callplan shapes --forget`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.onStore(func(ctx context.Context, engine *callplan.Engine, names []string) error {
			shapes, err := engine.Shapes(ctx)
			if err != nil {
				return err
			}
			if shapes, err = pickShapes(shapes, names); err == nil && forget {
				err = engine.ForgetShapes(ctx, shapes...)
			}
			if err == nil {
				a.printShapes(shapes, forget)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&forget, "forget", false, "delete them, so that they are learned afresh")
	return cmd
}

// pickShapes gives the shapes that any of the names matches, and fails on a name that matches none.
func pickShapes(shapes []state.Shape, names []string) ([]state.Shape, error) {
	matches := func(name string, s state.Shape) bool {
		fits, _ := path.Match(name, s.Tool) // a malformed pattern matches nothing
		return fits || name == s.Tool || name == s.Server
	}
	for _, name := range names {
		if !slices.ContainsFunc(shapes, func(s state.Shape) bool { return matches(name, s) }) {
			return nil, refusal(codeInput, "nothing was learned of %q; `callplan shapes` lists what was", name)
		}
	}
	return slices.DeleteFunc(shapes, func(s state.Shape) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return matches(name, s) })
	}), nil
}

func (a *app) printShapes(shapes []state.Shape, forgotten bool) {
	switch {
	case a.json:
		a.reply(callplan.Done, struct {
			Status    callplan.Status `json:"status"`
			Shapes    []state.Shape   `json:"shapes"`
			Forgotten bool            `json:"forgotten,omitempty"`
		}{callplan.Done, append([]state.Shape{}, shapes...), forgotten})
	case forgotten:
		a.out.Say("Forgot %s.", phrase.Count(len(shapes), "shape"))
	case len(shapes) == 0:
		a.log.Say("Nothing has been learned yet.")
	default:
		for i, s := range shapes {
			note := ""
			if s.Owner != "" {
				note = " for " + story.Line(s.Owner)
			}
			if i > 0 && shapes[i-1].Tool == s.Tool && shapes[i-1].Owner == s.Owner {
				note += " (another server or definition)"
			}
			a.out.Say("%s%s: %s", story.Line(s.Tool), note, observed.FromSchema(s.Schema).Text(mostShapeBytes))
		}
	}
}
