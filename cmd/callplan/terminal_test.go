//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
)

// A screen is the command in a pseudo-terminal of 60 columns.
type screen struct {
	t    *testing.T
	cmd  *exec.Cmd
	keys *os.File
	shut chan struct{}

	mu   sync.Mutex
	text string
	seen int
}

func (d *desk) screen(t *testing.T, script string, env ...string) *screen {
	d.write("script.js", script)
	s := &screen{t: t, cmd: d.command("run", "script.js"), shut: make(chan struct{})}
	s.cmd.Env = append(append(s.cmd.Env, "TERM=xterm", "NO_COLOR="), env...)
	var err error
	if s.keys, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 24, Cols: 60}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.keys.Close() })
	go func() {
		defer close(s.shut)
		buffer := make([]byte, 4096)
		for err := error(nil); err == nil; {
			var n int
			n, err = s.keys.Read(buffer)
			s.mu.Lock()
			s.text += string(buffer[:n])
			s.mu.Unlock()
		}
	}()
	return s
}

func (s *screen) all() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text
}

// expect waits for each text in turn.
func (s *screen) expect(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !eventually(func() bool { return strings.Contains(s.all()[s.seen:], text) }) {
			s.t.Fatalf("the terminal never showed %q after byte %d of:\n%q", text, s.seen, s.all())
		}
		s.seen += strings.Index(s.all()[s.seen:], text) + len(text)
	}
}

// reply waits for the next prompt, and types the keys.
func (s *screen) reply(keys string) {
	s.t.Helper()
	s.expect("Later", "> ")
	s.press(keys)
}

func (s *screen) press(keys string) {
	if _, err := s.keys.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

func (s *screen) ends(want int) {
	s.t.Helper()
	got := exitStatus(s.cmd.Wait())
	<-s.shut
	if got != want {
		s.t.Fatalf("exit status %d, want %d, after:\n%s", got, want, s.all())
	}
}

func wantCalls(t *testing.T, d *desk, calls ...string) {
	t.Helper()
	if got, want := strings.TrimSpace(d.read("calls.log")), strings.Join(calls, "\n"); got != want {
		t.Errorf("the calls were:\n%s\nwant:\n%s", got, want)
	}
}

const controlC, controlD = "\x03", "\x04"

func TestTerminalAsksInPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.screen(t, `// greet the team
const first = await Promise.allSettled(["a", "b"].map(to => office.send({ to })));
await office.send({ to: "c" });
await office.send({ to: "d" });
await office.unlabel({ id: 1 });
note("Greeted three");
return first[0].reason.message;`)
	s.expect("Allow 5 calls to office.send and office.unlabel?", "run ", "greet the team", "line 2", `to: "a"`, `to: "b"`, "rest of this run", "Allow", "Deny")
	s.reply("\n")
	s.reply("yes but not b\n")
	s.reply("p\n")
	wantCalls(t, d)
	s.reply("n on leave\n")
	s.reply("y\n")
	s.expect(`to: "c"`)
	s.reply("l\n")
	s.expect("Allow 3 calls")
	s.reply("a\n") // there is no session, so it is not offered
	s.reply("r\n")
	s.expect("1 write declined", `to: "a"`, "on leave", "\x1b[1mGreeted three", "done", "1 write declined", "send ×3")
	s.ends(0)
	wantCalls(t, d, `send {"to":"b"}`, `send {"to":"c"}`, `send {"to":"d"}`, `unlabel {"id":1}`)
}

func TestTerminalLeavesOutAndCorrects(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.screen(t, `for (const to of "abcd") try { await office.send({ to }) } catch {}`)
	s.reply(`e 1 {"to": "press"}` + "\n")
	s.reply("y\n")
	s.expect("that answer was not taken", "staff only", "Allow 4 calls")
	s.reply("x 9\n")
	s.expect("not among the calls")
	s.reply("x 2-3\n")
	s.reply(`e 4 {"to": "z"}` + "\n")
	s.expect(`to: "z"`, "Allow 2 of 4")
	s.reply("r\n") // a wider yes is no longer offered
	s.reply("Y\n")
	s.ends(0)
	wantCalls(t, d, `send {"to":"a"}`, `send {"to":"z"}`)
}

