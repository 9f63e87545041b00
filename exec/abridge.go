package exec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
)

// cut is [clip.Text] for what is stored, which must be valid UTF-8.
func cut(text string, most int) string { return strings.ToValidUTF8(clip.Text(text, most), "\uFFFD") }

// abridge shortens valid JSON to about so many characters by cutting its strings, lists and objects.
func abridge(data json.RawMessage, most int) json.RawMessage {
	value := bytes.TrimSpace(data)
	if len(data) <= most || len(value) == 0 {
		return data
	}
	return appendAbridged(nil, string(value), most*7/8) // the rest is for saying what was left out
}

// appendAbridged copies a value, and tries to leave no more than end bytes in all.
func appendAbridged(out []byte, value string, end int) []byte {
	appendText := func(text string, end int) []byte {
		return jsontree.AppendLiteral(out, cut(text, max(end-len(out), 40)))
	}
	label := ""
	switch value[0] {
	case '"':
		return appendText(jsontree.Read([]byte(value)).Str(), end)
	case '{':
		label = `"…":`
	case '[':
	default:
		return append(out, value...)
	}
	out = append(out, value[0])
	left := 0
	for key, part := range jsontree.Parts(value) {
		if len(out) >= end {
			left++
			continue
		}
		share := min(end, len(out)+max((end-len(out))/3, 40)) // a long one leaves room for those after it
		if value[0] == '{' {
			out = append(appendText(key, share), ':')
		}
		out = append(appendAbridged(out, part, share), ',')
	}
	if left > 0 {
		out = fmt.Appendf(out, `%s"… %d more"`, label, left)
	}
	return append(bytes.TrimSuffix(out, []byte(",")), value[len(value)-1])
}
