package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/tool"
)

// A call ends after this many rounds in a row that ask nothing of the person.
const mostRounds = 10

// A roundTrip is how far a call has got with a server that ends a request to ask for input, as in
// protocol 2026-07-28, or that works in a task. Any process can go on from it.
type roundTrip struct {
	// State is the server's own, and is sent back unread.
	State string `json:"requestState,omitempty"`
	Task  string `json:"task,omitempty"`
	// Inputs are the server's open requests, and Responses the person's answers to them so far.
	Inputs    map[string]inputRequest      `json:"inputs,omitempty"`
	Responses map[string]*sdk.ElicitResult `json:"responses,omitempty"`
	// Updated lists the requests of a task that have been answered.
	Updated []string `json:"updated,omitempty"`
}

type inputRequest struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params,omitempty"`
}

// begun reports whether the server may have done some of the work.
func (t *roundTrip) begun() bool { return t.State != "" || t.Task != "" }

// An interim is a result as far as it may say that it is not the last.
type interim struct {
	Type   string                  `json:"resultType"`
	Inputs map[string]inputRequest `json:"inputRequests"`
	State  string                  `json:"requestState"`
	TaskID string                  `json:"taskId"`
	Task   struct {
		ID string `json:"taskId"`
	} `json:"task"`
}

// rounds makes the request that build gives until it has a final result.
func (o *operation) rounds(ctx context.Context, build func(sdk.InputResponseMap) request) (json.RawMessage, error) {
	for round := 0; o.trip.Task == ""; round++ {
		responses, err := o.respond(ctx)
		if err != nil {
			return nil, err
		}
		data, err := o.request(ctx, build(responses))
		if err != nil || !o.listed.asTask && !bytes.Contains(data, []byte(`"resultType"`)) {
			return data, err
		}
		var next interim
		switch malformed := json.Unmarshal(data, &next) != nil; {
		case malformed:
			return data, nil // reading it says so
		case next.Type == "task" && next.TaskID != "":
			o.trip = roundTrip{Task: next.TaskID}
		case o.listed.asTask && next.Task.ID != "":
			o.trip = roundTrip{Task: next.Task.ID}
		case next.Type != "input_required":
			return data, nil
		case round == mostRounds:
			return nil, o.cannotGoOn("the tool keeps asking to be called again")
		default:
			o.trip = roundTrip{State: next.State, Inputs: next.Inputs}
			if len(next.Inputs) == 0 { // the server is busy
				timing.Sleep(ctx, time.Duration(round)*20*time.Millisecond)
			}
		}
	}
	return o.followTask(ctx)
}

// respond gives the responses to the server's open requests, or parks to ask the person for one.
func (o *operation) respond(ctx context.Context) (sdk.InputResponseMap, error) {
	responses := sdk.InputResponseMap{}
	for _, key := range slices.Sorted(maps.Keys(o.trip.Inputs)) {
		switch input := o.trip.Inputs[key]; {
		case o.trip.Responses[key] != nil:
			responses[key] = o.trip.Responses[key]
		case input.Method == "roots/list" && o.opts.Roots != nil:
			responses[key] = o.roots(ctx)
		case input.Method != "elicitation/create":
			return nil, o.cannotGoOn(fmt.Sprintf("the tool asks for %.40q, which callplan does not offer", input.Method))
		case !o.opts.Elicitation || o.listed.digest == "":
			return nil, o.cannotGoOn("the tool asks the user for more input, which a script cannot give")
		default:
			q, err := readQuestion(input.Params)
			if err != nil {
				return nil, o.cannotGoOn(err.Error())
			}
			response := o.answers.take(q)
			if response == nil {
				return nil, o.ask(o.continuation(q), nil)
			}
			if o.trip.Responses == nil {
				o.trip.Responses = map[string]*sdk.ElicitResult{}
			}
			o.trip.Responses[key], responses[key] = response, response
		}
	}
	return responses, nil
}

// cannotGoOn fails a call that is between two of its rounds.
func (o *operation) cannotGoOn(why string) error {
	if o.trip.begun() {
		return o.blame(tool.ErrUncertain, errors.New(why))
	}
	return o.judged(tool.ErrNotSent, &tool.Error{Message: why})
}

// continuation gives the state from which any process can go on with the call.
func (o *operation) continuation(asking *question) continuation {
	return continuation{roundTrip: o.trip, Asking: asking, Given: o.answers.unused()}
}

func (c continuation) encode() json.RawMessage {
	data, _ := json.Marshal(c) // all of it came from JSON
	return data
}
