package exec

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// list adds a call that would ask, unless the person has answered it already. fitted is the row that it fits.
func (l *look) list(request sched.Call, r ruling, fitted *state.Foreseen) {
	if choiceOf(fitted) != "" && l.admission.covers(l.mount, fitted, r.tool, r.decision) ||
		l.real.answerInAdvance(&call{request: request, decision: &r.decision}, l.real.length+1) != nil {
		return
	}
	hidden := l.real.secretOf(request)
	row := state.Foreseen{
		Key: request.Key, Tool: request.Tool, Args: request.Args, Unknown: []string{}, Line: request.Line,
		Reason: cut(secret.Scrub(r.decision.Reason, request.Args, hidden), mostErrorText), Purpose: cut(request.Reason, 2000), Code: r.decision.Code,
		Sources: r.decision.Sources, Remedy: r.decision.Remedy(request.Tool), Terms: r.decision.Terms, Secret: hidden,
		Basis: &state.Basis{Step: request.Step, Definition: l.mount.definitionOf(r.tool), Grounds: r.decision.Reasons()},
	}
	for _, unknown := range request.Unknown {
		if unknown.Pointer == "" { // a yes to that would be a blank cheque
			l.gap(request.Line, "nothing is known yet of the arguments of "+request.Tool)
			return
		}
		form := state.Form{Like: unknown.Like, Trusted: len(unknown.Holes) > 0 && !slices.ContainsFunc(unknown.Holes, l.mayBeUntrusted)}
		if form.Trusted {
			form.Fillers = unknown.Holes
		}
		addUnknown(&row, unknown.Pointer, form, l.describeSources(unknown))
	}
	row.AsksAgain = l.admission.fillsWithUntrusted(r.tool, &row)
	l.rows = append(l.rows, row)
}

func addUnknown(row *state.Foreseen, pointer string, form state.Form, source string) {
	row.Unknown, row.From, row.Basis.Forms = append(row.Unknown, pointer), append(row.From, describeForm(form, source)), append(row.Basis.Forms, form)
}

// mayBeUntrusted reports whether the answer of the call with the key may hold untrusted content that
// the person is not shown. An answer may repeat its call's arguments, so those must be shown too.
func (l *look) mayBeUntrusted(key string) bool {
	call, made := l.calls[key]
	if !made || len(l.mount.untrustedFrom(call.Tool)) > 0 {
		return true
	}
	if open := l.real.calls[key]; open != nil {
		return open.Question == nil
	}
	for i := range slices.Backward(l.rows) {
		if l.rows[i].Key == key {
			return l.admission.hidesUntrusted(&l.rows[i])
		}
	}
	return true
}

