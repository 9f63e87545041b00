package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

func oneTool(t *testing.T) *tool.Set {
	set, err := tool.NewSet(tool.Tool{Name: "t.read", Handler: func(context.Context, tool.Call) (json.RawMessage, error) { return nil, nil }})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func answer(t *testing.T, c *Cache, text string) {
	if learned := c.Observe("", "t.read", []byte(text)); learned != nil {
		if _, err := learned.Save(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestProcessesLoseNoneOfEachOthersFields(t *testing.T) {
	store, set := state.NewStore(state.NewMemory()), oneTool(t)
	processes := []*Cache{New(store, set), New(store, set)}
	var runs sync.WaitGroup
	for i := range 16 {
		runs.Go(func() { answer(t, processes[i%2], fmt.Sprintf(`{"id": 1, "name": "x", "has_%c": true}`, 'a'+i)) })
	}
	runs.Wait()
	if shape := processes[0].Shape(t.Context(), "", "t.read").Text(1000); strings.Count(shape, "has_") != 16 {
		t.Error(shape)
	}
}

func TestAShapeThatAnotherProcessForgotIsLearnedAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := state.NewStore(state.NewMemory())
		c := New(store, oneTool(t))
		answer(t, c, `{"id": 1, "old": true}`)
		for range 100 {
			answer(t, c, `{"id": 1}`)
		}
		if err := store.ForgetShape(t.Context(), c.tool("", "t.read").id); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * trusted)
		answer(t, c, `{"id": 1}`)
		if shape := c.Shape(t.Context(), "", "t.read").Text(100); shape != "{ id: number }" {
			t.Error(shape)
		}
	})
}
