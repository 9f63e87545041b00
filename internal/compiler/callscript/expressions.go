package callscript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/lang"
	"github.com/callplan/callplan/plan"
)

// base64 is CallScript's global of that name.
const base64 = `{
	encode: text => Buffer.from(text).toString("base64"), decode: text => Buffer.from(text, "base64").toString(),
	encodeUrl: text => Buffer.from(text).toString("base64url"), decodeUrl: text => Buffer.from(text, "base64url").toString() }`

// expression converts the JavaScript in the string v, which may be nil, for the step s. calls is
// the JavaScript for $calls, where that has a value.
func (im *importer) expression(s *plan.Step, v *jsontree.Value, calls string) string {
	if v == nil {
		return ""
	}
	code, _ := tree.Embedded(v.Str())
	if slices.Contains(words(code), "$calls") && calls != "" {
		code = bind("$calls", calls, code)
	}
	var names []string
	for _, word := range words(code) {
		switch renamed := im.renamed[word]; {
		case renamed != "":
			code = bind(word, renamed, strings.ReplaceAll(code, tree.ErrorsName+"."+word, tree.ErrorsName+"."+renamed))
			names = append(names, renamed)
		case word == tree.ErrorsName || slices.Contains(im.names, word):
			names = append(names, word)
		case word == "Base64":
			code = bind(word, strings.ReplaceAll(base64, "\n", ""), code)
		}
		// As in JavaScript, xs.sort() changes the list of an earlier step.
		s.Updates = s.Updates || js.IsMutator(word) && strings.Contains(code, "."+word+"(")
	}
	converted, err := lang.Expression(code, names)
	if problems, refused := errors.AsType[plan.Problems](err); refused {
		for _, p := range problems {
			im.report(v.Offset, p.Code, p.Hint, "%s", p.Message)
		}
	}
	return cmp.Or(converted, "undefined")
}

// words gives, once each, all that could be a name in code.
func words(code string) []string {
	return lists.Union(strings.FieldsFunc(code, func(r rune) bool { return r != '$' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
}

// bind gives the JavaScript for code in which name has that value.
func bind(name, value, code string) string {
	return fmt.Sprintf("(%s => (%s\n))(%s)", name, code, value)
}

// pendingCalls gives the JavaScript for $calls: the calls that a step is about to make.
func (im *importer) pendingCalls(step *jsontree.Value, id string) string {
	if step.Member("call") == nil {
		return ""
	}
	about := fmt.Sprintf("stepId: %s, tool: %s", jsontree.Quote(cmp.Or(im.text(step, "id"), id)), jsontree.Quote(im.text(step, "call")))
	if reason := im.member(step, "reason", jsontree.String); reason != nil {
		about += ", reason: " + reason.Text
	}
	if each := im.member(step, "each", jsontree.String); each != nil {
		list, _ := tree.Embedded(each.Str())
		return fmt.Sprintf("(%s\n).map((args, itemIndex) => ({%s, args, itemIndex}))", list, about)
	}
	if args := step.Member("args"); args != nil {
		about += ", args: " + args.Rewrite(func(leaf *jsontree.Value) string {
			switch text, computed := tree.Embedded(leaf.Str()); {
			case computed:
				return "(" + text + "\n)"
			case leaf.Kind() == jsontree.String:
				return jsontree.Quote(text)
			}
			return leaf.Text
		})
	}
	return "[{" + about + "}]"
}
