package shape

import (
	"sync"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
)

// A source is a schema's owner: a tool, a variable of the session, or the input.
type source struct {
	// name is the one that a script uses. It is empty for a call of no tool, such as a sleep.
	name string
	// tool is the tool's own name.
	tool           string
	seen, variable bool
	// inspected reports that the script tests the type of some scalar from it, and read what [shape.noteRead] says.
	inspected, read bool
	// input is the model of a tool's arguments, and answer the shape of what it gives.
	input, answer shape
	// model is that of the answer, and learned the schema of what the tool was seen to give, or nil.
	model   shape
	learned []byte
	// evidence is nil until it is needed.
	evidence *evidence
}

// tool gives the source for the tool of a call step.
func (c *checker) tool(name string) *source {
	if from := c.tools.get(name); from != nil {
		return from
	}
	from := c.tools.add(name, c.room.sources.One())
	t, mounted := c.env.Tools.Lookup(name)
	if !mounted {
		from.input, from.answer = anything, anything
		return from
	}
	kept := schemas.Attached[models](c.env.Tools)
	from.tool, from.name, from.input = name, c.env.Tools.ScriptName(name), kept.of(t.InputSchema, false)
	from.model, from.learned = kept.of(t.OutputSchema, false), c.env.Answers[name]
	if from.answer = c.whole(from.model, from); len(from.learned) == 0 || !schemas.IsVague(schemas.Parsed(c.env.Tools, t.OutputSchema)) {
		return from
	}
	seen := c.room.sources.One()
	*seen = source{name: from.name, tool: name, seen: true, input: from.input, model: kept.of(from.learned, true), learned: from.learned}
	from.learned = nil
	sample := c.whole(seen.model, seen)
	seen.answer = sample
	if wrapper := sole(from.answer, js.ObjectKind); wrapper != nil && len(c.look(wrapper).names()) == 1 {
		wrapper.fields.values[0].shape, _ = c.get(sample, wrapper.names()[0])
	} else {
		from.answer = sample
	}
	return from
}

// models keeps those of the schemas of one set of tools, for all checks. It is safe for concurrent use.
type models struct {
	mu    sync.Mutex
	known map[schemaKey]shape
	// learnedBytes counts the texts in its keys.
	learnedBytes int
}

// A schemaKey is the address of a declared schema, which never changes, or the text of a learned one.
type schemaKey struct {
	address *byte
	text    string
}

// maxLearnedBytes bounds the learned schemas whose models are kept. Past it, all models are made again.
const maxLearnedBytes = 256 << 10

// of gives the model of a schema, which may be empty.
func (m *models) of(schema []byte, learned bool) shape {
	if len(schema) == 0 {
		return anything
	}
	address, text := &schema[0], schema[:0]
	if learned {
		address, text = nil, schema
	}
	m.mu.Lock()
	model, ok := m.known[schemaKey{address, string(text)}]
	if m.mu.Unlock(); ok {
		return model
	}
	model = modelOf(jsontree.Read(schema), learned)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil || m.learnedBytes > maxLearnedBytes {
		m.known, m.learnedBytes = map[schemaKey]shape{}, 0
	}
	if learned {
		m.learnedBytes += max(len(text), 256) // The smallest model takes as much room as that would.
	}
	m.known[schemaKey{address, string(text)}] = model
	return model
}

// A copyKey names a check's own copy of an object of a model.
type copyKey struct {
	model *object
	from  *source
}

// copyOf gives the shape that a model describes, with objects that this check may change. Each gets its parts when first used.
func (c *checker) copyOf(model shape, from *source) shape {
	value := shape{flags: model.flags, texts: model.texts}
	if model.from != nil {
		value.from = from
	}
	for _, original := range model.objects.all() {
		o := c.copies.get(copyKey{original, from})
		if o == nil {
			o = c.copies.add(copyKey{original, from}, c.newObject(original.kind))
			o.schema, o.from, o.unexpanded, o.whole = original.schema, from, true, from.variable
		}
		value.objects = union(c, value.objects, &o.alone)
	}
	return value
}

// whole is [checker.copyOf] for the model of a whole schema.
func (c *checker) whole(model shape, from *source) shape {
	value := c.copyOf(model, from)
	for _, o := range value.objects.all() {
		o.whole = true
	}
	return value
}

// expand gives the copy of a model's object its parts.
func (c *checker) expand(o *object) {
	if o.unexpanded {
		c.copyParts(o, o.schema.model, o.from)
	}
}

func (c *checker) copyParts(o, model *object, from *source) {
	o.unexpanded, o.open, o.keyed = false, o.open || model.open, model.keyed
	c.store(&o.element, c.copyOf(model.element.shape, from))
	count := len(model.names())
	c.spend(count)
	o.fields.keys, o.fields.values = c.room.names.Take(count)[:0], c.room.fieldList.Take(count)[:0]
	fields := c.room.fields.Take(count)
	for i, name := range model.names() {
		f := o.fields.add(name, &fields[i])
		if f.shape = c.copyOf(model.fields.values[i].shape, from); o.escaped {
			c.escapeCell(&f.cell)
		}
	}
}
