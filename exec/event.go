package exec

import (
	"encoding/json"
	"time"

	"github.com/callplan/callplan/state"
)

// The values of [Event.Type].
const (
	// EventRun gives the run as it stands, a few times a second at most. A later one replaces it.
	EventRun = "script.run"
	// EventCall tells that a call has started, or how it ended.
	EventCall = "script.call"
)

// mostEventText bounds the input and the output that an event carries, in characters.
const mostEventText = 800

// An Event is a piece of a run's story. It has State or Call, as its Type says.
type Event struct {
	Type  string     `json:"type"`
	Run   string     `json:"run"`
	Time  time.Time  `json:"time"`
	State *RunState  `json:"state,omitempty"`
	Call  *CallState `json:"call,omitempty"`
	// Owner and Labels are those of the run.
	Owner  string         `json:"owner,omitempty"`
	Labels state.LabelSet `json:"labels,omitempty"`
}

// RunState is a run in a few figures.
type RunState struct {
	Status state.Status `json:"status"`
	Title  string       `json:"title,omitempty"`
	// Tools counts the calls to each tool, in the order of first use.
	Tools []ToolCount `json:"tools,omitempty"`
	// Questions counts the open questions.
	Questions int           `json:"questions,omitempty"`
	Progress  *state.Remark `json:"progress,omitempty"`
	// Note is the last that the script made.
	Note  string         `json:"note,omitempty"`
	Error *state.Failure `json:"error,omitempty"`
}

// A ToolCount counts the calls to one tool. Those in Calls and in no other field have not started,
// or were only planned.
type ToolCount struct {
	Tool      string `json:"tool"`
	Calls     int    `json:"calls"`
	Running   int    `json:"running,omitempty"`
	Done      int    `json:"done,omitempty"`
	Failed    int    `json:"failed,omitempty"`
	Declined  int    `json:"declined,omitempty"`
	Uncertain int    `json:"uncertain,omitempty"`
}

// CallState is one call, cut down to what a person can take in.
type CallState struct {
	Key      string           `json:"key"`
	Tool     string           `json:"tool"`
	Line     int              `json:"line"`
	Status   state.CallStatus `json:"status"`
	ReadOnly bool             `json:"readOnly,omitempty"`
	// Input is the arguments. Long ones are cut from within, so that they are still JSON.
	Input json.RawMessage `json:"input"`
	// Output is the start of the answer's JSON, and Error that of the failure's text.
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
	// Milliseconds is how long the last attempt took.
	Milliseconds int64 `json:"milliseconds,omitempty"`
}

// Events tells a record's story again: every "script.call", and then the last "script.run".
func Events(record *state.Record) ([]Event, error) {
	var events []Event
	var ledger state.Ledger
	if _, err := record.Ledger(); err != nil {
		return nil, err
	}
	for i := range record.Journal {
		e := &record.Journal[i]
		_ = ledger.Apply(e) // checked above
		if c := ledger.Call(e.Key); makesCallEvent(e, c) {
			events = append(events, callEvent(&record.Origin, e.Time, *c))
		}
	}
	return append(events, runEvent(&record.Origin, record.Standing, &ledger)), nil
}

// makesCallEvent reports whether an entry, once applied, makes a "script.call".
func makesCallEvent(e *state.Entry, c *state.Call) bool {
	if c == nil || builtIn(c.Tool) || c.Job != "" {
		return false
	}
	doubt := e.Kind == state.Asked && c.Status == state.CallUncertain
	return e.Kind == state.Started || e.Kind == state.Settled || e.Kind == state.Withdrawn || e.Kind == state.Resolved || doubt
}

func callEvent(origin *state.Origin, at time.Time, c state.Call) Event {
	c = c.Redacted()
	// No character takes more than four bytes.
	start := c.Value[:min(len(c.Value), 4*mostEventText+4)]
	s := &CallState{
		Key: c.Key, Tool: c.Tool, Line: c.Line, Status: c.Status, ReadOnly: c.ReadOnly,
		Input: abridge(c.Args, mostEventText), Output: cut(string(start), mostEventText),
	}
	if c.Error != nil {
		s.Error = cut(c.Error.Message, mostEventText)
	}
	if c.Attempts > 0 {
		s.Milliseconds = at.Sub(c.Started).Milliseconds()
	}
	return Event{Type: EventCall, Run: origin.ID, Time: at, Call: s, Owner: origin.Owner, Labels: state.NewLabelSet(origin.Labels)}
}

func runEvent(origin *state.Origin, standing state.Standing, ledger *state.Ledger) Event {
	s := &RunState{Status: standing.Status, Title: origin.Title, Questions: ledger.Waiting(), Progress: standing.Progress}
	if standing.Status.Finished() {
		s.Error = ledger.Result.Error
	}
	for _, remark := range ledger.Trail {
		if remark.Kind == "note" {
			s.Note = remark.Text
		}
	}
	place := map[string]int{}
	for _, c := range ledger.Calls {
		if builtIn(c.Tool) || c.Job != "" {
			continue
		}
		if _, seen := place[c.Tool]; !seen {
			place[c.Tool], s.Tools = len(s.Tools), append(s.Tools, ToolCount{Tool: c.Tool})
		}
		s.Tools[place[c.Tool]].add(c.Status)
	}
	return Event{Type: EventRun, Run: origin.ID, Time: standing.Updated, State: s, Owner: origin.Owner, Labels: state.NewLabelSet(origin.Labels)}
}

func (t *ToolCount) add(status state.CallStatus) {
	t.Calls++
	switch status {
	case state.CallRunning:
		t.Running++
	case state.CallDone:
		t.Done++
	case state.CallFailed:
		t.Failed++
	case state.CallDeclined:
		t.Declined++
	case state.CallUncertain:
		t.Uncertain++
	}
}
