package terminal

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/callplan/callplan/internal/frontend/story/present"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

// A Prompt asks a run's questions in place. An answer is a line, so one stray key answers nothing.
type Prompt struct {
	// Propose, if it is set, lets the person save a yes as a rule.
	Propose present.Proposer

	printer *Printer
	in      *bufio.Reader
}

// NewPrompt returns a prompt that asks through the printer, and reads answers from in.
func NewPrompt(printer *Printer, in io.Reader) *Prompt {
	return &Prompt{printer: printer, in: bufio.NewReader(in)}
}

// Ask shows a run's questions until one is answered, and gives its answers. All approvals and foreseen
// calls are one question. It gives none if the person leaves them all for later, the input ends or ctx
// does. Do not use the prompt again after ctx has ended.
func (p *Prompt) Ask(ctx context.Context, run Run) []state.Answer {
	for _, batch := range present.Others(run.Questions) {
		if batch[0].Job != "" || ctx.Err() != nil {
			continue
		}
		if answers := p.askOther(ctx, run, batch); len(answers) > 0 {
			return answers
		}
	}
	if list := approvalsOf(run, longestValue); len(list.Calls) > 0 && ctx.Err() == nil {
		return p.askApprovals(ctx, run, list)
	}
	return nil
}

// choices gives the menu for an uncertain call or an event, and the choice that each word makes.
func choices(q state.Question) (menu string, words map[string]state.Choice) {
	if in := present.InputOf(q); in != nil || present.IsSignIn(q) {
		menu = "[y] I have done that  [n] Decline"
		if in != nil && in.URL == "" {
			menu = "[y] Answer  [n] Decline"
		}
		return menu, map[string]state.Choice{"y": state.Allow, "yes": state.Allow, "n": state.Deny, "no": state.Deny}
	}
	if q.Kind == state.Uncertain {
		return "[h JSON] It happened  [t] Try again  [f] It failed", map[string]state.Choice{
			"h": state.Supply, "happened": state.Supply, "t": state.Allow, "try": state.Allow, "f": state.Deny, "failed": state.Deny,
		}
	}
	return "[s JSON] Send a value  [n] Deny", map[string]state.Choice{
		"s": state.Supply, "send": state.Supply, "n": state.Deny, "no": state.Deny, "deny": state.Deny,
	}
}

func (p *Prompt) askOther(ctx context.Context, run Run, batch []state.Question) []state.Answer {
	menu, words := choices(batch[0])
	if p.printer.question(run, batch, longestValue) {
		menu += "  [v] View in full"
	}
	for {
		word, rest := p.read(ctx, menu+"  [l] Later")
		answer := state.Answer{Choice: words[word]}
		switch in := present.InputOf(batch[0]); {
		case word == "l" || word == "later":
			return nil
		case word == "v" || word == "view":
			p.printer.question(run, batch, present.Whole)
		case answer.Choice == state.Deny:
			answer.Message = rest
			return answerAll(batch, answer)
		case answer.Choice == state.Allow && rest == "" && in != nil && in.URL == "":
			if answer.Choice, answer.Value = state.Supply, p.fillIn(ctx, in); answer.Value == nil {
				return nil
			}
			return answerAll(batch, answer)
		case answer.Choice == state.Supply && json.Valid([]byte(rest)):
			answer.Value = json.RawMessage(rest)
			return answerAll(batch, answer)
		case answer.Choice == state.Supply:
			p.printer.Say(`  Follow it with the value as JSON, such as: %s null, or: %s {"id": 7}`, word, word)
		case answer.Choice != "" && rest == "":
			return answerAll(batch, answer)
		}
	}
}

// fillIn asks for each field in turn. It gives nil if the input ends first.
func (p *Prompt) fillIn(ctx context.Context, in *present.Input) json.RawMessage {
	typed := make([][]string, len(in.Fields))
	for i, field := range in.Fields {
		line, ok := p.readLine(ctx, field.String())
		if !ok {
			return nil
		}
		if typed[i] = []string{line}; field.Type == "array" {
			typed[i] = strings.Split(line, ",")
		}
	}
	return in.Fill(typed)
}

func answerAll(batch []state.Question, answer state.Answer) []state.Answer {
	return lists.Map(batch, func(q state.Question) state.Answer {
		answer.Key, answer.Binding = q.Key, q.Binding
		return answer
	})
}

// read gives the first word of the next line, in lower case, and the rest. With no line to come,
// the word is "later".
func (p *Prompt) read(ctx context.Context, menu string) (word, rest string) {
	line, ok := p.readLine(ctx, menu)
	if !ok {
		return "later", ""
	}
	word, rest, _ = strings.Cut(line, " ")
	return strings.ToLower(word), strings.TrimSpace(rest)
}

// readLine reports false if there is no line to come.
func (p *Prompt) readLine(ctx context.Context, menu string) (string, bool) {
	p.printer.write("  " + p.printer.paint(bold, menu) + " > ")
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := p.in.ReadString('\n'); err == nil {
			lines <- line
		}
	}()
	select {
	case line, ok := <-lines:
		if ok {
			return strings.TrimSpace(line), true
		}
	case <-ctx.Done():
	}
	p.printer.linef("")
	return "", false
}
