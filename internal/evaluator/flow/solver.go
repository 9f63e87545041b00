package flow

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/callplan/callplan/internal/lists"
)

// budget bounds the work of one analysis. Past it, the answer is that anything may flow anywhere.
const budget = 4_000_000

// A node is a place that a value can be in: a variable, a field, the result of an expression. It
// holds each item that may be there. A nil node stays empty, as a constant's does.
type node struct {
	words []word
	// Its rules pass each item on to the nodes of copies, each source to those of taints, and each object to the reactions.
	// They go by number, which spares the garbage collector.
	copies, taints []int32
	reactions      []func(*item)
	number         int32
	queued         bool
}

// A word has a bit for each of 64 items, which so move together. Sources and objects never share one.
type word struct {
	// page tells which 64 they are. It is odd for sources.
	page int
	// held has those that are in the node, and handled those that its rules have seen.
	held, handled uint64
}

func areSources(page int) bool { return page%2 == 1 }

// A solver spreads items along rules until nothing changes.
type solver struct {
	// nodes lists them by number.
	nodes []*node
	queue []int32
	work  int
	// numbered lists the objects, and the sources, that have been given a bit.
	numbered [2][]*item

	room struct {
		nodes   lists.Slab[node]
		words   lists.Slab[word]
		numbers lists.Slab[int32]
	}
}

func (s *solver) exhausted() bool { return s.work > budget }

// giveUp makes the answer that anything may flow anywhere.
func (s *solver) giveUp() { s.work = budget + 1 }

func (s *solver) newNode() *node {
	n := s.room.nodes.One()
	n.number, s.nodes = int32(len(s.nodes)), append(s.nodes, n)
	return n
}

// items yields those whose bits are set in a word of that page.
func (s *solver) items(page int, set uint64) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		for rest := set; rest != 0 && yield(s.numbered[page%2][page/2*64+bits.TrailingZeros64(rest)]); {
			rest &= rest - 1
		}
	}
}

func (s *solver) add(n *node, t *item) {
	if t.bit == 0 {
		class := 0
		if t.isSource() {
			class = 1
		}
		count := len(s.numbered[class])
		t.page, t.bit, s.numbered[class] = count/64*2+class, 1<<(count%64), append(s.numbered[class], t)
	}
	if n != nil {
		s.merge(n, t.page, t.bit)
	}
}

// merge adds some items of one page to a node.
func (s *solver) merge(n *node, page int, set uint64) {
	i := len(n.words) - 1
	for i >= 0 && n.words[i].page != page {
		i--
	}
	switch s.work += 1 + (len(n.words)-i)/8; {
	case i < 0:
		n.words = s.room.words.Append(n.words, word{page: page, held: set})
	case set&^n.words[i].held == 0:
		return
	default:
		n.words[i].held |= set
	}
	if !n.queued {
		n.queued, s.queue = true, append(s.queue, n.number)
	}
}

func (s *solver) solve() {
	for i := 0; i < len(s.queue); i++ {
		n := s.nodes[s.queue[i]]
		n.queued = false
		for j := 0; j < len(n.words) && !s.exhausted(); j++ {
			w := &n.words[j]
			page, fresh := w.page, w.held&^w.handled
			if w.handled = w.held; fresh != 0 {
				s.handle(n, page, fresh)
			}
		}
	}
	s.queue = nil
}

// handle applies a node's rules to some of its items.
func (s *solver) handle(n *node, page int, set uint64) {
	for _, to := range n.copies {
		s.merge(s.nodes[to], page, set)
	}
	if areSources(page) {
		for _, to := range n.taints {
			s.merge(s.nodes[to], page, set)
		}
		return
	}
	for _, reaction := range n.reactions {
		s.react(reaction, page, set)
	}
}

func (s *solver) react(reaction func(*item), page int, set uint64) {
	for o := range s.items(page, set) {
		if s.work++; !s.exhausted() {
			reaction(o)
		}
	}
}

// copy makes to hold whatever the others hold.
func (s *solver) copy(to *node, from ...*node) {
	for _, n := range from {
		if n != nil {
			s.link(n, &n.copies, to, true)
		}
	}
}

// taint makes to hold the sources of the others, but not their objects.
func (s *solver) taint(to *node, from ...*node) {
	for _, n := range from {
		if n != nil {
			s.link(n, &n.taints, to, false)
		}
	}
}

// link adds to one of n's lists of nodes, and passes on what the others there have had.
func (s *solver) link(n *node, list *[]int32, to *node, withObjects bool) {
	if s.work++; to == nil || to == n || s.exhausted() || len(*list) > 0 && (*list)[len(*list)-1] == to.number {
		return
	}
	*list = s.room.numbers.Append(*list, to.number)
	s.work += len(n.words) / 8
	for _, w := range n.words {
		if w.handled != 0 && (withObjects || areSources(w.page)) {
			s.merge(to, w.page, w.handled)
		}
	}
}

// each calls reaction for every object that may be in n, now or later.
func (s *solver) each(n *node, reaction func(*item)) {
	if n == nil {
		return
	}
	n.reactions = append(n.reactions, reaction)
	s.work += 1 + len(n.words)/8
	for _, w := range n.words {
		if !areSources(w.page) {
			s.react(reaction, w.page, w.handled)
		}
	}
}

func (s *solver) holding(items ...*item) *node {
	n := s.newNode()
	for _, t := range items {
		s.add(n, t)
	}
	return n
}

func (s *solver) union(from ...*node) *node {
	if isEmpty(from) {
		return nil
	}
	n := s.newNode()
	s.copy(n, from...)
	return n
}

func (s *solver) sourcesOf(from ...*node) *node {
	if isEmpty(from) {
		return nil
	}
	n := s.newNode()
	s.taint(n, from...)
	return n
}

func isEmpty(nodes []*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return n != nil })
}
