package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/callplan/callplan/internal/frontend/stores"
	"github.com/callplan/callplan/state"
)

// An origin is where a run was started: its config, and the folder that relative paths meant. It is kept
// in the user's state folder and never in the record, since whoever can write to a shared store must not
// get to choose the programs that another person's command starts.
type origin struct {
	Config string `json:"config"`
	Folder string `json:"folder"`
}

// origins is the folder with a file for each run of one store. Empty means that nothing is kept.
type origins string

func originsOf(location, namespace string) origins {
	folder, err := stores.Folder()
	if err != nil || location == ":memory:" {
		return ""
	}
	if stores.Shared(location) {
		location = withoutPassword(location)
	} else {
		location = cmp.Or(stores.Absolute(location), filepath.Join(folder, "runs.db"))
		if parent, err := filepath.EvalSymlinks(filepath.Dir(location)); err == nil {
			location = filepath.Join(parent, filepath.Base(location))
		}
	}
	if namespace != "" {
		location += "\x00" + namespace
	}
	return origins(filepath.Join(folder, "origins", hashed(location)))
}

func hashed(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:32] }

func (o origins) path(run string) string { return filepath.Join(string(o), hashed(run)+".json") }

// recorder gives the function that notes where each new run was started. It warns once if it cannot.
func (o origins) recorder(config string, warn func(string)) func(run string) {
	if o == "" {
		return nil
	}
	folder, err := os.Getwd()
	if info, statErr := os.Stat(config); err != nil || statErr != nil || !info.Mode().IsRegular() || strings.HasPrefix(config, "/dev/") {
		return func(run string) { o.forget(run) } // an earlier run may have had the same id
	}
	data, _ := json.Marshal(origin{Config: config, Folder: folder}) // it holds only text
	var once sync.Once
	return func(run string) {
		err := os.WriteFile(o.path(run), data, 0o600)
		if errors.Is(err, os.ErrNotExist) {
			err = errors.Join(os.MkdirAll(string(o), 0o700), os.WriteFile(o.path(run), data, 0o600))
		}
		if err != nil {
			once.Do(func() { warn("the run's config cannot be remembered, so name it again with --config: " + err.Error()) })
		}
	}
}

func (o origins) find(run string) (found origin, ok bool) {
	data, err := os.ReadFile(o.path(run))
	ok = o != "" && err == nil && json.Unmarshal(data, &found) == nil
	return found, ok
}

func (o origins) forget(runs ...string) {
	for _, run := range runs {
		if o != "" {
			_ = os.Remove(o.path(run)) // most runs of a shared store have none here
		}
	}
}

func (a *app) origins() origins {
	return originsOf(a.chosenStore(), a.chosenNamespace())
}

// returnTo gives the config with which to go on with a run, and moves the process to the folder in which
// the run was started. A config that the user names wins, and is then used from the present folder.
func (a *app) returnTo(ctx context.Context, records *state.Store, run string) (config string, err error) {
	named := a.chosenConfig()
	if run == "" {
		return named, nil
	}
	from, known := a.origins().find(run)
	if !known { // a job that a fleet started has the origin of its parent
		if job, err := records.Load(ctx, run); err == nil && job.Parent != "" {
			from, known = a.origins().find(job.Parent)
		}
	}
	if !known || named != "" && !sameFile(named, from.Config) {
		return named, nil
	}
	if _, err := os.Stat(from.Config); err != nil {
		return "", refusal(codeConfig, "the run was started with the config %s, which is gone; name one with --config", from.Config)
	}
	if sameFile(".", from.Folder) {
		return from.Config, nil
	}
	a.storeLocation = stores.Absolute(a.chosenStore())
	switch err := os.Chdir(from.Folder); {
	case err == nil:
		return from.Config, os.Setenv("PWD", from.Folder)
	case named == "":
		return "", refusal(codeConfig, "the run was started in %s, which is gone; to go on in this folder, give --config %s", from.Folder, from.Config)
	}
	return named, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
