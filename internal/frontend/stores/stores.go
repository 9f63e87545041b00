// Package stores opens the store that a --store value names.
package stores

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/postgres"
	"github.com/callplan/callplan/state/redis"
	"github.com/callplan/callplan/state/sqlite"
)

// A Store is an open store.
type Store interface {
	state.KV
	io.Closer
}

// Open opens a SQLite path, or a redis:// or postgres:// URL. An empty location means a file in
// [Folder]. The store is encrypted if [KeyVariable] is set. No error holds a password or a key.
func Open(ctx context.Context, location string) (Store, error) {
	keys, err := keysOf(os.Getenv(KeyVariable))
	if err != nil {
		return nil, err
	}
	raw, err := openRaw(ctx, location)
	if err != nil {
		return nil, err
	}
	store, err := unlock(ctx, raw, keys)
	if err != nil {
		_ = raw.Close()
	}
	return store, err
}

func openRaw(ctx context.Context, location string) (Store, error) {
	location = strings.TrimSpace(location)
	const forms = "give a file's path, or a redis:// or postgres:// URL"
	switch name := scheme(location); {
	case Shared(location) && !strings.HasPrefix(location[len(name):], "://"):
		return nil, fmt.Errorf("the store's URL must start with %s://", name)
	case name == "redis" || name == "rediss":
		goredis.SetLogger(silent{})
		return opened(redis.Open(ctx, name+location[len(name):]))
	case name == "postgres" || name == "postgresql":
		return opened(postgres.Open(ctx, name+location[len(name):]))
	case name == "sqlite" || name == "file" || strings.Contains(location, "://"):
		return nil, fmt.Errorf("%q is not a kind of store URL; %s", name, forms)
	case strings.HasPrefix(location, "host=") || strings.Contains(location, "password="):
		return nil, errors.New("the store looks like a list of connection settings; " + forms)
	case location == ":memory:":
		return memory{state.NewMemory()}, nil
	}
	path, err := filePath(location)
	if err != nil {
		return nil, err
	}
	return opened(sqlite.Open(ctx, path))
}

// Warnings names the settings under which a store can lose a commit.
func Warnings(store Store) []string {
	if checked, ok := store.(interface{ Warnings() []string }); ok {
		return checked.Warnings()
	}
	return nil
}

// Shared reports whether a location names a server, which other machines can reach too.
func Shared(location string) bool {
	switch scheme(strings.TrimSpace(location)) {
	case "redis", "rediss", "postgres", "postgresql":
		return true
	}
	return false
}

// Exists reports whether a location can be opened without creating a file. A server is taken to be there.
func Exists(location string) bool {
	path, err := filePath(strings.TrimSpace(location))
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil || Shared(location)
}

// Folder gives the folder for the user's callplan state. It need not exist yet.
func Folder() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "callplan"), nil
	}
	if base := os.Getenv("LocalAppData"); base != "" && runtime.GOOS == "windows" {
		return filepath.Join(base, "callplan"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for state (%w); set XDG_STATE_HOME, or name a file with --store", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "callplan"), nil
	}
	return filepath.Join(home, ".local", "state", "callplan"), nil
}

// Absolute gives a location in a form that means the same in any folder.
func Absolute(location string) string {
	if location == "" || location == ":memory:" || Shared(location) || strings.Contains(location, "://") {
		return location
	}
	path, _ := filePath(location) // without a home, the store does not open
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, location)
}

func filePath(location string) (string, error) {
	if location == "" {
		folder, err := Folder()
		return filepath.Join(folder, "runs.db"), err
	}
	// An MCP client starts the command with no shell to expand this.
	if rest, ok := strings.CutPrefix(location, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return location, nil
}

func scheme(location string) string {
	name, _, found := strings.Cut(location, ":")
	if !found {
		return ""
	}
	return strings.ToLower(name)
}

// opened keeps a nil pointer from becoming a Store that is not nil.
func opened[S Store](store S, err error) (Store, error) {
	if err != nil {
		return nil, err
	}
	return store, nil
}

type memory struct{ *state.Memory }

func (memory) Close() error { return nil }

// silent stops go-redis from printing errors that it also returns.
type silent struct{}

func (silent) Printf(context.Context, string, ...any) {}
