// Package state holds runs as plain data, and keeps them in any store.
//
// A [Record] is one run as one JSON value: its [Origin], which never changes, and a journal of
// [Entry] values, which only grows. A [Ledger] reads a journal as a list of [Call] values with
// their open [Question] values. spec/run.md is the normative text.
//
// A [Store] keeps records and each [Session] in a [KV], the small contract that a database must
// meet. [NewMemory] is one, and the subpackages have others. The one process that drives a run
// holds its [Journal], and any other reaches it through [Store.Post]. A Store also answers a
// [Query], and keeps each [RunEvent] and learned [Shape]. [Namespace] gives one tenant's part of a KV.
// Most hosts reach all this through the Engine of package callplan.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/callplan/callplan/plan"
)

// The versions of the record format. A record has the lowest whose readers understand it, so that an
// older program refuses only what it would misread. spec/run.md says what needs which.
const (
	RecordVersion       = 1
	LatestRecordVersion = 2
)

// The errors of a [Store]. Each is wrapped with the name of the run or session.
var (
	// ErrNotFound means that the store has no such run.
	ErrNotFound = errors.New("no such run")
	// ErrExists means that the store already has a run with that id.
	ErrExists = errors.New("a run with this id already exists")
	// ErrDamaged means that what is stored cannot be trusted. It is left as it is.
	ErrDamaged = errors.New("the record is damaged")
	// ErrNewer means that a later version of callplan wrote the record. It is left as it is.
	ErrNewer = errors.New("the record is of a newer version")
	// ErrMended means that another run has already taken over this run's settled calls.
	ErrMended = errors.New("already mended")
)

// Status is where a run stands.
type Status string

