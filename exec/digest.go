package exec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// canonical gives JSON with sorted keys and one spelling of each string. Numbers keep their digits.
// Stored bindings depend on its exact bytes.
func canonical(data json.RawMessage) []byte {
	var sorted []byte
	jsontree.Borrow(data, func(tree *jsontree.Value) {
		if tree != nil {
			sorted = tree.Canonical()
		}
	})
	if sorted == nil {
		return data
	}
	// Decoding makes every unpaired surrogate U+FFFD, so those that differ need their own text.
	if bytes.Contains(sorted, []byte("\uFFFD")) {
		var compact, escaped bytes.Buffer
		_ = json.Compact(&compact, data) // it has just been read
		json.HTMLEscape(&escaped, compact.Bytes())
		return escaped.Bytes()
	}
	return sorted
}

// sameJSON allows for what a host's own encoder may have done to an exported record.
func sameJSON(a, b json.RawMessage) bool {
	return bytes.Equal(a, b) || bytes.Equal(canonical(a), canonical(b))
}

// digest gives the first 128 bits of the SHA-256 of the labels, each followed by NUL, and the data.
func digest(data []byte, labels ...string) string {
	var room [512]byte
	text := room[:0]
	for _, label := range labels {
		text = append(append(text, label...), 0)
	}
	sum := sha256.Sum256(append(text, data...))
	return string(hex.AppendEncode(room[:0], sum[:16]))
}

// hashOf is the same for calls with the same tool and arguments.
func hashOf(name string, args json.RawMessage) string { return digest(canonical(args), name) }
