package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/tool"
)

// promptsTimeout keeps a server that is slow to list its prompts from holding up its tools.
const promptsTimeout = 3 * time.Second

// A Prompt is a message template that a server offers to the person. Scripts cannot reach it.
type Prompt struct {
	// Server is the first part of the names of the server's tools, and Name the prompt's own.
	Server, Name string
	// Definition is the prompt as the server lists it.
	Definition json.RawMessage

	link *link
}

// Prompts gives the prompts as the servers last listed them. [Options.OnChange] hears of changes.
func (c *Client) Prompts() []Prompt {
	var prompts []Prompt
	for _, m := range c.current() {
		m.mu.Lock()
		prompts = append(prompts, m.prompts...)
		m.mu.Unlock()
	}
	return prompts
}

// Get fills in the prompt, and gives the server's result as it came.
func (p Prompt) Get(ctx context.Context, arguments map[string]string) (json.RawMessage, error) {
	return p.request(ctx, "prompts/get", fields{"name": p.Name, "arguments": orEmpty(arguments)})
}

// Complete gives the server's result for an argument whose value has been begun, given the others.
func (p Prompt) Complete(ctx context.Context, argument, value string, others map[string]string) (json.RawMessage, error) {
	return p.request(ctx, "completion/complete", fields{
		"ref": fields{"type": "ref/prompt", "name": p.Name}, "argument": fields{"name": argument, "value": value},
		"context": fields{"arguments": orEmpty(others)},
	})
}

func orEmpty(arguments map[string]string) map[string]string {
	if arguments == nil {
		return map[string]string{}
	}
	return arguments
}

func (p Prompt) request(ctx context.Context, method string, params fields) (json.RawMessage, error) {
	if p.link == nil {
		return nil, errors.New("the prompt did not come from a client")
	}
	o := p.link.newOperation(listing{name: p.Server + "." + p.Name}, tool.Call{}, continuation{})
	data, err := o.rounds(ctx, o.asking(method, params))
	if signIn, ok := errors.AsType[*signInError](err); ok {
		err = fmt.Errorf("the server %q %s; %s", p.Server, signIn.need, signIn.remedy)
	}
	return data, err
}

// listPrompts takes up a server's prompts. If they cannot be listed, the earlier ones stay.
func (l *link) listPrompts(ctx context.Context, s *session) {
	var prompts []Prompt
	if offers := s.InitializeResult().Capabilities; offers != nil && offers.Prompts != nil {
		ctx, stop := context.WithTimeout(ctx, promptsTimeout)
		defer stop()
		listed, _, err := pages(ctx, s.fetch, "prompts/list", "prompts", "")
		if err != nil {
			return
		}
		for _, definition := range listed {
			if name := jsontree.Read(definition).Member("name").Str(); name != "" {
				prompts = append(prompts, Prompt{Server: l.prefix, Name: name, Definition: definition, link: l})
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.EqualFunc(prompts, l.prompts, func(a, b Prompt) bool { return slices.Equal(a.Definition, b.Definition) }) {
		l.prompts = prompts
		signal(l.changed)
	}
}
