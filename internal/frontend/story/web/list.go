package web

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/state"
)

const (
	runsPerPage = 50
	// countedPages is how far a listing counts beyond the page that it shows.
	countedPages = 19
)

// filters holds what the list can be narrowed to, by the value of its parameter "status".
var filters = map[string][]state.Status{
	"": nil, "waiting": unfinished, "running": {state.Running}, "suspended": {state.Suspended},
	"done": {state.Done}, "failed": {state.Failed}, "cancelled": {state.Cancelled},
}

var unfinished = []state.Status{state.Running, state.Suspended}

type runList struct {
	Runs []summary `json:"runs"`
	// Total counts the runs that match on all pages, and Waiting those of them that have questions.
	Total   int `json:"total"`
	Waiting int `json:"waiting"`
	Page    int `json:"page"`
	Pages   int `json:"pages"`
	// Older reports that a later page has more.
	Older bool `json:"older"`
	// Uncounted reports that there are more runs and pages than were counted.
	Uncounted bool `json:"uncounted,omitempty"`
}

type summary struct {
	Run     string       `json:"run"`
	Status  state.Status `json:"status"`
	Title   string       `json:"title"`
	Created time.Time    `json:"created"`
	// Waiting counts the open questions.
	Waiting  int      `json:"waiting"`
	Standing standing `json:"standing"`
}

// A listCache keeps what the last listing learned from records, since the browser asks every two seconds.
type listCache struct {
	mu     sync.Mutex
	text   string
	search *story.Search
	// endings holds the standing of each finished run on the page.
	endings map[string]standing
	// titles holds the name that was made up for each run on the page that has none.
	titles sync.Map
}

func (p *Page) listRuns(r *http.Request) (any, error) {
	ctx, query := r.Context(), r.URL.Query()
	statuses, valid := filters[query.Get("status")]
	if !valid {
		return nil, fmt.Errorf("%w: no run has the status %q", errBadRequest, query.Get("status"))
	}
	search, known := p.recall(query.Get("search"))
	asked, _ := strconv.Atoi(query.Get("page")) // anything else means the first
	asked = min(max(asked, 1), math.MaxInt32/runsPerPage-countedPages)
	counted := (asked + countedPages) * runsPerPage
	// Those that wait come first, however old they are.
	var waiting, others []state.Summary
	var err error
	if !slices.ContainsFunc(statuses, state.Status.Finished) {
		open := statuses
		if open == nil {
			open = unfinished
		}
		waiting, err = p.find(ctx, open, search, true, math.MaxInt)
	}
	if err == nil && query.Get("status") != "waiting" {
		others, err = p.find(ctx, statuses, search, false, counted+1)
	}
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(run state.Summary) bool { // one may have been answered meanwhile
		return slices.ContainsFunc(waiting, func(listed state.Summary) bool { return listed.Run == run.Run })
	})
	runs := slices.Concat(waiting, others)
	list := runList{Total: len(runs), Waiting: len(waiting), Uncounted: len(others) > counted}
	if list.Uncounted {
		list.Total = counted
	}
	list.Pages = max(1, (list.Total+runsPerPage-1)/runsPerPage)
	list.Page = min(asked, list.Pages)
	list.Older = list.Page < list.Pages

	endings := map[string]standing{}
	list.Runs = lists.Map(runs[(list.Page-1)*runsPerPage:min(list.Page*runsPerPage, len(runs))], func(run state.Summary) summary {
		told, final := known[run.Run]
		if !final {
			told, final = p.listedStanding(ctx, run)
		}
		if final {
			endings[run.Run] = told
		}
		return summary{Run: run.Run, Status: run.Status, Title: p.listedTitle(ctx, run), Created: run.Created, Waiting: run.Questions, Standing: told}
	})
	for run := range p.listed.titles.Range {
		if !slices.ContainsFunc(list.Runs, func(listed summary) bool { return listed.Run == run }) {
			p.listed.titles.Delete(run)
		}
	}
	p.listed.mu.Lock()
	defer p.listed.mu.Unlock()
	p.listed.endings = endings
	return list, nil
}

// find gives the newest runs that match, up to a number: either those that have questions or those that have none.
func (p *Page) find(ctx context.Context, statuses []state.Status, search *story.Search, asking bool, most int) (runs []state.Summary, _ error) {
	for run, err := range p.engine.Find(ctx, state.Query{Status: statuses}) {
		wanted := err == nil && (run.Questions > 0) == asking
		if wanted {
			wanted, err = search.Matches(ctx, run)
		}
		if err != nil && !errors.Is(err, state.ErrDamaged) && !errors.Is(err, state.ErrNewer) {
			return nil, err
		}
		if wanted {
			runs = append(runs, run)
		}
		if len(runs) == most {
			break
		}
	}
	return runs, nil
}

// listedTitle reads the record of a run that has no title, once.
func (p *Page) listedTitle(ctx context.Context, run state.Summary) string {
	if run.Intent != "" {
		return story.Line(run.Intent)
	}
	if title, known := p.listed.titles.Load(run.Run); known {
		return title.(string)
	}
	record, err := p.engine.Export(ctx, run.Run)
	if err != nil {
		return ""
	}
	title := titleOf(record)
	p.listed.titles.Store(run.Run, title)
	return title
}

// recall gives the search for a text, and the endings that are known. The map is never written again.
func (p *Page) recall(text string) (*story.Search, map[string]standing) {
	p.listed.mu.Lock()
	defer p.listed.mu.Unlock()
	if p.listed.search == nil || p.listed.text != text {
		p.listed.text, p.listed.search = text, story.NewSearch(text, p.engine.Export)
	}
	return p.listed.search, p.listed.endings
}

// listedStanding reads the record where the summary does not say enough, and reports whether the standing
// is final. A record that cannot be read is listed by its summary, and its own page says what is wrong.
func (p *Page) listedStanding(ctx context.Context, run state.Summary) (standing, bool) {
	plain := plainStanding(run.Status, run.Questions, run.Wake)
	if run.Status == state.Suspended {
		return plain, false
	}
	record, err := p.engine.Export(ctx, run.Run)
	if err != nil {
		return plain, false
	}
	result, err := exec.Report(record)
	if err != nil {
		return plain, false
	}
	if run.Undoes == "" || !result.Status.Finished() {
		return standingOf(record, result, nil), result.Status.Finished()
	}
	changes, err := p.engine.Changes(ctx, run.Undoes)
	if err != nil {
		return standing{Tone: toneNeutral, Label: "ended"}, false
	}
	return standingOf(record, result, changes), true
}
