package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/encrypt"
	"github.com/callplan/callplan/state/sqlite"
)

var exitStatuses = map[callplan.Status]int{
	callplan.Valid: 0, callplan.Done: 0, callplan.Failed: 1, callplan.Cancelled: 1,
	callplan.Invalid: 2, callplan.Suspended: 3, callplan.Running: 4,
}

// The codes of the command's own errors. docs/command.md lists them.
const (
	codeUsage  = "usage"
	codeFile   = "bad-file"
	codeInput  = "bad-input"
	codeConfig = "bad-config"
	codeStore  = "bad-store"
	codeOther  = "refused"
)

var errorCodes = []struct {
	err  error
	code string
}{
	{state.ErrNotFound, "unknown-run"},
	{state.ErrExists, "run-exists"},
	{state.ErrDamaged, "damaged-record"},
	{state.ErrNewer, "newer-record"},
	{state.ErrMended, "already-mended"},
	{state.ErrInUse, "run-unfinished"},
	{state.ErrQuery, codeInput},
	{sqlite.ErrLocked, codeStore},
	{encrypt.ErrKey, codeStore},
	{exec.ErrNoQuestion, "unknown-question"},
	{state.ErrName, codeInput},
	{exec.ErrUnsuited, "unsuited-answer"},
	{exec.ErrNotApprover, "not-approver"}, // after the error that it is a kind of
	{exec.ErrFinished, "run-finished"},
	{callplan.ErrUnfinished, "run-unfinished"},
	{callplan.ErrNoChange, "unknown-change"},
	{callplan.ErrUndone, "already-undone"},
}

// refusal gives an error of the command's own, with its code.
func refusal(code, format string, values ...any) error {
	return &state.Failure{Code: code, Message: fmt.Sprintf(format, values...)}
}

func usageError(cmd *cobra.Command, message string) error {
	return refusal(codeUsage, "%s\nusage: %s\nsee:   %s --help", message, cmd.UseLine(), cmd.CommandPath())
}

// takes checks that a command has from least to most arguments. A negative most means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, strings.Fields(cmd.Use)[len(args)+1]+" is missing")
		case most >= 0 && len(args) > most:
			return usageError(cmd, fmt.Sprintf("unexpected argument %q", args[most]))
		case slices.Contains(args[:least], "") || most < 0 && slices.Contains(args, ""):
			// An unset shell variable must not turn "approve this key" into "approve all".
			return usageError(cmd, "an argument is empty")
		}
		return nil
	}
}

func failureOf(err error) *state.Failure {
	failure := &state.Failure{Code: codeOther, Message: strings.TrimSpace(err.Error())}
	if own, ok := errors.AsType[*state.Failure](err); ok {
		failure.Code = own.Code
	} else if strings.HasPrefix(failure.Message, "unknown command") { // cobra's error has no type
		failure.Code = codeUsage
	}
	for _, known := range errorCodes {
		if errors.Is(err, known.err) {
			failure.Code = known.code
		}
	}
	if errors.Is(err, state.ErrNotFound) {
		failure.Message += "; `callplan runs` lists those in this store, and --store names another"
	}
	return failure
}

// fail reports an error that kept the command from its work.
func (a *app) fail(ctx context.Context, err error) {
	result := &callplan.Result{Status: callplan.Invalid, Error: failureOf(err)}
	if ctx.Err() != nil {
		result = &callplan.Result{Status: callplan.Cancelled, Error: &state.Failure{Code: exec.CodeCancelled, Message: "interrupted"}}
	}
	if a.json && !a.replied {
		a.reply(result.Status, result)
		return
	}
	a.log.Error(result.Error.Message)
	a.exit = exitStatuses[result.Status]
}

// reply writes the one JSON object, and sets the exit status.
func (a *app) reply(status callplan.Status, object any) {
	a.exit, a.replied = exitStatuses[status], true
	text, err := jsontree.Encode(object)
	if err != nil {
		a.reply(callplan.Failed, callplan.Result{Status: callplan.Failed, Error: failureOf(err)})
		return
	}
	a.print(string(text) + "\n")
}

// replyText gives help and other plain text as the output of an object.
func (a *app) replyText(text string) {
	a.reply(callplan.Done, struct {
		Status callplan.Status `json:"status"`
		Output string          `json:"output"`
	}{callplan.Done, text})
}

// print writes text for a program to read. The escapes that make it safe to show keep JSON's value.
func (a *app) print(text string) {
	if _, err := io.WriteString(a.stdout, story.Text(text)); err != nil {
		a.log.Error("writing the result: " + err.Error())
		a.exit = max(a.exit, 1)
	}
}
