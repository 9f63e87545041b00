// Package learn keeps the shapes of the answers of tools that declare none, or leave theirs open.
// spec/run.md#learned-shapes has the rules.
package learn

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/schemas"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const (
	// maxFields bounds one tool's shape, and maxTools the pairs of an owner and a tool in a [Cache].
	maxFields = 400
	maxTools  = 10_000
	// Once so many answers in a row have shown nothing new, only one in sparse is looked at.
	settled, sparse = 16, 32
	// trusted is for how long the store is taken to still have what it had. It may have been forgotten since.
	trusted = time.Second
	// timeout bounds a use of the store, which nothing here is worth waiting for.
	timeout = 2 * time.Second
)

// A Cache is what a process knows of the shapes of one set of tools. It is safe for concurrent use. A nil
// Cache learns nothing and knows nothing.
type Cache struct {
	store *state.Store
	set   *tool.Set
	tools sync.Map // an [owned] to its *Tool, which is nil if its schema is closed
	count atomic.Int64
}

// owned names one tool as one owner's runs see it. Nothing that they learn reaches another owner.
type owned struct{ owner, tool string }

// New gives a Cache for a set of tools.
func New(store *state.Store, set *tool.Set) *Cache { return &Cache{store: store, set: set} }

// A Tool is the part of a [Cache] that is about one tool and one owner.
type Tool struct {
	store *state.Store
	id    state.Shape
	read  func(context.Context) (json.RawMessage, error)
	// declared marks a tool that declares its fields. Its shape only tells whether it gives others too.
	declared bool
	// words are those of its definition. The guest in get_guest's answer { guest: … } is a field, and no data.
	words []string

	mu sync.Mutex
	// known covers the answers that need no write, and unsaved those that still do.
	known, unsaved *observed.Shape
	checked        time.Time
	// quiet counts the answers since the last that showed something new.
	quiet int
	// lastSchema is what [Cache.Schema] made of lastStored and lastShared.
	lastStored, lastShared, lastSchema json.RawMessage
}

func (c *Cache) tool(owner, name string) *Tool {
	if c == nil {
		return nil
	}
	found, ok := c.tools.Load(owned{owner, name})
	if !ok {
		t, mounted := c.set.Lookup(name)
		if !mounted {
			return nil
		}
		if c.count.Add(1)%maxTools == 0 {
			c.tools.Clear() // The store has it all.
		}
		var entry *Tool
		schema := schemas.Parsed(c.set, t.OutputSchema)
		if declared := !schemas.IsVague(schema); !declared || schemas.HasOpenObject(schema) {
			entry = &Tool{store: c.store, declared: declared, words: wordsOf(t), id: state.Shape{Owner: owner, Tool: t.Name, Server: t.Server, ServerID: t.ServerID, Definition: t.Digest()}}
			entry.read = c.store.ShapeReader(entry.id)
		}
		found, _ = c.tools.LoadOrStore(owned{owner, name}, entry)
	}
	return found.(*Tool)
}

// wordsOf gives those of a tool's name, and of the start of its description and of its input schema.
func wordsOf(t *tool.Tool) []string {
	const mostBytes = 2000
	return lists.Union(suggest.Words(t.Name + " " + clip.Text(t.Description, mostBytes) + " " + clip.Text(string(t.InputSchema), mostBytes)))
}

// Observe takes in an answer, which must be valid JSON. It does no I/O. If the store may lack something, it
// gives the Tool, for the caller to save.
func (c *Cache) Observe(owner, name string, answer json.RawMessage) *Tool {
	t := c.tool(owner, name)
	if t == nil || len(answer) == 0 {
		return nil
	}
	t.mu.Lock()
	if now := time.Now(); now.Sub(t.checked) > trusted {
		t.known, t.checked = nil, now
	}
	t.quiet++
	passed := t.known != nil && t.quiet > settled && t.quiet%sparse != 0
	t.mu.Unlock()
	if passed {
		return nil
	}
	return t.take(observed.OfJSON(string(answer), t.words...))
}

// Study is [Cache.Observe], but passes over no answer, and looks at every element of its lists.
func (c *Cache) Study(owner, name string, answer json.RawMessage) *Tool {
	t := c.tool(owner, name)
	if t == nil || len(answer) == 0 {
		return nil
	}
	return t.take(observed.OfWholeJSON(string(answer), t.words...))
}

