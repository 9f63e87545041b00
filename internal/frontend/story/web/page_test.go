package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/tool"
)

const testSecret = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// A fixture is a page over one run that a model started, which waits to send a message.
type fixture struct {
	*Page
	t       *testing.T
	run     *callplan.Result
	replied string
	sent    atomic.Int32
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	engine := f.serve(tool.Tool{Name: "mail.send", Handler: func(context.Context, tool.Call) (json.RawMessage, error) {
		f.sent.Add(1)
		return nil, nil
	}})
	reply := engine.Model("s").Call(t.Context(), "execute", json.RawMessage(`{"script": "await mail.send({to: 'ada'}); return new Set()"}`))
	f.run, f.replied = reply.Result, reply.Text
	return f
}

// serve starts the page, over a new engine with those tools.
func (f *fixture) serve(tools ...tool.Tool) *callplan.Engine {
	set, err := tool.NewSet(tools...)
	if err != nil {
		f.t.Fatal(err)
	}
	engine, err := callplan.New(callplan.Config{Tools: set})
	if err != nil {
		f.t.Fatal(err)
	}
	if f.Page, err = Listen(engine, "localhost:0", testSecret, Options{}); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(f.Close)
	return engine
}

// request goes to the page with the secret, and then with the headers, each "Name: value".
func (f *fixture) request(method, path, body string, headers ...string) (*http.Response, string) {
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.origin+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+testSecret)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response, string(text)
}

func TestOnlyThePersonCanAnswer(t *testing.T) {
	f := newFixture(t)
	api := "/api/runs/" + f.run.Run
	allow := `{"answers": [{"binding": "` + f.run.Questions[0].Binding + `", "choice": "allow"}]}`
	for header, want := range map[string]int{
		"Authorization: ":                  http.StatusUnauthorized,
		"Authorization: Bearer wrong":      http.StatusUnauthorized,
		"Origin: https://example.com":      http.StatusForbidden,
		"Origin: http://127.0.0.1:1":       http.StatusForbidden,
		"Origin: null":                     http.StatusForbidden,
		"Host: example.com":                http.StatusForbidden,
		"Host: localhost.example.com:7411": http.StatusForbidden,
	} {
		for _, route := range [][2]string{
			{"GET", "/api/runs"}, {"GET", api}, {"GET", api + "/calls/" + f.run.Calls[0].Key},
			{"POST", api + "/answers"}, {"POST", api + "/resume"}, {"POST", api + "/stop"}, {"POST", api + "/undo"},
			{"GET", api + "/undo"}, {"GET", api + "/arguments/" + f.run.Questions[0].Binding}, {"POST", api + "/rule"}, {"POST", api + "/rule/preview"},
		} {
			if response, _ := f.request(route[0], route[1], allow, header); response.StatusCode != want {
				t.Errorf("%s with %q: status %d, want %d", route, header, response.StatusCode, want)
			}
		}
	}
	for body, want := range map[string]int{
		`{"answers": [{"choice": "allow"}]}`:                    http.StatusConflict,
		`{"answers": [{"binding": "old", "choice": "allow"}]}`:  http.StatusConflict,
		strings.Replace(allow, `"allow"`, `"perhaps"`, 1):       http.StatusBadRequest,
		strings.Replace(allow, `"answers"`, `"misspelling"`, 1): http.StatusBadRequest,
		"": http.StatusBadRequest,
	} {
		if response, text := f.request("POST", api+"/answers", body); response.StatusCode != want {
			t.Errorf("%s: status %d (%s), want %d", body, response.StatusCode, text, want)
		}
	}
	if f.sent.Load() != 0 {
		t.Fatal("a refused request made the call")
	}
	if response, text := f.request("POST", api+"/answers", allow, "Origin: "+f.origin); response.StatusCode != http.StatusOK {
		t.Fatal(text)
	}
	f.drives.Wait()
	if f.sent.Load() != 1 {
		t.Errorf("the answer made %d calls", f.sent.Load())
	}
}

