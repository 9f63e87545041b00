package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/callplan/callplan/tool"
	"github.com/callplan/callplan/tool/mcp/internal/oauth"
)

// OAuth says how to sign in to a [Server] that has a URL. Most servers need none of it: they say
// where to sign in, and callplan registers itself there.
type OAuth struct {
	// Disabled turns signing in off, as an Authorization header does.
	Disabled bool
	// ClientID and ClientSecret name a client that is registered already. The id may be the URL of
	// a client ID metadata document. The secret is never stored.
	ClientID, ClientSecret string
	// ClientCredentials signs in as that client itself, with no person and no browser.
	ClientCredentials bool
	// Scopes are asked for in place of those that the server suggests.
	Scopes []string
	// RedirectURL is the loopback address to which the browser returns. Empty means any free port.
	RedirectURL string
	// MetadataURL is that of the authorization server's metadata, in place of the one that is found.
	MetadataURL string
	// AuthURL and TokenURL replace the endpoints that the metadata names.
	AuthURL, TokenURL string
	// Resource replaces the name under which tokens are asked for.
	Resource string
	// PrivateKeyFile holds a key in PEM with which the client proves who it is, in place of a secret.
	// KeyID is the authorization server's name for that key, if it wants one.
	PrivateKeyFile, KeyID string
	// IDTokenFile, with ClientCredentials, signs in as the user whose ID token it holds, by way of the
	// identity provider that issued it. The file is read anew at each renewal. The other three name
	// that provider's token endpoint, and callplan's client there.
	IDTokenFile, IdentityTokenURL, IdentityClientID, IdentityClientSecret string
}

// Login signs in to a server, and keeps its tokens in a folder, for [Options.TokenFolder]. It calls
// open with the address that the person must visit, and then waits for their browser to come back.
// The sign-in belongs to the server's name and URL together.
//
// Clients in any process use it from their next request on. A call that waits for it, as
// [tool.ParkSignIn], goes on when its question gets a yes.
func Login(ctx context.Context, server Server, folder string, open func(url string) error) error {
	account, err := server.account(folder)
	if err != nil {
		return err
	}
	// What the server says to a client with no token tells where to sign in.
	server.Skip, server.StartTimeout = "", max(server.StartTimeout, startWait)
	probe := Connect(ctx, []Server{server}, Options{})
	probe.Close()
	l := probe.current()[0]
	err = account.Login(ctx, l.challenge.Load(), open)
	if _, outage := l.state(); outage != nil && l.challenge.Load() == nil && errors.Is(err, oauth.ErrNotOffered) {
		return outage
	}
	return err
}

// Logout removes a server's tokens from a folder, asks for them to be revoked, and reports whether
// there were any.
func Logout(ctx context.Context, server Server, folder string) (bool, error) {
	server.OAuth.Disabled, server.Headers = false, nil // they may have been set since
	account, err := server.account(folder)
	if err != nil {
		return false, err
	}
	return account.Logout(ctx)
}

// account gives the server's sign-in, or the reason why it has none.
func (s Server) account(folder string) (*oauth.Account, error) {
	if s.Command != "" {
		return nil, errors.New("it is a command, which gets its credentials from its environment")
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	for name := range s.Headers {
		if http.CanonicalHeaderKey(name) == "Authorization" {
			return nil, errors.New("it has an Authorization header; remove that to sign in instead")
		}
	}
	address, _ := url.Parse(s.URL) // checked above
	switch {
	case address.User != nil:
		return nil, errors.New("its url holds credentials; remove them to sign in instead")
	case s.OAuth.Disabled:
		return nil, errors.New("signing in is turned off for it")
	case folder == "":
		return nil, errors.New("there is no folder for its tokens")
	case s.OAuth.ClientCredentials && (s.OAuth.ClientID == "" || s.OAuth.ClientSecret+s.OAuth.PrivateKeyFile+s.OAuth.IDTokenFile == ""):
		return nil, errors.New("to sign in as a client, it needs the client's id, and its secret or private key")
	case s.OAuth.IDTokenFile != "" && (s.OAuth.IdentityTokenURL == "" || s.OAuth.IdentityClientID == ""):
		return nil, errors.New("to sign in with an ID token, it needs its identity provider's token URL and client id")
	}
	return oauth.NewAccount(folder, s.Name, address, oauth.Config(s.OAuth)), nil
}

// A signInError is a refusal that signing in would mend.
type signInError struct{ need, remedy string }

func (e *signInError) Error() string { return "it " + e.need + "; " + e.remedy }

// signInFor gives nil unless signing in would mend the refusal of a request.
func (l *link) signInFor(ctx context.Context, r reply) *signInError {
	if r.challenge == nil {
		return nil
	}
	if l.challenge.Store(r.challenge); l.account == nil || !l.account.Demand(ctx, r.challenge) {
		return nil
	}
	e := &signInError{need: "needs a sign-in", remedy: l.loginRemedy()}
	if r.challenge.StepUp {
		e.need = "needs a sign-in with more permissions"
	} else if !l.account.SignedIn().IsZero() {
		e.need = "needs a new sign-in"
	}
	return e
}

func (l *link) loginRemedy() string {
	if l.opts.LoginCommand == nil {
		return "the user must sign in to it"
	}
	return "the user must run: " + l.opts.LoginCommand(l.server.Name)
}

// park has a call wait for the sign-in.
func (e *signInError) park(l *link) *tool.Park {
	payload, _ := json.Marshal(map[string]string{"server": l.server.Name}) // strings always encode
	return &tool.Park{Code: tool.ParkSignIn, Payload: payload, Reason: fmt.Sprintf("%q %s; %s", l.prefix, e.need, e.remedy)}
}

// SignIns gives when the person signed in to each server, by its name, in whichever process.
func (c *Client) SignIns() map[string]time.Time {
	times := map[string]time.Time{}
	for _, m := range c.current() {
		if at := m.signedIn(); !at.IsZero() {
			times[m.server.Name] = at
		}
	}
	return times
}

func (l *link) signedIn() time.Time {
	if l.account == nil {
		return time.Time{}
	}
	return l.account.SignedIn()
}

// A reopening is the try at a session that follows one sign-in.
type reopening struct {
	signedIn time.Time
	done     chan struct{}
}

// reopenAfterSignIn tries a server that wanted a token again, once for each sign-in. It waits for that
// try, whoever began it, and reports whether it had to. The try goes on if ctx ends first.
func (l *link) reopenAfterSignIn(ctx context.Context) bool {
	if l.challenge.Load() == nil || ctx.Err() != nil {
		return false
	}
	last, next := l.reopening.Load(), &reopening{l.signedIn(), make(chan struct{})}
	if next.signedIn.IsZero() {
		return false
	}
	if (last == nil || !last.signedIn.Equal(next.signedIn)) && l.reopening.CompareAndSwap(last, next) {
		go func() {
			defer close(next.done)
			_, _ = l.open(l.life) // the link keeps the error as its outage
			signal(l.stale)       // new scopes may bring new tools
		}()
	}
	done := l.reopening.Load().done
	select {
	case <-done:
		return false
	default:
	}
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
