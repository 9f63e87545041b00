package exec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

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

// canonical gives JSON with sorted keys and one spelling of each string. Numbers keep their digits.
func canonical(data json.RawMessage) []byte {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return data
	}
	sorted, err := json.Marshal(value)
	if err != nil {
		return data
	}
	// Decoding makes every unpaired surrogate U+FFFD, so those that differ need their own text.
	if bytes.ContainsRune(sorted, utf8.RuneError) {
		var compact, escaped bytes.Buffer
		_ = json.Compact(&compact, data) // it has just been decoded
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
	var room [256]byte
	text := room[:0]
	for _, label := range labels {
		text = append(append(text, label...), 0)
	}
	sum := sha256.Sum256(append(text, data...))
	return hex.EncodeToString(sum[:16])
}

// likeness is the same for calls with the same tool and arguments.
func likeness(name string, args json.RawMessage) string { return digest(canonical(args), name) }

// cut gives valid UTF-8 of at most so many characters, the last of which is "…" if any were dropped.
func cut(text string, most int) string {
	count, last := 0, 0
	for i := 0; len(text) > most && i < len(text); count++ {
		if count == most {
			text = text[:last] + "…"
			break
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		last, i = i, i+size
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// abridge shortens JSON to about so many characters by cutting its strings, lists and objects.
func abridge(data json.RawMessage, most int) json.RawMessage {
	if len(data) <= most {
		return data
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	a := abridger{decoder: decoder}
	a.value(most * 7 / 8) // the rest is for saying what was left out
	return a.out
}

// An abridger copies valid JSON until it has no room left.
type abridger struct {
	decoder *json.Decoder
	out     []byte
}

// value copies the next value, and tries to leave no more than end bytes in all.
func (a *abridger) value(end int) {
	token, _ := a.decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		a.members(token == '{', end)
	case string:
		a.scalar(cut(token, max(end-len(a.out), 40)))
	default:
		a.scalar(token)
	}
}

func (a *abridger) scalar(value json.Token) {
	buffer := bytes.NewBuffer(a.out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a token always encodes
	a.out = bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func (a *abridger) members(object bool, end int) {
	brackets, label := "[]", ""
	if object {
		brackets, label = "{}", `"…":`
	}
	a.out = append(a.out, brackets[0])
	for a.decoder.More() && len(a.out) < end {
		a.member(object, min(end, len(a.out)+max((end-len(a.out))/3, 40))) // a long one leaves room for those after it
	}
	left := 0
	for ; a.decoder.More(); left++ {
		if object {
			_, _ = a.decoder.Token()
		}
		if a.decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	_, _ = a.decoder.Token()
	if left > 0 {
		a.out = fmt.Appendf(a.out, `%s"… %d more"`, label, left)
	}
	a.out = append(bytes.TrimSuffix(a.out, []byte(",")), brackets[1])
}

func (a *abridger) member(object bool, end int) {
	if object {
		a.value(end)
		a.out = append(a.out, ':')
	}
	a.value(end)
	a.out = append(a.out, ',')
}

// union gives the sorted names that are in any of the lists.
func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
