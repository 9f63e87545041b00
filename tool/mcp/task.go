package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/tool"
)

// tasksExtension is how protocol 2026-07-28 has tasks. In 2025-11-25 they are part of the core.
const tasksExtension = "io.modelcontextprotocol/tasks"

// mostFailedPolls is how many polls in a row may fail before a task is given up.
const mostFailedPolls = 4

// A task is the answer to tasks/get, in either protocol.
type task struct {
	Status  string `json:"status"`
	Message string `json:"statusMessage"`
	// Interval is in milliseconds, as is the extension's IntervalMs.
	Interval   float64 `json:"pollInterval"`
	IntervalMs float64 `json:"pollIntervalMs"`
	// Only the extension has these.
	Inputs map[string]inputRequest `json:"inputRequests"`
	Result json.RawMessage         `json:"result"`
	Error  *jsonrpc.Error          `json:"error"`
}

func (t *task) interval() time.Duration {
	const shortest, usual, longest = 50, 500, 30_000
	return time.Duration(min(max(cmp.Or(t.IntervalMs, t.Interval, usual), shortest), longest)) * time.Millisecond
}

// followTask polls the call's task, and gives its result. Polls change nothing, so one that fails is
// made again.
func (o *operation) followTask(ctx context.Context) (json.RawMessage, error) {
	id := fields{"taskId": o.trip.Task}
	defer func() {
		if s := o.live(); s != nil && ctx.Err() != nil {
			ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer stop()
			_, _ = s.send(ctx, request{method: "tasks/cancel", fields: id}) // it is uncertain either way
		}
	}()
	for failures, said := 0, ""; ; {
		if err := o.updateTask(ctx); err != nil {
			return nil, err
		}
		var t task
		data, err := o.request(ctx, request{method: "tasks/get", fields: id})
		_, answered := errors.AsType[*tool.Error](err)
		switch s := o.live(); {
		case err != nil:
			if failures++; answered && failures > 1 || failures > mostFailedPolls || !errors.Is(err, tool.ErrUncertain) {
				return nil, err
			}
		case json.Unmarshal(data, &t) != nil || t.Status == "":
			return nil, o.blame(tool.ErrUncertain, errors.New("the state of its task is malformed"))
		case t.Status == "cancelled":
			return nil, o.blame(tool.ErrUncertain, fmt.Errorf("it cancelled its task%s", saying(t.Message)))
		case t.Status == "completed" && t.Result != nil:
			return t.Result, nil
		case t.Status == "failed" && t.Error != nil:
			return nil, o.judged(tool.ErrUncertain, &tool.Error{Message: t.Error.Message, Detail: t.Error.Data})
		case t.Status != "working" && s != nil && !s.isStateless():
			// This waits for the task's end, and is also how the server gets to ask for input.
			data, err := o.request(ctx, request{method: "tasks/result", fields: id})
			if t.Status == "failed" && t.Message != "" && errors.Is(err, tool.ErrUncertain) {
				err = o.judged(tool.ErrUncertain, &tool.Error{Message: "its task failed" + saying(t.Message)})
			}
			return data, err
		case t.Status == "completed" || t.Status == "failed":
			return nil, o.blame(tool.ErrUncertain, fmt.Errorf("its task has %s with no result%s", t.Status, saying(t.Message)))
		default:
			failures = 0
			maps.DeleteFunc(t.Inputs, func(key string, _ inputRequest) bool { return slices.Contains(o.trip.Updated, key) })
			if o.trip.Inputs = t.Inputs; t.Message != said {
				said = t.Message
				o.report(0, 0, said)
			}
		}
		if len(o.trip.Inputs) == 0 && !timing.Sleep(ctx, t.interval()) {
			return nil, o.blame(tool.ErrUncertain, ctx.Err())
		}
	}
}

// updateTask answers the task's open requests, if it has any.
func (o *operation) updateTask(ctx context.Context) error {
	responses, err := o.respond(ctx)
	if err != nil || len(responses) == 0 {
		return err
	}
	if _, err := o.request(ctx, request{method: "tasks/update", fields: fields{"taskId": o.trip.Task, "inputResponses": responses}}); err != nil {
		return err
	}
	o.trip = roundTrip{Task: o.trip.Task, Updated: slices.AppendSeq(o.trip.Updated, maps.Keys(responses))}
	return nil
}

func saying(message string) string {
	if message == "" {
		return ""
	}
	return ": " + message
}
