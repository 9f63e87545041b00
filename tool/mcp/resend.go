package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/callplan/callplan/internal/timing"
	"github.com/callplan/callplan/tool/mcp/internal/oauth"
)

// One request waits out a rate limit for this long in all, and this many times.
const (
	mostThrottle  = time.Minute
	mostThrottles = 20
)

// A throttle holds back all requests to a server for as long as it has asked.
type throttle struct {
	mu    sync.Mutex
	until time.Time
}

func (t *throttle) extend(until time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.until) {
		t.until = until
	}
}

// wait returns when the server will take requests again, or else at the deadline.
func (t *throttle) wait(ctx context.Context, deadline time.Time) error {
	for {
		t.mu.Lock()
		left := min(time.Until(t.until), time.Until(deadline))
		t.mu.Unlock()
		if left <= 0 {
			return nil
		}
		if !timing.Sleep(ctx, left) {
			return ctx.Err()
		}
	}
}

// retryAfter gives how long a response asks the client to wait, or zero if it does not say.
func retryAfter(response *http.Response) time.Duration {
	const shortest, longest = 100 * time.Millisecond, 365 * 24 * time.Hour
	value := strings.TrimSpace(response.Header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return max(shortest, time.Duration(min(seconds, longest.Seconds())*float64(time.Second)))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(response.Header.Get("Date")) // the server's clock need not agree with ours
	if err != nil {
		now = time.Now()
	}
	return max(shortest, min(at.Sub(now), longest))
}

// send makes a request with the server's token. It makes it again only after an answer that says
// that it was not carried out: a 401 for which there is a newer token, or a 429 that says when.
func (t *roundTripper) send(request *http.Request, x *exchange) (*http.Response, error) {
	ctx, account := request.Context(), t.link.account
	if !t.isOrigin(request.URL) {
		account = nil
	}
	deadline := time.Now().Add(mostThrottle)
	if sooner, ok := ctx.Deadline(); ok && sooner.Before(deadline) {
		deadline = sooner
	}
	for throttles, renewed := 0, false; ; {
		token, err := "", t.link.throttle.wait(ctx, deadline)
		if err == nil && account != nil {
			token, err = account.Token(ctx)
		}
		if err != nil {
			return nil, err
		}
		response, err := t.sendOnce(request, x, token)
		if err != nil || response.StatusCode < http.StatusBadRequest || request.Method == http.MethodDelete {
			return response, err
		}
		refused := bufferRefusal(response)
		// A refusal stands until the next try has a connection, so a wait that is cut short leaves no doubt.
		switch wait := retryAfter(response); {
		case !refused:
			return response, nil
		case response.StatusCode == http.StatusTooManyRequests:
			x.update(func(r *reply) { r.retryAfter = wait })
			if throttles++; wait == 0 || throttles > mostThrottles || time.Until(deadline) < wait {
				return response, nil
			}
			t.link.throttle.extend(time.Now().Add(wait))
			x.update(func(r *reply) { r.sent = false })
			x.tellOfWait(wait)
			continue
		case response.StatusCode == http.StatusUnauthorized && account != nil && renewed:
			account.Refused(token)
		case response.StatusCode == http.StatusUnauthorized && account != nil:
			x.update(func(r *reply) { r.sent = false })
			if token, err = account.Replace(ctx, token); err != nil {
				return nil, err
			}
			if renewed = token != ""; renewed {
				continue
			}
			x.update(func(r *reply) { r.sent = true })
		}
		if t.isOrigin(request.URL) {
			x.update(func(r *reply) { r.challenge = oauth.ChallengeOf(response) })
		}
		return response, nil
	}
}

func (t *roundTripper) sendOnce(request *http.Request, x *exchange, token string) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	x.update(func(r *reply) { r.retryAfter = 0 })
	return t.base.RoundTrip(request)
}

// bufferRefusal reads the body of a response with a bad status into memory. It reports false if the
// body says that the tool ran after all, as it does when a proxy passes on a later failure.
func bufferRefusal(response *http.Response) bool {
	data := drainRefusal(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(data))
	r := reply{sent: true, status: response.StatusCode, failure: errorIn(data)}
	return r.wasRefused()
}
