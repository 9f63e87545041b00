package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/callplan/callplan/state"
)

// Execute holds the arguments of the tool of that name. Exactly one of Script, Undo and Cancel is given.
type Execute struct {
	Script  string  `json:"script"`
	Title   string  `json:"title"`
	Seconds float64 `json:"seconds"`
	Calls   float64 `json:"calls"`
	Mend    string  `json:"mend"`
	Undo    string  `json:"undo"`
	Cancel  string  `json:"cancel"`
	DryRun  bool    `json:"dryRun"`
	Anyway  bool    `json:"anyway"`
}

// ReadExecute decodes and checks the arguments of execute. most holds the highest limits that they may ask for.
func ReadExecute(raw json.RawMessage, most state.Limits) (args Execute, err error) {
	if err := DecodeArguments(raw, &args); err != nil {
		return args, err
	}
	switch run := args.Undo + args.Cancel; {
	case args.Undo != "" && args.Cancel != "", run != "" && strings.TrimSpace(args.Script)+args.Mend != "":
		err = errors.New(`give one of "script", "undo" and "cancel", and leave the others empty; nothing was done`)
	case args.DryRun && run != "":
		err = errors.New(`"dryRun" goes only with a script; nothing was done`)
	case run != "":
	case strings.TrimSpace(args.Script) == "":
		err = errors.New(`"script" is missing; give the JavaScript to run`)
	case args.Seconds < 0 || args.Seconds > most.Seconds:
		err = fmt.Errorf(`"seconds" must be positive and at most %g; nothing was run`, most.Seconds)
	case args.Calls < 0 || args.Calls > float64(most.Calls) || args.Calls != float64(int(args.Calls)):
		err = fmt.Errorf(`"calls" must be a whole number from 1 to %d; nothing was run`, most.Calls)
	}
	return args, err
}

// ReadWait decodes and checks the arguments of wait.
func ReadWait(raw json.RawMessage) (run string, timeout time.Duration, err error) {
	args := struct {
		Run     string  `json:"run"`
		Seconds float64 `json:"seconds"`
	}{Seconds: WaitSeconds}
	if err = DecodeArguments(raw, &args); err == nil && args.Run == "" {
		err = errors.New(`"run" is missing; give the id that execute gave`)
	}
	return args.Run, time.Duration(min(max(args.Seconds, 0), MostWaitSeconds) * float64(time.Second)), err
}
