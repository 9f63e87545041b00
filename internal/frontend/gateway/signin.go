package gateway

import (
	"context"
	"strings"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/state"
)

// signInPoll is how often a gateway looks for a new sign-in, which may be made with another store than its own.
const signInPoll = 500 * time.Millisecond

// A Waiter is a run that waits for a sign-in, with the answers that let it go on.
type Waiter struct {
	Run, Session string
	Answers      []state.Answer
}

// Waiters finds the runs that wait for a sign-in to a server. It passes over those that cannot be read.
func Waiters(ctx context.Context, engine *callplan.Engine, server string) (waiters []Waiter) {
	for run, err := range engine.Find(ctx, state.Query{Status: []state.Status{state.Running, state.Suspended}}) {
		if err != nil {
			continue
		}
		result, err := engine.Show(ctx, run.Run)
		if err != nil {
			continue
		}
		w := Waiter{Run: run.Run, Session: run.Session}
		for _, q := range result.Questions {
			if present.IsSignIn(q) && jsontree.Read(q.Payload).Member("server").Str() == server {
				w.Answers = append(w.Answers, state.Answer{Key: q.Key, Binding: q.Binding, Choice: state.Allow, By: "signing in"})
			}
		}
		if len(w.Answers) > 0 {
			waiters = append(waiters, w)
		}
	}
	return waiters
}

// followSignIns goes on with this gateway's runs when the person signs in to a server that they wait for.
func (g *Gateway) followSignIns() {
	known := map[string]time.Time{}
	for timing.Sleep(g.life, signInPoll) {
		servers := g.servers()
		if servers == nil {
			continue
		}
		for server, at := range servers.SignIns() {
			if !at.Equal(known[server]) {
				known[server] = at
				g.resumeWaiters(server)
			}
		}
	}
}

func (g *Gateway) resumeWaiters(server string) {
	g.mu.Lock()
	idle := len(g.sessions) == 0
	g.mu.Unlock()
	if idle {
		return
	}
	for _, w := range Waiters(g.life, g.engine, server) {
		g.mu.Lock()
		if g.sessions[w.Session] != nil && g.life.Err() == nil {
			// The model's next wait tells how the run stands.
			g.workers.Go(func() { _, _ = g.engine.Answer(g.life, w.Run, w.Answers...) })
		}
		g.mu.Unlock()
	}
}

// signInAdvice tells the model what the person must do. only reports that the run waits for nothing else.
func signInAdvice(questions []state.Question) (advice string, only bool) {
	only = len(questions) > 0
	for _, q := range questions {
		if !present.IsSignIn(q) {
			only = false
		} else if line := "\nTell the user that the server " + story.Line(q.Reason); !strings.Contains(advice, line) {
			advice += line + "\nThe run then goes on by itself: call wait, and do not send the script again."
		}
	}
	return advice, only
}
