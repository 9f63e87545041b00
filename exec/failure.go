package exec

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"slices"
	"syscall"

	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/tool"
)

// errExited stands for the outcome of a handler that called runtime.Goexit.
var errExited = &tool.Error{Code: CodePanic, Message: "the tool's goroutine exited"}

// parksOrFinishes reports whether a handler's error is no failure, but parks its call or ends its run.
func parksOrFinishes(err error) bool {
	_, parks := errors.AsType[*tool.Park](err)
	_, finishes := errors.AsType[*tool.Finish](err)
	return parks || finishes
}

// ownAnswer reports whether a handler's error is what the tool itself had to say, such as that a
// thing does not exist. Any other error tells nothing about what was asked for.
func ownAnswer(ctx context.Context, err error) bool {
	if errors.Is(err, tool.ErrNotSent) || indefinite(ctx, err) {
		return false
	}
	_, declared := errors.AsType[*tool.Error](err)
	return declared || !neverConnected(err)
}

// isOwnAnswer is ownAnswer for the journaled failure of a call that was made. It also takes in
// [CodeServerError], which is how some servers report what their tool threw.
func isOwnAnswer(failure *state.Failure) bool {
	return !slices.Contains([]string{CodeNoAnswer, CodePanic, CodeInvalidAnswer, CodeResult, CodeCancelled, CodeExpired}, failure.Code)
}

// indefinite reports whether a handler's error leaves it open that the call took effect.
func indefinite(ctx context.Context, err error) bool {
	if errors.Is(err, tool.ErrUncertain) {
		return true
	}
	if declared, ok := errors.AsType[*tool.Error](err); ok {
		return declared.Code == CodePanic
	}
	var process interface{ Exited() bool } // such as an ExitError of os/exec
	if errors.As(err, &process) && !process.Exited() {
		return true // it was killed before it could say what it had done
	}
	var timed interface{ Timeout() bool }
	return ctx.Err() != nil || errors.Is(err, context.Canceled) || errors.As(err, &timed) && timed.Timeout() || connectionLost(err)
}

var lostConnection = []error{
	io.EOF, io.ErrUnexpectedEOF, io.ErrClosedPipe, net.ErrClosed, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE,
}

// lostConnectionText matches how Go and gRPC word those errors. It finds one that was formatted with
// %v, or by a library that wraps nothing.
var lostConnectionText = lazy.Regexp(`: (unexpected )?EOF$|(read|write): (connection reset by peer|broken pipe)|` +
	`i/o timeout|context deadline exceeded|use of closed network connection|http2: (server sent GOAWAY|client connection lost)|` +
	`rpc error: code = (Unavailable|DeadlineExceeded|Canceled|Unknown|Internal|DataLoss) `)

// connectionLost reports whether a connection failed after a request may have left on it.
func connectionLost(err error) bool {
	if slices.ContainsFunc(lostConnection, func(lost error) bool { return errors.Is(err, lost) }) || lostConnectionText().MatchString(err.Error()) {
		return true
	}
	_, network := errors.AsType[*net.OpError](err)
	request, http := errors.AsType[*url.Error](err)
	return (network || http && request.Op != "parse") && !neverConnected(err)
}

// neverConnected reports whether a connection could not be set up, so that nothing left on it.
func neverConnected(err error) bool {
	operation, network := errors.AsType[*net.OpError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	return network && operation.Op == "dial" || lookup || certificate
}