func TestLinkGivesNothingAway(t *testing.T) {
	f := newFixture(t)
	link := f.Link(f.run.Run)
	response, text := f.request("GET", strings.TrimPrefix(link, f.origin), "", "Authorization: ")
	if response.StatusCode != http.StatusOK || strings.Contains(link+text, testSecret) || strings.Contains(text, "mail.send") {
		t.Errorf("%s gave %d:\n%s", link, response.StatusCode, text)
	}
	if policy := response.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestRunShowsTheReplyAndIsSentOnlyWhenChanged(t *testing.T) {
	f := newFixture(t)
	response, text := f.request("GET", "/api/runs/"+f.run.Run, "")
	var view runView
	if err := json.Unmarshal([]byte(text), &view); err != nil || view.Reply == "" || view.Reply != f.replied {
		t.Errorf("the reply is %q, want %q (%v)", view.Reply, f.replied, err)
	}
	if again, _ := f.request("GET", "/api/runs/"+f.run.Run, "", "If-None-Match: "+response.Header.Get("ETag")); again.StatusCode != http.StatusNotModified {
		t.Errorf("an unchanged run has the status %d", again.StatusCode)
	}
	if missing, _ := f.request("GET", "/api/runs/nonesuch", ""); missing.StatusCode != http.StatusNotFound {
		t.Errorf("an unknown run has the status %d", missing.StatusCode)
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	for host, want := range map[string]bool{"localhost": true, "127.0.0.1": true, "::1": true, "0.0.0.0": false, "::": false, "example.com": false} {
		if isLoopback(host) != want {
			t.Errorf("isLoopback(%q) is %t", host, !want)
		}
	}
	listener, err := listen(":0")
	if err != nil || !strings.HasPrefix(listener.Addr().String(), "127.0.0.1:") {
		t.Fatalf("a bare port gave %v, %v", listener, err)
	}
	_ = listener.Close()
}

func TestSecretIsSharedAndPrivate(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "state")
	secrets := make([]string, 8)
	var all sync.WaitGroup
	for i := range secrets {
		all.Go(func() { secrets[i], _ = Secret(folder) })
	}
	all.Wait()
	if len(secrets[0]) < shortestSecret || strings.Join(secrets, "") != strings.Repeat(secrets[0], len(secrets)) {
		t.Errorf("got %q, want one secret", secrets)
	}
	file := filepath.Join(folder, "page-secret")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file is %v, %v", info, err)
	}
	if err := os.Truncate(file, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := Secret(folder); err == nil {
		t.Error("an empty secret was accepted")
	}
}

func TestAQuestionShowsTheScriptsFindings(t *testing.T) {
	f := newFixture(t)
	if _, text := f.request("GET", "/api/runs/"+f.run.Run, ""); !strings.Contains(text, `"findings":["The script may have a mistake on line 1: a Set`) {
		t.Error(text)
	}
}

func TestTheListCountsOnlySoFarAndPutsAnOldQuestionFirst(t *testing.T) {
	f := newFixture(t)
	for range 1020 {
		if _, err := f.engine.Run(t.Context(), "1", callplan.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	for query, want := range map[string]string{
		"": "page 1: 50 of 1000, true, first true", "page=2": "page 2: 50 of 1021, false, first false", "page=99999999999999999": "page 21: 21 of 1021, false, first false",
		"status=waiting": "page 1: 1 of 1, false, first true", "status=suspended": "page 1: 1 of 1, false, first true", "status=done": "page 1: 50 of 1000, true, first false",
	} {
		var list runList
		_, text := f.request("GET", "/api/runs?"+query, "")
		if err := json.Unmarshal([]byte(text), &list); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("page %d: %d of %d, %t, first %t", list.Page, len(list.Runs), list.Total, list.Uncounted, list.Runs[0].Run == f.run.Run); got != want {
			t.Errorf("%q gave %s, want %s", query, got, want)
		}
	}
}
