package tool

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/suggest"
)

// BM25's usual constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// What a word is worth in each field of a tool, in mentions in its description.
const (
	nameWeight       = 4
	serverNameWeight = 2
	summaryWeight    = 1 // besides its mention in the description
	parameterWeight  = 0.5
	requiredWeight   = 1    // besides, in a parameter that every call has, since that is what the tool works on
	noteWeight       = 0.25 // in a parameter's description
)

// What a lesser match is worth, against a word of the query itself.
const (
	synonymWeight   = 0.6
	verbWeight      = 0.5 // what a query is about says more than "get" or "check", however rare that is
	prefixWeight    = 0.4
	characterWeight = 0.3 // of one Chinese or Japanese character, since most words have two
	serverWeight    = 0.5 // of the match with all that the tool's server offers
)

// actionWeight favours a tool whose name has the query's first word or a synonym, since both tend
// to say the action: "open an issue" means create_issue, and not the tool that lists open issues.
const actionWeight = 1.5

// wholeNameWeight favours a tool by how much of its name the query says. A name with further words
// stands for something narrower than was asked: "read a file" means read_file, not read_media_file.
const wholeNameWeight = 1

// repeatWeight is what a tool keeps of its worth for each better one of the same server. Servers
// overlap, and a short list should not be one server's variations on a single tool.
const repeatWeight = 0.85

// indexedBytes bounds how much of one text is indexed.
const indexedBytes = 4000

// An index finds tools by their own words, and by those of their servers.
type index struct {
	tools, servers corpus
	serverOf       []int      // for each entry
	names          [][]string // the terms of each entry's own name
}

// A corpus is an inverted index for BM25F: each field's length is weighed against its own average,
// so that a long description takes nothing from a match in the name.
type corpus struct {
	postings map[string][]posting
	terms    []string // sorted, for matching by prefix
	size     int
}

type posting struct {
	document int
	count    float64
}

// A field is the terms of one part of a document.
type field struct{ singles, pairs []string }

func newIndex(entries []*entry) *index {
	known := stemmer{}
	read := func(texts ...string) (f field) {
		for _, text := range texts {
			singles, pairs := known.terms(clip.Text(text, indexedBytes))
			f.singles, f.pairs = append(f.singles, singles...), append(f.pairs, pairs...)
		}
		return f
	}
	ix, numbers := &index{}, map[string]int{}
	var tools, servers [][]field
	for _, e := range entries {
		prefix, rest := e.tool.split()
		schema := jsontree.Read(e.tool.InputSchema)
		parameters := schema.Member("properties")
		required := lists.Map(schema.Member("required").Items(), node.Str)
		notes := lists.Map(parameters.Members(), func(p node) string { return clip.Text(p.Member("description").Str(), fieldNote) })
		name, summary := read(rest), read(e.tool.Summary())
		tools = append(tools, []field{name, read(prefix), summary, read(e.tool.Description), read(parameters.Keys()...), read(notes...), read(required...)})

		number, ok := numbers[e.tool.Server]
		if !ok {
			info := cmp.Or(e.tool.ServerInfo, &ServerInfo{})
			number, numbers[e.tool.Server] = len(servers), len(servers)
			servers = append(servers, []field{read(prefix), read(info.Description), read(info.Instructions), {}})
		}
		offered := &servers[number][3]
		offered.singles = append(append(offered.singles, name.singles...), summary.singles...)
		ix.serverOf, ix.names = append(ix.serverOf, number), append(ix.names, name.singles)
	}
	ix.tools = newCorpus(tools, nameWeight, serverNameWeight, summaryWeight, 1, parameterWeight, noteWeight, requiredWeight)
	ix.servers = newCorpus(servers, nameWeight, serverNameWeight, 1, 1)
	return ix
}

// newCorpus indexes documents that have a field for each weight.
func newCorpus(documents [][]field, weights ...float64) corpus {
	c := corpus{postings: map[string][]posting{}, size: len(documents)}
	total, filled := make([]float64, len(weights)), make([]float64, len(weights))
	for _, fields := range documents {
		for i, f := range fields {
			total[i], filled[i] = total[i]+float64(len(f.singles)), filled[i]+float64(min(len(f.singles), 1))
		}
	}
	for document, fields := range documents {
		for i, f := range fields {
			worth := weights[i] / (1 - lengthWeight + lengthWeight*float64(len(f.singles))*filled[i]/total[i])
			for _, term := range slices.Concat(f.singles, slices.DeleteFunc(f.pairs, func(pair string) bool { return !isPhrase(pair) })) {
				postings := c.postings[term]
				if len(postings) == 0 || postings[len(postings)-1].document != document {
					postings = append(postings, posting{document: document})
					c.postings[term] = postings
				}
				postings[len(postings)-1].count += worth
			}
		}
	}
	c.terms = slices.DeleteFunc(slices.Collect(maps.Keys(c.postings)), func(term string) bool { return strings.Contains(term, " ") })
	slices.Sort(c.terms)
	return c
}

// saturate makes each further mention count for less than the one before.
func saturate(count float64) float64 { return count * (saturation + 1) / (count + saturation) }

func (c *corpus) rarity(term string) float64 {
	found := float64(len(c.postings[term]))
	return math.Log(1 + (float64(c.size)-found+0.5)/(found+0.5))
}

