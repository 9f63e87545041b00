package approve

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
)

func fingerprint(name string, data []byte) string {
	sum := sha256.Sum256(append(append(append(make([]byte, 0, 128), name...), 0), data...))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

// identity is the same for calls with the same tool and arguments, whatever their key order and
// white space. Every write needs one, so it hashes the JSON in one pass instead of decoding it. The
// hash is weak, which is safe: a collision can only make a pattern ask sooner.
func identity(name string, args json.RawMessage) string {
	// A level is an open object or list: its finished members, and the one that is being read.
	type level struct {
		members, member uint64
		unordered       bool
	}
	stack := make([]level, 1, 8)
	quoted, escaped := false, false
	for _, c := range args {
		top := &stack[len(stack)-1]
		switch {
		case quoted || c == '"':
			top.member = mix(top.member, uint64(c))
			quoted, escaped = quoted != (c == '"' && !escaped), c == '\\' && !escaped
		case c == '{' || c == '[':
			stack = append(stack, level{unordered: c == '{'})
		case c == ',' && top.unordered:
			top.members, top.member = top.members+top.member, 0
		case (c == '}' || c == ']') && len(stack) > 1:
			stack = stack[:len(stack)-1]
			parent := &stack[len(stack)-1]
			parent.member = mix(mix(parent.member, top.members+top.member), uint64(c))
		case c > ' ':
			top.member = mix(top.member, uint64(c))
		}
	}
	return fingerprint(name, binary.BigEndian.AppendUint64(make([]byte, 0, 8), stack[0].member))
}

// mix adds a value to a hash. The factor is 2^64 over the golden ratio.
func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}
