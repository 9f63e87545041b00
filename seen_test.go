package callplan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// answering gives a read with no output schema that always gives one answer.
func answering(name, answer string) tool.Tool {
	return tool.Tool{Name: name, Hints: &tool.Hints{ReadOnly: true}, Handler: func(context.Context, tool.Call) (json.RawMessage, error) {
		return json.RawMessage(answer), nil
	}}
}

var contacts = answering("crm.list", `{"contacts": [{"id": 1, "due_date": "SECRET", "owner": {"login": "SECRET"}}, {"id": 2, "due_date": "SECRET", "owner": null}],
	"total": 2, "byMail": {"SECRET@example.com": 1}}`)

const contactsShape = "{ contacts: { id: number; due_date: string; owner: { login: string } | null }[]; total: number; byMail: { [key: string]: number } }"

func describe(t *testing.T, model *callplan.Model, name string) string {
	return model.Call(t.Context(), "describe", must(json.Marshal(map[string][]string{"names": {name}}))(t)).Text
}

// shapeWrites counts the commits that write a shape.
type shapeWrites struct {
	state.KV
	count atomic.Int32
}

func (s *shapeWrites) Commit(ctx context.Context, writes ...state.Write) (state.Version, error) {
	if len(writes) > 0 && strings.HasPrefix(writes[0].Key, "shape/") {
		s.count.Add(1)
	}
	return s.KV.Commit(ctx, writes...)
}

func TestShapesAreLearned(t *testing.T) {
	store := &shapeWrites{KV: state.NewMemory()}
	open := func(list tool.Tool) *callplan.Engine {
		w := newWorld()
		return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, list), Scripts: []callplan.ScriptTool{{Name: "my.echo", Source: "return 1"}}})
	}
	e := open(contacts)
	model := e.Model("")
	prompt := model.Tools()
	const script = `await kv.get({key: "a"}); await my.echo({x: 1}); for (let i = 0; i < 40; i++) await crm.list(); const page = await crm.list()`
	equal(t, execute(t, model, script).Result.Status, callplan.Done)
	contains(t, describe(t, model, "crm.list"), "Promise<"+contactsShape+" /* as seen so far, not declared */>")
	contains(t, describe(t, model, "page"), "Its shape: "+contactsShape)
	equal(t, model.Tools(), prompt)

	later := open(contacts)
	contains(t, later.Model("").Tools()[0].Description, contactsShape)
	is(t, callplan.Done)(later.Run(t.Context(), script, callplan.Options{}))
	equal(t, store.count.Load(), 1)
	shapes := must(later.Shapes(t.Context()))(t)
	if len(shapes) != 1 || strings.Contains(string(shapes[0].Schema), "SECRET") {
		t.Errorf("learned %+v", shapes)
	}

	changed, moved := contacts, contacts
	changed.Description, moved.ServerID = "Lists them another way.", "elsewhere"
	contains(t, open(changed).Card(t.Context(), "crm.list"), "Promise<unknown>")
	contains(t, open(moved).Card(t.Context(), "crm.list"), "Promise<unknown>")

	is(t, callplan.Done)(open(answering("crm.list", `{"contacts": [], "total": 0, "next": "x"}`)).Run(t.Context(), script, callplan.Options{}))
	contains(t, e.Card(t.Context(), "crm.list"), "owner: {", "next?: string")

	equal(t, later.ForgetShapes(t.Context(), shapes...), nil)
	contains(t, later.Model("").Tools()[0].Description, "crm.list(args?: object): Promise<unknown>")
	is(t, callplan.Done)(later.Run(t.Context(), script, callplan.Options{}))
	contains(t, e.Card(t.Context(), "crm.list"), contactsShape)
}

func TestWhatWasSeenWarnsOfTheNextScript(t *testing.T) {
	e := must(callplan.New(callplan.Config{Tools: must(tool.NewSet(contacts))(t)}))(t)
	in := callplan.Options{Session: "s"}
	is(t, callplan.Done)(e.Run(t.Context(), `const page = await crm.list()`, in))
	for _, script := range []string{`(await crm.list()).map(c => c.id)`, `page.contacts.map(c => c.dueDate)`} {
		if warnings := is(t, callplan.Valid)(e.Check(t.Context(), script, in)).Warnings; len(warnings) != 1 || warnings[0].Sure {
			t.Errorf("%s draws %v", script, warnings)
		}
	}
}

func TestAVagueSchemaIsFilledIn(t *testing.T) {
	for schema, vague := range map[string]bool{
		`{}`: true, `{"type": "object", "additionalProperties": true}`: true,
		`{"type": "object", "properties": {"result": {"type": "array", "items": {"type": "object"}}}}`:    true,
		`{"type": "object", "properties": {"result": {"type": "array", "items": {"$ref": "#/$defs/a"}}}}`: false,
		`{"type": "object", "properties": {"result": {}, "more": {}}}`:                                    false,
	} {
		list := answering("crm.list", `{"result": [{"due_date": "a"}]}`)
		list.OutputSchema = json.RawMessage(schema)
		e := must(callplan.New(callplan.Config{Tools: must(tool.NewSet(list))(t)}))(t)
		is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
		warnings := is(t, callplan.Valid)(e.Check(t.Context(), `(await crm.list()).result[0].dueDate`, callplan.Options{})).Warnings
		if card := e.Card(t.Context(), "crm.list"); strings.Contains(card, "due_date") != vague || (len(warnings) == 1 && !warnings[0].Sure) != vague {
			t.Errorf("%s: %s draws %v", schema, card, warnings)
		}
	}
}

