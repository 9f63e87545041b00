// Openai is an agent loop on the official OpenAI SDK, with callplan's tools.
//
//	OPENAI_API_KEY=… go run ./examples/openai "Close the stale issues."
package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/openai/openai-go/v3"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/examples/internal/person"
	"github.com/callplan/callplan/examples/internal/tracker"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal(`give the task as one argument, such as "Close the stale issues."`)
	}
	engine, err := callplan.New(callplan.Config{Tools: tracker.Tools()})
	if err != nil {
		log.Fatal(err)
	}
	host := person.Terminal{Engine: engine, In: os.Stdin, Out: os.Stdout}
	answer, err := agent(context.Background(), openai.NewClient(), host, os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}

const mostTurns = 20

func agent(ctx context.Context, client openai.Client, host person.Terminal, task string) (string, error) {
	model := host.Engine.Model("")
	request := openai.ChatCompletionNewParams{
		Model:    openai.ChatModelGPT6_2Sol,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(task)},
	}
	for _, definition := range model.Tools() {
		request.Tools = append(request.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name:        definition.Name,
			Description: openai.String(definition.Description),
			Parameters:  definition.InputSchema,
		}))
	}
	for range mostTurns {
		completion, err := client.Chat.Completions.New(ctx, request)
		if err != nil {
			return "", err
		}
		if len(completion.Choices) == 0 {
			break
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		request.Messages = append(request.Messages, message.ToParam())
		var images []callplan.Image
		for _, call := range message.ToolCalls {
			reply := host.Call(ctx, model, call.Function.Name, []byte(call.Function.Arguments))
			request.Messages = append(request.Messages, openai.ToolMessage(reply.Text, call.ID))
			images = append(images, reply.Images...)
		}
		if len(images) > 0 {
			request.Messages = append(request.Messages, imageMessage(images))
		}
	}
	return "", errors.New("the model did not finish")
}

// imageMessage is needed because a tool message holds only text.
func imageMessage(images []callplan.Image) openai.ChatCompletionMessageParamUnion {
	var parts []openai.ChatCompletionContentPartUnionParam
	for _, image := range images {
		url := "data:" + image.MIMEType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: url}))
	}
	return openai.UserMessage(parts)
}
