package suggest

import "testing"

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
	names := []string{"createdAt", "id", "category", "state", "line1", "closed", "address", "cc"}
	for name, want := range map[string]string{
		"created_at": "createdAt", "ids": "id", "categories": "category", "addrss": "address", "staet": "state",
		"updatedAt": "", "stage": "", "line2": "", "close": "", "bcc": "", "id": "", "_": "",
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
