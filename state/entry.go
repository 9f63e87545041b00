package state

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/callplan/callplan/plan"
)

// EntryKind says what an [Entry] records.
type EntryKind string

// The values of [EntryKind], each with the fields that it uses besides Time.
const (
	// Issued is a call that the plan asked for: Key, Tool, Args, Line, Reason, ReadOnly, and, if
	// it met the gate, Verdict and Decision. Job is set if it became a run of its own, and
	// Reused if it matched a call of a mended run. Row is the binding of the foreseen call that it
	// takes, and Unknown is set in a dry run. Permit is set if it needs no yes, and Secret if its tool has that.
	Issued EntryKind = "issued"
	// Asked opens Question about Key, and may have Untrusted.
	Asked EntryKind = "asked"
	// Answered closes the question about Key with Answer.
	Answered EntryKind = "answered"
	// Corrected replaces the arguments of Key with Args, just before the Answered that gave them.
	Corrected EntryKind = "corrected"
	// Foresaw lists the calls that are expected to ask: Foreseen, Gaps, and Untrusted for the reads that
	// it took. They replace the earlier ones that have no answer.
	Foresaw EntryKind = "foresaw"
	// AnsweredAhead gives Answer to the foreseen call Key.
	AnsweredAhead EntryKind = "answered-ahead"
	// Started comes before each attempt at Key. Before is the read that an undo needs, and Server is
	// set if a person let the run move to another server.
	Started EntryKind = "started"
	// Withdrawn takes back the last Started of Key: the tool was never reached.
	Withdrawn EntryKind = "withdrawn"
	// Settled is the outcome of Key: Status, Value or Error, Texts, Whole, More, Dropped, After, Untrusted, Reused and Clock.
	Settled EntryKind = "settled"
	// NewInput replaces the script's input with Value.
	NewInput EntryKind = "input"
	// Remarked adds Remark to the trail.
	Remarked EntryKind = "remarked"
	// Warned replaces the run's Warnings, after a check with the shapes of its own answers.
	Warned EntryKind = "warned"
	// Ended fixes Result, and in a dry run may have Previews. What follows it only closes the calls and
	// questions that were open.
	Ended EntryKind = "ended"
	// Resolved says, after the end, what became of the uncertain call Key: Answer, Status, and Value or Error.
	Resolved EntryKind = "resolved"
)

// An Entry is one fact in a journal.
type Entry struct {
	Kind EntryKind `json:"kind"`
	Time time.Time `json:"time"`
	// Key is the identity of the call.
	Key string `json:"key,omitempty"`

	Tool     string          `json:"tool,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
	Line     int             `json:"line,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	ReadOnly bool            `json:"readOnly,omitempty"`
	// Verdict is "allow", "ask" or "deny". Decision is the gate's own account of the last two.
	Verdict  string          `json:"verdict,omitempty"`
	Decision json.RawMessage `json:"decision,omitempty"`
	Permit   *Permit         `json:"permit,omitempty"`
	Secret   []string        `json:"secret,omitempty"`
	Job      string          `json:"job,omitempty"`
	Row      string          `json:"row,omitempty"`
	Unknown  []string        `json:"unknown,omitempty"`
	Foreseen []Foreseen      `json:"foreseen,omitempty"`
	Gaps     []Gap           `json:"gaps,omitempty"`

	Question *Question `json:"question,omitempty"`
	Answer   *Answer   `json:"answer,omitempty"`
	Before   *Snapshot `json:"before,omitempty"`
	After    *Snapshot `json:"after,omitempty"`
	Server   *Server   `json:"server,omitempty"`

	Status CallStatus      `json:"status,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`
	Error  *Failure        `json:"error,omitempty"`
	// Texts holds the texts that Value was parsed from, and Whole the answer with its content blocks.
	// More lists the types of the blocks that the script did not get.
	Texts []string        `json:"texts,omitempty"`
	Whole json.RawMessage `json:"whole,omitempty"`
	More  []string        `json:"more,omitempty"`
	// Dropped marks a write that was done, and whose answer was too large to keep.
	Dropped bool `json:"dropped,omitempty"`
	// Process identifies the server's process that gave the outcome, if no earlier entry does.
	Process string `json:"process,omitempty"`
	// Untrusted lists the untrusted sources that the outcome brings into the run.
	Untrusted []string `json:"untrusted,omitempty"`
	// Reused marks an outcome taken from a mended run, and Clock is the script's time for it.
	Reused bool      `json:"reused,omitempty"`
	Clock  time.Time `json:"clock,omitzero"`
	// Order is the place of a mended run's call among those that settled there, from 1.
	Order int `json:"order,omitempty"`

	Remark   *Remark        `json:"remark,omitempty"`
	Warnings []plan.Problem `json:"warnings,omitempty"`
	Result   *Result        `json:"result,omitempty"`
	// Previews holds, by key, what the planned writes of a dry run would replace.
	Previews map[string]*Preview `json:"previews,omitempty"`
}

// A Server is one of [Origin.Servers].
type Server struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// A Snapshot is a read made next to a write, so that the write can be undone.
type Snapshot struct {
	Value json.RawMessage `json:"value,omitempty"`
	// Texts is as in [Entry].
	Texts []string `json:"texts,omitempty"`
	// Error is the text of the read's failure, such as that a file did not exist yet.
	Error string `json:"error,omitempty"`
	// Missed reports that the read gave no answer either way, so nothing follows from Error.
	Missed bool `json:"missed,omitempty"`
}

// A Remark is what a script said through console.log, progress or note.
type Remark struct {
	// Kind is "log", "info", "warn", "error", "debug", "progress" or "note", or "hint" for
	// what callplan itself has to tell the script's author.
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	// Done and Total are set for progress.
	Done  float64 `json:"done,omitempty"`
	Total float64 `json:"total,omitempty"`
}

// checkMessage reports why the entry cannot stand in an inbox.
func (e *Entry) checkMessage() error {
	switch {
	case (e.Kind == Answered || e.Kind == AnsweredAhead) && e.Answer != nil:
	case e.Kind == Corrected && len(e.Args) > 0:
	case e.Kind == NewInput && len(e.Value) > 0:
	case e.Kind == Ended && e.Result != nil && e.Result.Status == Cancelled && e.Result.Error != nil:
	default:
		return errors.New("an entry is no answer, input or cancellation")
	}
	return nil
}

// versionOf gives the lowest version of the format that can hold the entries.
func versionOf(entries []Entry) int {
	for i := range entries {
		e := &entries[i]
		if e.Kind == Resolved || e.Kind == Warned || len(e.Secret) > 0 || bindsReader(e.Decision) || e.Question != nil && e.Question.Terms != nil {
			return LatestRecordVersion
		}
		if e.Kind == Corrected || e.Kind == Foresaw || e.Kind == AnsweredAhead || len(e.Texts) > 0 || e.Question != nil && len(e.Question.State) > 0 {
			return LatestRecordVersion
		}
	}
	return RecordVersion
}
