package runid

import (
	"strings"
	"testing"
)

func TestDerivedIDsAreRecognised(t *testing.T) {
	job, undo := Job("r", "0123abcdef"), Undo("r", 12)
	if job != "r-job-0123abcd" || undo != "r-undo-12" {
		t.Errorf("the ids %q and %q are not those that stores hold", job, undo)
	}
	for i, id := range []string{job, undo} {
		if !IsDerived(id) || !strings.HasPrefix(id, Prefixes("r")[i]) {
			t.Errorf("%q is not recognised", id)
		}
	}
	if IsDerived("my-job-1") || IsDerived("r-undo-") {
		t.Error("an id was taken for another kind")
	}
}
