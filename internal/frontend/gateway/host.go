package gateway

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/text/lazy"
	"github.com/callplan/callplan/internal/timing"
)

// A server's state, such as a browser's open page, is in the process that the gateway started. So a
// gateway leaves its address for each of its sessions in a folder, and another process that would go on
// with one of their runs asks it to. The request carries no answer, and can approve nothing.

// An address says where a session's gateway listens on loopback.
type address struct {
	Port  int    `json:"port"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
}

const (
	// handOverTimeout is how long a gateway may take to say that it is there.
	handOverTimeout = 10 * time.Second
	// An address that is older than this was left by a gateway that was killed.
	addressLife = 90 * 24 * time.Hour
	// wentOn is the body of the reply once the run has ended or must wait.
	wentOn = "went on"
)

var sessionName = lazy.Regexp(`^mcp-[0-9a-f]+$`)

// A host takes up the gateway's runs for other processes.
type host struct {
	folder  string
	address address
	server  *http.Server
	// sessions holds those for which the address was written.
	sessions sync.Map
}

// Host lets other processes hand this gateway's runs back to it, through folder: see [HandOver]. Call it
// before the gateway serves.
func (g *Gateway) Host(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(folder) // tidying up may fail
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > addressLife {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{run}", g.goOn)
	g.host = &host{
		folder: folder, address: address{Port: listener.Addr().(*net.TCPAddr).Port, Token: rand.Text(), PID: os.Getpid()},
		server: &http.Server{Handler: routes, ReadHeaderTimeout: handOverTimeout},
	}
	go func() { _ = g.host.server.Serve(listener) }() // it ends when it is closed
	return nil
}

// claim says that a session's runs are this gateway's. If that fails, whoever answers one drives it.
func (h *host) claim(session string) {
	if h == nil {
		return
	}
	h.sessions.Store(session, true)
	if readAddress(h.folder, session) != h.address {
		data, _ := json.Marshal(h.address)
		_ = os.WriteFile(filepath.Join(h.folder, session), data, 0o600)
	}
}

func (h *host) close() {
	if h == nil {
		return
	}
	_ = h.server.Close()
	for session := range h.sessions.Range {
		if readAddress(h.folder, session.(string)) == h.address {
			_ = os.Remove(filepath.Join(h.folder, session.(string)))
		}
	}
}

// readAddress gives the zero address if a session has none.
func readAddress(folder, session string) (found address) {
	if !sessionName().MatchString(session) { // any other name is a user's, and may be a path
		return address{}
	}
	if data, err := os.ReadFile(filepath.Join(folder, session)); err != nil || json.Unmarshal(data, &found) != nil {
		return address{}
	}
	return found
}

// goOn drives a run until it ends or must wait, even if the process that asked goes away.
func (g *Gateway) goOn(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.host.address.Token)) != 1 {
		http.Error(w, "this is not the gateway that left the address", http.StatusUnauthorized)
		return
	}
	g.mu.Lock()
	if g.life.Err() != nil {
		g.mu.Unlock()
		http.Error(w, "the gateway is shutting down", http.StatusServiceUnavailable)
		return
	}
	g.workers.Add(1)
	g.mu.Unlock()
	defer g.workers.Done()

	w.WriteHeader(http.StatusAccepted)
	_ = http.NewResponseController(w).Flush()
	g.opts.Reload()
	for range timing.Polls(r.Context(), 10*time.Millisecond, 500*time.Millisecond) {
		result, err := g.engine.Resume(g.life, r.PathValue("run"))
		if err != nil || g.life.Err() != nil {
			return
		}
		if result.Status != callplan.Running { // otherwise a supervisor has already taken it up
			_, _ = io.WriteString(w, wentOn)
			return
		}
	}
}

// HandOver has the gateway of a session go on with one of its runs, and waits until the run ends or must
// wait. It reports false if there is no such gateway in another process, or that one could not see the run
// through. If ctx ends first, the gateway may have the run, so it reports true.
func HandOver(ctx context.Context, folder, session, run string) bool {
	to := readAddress(folder, session)
	if to.Port == 0 || to.PID == os.Getpid() {
		return false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("http://127.0.0.1:%d/%s", to.Port, url.PathEscape(run)), nil)
	if err != nil {
		return false
	}
	request.Header.Set("Authorization", "Bearer "+to.Token)
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{ResponseHeaderTimeout: handOverTimeout, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return ctx.Err() != nil
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusAccepted {
		return false
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, int64(len(wentOn))))
	return string(body) == wentOn || ctx.Err() != nil
}
