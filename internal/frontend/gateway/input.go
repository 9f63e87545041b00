package gateway

import (
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// mostInputs is how often one call may ask through the client. It stops a client that fills in
// forms by itself, and wrongly.
const mostInputs = 25

// inputForm gives the first question that a server has for the person, or nil.
func (c *call) inputForm(result *callplan.Result) *form {
	for _, q := range result.Questions {
		var asked struct {
			Schema json.RawMessage `json:"requestedSchema"`
			URL    string          `json:"url"`
		}
		askedTooOften := func(made state.Call) bool { return made.Key == q.Key && made.Questions > mostInputs }
		if q.Kind != state.Event || q.Code != tool.ParkInput || json.Unmarshal(q.Payload, &asked) != nil || slices.ContainsFunc(result.Calls, askedTooOften) {
			continue
		}
		// The reason names the server, as the protocol asks of a client.
		input := &sdk.ElicitParams{Message: fmt.Sprintf("In a call to %s, %s", q.Tool, q.Reason)}
		switch {
		case asked.URL == "":
			input.RequestedSchema = asked.Schema
		case c.req.ClientCapabilities().Elicitation.URL == nil:
			input.Message += "\nOpen this address, and accept when you are done: " + asked.URL
			input.RequestedSchema = json.RawMessage(`{"type":"object","properties":{}}`)
		case c.asksByRoundTrip():
			input.Mode, input.URL = "url", asked.URL
		default:
			input.Mode, input.URL, input.ElicitationID = "url", asked.URL, q.Binding
		}
		return &form{run: result.Run, by: c.answerer(), list: present.List{Calls: []present.Call{present.Asked(q)}}, input: input}
	}
	return nil
}

// inputAnswers reads a form that was accepted.
func (f *form) inputAnswers(response *sdk.ElicitResult) []state.Answer {
	value, _ := json.Marshal(response.Content) // it came from JSON
	return []state.Answer{{Key: f.list.Calls[0].Key, Binding: f.list.Calls[0].Binding, By: f.by, Choice: state.Supply, Value: value}}
}
