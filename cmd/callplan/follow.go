package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"sync"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/frontend/story/terminal"
	"github.com/callplan/callplan/state"
)

// A printout is what it takes, besides a result, to print it for a person.
type printout struct {
	source terminal.Source
	// printed counts the remarks of the trail that the person has already seen.
	printed int
}

// A drive makes a run go on until it ends or must wait.
type drive func(context.Context) (*callplan.Result, error)

// follow drives a run under a live line, asks its questions if a person is there, prints how it
// stands, and then waits for its jobs.
func (a *app) follow(ctx context.Context, w *workspace, t printout, start drive) error {
	result, err := a.live(ctx, start)
	if a.interactive() {
		prompt := terminal.NewPrompt(a.log, a.stdin)
		prompt.Propose = w.proposeRule
		for err == nil && result.Status == callplan.Suspended {
			t.printed = a.trail(t, result)
			next := a.ask(ctx, w, prompt, terminal.Run{Result: result, Script: t.source.Text})
			if next == nil {
				break
			}
			result, err = a.live(ctx, next)
		}
	}
	if result == nil {
		return err
	}
	if err != nil { // the calls that were made must still be told
		result.Error = failureOf(err)
		if result.Status == callplan.Done {
			result.Status = callplan.Failed
		} else if result.Status == callplan.Running && w.config.Fleet == nil { // nobody is driving it
			result.Status = callplan.Failed
			result.Error.Message += "; the run is as it was last stored, and can be resumed if `callplan runs` lists it"
		}
	}
	a.tell(t, result)
	a.waitForJobs(ctx, w, result.Jobs)
	return nil
}

func (a *app) interactive() bool {
	stderr, ok := a.stderr.(*os.File)
	return !a.json && ok && terminal.IsTerminal(stderr) && terminal.IsTerminal(a.stdin)
}

func (a *app) live(ctx context.Context, work drive) (*callplan.Result, error) {
	if a.json {
		return work(ctx)
	}
	line := terminal.NewLive(a.log)
	defer line.End()
	return work(callplan.WithListener(ctx, line.Listen))
}

// ask puts a run's questions to the person, and gives what to do next, or nil to leave the run waiting.
func (a *app) ask(ctx context.Context, w *workspace, prompt *terminal.Prompt, run terminal.Run) drive {
	answers := prompt.Ask(ctx, run)
	switch {
	case ctx.Err() != nil:
		return func(ctx context.Context) (*callplan.Result, error) {
			return w.engine.CancelBy(context.WithoutCancel(ctx), run.Run, a.person())
		}
	case len(answers) == 0:
		return nil
	}
	return func(ctx context.Context) (*callplan.Result, error) {
		w.watcher.Check()
		result, err := w.engine.Answer(ctx, run.Run, signed(a.person(), answers)...)
		if errors.Is(err, exec.ErrNoQuestion) || errors.Is(err, exec.ErrFinished) || errors.Is(err, exec.ErrUnsuited) {
			w.log.Warn("that answer was not taken: " + err.Error())
			return w.engine.Resume(ctx, run.Run)
		}
		return result, err
	}
}

// proposeRule is the [present.Proposer] for the workspace's config file.
func (w *workspace) proposeRule(questions []state.Question, foreseen []state.Foreseen) *present.Rule {
	p := w.config.ProposeRule(questions, foreseen)
	if p == nil {
		return nil
	}
	return &present.Rule{Text: p.Text, Path: p.Path, Note: p.Note, Unsavable: p.Unsavable, Save: sync.OnceValue(p.Save)}
}

// signed says in each answer who gave it.
func signed(by string, answers []state.Answer) []state.Answer {
	for i := range answers {
		answers[i].By = by
	}
	return answers
}

// person names who answers or cancels through this process.
func (a *app) person() string {
	if a.by != "" {
		return a.by
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "the command"
}

// trail prints the remarks that are new, and gives how many have now been printed. Hints come with the ending.
func (a *app) trail(t printout, result *callplan.Result) int {
	_, logged := notice.Hints(result.Trail[min(t.printed, len(result.Trail)):])
	a.log.Trail(logged)
	return len(result.Trail)
}

// tell prints a result, and sets the exit status. For a person, standard output gets only the
// script's result or its questions, so that it can be piped.
func (a *app) tell(t printout, result *callplan.Result) {
	if a.json {
		for i, question := range result.Questions {
			result.Questions[i].Reason = story.Why(question)
		}
		a.reply(result.Status, result)
		return
	}
	a.exit = exitStatuses[result.Status]
	// Only the command that was given the script tells its warnings, unless they stand beside a question.
	if t.source.Text != "" && len(present.Waiting(result.Questions, result.Foreseen)) == 0 {
		a.log.Warnings(t.source, result.Warnings)
	}
	run := terminal.Run{Result: result, Script: t.source.Text}
	switch result.Status {
	case callplan.Invalid:
		a.log.Problems(t.source, result.Problems)
	case callplan.Valid:
		a.out.Analysis(t.source.Name, result.Analysis)
	default:
		a.trail(t, result)
		if len(result.Changes) == 0 {
			a.out.Output(result.Output)
		}
		a.log.Ending(run)
		a.out.Questions(run)
	}
}

// waitForJobs keeps the process until its jobs have ended or must wait, and says which did not end well.
func (a *app) waitForJobs(ctx context.Context, w *workspace, jobs []exec.Job) {
	if err := w.engine.WaitJobs(ctx); err != nil {
		a.log.Warn("the jobs were cancelled: " + err.Error())
	}
	for _, job := range jobs {
		result, err := w.engine.Show(context.WithoutCancel(ctx), job.Run)
		if err != nil {
			continue
		}
		if hints, _ := notice.Hints(result.Trail); result.Status != callplan.Done || len(hints) > 0 {
			text := fmt.Sprintf("the call to %s on line %d was not awaited, and its job has the status %s", job.Tool, job.Line, result.Status)
			if len(hints) > 0 {
				text += ". " + strings.TrimSuffix(hints[0].Text, ".")
			}
			a.log.Warn(text)
			a.log.Suggest("see it", "show", job.Run)
		}
	}
}
