package tool

import (
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/schemas"
	"github.com/callplan/callplan/internal/text/suggest"
)

// elements applies the rules for an array's elements, by position and then for the rest.
func (w *walk) elements(schema, value node) verdict {
	first, rest := schemas.Elements(schema)
	result := holds
	for i, item := range value.Children {
		rule := rest
		if i < len(first) {
			rule = first[i]
		}
		if rule == nil {
			break
		}
		if !w.spend(1) {
			return min(result, undecided)
		}
		result = min(result, w.descend(func() string { return elementStep(i) }, rule, item))
	}
	return result
}

func (w *walk) arrayRule(keyword string, rule, schema, value node) verdict {
	switch keyword {
	case "minItems", "maxItems":
		return w.count(keyword, rule, schema, len(value.Children), len(value.Children), "elements")
	case "uniqueItems":
		if rule.IsTrue() {
			return w.require(w.distinct(value.Children), func() string { return "must not repeat an element" }, schema)
		}
	case "contains":
		return w.contains(rule, schema, value)
	}
	return holds
}

func (w *walk) distinct(items []node) verdict {
	result := holds
	texts := map[string]bool{}
	var others []node
	for _, item := range items {
		switch {
		case !w.spend(2 + len(scalarText(item))/64):
			return undecided
		case item.Kind() == jsontree.Pending:
			result = undecided
		case item.Kind() != jsontree.String:
			for _, other := range others {
				if result = min(result, w.equal(item, other).negated()); result == fails {
					return fails
				}
			}
			others = append(others, item)
		case texts[item.Unquoted]:
			return fails
		default:
			texts[item.Unquoted] = true
		}
	}
	return result
}

func (w *walk) contains(rule, schema, value node) verdict {
	var counts [holds + 1]int
	for _, item := range value.Children {
		if !w.spend(1) {
			return undecided
		}
		result, _ := w.try(rule, item)
		counts[result]++
	}
	least, most := counts[holds], counts[holds]+counts[undecided]
	minimum := schema.Member("minContains")
	if minimum == nil {
		minimum = &jsontree.Value{Text: "1"}
	}
	const unit = "elements of the required kind"
	result := w.count("minContains", minimum, schema, least, most, unit)
	if maximum := schema.Member("maxContains"); maximum != nil {
		result = min(result, w.count("maxContains", maximum, schema, least, most, unit))
	}
	return result
}

// presence says whether an object has a key. A pending value may be undefined, which drops it.
func presence(object node, key string) verdict {
	member := object.Member(key)
	if member.Kind() == jsontree.Pending {
		return undecided
	}
	return verdictOf(member != nil)
}

// members applies properties, patternProperties and additionalProperties.
func (w *walk) members(o *outline, value node) verdict {
	named, patterned, rest := o.named, o.patterned, o.rest
	result := holds
	for _, member := range value.Children {
		if !w.spend(1 + len(named.Members())/16 + len(patterned.Members())) {
			return min(result, undecided)
		}
		key := member.Key
		step := func() string { return memberStep(key) }
		rule := named.Member(key)
		covered := verdictOf(rule != nil)
		result = min(result, w.descend(step, rule, member))
		for _, byPattern := range patterned.Members() {
			match := w.matches(byPattern.Key, key)
			if covered = max(covered, match); match == holds {
				result = min(result, w.descend(step, byPattern, member))
			} else if match == undecided {
				result = min(result, undecided)
			}
		}
		switch {
		case covered != fails:
		case rest.IsFalse() && (member.Kind() != jsontree.Pending || w.trials == 0):
			result = w.note(func() Mismatch { return w.surplus(key, named) })
		default:
			result = min(result, w.descend(step, rest, member))
		}
	}
	return result
}

func (w *walk) pathTo(key string) string {
	return strings.TrimPrefix(w.location()+memberStep(key), ".")
}