func TestAFieldThatAToolHasNeverGivenIsAFinding(t *testing.T) {
	for name, schema := range map[string]string{"no schema": "", "an open schema": `{"type": "object", "properties": {"guest": {"type": "object", "properties": {"id": {"type": "number"}}}}}`} {
		t.Run(name, func(t *testing.T) {
			store := state.NewMemory()
			giving := func(fields string) *callplan.Engine {
				get := answering("inn.getGuest", `{"guest": {"id": 1, "town": "a"`+fields+`}}`)
				w := newWorld()
				if schema != "" {
					get.OutputSchema = json.RawMessage(schema)
				}
				return w.engine(t, callplan.Config{Store: store, Tools: w.tools(t, get)})
			}
			const script = `const { guest } = await inn.getGuest(); return [guest.town, guest.nights + 1]`
			warnings := func(result *callplan.Result, err error) string {
				return strings.Trim(fmt.Sprint(must(result, err)(t).Warnings), "[]")
			}
			e := giving("")
			equal(t, warnings(e.Check(t.Context(), script, callplan.Options{})), "") // Nothing has been seen yet.
			contains(t, warnings(e.Run(t.Context(), script, callplan.Options{})), `no field "nights"`)
			found := warnings(e.Run(t.Context(), script, callplan.Options{}))
			if !strings.Contains(found, `no field "nights"`) || strings.Contains(found, `no field "town"`) {
				t.Errorf("got %s", found)
			}
			equal(t, strings.Contains(e.Card(t.Context(), "inn.getGuest"), "as seen"), schema == "")

			equal(t, warnings(giving(`, "nights": 2`).Run(t.Context(), script, callplan.Options{})), "") // Its own answer refutes the finding.
			equal(t, warnings(e.Check(t.Context(), script, callplan.Options{})), "")
		})
	}
}

func TestFewDefinitionsOfAToolAreKept(t *testing.T) {
	e := must(callplan.New(callplan.Config{}))(t)
	for i := range 12 {
		list := contacts
		list.Description = strings.Repeat("x", i)
		equal(t, e.SetTools(must(tool.NewSet(list))(t)), nil)
		is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
	}
	equal(t, len(must(e.Shapes(t.Context()))(t)), 8)
}

func TestNoLearning(t *testing.T) {
	e := must(callplan.New(callplan.Config{Tools: must(tool.NewSet(contacts))(t), NoLearning: true}))(t)
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
	equal(t, must(e.Shapes(t.Context()))(t), nil)

	equal(t, e.Reconfigure(callplan.Config{}), nil)
	is(t, callplan.Done)(e.Run(t.Context(), `await crm.list()`, callplan.Options{}))
	contains(t, e.Card(t.Context(), "crm.list"), "as seen")
	equal(t, e.Reconfigure(callplan.Config{NoLearning: true}), nil)
	contains(t, e.Card(t.Context(), "crm.list"), "Promise<unknown>")
}

func TestAnOwnersShapesAreTheirsAlone(t *testing.T) {
	ctx, e := t.Context(), must(callplan.New(callplan.Config{Tools: must(tool.NewSet(contacts))(t)}))(t)
	ann, bob := e.Model("").For("ann", nil), e.Model("").For("bob", nil)
	warnings := func(owner string) int {
		return len(is(t, callplan.Valid)(e.Check(ctx, `return (await crm.list()).totals`, callplan.Options{Owner: owner})).Warnings)
	}
	execute(t, ann, `await crm.list()`)
	contains(t, describe(t, ann, "crm.list"), contactsShape)
	contains(t, describe(t, bob, "crm.list"), "Promise<unknown>")
	contains(t, e.Card(ctx, "crm.list"), "Promise<unknown>")
	equal(t, []int{warnings("ann"), warnings("bob"), warnings("")}, []int{1, 0, 0})

	is(t, callplan.Done)(e.Run(ctx, `await crm.list()`, callplan.Options{}))
	contains(t, describe(t, bob, "crm.list"), contactsShape) // what the host's own runs learn serves all
	must(e.DeleteOwner(ctx, "ann"))(t)
	must(e.Prune(ctx, time.Now().Add(-time.Hour)))(t)
	if left := must(e.Shapes(ctx))(t); len(left) != 1 || left[0].Owner != "" {
		t.Errorf("left %+v", left)
	}
	must(e.Prune(ctx, time.Now().Add(time.Hour)))(t)
	equal(t, must(e.Shapes(ctx))(t), nil)
}

func TestAWordThatDefinesAToolIsNoData(t *testing.T) {
	for description, want := range map[string]string{"Finds a gizmo.": "{ gizmos: { total: number } }", "Finds it.": "Promise<object"} {
		find := answering("shop.find", `{"gizmos": {"total": 1}}`)
		find.Description = description
		e := must(callplan.New(callplan.Config{Tools: must(tool.NewSet(find))(t)}))(t)
		is(t, callplan.Done)(e.Run(t.Context(), `await shop.find()`, callplan.Options{}))
		contains(t, e.Card(t.Context(), "shop.find"), want)
	}
}