// The values of [Status].
const (
	// Running means that the run has work to do, whether or not a process is doing it.
	Running Status = "running"
	// Suspended means that the run waits for an answer or a time.
	Suspended Status = "suspended"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Finished reports whether the status is final.
func (s Status) Finished() bool { return s == Done || s == Failed || s == Cancelled }

// A Record is all that is known of a run. Marshal it with encoding/json to keep it anywhere, and
// give it to [Store.Import] to go on with it.
type Record struct {
	Version int `json:"version"`
	Origin
	Standing
	Journal []Entry `json:"journal"`
	// Inbox holds answers, input and cancellations that no driver has taken yet.
	Inbox []Entry `json:"inbox,omitempty"`
	// Questions, Foreseen and Result repeat what the journal says, for those who read the JSON.
	Questions []Question `json:"questions,omitempty"`
	Foreseen  []Foreseen `json:"foreseen,omitempty"`
	Result    *Result    `json:"result,omitempty"`
	// Reply is the text that last went back to the model. See [Store.SetReply].
	Reply string `json:"reply,omitempty"`
	// MendedBy is the run that has taken over this one's settled calls.
	MendedBy string `json:"mendedBy,omitempty"`
	// Undos names the undos that began while this run was the one to mend, be they of this run, of one that it
	// mends or of its parent. A name stays when its undo is deleted.
	Undos []string `json:"undos,omitempty"`
}

// An Origin is what is fixed when a run is created.
type Origin struct {
	// ID is 1 to 128 letters, digits, "-" and "_".
	ID      string    `json:"run"`
	Created time.Time `json:"created"`
	// Owner is whose run it is, and Labels are the host's own notes on it. Its jobs, undos and mends
	// have them too.
	Owner  string            `json:"owner,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Session is empty for a run that shares nothing with others.
	Session string `json:"session,omitempty"`
	// Title is the name that the run was given, or else its plan's intent.
	Title string `json:"title,omitempty"`
	// Script is the text that Plan was compiled from, for people to read. It is never run.
	Script string          `json:"script,omitempty"`
	Plan   json.RawMessage `json:"plan"`
	Input  json.RawMessage `json:"input,omitempty"`
	// Warnings lists the plan's likely mistakes.
	Warnings []plan.Problem `json:"warnings,omitempty"`
	// Variables holds the session variables that the plan reads.
	Variables map[string]Variable `json:"variables,omitempty"`
	// Helpers holds the functions and classes that the script leaves to its session, or took from it.
	Helpers map[string]Helper `json:"helpers,omitempty"`
	// Untrusted lists the untrusted sources that the plan's author may have seen.
	Untrusted []string `json:"untrusted,omitempty"`
	// Sources lists other tools whose answers may have shaped the plan or its input.
	Sources []string `json:"sources,omitempty"`

	Seed uint64 `json:"seed,string"`
	// Clock is the script's time until its first outcome, and for good if ClockStopped is set.
	Clock        time.Time `json:"clock"`
	ClockStopped bool      `json:"clockStopped,omitempty"`
	// Zone is an IANA name, or an offset such as "+05:30". Empty means UTC.
	Zone   string `json:"zone,omitempty"`
	Limits Limits `json:"limits"`
	DryRun bool   `json:"dryRun,omitempty"`
	// Foresight lets a dry run go on past the answers that it does not have.
	Foresight bool `json:"foresight,omitempty"`
	// Yes gives a yes to every approval.
	Yes bool `json:"yes,omitempty"`
	// Servers holds the identity of each server that the run was made for, by its name.
	Servers map[string]string `json:"servers,omitempty"`

	// Parent is the run that started this one as a job, Undoes the run whose writes it puts back,
	// and Mends the run whose calls it reuses.
	Parent string `json:"parent,omitempty"`
	Undoes string `json:"undoes,omitempty"`
	Mends  string `json:"mends,omitempty"`
	// Earlier holds the calls of the mended run, each with its Order. Only those that are
	// [CallNotStarted] may be made again.
	Earlier []Entry `json:"earlier,omitempty"`
	// Decision is what the gate said of a job's call, in the run that started it.
	Decision json.RawMessage `json:"decision,omitempty"`
	// Totals holds the running totals that a job or a mend with no session starts from.
	Totals map[string]float64 `json:"totals,omitempty"`
}

// version gives the lowest version of the format that can hold the origin.
func (o *Origin) version() int {
	if o.Owner != "" || len(o.Labels)+len(o.Totals) > 0 || bindsReader(o.Decision) || len(o.Earlier) > 0 || o.Foresight || o.hasNewAnswers() {
		return LatestRecordVersion
	}
	return RecordVersion
}

// Standing is the part of a record that is replaced as the run goes on.
type Standing struct {
	Status  Status    `json:"status"`
	Updated time.Time `json:"updated"`
	// Wake is when a suspended run has work to do without an answer: a timer or a poll.
	Wake time.Time `json:"wake,omitzero"`
	// Expires is when a suspended run stops waiting, and is cancelled.
	Expires time.Time `json:"expires,omitzero"`
	// Worked is the work time used so far, in nanoseconds.
	Worked time.Duration `json:"worked,omitempty"`
	// Progress is what the script last reported.
	Progress *Remark `json:"progress,omitempty"`
}

// A Result is how a run ended.
type Result struct {
	Status Status `json:"status"`
	// Output is empty for undefined.
	Output json.RawMessage `json:"output,omitempty"`
	Error  *Failure        `json:"error,omitempty"`
}

func (r *Result) complete() bool {
	return r != nil && r.Status.Finished() && (r.Status == Done || r.Error != nil)
}

// A Failure says why a run or a call did not succeed.
type Failure struct {
	// Code is listed in spec/run.md, or is a tool's own.
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
	// Key is the call at fault, if there is one.
	Key string `json:"key,omitempty"`
	// Detail is what a tool said besides its message.
	Detail json.RawMessage `json:"detail,omitempty"`
	// By says who cancelled the run.
	By string `json:"by,omitempty"`
}

// Error gives the message, with its line if it has one.
func (f *Failure) Error() string {
	if f.Line > 0 {
		return fmt.Sprintf("line %d: %s", f.Line, f.Message)
	}
	return f.Message
}

// Ledger reads the record's journal. It fails with [ErrDamaged] if no run could have written it.
func (r *Record) Ledger() (*Ledger, error) {
	ledger := &Ledger{}
	if err := r.catchUp(ledger); err != nil {
		return nil, err
	}
	return ledger, nil
}

// catchUp applies the entries of the journal that a ledger has not had yet.
func (r *Record) catchUp(ledger *Ledger) error {
	for ; ledger.caughtUp < len(r.Journal); ledger.caughtUp++ {
		if err := ledger.Apply(&r.Journal[ledger.caughtUp]); err != nil {
			return damaged(r.ID, "journal entry %d: %v", ledger.caughtUp, err)
		}
	}
	return nil
}

// UnmarshalJSON reads a record, and refuses one that is damaged or of a newer version.
func (r *Record) UnmarshalJSON(data []byte) error {
	var label struct {
		Version int    `json:"version"`
		ID      string `json:"run"`
	}
	if err := json.Unmarshal(data, &label); err != nil {
		return damaged(label.ID, "%v", err)
	}
	if err := checkVersion(label.ID, label.Version); err != nil {
		return err
	}
	type fields Record
	var read Record
	if err := json.Unmarshal(data, (*fields)(&read)); err != nil {
		return damaged(label.ID, "%v", err)
	}
	if err := read.derive(&Ledger{}); err != nil {
		return err
	}
	*r = read
	return nil
}

// derive checks the record, and fills in what follows from its journal. ledger has read the
// start of that, or nothing.
func (r *Record) derive(ledger *Ledger) error {
	if err := checkVersion(r.ID, r.Version); err != nil {
		return err
	}
	switch err := r.catchUp(ledger); {
	case err != nil:
		return err
	case !validID(r.ID):
		return damaged(r.ID, "it has no valid id")
	case !json.Valid(r.Plan):
		return damaged(r.ID, "it has no plan")
	case r.Status != Running && r.Status != Suspended && !r.Status.Finished():
		return damaged(r.ID, "its status is %q", r.Status)
	case r.Status.Finished() && (ledger.Result == nil || ledger.Result.Status != r.Status):
		return damaged(r.ID, "its status is %q, but its journal does not end so", r.Status)
	}
	if err := r.CheckOwner(); err != nil {
		return damaged(r.ID, "%v", err)
	}
	for _, e := range r.Inbox {
		if err := e.checkMessage(); err != nil {
			return damaged(r.ID, "its inbox: %v", err)
		}
	}
	r.Questions, r.Foreseen, r.Result = ledger.Questions(), ledger.Foreseen(), ledger.Result
	r.Version = max(r.Version, versionOf(r.Inbox))
	return nil
}

func checkVersion(id string, version int) error {
	switch {
	case version > LatestRecordVersion:
		return fmt.Errorf("run %q: %w: it has version %d, and this program reads version %d; upgrade callplan",
			id, ErrNewer, version, LatestRecordVersion)
	case version < 1:
		return damaged(id, "it has no version")
	}
	return nil
}

func damaged(id, format string, args ...any) error {
	return fmt.Errorf("run %q: %w: %s", id, ErrDamaged, fmt.Sprintf(format, args...))
}

func validID(id string) bool {
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	}
	return id != "" && len(id) <= 128 && !strings.ContainsFunc(id, foreign)
}
