package approve

import (
	"fmt"
	"strings"
)

// A pattern is one count that a call adds to.
type pattern struct {
	// key names the count in [History.Counts].
	key       string
	threshold int
	// what describes the calls that are counted.
	what string
}

// The keys of the counts. That of a repeated write ends in the call's identity.
const (
	countDestructive = "destructive"
	countOpenWorld   = "open-world"
	countRepeat      = "repeat:"
)

// patternsOf appends the patterns of a call to all.
func (g *Gate) patternsOf(f *facts, all []pattern) []pattern {
	if !f.counted {
		return all
	}
	if f.hints.Destructive && g.patterns.Destructive != Off {
		all = append(all, pattern{countDestructive, g.patterns.Destructive, "destructive calls"})
	}
	if f.hints.OpenWorld && g.patterns.OpenWorld != Off {
		all = append(all, pattern{countOpenWorld, g.patterns.OpenWorld, "writes to the outside world"})
	}
	if g.patterns.Repeat != Off && len(f.Unknown) == 0 { // calls that are not known yet are not known to be the same
		all = append(all, pattern{countRepeat + identity(f.Tool.Name, f.Args), g.patterns.Repeat, "identical writes"})
	}
	return all
}

// byPatterns asks when a count reaches its threshold. Only a yes starts the count again, so later
// calls of the kind join the question instead of overtaking it, and a no is not outlasted by trying
// again.
func (g *Gate) byPatterns(f *facts, d Decision) Decision {
	for _, p := range g.patternsOf(f, make([]pattern, 0, 3)) {
		count := f.history.Counts[p.key]
		if f.Misread != "" && strings.HasPrefix(p.key, countRepeat) {
			d = d.asking(CodePattern, "this repeats a write that gave no error, and "+f.Misread, groundPattern+p.key, groundMisread)
		} else if count.Open > 0 || count.Calls+1 >= p.threshold {
			reason := fmt.Sprintf("this session has reached %d %s", count.Earlier+count.Calls+1, p.what)
			d = d.asking(CodePattern, reason, groundPattern+p.key)
		}
	}
	return d
}

// Count adds a judged call to the history, whether it is made at once or parked. A refused call
// does not count.
func (g *Gate) Count(history *History, call Call, d Decision) {
	if d.Verdict != Allow && d.Verdict != Ask {
		return
	}
	history.Add(d.Amounts, 1)
	for _, p := range g.patternsOf(new(g.factsOf(&call, history)), make([]pattern, 0, 3)) {
		history.count(p.key)
	}
	for key := range d.patternKeys {
		history.update(key, func(c *Count) { c.Open++ })
	}
}
