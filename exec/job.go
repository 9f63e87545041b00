package exec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// rejoinGap is how soon a run looks again at a job that waits for a person.
const rejoinGap = time.Minute

// jobID is the same however often the parent is replayed, so a job is created once.
func jobID(parent, key string) string {
	return parent[:min(len(parent), 100)] + "-job-" + digest(nil, parent, key)[:8]
}

// startJob makes a call a run of its own, and has it driven in the background.
func (d *driver) startJob(c *call) {
	if c.Attempts == 0 {
		// A replay must come to the same call, so all that led to it is stored first.
		err := d.journal.Flush(d.lasting)
		if err == nil {
			err = d.runner.create(d.lasting, d.jobOrigin(c))
		}
		if err != nil && !errors.Is(err, state.ErrExists) {
			d.broken = err
			return
		}
		d.record(state.Entry{Kind: state.Started, Time: now(), Key: c.Key})
	}
	if err := d.runner.Start(d.lasting, c.Job); err != nil {
		d.broken = err
	}
}

func (d *driver) jobOrigin(c *call) *state.Origin {
	step := plan.Step{ID: "job", Line: c.Line, Call: c.Tool, Args: json.RawMessage(`"=input"`), Reason: c.Reason, Suspend: c.request.Suspend}
	encoded, _ := json.Marshal(plan.Plan{Version: plan.Version, Steps: []plan.Step{step}}) // it holds only text and numbers
	o := d.origin
	return &state.Origin{
		ID: c.Job, Created: now(), Session: o.Session, Title: cut(saying("job "+c.Tool, o.Title), 200), Script: o.Script,
		Plan: encoded, Input: c.request.Args, Untrusted: d.marks(), Sources: d.allSources(c),
		Clock: o.Clock, ClockStopped: o.ClockStopped, Zone: o.Zone, Limits: o.Limits, Yes: o.Yes, Parent: o.ID,
	}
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
	d.flight.joins++
	go func() {
		job, err := d.runner.awaitJob(d.reads, handle.Job, d.origin.Session)
		d.post(func() {
			d.flight.joins--
			if c.Order == 0 && d.active() {
				d.joined(c, handle.Job, job, err)
			}
		})
	}()
}

// awaitJob gives a job's record once it has finished, or is suspended with nothing to do.
func (r *Runner) awaitJob(ctx context.Context, id, session string) (*state.Record, error) {
	var nudged time.Time
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		job, err := r.store.Load(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case job.Parent == "" || session == "" || job.Session != session:
			return nil, fmt.Errorf("run %q: %w", id, state.ErrNotFound)
		case job.Status.Finished():
			return job, nil
		}
		due := earlier(job.Wake, job.Expires)
		if job.Status == state.Suspended && len(job.Inbox) == 0 && (due.IsZero() || due.After(time.Now())) {
			return job, nil
		}
		if time.Since(nudged) > time.Second { // its driver may have died
			if err := (&resumption{runner: r}).accept(job); err != nil && r.config.Fleet == nil {
				return nil, err
			}
			if nudged = time.Now(); r.Start(ctx, id) != nil {
				nudged = time.Time{}
			}
		}
		if !sleep(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

func (d *driver) joined(c *call, id string, job *state.Record, err error) {
	switch {
	case errors.Is(err, state.ErrNotFound):
		d.record(failed(c.Key, state.CallFailed, CodeJobFailed, fmt.Sprintf("this session has no job %q; it may have been pruned", id)))
	case err != nil:
		d.broken = err
	case job.Status.Finished():
		d.record(jobOutcome(c.Key, job))
	default:
		d.timers.rejoin = earlier(d.timers.rejoin, earlier(job.Wake, now().Add(rejoinGap)))
		if c.Question == nil {
			reason := fmt.Sprintf("the job %s is suspended; answer that run, and then resume this one", id)
			d.record(d.question(c.request, c.Questions+1, state.Question{Kind: state.Event, Reason: reason, Job: id}))
		}
	}
}

// jobOutcome gives what awaiting the job's call would have given.
func jobOutcome(key string, job *state.Record) state.Entry {
	outcome := state.Entry{Kind: state.Settled, Time: now(), Key: key, Status: state.CallDone, Value: job.Result.Output}
	if failure := job.Result.Error; failure != nil {
		outcome = failed(key, state.CallFailed, CodeJobFailed, failure.Message)
	}
	for _, e := range job.Journal {
		outcome.Untrusted = union(outcome.Untrusted, e.Untrusted)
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
