package undo

import (
	"encoding/json"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/schemas"
	"github.com/callplan/callplan/tool"
)

// withBeforeText gives the template of an inverse. Where that puts the whole of before in an argument
// that must be a string, it takes the text that before was parsed from, so a JSON file is put back exactly.
func withBeforeText(tools *tool.Set, c tool.UndoCase) json.RawMessage {
	t, mounted := tools.Lookup(c.Call)
	args := jsontree.Read(c.Args)
	if !mounted || args == nil || !useText(args, schemas.UnionOf(schemas.Parsed(tools, t.InputSchema))) {
		return c.Args
	}
	return args.Encode()
}

func useText(template *jsontree.Value, schema schemas.Union) (changed bool) {
	if template.Str() == tree.EmbedExpression("before") && schema.Names("string") && !schema.Names("object") && !schema.Names("array") {
		template.Text = jsontree.Quote(tree.EmbedExpression("task.beforeText ?? before"))
		return true
	}
	for _, member := range template.Members() {
		changed = useText(member, schema.Field(member.Key)) || changed
	}
	for i, item := range template.Items() {
		changed = useText(item, schema.Element(i)) || changed
	}
	return changed
}
