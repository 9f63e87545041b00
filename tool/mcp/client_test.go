package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp"
)

func connect(t *testing.T, opts mcp.Options, servers ...mcp.Server) *mcp.Client {
	client := mcp.Connect(t.Context(), servers, opts)
	t.Cleanup(client.Close)
	return client
}

func call(ctx context.Context, set *tool.Set, name, args string) (string, error) {
	found, ok := set.Lookup(name)
	if !ok {
		return "", fmt.Errorf("no tool %s: %s", name, set.Hint(name))
	}
	value, err := found.Handler(ctx, tool.Call{Args: json.RawMessage(args), IdempotencyKey: "k"})
	return string(value), err
}

func eachTransport(t *testing.T, opts mcp.Options, test func(*testing.T, *tool.Set)) {
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) { test(t, connect(t, opts, fake(t, transport, "")).Tools()) })
	}
}

func text(texts ...string) string {
	for i, each := range texts {
		texts[i] = fmt.Sprintf(`{"type":"text","text":%q}`, each)
	}
	return `"content":[` + strings.Join(texts, ",") + `]`
}

func TestResults(t *testing.T) {
	const blocks = `[{"type":"text","text":"a cat"},{"type":"image","data":"iVBORw0KGgo=","mimeType":"image/png"},{"type":"hologram"}]`
	const exact = `{"z":9007199254740995,"a":1.50}`
	cases := map[string]string{
		text(`[{"k":1}]`):     `[{"k":1}]`,
		text(" " + exact):     exact,
		text(`42`):            `"42"`,
		text(`[not json`):     `"[not json"`,
		text("a", "b"):        `"a\nb"`,
		text(`{}`, `[1]`):     `[{},[1]]`,
		text():                `null`,
		`"content":` + blocks: blocks,
		text("ignored") + `,"structuredContent":` + exact: exact,
		text("kept") + `,"structuredContent":null`:        `"kept"`,
	}
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		for result, want := range cases {
			if got, err := call(t.Context(), set, "t.say", `{"result":{`+result+`}}`); got != want || err != nil {
				t.Errorf("%s gives %s, %v; want %s", result, got, err, want)
			}
		}
	})
}

func TestFailures(t *testing.T) {
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		for _, c := range []struct {
			name, args string
			want       tool.Error
		}{
			{"t.say", `{"result":{"isError":true,` + text("no such page") + `}}`, tool.Error{Message: "no such page"}},
			{
				"t.say", `{"result":{"isError":true,"structuredContent":{"code":"gone"},` + text("deleted") + `}}`,
				tool.Error{Message: "deleted", Code: "gone", Detail: []byte(`{"code":"gone"}`)},
			},
			{"t.refuse", `{"error":{"code":-32602,"message":"bad n","data":[1]}}`, tool.Error{Message: "bad n", Detail: []byte(`[1]`)}},
		} {
			_, err := call(t.Context(), set, c.name, c.args)
			got, _ := errors.AsType[*tool.Error](err)
			if diff := cmp.Diff(&c.want, got); diff != "" {
				t.Errorf("%s gives %v\n%s", c.args, err, diff)
			}
		}
	})
}

func TestArgumentsOnTheWire(t *testing.T) {
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		for args, want := range map[string]string{"": `{}`, `{"z":null,"a":9007199254740995}`: `{"z":null,"a":9007199254740995}`} {
			want = `{"args":` + want + `,"meta":{"callplan/idempotencyKey":"k"}}`
			if got, err := call(t.Context(), set, "t.echo_args", args); got != want {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		}
		if _, err := call(t.Context(), set, "t.echo_args", `[1]`); !errors.Is(err, tool.ErrNotSent) {
			t.Errorf("a list as the arguments gives %v", err)
		}
	})
}

func TestDefinitions(t *testing.T) {
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		if got, want := set.Signature("t.say"), "t.say(args?: { z?: unknown; a?: unknown }): Promise<unknown>"; got != want || set.Len() != 7 {
			t.Fatalf("%d tools, %v, and %s", set.Len(), set.Outages(), got)
		}
		for name, want := range map[string]*tool.Hints{
			"t.say": {ReadOnly: true, Destructive: true, OpenWorld: true}, "t.echo-args": {}, "t.refuse": nil, "t.env": nil,
		} {
			found, _ := set.Lookup(name)
			if diff := cmp.Diff(want, found.Hints); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
			if (found.Serial != "") != strings.HasSuffix(t.Name(), "stdio") {
				t.Errorf("%s has the serial group %q", name, found.Serial)
			}
		}
	})
}

