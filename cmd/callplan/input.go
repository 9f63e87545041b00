package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/internal/text/clip"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/internal/text/textfile"
	"github.com/callplan/callplan/state"
)

// These bound what is read, so that a wrong file or an endless pipe is refused at once.
const (
	mostSourceBytes = 16 << 20
	mostValueBytes  = 64 << 20
	mostRecordBytes = 1 << 30
)

// readFile reads a file, or standard input for "-". Unlike a read, it ends with ctx.
func (a *app) readFile(ctx context.Context, name string, most int64) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		file := a.stdin
		if name != "-" {
			if file, err = os.Open(name); err != nil {
				done <- err
				return
			}
			defer func() { _ = file.Close() }()
		}
		data, err = io.ReadAll(io.LimitReader(file, most+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, refusal(codeFile, "cannot read %s: %v", name, inner.Err)
		}
		if int64(len(data)) > most {
			return nil, refusal(codeFile, "%s is too long: it is over %d MiB", name, most>>20)
		}
		return data, err
	}
}

// readText is readFile for text in any of the encodings that editors save.
func (a *app) readText(ctx context.Context, name string, most int64) (string, error) {
	data, err := a.readFile(ctx, name, most)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", refusal(codeFile, "%s: %v", name, err)
	}
	return text, nil
}

// readJSON reads a value that is given in place, or as @FILE.
func (a *app) readJSON(ctx context.Context, what, text string) (json.RawMessage, error) {
	if name, ok := strings.CutPrefix(text, "@"); ok {
		var err error
		if text, err = a.readText(ctx, name, mostValueBytes); err != nil {
			return nil, err
		}
		what = name
	}
	var value bytes.Buffer
	if err := json.Compact(&value, []byte(text)); err != nil {
		return nil, refusal(codeInput, `%s is not JSON (%v): %s
write text as '"text"', an object as '{"key": 1}', and a file as @FILE`, what, err, story.Line(clip.Text(text, 80)))
	}
	return value.Bytes(), nil
}

// readInput reads the value of --input. It is nil if the flag is not given.
func (a *app) readInput(cmd *cobra.Command) (json.RawMessage, error) {
	if flag := cmd.Flag("input"); flag != nil && flag.Changed {
		return a.readJSON(cmd.Context(), "--input", flag.Value.String())
	}
	return nil, nil
}

// parseTime reads a time as RFC 3339 has it. One with no offset is in the zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil && !t.IsZero() {
			return t, nil
		}
	}
	return time.Time{}, refusal(codeInput, "--now %q is not a time; write it as 2026-03-02T09:00:00Z", text)
}

// parseLimits reads NAME=NUMBER pairs, whose names are those under "limits" in the config.
func parseLimits(pairs []string) (state.Limits, error) {
	var limits state.Limits
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || number <= 0 || jsontree.DecodeStrictly(fmt.Appendf(nil, "{%q:%s}", name, value), &limits) != nil {
			return limits, refusal(codeInput, "--limit %q is not NAME=NUMBER with a positive number; the names are "+
				"seconds, calls, concurrency, waits, memory, operations, argumentBytes, resultBytes and scriptCharacters", pair)
		}
	}
	return limits, nil
}