func TestTerminalShowsAnOverwriteAsADiff(t *testing.T) {
	t.Parallel()
	d := diskDesk(t, "my disk")
	var before strings.Builder
	for i := range 200 {
		fmt.Fprintf(&before, "setting.%d = %[1]d\n", i)
	}
	d.write("app.conf", before.String())
	s := d.screen(t, `const { content } = await my_disk.read_text_file({ path: "app.conf" });
await my_disk.write_file({ path: "app.conf", content: content.replace("= 70", "= 700") });`, "NO_COLOR=1")
	diff := []string{"overwrites what is there: 1 of 200 lines removed, 1 added", "- setting.70 = 70", "+ setting.70 = 700"}
	s.expect(diff...)
	dry, err := d.command("run", "script.js", "--dry-run").CombinedOutput()
	for _, line := range diff {
		if err != nil || !strings.Contains(string(dry), line) {
			t.Errorf("the dry run lacks %q: %v\n%s", line, err, dry)
		}
	}
	s.reply("y\n")
	s.ends(0)
	if shown := s.all() + string(dry); strings.Contains(shown, "setting.199") || !strings.Contains(d.read("app.conf"), "= 700") {
		t.Fatalf("the whole text was shown, or was not written:\n%s", shown)
	}
	run := regexp.MustCompile(`done · run (\w+)`).FindStringSubmatch(s.all())[1]
	if undo := d.ask("undo", run, "--yes"); d.read("app.conf") != before.String() {
		t.Errorf("the undo did not put the text back: %+v", undo.Changes)
	}
}

func TestTerminalSavesARule(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.screen(t, `await office.send({ to: "a" })`)
	s.reply("s\n")
	s.expect("policy.rules", "office.send", "Back")
	s.press("y\n")
	s.ends(0)
	d.screen(t, `await office.send({ to: "a" })`).ends(0)
	wantCalls(t, d, `send {"to":"a"}`, `send {"to":"a"}`)
}

func TestTerminalLeavesOrCancelsAQuestion(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]int{"l\n": 3, controlD: 3, controlC: 1} {
		d := newDesk(t)
		s := d.screen(t, `await office.send({ to: "a" })`)
		s.reply(keys)
		s.ends(want)
		wantCalls(t, d)
		listing, _ := d.command("runs").Output()
		if status := map[int]string{1: "cancelled", 3: "suspended"}[want]; !strings.Contains(string(listing), status) {
			t.Errorf("after %q the run is not %s:\n%s", keys, status, listing)
		}
	}
}

func TestTerminalSettlesAnUncertainCall(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.screen(t, `(await office.label({ crash: "once" })).id`)
	s.expect("Did this call to office.label happen?")
	s.reply("y\n")
	s.reply("h {id: 7}\n")
	s.reply(`h {"id": "seventh"}` + "\n")
	s.ends(0)
	s.expect("seventh\r\n")
	// A run this quick may end before its live line is drawn, and then there is none to clear.
	if all := s.all(); !strings.Contains(all, "\rseventh\r\n") && !strings.Contains(all, "\nseventh\r\n") {
		t.Errorf("the result does not start its line:\n%q", all)
	}
	wantCalls(t, d, `label {"crash":"once"}`)
}

func TestTerminalKeepsOneLiveLineWithoutColour(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := d.screen(t, `for (let i = 1; i <= 120; i++) {
  await office.read({ i });
  progress(i, 240, "\x1b[2J地図");
}
await office.label({ ms: 600000 });
await office.label({ id: "never" });`, "NO_COLOR=1")
	s.expect(`████████░░░░░░░░ 120/240 \u001b[2J地図  read ×120  label ×1`)
	if strings.Contains(s.all(), "\n") {
		t.Errorf("the live line took more than one line: %q", s.all())
	}
	// The line counts the write before it is sent, and until then it can still be withdrawn.
	if !eventually(func() bool { return strings.Contains(d.read("calls.log"), "label") }) {
		t.Fatal("the server never got the write")
	}
	s.press(controlC)
	s.expect("uncertain", "cancelled")
	s.ends(1)
	if strings.Contains(s.all(), "\x1b") {
		t.Errorf("an escape reached the terminal: %q", s.all())
	}
}
