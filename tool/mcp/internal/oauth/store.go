package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/oauth2"
)

// A grant is what an account's file holds. Its tokens go only to the server that the file is named
// for, and to the endpoints of the issuer that gave them.
type grant struct {
	Issuer    string `json:"issuer,omitempty"`
	TokenURL  string `json:"tokenUrl,omitempty"`
	RevokeURL string `json:"revokeUrl,omitempty"`
	Resource  string `json:"resource,omitempty"`
	Client    client `json:"client,omitzero"`
	// Scopes are those that were asked for.
	Scopes   []string  `json:"scopes,omitempty"`
	SignedIn time.Time `json:"signedIn,omitzero"`

	Access  string `json:"accessToken,omitempty"`
	Refresh string `json:"refreshToken,omitempty"`
	// Renew is a little before Expiry.
	Renew  time.Time `json:"renew,omitzero"`
	Expiry time.Time `json:"expiry,omitzero"`

	// Demand is what the server has asked for since the last sign-in.
	Demand Challenge `json:"demand,omitzero"`
}

// A client is callplan as an authorization server knows it.
type client struct {
	ID string `json:"id"`
	// Configured is set for a client from the config, which also keeps its secret.
	Configured bool   `json:"configured,omitempty"`
	Secret     string `json:"secret,omitempty"`
	// Basic is set if the secret goes in a header.
	Basic bool `json:"basic,omitempty"`
	// Redirect is the address that it was registered with, if it may be used for another sign-in.
	Redirect string `json:"redirect,omitempty"`
}

func (c client) style() oauth2.AuthStyle {
	if c.Basic {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

func (g *grant) take(token *oauth2.Token) {
	g.Access, g.Refresh = token.AccessToken, cmp.Or(token.RefreshToken, g.Refresh)
	g.Renew, g.Expiry = time.Time{}, token.Expiry
	if !token.Expiry.IsZero() {
		g.Renew = token.Expiry.Add(-min(30*time.Second, time.Until(token.Expiry)/4))
	}
}

func accountPath(folder, name string, server *url.URL) string {
	return filepath.Join(folder, fmt.Sprintf("%.16x.json", sha256.Sum256(fmt.Appendf(nil, "%q %q", name, server))))
}

// load reads the file. One that is missing or damaged, or is of another client than the config
// names, holds no sign-in.
func (a *Account) load() (grant, error) {
	var g grant
	data, err := robustio.ReadFile(a.path) // on Windows, it waits for a process that is replacing the file
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return g, fmt.Errorf("its sign-in cannot be read: %w", err)
	}
	if json.Unmarshal(data, &g) != nil {
		return grant{}, nil
	}
	if g.Client.Configured && g.Client.ID != a.config.ClientID {
		return grant{Demand: g.Demand}, nil
	}
	a.remember(&g)
	return g, nil
}

// update changes the file, which no other process does meanwhile. An empty grant removes it.
func (a *Account) update(ctx context.Context, change func(*grant) error) error {
	lock, err := a.lock(ctx)
	if err != nil {
		return fmt.Errorf("its sign-in cannot be stored: %w", err)
	}
	defer func() { _ = lock.Close() }()
	g, err := a.load()
	if err != nil {
		return err
	}
	before := g
	switch err = change(&g); {
	case err != nil:
		return err
	case reflect.DeepEqual(g, grant{}):
		err = os.RemoveAll(a.path)
	case !reflect.DeepEqual(g, before):
		err = a.save(g)
	}
	if err != nil {
		return fmt.Errorf("its sign-in cannot be stored: %w", err)
	}
	return nil
}

// lock takes a lock that lasts until it is closed, or this process dies.
func (a *Account) lock(ctx context.Context) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(a.path), 0o700); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, 3*requestTimeout, errors.New("another process holds its lock"))
	defer stop()
	var file *lockedfile.File
	var err error
	taken := make(chan struct{})
	go func() { // the system's wait cannot be cut short
		file, err = lockedfile.OpenFile(a.path+".lock", os.O_CREATE|os.O_RDWR, 0o600)
		select {
		case taken <- struct{}{}:
		case <-ctx.Done():
			if err == nil {
				_ = file.Close()
			}
		}
	}()
	select {
	case <-taken:
		return file, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// save replaces the file in one step, so that a reader needs no lock.
func (a *Account) save(g grant) error {
	data, err := json.MarshalIndent(g, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(a.path), "new-*") // only its owner may read it
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return robustio.Rename(file.Name(), a.path)
}
