package mcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"
)

// inherited lists the variables that a child gets from this process. None of them holds a secret.
const inherited = `HOME LANG LC_ALL LC_CTYPE LOGNAME PATH SHELL TERM TMPDIR TZ USER
	APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES
	SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE`

// grace is how long a child has to leave once its input is closed, and again once it is told to.
const grace = 500 * time.Millisecond

// A child is a server's process.
type child struct {
	command      *exec.Cmd
	stdin        io.WriteCloser
	stdout       io.Closer
	lines        *bufio.Reader
	messageBytes int
	writing      chan struct{} // held during a write
	log          tail
	exited       chan struct{}
	closing      sync.Once
}

// startChild starts a server, and stops it when life ends.
func startChild(life context.Context, server Server, messageBytes int, workers *sync.WaitGroup) (*child, error) {
	c := &child{messageBytes: messageBytes, writing: make(chan struct{}, 1), exited: make(chan struct{})}
	c.command = exec.Command(locate(server), server.Args...)
	c.command.Dir, c.command.Env, c.command.Stderr = server.Dir, environment(server.Env), &c.log
	c.command.WaitDelay = grace
	isolate(c.command)
	// This pipe is ours, not the command's, so that it can be read to its end after the child exits.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c.stdout, c.lines, c.command.Stdout = stdout, bufio.NewReaderSize(stdout, 64<<10), childOut
	if c.stdin, err = c.command.StdinPipe(); err == nil {
		err = c.command.Start()
	}
	_ = childOut.Close()
	if err != nil {
		_ = stdout.Close()
		return nil, startError(server, err)
	}
	workers.Go(func() {
		_ = c.command.Wait()    // why reads the state
		kill(c.command.Process) // whatever it left behind, which may hold the pipe open
		close(c.exited)
	})
	workers.Go(func() {
		<-life.Done()
		_ = c.Close()
	})
	return c, nil
}

// locate finds a command on the PATH that the server's own environment sets, if it sets one.
func locate(server Server) string {
	if filepath.Base(server.Command) == server.Command {
		for _, dir := range filepath.SplitList(server.Env["PATH"]) {
			if path, err := exec.LookPath(filepath.Join(dir, server.Command)); err == nil && filepath.IsAbs(dir) {
				return path
			}
		}
	}
	return server.Command
}

func startError(server Server, err error) error {
	if _, missing := os.Stat(cmp.Or(server.Dir, ".")); missing != nil {
		return fmt.Errorf("its folder %q does not exist", server.Dir)
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("its command %q was not found; install it or give its whole path", server.Command)
	}
	return fmt.Errorf("its command did not start: %w", err)
}

func environment(extra map[string]string) []string {
	env := []string{} // nil would mean all of ours
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range extra {
		env = append(env, name+"="+value)
	}
	return env
}

func (c *child) exitsWithin(wait time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(wait):
		return false
	}
}

// Close stops the child, gently at first.
func (c *child) Close() error {
	c.closing.Do(func() {
		_ = c.stdin.Close()
		if !c.exitsWithin(grace) {
			terminate(c.command.Process)
		}
		if !c.exitsWithin(grace) {
			kill(c.command.Process)
		}
		<-c.exited
		_ = c.stdout.Close()
	})
	return nil
}

// why says how the child ended, with its last words. It gives nil if the child is still running.
func (c *child) why() error {
	if !c.exitsWithin(grace / 2) {
		return nil
	}
	if words := c.log.String(); words != "" {
		return fmt.Errorf("it ended (%v), saying: %s", c.command.ProcessState, words)
	}
	return fmt.Errorf("it ended (%v)", c.command.ProcessState)
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-most):]...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(p), nil
}

// String gives the last few lines as one, without the indented lines of a stack trace.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(string(t.kept), "")) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
		if len(words) > 0 && line[0] != ' ' && line[0] != '\t' && len(line) < 500 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines[max(0, len(lines)-4):], " / ")
}
