package tool

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

func (w *walk) typed(rule, schema, value node) verdict {
	if rule == nil {
		return holds
	}
	names := rule.Items()
	if rule.Kind() == jsontree.String {
		names = []node{rule}
	}
	result := fails
	for _, name := range names {
		result = max(result, isType(name.Str(), value))
	}
	if len(names) == 0 || !w.spend(len(names)) {
		return undecided
	}
	if result != fails {
		return result
	}
	return w.failWith(w.typeHint(names, schema, value), func() string {
		wanted := make([]string, len(names))
		for i, name := range names {
			wanted[i] = withArticle(scalarText(name))
		}
		got := withArticle(typeName(value))
		if value.Kind() == jsontree.Number || value.Kind() == jsontree.Boolean {
			got = brief(value)
		}
		return fmt.Sprintf("must be %s, not %s", strings.Join(wanted, " or "), got)
	}, schema)
}

// typeHint is for a value that looks as if it could simply be converted. It gives "" for any other.
func (w *walk) typeHint(names []node, schema, value node) string {
	wants := func(kind string) bool {
		return slices.ContainsFunc(names, func(name node) bool { return name.Str() == kind })
	}
	if !w.explain {
		return ""
	}
	last := jsontree.LastStep(w.location())
	switch {
	case wants("array") && last.IsIndex && value.Kind() != jsontree.Object:
		return suggest.NestList
	case wants("string") && value.Kind() == jsontree.Number && len(w.path) == 1 && suggest.PagingOfArgument(last.Key) != suggest.NotPaging:
		return suggest.PassCursor
	case !wants("integer") && !wants("number"):
		return ""
	}
	const mostExactDigits = 15
	switch text := value.Str(); {
	case value.Kind() == jsontree.Number:
		return "pass a whole number, in the unit that the tool means" + described(schema)
	case len(text) > mostExactDigits && strings.Trim(text, "0123456789") == "":
		return "pass JSON.parse(…) of it, which keeps all its digits, as Number(…) does not"
	case value.Kind() == jsontree.String && (described(schema) != "" || suggest.UnitOf(last.Key) != ""):
		return "pass a number, in " + cmp.Or(suggest.UnitOf(last.Key), "the unit that the tool means") + described(schema)
	}
	return ""
}

func isType(name string, value node) verdict {
	switch name {
	case "null", "boolean", "number", "string", "array", "object":
		return verdictOf(name == typeName(value))
	case "integer":
		if value.Kind() != jsontree.Number || !strings.ContainsAny(value.Text, ".eE") {
			return verdictOf(value.Kind() == jsontree.Number)
		}
		if number := exact(value); number != nil {
			return verdictOf(number.IsInt())
		}
	}
	return undecided
}

// typeName gives the type of a value as JSON Schema names it.
func typeName(value node) string {
	switch value.Kind() {
	case jsontree.Boolean:
		return "boolean"
	case jsontree.Number:
		return "number"
	case jsontree.String:
		return "string"
	case jsontree.List:
		return "array"
	case jsontree.Object:
		return "object"
	}
	return "null"
}

// scalarText gives a string's value, the digits or word of another scalar, and "" for the rest.
func scalarText(value node) string {
	switch value.Kind() {
	case jsontree.Number, jsontree.Boolean, jsontree.Null:
		return value.Text
	}
	return value.Str()
}

func withArticle(name string) string {
	switch name {
	case "null":
		return name
	case "integer", "array", "object":
		return "an " + name
	}
	return "a " + name
}

// exact gives a number's value, or nil for anything else and for one too long to work with.
func exact(n node) *big.Rat {
	if n.Kind() != jsontree.Number || len(n.Text) > 100 {
		return nil
	}
	if i := strings.IndexAny(n.Text, "eE"); i >= 0 && len(n.Text)-i > len("e+308") {
		return nil
	}
	number, _ := new(big.Rat).SetString(n.Text)
	return number
}

// compare orders two numbers, and reports whether it could.
func compare(a, b node) (int, bool) {
	if a.Kind() != jsontree.Number || b.Kind() != jsontree.Number {
		return 0, false
	}
	x, errA := strconv.ParseFloat(a.Text, 64)
	y, errB := strconv.ParseFloat(b.Text, 64)
	if errA == nil && errB == nil && (x != y || a.Text == b.Text) {
		return cmp.Compare(x, y), true
	}
	if x, y := exact(a), exact(b); x != nil && y != nil {
		return x.Cmp(y), true
	}
	return 0, false
}

func (w *walk) numberRule(keyword string, rule, schema, value node) verdict {
	var side int // of the bound, on which the value must lie
	var open bool
	switch keyword {
	case "minimum":
		side, open = 1, schema.Member("exclusiveMinimum").IsTrue()
	case "maximum":
		side, open = -1, schema.Member("exclusiveMaximum").IsTrue()
	case "exclusiveMinimum":
		side, open = 1, true
	case "exclusiveMaximum":
		side, open = -1, true
	case "multipleOf":
		return w.multiple(rule, schema, value)
	}
	if side == 0 || rule.Kind() == jsontree.Boolean {
		return holds
	}
	order, ok := compare(value, rule)
	if !ok || !w.spend(4) {
		return undecided
	}
	if order == side || order == 0 && !open {
		return holds
	}
	hint := "pass a number in that range, if that still does what is meant"
	if side < 0 { // To lower a limit, and no more, would lose the rest without a word.
		hint += "; if it says how much to get, get the rest in further calls"
	}
	return w.failWith(hint, func() string {
		relation := map[int]string{1: "at least", -1: "at most"}
		if open {
			relation = map[int]string{1: "above", -1: "below"}
		}
		return fmt.Sprintf("must be %s %s, not %s", relation[side], brief(rule), brief(value))
	}, schema)
}

