package suggest

import "slices"

// A tool tells of further pages by a cursor, a flag or a total. A script that reads a name which the tool
// does not use finds undefined, and takes the first page for all.

var (
	cursors = []string{"next", "cursor", "nextcursor", "endcursor", "nextpage", "nextpagetoken", "nexttoken", "pagetoken", "nextpagecursor",
		"continuationtoken", "nextcontinuationtoken", "nextmarker", "nextoffset", "nextlink", "odatanextlink", "nexturl", "nextpageurl", "scrollid"}
	moreFlags = []string{"hasmore", "hasnext", "hasnextpage", "more", "hasmorepages", "hasmoreresults", "moreavailable", "istruncated"}
	lastFlags = []string{"islast", "islastpage", "lastpage"}
	pageSums  = []string{"totalpages", "pagecount", "numpages"}
)

// A Paging is the way in which a field tells of further pages. A lower one is the better to go by.
type Paging int

// The ways. NotPaging is for any other field.
const (
	NotPaging Paging = iota
	Cursor
	MoreFlag
	LastFlag
	PageCount
	Total
)

// PagingOf gives the way in which a field of that name tells of further pages.
func PagingOf(field string) Paging {
	folded := Fold(field)
	for i, names := range [...][]string{cursors, moreFlags, lastFlags, pageSums} {
		if slices.Contains(names, folded) {
			return Paging(i + 1)
		}
	}
	if IsTotal(field) && folded != "count" { // That may be the size of the page.
		return Total
	}
	return NotPaging
}

// PagingFields lists the paths to the fields that tell of further pages, in an object or in a part of it such as pagination.
// inner lists the fields inside one.
func PagingFields(fields []string, inner func(field string) []string) (paths [][]string) {
	for _, field := range fields {
		names := inner(field)
		if PagingOf(field) != NotPaging && names == nil {
			paths = append(paths, []string{field})
		}
		for _, name := range names {
			if PagingOf(name) != NotPaging && (IsWrapper(field) || slices.Contains([]string{"links", "page", "pages", "cursors"}, Fold(field))) {
				paths = append(paths, []string{field, name})
			}
		}
	}
	return paths
}

// NextPage picks among an answer's [PagingFields] the one to read in place of key, which it lacks.
func NextPage(key string, paths [][]string) Guess {
	wanted := PagingOf(key)
	if wanted == NotPaging || wanted == Total || len(paths) == 0 {
		return Guess{}
	}
	way := func(path []string) Paging { return PagingOf(path[len(path)-1]) }
	rank := func(path []string) (n int) {
		if way(path) != wanted {
			n = 2 * int(way(path))
		}
		if name := Fold(path[len(path)-1]); name == "cursor" || name == "pagetoken" { // It may be this page's own.
			n++
		}
		return n
	}
	best := slices.MinFunc(paths, func(a, b []string) int { return rank(a) - rank(b) })
	if way(best) == wanted {
		return Guess{Paths: [][]string{best}}
	}
	return Guess{Paths: [][]string{best}, Doubtful: true, Note: map[Paging]string{
		Cursor:    "There are more pages for as long as that is set",
		MoreFlag:  "There are more pages for as long as that is true",
		LastFlag:  "There are more pages until that says that this is the last",
		PageCount: "Go on until you have that many pages",
		Total:     "Go on until you have that many, or a page is empty",
	}[way(best)]}
}
