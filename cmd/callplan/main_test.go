package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

// TestMain puts the command and the office server on the PATH of every test.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"callplan": main, "office": serveOffice})
}

// TestScripts runs testdata/script. Each starts with a config that mounts the office server, which
// appends each call to calls.log. Besides testscript's own commands there are:
//
//	exits N ARG...     run callplan and expect the exit status; with --json, expect one object and set $RUN
//	field PATH JSON    expect a value in that object, as in questions.0.key; calls.*.status makes a list
//	await TEXT FILE    wait until the file has the text
//	resave HOW FILE    save a file again as bom, crlf, utf16le or utf16be
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, officeEnv(env.WorkDir)...)
			return os.WriteFile(filepath.Join(env.WorkDir, "office.json"), officeConfig(env.WorkDir), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field, "await": await, "resave": resave},
	})
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := exitStatus(ts.Exec("callplan", args[1:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	if !slices.Contains(args, "--json") {
		return
	}
	var reply struct{ Status, Run string }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &reply))
	if reply.Status == "" && args[1] != "plan" {
		ts.Fatalf("the object has no status")
	}
	if reply.Run != "" {
		ts.Setenv("RUN", reply.Run)
	}
}

func field(ts *testscript.TestScript, _ bool, args []string) {
	var got bytes.Buffer
	ts.Check(json.Compact(&got, pick(json.RawMessage(ts.ReadFile("stdout")), strings.Split(args[0], "."))))
	if got.String() != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], &got, args[1])
	}
}

// pick gives the value at a path, or null.
func pick(value json.RawMessage, path []string) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	var object map[string]json.RawMessage
	var list []json.RawMessage
	if json.Unmarshal(value, &object) == nil && object[path[0]] != nil {
		return pick(object[path[0]], path[1:])
	}
	if json.Unmarshal(value, &list) == nil && path[0] == "*" {
		var picked [][]byte
		for _, item := range list {
			picked = append(picked, pick(item, path[1:]))
		}
		return slices.Concat([]byte("["), bytes.Join(picked, []byte(",")), []byte("]"))
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i < len(list) {
		return pick(list[i], path[1:])
	}
	return json.RawMessage("null")
}

// eventually polls for what another process brings about.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool {
		data, _ := os.ReadFile(ts.MkAbs(args[1]))
		return strings.Contains(string(data), args[0])
	}) {
		ts.Fatalf("%s never had %q", args[1], args[0])
	}
}

func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	var data []byte
	switch args[0] {
	case "bom":
		data = []byte("\ufeff" + text)
	case "crlf":
		data = []byte(strings.ReplaceAll(text, "\n", "\r\n"))
	default:
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			pair := []byte{byte(unit), byte(unit >> 8)}
			if args[0] == "utf16be" {
				slices.Reverse(pair)
			}
			data = append(data, pair...)
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	if err != nil {
		t.Fatal(err)
	}
	root := newApp(os.Stdin, os.Stdout, os.Stderr).rootCommand()
	addCompletion(root)
	for _, cmd := range root.Commands() {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		if !bytes.Contains(manual, []byte("`"+cmd.Name())) {
			t.Errorf("docs/command.md lacks the command %s", cmd.Name())
		}
		checkExamples(t, cmd)
	}
	for _, known := range errorCodes {
		if !bytes.Contains(manual, []byte("`"+known.code+"`")) {
			t.Errorf("docs/command.md lacks the code %s", known.code)
		}
	}
}

func checkExamples(t *testing.T, cmd *cobra.Command) {
	for word := range strings.FieldsSeq(cmd.Example) {
		if name, ok := strings.CutPrefix(word, "--"); ok && cmd.Flag(name) == nil {
			t.Errorf("the example of %s uses %s, which it does not have", cmd.Name(), word)
		}
	}
}
