package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callplan/callplan/approve"
	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/observed"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// The most bytes of each exposure, when it is chosen by size.
const (
	mostCardBytes   = 8000
	mostNameBytes   = 4000
	mostServerBytes = 120
)

const (
	searchResults        = 12
	mostInstructionBytes = 8000
)

// Catalog gives what a model is told of the tools before it searches. The exposure is "cards",
// "names" or "search", or empty for the first of those whose text stays short.
func Catalog(r *registry.Registry, exposure string) string {
	tools := r.Offered()
	if len(tools) == 0 {
		return "No tools are mounted."
	}
	listing := func(as string, most int, separator string, entry func(*tool.Tool) string) (string, bool) {
		var entries []string
		for i := 0; i < len(tools) && (exposure == as || exposure == "" && most >= 0); i++ {
			entries = append(entries, entry(&tools[i]))
			most -= len(entries[i]) + len(separator)
		}
		return strings.Join(entries, separator), exposure == as || exposure == "" && most >= 0
	}
	if _, ok := listing("cards", mostCardBytes, "\n\n", func(t *tool.Tool) string { return card(r, t, nil, 0) }); ok {
		// What was learned has room of its own, so that it never changes the exposure.
		exposure = "cards"
		seen := r.Shapes.Shapes(tools)
		room := min(max(mostCardBytes/2/max(len(seen), 1), 120), DescribedShapeBytes/4)
		cards, _ := listing("cards", 0, "\n\n", func(t *tool.Tool) string { return card(r, t, seen[t.Name], room) })
		return "The tools, each under `tools.`:\n\n" + cards
	}
	if names, ok := listing("names", mostNameBytes, ", ", func(t *tool.Tool) string { return r.Tools.ScriptName(t.Name) }); ok {
		return "The tools, each under `tools.`; use describe before you call one:\n" + names
	}
	return fmt.Sprintf("Find the %d tools with search, and use describe before you call one.", len(tools))
}

// overview names the servers, those that are down or still starting included.
func overview(r *registry.Registry) string {
	var sentences string
	if servers := serversOf(r.Offered()); servers != "" {
		sentences = servers + "."
	}
	if down := slices.Sorted(maps.Keys(r.Tools.Outages())); len(down) > 0 {
		sentences += " Not up, when this was written: " + listWithin(down, mostServerBytes/2) + "."
	}
	return sentences
}

func serversOf(tools []tool.Tool) string {
	var servers []string
	for _, t := range tools {
		if t.Server != "" {
			servers = append(servers, t.Server)
		}
	}
	slices.Sort(servers)
	if len(servers) == 0 {
		return ""
	}
	return " Servers: " + listWithin(slices.Compact(servers), mostServerBytes)
}

// DescribedShapeBytes bounds a learned shape in the answer of describe.
const DescribedShapeBytes = 2400

// Signature gives a tool's card. seen, if it is not nil, is the shape of its answers, and may take so many bytes.
func Signature(r *registry.Registry, name string, seen *observed.Shape, most int) string {
	const undeclared = "Promise<unknown>"
	text := r.Tools.Card(name)
	if at := strings.LastIndex(text, undeclared); at >= 0 && seen != nil {
		return text[:at] + "Promise<" + seen.Text(most) + " /* as seen so far, not declared */>" + text[at+len(undeclared):]
	} else if seen != nil {
		return text + " /* as seen so far, not declared: " + seen.Text(most) + " */"
	}
	return text
}

// card tells a model how to call a tool, and whether it will ask.
func card(r *registry.Registry, t *tool.Tool, seen *observed.Shape, most int) string {
	text := Signature(r, t.Name, seen, most)
	if codes := r.MayAsk(t); len(codes) > 0 {
		when := strings.NewReplacer(approve.CodeTaint, "after untrusted content", approve.CodePattern, "after many writes")
		return text + " // may ask the user " + when.Replace(strings.Join(codes, " or "))
	}
	return text + " // " + map[approve.Verdict]string{
		approve.Allow:   "runs without asking",
		approve.Ask:     "asks the user first",
		approve.Deny:    "denied by the policy",
		approve.Depends: "may ask the user or be denied, depending on its arguments",
	}[r.Forecast(t)]
}

// A Ranker is the host's own order for a search. See callplan.Config.Rank.
type Ranker = func(ctx context.Context, query string, tools []tool.Tool, matches int) ([]string, error)

// find gives the tools on offer that match a query, best first. rank may be nil.
func find(ctx context.Context, r *registry.Registry, rank Ranker, query string) []tool.Tool {
	offered := map[string]bool{}
	for _, t := range r.Offered() {
		offered[t.Name] = true
	}
	found := slices.DeleteFunc(r.Tools.Search(query, 0), func(t tool.Tool) bool { return !offered[t.Name] })
	if rank == nil {
		return found
	}
	matched := map[string]bool{}
	for _, t := range found {
		matched[t.Name] = true
	}
	others := lists.Filter(r.Offered(), func(t tool.Tool) bool { return !matched[t.Name] })
	names, err := rank(ctx, query, slices.Concat(found, others), len(found))
	if err != nil {
		return found
	}
	var ranked []tool.Tool
	for _, name := range names {
		if t, ok := r.Tools.Lookup(name); ok && offered[t.Name] {
			ranked, offered[t.Name] = append(ranked, *t), false
		}
	}
	return ranked
}