func (w *walk) multiple(rule, schema, value node) verdict {
	number, unit := exact(value), exact(rule)
	if number == nil || unit == nil || unit.Sign() <= 0 || !w.spend(50) {
		return undecided
	}
	return w.require(verdictOf(number.Quo(number, unit).IsInt()), func() string {
		return fmt.Sprintf("must be a multiple of %s, not %s", brief(rule), brief(value))
	}, schema)
}

func (w *walk) stringRule(keyword string, rule, schema, value node) verdict {
	switch keyword {
	case "minLength", "maxLength":
		if !w.spend(len(value.Unquoted) / 16) {
			return undecided
		}
		length := utf8.RuneCountInString(value.Unquoted)
		return w.count(keyword, rule, schema, length, length, "characters")
	case "pattern":
		return w.require(w.matches(rule.Str(), value.Unquoted), func() string {
			return fmt.Sprintf("must match /%s/, which %s does not", clip.Text(rule.Unquoted, 200), brief(value))
		}, schema)
	}
	return holds
}

// count applies a keyword that starts with "min" or "max" to a count between least and most.
func (w *walk) count(keyword string, rule, schema node, least, most int, unit string) verdict {
	bound, err := strconv.ParseFloat(rule.Text, 64)
	if err != nil || rule.Kind() != jsontree.Number || bound < 0 {
		return undecided
	}
	relation, low, high := "at least", float64(least) >= bound, float64(most) >= bound
	if strings.HasPrefix(keyword, "max") {
		relation, low, high = "at most", float64(least) <= bound, float64(most) <= bound
	}
	if low != high {
		return undecided
	}
	if low {
		return holds
	}
	hint := "pass more, or leave the call out if there is nothing to send"
	if relation == "at most" {
		hint = "to cut it loses the rest; split it over several calls only if each adds to what is there"
	}
	return w.failWith(hint, func() string { return fmt.Sprintf("must have %s %s %s, not %d", relation, brief(rule), unit, most) }, schema)
}

// A pattern is matched by Go's engine, whose time is linear. One that needs backtracking, such as
// a lookahead, does not compile and is left to the tool.
type pattern struct {
	regexp *regexp.Regexp
	size   int
	// classes is set if it uses a class whose meaning beyond plain ASCII differs between engines.
	classes bool
}

func compilePattern(source string) *pattern {
	for _, differs := range []string{"[]", "[^]", "[:", `\Q`, `\A`, `\z`, `\a`, `\C`} {
		if strings.Contains(source, differs) {
			return nil
		}
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || len(source) > 4096 {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > 20_000 {
		return nil
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil
	}
	classes := strings.ContainsAny(strings.ReplaceAll(source, `\.`, ""), `\.`)
	return &pattern{regexp: compiled, size: len(program.Inst), classes: classes}
}

func (w *walk) matches(source, text string) verdict {
	cached, ok := w.patterns.Load(source)
	if !ok {
		cached, _ = w.patterns.LoadOrStore(source, compilePattern(source))
	}
	p := cached.(*pattern)
	if p == nil || source == "" {
		return undecided
	}
	cost := 1 + (len(text)+1)*p.size/4
	if cost > w.budget/2 { // leave some for the other rules
		return undecided
	}
	w.spend(cost)
	if p.classes && strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '\r' || r == '\v' }) {
		return undecided
	}
	return verdictOf(p.regexp.MatchString(text))
}

func (w *walk) enum(rule, schema, value node) verdict {
	options := rule.Items()
	if len(options) == 0 {
		return undecided
	}
	result := fails
	for _, option := range options {
		if result = max(result, w.equal(option, value)); result == holds || w.budget < 0 {
			return result
		}
	}
	if result != fails {
		return result
	}
	hint := ""
	if w.explain {
		hint = "pass " + w.typeOf(schema) + ", if one of those is what is meant"
	}
	return w.failWith(hint, func() string {
		names := make([]string, len(options))
		for i, option := range options[:min(len(options), mostListed)] {
			names[i] = brief(option)
		}
		return fmt.Sprintf("must be one of %s, not %s", phrase.Few(names, mostListed), brief(value))
	}, schema)
}

func (w *walk) equal(a, b node) verdict {
	switch {
	case a.Kind() == jsontree.Pending || b.Kind() == jsontree.Pending || !w.spend(1+min(len(scalarText(a)), len(scalarText(b)))/256):
		return undecided
	case a.Kind() != b.Kind() || a.Kind() == jsontree.List && len(a.Children) != len(b.Children):
		return fails
	case a.Kind() == jsontree.Number:
		if order, ok := compare(a, b); ok {
			return verdictOf(order == 0)
		}
		return undecided
	case a.Kind() == jsontree.Object:
		return w.equalObjects(a, b)
	}
	result := verdictOf(scalarText(a) == scalarText(b))
	for i := 0; i < len(a.Children) && result != fails; i++ {
		result = min(result, w.equal(a.Children[i], b.Children[i]))
	}
	return result
}

func (w *walk) equalObjects(a, b node) verdict {
	if !w.spend(len(a.Members()) * len(b.Members()) / 8) {
		return undecided
	}
	result := holds
	for _, member := range b.Children {
		if a.Member(member.Key) == nil {
			result = min(result, presence(b, member.Key).negated())
		}
	}
	for _, member := range a.Children {
		if other := b.Member(member.Key); other != nil {
			result = min(result, w.equal(member, other))
		} else {
			result = min(result, presence(a, member.Key).negated())
		}
	}
	return result
}
