package callplan

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// An Image is a picture in a script's result: an object {type: "image", mimeType, data}, with the
// data in base64, as MCP tools give them.
type Image struct {
	MIMEType string
	Data     []byte
}

// Bounds on the images in one reply. The bytes keep it within one frame of an MCP connection.
const (
	mostImages     = 20
	mostImageBytes = 10 << 20
)

// An imageObject is what has been read of a JSON object that may be an image.
type imageObject struct {
	kind, mimeType, data string
	// from and to are where the data stands in the JSON, quotes included.
	from, to int
}

// liftImages takes the images out of a JSON value, and leaves a short note in place of their data.
// All else keeps its bytes.
func liftImages(value json.RawMessage) (json.RawMessage, []Image) {
	if !bytes.Contains(value, []byte(`"image"`)) {
		return value, nil
	}
	var rest json.RawMessage
	var images []Image
	copied, room := 0, mostImageBytes
	for _, found := range findImages(value) {
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(found.data, "="))
		if err != nil || len(data) == 0 {
			continue
		}
		note := fmt.Sprintf(`"[an image of %d bytes, not shown: the reply is full]"`, len(data))
		if len(images) < mostImages && len(data) <= room {
			images, room = append(images, Image{MIMEType: found.mimeType, Data: data}), room-len(data)
			note = fmt.Sprintf(`"[image %d, attached]"`, len(images))
		}
		rest, copied = append(append(rest, value[copied:found.from]...), note...), found.to
	}
	return append(rest, value[copied:]...), images
}

// findImages gives the images in a JSON value, in the order of their data.
func findImages(value json.RawMessage) []imageObject {
	var open, found []imageObject
	var key string
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			slices.SortFunc(found, func(a, b imageObject) int { return a.from - b.from })
			return found
		}
		to, last := int(decoder.InputOffset()), len(open)-1
		text, isText := token.(string)
		if isText && bytes.HasPrefix(bytes.TrimSpace(value[to:]), []byte(":")) {
			key = text
			continue
		}
		switch {
		case token == json.Delim('{'):
			open = append(open, imageObject{})
		case token == json.Delim('}'):
			if o := open[last]; o.kind == "image" && o.data != "" && strings.HasPrefix(o.mimeType, "image/") {
				found = append(found, o)
			}
			open = open[:last]
		case key == "type":
			open[last].kind = text
		case key == "mimeType":
			open[last].mimeType = text
		case key == "data" && isText:
			open[last].data, open[last].from, open[last].to = text, from+bytes.IndexByte(value[from:], '"'), to
		}
		key = ""
	}
}
