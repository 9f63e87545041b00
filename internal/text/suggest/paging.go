package suggest

import (
	"slices"
	"strings"
)

// A tool tells of further pages by a cursor, a flag or a total. A script that reads a name which the tool
// does not use finds undefined, and takes the first page for all, or asks for it again.

// A Paging is the way in which a field tells of further pages, or an argument asks for one. Among fields, a lower one is the better to go by.
type Paging int

// The ways. NotPaging is for any other name, and those after Total are of arguments only.
const (
	NotPaging Paging = iota
	Cursor
	MoreFlag
	LastFlag
	PageCount
	Total
	LastID
	Offset
	PageNumber
)

var (
	// An answer may give one of ownCursors back as it was sent.
	ownCursors   = []string{"cursor", "pagetoken", "continuationtoken", "marker"}
	pagingFields = map[Paging][]string{
		Cursor:    append([]string{"next", "after", "startingafter", "endcursor", "scrollid", "lastevaluatedkey", "nextstartat", "continue"}, ownCursors...),
		MoreFlag:  {"hasmore", "hasnext", "hasnextpage", "more", "hasmorepages", "hasmoreresults", "moreavailable", "istruncated"},
		LastFlag:  {"islast", "islastpage"},
		PageCount: {"totalpages", "pagecount", "numpages", "lastpage"},
		Total:     slices.DeleteFunc(slices.Clone(totals), func(name string) bool { return name == "count" }), // That may be the size of the page.
	}
	pagingArguments = map[Paging][]string{
		Cursor:     append([]string{"after", "startcursor", "nextcursor", "pagecursor", "nextpagetoken", "nexttoken", "continue"}, ownCursors...),
		LastID:     {"startingafter", "startafter", "sinceid", "afterid"},
		Offset:     {"offset", "startat", "skip", "startindex"},
		PageNumber: {"page", "pagenumber"},
	}
	// Any other cursor has one of the words of forward, and ends in one of cursorEnds.
	forward     = []string{"next", "after", "continuation"}
	linkEnds    = []string{"link", "url", "uri"}
	cursorEnds  = append([]string{"cursor", "token", "page", "offset", "marker"}, linkEnds...)
	pagingParts = []string{"meta", "metadata", "responsemetadata", "pagination", "paging", "pageinfo", "links", "page", "pages", "cursors", "next", "nextpage", "resultinfo", "paginationinfo", "paginationmeta"}
)

// wayOf gives the way that a folded name has.
func wayOf(name string, ways map[Paging][]string) Paging {
	for way := Cursor; way <= PageNumber; way++ {
		if slices.Contains(ways[way], name) {
			return way
		}
	}
	return NotPaging
}

// PagingOf gives the way in which a field of that name tells of further pages.
func PagingOf(field string) Paging {
	folded := Fold(field)
	if way := wayOf(folded, pagingFields); way != NotPaging || len(field) > longest {
		return way
	}
	mayBe := slices.ContainsFunc(forward, func(word string) bool { return strings.Contains(folded, word) }) // which is far quicker than its words
	if mayBe && hasWord(field, forward) && slices.Contains(cursorEnds, lastWord(field)) && !hasWord(field, []string{"sync"}) {
		return Cursor
	}
	return NotPaging
}

// PagingOfArgument gives the way in which an argument of that name asks for a page.
func PagingOfArgument(name string) Paging { return wayOf(Fold(name), pagingArguments) }

// PicksPart reports whether an argument of that name says which part of a list is wanted: a page, a number of items, or the first in some order.
func PicksPart(name string) bool {
	return PagingOfArgument(name) != NotPaging || slices.Contains([]string{"pagesize", "maxresults", "perpage", "rows", "topk", "order", "orderby"}, Fold(name)) ||
		hasWord(name, []string{"limit", "page", "max", "top", "first", "last", "count", "size", "n", "k", "num", "take", "cursor", "token", "sort"})
}

// StartsAsPaging is a quick test that a field of an answer passes if it may be, hold or bear out one that [IsSurelyPaging].
func StartsAsPaging(field string) bool {
	const starts = "nex has mor ist isl is_ las pag per met res lin cur con end num off sta ski max inc tot "
	if len(field) < len("next") || field == "total" || field == "status" || field == "state" || field == "currency" || field == "content" {
		return false
	}
	return strings.Contains(starts, strings.ToLower(field[:3])+" ")
}

// IsSurelyPaging reports whether one of the [PagingFields] of an answer with these fields can mean nothing else. A total may be
// an amount, and a record's next may be the next record.
func IsSurelyPaging(f PagingField, fields []string) bool {
	switch name := Fold(f.Name()); f.Way {
	case Cursor:
		return slices.Contains([]string{"cursor", "token", "link"}, lastWord(f.Name())) && name != "cursor" || len(f.Path) > 1 && !IsRecord(fields) ||
			strings.HasPrefix(name, "next") && !IsRecord(fields) && slices.ContainsFunc(fields, func(field string) bool { return IsAnyList(field) || IsTotal(field) })
	case PageCount: // A document has pages too.
		return strings.Contains(Fold(f.Path[0]), "pagi") || name == "totalpages" && len(f.Path) > 1 || slices.ContainsFunc(fields, counts)
	case Total:
		return len(f.Path) > 1 || name == "totalresults" || slices.ContainsFunc(fields, func(field string) bool {
			return counts(field) || slices.Contains([]string{"perpage", "pagesize", "maxresults", "incompleteresults"}, Fold(field))
		})
	}
	return true
}

