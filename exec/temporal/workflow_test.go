package temporal

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/callplan/callplan/state"
)

// ReadablePayloads is the option that keeps a history's payloads out of base64.
var ReadablePayloads = map[string]any{common.EnablePayloadShorthandMetadataKey: true}

var silent = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// Runs that are parked during an upgrade go on only if their histories still replay.
func TestReplay(t *testing.T) {
	files, _ := filepath.Glob("testdata/history-*.json")
	if len(files) == 0 {
		t.Fatal("no history is recorded")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var h history.History
		if err := (temporalproto.CustomJSONUnmarshalOptions{Metadata: ReadablePayloads}).Unmarshal(data, &h); err != nil {
			t.Fatal(err)
		}
		replayer := worker.NewWorkflowReplayer()
		replayer.RegisterWorkflowWithOptions(follow, workflow.RegisterOptions{Name: workflowType})
		if err := replayer.ReplayWorkflowHistory(silent, &h); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestWeeksOfPollsContinueAsNew(t *testing.T) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(silent)
	env := suite.NewTestWorkflowEnvironment()
	env.RegisterWorkflowWithOptions(follow, workflow.RegisterOptions{Name: workflowType})
	const gap = 7 * 24 * time.Hour
	start, drives := env.Now(), 0
	env.RegisterActivityWithOptions(func(context.Context, string) (pause, error) {
		drives++
		return pause{Status: state.Suspended, Until: start.Add(time.Duration(drives) * gap)}, nil
	}, activity.RegisterOptions{Name: driveActivity})

	env.ExecuteWorkflow(workflowType, "r1")
	if err := env.GetWorkflowError(); !workflow.IsContinueAsNewError(err) || drives != drivesPerHistory {
		t.Errorf("got %v after %d drives", err, drives)
	}
	if waited := env.Now().Sub(start); waited < drivesPerHistory*gap {
		t.Errorf("the timers waited only %v", waited)
	}
}
