package present

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// pictureTypes are those that a browser draws without running anything.
var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// base64Of gives text without the head of a data URL.
func base64Of(text string) string {
	if head, data, found := strings.Cut(text[:min(len(text), 40)], ";base64,"); found && strings.HasPrefix(head, "data:image/") {
		return text[min(len(text), 40)-len(data):]
	}
	return text
}

// imageType gives the type of a picture by its first bytes, or "" if text does not start like one.
func imageType(text string) string {
	const head = 32
	if text = base64Of(text); len(text) < head {
		return ""
	}
	start, err := base64.StdEncoding.DecodeString(text[:head])
	if kind := http.DetectContentType(start); err == nil && slices.Contains(pictureTypes, kind) {
		return kind
	}
	return ""
}

// picture gives a line about the image that text holds in base64, and its data URL. Both are empty if
// text is anything else.
func picture(text string) (line, url string) {
	kind := imageType(text)
	if kind == "" {
		return "", ""
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(base64Of(text), "=\r\n"))
	if err != nil {
		return "", ""
	}
	line = fmt.Sprintf("a %s image of %d bytes", strings.ToUpper(strings.TrimPrefix(kind, "image/")), len(data))
	return line, "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// WithoutImages gives a JSON value with a line in place of each picture's data.
func WithoutImages(value json.RawMessage) json.RawMessage {
	return jsontree.ReplaceStrings(value, func(text string) string {
		if line, _ := picture(text); line != "" {
			return `"[` + line + `]"`
		}
		return ""
	})
}
