package sched

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/hints"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/suggest"
)

// This file tells whether an answer has further pages, and notices a script that takes the first for all of its list.

// A page is an answer, which may be nil, as a [suggest.Page].
type page struct{ answer *js.Object }

func (p page) FieldsAt(path []string) []string {
	part, _ := partAt(p.answer, path).(*js.Object)
	return fieldsOf(part)
}

func (p page) KindAt(path []string) suggest.Kind { return kindOf(partAt(p.answer, path)) }

func (p page) HasToken(path []string) bool {
	text, _ := partAt(p.answer, path).(string)
	return len(text) > len("UTC+10:00") || strings.ContainsFunc(text, unicode.IsLower) // as no number or time zone is
}

// pagingIn lists the fields of o, which may be nil, that tell of further pages, if [hasMore] holds for them.
func pagingIn(o *js.Object, isFirst bool) []suggest.PagingField {
	if fields := pagingFields(o); hasMore(o, fields, isFirst) {
		return fields
	}
	return nil
}

// pagingFields leaves out the counts that are null.
func pagingFields(o *js.Object) []suggest.PagingField {
	return slices.DeleteFunc(suggest.PagingFields(page{o}), func(f suggest.PagingField) bool { return f.Way >= suggest.PageCount && partAt(o, f.Path) == nil })
}

// hasMore reports whether a page's fields say that there are further ones. isFirst says that it is the tool's first
// answer, which alone can be held against a total.
func hasMore(o *js.Object, fields []suggest.PagingField, isFirst bool) (more bool) {
	for _, f := range fields {
		value := partAt(o, f.Path)
		count, _ := value.(float64)
		switch f.Way {
		case suggest.MoreFlag, suggest.LastFlag:
			if js.Truthy(value) == (f.Way == suggest.LastFlag) {
				return false
			}
			more = true
		case suggest.Total:
			isShorter := func(field string) bool {
				list, ok := member(o, field).(*js.Array)
				return ok && float64(len(list.Items)) < count
			}
			more = more || isFirst && slices.ContainsFunc(fieldsOf(o), isShorter) && isShorter(mainList(o)) // The first test is far quicker.
		case suggest.PageCount:
			more = more || isFirst && count > 1
		default:
			more = more || js.Truthy(value)
		}
	}
	return more
}

// A firstPage is the answer of a step, if that says that there are more pages.
type firstPage struct {
	step *graph.Step
	// list is the field that has the items, and paging lists those that tell of the further pages.
	list   string
	paging []suggest.PagingField
}

// notePage looks at a tool's first answer, unless many others came before it.
func (m *Machine) notePage(call *pendingCall, answer *js.Object) {
	notes, s := &m.notes, call.step
	if s == nil || len(notes.origins) > maxJudged || m.answersOf(call.tool) != 1 || !m.mayBePage(answer) {
		return
	}
	all := pagingFields(answer)
	paging := lists.Filter(all, func(f suggest.PagingField) bool {
		return tellsOfMore(answer, f) && suggest.IsSurelyPaging(f, fieldsOf(answer))
	})
	if paging == nil || len(notes.pages) == maxMisses || asksForPart(s) || !hasMore(answer, all, true) || slices.ContainsFunc(paging, m.looksAt) {
		return
	}
	list := mainList(answer)
	// Some tools give a cursor on the last page too, which a count then shows. A flag is taken at its word.
	isFlag := func(f suggest.PagingField) bool { return f.Way == suggest.MoreFlag || f.Way == suggest.LastFlag }
	isAll := func(f suggest.PagingField) bool {
		count, isCount := partAt(answer, f.Path).(float64)
		return isCount && count > 0 && (f.Way == suggest.PageCount && count <= 1 || f.Way == suggest.Total && count <= float64(len(member(answer, list).(*js.Array).Items)))
	}
	if list != "" && (slices.ContainsFunc(paging, isFlag) || !slices.ContainsFunc(all, isAll)) {
		notes.pages = append(notes.pages, firstPage{s, list, paging})
	}
}

// answersOf counts those that a tool has given, up to 2.
func (m *Machine) answersOf(tool string) (count int) {
	for i := 0; i < len(m.notes.origins) && count < 2; i++ {
		if m.notes.origins[i].tool == tool {
			count++
		}
	}
	return count
}

// tellsOfMore reports whether a field of a page is set as it is while there are more. Some tools end with "0", -1 or "false".
func tellsOfMore(page *js.Object, f suggest.PagingField) bool {
	value := partAt(page, f.Path)
	number, _ := value.(float64)
	return (js.Truthy(value) && number >= 0 && value != "0" && value != "false") != (f.Way == suggest.LastFlag)
}

// looksAt reports whether the script names a field that tells of further pages, or the part that holds it.
func (m *Machine) looksAt(f suggest.PagingField) bool {
	if strings.Contains(m.plan.Script, "."+f.Name()) { // which is far quicker than the links
		return true
	}
	return m.links().Reads(f.Path[0]) || m.links().Reads(f.Name()) || m.links().Spells(f.Name())
}

// mayBePage is a quick test that an answer has a list, and beside it a field that may tell of further pages and that the script does not name.
func (m *Machine) mayBePage(o *js.Object) bool {
	const most = 24
	has := func(test func(key string, value js.Value) bool) bool {
		for key, value := range o.All() {
			if test(key, value) {
				return true
			}
		}
		return false
	}
	return o.Len() <= most && has(func(_ string, value js.Value) bool { return kindOf(value) == suggest.List }) && has(func(key string, value js.Value) bool {
		return value != nil && kindOf(value) != suggest.List && suggest.StartsAsPaging(key) && !strings.Contains(m.plan.Script, key)
	})
}

// asksForPart reports whether a step's call may say which page it wants, or how many items.
func asksForPart(s *graph.Step) bool {
	return s.Args != nil && (s.Args.Expr != nil || picksPart(s.Args) || bytes.Contains(bytes.ToLower(s.RawArgs), []byte(" limit ")))
}

func picksPart(args *graph.Template) bool {
	return args.Shape != nil && (slices.ContainsFunc(args.Shape.Keys(), suggest.PicksPart) || slices.ContainsFunc(args.Items, picksPart))
}

// tookForAll gives the hint, or nil, for a script that is done, went through all of a first page, and never looks at whether there are more.
func (m *Machine) tookForAll(page firstPage) *hints.Hint {
	s := page.step
	// A second answer of the tool may have been the next page.
	if m.result == nil || m.result.Failure != nil || m.answersOf(s.Tool) > 1 {
		return nil
	}
	list, misread := m.links().GoesThrough(s.Var, page.list), func(x miss) bool { return x.Tool == s.Tool }
	if list == nil || slices.ContainsFunc(m.notes.misses, misread) || m.scriptTool(list) != "" {
		return nil
	}
	best := slices.MinFunc(page.paging, func(a, b suggest.PagingField) int { return int(a.Way - b.Way) })
	return &hints.Hint{Text: fmt.Sprintf("Line %d got only the first page of %s: its `%s` tells of more, and the script does not read that. "+
		"If all of the items are wanted, go through the further pages too.", s.Line, s.Tool, dotted(best.Path))}
}