// describeSources names the answers that an unknown is known to come from, each once.
func (l *look) describeSources(unknown sched.Unknown) string {
	sources := []string{describeAnswer(l.calls[unknown.Key])}
	for _, key := range unknown.Holes {
		if source := describeAnswer(l.calls[key]); key != "" && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return strings.Join(sources, ", and ")
}

func describeAnswer(call sched.Call) string {
	switch call.Tool {
	case "":
		return "an answer that is yet to come"
	case plan.Event:
		return fmt.Sprintf("the event on line %d", call.Line)
	case sched.Join:
		return fmt.Sprintf("the job that line %d waits for", call.Line)
	}
	return fmt.Sprintf("the answer of %s on line %d", call.Tool, call.Line)
}

func (l *look) gap(line int, reason string) {
	if gap := (state.Gap{Line: line, Reason: reason}); !slices.Contains(l.gaps, gap) {
		l.gaps = append(l.gaps, gap)
	}
}

// blankWhatVaries looks again at another time, and with other random numbers unless those are sure to
// come out the same. What then differs in a row's arguments is unknown too.
func (l *look) blankWhatVaries(ctx context.Context) {
	if len(l.rows) == 0 {
		return
	}
	other := l.secondLook(ctx)
	for i := range l.rows {
		row := &l.rows[i]
		call, made := other[row.Key]
		if !made {
			continue
		}
		for j, ours := range l.calls[row.Key].Unknown {
			at := slices.IndexFunc(call.Unknown, func(theirs sched.Unknown) bool { return theirs.Pointer == ours.Pointer })
			if at >= 0 && !slices.Equal(ours.Like, call.Unknown[at].Like) {
				row.Basis.Forms[j] = widen(row.Basis.Forms[j], call.Unknown[at].Like)
				row.From[j] = describeForm(row.Basis.Forms[j], l.describeSources(ours)+", and "+clockOrChance)
			}
		}
		if !sameJSON(call.Args, row.Args) {
			ours, theirs := jsontree.Read(row.Args), jsontree.Read(call.Args)
			for _, pointer := range differences(ours, theirs, "") {
				if pointer != "" && !slices.Contains(row.Unknown, pointer) {
					addUnknown(row, pointer, formBetween(ours.At(pointer), theirs.At(pointer)), clockOrChance)
				}
			}
			row.Args = withNulls(row.Args, row.Unknown)
		}
		t, _ := l.mount.tools.Lookup(row.Tool)
		row.AsksAgain = l.admission.fillsWithUntrusted(t, row)
	}
}

const clockOrChance = "the clock or a random number"

// secondLook gives the calls of a look at a later time. A deadline or a cutoff may send that one another
// way, where its calls are not those of the rows, so it takes the latest time that does not.
func (l *look) secondLook(ctx context.Context) (latest map[string]sched.Call) {
	for _, shift := range clockShifts {
		other := map[string]sched.Call{}
		l.walk(ctx, shift, func(call sched.Call) futureOutcome {
			other[call.Key] = call
			return func() (sched.Outcome, bool) {
				outcome, told := l.outcomes[call.Key]
				outcome.Unknown = outcome.Unknown || !told
				return outcome, true
			}
		})
		missed := slices.ContainsFunc(l.order, func(key string) bool { return other[key].Tool == "" })
		if !missed && (len(other) == len(l.calls) || l.unfinished) {
			return other
		}
		if latest == nil {
			latest = other
		}
		if l.real.origin.ClockStopped || ctx.Err() != nil {
			break
		}
	}
	return latest
}

// differences gives the narrowest pointers under at where two values differ.
func differences(a, b *jsontree.Value, at string) (pointers []string) {
	switch {
	case a.Text == b.Text:
	case a.Kind() != b.Kind() || len(a.Children) == 0 || len(a.Children) != len(b.Children) || !slices.Equal(a.Keys(), b.Keys()):
		return []string{at}
	default:
		for i, child := range a.Children {
			key := child.Key
			if a.Kind() == jsontree.List {
				key = strconv.Itoa(i)
			}
			pointers = append(pointers, differences(child, b.Children[i], jsontree.PointerTo(at, key))...)
		}
	}
	return pointers
}

// finish gives the rows that the journal has room for, each with its binding, and the gaps.
func (l *look) finish() ([]state.Foreseen, []state.Gap) {
	r, size := l.real, 0
	for i := range l.rows {
		row := &l.rows[i]
		// A look may take an eighth of the room that is left, so that the run keeps most of it.
		if size += rowBytes(row); !r.hasRoom(8 * size) {
			l.gap(row.Line, "there was no room to list more")
			return l.rows[:i], l.gaps
		}
		// Which call reaches a pattern's threshold depends on the order of lanes, so all rows share those.
		row.Basis.Grounds = slices.Concat(row.Basis.Grounds, l.patterns)
		row.Binding = digest(secret.Hide(row.Args, row.Secret), r.origin.ID, "foreseen", strconv.Itoa(r.length), row.Key)
	}
	return l.rows, l.gaps
}

func rowBytes(row *state.Foreseen) int {
	size := 256 + len(row.Args) + len(row.Reason)
	for _, from := range row.From {
		size += 2 * len(from) // its form holds the same text
	}
	return size
}
