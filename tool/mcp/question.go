package mcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool"
)

// A question is a server's request for input, and the payload of its [tool.ParkInput].
type question struct {
	Message string          `json:"message"`
	Schema  json.RawMessage `json:"requestedSchema,omitempty"`
	URL     string          `json:"url,omitempty"`
}

func readQuestion(params json.RawMessage) (*question, error) {
	var q question
	if err := json.Unmarshal(params, &q); err != nil {
		return nil, errors.New("its request for input is malformed")
	}
	if q.URL == "" {
		if unlessNull(q.Schema) == nil {
			q.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		return &q, nil
	}
	if u, err := url.Parse(q.URL); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("it asks the user to open something that is no web address")
	}
	q.Schema = nil
	return &q, nil
}

func (q *question) digest() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", q.Message, jsontree.Read(q.Schema).Compact(true), q.URL)))
}

// response gives what the server is to hear of the person's answer. A yes with no value takes the
// form's defaults. The error says how the answer misses the form.
func (q *question) response(call tool.Call) (*sdk.ElicitResult, error) {
	switch {
	case call.Declined:
		return &sdk.ElicitResult{Action: "decline"}, nil
	case q.URL != "":
		return &sdk.ElicitResult{Action: "accept"}, nil
	}
	values := map[string]json.RawMessage{}
	if unlessNull(bytes.TrimSpace(call.Event)) != nil && json.Unmarshal(call.Event, &values) != nil {
		return nil, errors.New("it must be one object, with a key for each field")
	}
	form, content := jsontree.Read(q.Schema).Member("properties"), map[string]any{}
	for _, field := range form.Members() {
		if preset := field.Member("default"); preset != nil && preset.Kind() != jsontree.Null {
			content[field.Key] = json.RawMessage(preset.Text)
		}
	}
	for name, value := range values {
		if form.Member(name) == nil && len(form.Members()) > 0 {
			return nil, fmt.Errorf("the form has no field %.60q", name)
		}
		content[name] = value
	}
	filled, _ := json.Marshal(content) // all of it came from JSON
	checker, err := tool.NewSet(tool.Tool{
		Name: "form", InputSchema: q.Schema,
		Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil },
	})
	if err == nil {
		err = checker.Check("form", filled)
	}
	return &sdk.ElicitResult{Action: "accept", Content: content}, err
}

// ask parks a call to put its question to the person. problem, if set, is why their last answer did not do.
func (l *link) ask(c continuation, problem error) *tool.Park {
	payload, _ := json.Marshal(c.Asking) // it came from JSON
	// The address is left to the payload, which a model does not get.
	reason := fmt.Sprintf("the server %q asks the user: %s", l.prefix, c.Asking.Message)
	if problem != nil {
		reason = fmt.Sprintf("that answer does not fit (%v); %s", problem, reason)
	}
	return &tool.Park{Code: tool.ParkInput, Reason: reason, Payload: payload, State: c.encode()}
}

// visitFor parks a call that the server refuses until the person has been to a web page, as
// protocol 2025-11-25 allows. It gives nil for any other reply.
func (o *operation) visitFor(r reply) *tool.Park {
	var data struct {
		Elicitations []json.RawMessage `json:"elicitations"`
	}
	if !o.opts.Elicitation || r.continued || r.failure == nil || r.failure.Code != sdk.CodeURLElicitationRequired || !r.wasRefused() ||
		json.Unmarshal(r.failure.Data, &data) != nil || len(data.Elicitations) == 0 {
		return nil
	}
	q, err := readQuestion(data.Elicitations[0]) // the next try names any that are left
	if err != nil || q.URL == "" {
		return nil
	}
	park := o.ask(continuation{Asking: q}, nil)
	park.State = nil // nothing is under way
	return park
}

// A given is the person's response to the question with that digest.
type given struct {
	Question string            `json:"question"`
	Response *sdk.ElicitResult `json:"response"`
	used     bool
}

// answers holds what the person has said in one call. Each response is sent once for each time that
// the call is begun.
type answers struct {
	mu  sync.Mutex
	all []given
}

// take gives the response to a question, or nil if the person has yet to be asked.
func (a *answers) take(q *question) *sdk.ElicitResult {
	a.mu.Lock()
	defer a.mu.Unlock()
	digest := q.digest()
	for i, g := range a.all {
		if !g.used && g.Question == digest {
			a.all[i].used = true
			return g.Response
		}
	}
	return nil
}

func (a *answers) add(g given) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.all = append(a.all, g)
}

func (a *answers) list() []given {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.all)
}

func (a *answers) unused() []given {
	return slices.DeleteFunc(a.list(), func(g given) bool { return g.used })
}
