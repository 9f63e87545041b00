package shape

import (
	"slices"
	"strings"
	"unicode"

	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/missing"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/text/schemas"
	"github.com/callplan/callplan/internal/text/suggest"
)

// An open schema does not rule out a field, and nor does a learned shape. But a script's author knows an answer from
// just those, so a name that the tool neither declares nor has ever given is most likely made up.

// evidence is what a tool's earlier answers say of its next one.
type evidence struct {
	// samples has what was seen in the places of each object of the answer's model.
	samples map[*object][]sample
	// chosen reports that the arguments may decide what the answer holds. sent has the words of the script's
	// arguments, which an answer may give back.
	chosen bool
	sent   map[string]bool
}

// A sample is what a tool was seen to give at one place in its answers.
type sample struct {
	*object
	// freeForm marks one inside a field whose content each record may define for itself.
	freeForm bool
}

// mostSamples bounds the pairs of a model's object and a sample, of which a recursive union makes many.
const mostSamples = 4000

// evidenceOf gives that of a source. It is empty if nothing was learned of it, and for a variable.
func (c *checker) evidenceOf(from *source) *evidence {
	if from.evidence != nil {
		return from.evidence
	}
	e := &evidence{samples: map[*object][]sample{}, sent: map[string]bool{}}
	if from.evidence = e; from.learned == nil {
		return e
	}
	if left := mostSamples; !e.pair(from.model, schemas.Attached[models](c.env.Tools).of(from.learned, true), false, &left) {
		clear(e.samples)
	}
	takes := argumentsOf(from)
	e.chosen = slices.ContainsFunc(takes, suggest.ChoosesForm)
	for _, s := range c.plan.Calls {
		if c.spend(1); len(s.RawArgs) > len("{}") && c.tool(s.Tool).name == from.name {
			e.chosen = e.chosen || takes == nil
			for _, word := range slices.Concat(takes, strings.FieldsFunc(string(s.RawArgs), isNoPartOfName)) {
				e.sent[word] = true
			}
		}
	}
	return e
}

func isNoPartOfName(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

// pair goes through a model and what was seen in its place, side by side. It reports false if that takes more than left pairs.
func (e *evidence) pair(described, seen shape, freeForm bool, left *int) bool {
	for _, model := range described.objects.all() {
		found := sole(seen, model.kind)
		if found == nil || slices.Contains(e.samples[model], sample{found, freeForm}) {
			continue
		}
		e.samples[model] = append(e.samples[model], sample{found, freeForm})
		if *left--; *left < 0 || !e.pair(model.element.shape, found.element.shape, freeForm, left) {
			return false
		}
		for i, name := range found.names() {
			f, inner := model.field(name), found.fields.values[i].shape
			if f != nil && inner.objects != nil && !e.pair(f.shape, inner, freeForm || suggest.IsFreeForm(name), left) {
				return false
			}
		}
	}
	return true
}

// samplesOf gives what was learned of each place where an answer has o. It is nil if o is no part of an answer.
func (c *checker) samplesOf(o *object) []sample {
	if o.from == nil || o.from.learned == nil {
		return nil
	}
	samples := c.evidenceOf(o.from).samples[o.schema.model]
	c.spend(len(samples) / 8)
	return samples
}

// formOf gives the form of a value's strings, unless that was learned of a tool whose answers are not all alike.
func (c *checker) formOf(s shape) flags {
	if s.form() == 0 || s.from != nil && s.from.seen && c.evidenceOf(s.from).chosen {
		return 0
	}
	return s.form()
}

// wasGiven reports whether a tool has been seen to give a field that it does not declare.
func (c *checker) wasGiven(value shape, name string) bool {
	return slices.ContainsFunc(value.objects.all(), func(o *object) bool {
		return o.from != nil && !o.from.seen && slices.ContainsFunc(c.samplesOf(o), func(s sample) bool { return s.field(name) != nil })
	})
}

// staysWithout reports whether a value is a part of an answer that has been seen, and should lack that field next time too.
func (c *checker) staysWithout(value shape, name string) bool {
	return !value.inspected() && !c.here.idle && (!c.here.helper || !c.here.spare) && value.onlyObjects(func(o *object) bool {
		samples := c.samplesOf(o)
		if samples == nil || !o.schema.complete || o.varies || o.probed != nil || c.tampered(o, anyKey) || o.from.evidence.chosen || o.from.evidence.sent[name] {
			return false
		}
		return !slices.ContainsFunc(samples, func(s sample) bool {
			return !s.schema.complete || s.freeForm || 2*len(s.schema.required) <= len(s.names())
		})
	})
}

// mayBeOptional reports whether a field that base was never seen to have may well come next time. allowed is set if the script is ready for its absence.
func (c *checker) mayBeOptional(n *tree.Member, base shape, allowed bool) bool {
	if allowed || suggest.IsComplaint(n.Name) || !c.staysWithout(base, n.Name) && !c.isMapped(n.Object, base) {
		return true
	}
	// A test for not being some text is that of an optional field which most records leave out.
	op, _, value := literalIn(c.parent(n))
	return base.from != nil && base.from.seen && op == tree.NotEqual && js.TypeOf(value) == "string" &&
		!suggest.IsStatus(n.Name) && !suggest.IsLikelyMeant(n.Name, c.fieldsOf(base))
}

// effectOnPicks words what comes of a test that picks items by nothing but a plainly named field which base has never had, or gives "".
func (c *checker) effectOnPicks(n *tree.Member, base shape) string {
	if base.from == nil || !suggest.IsPlainWord(n.Name) || suggest.IsComplaint(n.Name) || !c.staysWithout(base, n.Name) {
		return ""
	}
	isWrite := func(s *graph.Step) bool { _, mounted := c.env.Tools.Lookup(s.Tool); return mounted && c.writes(s) }
	switch c.links().Pick(c.readOf(n, base), isWrite) {
	case missing.NonePicked:
		return ", so nothing passes its test"
	case missing.AllWritten:
		return ", so its test holds nothing back"
	}
	return ""
}

// noteVariants notes whether the script tells the objects of base apart by their field n. Without a schema, any flag or state
// may decide which fields they have. A schema would list those, and leave out at most the fields of other kinds of object.
func (c *checker) noteVariants(n *tree.Member, base shape) {
	if !c.hadReports || base.objects == nil {
		return
	}
	value, _ := c.get(base, n.Name)
	use := c.usesOf(n, true)
	if inner, ok := c.parent(n).(*tree.Member); ok && inner.Object == n && suggest.HoldsState(inner.Name) && isWholeAnswer(base) { // as in query.Status.State
		use |= c.usesOf(inner, true) & compared
	}
	if use&compared != 0 && (base.from.seen || suggest.TellsVariant(n.Name)) || use&tested != 0 && base.from.seen && value.only(isBoolean) {
		for _, o := range base.objects.all() {
			c.stale, o.varies = c.stale || !o.varies, true
		}
	}
}

// likeFirst puts first the fields that have a word in common with name, if there are more than the most that are listed.
func likeFirst(fields []string, name string, most int) []string {
	return putFirst(fields, func(field string) bool { return len(fields) > most && suggest.SharesWord(field, name) })
}

// putFirst gives the names that pass test, and then the others, each in their order.
func putFirst(names []string, test func(string) bool) []string {
	var first, others []string
	for _, name := range names {
		if test(name) {
			first = append(first, name)
		} else {
			others = append(others, name)
		}
	}
	return append(first, others...)
}