// match scores one term of a query: in full, and for less as a synonym or as the start of a longer
// word. A document gets the best of these.
func (c *corpus) match(term string) map[int]float64 {
	scores := map[int]float64{}
	try := func(other string, weight float64) {
		// A rare stand-in for a common word says no more than that word does.
		weight *= min(c.rarity(other), c.rarity(term))
		for _, p := range c.postings[other] {
			scores[p.document] = max(scores[p.document], weight*saturate(p.count))
		}
	}
	try(term, 1)
	for _, other := range synonyms()[term] {
		try(other, synonymWeight)
	}
	if len(term) >= 3 {
		at, _ := slices.BinarySearch(c.terms, term)
		for ; at < len(c.terms) && strings.HasPrefix(c.terms[at], term); at++ {
			try(c.terms[at], prefixWeight)
		}
	}
	if joined := strings.ReplaceAll(term, " ", ""); joined != term { // "mind map" for "mindmap"
		try(joined, 1)
	}
	return scores
}

// score gives the worth of each document that matches any term of the query.
func (c *corpus) score(query field) map[int]float64 {
	scores := map[int]float64{}
	counts, covered, whole := map[string]float64{}, map[int]float64{}, 0.0
	for _, term := range slices.Concat(query.singles, query.pairs) {
		counts[term]++
	}
	for _, term := range slices.Sorted(maps.Keys(counts)) {
		emphasis := saturate(counts[term]) // a word that is repeated is the topic
		if isCommonVerb(term) {
			emphasis *= verbWeight
		} else if isUnspaced(term) && !strings.Contains(term, " ") {
			emphasis *= characterWeight
		}
		found := c.match(term)
		for document, score := range found {
			scores[document] += emphasis * score
			covered[document] += emphasis
		}
		if len(found) > 0 {
			whole += emphasis
		}
	}
	for document := range scores { // several words of the query say more than one that is rare
		scores[document] *= math.Sqrt(covered[document] / whole)
	}
	return scores
}

// score gives the worth of each tool that matches the query, or whose server says that it does.
func (ix *index) score(query field) map[int]float64 {
	scores, servers := ix.tools.score(query), ix.servers.score(query)
	matched := map[int]bool{}
	isAction := func(term string) bool {
		return term == query.singles[0] || slices.Contains(synonyms()[query.singles[0]], term)
	}
	said := map[string]bool{}
	for _, term := range slices.Concat(query.singles, query.pairs) {
		said[term] = true
		for _, other := range synonyms()[term] {
			said[other] = true
		}
	}
	for i := range scores {
		matched[ix.serverOf[i]] = true
		scores[i] *= 1 + wholeNameWeight*share(ix.names[i], said)
		if slices.ContainsFunc(ix.names[i], isAction) {
			scores[i] *= actionWeight
		}
	}
	for i, server := range ix.serverOf {
		if servers[server] > 0 && (scores[i] > 0 || !matched[server]) {
			scores[i] += serverWeight * servers[server]
		}
	}
	return scores
}

// share gives the part of some terms that is among those said.
func share(terms []string, said map[string]bool) (part float64) {
	for _, term := range terms {
		if said[term] {
			part += 1 / float64(len(terms))
		}
	}
	return part
}

// search scores a query as a whole, and each of its clauses alone. In "read a file, or search the
// web", the best tool for either wish then stands near the top.
func (ix *index) search(query string) map[int]float64 {
	known := stemmer{}
	score := func(text string) map[int]float64 {
		singles, pairs := known.terms(text)
		return ix.score(field{singles, pairs})
	}
	scores, bestClause, wishes := score(query), map[int]float64{}, clauses(query)
	if ix.asksForATopic(known, query) {
		wishes = append(wishes, "web search encyclopedia")
	}
	for _, clause := range wishes {
		own := score(clause)
		scale := math.Sqrt(highest(scores) / highest(own)) // a wish in common words counts too
		for i, worth := range own {
			bestClause[i] = max(bestClause[i], scale*worth)
		}
	}
	for i, score := range bestClause {
		scores[i] += score
	}
	better := map[int]float64{} // by server
	for _, i := range bestFirst(scores) {
		scores[i] *= math.Pow(repeatWeight, better[ix.serverOf[i]])
		better[ix.serverOf[i]]++
	}
	return scores
}

// asksForATopic reports whether a query wants to look up something that no tool speaks of, such as a
// person or an event. Only a general search can serve that.
func (ix *index) asksForATopic(known stemmer, query string) bool {
	singles, _ := known.terms(query)
	looksUp := func(term string) bool { return term == "search" || slices.Contains(synonyms()["search"], term) }
	unknown := slices.DeleteFunc(slices.Clone(singles), func(term string) bool { return looksUp(term) || len(ix.tools.match(term)) > 0 })
	wonders := slices.ContainsFunc(suggest.Words(query), func(word string) bool { return word == "who" || word == "about" })
	return (wonders || slices.ContainsFunc(singles, looksUp)) && len(unknown) > 0 && 4*len(unknown) >= len(singles)
}

func bestFirst(scores map[int]float64) []int {
	return slices.SortedFunc(maps.Keys(scores), func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
}

// Search gives at most limit tools for a query, best first. It ranks by BM25F over their names,
// descriptions and parameters, and over what their servers say of themselves, with English stems
// and common synonyms. A query that is a tool's name puts that tool first, and an empty one lists
// tools by name. A limit of zero means all.
func (s *Set) Search(query string, limit int) []Tool {
	if s == nil {
		return nil
	}
	query = strings.TrimSpace(query)
	scores := map[int]float64{}
	if query != "" {
		scores = s.index().search(plainQuery(clip.Text(query, indexedBytes)))
	}
	for i, e := range s.entries {
		if _, rest := e.tool.split(); query == "" || e == s.spelled[query] || query == e.written || query == rest {
			scores[i] += 1000
		}
	}
	ranked := bestFirst(scores)
	if limit > 0 && len(ranked) > limit {
		ranked = ranked[:limit]
	}
	return lists.Map(ranked, func(i int) Tool { return s.entries[i].tool })
}

func highest(scores map[int]float64) (most float64) {
	for _, score := range scores {
		most = max(most, score)
	}
	return most
}
