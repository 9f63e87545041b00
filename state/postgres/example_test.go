package postgres_test

import (
	"context"
	"fmt"
	"log"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/postgres"
)

func Example() {
	ctx := context.Background()
	store, err := postgres.Open(ctx, "postgres://callplan@localhost/callplan")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = store.Close() }()

	_, err = store.Commit(ctx, state.Put("owner", []byte("first")).If(state.Absent))
	fmt.Println(err)
}