func (w *walk) surplus(key string, named node) Mismatch {
	// Without a filter, or a flag such as dryRun, a call does more than was meant.
	m := Mismatch{Path: w.pathTo(key), Hint: "leave it out only if the call is right without it"}
	m.Message = "the tool takes no argument " + m.Path
	switch meant := closest(key, named.Keys()); {
	case meant != "" && suggest.IsRespelling(key, meant):
		m.Hint = "did you mean " + w.pathTo(meant) + "?" + suggest.OrAlike(meant, named.Keys())
	case meant != "":
		m.Hint = suggest.Similar(w.pathTo(meant)) + " or take another unit" + described(named.Member(meant))
	case len(named.Members()) > 0:
		m.Hint = "it takes " + phrase.Few(named.Keys(), mostListed) + "; " + m.Hint
	}
	return m
}

func (w *walk) objectRule(keyword string, rule, schema, value node) verdict {
	switch keyword {
	case "required":
		return w.required(rule, schema, value)
	case "dependencies", "dependentRequired", "dependentSchemas":
		return w.dependent(rule, schema, value)
	case "minProperties", "maxProperties":
		if !w.spend(len(value.Children) / 16) {
			return undecided
		}
		known := 0
		for _, member := range value.Children {
			if member.Kind() != jsontree.Pending {
				known++
			}
		}
		return w.count(keyword, rule, schema, known, len(value.Members()), "keys")
	case "propertyNames":
		return w.names(rule, schema, value)
	}
	return holds
}

func (w *walk) required(rule, schema, value node) verdict {
	if !w.spend(len(rule.Children)*(1+len(value.Members())/16)) || rule.Kind() != jsontree.List {
		return undecided
	}
	result := holds
	for _, name := range rule.Children {
		present := undecided
		if name.Kind() == jsontree.String {
			present = presence(value, name.Unquoted)
		}
		if result = min(result, present); present == fails {
			w.note(func() Mismatch { return w.missing(name.Unquoted, schema, value) })
		}
	}
	return result
}

func (w *walk) missing(key string, schema, value node) Mismatch {
	path, named := w.pathTo(key), schema.Member("properties")
	hint := fmt.Sprintf("add %s: %s", propertyName(key), w.typeOf(named.Member(key)))
	// Other parts of a combined schema may list the rest.
	if named.Member(key) != nil && len(value.Members()) <= mostFindings && len(schemas.UnionAt(w.base, schema)) == 1 {
		strays := lists.Filter(value.Keys(), func(sent string) bool { return named.Member(sent) == nil && observed.IsName(sent) })
		if caution := suggest.InPlaceOf(key, strays); caution != "" {
			hint += described(named.Member(key)) + caution
		}
	}
	return Mismatch{
		Path: path, Missing: true,
		Message: fmt.Sprintf("the required argument %s is missing", path),
		Hint:    hint,
	}
}

func (w *walk) dependent(rule, schema, value node) verdict {
	if !w.spend(len(rule.Members()) * (1 + len(value.Members())/16)) {
		return undecided
	}
	result := holds
	for _, dependency := range rule.Members() {
		switch present := presence(value, dependency.Key); {
		case present != holds:
			result = min(result, present.negated())
		case dependency.Kind() == jsontree.List:
			result = min(result, w.required(dependency, schema, value))
		default:
			result = min(result, w.apply(dependency, value))
		}
	}
	return result
}

func (w *walk) names(rule, schema, value node) verdict {
	result := holds
	for _, member := range value.Children {
		key := member.Key
		if !w.spend(1) {
			return min(result, undecided)
		}
		fits, _ := w.try(rule, &jsontree.Value{Text: `""`, Unquoted: key})
		if member.Kind() == jsontree.Pending {
			fits = max(fits, undecided)
		}
		result = min(result, w.require(fits, func() string { return "may not have the key " + jsontree.Literal(clip.Text(key, 80)) }, schema))
	}
	return result
}
