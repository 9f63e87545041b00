package exec

import (
	"encoding/json"
	"fmt"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// mostNesting keeps a value well inside what encoding/json reads back as part of a record.
const mostNesting = 5000

// checkValue accepts JSON, and nothing at all, which stands for undefined.
func checkValue(what string, value json.RawMessage) error {
	if len(value) > 0 && !validJSON(value) {
		return errNotJSON(what)
	}
	return nil
}

func errNotJSON(what string) error {
	return fmt.Errorf("%s is not JSON, or is nested more than %d deep", what, mostNesting)
}

func validJSON(data []byte) bool { return jsontree.Valid(data, mostNesting) }

// tooDeep is for the JSON that the machine writes, which can have no other fault.
func tooDeep(data []byte) bool { return len(data) > 2*mostNesting && !validJSON(data) }
