// Package runid knows the ids of jobs and undos, which are made from the id of their run. What a run is
// stands in its record: the id only lets it be found, and keeps a caller from taking it.
package runid

import (
	"strconv"

	"github.com/callplan/callplan/internal/text/lazy"
)

const job, undo = "-job-", "-undo-"

var (
	jobSuffix  = lazy.Regexp(job + `[0-9a-f]{8}$`)
	undoSuffix = lazy.Regexp(undo + `\d+$`)
)

// Job gives the id of a run's job, from a digest in hex that tells it from the others.
func Job(run, digest string) string { return run[:min(len(run), 100)] + job + digest[:8] }

// Undo gives the id of a run's nth undo.
func Undo(run string, n int) string { return run + undo + strconv.Itoa(n) }

// Prefixes gives what the ids of a run's jobs and undos start with.
func Prefixes(run string) []string { return []string{run + job, run + undo} }

// IsJob reports whether an id ends as that of a job does.
func IsJob(id string) bool { return jobSuffix().MatchString(id) }

// IsDerived reports whether an id ends as that of a job or an undo does.
func IsDerived(id string) bool { return IsJob(id) || undoSuffix().MatchString(id) }
