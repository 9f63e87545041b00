package suggest

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"issues", "add_note", "call", "id", "if"}
	for name, want := range map[string]string{
		"isues": "issues", "addNote": "add_note", "clal": "call", "ix": "id", "x": "", "weather": "",
	} {
		if got := Nearest(name, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestSlip(t *testing.T) {
	names := []string{"createdAt", "id", "category", "state", "line1", "closed", "address", "cc", "issue_iid"}
	for name, want := range map[string]string{
		"created_at": "createdAt", "ids": "id", "categories": "category", "addrss": "address", "staet": "state",
		"updatedAt": "", "stage": "", "line2": "", "close": "", "bcc": "", "issue_id": "", "id": "", "_": "",
	} {
		if got := Slip(name, names); got != want {
			t.Errorf("Slip(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAFieldIsOfferedOnlyForTheSameThing(t *testing.T) {
	for field, want := range map[string]bool{"issue_id": true, "issueId": true, "next_id": false, "_id": true, "org_id": false, "valid": false} {
		if got := Qualifies(field, "id", "found", "code.get_issue"); got != want {
			t.Errorf("Qualifies(%q) = %v", field, got)
		}
	}
	for field, want := range map[string]bool{"data": true, ".fields": true, "issue": true, "user": false} {
		if got := Wraps(field, "id", []string{field, "ok"}, "issues"); got != want {
			t.Errorf("Wraps(%q) = %v", field, got)
		}
	}
}

func TestSameValue(t *testing.T) {
	values := []string{"in_progress", "USD", "+1", "m", "UTC+1", "created", "xlarge", "Mb", "MB", "gpt-4"}
	for text, want := range map[string]string{
		"In Progress": "in_progress", "inProgress": "in_progress", "usd": "USD", "GPT-4": "gpt-4",
		"-1": "", "ms": "", "M": "", "UTC-1": "", "-created": "", "xxlarge": "", "mb": "", "USD": "",
	} {
		if got := SameValue(text, values); got != want {
			t.Errorf("SameValue(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHintOffersOnlyAnotherSpelling(t *testing.T) {
	for name, want := range map[string]string{"dirName": `did you mean "dirname"?`, "jion": `did you mean "join"?`, "unparse": "none", "": "none"} {
		if got := Hint(name, []string{"dirname", "join", "parse"}, "none"); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestOtherForm(t *testing.T) {
	kinds := map[string]Kind{"closed_at": Text, "merged": Flag, "price_in_cents": Number, "ttl": Number, "comments": List, "start_date": Text,
		"owner_id": Number, "error_count": Number, "size_kb": Number, "size_mb": Number,
		"weight_oz": Number, "run_duration_ms": Number, "signedDateTime": Text, "tracking_code": Text, "share_url": Text, "dateTime": Text}
	for key, want := range map[string]string{
		"closed": "closed_at", "isClosed": "closed_at", "closedDate": "closed_at", "price": "price_in_cents", "ttl_ms": "ttl", "num_comments": "comments", "owner": "owner_id",
		"weight": "weight_oz", "duration": "run_duration_ms", "signedAt": "signedDateTime", "signedDate": "signedDateTime", "tracking_number": "tracking_code", "shareLink": "share_url",
		"tracking": "", "tracking_url": "", "ration": "", "date": "",
		"merged_at": "", "start_time": "", "owner_name": "", "closed_count": "", "errors": "", "size": "", "at": "",
	} {
		guess := OtherForm(key, slices.Sorted(maps.Keys(kinds)), func(field string) Kind { return kinds[field] })
		if got := strings.Join(slices.Concat(guess.Paths...), " "); got != want || want != "" && guess.Note == "" {
			t.Errorf("OtherForm(%q) = %+v, want %q", key, guess, want)
		}
	}
}

func TestNextPage(t *testing.T) {
	fields := []PagingField{{[]string{"total"}, Total}, {[]string{"cursor"}, Cursor}, {[]string{"meta", "next_cursor"}, Cursor}, {[]string{"page_count"}, PageCount}}
	for key, want := range map[string]string{
		"nextPageToken": "did you mean `meta.next_cursor`?", "totalPages": "did you mean `page_count`?", "has_more": "it has `meta.next_cursor`. There", "total_count": "did you mean `total`?",
	} {
		if got := NextPage(PagingOf(key), fields, nil, func([]string) bool { return false }).Text(func(path []string) string { return strings.Join(path, ".") }); !strings.HasPrefix(got, want) {
			t.Errorf("NextPage(%q) = %q, want %q", key, got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	kinds := map[string]Kind{"ok": Flag, "draft": Flag, "userErrors": List, "UnprocessedItems": Object, "error": Object, "state": Text, "job": Object}
	for fields, want := range map[string]string{
		"state userErrors ok": "test its `ok` or `userErrors.length`", "UnprocessedItems error": "`Object.keys(….UnprocessedItems).length` or `error`",
		"draft state": "test its `state` for a value", "job": "`job.status` for a value", "draft": "a call that fails throws",
	} {
		got := HowItWent(Verdicts(strings.Fields(fields), "a.put", func(field string) Kind { return kinds[field] }, func(string) []string { return []string{"status"} }))
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestIsSameWord(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"IN_PROGRESS", "in progress"}: true, {"AUTHORISED", "AUTHORIZED"}: true, {"Failure", "failed"}: true, {"succeeded", "success"}: true,
		{"shipping", "shipped"}: false, {"failed", "passed"}: false, {"unpaid", "paid"}: false,
	} {
		if IsSameWord(pair[0], pair[1]) != want || IsSameWord(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestTheQuickTestForPagingMissesNoFlagOrPart(t *testing.T) {
	for _, name := range slices.Concat(pagingFields[MoreFlag], pagingFields[LastFlag], pagingFields[PageCount], pagingParts, []string{"NextToken", "is_last", "endCursor"}) {
		if !StartsAsPaging(name) {
			t.Errorf("StartsAsPaging(%q) is false", name)
		}
	}
}
