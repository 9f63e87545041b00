package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/sqlite"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "callplan")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	store, err := sqlite.Open(ctx, filepath.Join(dir, "runs.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = store.Close() }()

	for _, name := range []string{"first", "second"} {
		_, err := store.Commit(ctx, state.Put("owner", []byte(name)).If(state.Absent))
		fmt.Println(name, err)
	}
	// Output:
	// first <nil>
	// second the stored version has changed
}
