package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/tool"
)

// This file decides how far a failed call got: see docs/config.md#when-a-call-fails. A verdict is
// tool.ErrUncertain, tool.ErrNotSent, or nil for the tool's own answer.

// A failedCall is a server's report of a failure that is not the tool's own answer. A script that
// catches it still gets the server's words and detail.
type failedCall struct {
	verdict error
	report  *tool.Error
}

func (f *failedCall) Error() string   { return f.report.Message }
func (f *failedCall) Unwrap() []error { return []error{f.verdict, f.report} }

// judged attaches a verdict to a server's report.
func (l *link) judged(verdict error, report *tool.Error) error {
	if verdict == nil {
		return report
	}
	report.Message = l.redact(report.Message)
	return &failedCall{verdict, report}
}

// blame wraps a verdict with the server's name and the cause.
func (l *link) blame(verdict, cause error) error {
	for _, ended := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(cause, ended) {
			return fmt.Errorf("%w: the server %q: %w", verdict, l.prefix, ended)
		}
	}
	return fmt.Errorf("%w: the server %q: %s", verdict, l.prefix, l.redact(cause.Error()))
}

// verdict judges a request to the tool of that name, which brought no result.
func (r reply) verdict(name string) error {
	refused := !r.sent || isRefusal(r.status)
	switch {
	case r.continued, !refused && r.status >= http.StatusMultipleChoices:
		return tool.ErrUncertain
	case r.failure == nil && refused:
		return tool.ErrNotSent
	case r.failure == nil:
		return tool.ErrUncertain
	}
	if verdict := verdictOfText(r.failure.Message, name); verdict != nil {
		return verdict
	}
	// Protocol 2026-07-28 sends a handler's own errors with 400, so there the code decides.
	byCode := !refused || r.status == http.StatusBadRequest
	switch code := r.failure.Code; {
	case byCode && code == jsonrpc.CodeInvalidParams:
		return nil
	case byCode && code == jsonrpc.CodeInternalError:
		return tool.ErrUncertain
	case refused, refusalCodes[code]:
		return tool.ErrNotSent
	}
	return tool.ErrUncertain
}

// transportCodes are the codes that SDKs and proxies give a lost connection and a timeout.
var transportCodes = map[int64]bool{-32000: true, -32001: true}

// code gives exec.CodeServerError for an uncertain error in words that no SDK or proxy uses. That is
// how a plain server passes on what its tool threw, be it a crash or "not found".
func (r reply) code(name string) string {
	if errors.Is(r.verdict(name), tool.ErrUncertain) && !transportCodes[r.failure.Code] &&
		r.status < http.StatusInternalServerError && verdictOfText(r.failure.Message, name) == nil {
		return "server-error"
	}
	return ""
}

// refusalCodes are the codes by which JSON-RPC and MCP say that a request was not carried out.
var refusalCodes = map[int64]bool{
	jsonrpc.CodeParseError: true, jsonrpc.CodeInvalidRequest: true, jsonrpc.CodeMethodNotFound: true,
	sdk.CodeHeaderMismatch: true, sdk.CodeMissingRequiredClientCapabilities: true,
	sdk.CodeUnsupportedProtocolVersion: true, sdk.CodeURLElicitationRequired: true,
}

// isRefusal reports whether an HTTP status says that the request was not carried out. Proxies send
// 408, 424 and codes of their own, such as 499, after they have passed a request on.
func isRefusal(status int) bool {
	return status >= 400 && status < 500 && http.StatusText(status) != "" &&
		status != http.StatusRequestTimeout && status != http.StatusFailedDependency
}

// SDKs report their own failures in the forms that a tool uses for a refusal, as -32602 or as a
// result with isError, so only the words tell them apart.
var (
	// wrappers matches what SDKs and proxies put before a message as they pass it on.
	wrappers = lazy.Regexp(`^(?:MCP error -?\d+: |(?:Mcp|Tool)?Error: |Error (?:executing|calling) tool \S+: )*`)

	// afterTheTool matches failures that arise once the handler has been called.
	afterTheTool = lazy.Regexp(`^(?:` + strings.Join([]string{
		// A server's check of the result, in TypeScript and Python.
		`Output validation error`, `Invalid (?:tools/call|task creation) result`, `Unexpected return type from tool`,
		`Invalid structured content (?:for|returned by) tool`, `Tool \S+ has an output schema but`,
		// The same in Go.
		`validating tool output`, `marshaling output`,
		// A proxy's own client, which got a bad answer or none.
		`Structured content does not match the tool's output schema`, `Failed to validate structured content`,
		`Invalid result for tools/call`, `Timed out while waiting for response`,
		`(?:Request timed out|Maximum total timeout exceeded|Connection closed)$`,
	}, "|") + `)`)

	// pydanticFailure gives the model that Python's SDK was checking. The one for a tool's input is
	// named after the tool and "Arguments".
	pydanticFailure = lazy.Regexp(`^Error executing tool \S+: \d+ validation errors? for (\S+)`)
)

// verdictOfText judges an error's message. It gives nil for words that no SDK is known to use.
func verdictOfText(message, name string) error {
	message = message[:min(len(message), 1024)]
	if model := pydanticFailure().FindStringSubmatch(message); model != nil && !strings.HasSuffix(model[1], "Arguments") {
		return tool.ErrUncertain
	}
	message = message[len(wrappers().FindString(message)):]
	if afterTheTool().MatchString(message) {
		return tool.ErrUncertain
	}
	switch message {
	case "Tool " + name + " not found", "Tool " + name + " disabled",
		"Unknown tool: " + name, "Unknown tool: '" + name + "'", `unknown tool "` + name + `"`:
		return tool.ErrNotSent
	}
	return nil
}
