package sched

import (
	"fmt"
	"slices"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file notices a script that takes a tool's first page for all of its list.

// A firstPage is the answer of a step, if that says that there are more pages.
type firstPage struct {
	step *graph.Step
	// list is the field that has the items, and paging lists those that tell of the further pages.
	list   string
	paging []suggest.PagingField
}

// notePage looks at the first answer of each step.
func (m *Machine) notePage(call *pendingCall, answer *js.Object) {
	notes, s := &m.notes, call.step
	if m.config.Trail == nil || s == nil || len(notes.paged) == maxJudged || slices.Contains(notes.paged, s) {
		return
	}
	notes.paged = append(notes.paged, s)
	if !hasList(answer) || m.asksForPart(s) {
		return
	}
	paging := slices.DeleteFunc(pagingIn(answer, true), func(f suggest.PagingField) bool {
		// A bare total may be an amount, unless it stands beside a field such as offset.
		return len(f.Path) == 1 && suggest.Fold(f.Name()) == "total" && !slices.ContainsFunc(fieldsOf(answer), suggest.PicksPart)
	})
	if list := mainList(answer); len(paging) > 0 && list != "" && len(notes.pages) < maxMisses {
		notes.pages = append(notes.pages, firstPage{s, list, paging})
	}
}

func hasList(o *js.Object) bool {
	return o.Len() <= mostFields && slices.ContainsFunc(o.Keys(), func(key string) bool { return kindOf(member(o, key)) == suggest.List })
}

// asksForPart reports whether some call of a step's tool may say which page it wants, or how many items.
func (m *Machine) asksForPart(s *graph.Step) bool {
	return slices.ContainsFunc(m.plan.Calls, func(call *graph.Step) bool {
		return call.Tool == s.Tool && call.Args != nil && (call.Args.Expr != nil || picksPart(call.Args))
	})
}

func picksPart(args *graph.Template) bool {
	return args.Shape != nil && (slices.ContainsFunc(args.Shape.Keys(), suggest.PicksPart) || slices.ContainsFunc(args.Items, picksPart))
}

// tookForAll gives the hint, or nil, for a script that goes through all of a first page, and never looks at whether there are more.
func (m *Machine) tookForAll(page firstPage) *Hint {
	script, s := m.links(), page.step
	looks := func(f suggest.PagingField) bool {
		return script.Reads(f.Path[0]) || script.Reads(f.Name()) || script.Spells(f.Name())
	}
	misread := func(x miss) bool { return x.Tool == s.Tool }
	list := script.GoesThrough(s.Var, page.list)
	if list == nil || slices.ContainsFunc(page.paging, looks) || slices.ContainsFunc(m.notes.misses, misread) || m.scriptTool(list) != "" {
		return nil
	}
	best := slices.MinFunc(page.paging, func(a, b suggest.PagingField) int { return int(a.Way - b.Way) })
	return &Hint{Text: fmt.Sprintf("Line %d got only the first page of %s: its `%s` tells of more, and the script does not read that. "+
		"If all of the items are wanted, go through the further pages too.", s.Line, s.Tool, dotted(best.Path))}
}
