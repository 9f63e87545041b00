package callplan

import (
	"context"
	"fmt"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/state"
)

// gateWait is the longest that a result waits for its new jobs to meet the gate.
const gateWait = 2 * time.Second

// describeJobs says how each job stands. A call that merely lacks its await is a job too, and would
// otherwise wait for a person, or be denied, behind a run that is done. A job whose record cannot
// be read, such as one that was pruned, is left without a status.
func (e *Engine) describeJobs(ctx context.Context, jobs []exec.Job) {
	patience, stop := context.WithTimeout(ctx, gateWait)
	defer stop()
	for i := range jobs {
		for range polls(patience) {
			record, err := e.runner.Load(ctx, jobs[i].Run)
			if err != nil {
				break
			}
			job, err := exec.Report(record)
			if err != nil {
				break
			}
			jobs[i].Status, jobs[i].Error = job.Status, job.Error
			dispatched := len(job.Calls) > 0 && job.Calls[0].Status == state.CallRunning
			if job.Status != Running || dispatched || time.Since(record.Created) > gateWait {
				break
			}
		}
	}
}

// jobLine tells the model of a job.
func jobLine(job exec.Job) string {
	call := fmt.Sprintf("The call to %s on line %d was not awaited, and", job.Tool, job.Line)
	switch {
	case job.Status == Suspended:
		return fmt.Sprintf("%s waits for the user as run %s. Do not send it again; call wait with that run.", call, job.Run)
	case job.Error != nil:
		return fmt.Sprintf("%s did not succeed: %s", call, glimpse(job.Error.Message, 200))
	case job.Status == Done:
		return call + " is done."
	}
	return fmt.Sprintf("%s goes on in the background as run %s.", call, job.Run)
}
