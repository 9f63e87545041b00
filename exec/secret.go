package exec

import (
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/secret"
	"github.com/callplan/callplan/sched"
	"github.com/callplan/callplan/state"
)

// secretOf names the secret arguments of a call. A call of an undo also keeps those of the write that it
// puts back, under whatever name, and its answer, which may show what was written.
func (r *run) secretOf(request sched.Call) (paths []string) {
	m := r.runner.mount.Load()
	if !m.hasSecrets {
		return nil
	}
	if t, mounted := m.tools.Lookup(request.Tool); mounted {
		paths = t.Secret
	}
	task, _ := r.taskAt(request.Key)
	if task == nil || len(task.Secret) == 0 {
		return paths
	}
	return append(secrets{task.Args, task.Secret}.passedTo(request.Args, paths).paths, secret.Answer)
}

// secrets holds the values that must not show in what is said of a call. It does not change, so any
// goroutine may use it. The zero secrets hides nothing.
type secrets struct {
	args  []byte
	paths []string
}

func (c *call) secrets() secrets {
	if len(c.Secret) == 0 {
		return secrets{}
	}
	return secrets{secret.Join(c.Args, c.Proposed, c.undoneArgs), c.Secret}
}

// passedTo gives the secrets of a call whose arguments were made from those that hold s. own names its tool's.
func (s secrets) passedTo(args []byte, own []string) secrets {
	return secrets{secret.Join(args, s.args), lists.Union(own, s.paths, secret.Quoting(args, s.args, s.paths))}
}

func (s secrets) scrub(text string) string      { return secret.Scrub(text, s.args, s.paths) }
func (s secrets) scrubJSON(value []byte) []byte { return secret.ScrubJSON(value, s.args, s.paths) }

// scrub takes a call's secrets out of an error or a question that is about to be journaled. A tool, a
// schema or a rule may have quoted them.
func (c *call) scrub(e *state.Entry) {
	if c == nil || len(c.Secret) == 0 {
		return
	}
	s := c.secrets()
	if q := e.Question; q != nil {
		q.Reason, q.Payload = s.scrub(q.Reason), s.scrubJSON(q.Payload)
	}
	if e.Error != nil {
		e.Error = new(*e.Error)
		e.Error.Message, e.Error.Detail = s.scrub(e.Error.Message), s.scrubJSON(e.Error.Detail)
	}
}

// scrubAll takes the secrets of all of the run's calls out of a text.
func (r *run) scrubAll(text string) string {
	for _, c := range r.ledger.Calls {
		text = r.calls[c.Key].secrets().scrub(text)
	}
	return text
}

// showsSecret reports whether a text has one that [run.scrubEarlier] would take out.
func (r *run) showsSecret(text string) bool {
	return r.runner.mount.Load().hasSecrets && r.scrubEarlier(text) != text
}

// scrubEarlier is [run.scrubAll], which also takes out those of the calls that a mend inherits.
func (r *run) scrubEarlier(text string) string {
	for i := range r.origin.Earlier {
		e := &r.origin.Earlier[i]
		if t, mounted := r.runner.Tools().Lookup(e.Tool); mounted && len(t.Secret) > 0 {
			text = secrets{e.Args, t.Secret}.scrub(text)
		}
	}
	return r.scrubAll(text)
}
