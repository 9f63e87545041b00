package exec

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// servers holds the [tool.Tool.ServerID] that a run is bound to for each server, by its name.
type servers map[string]string

// serverOf names the server of a tool. A tool that has none stands for itself.
func serverOf(t *tool.Tool) string { return cmp.Or(t.Server, t.Name) }

// bind adds the servers that a plan can call, unless the run is bound to one of that name already.
func (s servers) bind(valid *plan.Valid, m *mount) servers {
	if !m.hasServerIDs {
		return s
	}
	for _, name := range valid.Analysis().Tools {
		if t, mounted := m.tools.Lookup(name); mounted && t.ServerID != "" && s[serverOf(t)] == "" {
			s = s.with(serverOf(t), t.ServerID)
		}
	}
	return s
}

func (s servers) with(name, id string) servers {
	changed := servers{}
	maps.Copy(changed, s)
	changed[name] = id
	return changed
}

// changed reports whether the tool is now on another server than the run is bound to.
func (s servers) changed(t *tool.Tool) bool {
	id := s[serverOf(t)]
	return id != "" && t.ServerID != "" && id != t.ServerID
}

// serversOf gives the servers for a run that mends or undoes another. Where that one moved to another
// server on its way, no one server has all of its writes, so the new run asks whichever it meets.
func serversOf(record *state.Record) servers {
	s := servers(record.Servers)
	started := false
	for _, e := range record.Journal {
		switch {
		case e.Server != nil && started:
			s = s.with(e.Server.Name, "several")
		case e.Server != nil:
			s = s.with(e.Server.Name, e.Server.ID)
		case e.Kind == state.Issued && e.Reused, e.Kind == state.Started:
			started = true
		}
	}
	return s
}

// warnOfServer adds to a question that the call would go to another server. A yes then moves the run there.
func warnOfServer(q *state.Question, t *tool.Tool) {
	warning := fmt.Sprintf("the server %q is not the one that this run was made for, since what starts or reaches it has changed; "+
		"go on with the original config, or allow this call if the change was meant", serverOf(t))
	if q.Reason != "" {
		warning += "; " + q.Reason
	}
	q.Code, q.Reason, q.ServerID, q.Remedy = CodeServerChanged, warning, t.ServerID, ""
}
