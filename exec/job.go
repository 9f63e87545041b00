package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/runid"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

const (
	// rejoinGap is how soon a run looks again at a job that waits for a person.
	rejoinGap = time.Minute
	// headStart is how long after a job's write has started it is taken to have left.
	headStart = 100 * time.Millisecond
)

// jobID is the same however often the parent is replayed, so a job is created once.
func jobID(parent, key string) string { return runid.Job(parent, digest(nil, parent, key)) }

// startJob makes a call a run of its own. own holds back the calls behind a write, and is nil for a read.
func (d *driver) startJob(c *call, own *outgoingWrite) {
	d.startWorker()
	if len(d.shapes) > 0 { // The job shows the script's warnings beside its question.
		d.updateWarnings()
	}
	// A replay must come to the same call, and the session must have counted it before the job's
	// question is answered. So all that led to it is stored first.
	err := d.admission.history.flush(d.detached, d.journal)
	if err == nil {
		err = d.runner.createJob(d.detached, d.jobOrigin(c))
	}
	if err != nil && !errors.Is(err, state.ErrExists) {
		d.broken = err
		return
	}
	d.record(state.Entry{Kind: state.Started, Time: now(), Key: c.Key})
	d.followJob(c, own)
}

func (r *Runner) createJob(ctx context.Context, origin *state.Origin) error {
	err := storeUndriven(ctx, origin, r.store.Begin(origin, r.config.Lease))
	if err == nil {
		r.config.Created(origin.ID)
	}
	return err
}

// findJobs notes the start of a job that a driver stored just before it died. The job goes on by itself, so a
// cancellation, a mend and an undo must all know of it.
func (d *driver) findJobs() error {
	if d.unstartedJobs == 0 || d.ledger.Result != nil {
		return nil
	}
	for _, c := range d.ledger.Calls {
		if c.Job == "" || c.Attempts > 0 || c.Order > 0 {
			continue
		}
		if _, err := d.runner.store.Standing(d.detached, c.Job); err == nil {
			d.record(state.Entry{Kind: state.Started, Time: now(), Key: c.Key})
		} else if !errors.Is(err, state.ErrNotFound) {
			return err
		}
	}
	return nil
}

// followJob has a job driven in the background. It takes up room until it has ended or must wait, and
// holds up the calls behind it until its own has had a head start.
func (d *driver) followJob(c *call, own *outgoingWrite) {
	if err := d.runner.Start(d.detached, c.Job); err != nil {
		d.broken = err
		return
	}
	d.flight.jobs++
	id := c.Job
	go func() {
		// A job that cannot be read or driven is for its own run to report.
		_, _ = d.runner.awaitJob(d.reads, id, func(job *state.Record) error {
			if slices.ContainsFunc(job.Journal, func(e state.Entry) bool { return e.Kind == state.Started && time.Since(e.Time) >= headStart }) {
				own.release()
			}
			return nil
		})
		own.release()
		d.post(func() { d.flight.jobs-- })
	}()
}

func (r *run) jobOrigin(c *call) *state.Origin {
	step := plan.Step{ID: "job", Line: c.Line, Call: c.Tool, Args: json.RawMessage(`"=input"`), Reason: c.Reason, Suspend: c.request.Suspend, Raw: c.request.Raw}
	parent := r.origin
	o := derivedOrigin(parent, r.admission.history.untrusted(), r.servers)
	o.ID, o.Parent, o.Title, o.Script = c.Job, parent.ID, cut(withDetail("job "+c.Tool, parent.Title), 200), parent.Script
	p := plan.Plan{Steps: []plan.Step{step}}
	p.Version = p.LowestVersion()
	o.Plan, _ = json.Marshal(p) // it holds only text and numbers
	o.Input, o.Sources, o.Decision, o.Yes = c.request.Args, r.admission.allSources(c.request.Step), c.jobDecision, parent.Yes
	o.Totals, o.Warnings = r.admission.history.totals(), warningsOf(parent, &r.ledger)
	return o
}

// handedDecision gives what the gate said of a job's call in the run that started it, if it got there.
func handedDecision(job *state.Origin) (approve.Decision, bool) {
	if job.Decision == nil {
		return approve.Decision{}, false
	}
	var decision approve.Decision
	err := json.Unmarshal(job.Decision, &decision)
	return decision, err == nil
}

