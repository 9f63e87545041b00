package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/engine/undoplan"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func taskOf(w *Write, undo *tool.Undo) undoplan.Task {
	t := undoplan.Task{Key: w.Key, Tool: w.Tool, Line: w.Line, Args: w.Args, Secret: w.call.Secret, Result: w.call.Value, Looks: undo.Now != nil}
	t.Before, t.BeforeError = readOf(w.call.Before)
	if before := w.call.Before; before != nil && len(before.Texts) == 1 {
		t.BeforeText = before.Texts[0]
	}
	t.After, t.AfterError = readOf(w.call.After)
	return t
}

func readOf(s *state.Snapshot) (answer json.RawMessage, failure *string) {
	switch {
	case s != nil && s.Error != "":
		return nil, &s.Error
	case s != nil && len(s.Value) > 0:
		return s.Value, nil
	}
	return nil, nil
}

// Plan gives the plan that undoes up to so many calls to the named tools, which all have an Undo.
func Plan(r *registry.Registry, names []string, most int) (*plan.Valid, error) {
	undos := map[string]*tool.Undo{}
	for _, name := range names {
		t, _ := r.Tools.Lookup(name)
		for _, read := range readsOf(r, t.Undo.Before, t.Undo.After) {
			if r.Scripts[read] != nil {
				return nil, fmt.Errorf("the undo of %s cannot be used: %w", name, registry.ScriptSnapshotError(read))
			}
		}
		undos[name] = t.Undo
	}
	return planFor(r, undos, most)
}

func planFor(r *registry.Registry, undos map[string]*tool.Undo, most int) (*plan.Valid, error) {
	names := slices.Sorted(maps.Keys(undos))
	var branches []plan.Step
	for i, name := range names {
		branches = append(branches, plan.Step{
			ID: "tool" + strconv.Itoa(i+1), If: "task.tool == " + strconv.Quote(name), Steps: undoSteps(r.Tools, undos[name]),
			CatchAs: "error", Catch: []plan.Step{leave("failed", "", failed, "error.message")},
		})
	}
	// The one top-level step has a made-up name, so that it does not become a variable of the session.
	steps := []plan.Step{{
		ID: "s1", Each: "input.batches", As: "tasks", InTurn: true, Max: most, Output: "batch",
		Steps: []plan.Step{{ID: "batch", Each: "tasks", As: "task", Max: most, Steps: branches}},
	}}
	valid, err := plan.Validate(&plan.Plan{Version: plan.Version, Steps: steps, Output: "s1.flat()"}, plan.Environment{Tools: r.Tools})
	if err == nil {
		valid, err = r.Expand(valid)
	}
	if problems, refused := errors.AsType[plan.Problems](err); refused {
		return nil, fmt.Errorf("the undo of %s cannot be used: %s; %s", clip.Text(strings.Join(names, ", "), 200), problems[0].Message, problems[0].Hint)
	}
	return valid, err
}

// readsNow reports whether a case's condition needs the read that is made just before the inverse.
func readsNow(c tool.UndoCase) bool {
	return slices.ContainsFunc(tree.Standalone(c.When).Reads, func(v *tree.Var) bool { return v.Name == "now" || v.Name == "nowError" })
}

// undoSteps puts back one task. It ends with a verdict on every path.
func undoSteps(tools *tool.Set, undo *tool.Undo) []plan.Step {
	var steps []plan.Step
	for _, name := range []string{"args", "result", "before", "beforeError", "after", "afterError"} {
		steps = append(steps, plan.Step{ID: name, Let: "task." + name})
	}
	cases := append(slices.Clone(undo.Cases), tool.UndoCase{When: "true", Call: undo.Call, Args: undo.Args, Cannot: undo.Cannot})
	// What cannot be undone is settled before the read where it can be, so that a preview shows it.
	first, second := chooseCase(cases), lookFirst(undo)
	if slices.ContainsFunc(cases, readsNow) {
		first, second = second, first
	}
	steps = slices.Concat(steps, first, second)
	for i, c := range cases {
		if c.Call != "" {
			steps = append(steps, plan.Step{ID: "case" + strconv.Itoa(i+1), If: "chosen == " + strconv.Itoa(i), Steps: []plan.Step{
				{ID: "undo", Line: 1, Call: c.Call, Args: withBeforeText(tools, c), Reason: `="to undo " + task.tool + " of line " + task.line`},
			}})
		}
	}
	return append(steps, leave("undone", "", undone, "undefined"))
}

// chooseCase names the first case that holds, and leaves if that one has no inverse.
func chooseCase(cases []tool.UndoCase) []plan.Step {
	choice := ""
	for i, c := range cases {
		choice += fmt.Sprintf("(%s\n) ? %d : ", c.When, i)
	}
	steps := []plan.Step{{ID: "chosen", Let: choice + "nil"}}
	for i, c := range cases {
		if c.Call == "" {
			reason := strconv.Quote(cmp.Or(c.Cannot, "its tool declares no inverse for this call"))
			steps = append(steps, leave("cannot"+strconv.Itoa(i+1), "chosen == "+strconv.Itoa(i), permanent, reason))
		}
	}
	return steps
}

// lookFirst makes the read before the inverse, and leaves at a conflict. A read that fails may say
// something of the thing, such as that it is gone. If its tool gave no answer, the driver refuses the
// inverse and the history sets the verdict aside.
func lookFirst(undo *tool.Undo) []plan.Step {
	look := plan.Step{ID: "look", Let: "{}"}
	if undo.Now != nil {
		look = plan.Step{
			ID: "look", Steps: []plan.Step{{ID: "read", Line: 1, Call: undo.Now.Call, Args: undo.Now.Args}}, Output: "{answer: read}",
			CatchAs: "failure", Catch: []plan.Step{
				leave("refused", `failure.name == "Declined"`, declined, "failure.message"),
				{ID: "missing", Return: "{error: failure.message}", From: "look"},
			},
		}
	}
	steps := []plan.Step{look, {ID: "now", Let: "look.answer ?? nil"}, {ID: "nowError", Let: "look.error ?? nil"}}
	if undo.Conflict != "" {
		steps = append(steps, leave("conflict", undo.Conflict, conflict, strconv.Quote(undoplan.ConflictReason)))
	}
	return steps
}

// leave gives the step that ends a task with a verdict, if the condition holds. reason is an expression.
func leave(id, condition string, status Status, reason string) plan.Step {
	return plan.Step{ID: id, If: condition, From: "batch", Return: fmt.Sprintf("{key: task.key, status: %q, reason: %s}", status, reason)}
}

// readsOf gives the own names of the tools that the reads call. A read may be nil.
func readsOf(r *registry.Registry, reads ...*tool.Read) (names []string) {
	for _, read := range reads {
		if read == nil {
			continue
		}
		if t, ok := r.Tools.Lookup(read.Call); ok {
			names = append(names, t.Name)
		}
	}
	return names
}
