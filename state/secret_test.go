package state_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/callplan/callplan/state"
)

func TestARowDoesNotQuoteASecretArgument(t *testing.T) {
	for name, pointer := range map[string]string{"token": "/token", "auth/token": "/auth~1token"} {
		row := state.Foreseen{
			Args: json.RawMessage(`{"` + name + `": null}`), Secret: []string{name},
			Unknown: []string{pointer}, From: []string{`"sesame-‹…›", where ‹…› is from a later answer`},
		}
		if from := row.Redacted().From[0]; strings.Contains(from, "sesame") {
			t.Errorf("%s is shown as %s", name, from)
		}
	}
}
