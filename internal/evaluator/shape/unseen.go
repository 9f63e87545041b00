package shape

import (
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/schemas"
	"github.com/callplan/callplan/internal/text/suggest"
)

// An open schema does not rule out a field, and nor does a learned shape. But a script's author knows an answer from
// just those, so a name that the tool neither declares nor has ever given is most likely made up.

// A sample is what a tool was seen to give at one place in its answers.
type sample struct {
	*object
	// freeForm marks one inside a field whose content each record may define for itself.
	freeForm bool
}

// samplesOf gives what was learned of each place where an answer has o. It is nil if o is no part of an answer.
func (c *checker) samplesOf(o *object) (samples []sample) {
	if o.from == nil || o.from.learned == nil {
		return nil
	}
	var walk func(described, seen shape, freeForm bool)
	walk = func(described, seen shape, freeForm bool) {
		for _, model := range described.objects.all() {
			found := sole(seen, model.kind)
			if c.spend(1); found == nil {
				continue
			}
			if model == o.schema.model {
				samples = append(samples, sample{found, freeForm})
			}
			walk(model.element.shape, found.element.shape, freeForm)
			c.spend(len(found.names()))
			for i, name := range found.names() {
				if f, inner := model.field(name), found.fields.values[i].shape; f != nil && inner.objects != nil {
					walk(f.shape, inner, freeForm || suggest.IsFreeForm(name))
				}
			}
		}
	}
	walk(o.from.model, schemas.Attached[models](c.env.Tools).of(o.from.learned, true), false)
	return samples
}

// wasGiven reports whether a tool has been seen to give a field that it does not declare.
func (c *checker) wasGiven(value shape, name string) bool {
	return slices.ContainsFunc(value.objects.all(), func(o *object) bool {
		return slices.ContainsFunc(c.samplesOf(o), func(s sample) bool { return s.field(name) != nil })
	})
}

// staysWithout reports whether a value is a part of an answer that has been seen, and should lack that field next time too.
func (c *checker) staysWithout(value shape, name string) bool {
	return !value.inspected() && !c.here.idle && (!c.here.helper || !c.here.spare) && value.onlyObjects(func(o *object) bool {
		if o.schema == nil || !o.schema.complete || o.probed != nil || o.from.variable || o.from.hasVariants || c.tampered(o, anyKey) || c.isChosen(o.from, name) {
			return false
		}
		samples := c.samplesOf(o)
		return samples != nil && !slices.ContainsFunc(samples, func(s sample) bool {
			return !s.schema.complete || s.freeForm || 2*len(s.schema.required) <= len(s.names())
		})
	})
}

// isChosen reports whether a tool's arguments may decide if its answer has a field, as when it gives them back.
func (c *checker) isChosen(from *source, name string) bool {
	var takes []string
	if input := sole(from.input, js.ObjectKind); input != nil {
		takes = input.names()
	}
	c.spend(len(takes) + len(c.plan.Calls))
	return slices.ContainsFunc(takes, suggest.ChoosesForm) || slices.ContainsFunc(c.plan.Calls, func(s *graph.Step) bool {
		if c.tool(s.Tool).name != from.name || len(s.RawArgs) <= len("{}") {
			return false
		}
		c.spend(len(s.RawArgs) / 16)
		return takes == nil || slices.Contains(takes, name) || slices.Contains(strings.FieldsFunc(string(s.RawArgs), isNoPartOfName), name)
	})
}

func isNoPartOfName(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// noteVariants notes whether the comparison of n tells an answer's objects apart. The script may then count on fields that only some have.
func (c *checker) noteVariants(n tree.Node, from *source) {
	if !c.hadReports || from.hasVariants {
		return
	}
	name := c.lastName(n)
	if read, ok := n.(*tree.Member); ok {
		name = read.Name
	}
	if suggest.TellsVariant(name) {
		from.hasVariants, c.stale = true, true
	}
}

// likeFirst puts first the fields that have a word in common with name.
func likeFirst(fields []string, name string) []string {
	var like, others []string
	for _, field := range fields {
		if len(fields) > mostListed && suggest.SharesWord(field, name) {
			like = append(like, field)
		} else {
			others = append(others, field)
		}
	}
	return append(like, others...)
}
