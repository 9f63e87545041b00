package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callplan/callplan/approve"
)

const (
	// pollInterval is how often the file is looked at. Polling its name, unlike a subscription to
	// its changes, holds when an editor replaces it, a link is turned, or it lies on a network disk.
	pollInterval = 100 * time.Millisecond
	// settleTime is how long a file must stay broken before that is told, since it may be half written.
	settleTime = 500 * time.Millisecond
	// timestampGrain is the coarsest clock of a file system. Within it, a second change can leave the
	// file's time as it was.
	timestampGrain = 2 * time.Second
)

// A Watcher follows the file of a [Config].
type Watcher struct {
	path  string
	apply func(last, next *Config) error
	warn  func(string)
	stop  chan struct{}

	mu      sync.Mutex
	stopped bool
	info    os.FileInfo // of the last reading
	changed time.Time   // when info last differed
	hash    [sha256.Size]byte
	last    *Config // the last that was good
	stamp   string  // of its sources
	fault   error   // yet to be told
	faulted time.Time
}

// watch loads the file again whenever its text changes, and gives the result to apply. If the file
// stays broken or missing, or apply refuses it, warn is told once. The two are called one at a
// time. A config that came from a pipe, or from no file, never changes.
func (c *Config) watch(apply func(last, next *Config) error, warn func(string)) *Watcher {
	w := &Watcher{path: c.Path, hash: c.hash, last: c, apply: apply, warn: warn, stop: make(chan struct{})}
	if info, err := os.Stat(c.Path); c.Path == "" || err == nil && !info.Mode().IsRegular() {
		w.stopped = true
		return w
	}
	go func() {
		for ticks := time.Tick(pollInterval); ; {
			select {
			case <-ticks:
				w.Check()
			case <-w.stop:
				return
			}
		}
	}()
	return w
}

// Check looks at the file now. A change that was saved before the call is applied when it returns.
func (w *Watcher) Check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return
	}
	w.reload()
	if w.fault != nil && time.Since(w.faulted) >= settleTime {
		w.warn("the config was not reloaded, and the last good policy stays: " + w.fault.Error())
		w.fault = nil
	}
}

func (w *Watcher) reload() {
	info, err := os.Stat(w.path)
	stamp := stampOf(w.last.sources)
	restamped := stamp != w.stamp
	w.stamp = stamp
	if err != nil || w.info == nil || restamped || !sameVersion(info, w.info) {
		w.info, w.changed = info, time.Now()
	} else if time.Since(w.changed) > timestampGrain {
		return
	}
	var text string
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is no longer a file", w.path)
	} else if err == nil {
		text, err = readText(w.path)
	}
	hash := sha256.Sum256([]byte(text))
	if err != nil {
		hash, w.info = sha256.Sum256([]byte(err.Error())), nil
	}
	if hash == w.hash && !restamped {
		return
	}
	var next *Config
	if err == nil {
		next, err = parse(w.path, text)
	}
	if err == nil {
		if err = w.apply(w.last, next); err == nil {
			w.last = next
		} else {
			err = fmt.Errorf("%s: %w", w.path, err)
		}
	}
	w.hash, w.fault, w.faulted = hash, err, time.Now()
}

// stampOf gives a text that changes when one of the files does, or a file in one of the folders.
func stampOf(paths []string) string {
	var stamp strings.Builder
	note := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, path := range paths {
		note(path)
		entries, _ := os.ReadDir(path) // a file has none
		for _, entry := range entries {
			note(filepath.Join(path, entry.Name()))
		}
	}
	return stamp.String()
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Close stops the watching. No callback is running once it returns.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.stopped {
		w.stopped = true
		close(w.stop)
	}
}

// WatchAll gives apply each config that differs from the one before, by its file or by the scripts
// and the client's settings that it reads. It warns of a file that is broken, and of the few changes
// that cannot be taken up.
func (c *Config) WatchAll(apply func(*Config) error, warn func(string)) *Watcher {
	return c.watch(func(last, next *Config) error {
		if reflect.DeepEqual(next.Policy, last.Policy) && sameButForPolicy(next, last) {
			return nil
		}
		if err := apply(next); err != nil {
			return err
		}
		if !reflect.DeepEqual(next.Fleet, last.Fleet) || next.messageBytes() > max(last.messageBytes(), c.messageBytes()) {
			warn(c.Path + " has another fleet or a larger resultBytes, which take effect at the next start")
		}
		if next.Keep != last.Keep || !reflect.DeepEqual(next.Webhook, last.Webhook) {
			warn(c.Path + " has another webhook or keep, which take effect at the next start")
		}
		return nil
	}, warn)
}

// WatchPolicy gives set each new policy that the file comes to hold. It warns of a file that is
// broken, and of a change to anything else, which is not taken up.
func (c *Config) WatchPolicy(set func(approve.Policy) error, warn func(string)) *Watcher {
	return c.watch(func(last, next *Config) error {
		if !reflect.DeepEqual(next.Policy, last.Policy) {
			if err := set(next.Policy); err != nil {
				return err
			}
		}
		if !sameButForPolicy(next, last) && !sameButForPolicy(next, c) {
			warn(c.Path + " has changes outside its policy, which take effect at the next start")
		}
		return nil
	}, warn)
}

func sameButForPolicy(a, b *Config) bool {
	rest := func(c Config) Config {
		c.Policy, c.hash, c.overrides = approve.Policy{}, [sha256.Size]byte{}, slices.Clone(c.overrides)
		for i := range c.overrides {
			c.overrides[i].position = ""
		}
		return c
	}
	return reflect.DeepEqual(rest(*a), rest(*b))
}
