package shape

import (
	"slices"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/schemas"
)

// A model is the shape of the values that fit a schema. Checks share it, so nothing may change its
// objects, or read them with [checker.look] or [checker.load]. See [checker.copyOf].

// An objectSchema describes an object or a list.
type objectSchema struct {
	model    *object
	required []string
	// complete reports that it lists some fields, and neither invites others nor leaves them to a choice of schemas.
	complete bool
}

// A modeller makes the model of one schema.
type modeller struct {
	checker
	from     *source
	declared map[declaration]shape
}

// A declaration is one part of a schema. base is what "#" means there.
type declaration struct{ node, base *jsontree.Value }

const (
	// maxSchemaDepth bounds the references and choices that are followed for one value.
	maxSchemaDepth = 32
	// workPerByte is what a schema's text earns its modeller.
	workPerByte = 8
)

// modelOf gives the model of a schema, which may be nil. seen says that it was learned from values.
// One that is too tangled says nothing.
func modelOf(schema *jsontree.Value, seen bool) (model shape) {
	if schema == nil {
		return anything
	}
	defer func() {
		if cause := recover(); cause == (exhausted{}) {
			model = anything
		} else if cause != nil {
			panic(cause)
		}
	}()
	c := &modeller{from: &source{seen: seen}, declared: map[declaration]shape{}}
	c.work = baseWork + workPerByte*len(schema.Text)
	model = c.describedBy(declaration{schema, schema}, 0)
	for i := 0; i < len(c.objects.keys); i++ { // Filling one may add more.
		c.fill(c.objects.values[i], c.objects.keys[i].at.(declaration))
	}
	return model
}

func (d declaration) at(node *jsontree.Value) declaration { d.node = node; return d }

func (c *modeller) describedBy(d declaration, depth int) shape {
	if d.node.IsFalse() {
		return shape{}
	}
	if d.node.Kind() != jsontree.Object || depth > maxSchemaDepth {
		return anything
	}
	value, done := c.declared[d]
	if !done {
		c.declared[d] = anything // References may go round.
		c.spend(len(d.node.Children))
		value = c.from.mark(c.readSchema(d, depth))
		c.declared[d] = value
	}
	return value
}

// mark gives a shape as one that comes from the source.
func (from *source) mark(value shape) shape {
	if value.from = from; from.seen {
		value.flags |= guessed
	}
	return value
}

func (c *modeller) readSchema(d declaration, depth int) (value shape) {
	node := d.node
	if schemas.IsBase(node) {
		d.base = node
	}
	if choices := node.Member("enum").Items(); choices != nil {
		return c.oneOfValues(choices)
	} else if only := node.Member("const"); only != nil {
		return c.oneOfValues([]*jsontree.Value{only})
	}
	types, hasFields := node.Member("type"), node.Member("properties") != nil
	branches := slices.Concat(node.Member("anyOf").Items(), node.Member("oneOf").Items())
	all := node.Member("allOf").Items()
	if ref := node.Member("$ref"); ref.Kind() == jsontree.String {
		all = append(slices.Clip(all), schemas.Follow(d.base, ref.Unquoted))
	}
	switch {
	case hasFields || len(all) == 0 && len(branches) == 0:
	case len(all) == 1 && len(branches) == 0:
		return c.describedBy(d.at(all[0]), depth+1)
	case len(all) == 0:
		for _, branch := range branches {
			value = c.join(value, c.describedBy(d.at(branch), depth+1))
		}
		return value
	}
	if types == nil && (hasFields || schemas.UnionAt(d.base, node).Names("object")) {
		return c.schemaObject(d, js.ObjectKind).with(guessed) // Strictly, other types fit too.
	}
	for _, name := range append([]*jsontree.Value{types}, types.Items()...) {
		if name.Kind() != jsontree.List {
			value = c.join(value, c.ofType(d, name.Str()))
		}
	}
	if node.Member("nullable").IsTrue() { // as OpenAPI has it
		value.flags |= isNull
	}
	if c.from.seen && !value.known() { // What was null so far may be anything next time.
		return anything
	}
	return value
}