func summaryLine(tools *tool.Set, t tool.Tool) string {
	return strings.TrimSuffix(tools.ScriptName(t.Name)+": "+t.Summary(), ": ")
}

// Search answers a call to the tool search.
func Search(ctx context.Context, r *registry.Registry, rank Ranker, raw json.RawMessage) (string, error) {
	var args struct {
		Query string `json:"query"`
	}
	if err := DecodeArguments(raw, &args); err != nil {
		return "", err
	}
	tools, found := r.Tools, find(ctx, r, rank, args.Query)
	lines := lists.Map(found[:min(len(found), searchResults)], func(t tool.Tool) string { return summaryLine(tools, t) })
	switch {
	case len(found) == 0:
		lines = append(lines, fmt.Sprintf("None of the %d tools matches; try other words.%s", len(r.Offered()), serversOf(r.Offered())))
	case len(found) > searchResults:
		lines = append(lines, "More tools match; add words to narrow the search.")
	}
	var starting, down []string
	for _, server := range slices.Sorted(maps.Keys(tools.Outages())) {
		if tools.Outages()[server] == tool.Starting {
			starting = append(starting, server)
		} else {
			down = append(down, server)
		}
	}
	if len(starting) > 0 {
		lines = append(lines, "These servers are still starting, so search again in a moment: "+listWithin(starting, mostServerBytes)+".")
	}
	if len(down) > 0 {
		lines = append(lines, "These servers are unavailable: "+listWithin(down, mostServerBytes)+". describe says why.")
	}
	return strings.Join(lines, "\n"), nil
}

// Describe answers a call to the tool describe.
func Describe(ctx context.Context, r *registry.Registry, owner string, session *state.Session, raw json.RawMessage) (string, error) {
	var args struct {
		Names []string `json:"names"`
	}
	if err := DecodeArguments(raw, &args); err != nil {
		return "", err
	}
	const most = 100
	if len(args.Names) == 0 || len(args.Names) > most {
		return "", fmt.Errorf(`"names" must list from 1 to %d tools`, most)
	}
	known := false
	cards := make([]string, len(args.Names))
	for i, name := range args.Names {
		if t, ok := lookupWritten(r.Tools, name); ok {
			cards[i], known = card(r, t, r.Shapes.Shape(ctx, owner, t.Name), DescribedShapeBytes), true
		} else if kept, ok := describeKept(session, name); ok {
			cards[i], known = kept, true
		} else if server, ok := describeServer(r, strings.TrimPrefix(name, "tools.")); ok {
			cards[i], known = server, true
		} else {
			name = glimpse(strings.TrimPrefix(name, "tools."), 200)
			cards[i] = fmt.Sprintf("There is no tool %q; %s", name, r.Tools.Hint(name))
		}
	}
	if !known {
		return "", errors.New(strings.Join(cards, "\n"))
	}
	return strings.Join(cards, "\n\n"), nil
}

// describeServer gives what a server says of itself, and a line for each of its tools. A server that
// is down is left to the hint.
func describeServer(r *registry.Registry, name string) (string, bool) {
	name = strings.TrimSuffix(name, ".*")
	var info *tool.ServerInfo
	var lines []string
	for _, t := range r.Offered() {
		if t.Server != "" && (t.Server == name || r.Tools.Namespace(t.Server) == name) {
			info, lines = cmp.Or(info, t.ServerInfo), append(lines, summaryLine(r.Tools, t))
		}
	}
	if len(lines) == 0 {
		return "", false
	}
	text := fmt.Sprintf("The server %s has %d tools; describe one before you call it.\n", name, len(lines))
	if info = cmp.Or(info, &tool.ServerInfo{}); info.Description != "" {
		text += glimpse(info.Description, 500) + "\n"
	}
	if info.Instructions != "" {
		text += "Its own instructions:\n" + clip.Text(info.Instructions, mostInstructionBytes) + "\n"
	}
	return text + "\n" + strings.Join(lines, "\n"), true
}

// lookupWritten finds a tool by its name, or as a script writes it: tools.t["a-b"].
func lookupWritten(tools *tool.Set, name string) (*tool.Tool, bool) {
	dotted := name
	if root, rest, ok := strings.Cut(name, "["); ok {
		var member string
		if json.Unmarshal([]byte(strings.TrimSuffix(rest, "]")), &member) == nil {
			dotted = root + "." + member
		}
	}
	for _, spelling := range []string{name, dotted, strings.TrimPrefix(dotted, "tools.")} {
		if t, ok := tools.Lookup(spelling); ok {
			return t, true
		}
	}
	return nil, false
}
