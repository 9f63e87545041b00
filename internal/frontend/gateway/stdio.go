package gateway

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client until it leaves or ctx ends.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer context.AfterFunc(ctx, g.drain)() // a session does not close while a call waits
	messages, filtered := io.Pipe()
	replies := &sharedWriter{out: out}
	go func() { filtered.CloseWithError(filterMessages(in, filtered, replies)) }()
	err := g.server.Run(ctx, &sdk.IOTransport{Reader: messages, Writer: replies})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// filterMessages passes on the lines that are messages, and answers the others with an error. The SDK would
// end the session at the first of them.
func filterMessages(in io.Reader, messages, replies io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, sdk.DefaultMaxLineLength)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		to := messages
		if _, err := jsonrpc.DecodeMessage(line); err != nil || !json.Valid(line) {
			code := jsonrpc.CodeInvalidRequest
			if !json.Valid(line) {
				code = jsonrpc.CodeParseError
			}
			const refusal = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"send one JSON-RPC 2.0 message on each line"}}`
			to, line = replies, fmt.Appendf(nil, refusal, code)
		}
		if _, err := fmt.Fprintf(to, "%s\n", line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the client sent a message of over %d MiB", sdk.DefaultMaxLineLength>>20)
	}
	return lines.Err()
}

// A sharedWriter keeps each write whole, and leaves its destination open.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}

func (*sharedWriter) Close() error { return nil }