func (r *Runner) cancelJobs(ctx context.Context, jobs []Job, by string) error {
	var errs []error
	for _, job := range jobs {
		if _, err := r.Cancel(ctx, job.Run, by); !errors.Is(err, state.ErrNotFound) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// join waits for the job that a call names. The job has its own limits, so this is not work time.
func (d *driver) join(c *call) {
	var handle struct {
		Job string `json:"job"`
	}
	_ = json.Unmarshal(c.Args, &handle) // no id is no job
	// A mend in another session may have taken the job over, and left it in a variable there.
	held := slices.ContainsFunc(slices.Collect(maps.Values(d.origin.Variables)), func(v state.Variable) bool { return v.Job == handle.Job })
	d.flight.joins++
	go func() {
		job, err := d.runner.awaitJob(d.reads, handle.Job, func(job *state.Record) error {
			if session := d.origin.Session; job.Parent == "" || session == "" || job.Session != session && !held || job.Owner != d.origin.Owner {
				return fmt.Errorf("run %q: %w", job.ID, state.ErrNotFound)
			}
			return nil
		})
		d.post(func() {
			d.flight.joins--
			if c.Order == 0 && d.active() {
				d.joined(c, handle.Job, job, err)
			}
		})
	}()
}

// awaitJob gives a job's record once it has finished, or is suspended with nothing to do. It shows
// each reading of the record to inspect, whose error it returns.
func (r *Runner) awaitJob(ctx context.Context, id string, inspect func(*state.Record) error) (*state.Record, error) {
	nudged := time.Now()
	for range timing.StorePolls(ctx) {
		job, err := r.store.Load(ctx, id)
		if err == nil {
			err = inspect(job)
		}
		if err != nil || job.Status.Finished() {
			return job, err
		}
		due := earliest(job.Wake, job.Expires)
		if job.Status == state.Suspended && len(job.Inbox) == 0 && (due.IsZero() || due.After(time.Now())) {
			return job, nil
		}
		if time.Since(nudged) > time.Second { // its driver may have died
			nudged = time.Now()
			switch err := (&resumption{ctx: ctx, runner: r}).accept(job); {
			case err != nil && r.config.Fleet == nil:
				return nil, err
			case err == nil && len(job.Journal) == 0: // every worker may be waiting for a job, as this one is
				r.startHere(ctx, id)
			default:
				_ = r.Start(ctx, id) // it is tried again in a second
			}
		}
	}
	return nil, ctx.Err()
}

func (d *driver) joined(c *call, id string, job *state.Record, err error) {
	switch {
	case errors.Is(err, state.ErrNotFound):
		d.record(failed(c.Key, state.CallFailed, CodeJobFailed, fmt.Sprintf("this session has no job %q; it may have been pruned", id)))
	case err != nil:
		d.broken = err
	case job.Status.Finished() && droppedItsAnswer(job): // A script that caught this might make the write again.
		d.fail(failureAt(&c.request, CodeResult, "the job %s made its call, but %s; go on without awaiting it", id, answerDropped))
	case job.Status.Finished():
		d.record(jobOutcome(c.Key, job))
	default:
		d.timers.rejoin = earliest(d.timers.rejoin, earliest(job.Wake, now().Add(rejoinGap)))
		if c.Question == nil {
			reason := fmt.Sprintf("the job %s is suspended; answer that run, and then resume this one", id)
			d.record(d.question(c.request, c.Questions+1, state.Question{Kind: state.Event, Reason: reason, Job: id}))
		}
	}
}

// jobOutcome gives what awaiting the job's call would have given.
func jobOutcome(key string, job *state.Record) state.Entry {
	outcome := state.Entry{Kind: state.Settled, Time: now(), Key: key, Status: state.CallDone, Value: job.Result.Output, Texts: jobTexts(job)}
	if failure := job.Result.Error; failure != nil {
		outcome = failed(key, state.CallFailed, CodeJobFailed, failure.Message)
	}
	for _, e := range job.Journal {
		outcome.Untrusted = lists.Union(outcome.Untrusted, e.Untrusted)
		switch {
		case e.Kind != state.Settled || e.Error == nil:
		case e.Status == state.CallUncertain:
			outcome = failed(key, state.CallFailed, CodeUncertain, e.Error.Message)
		case job.Status == state.Failed:
			outcome.Status, outcome.Error = e.Status, e.Error
		}
	}
	return outcome
}
