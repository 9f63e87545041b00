package temporal_test

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/exec/temporal"
	"github.com/callplan/callplan/state/postgres"
	"github.com/callplan/callplan/tool"
)

var tools *tool.Set // the host's own

// A worker process.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	store, err := postgres.Open(ctx, os.Getenv("CALLPLAN_STORE"))
	if err != nil {
		log.Fatal(err)
	}
	connection, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	fleet := temporal.New(connection, "billing")
	runner, err := exec.New(exec.Config{Store: store, Tools: tools, Fleet: fleet})
	if err != nil {
		log.Fatal(err)
	}
	if err := fleet.Work(ctx, runner, worker.Options{}); err != nil {
		log.Fatal(err)
	}
}