// A PagingField is a field of an answer that tells of further pages, and the way in which it does.
type PagingField struct {
	Path []string
	Way  Paging
}

// Name gives the last name on its path.
func (f PagingField) Name() string { return f.Path[len(f.Path)-1] }

// A Page tells what an answer holds at the end of a path, which is empty for the answer itself.
type Page interface {
	FieldsAt(path []string) []string
	KindAt(path []string) Kind
	// HasToken tells an offset that is a cursor.
	HasToken(path []string) bool
}

// PagingFields lists those of a page and of its parts such as pagination.
func PagingFields(page Page) (found []PagingField) {
	const mostDepth = 3
	var visit func(path []string)
	visit = func(path []string) {
		for _, field := range page.FieldsAt(path) {
			further := append(slices.Clip(path), field)
			// A connection, as GraphQL has it, may go by any name.
			isPart := slices.Contains(pagingParts, Fold(field)) || len(path) == 0 && slices.Contains(page.FieldsAt(further), "pageInfo")
			switch way := wayAt(page, further); {
			case way != NotPaging && len(page.FieldsAt(further)) == 0:
				found = append(found, PagingField{further, way})
			case isPart && len(further) < mostDepth:
				visit(further)
			}
		}
	}
	visit(nil)
	return found
}

// wayAt is [PagingOf] for a field whose value is known too, since last_page may be a count or a flag.
func wayAt(page Page, path []string) Paging {
	name := path[len(path)-1]
	switch way, folded := PagingOf(name), Fold(name); {
	case folded == "offset" && page.HasToken(path):
		return Cursor
	case (folded == "last" || folded == "lastpage") && page.KindAt(path) == Flag:
		return LastFlag
	case way == Cursor && page.KindAt(path) == Flag && (lastWord(name) == "page" || !slices.Contains(cursorEnds, lastWord(name))): // A cursor may be false at the end.
		return MoreFlag
	default:
		return way
	}
}

// IsOwnCursor reports whether a field of that name may give back the cursor that was sent, and not that of the next page.
func IsOwnCursor(field string) bool { return slices.Contains(ownCursors, Fold(field)) }

// NextPage picks among an answer's [PagingFields] the one to go by, for a script that wanted one of some way. It
// gives no paths if there are none. arguments lists the tool's, if they are known. holdsURL tells a field that has a URL under another name.
func NextPage(wanted Paging, fields []PagingField, arguments []string, holdsURL func(path []string) bool) Guess {
	if len(fields) == 0 {
		return Guess{}
	}
	isLink := func(f PagingField) bool {
		return slices.Contains(linkEnds, lastWord(f.Name())) || slices.ContainsFunc(f.Path, func(name string) bool { return Fold(name) == "links" }) || holdsURL(f.Path)
	}
	rank := func(f PagingField) (n int) {
		if f.Way != wanted {
			n = 3 * int(f.Way)
		}
		if isLink(f) {
			return n + 2
		}
		if IsOwnCursor(f.Name()) {
			n++
		}
		return n
	}
	best := slices.MinFunc(fields, func(a, b PagingField) int { return rank(a) - rank(b) })
	paths := [][]string{best.Path}
	flag := slices.IndexFunc(fields, func(f PagingField) bool { return f.Way == MoreFlag })
	switch {
	case wanted == Cursor && isLink(best) && slices.ContainsFunc(arguments, counts) && !slices.ContainsFunc(arguments, takesCursor):
		return Guess{Paths: paths, Doubtful: true, Note: "The tool does not take that, but it is set while there are more pages; " + AskForNext(arguments)}
	case wanted == Cursor && isLink(best):
		return Guess{Paths: paths, Doubtful: true, Note: "That is a URL, which is set while there are more pages; pass the tool the part of it that it takes"}
	case wanted == Cursor && best.Way == Cursor && flag >= 0: // Such a cursor may be set on the last page too.
		return Guess{Paths: paths, Note: "Go on only while its `" + strings.Join(fields[flag].Path, ".") + "` is true"}
	case best.Way == wanted:
		return Guess{Paths: paths}
	}
	note := map[Paging]string{
		Cursor:    "There are more pages for as long as that is set",
		MoreFlag:  "There are more pages for as long as that is true",
		LastFlag:  "There are more pages until that is true",
		PageCount: "Go on until you have that many pages",
		Total:     "Go on until you have that many, or a page is empty",
	}[best.Way]
	if best.Way != Cursor && (wanted == Cursor || wanted == NotPaging) {
		note += ". Unless another of its fields is a cursor, " + AskForNext(arguments)
	}
	return Guess{Paths: paths, Doubtful: true, Note: note}
}

func counts(argument string) bool { return PagingOfArgument(argument) >= Offset }

func takesCursor(argument string) bool { return PagingOfArgument(argument) == Cursor }

// AskForNext says how to ask a tool with these arguments for its next page.
func AskForNext(arguments []string) string {
	var ways []string
	for _, name := range arguments {
		if how := map[Paging]string{
			Cursor: "pass the cursor as `%`", LastID: "pass the last item's id as `%`", Offset: "pass the number of items so far as `%`", PageNumber: "count `%` up",
		}[PagingOfArgument(name)]; how != "" {
			ways = append(ways, strings.Replace(how, "%", name, 1))
		}
	}
	if ways == nil {
		return "see its arguments for how to ask for the next page, or each call gives the first again"
	}
	return strings.Join(ways, ", or ")
}
