package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// takeReports lets the handler of a call tell of its progress, and warn. Neither counts once the call
// has settled, or the drive is over.
func (d *driver) takeReports(c *call, request *tool.Call) {
	if t := &d.trail; t.reporter != nil && t.reporter.Order > 0 { // the run has moved on from that call
		t.reporter, t.progress = nil, t.covered
		t.onProgress(t.progress)
	}
	name, hidden := c.Tool, c.secrets()
	request.Progress = func(done, total float64, text string) {
		text = strings.TrimSuffix(name+": "+hidden.scrub(text), ": ")
		progress := &state.Remark{Kind: "progress", Text: cut(text, 200), Done: finite(done), Total: finite(total)}
		d.post(func() {
			if c.Order == 0 && d.ledger.Result == nil {
				if d.trail.reporter == nil {
					d.trail.covered = d.trail.progress
				}
				d.trail.reporter, d.trail.progress = c, progress
				d.trail.onProgress(progress)
			}
		})
	}
	request.Warn = func(text string) { d.post(func() { d.warn(c, text) }) }
	server := d.runner.mount.Load().serverOf(name)
	known := d.processes[server]
	request.Reached = func(process string) {
		if !slices.Contains(known, process) {
			d.post(func() { d.reached(c, server, process) })
		}
	}
}

func (d *driver) warn(c *call, text string) {
	if c.Order == 0 && d.ledger.Result == nil && d.broken == nil && len(d.ledger.Trail) < mostRemarks {
		// The key tells it from the script's own remarks, which a replay makes again.
		d.record(state.Entry{Kind: state.Remarked, Time: now(), Key: c.Key, Remark: &state.Remark{Kind: "warn", Text: cut(c.secrets().scrub(text), 500)}})
	}
}

// reached notes the process of a server that a call went to, for the call's outcome to carry.
func (d *driver) reached(c *call, server, process string) {
	if !d.noteProcess(server, process) {
		return
	}
	if c.process = process; len(d.processes[server]) > 1 {
		d.warn(c, fmt.Sprintf("the server %q was restarted during this run, before the call to %s; "+
			"what it held in memory, such as an open page, is gone", server, c.Tool))
	}
}

// noteProcess reports whether a server's process is new to the run.
func (r *run) noteProcess(server, process string) bool {
	if slices.Contains(r.processes[server], process) {
		return false
	}
	lists.Put(&r.processes, server, append(slices.Clip(r.processes[server]), process))
	return true
}
