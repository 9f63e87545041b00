package present

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/state"
)

// An Offer is a yes that also covers calls that are not in the list.
type Offer struct {
	Choice state.Choice `json:"choice"`
	// Label completes "Allow …", and Covers says which later calls will then not ask.
	Label  string `json:"label"`
	Covers string `json:"covers"`
}

func offersOf(calls []Call) (offers []Offer) {
	for _, offer := range []Offer{
		{state.ForRun, "for the rest of this run", "later calls to %s in this run, with any arguments, that ask for the same reasons"},
		{state.Always, "always in this session", "later calls to %s in this session, with any arguments, unless a pattern or another tool's untrusted content makes them ask"},
	} {
		offering := lists.Filter(calls, func(c Call) bool { return slices.Contains(c.Offers, offer.Choice) })
		if len(offering) > 0 {
			offer.Covers = fmt.Sprintf(offer.Covers, and(toolsOf(offering)))
			offers = append(offers, offer)
		}
	}
	return offers
}

// A Decision is what a person says to a whole [List]. Its maps are by the rows' numbers.
type Decision struct {
	// Choice is Allow, Deny, or that of an [Offer].
	Choice state.Choice
	// LeftOut holds the rows that are denied in spite of a yes.
	LeftOut map[int]bool
	// Corrected holds whole arguments, as [List.Correct] gives them.
	Corrected map[int]json.RawMessage
	// Message goes with each no.
	Message string
	By      string
}

// Answers gives one answer for each row, with the key and the binding that were shown. Someone who
// leaves a call out or corrects one does not mean to allow all such calls, so an offer then counts as a
// plain yes.
func (l List) Answers(d Decision) []state.Answer {
	answers := make([]state.Answer, len(l.Calls))
	for i, call := range l.Calls {
		answer := state.Answer{Key: call.Key, Binding: call.Binding, By: d.By, Choice: state.Allow, Args: d.Corrected[i+1]}
		switch {
		case d.Choice == state.Deny || d.LeftOut[i+1]:
			answer.Choice, answer.Message, answer.Args = state.Deny, d.Message, nil
		case len(d.LeftOut)+len(d.Corrected) == 0 && slices.Contains(call.Offers, d.Choice):
			answer.Choice = d.Choice
		}
		answers[i] = answer
	}
	return answers
}

// Correct reads a correction such as `3 {"to": "ann"}`, and gives the row's number and its arguments with
// those members in place of their own. A list of one call needs no number.
func (l List) Correct(text string) (int, json.RawMessage, error) {
	head, members, _ := strings.Cut(text, "{")
	n, err := strconv.Atoi(strings.Trim(head, " .:"))
	if strings.TrimSpace(head) == "" && len(l.Calls) == 1 {
		n, err = 1, nil
	}
	patch := jsontree.Read([]byte("{" + members))
	switch {
	case err != nil || n < 1 || n > len(l.Calls) || len(patch.Members()) == 0:
		return 0, nil, fmt.Errorf(`give the call's number (%s) and the arguments to change as JSON, such as: 1 {"name": "value"}`, l.numbers())
	case len(l.Calls[n-1].Unknown) > 0:
		return 0, nil, fmt.Errorf("the arguments of call %d are not all known yet, so they cannot be corrected", n)
	}
	args := jsontree.Read(l.Calls[n-1].Args)
	if args == nil || args.Kind() != jsontree.Object {
		return 0, nil, errors.New("only arguments that are an object can be corrected")
	}
	for _, member := range patch.Members() {
		if own := args.Member(member.Key); own != nil {
			*own = *member
		} else {
			args.Children = append(args.Children, member)
		}
	}
	return n, args.Compact(false), nil
}

// ParseRows reads numbers of rows such as "3, 5-7".
func (l List) ParseRows(text string) (map[int]bool, error) {
	rows := map[int]bool{}
	for _, word := range strings.Fields(strings.NewReplacer(",", " ", "–", "-").Replace(text)) {
		first, last, isRange := strings.Cut(word, "-")
		if !isRange {
			last = first
		}
		from, err := strconv.Atoi(first)
		to, err2 := strconv.Atoi(last)
		if err != nil || err2 != nil || from < 1 || to < from || to > len(l.Calls) {
			return nil, fmt.Errorf("%q is not among the calls; give numbers or ranges within %s", word, l.numbers())
		}
		for n := from; n <= to; n++ {
			rows[n] = true
		}
	}
	return rows, nil
}

func (l List) numbers() string {
	if len(l.Calls) == 1 {
		return "1"
	}
	return fmt.Sprintf("1-%d", len(l.Calls))
}

// Ranges writes rising numbers as [List.ParseRows] reads them.
func Ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		part, first := strconv.Itoa(numbers[i]), i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(numbers[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
