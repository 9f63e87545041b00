package lang

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
	"github.com/callplan/callplan/plan"
)

// callTool makes d a call of the tool at path.
func (d *draft) callTool(path []string, args []*node) {
	if slices.ContainsFunc(args, (*node).isSpread) {
		args = []*node{branch(kindIndex, d.at, "", branch(kindArray, d.at, "", args...), literal(d.at, "0"))}
	}
	name, known := d.l.options.Tools.Resolve(path...)
	switch {
	case known:
		d.Call = name
	case isEvent(path):
		args = append(slices.Clone(args), absent, absent)
		d.Call, args = plan.Event, []*node{branch(kindObject, d.at, "", text(d.at, "key"), args[0], text(d.at, "payload"), args[1])}
	default:
		d.Call = cmp.Or(strings.Join(path, "."), "tools") // Validation names the nearest.
	}
	if len(args) > 0 {
		d.Args = d.arguments(args[0])
	}
	if len(args) > 1 && !args[1].is(kindLiteral, "undefined") {
		d.callOptions(args[1])
	}
	if len(args) > 2 {
		d.l.refuse(args[2].start().at, codeOption, optionsHint, "a tool takes one object of arguments")
	}
}

func isEvent(path []string) bool { return len(path) == 1 && path[0] == "waitForEvent" }

const optionsHint = `pass one object of arguments, and then if needed { reason: "…", raw: true, suspend: true, onError: "skip" }; no option retries a call or times it out`

func (d *draft) callOptions(options *node) {
	l := d.l
	if options = options.seenThrough(); options.kind != kindObject {
		l.refuse(options.start().at, codeOption, optionsHint, "a call's second argument must be an object literal of options")
		return
	}
	for pair := range slices.Chunk(options.kids, 2) {
		key, value := pair[0], l.constantOf(pair[1])
		count, isCount := countOf(value)
		switch {
		case key.is(kindText, "reason"):
			d.Reason = d.marked(value)
		case key.is(kindText, "suspend") && (value.is(kindLiteral, "true") || value.is(kindLiteral, "false")):
			d.Suspend = value.text == "true"
		case key.is(kindText, "raw") && (value.is(kindLiteral, "true") || value.is(kindLiteral, "false")):
			d.Raw = value.text == "true"
		case key.is(kindText, "onError") && (value.is(kindText, string(plan.Skip)) || value.is(kindText, string(plan.Fail))):
			d.OnError = plan.OnError(value.text)
		case key.is(kindText, "max") && isCount && count > 0:
			l.callMax = count
		case suggest.Fold(key.text) == "dryrun":
			l.refuse(key.at, codeOption, "without it the call is really made; to make no write, run the whole script as a dry run", "a call has no option %q", key.text)
		default:
			l.refuse(key.at, codeOption, optionsHint+", and all but reason must be literals", "the option %q, or its value, is not known", key.text)
		}
	}
}

// arguments gives n as JSON, with an expression for each part that is not a literal.
func (d *draft) arguments(n *node) json.RawMessage {
	var room [256]byte
	args := bytes.Clone(d.appendJSON(room[:0], n))
	d.l.spend(d.at, byteCost*len(args))
	return args
}

func (d *draft) appendJSON(out []byte, n *node) []byte {
	if n.kind == kindRef {
		if alias := d.l.env.find(n.binding).alias; alias != nil {
			n = alias
		}
	}
	if number, ok := jsonLiteral(n); ok {
		return append(out, number...)
	}
	switch {
	case n.kind == kindArray && !n.refused && !slices.ContainsFunc(n.kids, func(kid *node) bool { return kid.isSpread() || kid.is(kindForm, "hole") }):
		out = append(out, '[')
		for i, item := range n.kids {
			if i > 0 {
				out = append(out, ',')
			}
			out = d.appendJSON(out, item)
		}
		return append(out, ']')
	case n.kind == kindObject && hasPlainKeys(n):
		out = append(out, '{')
		for i := 0; i < len(n.kids); i += 2 {
			if i > 0 {
				out = append(out, ',')
			}
			out = d.appendJSON(append(jsontree.AppendLiteral(out, n.kids[i].text), ':'), n.kids[i+1])
		}
		return append(out, '}')
	}
	return jsontree.AppendLiteral(out, d.marked(n))
}

// marked gives n as a string of a plan's arguments: text as it is, an expression after "=".
func (d *draft) marked(n *node) string {
	switch {
	case n.kind == kindText && utf8.ValidString(n.text):
		return tree.EmbedText(n.text)
	case n.kind == kindMember && n.kids[0].kind == kindRef:
		// One field of a variable counts as on the call's line, which keeps the plan plain.
		object := *n.kids[0]
		object.at = 0
		n = n.with(&object)
		n.at = 0
	}
	return tree.EmbedExpression(d.expression(n))
}

// jsonLiteral gives n as JSON if it is null, a boolean or a finite number.
func jsonLiteral(n *node) (string, bool) {
	if n.is(kindUnary, "-") {
		digits, ok := jsonLiteral(n.kids[0])
		return "-" + digits, ok && digits[0] >= '0' && digits[0] <= '9'
	}
	if n.is(kindLiteral, "nil") {
		return "null", true
	}
	return cmp.Or(n.digits, n.text), n.kind == kindLiteral && n.text != "undefined" && n.text != "NaN" && n.text != "Infinity"
}

// hasPlainKeys reports whether JSON can spell the keys of the object n, in their order.
func hasPlainKeys(n *node) bool {
	seen := make(map[string]bool, len(n.kids)/2)
	for pair := range slices.Chunk(n.kids, 2) {
		key := pair[0]
		if key.kind != kindText || seen[key.text] || !utf8.ValidString(key.text) || key.text != "" && key.text[0] >= '0' && key.text[0] <= '9' {
			return false
		}
		seen[key.text] = true
	}
	return true
}
