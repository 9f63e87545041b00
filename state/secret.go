package state

import (
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/secret"
)

// Redacted gives the call as it may be shown, with "[secret]" for each of its secret arguments.
func (c *Call) Redacted() Call {
	shown := *c
	if len(c.Secret) == 0 {
		return shown
	}
	shown.Args, shown.Proposed = secret.Hide(c.Args, c.Secret), secret.Hide(c.Proposed, c.Secret)
	both := secret.Join(c.Args, c.Proposed)
	shown.Reason, shown.Value = secret.Scrub(c.Reason, both, c.Secret), secret.ScrubJSON(c.Value, both, c.Secret)
	shown.Texts, shown.Whole, shown.Before, shown.After = nil, nil, nil, nil // an answer may repeat one
	if len(c.Value) > 0 && slices.Contains(c.Secret, secret.Answer) {
		shown.Value = []byte(`"` + secret.Mask + `"`)
	}
	if c.Permit != nil { // a hook may have quoted one
		shown.Permit = new(*c.Permit)
		shown.Permit.Reason = secret.Scrub(c.Permit.Reason, both, c.Secret)
	}
	if c.Answer != nil {
		shown.Answer = new(*c.Answer)
		shown.Answer.Args = secret.Hide(c.Answer.Args, c.Secret)
	}
	return shown
}

// Redacted gives the row as it may be shown, with "[secret]" for each of its secret arguments.
func (f *Foreseen) Redacted() Foreseen {
	shown := *f
	if len(f.Secret) == 0 {
		return shown
	}
	shown.Args, shown.From = secret.Hide(f.Args, f.Secret), slices.Clone(f.From)
	shown.Purpose = secret.Scrub(f.Purpose, f.Args, f.Secret)
	for i := range min(len(f.Unknown), len(f.From)) { // From quotes what is known of the value
		argument := jsontree.PointerKeys(f.Unknown[i] + "/")[0]
		if slices.ContainsFunc(f.Secret, func(path string) bool { return strings.HasPrefix(path+".", argument+".") }) {
			shown.From[i] = "a value that is not known yet, in a secret argument"
		}
	}
	return shown
}
