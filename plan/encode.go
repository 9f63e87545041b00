package plan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// Encode gives the plan as JSON for people to read: one step on a line, blocks indented, and
// "<", ">" and "&" as they are. The same plan always gives the same bytes, and [Decode] reads them.
// It fails only if some Args is not JSON, or the plan nests too deep to be read back.
func (p *Plan) Encode() ([]byte, error) {
	root, err := p.parsed()
	if err != nil {
		return nil, err
	}
	out := []byte("{")
	for i, m := range root.Children {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendMember(append(out, "\n  "...), m, "  ")
	}
	return append(out, "\n}\n"...), nil
}

// Digest identifies what the plan says, as "sha256:" and 64 hexadecimal digits. Lines, spacing
// and the way that strings are escaped do not change it. It is "" for a plan that cannot be encoded.
func (p *Plan) Digest() string {
	bare := *p
	bare.OutputLine, bare.Steps = 0, withoutLines(p.Steps)
	compact, err := bare.compact()
	if err != nil {
		return ""
	}
	sum := sha256.Sum256(compact)
	return "sha256:" + hex.EncodeToString(sum[:])
}

func withoutLines(steps []Step) []Step {
	if steps == nil {
		return nil
	}
	bare := make([]Step, len(steps))
	for i, s := range steps {
		s.Line = 0
		s.Steps, s.Else, s.Next = withoutLines(s.Steps), withoutLines(s.Else), withoutLines(s.Next)
		s.Catch, s.Finally = withoutLines(s.Catch), withoutLines(s.Finally)
		bare[i] = s
	}
	return bare
}

// compact gives the canonical form of spec/plan.md#digest.
func (p *Plan) compact() ([]byte, error) {
	whole := *p
	if whole.Steps == nil {
		whole.Steps = []Step{}
	}
	data, err := json.Marshal(whole)
	if err != nil {
		return nil, fmt.Errorf("encode plan: %w", err)
	}
	return fewestEscapes(data), nil
}

var plans jsontree.Appender[Plan]

// oneLine encodes a valid plan, whose arguments are known to be JSON. size is a guess at the length.
func (p *Plan) oneLine(size int) ([]byte, error) {
	data, err := plans.Append(make([]byte, 0, size), p)
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		return json.Marshal(p)
	}
	return data, err
}

func (p *Plan) parsed() (*jsontree.Value, error) {
	compact, err := p.compact()
	if err != nil {
		return nil, err
	}
	root, fault := jsontree.Parse(string(compact))
	if fault != nil {
		return nil, fmt.Errorf("encode plan: %s", fault.Message)
	}
	return root, nil
}

// fewestEscapes gives each character of a JSON text one spelling. Args is kept raw, so it arrives
// with whatever escapes its last encoder chose.
func fewestEscapes(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for {
		plain, rest, found := bytes.Cut(data, []byte{'\\'})
		if out = append(out, plain...); !found {
			return out
		}
		switch rest[0] {
		case 'u':
			r, size := escapedRune(rest)
			out, data = appendRune(out, r), rest[size:]
		case '/':
			out, data = append(out, '/'), rest[1:]
		default:
			out, data = append(out, '\\', rest[0]), rest[1:]
		}
	}
}

// escapedRune reads "uXXXX", and a second escape if the two make a pair.
func escapedRune(data []byte) (r rune, size int) {
	unit := func(digits []byte) rune {
		n, _ := strconv.ParseUint(string(digits[:4]), 16, 16)
		return rune(n)
	}
	r = unit(data[1:])
	if bytes.HasPrefix(data[5:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, unit(data[7:])); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return r, 5
}

func appendRune(out []byte, r rune) []byte {
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		return append(out, '\\', `"\bfnrt`[i])
	}
	if r < ' ' || utf16.IsSurrogate(r) {
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return utf8.AppendRune(out, r)
}

// appendMember writes one member of a plan or a step. A list of steps takes a line for each.
func appendMember(out []byte, m *jsontree.Value, indent string) []byte {
	out = fmt.Appendf(out, "%q: ", m.Key)
	if m.Key == "args" || len(m.Children) == 0 || m.Children[0].Kind() != jsontree.Object {
		return appendSpaced(out, m.Text)
	}
	out = append(out, '[')
	for i, step := range m.Children {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, "\n"+indent+"  { "...)
		for j, member := range step.Children {
			if j > 0 {
				out = append(out, ", "...)
			}
			out = appendMember(out, member, indent+"  ")
		}
		out = append(out, " }"...)
	}
	return append(out, "\n"+indent+"]"...)
}

// appendSpaced copies compact JSON, with a space after each comma and colon. It escapes what a
// terminal would obey or a reader would not see.
func appendSpaced(out []byte, text string) []byte {
	inString, escaped := false, false
	for _, r := range text {
		if hidden(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
			continue
		}
		out = utf8.AppendRune(out, r)
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			inString = !inString
		case !inString && (r == ',' || r == ':'):
			out = append(out, ' ')
		}
	}
	return out
}

// hidden reports whether r is a control character, a line separator or a direction override.
func hidden(r rune) bool {
	return 0x7f <= r && r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}
