package tool

import (
	"encoding/json"
	"strings"
)

// A Mismatch is one way in which arguments miss a tool's input schema.
type Mismatch struct {
	// Path leads to the value at fault, as in "to[0].name". It is empty for the arguments as a whole.
	Path string
	// Missing reports that a required argument is absent, rather than wrong.
	Missing bool
	// Message is a whole sentence that names the path.
	Message string
	// Hint says what the tool takes instead.
	Hint string
}

// Mismatches is the error for arguments that miss a schema. It holds at most twenty.
type Mismatches []Mismatch

// Error lists every mismatch.
func (ms Mismatches) Error() string {
	messages := make([]string, len(ms))
	for i, m := range ms {
		messages[i] = m.Message
	}
	return strings.Join(messages, "; ")
}

// Check validates a call's arguments against the tool's input schema. The error is [Mismatches].
// The same input always gives the same result, in bounded time. A rule that cannot be checked so is
// left to the tool, and an unknown tool has no rules.
func (s *Set) Check(name string, args json.RawMessage) error {
	if found := s.CheckTemplate(name, args, nil); len(found) > 0 {
		return found
	}
	return nil
}

// CheckTemplate is [Set.Check] for arguments of which some parts are known only at run time. It
// passes each string value in args to literal, which gives the text that the string stands for, or
// false if it stands for a value that is not known yet. It reports only what no such values can mend,
// short of making an argument vanish that the tool does not take.
func (s *Set) CheckTemplate(name string, args json.RawMessage, literal func(string) (string, bool)) Mismatches {
	e, _ := s.find(name)
	if e == nil {
		return nil
	}
	return e.checker().check(args, literal)
}