// Sample gives the shape of an answer and its tool's own name, and keeps nothing. The shape is nil if the tool declares its fields.
func (c *Cache) Sample(owner, name string, answer json.RawMessage) (string, *observed.Shape) {
	t := c.tool(owner, name)
	if t == nil || t.declared {
		return "", nil
	}
	return t.id.Tool, observed.OfWholeJSON(string(answer), t.words...).Within(maxFields)
}

// take notes the shape of an answer, and gives t unless it shows nothing new.
func (t *Tool) take(shape *observed.Shape) *Tool {
	t.mu.Lock()
	defer t.mu.Unlock()
	wider := widen(t.known, shape)
	if wider == nil {
		return nil
	}
	if t.known != nil {
		t.quiet = 0
	}
	t.known, t.unsaved = observed.FromSchema(wider), observed.FromSchema(observed.Merge(t.unsaved, shape).Within(maxFields).Schema())
	return t
}

// widen gives the schema that covers both shapes, or nil if it is that of the first.
func widen(old, shape *observed.Shape) json.RawMessage {
	merged := observed.Merge(old, shape)
	if merged == old {
		return nil
	}
	if wider := merged.Within(maxFields).Schema(); string(wider) != string(old.Schema()) {
		return wider
	}
	return nil
}

// A Growth is what saving does to a stored shape.
type Growth uint8

// The growths, from the least to the most telling.
const (
	Unchanged Growth = iota
	Created
	Widened
)

// Save merges what was observed into the store. It writes only if that changes the stored shape.
func (t *Tool) Save(ctx context.Context) (Growth, error) {
	t.mu.Lock()
	shape := t.unsaved
	t.unsaved = nil
	t.mu.Unlock()
	if shape == nil {
		return Unchanged, nil
	}
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	var stored *observed.Shape
	var wider json.RawMessage
	err := t.store.WidenShape(ctx, t.id, func(schema json.RawMessage) json.RawMessage {
		stored = observed.FromSchema(schema)
		wider = widen(stored, shape)
		return wider
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known = observed.Merge(stored, t.known); wider != nil {
		t.quiet = 0
	}
	if wider == nil || err != nil {
		return Unchanged, err
	} else if stored == nil {
		return Created, nil
	}
	return Widened, nil
}

// stored gives the schema that an owner's runs have learned of a tool's answers, or else the runs that have no owner.
func (c *Cache) stored(ctx context.Context, owner, name string) (*Tool, json.RawMessage) {
	t := c.tool(owner, name)
	if t == nil {
		return nil, nil
	}
	schema, _ := t.read(ctx) // a shape only ever adds a hint
	if schema == nil && owner != "" {
		return c.stored(ctx, "", name)
	}
	return t, schema
}

// Shape gives what has been learned of a tool's answers, for an owner. It is nil if that is nothing, if the
// tool declares its fields, or if the store cannot be read.
func (c *Cache) Shape(ctx context.Context, owner, name string) *observed.Shape {
	if t := c.tool(owner, name); t == nil || t.declared {
		return nil
	}
	_, schema := c.stored(ctx, owner, name)
	return observed.FromSchema(schema)
}

// Schema is [Cache.Shape] as a JSON Schema, which the caller must not change. A tool that declares its fields has
// one too, and an owner's covers what runs without one have learned. Every run asks for it, so it is worked out
// only when the store has something new.
func (c *Cache) Schema(ctx context.Context, owner, name string) json.RawMessage {
	t, stored := c.stored(ctx, owner, name)
	if stored == nil {
		return nil
	}
	var shared json.RawMessage
	if t.id.Owner != "" {
		_, shared = c.stored(ctx, "", name)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !bytes.Equal(stored, t.lastStored) || !bytes.Equal(shared, t.lastShared) {
		t.lastStored, t.lastShared, t.lastSchema = stored, shared, observed.Merge(observed.FromSchema(stored), observed.FromSchema(shared)).Schema()
	}
	return t.lastSchema
}

// Shapes is [Cache.Shape] for many tools and no owner, by name, for a caller that has no context to wait in.
func (c *Cache) Shapes(tools []tool.Tool) map[string]*observed.Shape {
	ctx, stop := context.WithTimeout(context.Background(), timeout)
	defer stop()
	shapes := map[string]*observed.Shape{}
	for i := 0; i < len(tools) && ctx.Err() == nil; i++ {
		if shape := c.Shape(ctx, "", tools[i].Name); shape != nil {
			shapes[tools[i].Name] = shape
		}
	}
	return shapes
}
