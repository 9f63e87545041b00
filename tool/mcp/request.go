package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/propagation"
)

// fields are the parameters of a request.
type fields map[string]any

// rawMethod stands for any method until [sendRaw] has seen it. Going by it keeps the SDK from
// answering out of its cache, and lets through the methods that it does not know.
const rawMethod = "callplan/raw"

type rawParams struct {
	sdk.ParamsBase
	method string
	fields fields
}

func (p *rawParams) MarshalJSON() ([]byte, error) {
	all := fields{}
	if maps.Copy(all, p.fields); len(p.Meta) > 0 {
		all["_meta"] = p.Meta
	}
	return json.Marshal(all)
}

// taskParams are those of a call that is to run as a task, in protocol 2025-11-25.
type taskParams struct {
	*sdk.CallToolParams
	Task struct{} `json:"task"`
}

// sendRaw is the middleware that sends what the SDK's types cannot say.
func sendRaw(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch params := request.GetParams().(type) {
		case *rawParams:
			_, err := next(ctx, params.method, request)
			return &sdk.ResultBase{}, err
		case *sdk.CallToolParams:
			if x := exchangeOf(ctx); x != nil && x.asTask {
				request = &sdk.ClientRequest[*taskParams]{Session: request.GetSession().(*sdk.ClientSession), Params: &taskParams{CallToolParams: params}}
			}
		}
		return next(ctx, method, request)
	}
}

// newSDKClient gives a client that leaves every round trip of a call to this package.
func (l *link) newSDKClient(s *session) *sdk.Client {
	offers := &sdk.ClientCapabilities{}
	offers.AddExtension(tasksExtension, nil)
	if l.opts.Elicitation {
		offers.Elicitation = &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}}
	}
	if l.opts.Roots != nil { // a server that is offered roots may forget its own
		offers.RootsV2 = &sdk.RootCapabilities{ListChanged: true}
	}
	opts := &sdk.ClientOptions{Capabilities: offers, MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}}
	opts.ProgressNotificationHandler = func(_ context.Context, notice *sdk.ProgressNotificationClientRequest) { l.hearProgress(notice.Params) }
	if l.follows {
		opts.ToolListChangedHandler = func(context.Context, *sdk.ToolListChangedRequest) { signal(l.stale) }
		opts.PromptListChangedHandler = func(context.Context, *sdk.PromptListChangedRequest) { signal(l.stale) }
	}
	client := sdk.NewClient(&sdk.Implementation{Name: product, Version: "1"}, opts)
	for _, method := range []string{rawMethod, "tasks/get", "tasks/result", "tasks/update", "tasks/cancel"} {
		_ = sdk.AddSendingCustomMethod[*rawParams, *sdk.ResultBase](client, method) // none is one of the SDK's own
	}
	client.AddSendingMiddleware(sendRaw)
	client.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if asked, ok := request.(*sdk.ElicitRequest); ok && l.opts.Elicitation {
				return l.elicit(ctx, s, asked)
			}
			if method == "roots/list" && l.opts.Roots != nil {
				return l.roots(ctx), nil
			}
			return next(ctx, method, request)
		}
	})
	return client
}

// A request is one message to a server that has an answer.
type request struct {
	method string
	fields fields
	// call, in place of those two, is a call to a tool.
	call   *sdk.CallToolParams
	asTask bool
	// continued is set if the server may have begun the work that this request belongs to.
	continued bool
	// operation is the call that it serves, or nil.
	operation *operation
}

// send makes one request, and gives what came back, without any token that the server echoed.
func (s *session) send(ctx context.Context, q request) (reply, error) {
	ctx, x, release := s.begin(ctx)
	defer release()
	x.asTask, x.operation = q.asTask, q.operation
	x.taskID, _ = q.fields["taskId"].(string)
	meta := traceOf(ctx)
	if o := q.operation; o != nil {
		x.onWritten = o.call.Sent
		o.addMeta(meta, q)
		defer s.inquiries.join(o)()
	}
	var err error
	if q.call != nil {
		s.called.Store(true)
		q.call.Meta = meta
		_, err = s.CallTool(ctx, q.call)
	} else {
		params := &rawParams{ParamsBase: sdk.ParamsBase{Meta: meta}, method: q.method, fields: q.fields}
		_, err = sdk.CallCustomMethod[*rawParams, *sdk.ResultBase](ctx, s.ClientSession, rawMethod, params)
	}
	r := x.reply()
	r.continued = q.continued
	if r.result = s.link.withoutTokens(r.result); r.failure != nil {
		failure := *r.failure
		failure.Message, failure.Data = string(s.link.withoutTokens([]byte(failure.Message))), s.link.withoutTokens(failure.Data)
		r.failure = &failure
	}
	return r, err
}

// fetch makes a request that is no part of a call, and decodes its result.
func (s *session) fetch(ctx context.Context, method string, params fields, result any) error {
	r, err := s.send(ctx, request{method: method, fields: params})
	if r.result == nil {
		return s.explain(r, err)
	}
	return json.Unmarshal(r.result, result)
}

func (l *link) withoutTokens(data []byte) []byte {
	if l.account != nil {
		for _, secret := range l.account.Secrets() {
			if bytes.Contains(data, []byte(secret)) {
				data = bytes.ReplaceAll(data, []byte(secret), []byte("[hidden]"))
			}
		}
	}
	return data
}

// traceOf gives a request's _meta with the W3C trace context of ctx, if it has one.
func traceOf(ctx context.Context) sdk.Meta {
	meta, carrier := sdk.Meta{}, propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	for name, value := range carrier {
		meta[name] = value
	}
	return meta
}

// addMeta adds what a server is told of the call itself.
func (o *operation) addMeta(meta sdk.Meta, q request) {
	if o.call.IdempotencyKey != "" && q.call != nil {
		meta[idempotencyMeta] = o.call.IdempotencyKey
	}
	if o.call.Progress != nil && o.trip.Task == "" { // a task keeps the token of the request that began it
		meta["progressToken"] = o.id
	}
}
