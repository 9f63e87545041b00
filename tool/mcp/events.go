package mcp

import (
	"bufio"
	"bytes"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// An eventFilter passes on the well-formed events of a stream, and records the response among them.
// The SDK would close the whole connection on an event that is malformed or cut short.
type eventFilter struct {
	io.Closer
	lines     *bufio.Reader
	exchange  *exchange
	inquiries *inquiries
	limit     int
	ready     []byte // what the reader has yet to get of the last event
	err       error
}

func (f *eventFilter) Read(p []byte) (int, error) {
	for len(f.ready) == 0 {
		if f.err != nil {
			return 0, f.err
		}
		f.ready, f.err = f.next()
	}
	n := copy(p, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

// next reads one event, and gives what the SDK may see of it.
func (f *eventFilter) next() (event []byte, err error) {
	var data []byte
	isMessage := true
	for {
		line, whole, readErr := readLine(f.lines, f.limit)
		if !whole && readErr == nil || len(event)+len(data)+len(line) > f.limit {
			f.exchange.update(func(r *reply) { r.oversize = true })
			f.exchange.abort()
			return nil, errOversize
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if err = readErr; err != nil || len(line) == 0 {
			break
		}
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "data":
			data = append(data, value...) // JSON needs no break between its lines
		case "event":
			value = bytes.TrimSpace(value)
			isMessage = len(value) == 0 || string(value) == "message"
		case "id", "retry":
			event = append(append(append(append(event, field...), ':'), value...), '\n')
		}
	}
	if isMessage && len(data) > 0 {
		if message, malformed := jsonrpc.DecodeMessage(data); malformed == nil {
			if response, ok := message.(*jsonrpc.Response); ok {
				f.exchange.answer(response)
			}
			f.inquiries.hear(message, f.exchange)
			event = append(append(append(event, "data:"...), data...), '\n')
		} else if err != nil {
			return nil, err // without its id, so that a resumed stream sends the event again
		}
	}
	return append(event, '\n'), err
}
