package callplan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/engine/model"
	"github.com/callplan/callplan/state"
)

// An Exposure says how much of the tools stands in the model's prompt. It finds the rest with search
// and describe.
type Exposure string

// The values of [Config.Exposure]. If none is set, the first whose text stays short is used.
const (
	// ExposeCards shows every tool's signature and description.
	ExposeCards Exposure = "cards"
	// ExposeNames shows every tool's name.
	ExposeNames Exposure = "names"
	// ExposeSearch shows a few of the servers, and has the same size for any number of tools.
	ExposeSearch Exposure = "search"
)

func (x Exposure) check() error {
	if !slices.Contains([]Exposure{"", ExposeCards, ExposeNames, ExposeSearch}, x) {
		return fmt.Errorf(`the exposure must be "cards", "names" or "search", not %q`, x)
	}
	return nil
}

// A Definition describes one of the model's tools, in the terms that model APIs and MCP share.
type Definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON Schema with "type", "properties" and "required".
	InputSchema map[string]any `json:"inputSchema"`
	// ReadOnly is set for the tools that start no run.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// Tools gives the tools to hand to the model: execute, search, describe and wait. The description of
// execute teaches the language, and shows the limits and the mounted tools. It changes only when
// the Engine's tools, policy or settings do, so a prompt that holds it can be cached.
func (m *Model) Tools() []Definition {
	var tools []Definition
	for _, t := range model.Tools(m.engine.registry.Load(), m.engine.limits(), m.engine.ceiling()) {
		tools = append(tools, Definition(t))
	}
	return tools
}

// Variables gives a short card of the variables that the session's scripts have left, one on a line,
// for a host to add to a prompt. It is empty if there are none.
func (m *Model) Variables(ctx context.Context) (string, error) {
	session, err := m.loadSession(ctx)
	if err != nil {
		return "", err
	}
	return model.Variables(session), nil
}

// A Reply is the answer to one of a model's tool calls.
type Reply struct {
	// Text is within the limits ReplyCharacters and ReplyLines, and counts what it leaves out.
	Text string
	// Images were taken out of the script's result, where Text refers to them by number.
	Images []Image
	// Audio and Files were taken out in the same way. Text calls them "audio clip" and "file".
	Audio, Files []File
	// IsError is set if the call was wrong, or its script was refused, failed or was cancelled.
	IsError bool
	// Result is the run that Text tells of, for the host alone. It is nil if there is none.
	Result *Result
}

// An Image is a picture in a script's result: an object {type: "image", mimeType, data}, with the
// data in base64, as MCP tools give them.
type Image struct {
	MIMEType string
	Data     []byte
}

// A File is other binary data in a script's result: an object {type: "audio", mimeType, data}, or the
// {uri, mimeType, blob} of an MCP resource, such as a PDF. Audio has no URI.
type File struct {
	URI, MIMEType string
	Data          []byte
}

// Reply tells a Result to the model, and keeps the text in the run's record for the person to see.
// It gives the status, what became of the writes, what the script logged, and its result. No tool's
// answer is in it unless the script put it there.
func (m *Model) Reply(ctx context.Context, result *Result) Reply {
	detached := context.WithoutCancel(ctx)
	session := sync.OnceValue(func() *state.Session {
		found, _ := m.loadSession(detached) // the reply can do without
		return found
	})
	record := sync.OnceValue(func() *state.Record {
		found, err := m.engine.runner.Load(detached, result.Run)
		if err != nil {
			return nil
		}
		return found
	})
	text, media := model.Reply(detached, &exec.Result{
		Status: result.Status, Run: result.Run, Mends: result.Mends, Output: outputOf(result), Error: result.Error,
		Questions: result.Questions, Calls: result.Calls, Jobs: result.Jobs, Trail: result.Trail, Wake: result.Wake,
		DryRun: result.DryRun, Foreseen: result.Foreseen, Gaps: result.Gaps,
	}, result.Problems, result.Warnings, model.Surroundings{Session: session, Record: record, Store: m.engine.store, Tools: m.engine.Tools(), MostCalls: m.engine.ceiling().Calls}, m.engine.limits())
	reply := Reply{Text: text, IsError: result.Err() != nil, Result: result}
	for _, each := range media {
		switch file := (File{URI: each.URI, MIMEType: each.MIMEType, Data: each.Data}); each.Type {
		case model.Image:
			reply.Images = append(reply.Images, Image{MIMEType: each.MIMEType, Data: each.Data})
		case model.Audio:
			reply.Audio = append(reply.Audio, file)
		default:
			reply.Files = append(reply.Files, file)
		}
	}
	if result.Run == "" {
		return reply
	}
	// The model must hear what was done even if the copy for the person cannot be kept.
	err := m.engine.store.SetReply(context.WithoutCancel(ctx), result.Run, reply.Text)
	if logger := m.engine.config.Logger; err != nil && logger != nil {
		logger.WarnContext(ctx, "reply not stored", "run", result.Run, "cause", err)
	}
	return reply
}

// outputOf gives a run's result, which for an undo is what became of each change.
func outputOf(result *Result) json.RawMessage {
	if len(result.Changes) == 0 || !result.Status.Finished() {
		return result.Output
	}
	lines := make([]string, len(result.Changes))
	for i, c := range result.Changes {
		lines[i] = model.ChangeLine(string(c.Status), c.Tool, c.Args, c.Reason)
	}
	text, _ := json.Marshal(strings.Join(lines, "\n")) // a string always encodes
	return text
}
