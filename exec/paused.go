package exec

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/callplan/callplan/state"
)

// The bounds on the paused runs that a Runner keeps ready. docs/limits.md states them.
const (
	mostPausedRuns  = 64
	mostPausedBytes = 64 << 20
)

// pausedRuns keeps the runs that paused most recently, so that an answer need not replay them. It only
// saves time: a run that is not here, or whose record has moved, is rebuilt from the store.
type pausedRuns struct {
	mu    sync.Mutex
	runs  []*pausedRun // oldest first
	bytes int64
}

type pausedRun struct {
	*run
	// store remembers the run's record, and reads only what is added to it.
	store   *state.Store
	updated time.Time
	bytes   int64
}

// toKeep gives a run that has just been released, if it is worth keeping.
func (d *driver) toKeep(standing state.Standing) *pausedRun {
	m := d.runner.mount.Load()
	if standing.Status != state.Suspended || d.ledger.Waiting() == 0 || d.machine == nil || d.aborted || m != d.mount {
		return nil
	}
	for _, q := range d.ledger.Questions() { // what is sent must not be the caller's to change
		request := &d.calls[q.Key].request
		request.Args = bytes.Clone(request.Args)
	}
	return &pausedRun{run: d.run, store: d.store.Incremental(), updated: standing.Updated}
}

func (p *pausedRuns) put(r *pausedRun) {
	const bytesPerEntry, bytesPerPlanByte = 1024, 32
	r.bytes = r.machine.Memory() + 2*r.bytesUsed + bytesPerEntry*int64(r.length) + int64(bytesPerPlanByte*len(r.origin.Plan)+len(r.origin.Input))
	for _, v := range r.origin.Variables {
		r.bytes += int64(len(v.Value))
	}
	for _, e := range r.origin.Earlier {
		r.bytes += int64(bytesPerEntry + len(e.Args) + len(e.Value))
	}
	if p.take(r.origin.ID); r.bytes > mostPausedBytes/2 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.runs, p.bytes = append(p.runs, r), p.bytes+r.bytes; len(p.runs) > mostPausedRuns || p.bytes > mostPausedBytes; {
		p.remove(0)
	}
}

// take removes a run and gives it, or nil.
func (p *pausedRuns) take(id string) *pausedRun {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := p.index(id); i >= 0 {
		return p.remove(i)
	}
	return nil
}

// storeOf gives the quickest store from which to read a run.
func (p *pausedRuns) storeOf(id string, otherwise *state.Store) *state.Store {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := p.index(id); i >= 0 {
		return p.runs[i].store
	}
	return otherwise
}

func (p *pausedRuns) index(id string) int {
	return slices.IndexFunc(p.runs, func(r *pausedRun) bool { return r.origin.ID == id })
}

func (p *pausedRuns) remove(i int) *pausedRun {
	r := p.runs[i]
	p.runs, p.bytes = slices.Delete(p.runs, i, i+1), p.bytes-r.bytes
	return r
}

// follows reports whether the run is still what its record and the tools would make of it.
func (r *pausedRun) follows(record *state.Record) bool {
	return r != nil && r.mount == r.runner.mount.Load() && r.length == len(record.Journal) &&
		r.updated.Equal(record.Updated) && r.origin.Seed == record.Seed
}
