package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// An approvalsView is the open and the foreseen calls, with nothing cut.
type approvalsView struct {
	present.List
	// Offering holds, for each of the list's offers, the bindings of the questions that make it.
	Offering    map[state.Choice][]string `json:"offering"`
	CanSaveRule bool                      `json:"canSaveRule,omitempty"`
}

func (p *Page) approvalsOf(run *exec.Result) approvalsView {
	calls := present.Waiting(run.Questions, run.Foreseen)
	view := approvalsView{List: present.New(calls, run.Gaps, present.Whole).WithFindings(run.Warnings), Offering: map[state.Choice][]string{}}
	for _, call := range calls {
		for _, choice := range call.Offers {
			view.Offering[choice] = append(view.Offering[choice], call.Binding)
		}
	}
	// The rule itself is worked out only when it is asked for, since that reads the config.
	view.CanSaveRule = p.options.ProposeRule != nil && slices.ContainsFunc(calls, func(c present.Call) bool { return c.Remedy != "" })
	return view
}

// A questionView is a question that is no approval.
type questionView struct {
	Binding string             `json:"binding"`
	Kind    state.QuestionKind `json:"kind"`
	Tool    string             `json:"tool"`
	Line    int                `json:"line"`
	Reason  string             `json:"reason"`
	Fields  []present.Field    `json:"fields,omitempty"`
	Payload string             `json:"payload,omitempty"`
	// Input is a tool's own question.
	Input *present.Input `json:"input,omitempty"`
	// SignIn holds the bindings of all the calls that wait for the same sign-in.
	SignIn []string `json:"signIn,omitempty"`
	// Job is the run that this one waits for.
	Job string `json:"job,omitempty"`
	// Attempts counts how often the call was started, and Tried is the last time.
	Attempts int       `json:"attempts,omitempty"`
	Tried    time.Time `json:"tried,omitzero"`
}

func questionsOf(run *exec.Result) []questionView {
	asking := map[string]state.Call{}
	for _, call := range run.Calls {
		if call.Question != nil {
			asking[call.Key] = call
		}
	}
	return lists.Map(present.Others(run.Questions), func(batch []state.Question) questionView {
		q := batch[0]
		view := questionView{
			Binding: q.Binding, Kind: q.Kind, Tool: story.Line(cmp.Or(q.Event, q.Tool)), Line: q.Line, Reason: story.Why(q),
			Payload: valueText(q.Payload), Job: story.Line(q.Job), Attempts: asking[q.Key].Attempts, Tried: asking[q.Key].Started,
		}
		switch view.Input = present.InputOf(q); {
		case present.IsSignIn(q):
			view.SignIn = lists.Map(batch, func(q state.Question) string { return q.Binding })
		case q.Event == "":
			view.Fields = present.Fields(q.Args, nil, nil)
		default:
			view.Reason = "" // it only repeats the event's name
		}
		return view
	})
}

type argumentsView struct {
	Args string `json:"args"`
}

// showArguments gives a waiting call's arguments as JSON text, for the person to correct.
func (p *Page) showArguments(r *http.Request) (any, error) {
	record, run, err := p.read(r)
	if err != nil {
		return nil, err
	}
	for _, call := range present.Waiting(run.Questions, run.Foreseen) {
		if call.Binding == r.PathValue("binding") {
			return argumentsView{Args: story.Indented(call.Args)}, nil
		}
	}
	return nil, tooLate(record, r.PathValue("binding"))
}
