package story

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/tool"
)

// newEngine has the tools read and send, which answer with their arguments.
func newEngine(t *testing.T) *callplan.Engine {
	echo := func(_ context.Context, call tool.Call) (json.RawMessage, error) { return call.Args, nil }
	tools, err := tool.NewSet(tool.Tool{Name: "read", Handler: echo}, tool.Tool{Name: "send", Handler: echo})
	if err != nil {
		t.Fatal(err)
	}
	engine, err := callplan.New(callplan.Config{Tools: tools})
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func sketch(branches []Branch, indent string) (text string) {
	for _, b := range branches {
		words := strings.Fields(fmt.Sprint(b.Line, " ", b.Label, " ", b.Note))
		for _, tally := range b.Tally {
			words = append(words, fmt.Sprintf("[%d %s]", tally.Calls, tally.Status))
		}
		text += indent + strings.Join(words, " ") + "\n" + sketch(b.Branches, indent+"  ")
	}
	return text
}

func TestOutlineReadsLikeTheScript(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"a helper in a try": {`let total = 0;
			async function fetchOne(id) {
				const row = await read({ id });
				return row.id;
			}
			for (const x of [1, 2, 3]) {
				try {
					total += await fetchOne(x);
					if (total === 3) continue;
					await send({ total });
				} catch (e) {
					await send({ failed: x });
				}
			}`, `
6 for each x of [1, 2, 3] one at a time
  7 try
    8 fetchOne()
      3 read [3 done]
    9 if total === 3
      9 continue
    10 send [2 done]
  0 catch
    12 send
`},
		"side by side, and branches": {`const ids = [1, 2];
			const rows = await Promise.all(ids.map(id => read({ id })));
			let sum = 0;
			for (const row of rows) sum += row.id;
			if (sum > 5) {
				await send({ big: true });
			} else {
				await send({ big: false });
			}
			while (sum < 5) { await read({ sum }); sum++; }`, `
2 for each id of ids side by side
  2 read [2 done]
5 if sum > 5
  6 send
0 else
  8 send [1 done]
10 while sum < 5 one at a time
  10 read [2 done]
`},
		"helpers of one line": {`const get = id => read({ id });
			const tell = async (id) => send(await get(id));
			await tell(1);`, `
3 tell()
  2 get()
    1 read [1 done]
  2 send [1 done]
`},
		"recursion": {`async function down(n) {
				await read({ id: n });
				if (n) await down(n - 1);
			}
			await down(2);`, `
1 down(n) each time it is called, also by itself, at most 1000 deep
  2 read [3 done]
`},
		"tools that data chooses": {`await tools[input.loud ? "send" : "read"]({});
			await [read][0]({});`, `
2 read if the script calls it through a value [1 done]
1 send if the script chooses it
1 read if the script chooses it [1 done]
`},
		"no calls": {"let n = 0; for (const x of [1]) n += x; n", "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			engine := newEngine(t)
			result, err := engine.Run(t.Context(), c.script, callplan.Options{Yes: true})
			if err != nil || result.Status != callplan.Done {
				t.Fatalf("%+v, %v", result, err)
			}
			record, err := engine.Export(t.Context(), result.Run)
			if err != nil {
				t.Fatal(err)
			}
			p, err := plan.Decode(record.Plan)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, "\n"+sketch(Outline(p, c.script, result.Calls, nil), "")); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, record.Plan)
			}
		})
	}
}

func TestOutlineShowsAPlansOwnThrowBeforeAChoice(t *testing.T) {
	p := &plan.Plan{Steps: []plan.Step{
		{ID: "stop", If: "input.locked", Return: "'locked'", Throw: true},
		{ID: "sent", If: "input.tool == 'send'", Call: "send"},
	}}
	if branches := Outline(p, "", nil, nil); len(branches) != 2 {
		t.Errorf("got\n%s", sketch(branches, ""))
	}
}
