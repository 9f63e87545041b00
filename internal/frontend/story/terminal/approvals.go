package terminal

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/state"
)

// A review is a list of approvals, and what the person has changed in it so far.
type review struct {
	*Prompt
	list     present.List
	decision present.Decision
	rule     *present.Rule
}

// commands gives the letter that each longer word stands for.
var commands = map[string]string{
	"yes": "y", "allow": "y", "no": "n", "d": "n", "deny": "n", "run": "r", "always": "a",
	"edit": "e", "save": "s", "pick": "p", "view": "v", "later": "l",
}

var offerLetters = map[state.Choice]string{state.ForRun: "r", state.Always: "a"}

func (p *Prompt) askApprovals(ctx context.Context, run Run, list present.List) []state.Answer {
	r := &review{Prompt: p, list: list, decision: present.Decision{Corrected: map[int]json.RawMessage{}}}
	if p.Propose != nil {
		r.rule = p.Propose(run.Questions, run.Foreseen)
	}
	p.printer.heading(run, list.Title())
	p.printer.list(run, list, byNumber(list))
	for r.explain(); ; {
		word, rest := r.command(ctx, r.menu())
		offer := slices.IndexFunc(r.offers(), func(o present.Offer) bool { return offerLetters[o.Choice] == word })
		switch {
		case word == "l":
			return nil
		case word == "n":
			r.decision.Message = rest
			return r.answers(state.Deny)
		case word == "x" && len(list.Calls) > 1:
			r.leaveOut(rest)
		case word == "e":
			r.correct(rest)
		case rest != "": // "yes but not the last one" is not a yes
			r.explain()
		case word == "y":
			return r.answers(state.Allow)
		case offer >= 0:
			return r.answers(list.Offers[offer].Choice)
		case word == "v":
			p.printer.list(run, present.New(r.list.Calls, run.Gaps, present.Whole), byNumber(list))
		case word == "p" && len(list.Calls) > 1:
			return r.pick(ctx)
		case word == "s" && r.rule != nil && !r.changed():
			if r.save(ctx) {
				return r.answers(state.Allow)
			}
		default:
			r.explain()
		}
	}
}

func (r *review) command(ctx context.Context, menu string) (letter, rest string) {
	if letter, rest = r.read(ctx, menu); commands[letter] != "" {
		letter = commands[letter]
	}
	return letter, rest
}

func (r *review) answers(choice state.Choice) []state.Answer {
	r.decision.Choice = choice
	return r.list.Answers(r.decision)
}

func (r *review) changed() bool { return len(r.decision.LeftOut)+len(r.decision.Corrected) > 0 }

// offers gives none once a call is left out or corrected, since a wider yes would let its like through.
func (r *review) offers() []present.Offer {
	if r.changed() {
		return nil
	}
	return r.list.Offers
}

// explain lists the answers that do not fit in the menu.
func (r *review) explain() {
	option := func(keys, text string) {
		r.printer.linef("  %s %s", r.printer.paint(bold, pad("["+keys+"]", 10)), r.printer.paint(dim, text))
	}
	r.printer.linef("")
	if len(r.list.Calls) > 1 {
		option("x 3 5-7", "Leave those out")
		option("p", "Pick one by one")
	}
	option("e 1 JSON", `Correct a call's arguments, as in: e 1 {"name": "value"}`)
	for _, offer := range r.offers() {
		option(offerLetters[offer.Choice], "Allow "+offer.Label+": also "+offer.Covers)
	}
	if r.rule != nil && !r.changed() {
		option("s", "Save as a rule, which is shown first")
	}
}

func (r *review) menu() string {
	menu := "[y] Allow"
	if all, out := len(r.list.Calls), len(r.decision.LeftOut); out > 0 {
		menu += fmt.Sprintf(" %d of %d", all-out, all)
	} else if all > 1 {
		menu += fmt.Sprintf(" all %d", all)
	}
	if menu += "  [n REASON] Deny"; r.list.Cut {
		menu += "  [v] View in full"
	}
	return menu + "  [l] Later"
}

// leaveOut adds to the rows that are left out. With no number, it puts them all back.
func (r *review) leaveOut(text string) {
	rows, err := r.list.ParseRows(text)
	if err != nil {
		r.printer.Say("  %v", err)
		return
	}
	if len(rows) == 0 {
		r.decision.LeftOut = nil
		r.printer.Say("  No call is left out.")
		return
	}
	maps.Copy(rows, r.decision.LeftOut)
	r.decision.LeftOut = rows
	r.printer.Say("  Left out: %s (x alone puts them back). The script stops at the first, unless it catches the error.",
		present.Ranges(slices.Sorted(maps.Keys(rows))))
}

func (r *review) correct(text string) {
	n, args, err := r.list.Correct(text)
	if err != nil {
		r.printer.Say("  Follow e with a correction: %v", err)
		return
	}
	call := &r.list.Calls[n-1]
	r.decision.Corrected[n], call.Args, call.Preview = args, args, nil // the diff was of the old arguments
	r.show(n)
}

// show shows one call by itself, in full.
func (r *review) show(n int) {
	call := r.list.Calls[n-1]
	call.Reason, call.Remedy = "", ""
	group := present.New([]present.Call{call}, nil, present.Whole).Groups[0]
	r.printer.lines(group.Lines(func(present.Row) string { return fmt.Sprintf("%d. %s", n, group.Tool) }))
}

// pick asks about each call by itself, until one is left for later. Those that were left out stay out.
func (r *review) pick(ctx context.Context) []state.Answer {
	answers := r.answers(state.Allow)
	for i := range answers {
		if answers[i].Choice == state.Deny {
			continue
		}
		for r.show(i + 1); ; {
			word, rest := r.command(ctx, "[y] Allow  [n REASON] Deny  [l] Later")
			if word == "l" {
				return answers[:i]
			}
			if word == "n" {
				answers[i].Choice, answers[i].Message, answers[i].Args = state.Deny, rest, nil
			}
			if word == "n" || word == "y" && rest == "" {
				break
			}
		}
	}
	return answers
}

// save shows the rule, and reports whether the person had it written.
func (r *review) save(ctx context.Context) bool {
	r.printer.linef("  %s", strings.ReplaceAll(r.rule.Describe(), "\n", "\n  "))
	if r.rule.Unsavable != "" {
		return false
	}
	if word, rest := r.command(ctx, "[y] Save it, and allow the calls above  [b] Back"); word != "y" || rest != "" {
		return false
	}
	if err := r.rule.Save(); err != nil {
		r.printer.Warn("the rule was not saved: " + err.Error())
		return false
	}
	r.printer.Say("  The rule is saved in %s.", r.rule.Path)
	return true
}