func TestLostAnswerIsUncertainAndTheServerComesBack(t *testing.T) {
	eachTransport(t, mcp.Options{}, func(t *testing.T, set *tool.Set) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := call(ctx, set, "t.hang", `{}`); !errors.Is(err, tool.ErrUncertain) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that timed out gives %v", err)
		}
		if _, err := call(ctx, set, "t.hang", `{}`); !errors.Is(err, tool.ErrNotSent) {
			t.Errorf("a call after its deadline gives %v", err)
		}
		for range 2 {
			if _, err := call(t.Context(), set, "t.die", `{}`); !errors.Is(err, tool.ErrUncertain) {
				t.Errorf("a lost connection gives %v", err)
			}
		}
		if got, err := call(t.Context(), set, "t.big", `{"size":1}`); got != `"x"` {
			t.Errorf("afterwards: %s, %v", got, err)
		}
	})
}

func TestLongMessages(t *testing.T) {
	eachTransport(t, mcp.Options{MessageBytes: 2 << 20}, func(t *testing.T, set *tool.Set) {
		if _, err := call(t.Context(), set, "t.big", `{"size":3000000}`); !errors.Is(err, tool.ErrUncertain) {
			t.Errorf("a message over the limit gives %v", err)
		}
		if got, err := call(t.Context(), set, "t.big", `{"size":2000000}`); len(got) != 2000002 {
			t.Errorf("one under it gives %d bytes, %v", len(got), err)
		}
	})
	set := connect(t, mcp.Options{}, fake(t, "stdio", "")).Tools()
	if got, err := call(t.Context(), set, "t.big", `{"size":19000000}`); len(got) != 19000002 {
		t.Errorf("by default, 19 MB gives %d bytes, %v", len(got), err)
	}
}

func TestBadServersDoNotHinderGoodOnes(t *testing.T) {
	server := func(name, transport, mode string) mcp.Server {
		s := fake(t, transport, mode)
		if s.Name = name; mode == "silent" {
			s.StartTimeout = 300 * time.Millisecond
		}
		return s
	}
	crashes, locked := server("crashes", "stdio", "crashes"), server("locked", "json", "")
	crashes.Env["KEY"], locked.Headers = "hunter2-hunter2", nil
	crashes.Args = []string{"/some/folder", "--token=swordfish"}
	set := connect(t, mcp.Options{},
		server("pages", "json", ""), server("repeats", "json", "repeats"), server("endless", "json", "endless"),
		server("mute", "stdio", "silent"), server("deaf", "json", "silent"), crashes, locked,
		mcp.Server{Name: "absent", Command: "callplan-no-such-program"}, mcp.Server{Name: "typo", URL: "localhost/mcp"},
	).Tools()
	for _, name := range []string{"pages.say", "repeats.say", "endless.say"} {
		if _, err := call(t.Context(), set, name, `{"result":{}}`); err != nil {
			t.Error(err)
		}
	}
	want := map[string]string{
		"mute": "no answer within 300ms", "deaf": "no answer within 300ms",
		"crashes": "it ended (exit status 3), saying: Error: bad key [hidden] [/some/folder [hidden]]",
		"locked":  "it answered 401 Unauthorized; put its credentials in the server's headers",
		"absent":  `its command "callplan-no-such-program" was not found; install it or give its whole path`,
		"typo":    "its url must be a whole address that starts with http:// or https://",
	}
	if diff := cmp.Diff(want, set.Outages()); diff != "" {
		t.Error(diff)
	}
}

func TestChildEnvironment(t *testing.T) {
	t.Setenv("CLOUD_SECRET", "s")
	got, err := call(t.Context(), connect(t, mcp.Options{}, fake(t, "stdio", "")).Tools(), "t.env", `{}`)
	if err != nil || strings.Contains(got, "CLOUD_SECRET") || !strings.Contains(got, `"PATH=`) || !strings.Contains(got, "FAKE_MCP=") {
		t.Errorf("%s, %v", got, err)
	}
}