var formats = map[string]flags{observed.FormatDate: dayText, observed.FormatTime: timeText, observed.FormatLower: lowercase, observed.FormatUpper: uppercase}

func (c *modeller) ofType(d declaration, name string) shape {
	switch name {
	case "null":
		return null
	case "boolean":
		return aBoolean
	case "number", "integer":
		if tellsOfSeconds(d.node.Member("description").Str()) {
			return aNumber.with(inSeconds)
		}
		return aNumber
	case "string":
		if d.node.Member("pattern") != nil && d.node.Member("format") == nil { // Its name is then no guide to its form.
			return aString.with(forms)
		}
		return aString.with(formats[d.node.Member("format").Str()])
	case "array":
		return c.schemaObject(d, js.ArrayKind)
	case "object":
		return c.schemaObject(d, js.ObjectKind)
	}
	return anything
}

func (c *modeller) oneOfValues(choices []*jsontree.Value) (value shape) {
	c.spend(len(choices))
	var texts []string
	for _, choice := range choices {
		switch choice.Kind() {
		case jsontree.String:
			value.flags, texts = value.flags|isString, append(texts, choice.Unquoted)
		case jsontree.Number:
			value.flags |= isNumber
		case jsontree.Boolean:
			value.flags |= isBoolean
		case jsontree.Null:
			value.flags |= isNull
		default:
			return anything
		}
	}
	value.texts = setOf(texts...)
	return value
}

func (c *modeller) schemaObject(d declaration, kind *js.Kind) shape {
	return c.object(d, kind, kind).self()
}

// fill gives an object the parts that its schema describes.
func (c *modeller) fill(o *object, d declaration) {
	o.schema = &objectSchema{model: o, required: lists.Map(d.node.Member("required").Items(), (*jsontree.Value).Str)}
	if o.isList() {
		first, rest := schemas.Elements(d.node)
		for _, item := range append(slices.Clip(first), rest) {
			c.store(&o.element, c.describedBy(d.at(item), 0))
		}
		return
	}
	more := d.node.Member("additionalProperties")
	o.open = !more.IsFalse() || c.from.seen
	// Besides its own fields, it may have those of the schemas that it is combined with.
	parts := schemas.UnionAt(d.base, d.node)
	// Without a choice among them, each holds. An $id would change what their references mean.
	allHold := !slices.ContainsFunc(parts, func(p schemas.Part) bool {
		return p.Node.Member("anyOf") != nil || p.Node.Member("oneOf") != nil || p.Node != d.base && schemas.IsBase(p.Node)
	})
	for _, part := range parts {
		c.spend(len(part.Node.Member("properties").Members()) * (1 + len(part.Node.Member("required").Items())/8))
		for _, property := range part.Node.Member("properties").Members() {
			value := anything
			if part.Node != d.node && o.field(property.Key) != nil {
				continue
			} else if part.Node == d.node || allHold {
				value = c.describedBy(d.at(property), 0)
			}
			if !part.Node.Member("required").Has(property.Key) {
				value.flags |= isUndefined
			}
			c.define(o, property.Key, value, nil)
		}
		if part.Node.Member("patternProperties") != nil {
			o.keyed = true
			c.store(&o.element, anything)
		}
	}
	if o.open && (len(o.names()) == 0 || len(more.Members()) > 0) {
		o.keyed = true
		if c.store(&o.element, c.describedBy(d.at(more), 0)); more.IsFalse() {
			c.store(&o.element, anything)
		}
	}
	for _, name := range o.schema.required {
		if o.open && !o.keyed && o.field(name) == nil {
			c.define(o, name, anything, nil)
		}
	}
	o.schema.complete = more == nil && allHold && !o.keyed && !slices.ContainsFunc(parts, func(p schemas.Part) bool {
		return slices.ContainsFunc([]string{"additionalProperties", "unevaluatedProperties", "propertyNames", "if", "dependentSchemas", "dependencies"}, func(word string) bool { return p.Node.Member(word) != nil })
	})
}
