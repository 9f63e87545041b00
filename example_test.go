package callplan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

type lamp struct {
	Room string `json:"room"`
	On   bool   `json:"on"`
}

// lamps gives lamps.list, which only reads, and lamps.set, which can be undone.
func lamps() *tool.Set {
	house := []lamp{{"hall", true}, {"attic", false}}
	list := tool.Func("lamps.list", "List the lamps.", func(context.Context, struct{}) ([]lamp, error) {
		return house, nil
	})
	list.Hints = &tool.Hints{ReadOnly: true}
	set := tool.Func("lamps.set", "Switch a lamp. Gives how it was.", func(_ context.Context, to lamp) (lamp, error) {
		for i, was := range house {
			if was.Room == to.Room {
				house[i] = to
				return was, nil
			}
		}
		return lamp{}, fmt.Errorf("the %s has no lamp", to.Room)
	})
	set.Hints = &tool.Hints{Idempotent: true}
	set.Undo = &tool.Undo{Call: "lamps.set", Args: json.RawMessage(`{"room": "=args.room", "on": "=result.on"}`)}
	tools, err := tool.NewSet(list.Tool, set.Tool)
	if err != nil {
		log.Fatal(err)
	}
	return tools
}

const lightsOut = `const lit = (await tools.lamps.list()).filter(lamp => lamp.on);
for (const { room } of lit) await tools.lamps.set({ room, on: false });
return lit.length;`

func Example() {
	ctx := context.Background()
	engine, err := callplan.New(callplan.Config{Tools: lamps()})
	if err != nil {
		log.Fatal(err)
	}
	result, err := engine.Run(ctx, lightsOut, callplan.Options{})
	for err == nil && len(result.Questions) > 0 {
		question := result.Questions[0]
		fmt.Printf("may I call %s %s?\n", question.Tool, question.Args)
		result, err = engine.Answer(ctx, result.Run, state.Answer{Key: question.Key, Choice: state.Allow})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", result.Status, result.Output)
	// Output:
	// may I call lamps.set {"room":"hall","on":false}?
	// done: 1
}

func ExampleEngine_Model() {
	ctx := context.Background()
	engine, err := callplan.New(callplan.Config{Tools: lamps()})
	if err != nil {
		log.Fatal(err)
	}
	model := engine.Model("conversation-1")
	for _, definition := range model.Tools() {
		fmt.Println(definition.Name) // hand these to the model
	}
	reply := model.Call(ctx, "search", json.RawMessage(`{"query": "switch"}`))
	fmt.Println(reply.Text) // and this, for each call that it makes
	// Output:
	// execute
	// search
	// describe
	// wait
	// lamps.set: Switch a lamp.
}

func ExampleEngine_Undo() {
	ctx := context.Background()
	engine, err := callplan.New(callplan.Config{Tools: lamps()})
	if err != nil {
		log.Fatal(err)
	}
	result, err := engine.Run(ctx, lightsOut, callplan.Options{Yes: true})
	if err != nil {
		log.Fatal(err)
	}
	undo, err := engine.Undo(ctx, result.Run, callplan.UndoOptions{Yes: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range undo.Changes {
		fmt.Printf("%s %s: %s\n", change.Tool, change.Args, change.Status)
	}
	// Output: lamps.set {"room":"hall","on":false}: undone
}

func ExampleEngine_Export() {
	ctx := context.Background()
	first, err := callplan.New(callplan.Config{Tools: lamps()})
	if err != nil {
		log.Fatal(err)
	}
	paused, err := first.Run(ctx, lightsOut, callplan.Options{})
	if err != nil {
		log.Fatal(err)
	}
	exported, err := first.Export(ctx, paused.Run)
	if err != nil {
		log.Fatal(err)
	}
	kept, err := json.Marshal(exported) // keep it anywhere, as text
	if err != nil {
		log.Fatal(err)
	}

	second, err := callplan.New(callplan.Config{Tools: lamps()})
	if err != nil {
		log.Fatal(err)
	}
	var record state.Record
	if err := json.Unmarshal(kept, &record); err != nil {
		log.Fatal(err)
	}
	if err := second.Import(ctx, &record); err != nil {
		log.Fatal(err)
	}
	result, err := second.Answer(ctx, record.ID, state.Answer{Choice: state.Allow})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status)
	// Output: done
}

func ExampleScriptTool() {
	engine, err := callplan.New(callplan.Config{
		Tools: lamps(),
		Scripts: []callplan.ScriptTool{{
			Name:        "house.light",
			Description: "Light one room, and no other.",
			InputSchema: json.RawMessage(`{"type": "object", "properties": {"room": {"type": "string"}}, "required": ["room"]}`),
			Source: `const lamps = await tools.lamps.list();
				await Promise.all(lamps.map(({ room }) => tools.lamps.set({ room, on: room === input.room })));`,
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := engine.Run(context.Background(), `await tools.house.light({ room: "attic" })`, callplan.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, question := range result.Questions {
		fmt.Printf("%s %s\n", question.Tool, question.Args)
	}
	// Output:
	// lamps.set {"room":"hall","on":false}
	// lamps.set {"room":"attic","on":true}
}
