package state_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
)

// A Store reads the runs that any process has left in a KV.
func Example() {
	ctx := context.Background()
	kv := state.NewMemory()
	engine, err := callplan.New(callplan.Config{Store: kv})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := engine.Run(ctx, `return await waitForEvent("paid")`, callplan.Options{Title: "bill"}); err != nil {
		log.Fatal(err)
	}

	store := state.NewStore(kv)
	for summary, err := range store.Runs(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		record, err := store.Load(ctx, summary.Run)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Title, "is", record.Status, "until", record.Questions[0].Event)
	}
	// Output: bill is suspended until paid
}

// Of two commits that expect the same version, only the first is applied.
func ExampleWrite_If() {
	ctx := context.Background()
	kv := state.NewMemory()
	for _, holder := range []string{"first", "second"} {
		_, err := kv.Commit(ctx, state.Put("lock", []byte(holder)).If(state.Absent))
		fmt.Println(holder, "lost:", errors.Is(err, state.ErrConflict))
	}
	// Output:
	// first lost: false
	// second lost: true
}
