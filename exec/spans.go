package exec

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

const (
	scopeName       = "github.com/callplan/callplan/exec"
	toolAttribute   = "gen_ai.tool.name"
	statusAttribute = "callplan.status"
	// toolError is the error.type of a tool's error that has no code.
	toolError = "tool_error"
)

func errorAttribute(kind string) attribute.KeyValue { return attribute.String("error.type", kind) }

func tracerOf(ctx context.Context, provider trace.TracerProvider) trace.Tracer {
	if provider == nil {
		span := trace.SpanFromContext(ctx)
		if !span.IsRecording() {
			return nil
		}
		provider = span.TracerProvider()
	}
	return provider.Tracer(scopeName)
}

// startRunSpan starts the span of a drive. It links to that of the run's last traced drive, in whichever
// process that was, and leaves its own ids in the journal for the next.
func startRunSpan(ctx context.Context, tracer trace.Tracer, run string, journal *state.Journal) (context.Context, func(*Result, error)) {
	if tracer == nil {
		return ctx, func(*Result, error) {}
	}
	ctx, span := tracer.Start(ctx, "callplan.run", trace.WithAttributes(attribute.String("callplan.run", run)))
	if own := span.SpanContext(); own.IsValid() {
		traceID, spanID, _ := strings.Cut(journal.SwapSpan(own.TraceID().String()+"-"+own.SpanID().String()), "-")
		before := trace.SpanContextConfig{Remote: true}
		before.TraceID, _ = trace.TraceIDFromHex(traceID)
		before.SpanID, _ = trace.SpanIDFromHex(spanID)
		if link := trace.NewSpanContext(before); link.IsValid() {
			span.AddLink(trace.Link{SpanContext: link})
		}
	}
	return ctx, func(result *Result, err error) {
		defer span.End()
		if err != nil {
			span.SetAttributes(errorAttribute("store"))
			span.SetStatus(codes.Error, err.Error())
			return
		}
		span.SetAttributes(attribute.String(statusAttribute, string(result.Status)), attribute.Int("callplan.calls", len(result.Calls)))
		if result.Status == state.Failed {
			span.SetAttributes(errorAttribute(result.Error.Code))
			span.SetStatus(codes.Error, result.Error.Code)
		}
	}
}

// startCallSpan follows OpenTelemetry's conventions for a tool's execution. A failure's text may
// hold data, so it is left out.
func startCallSpan(ctx context.Context, tracer trace.Tracer, name, key string) (context.Context, func(error)) {
	if tracer == nil {
		return ctx, func(error) {}
	}
	ctx, span := tracer.Start(ctx, "execute_tool "+name, trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String(toolAttribute, name),
		attribute.String("gen_ai.tool.call.id", key),
	))
	return ctx, func(err error) {
		if kind := errorType(ctx, err); kind != "" {
			span.SetAttributes(errorAttribute(kind))
			span.SetStatus(codes.Error, "the call failed")
		}
		span.End()
	}
}

// errorType names the kind of a handler's error. It gives "" for a tool that parks its call or ends its run.
func errorType(ctx context.Context, err error) string {
	switch declared, isDeclared := errors.AsType[*tool.Error](err); {
	case err == nil || parksOrFinishes(err):
		return ""
	case isDeclared && !errors.Is(err, tool.ErrNotSent):
		return cmp.Or(declared.Code, toolError)
	case !ownAnswer(ctx, err):
		return CodeNoAnswer
	}
	return toolError
}
