package tool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/phrase"
	"github.com/callplan/callplan/internal/text/suggest"
)

// nearest gives the tool that an unknown name most likely meant, or nil if none is close. It looks
// under the nearest namespace first, and then under all.
func (s *Set) nearest(name string) *entry {
	root, member, dotted := strings.Cut(name, ".")
	if !dotted {
		root, member = "", name
	}
	root = suggest.Nearest(root, slices.Collect(maps.Keys(s.namespace)))
	near, far, whole := map[string]*entry{}, map[string]*entry{}, map[string]*entry{}
	for _, e := range slices.Backward(s.entries) {
		if prefix, rest := e.tool.split(); !e.tool.isWildcard() {
			far[rest], whole[e.tool.Name] = e, e
			if prefix == root {
				near[rest] = e
			}
		}
	}
	found := cmp.Or(near[closest(member, slices.Sorted(maps.Keys(near)))], far[closest(member, slices.Sorted(maps.Keys(far)))])
	if found == nil && !dotted {
		return whole[suggest.Nearest(name, slices.Collect(maps.Keys(whole)))]
	}
	return found
}

// Hint says what to do about an unknown tool name: which server is down, which tool was likely
// meant, or what is on offer. It is never empty.
func (s *Set) Hint(name string) string {
	for _, server := range slices.Sorted(maps.Keys(s.Outages())) {
		if strings.HasPrefix(name+".", server+".") || strings.HasPrefix(name+".", s.namespace[server]+".") {
			return fmt.Sprintf("the server %s is unavailable: %s", jsontree.Literal(server), s.outages[server])
		}
	}
	if s.Len() == 0 {
		return "no tools are mounted"
	}
	root, _, _ := strings.Cut(name, ".")
	var siblings []string
	for _, e := range s.entries {
		if prefix, _ := e.tool.split(); prefix == root || s.namespace[prefix] == root {
			siblings = append(siblings, e.written)
		}
	}
	switch nearest := s.nearest(name); {
	case nearest != nil && len(siblings) > 0 && !slices.Contains(siblings, nearest.written):
		return root + " has " + phrase.Few(siblings, mostListed) + "; " + s.offer(name, nearest)
	case nearest != nil:
		return s.offer(name, nearest)
	case len(siblings) > 0:
		return root + " has " + phrase.Few(siblings, mostListed)
	}
	return "tools are under " + phrase.Few(slices.Sorted(maps.Keys(s.globals)), mostListed)
}

// offer words the hint for the tool that is nearest to a name. One of another server may act on other data.
func (s *Set) offer(name string, nearest *entry) string {
	server, rest := nearest.tool.split()
	root, member, dotted := strings.Cut(name, ".")
	switch {
	case suggest.IsRespelling(name, nearest.tool.Name), !dotted && suggest.IsRespelling(name, rest):
	case dotted && suggest.IsRespelling(member, rest) && (suggest.IsRespelling(root, server) || root == s.namespace[server]):
	default:
		return suggest.Similar(nearest.written)
	}
	return "did you mean " + nearest.written + "?"
}

const mostListed = 8

// closest gives the candidate that a name most likely meant, or "". Failing a misspelling, it
// takes one with the same words in another order, or with one word more or less.
func closest(name string, candidates []string) string {
	if nearest := suggest.Nearest(name, candidates); nearest != "" {
		return nearest
	}
	best, wanted := "", suggest.Words(clip.Text(name, 200))
	for _, candidate := range candidates {
		short, long := wanted, suggest.Words(candidate)
		if len(short) > len(long) {
			short, long = long, short
		}
		lacks := func(word string) bool { return !slices.Contains(long, word) }
		if len(short) == 0 || len(long) > len(short)+1 || slices.ContainsFunc(short, lacks) {
			continue
		}
		if len(long) == len(short) {
			return candidate
		}
		best = cmp.Or(best, candidate)
	}
	return best
}
