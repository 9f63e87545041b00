package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	callexec "github.com/callplan/callplan/exec"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/frontend/gateway"
	"github.com/callplan/callplan/internal/frontend/story"
	"github.com/callplan/callplan/tool/mcp"
)

const (
	codeSignIn = "sign-in-failed"
	// loginTimeout is how long the person has to come back from the browser.
	loginTimeout = 10 * time.Minute
)

func (a *app) loginCommand() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Sign in to a server that uses OAuth",
		Long: `Sign in to a server in your browser, and go on with the runs that wait for that. The tokens stay in
your state folder, and every callplan of yours uses and renews them.

If the browser is on another machine, it ends on a page that does not load. Paste that page's
address here.`,
		Example: `  callplan login linear --config mcp.json
  callplan login linear --no-browser`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRemoteServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, folder, err := a.serverToSignIn(args[0])
			if err != nil {
				return err
			}
			if server.Skip != "" {
				return refusal(codeConfig, "the server %s is unavailable: %s", server.Name, server.Skip)
			}
			ctx, stop := context.WithTimeoutCause(cmd.Context(), loginTimeout, errors.New("the browser did not come back in time"))
			defer stop()
			err = mcp.Login(ctx, server, folder, func(address string) error {
				a.log.Say("Sign in to %s at:\n\n%s\n", story.Line(server.Name), story.Line(address))
				if !noBrowser {
					openBrowser(address)
				}
				go a.takePastedAddress(ctx, address)
				return nil
			})
			if err != nil {
				return refusal(codeSignIn, "cannot sign in to %s: %v", server.Name, err)
			}
			if !a.json {
				a.log.Say("Signed in to %s.", story.Line(server.Name))
			}
			a.replySignIn(server.Name, a.resumeWaiters(cmd.Context(), server.Name))
			return nil
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address to visit")
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "logout SERVER",
		Short:             "Remove your sign-in to a server",
		Long:              "Remove a server's tokens from your state folder, and ask its authorization server to revoke them.",
		Example:           "  callplan logout linear --config mcp.json",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeRemoteServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, folder, err := a.serverToSignIn(args[0])
			if err != nil {
				return err
			}
			if server.URL == "" && server.Skip != "" {
				return refusal(codeConfig, "the server %s is unavailable: %s", server.Name, server.Skip)
			}
			switch had, err := mcp.Logout(cmd.Context(), server, folder); {
			case err != nil:
				return refusal(codeSignIn, "cannot sign out of %s: %v", server.Name, err)
			case a.json:
				a.replySignIn(server.Name, nil)
			case had:
				a.log.Say("Signed out of %s.", story.Line(server.Name))
			default:
				a.log.Say("You were not signed in to %s.", story.Line(server.Name))
			}
			return nil
		},
	}
}

// serverToSignIn finds a server in the config, and the folder for its tokens.
func (a *app) serverToSignIn(name string) (_ mcp.Server, folder string, _ error) {
	cfg, err := config.Load(a.chosenConfig())
	if err == nil {
		folder, err = config.TokenFolder()
	}
	if err != nil {
		return mcp.Server{}, "", refusal(codeConfig, "%v", err)
	}
	if i := slices.IndexFunc(cfg.Servers, func(s mcp.Server) bool { return s.Name == name }); i >= 0 {
		return cfg.Servers[i], folder, nil
	}
	hint := "none of its servers has a url"
	if names := remoteServers(cfg); len(names) > 0 {
		hint = "those with a url are " + strings.Join(names, ", ")
	} else if cfg.Path == "" {
		hint = noConfig
	}
	return mcp.Server{}, "", refusal(codeConfig, "the config has no server %q; %s", name, hint)
}

func remoteServers(cfg *config.Config) (names []string) {
	for _, server := range cfg.Servers {
		if server.URL != "" {
			names = append(names, server.Name)
		}
	}
	return names
}

func (a *app) completeRemoteServer(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	cfg, err := config.Load(a.chosenConfig())
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return remoteServers(cfg), cobra.ShellCompDirectiveNoFileComp
}

// openBrowser does its best. The address has been printed in any case.
func openBrowser(address string) {
	words := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
	if chosen := strings.TrimSpace(os.Getenv("BROWSER")); chosen != "" {
		words = strings.Fields(chosen)
		if _, err := exec.LookPath(chosen); err == nil { // a path with spaces
			words = []string{chosen}
		}
	} else if words == nil {
		words = []string{"xdg-open"}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "%s" })
	if browser := exec.Command(words[0], append(words[1:], address)...); browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}

// takePastedAddress visits the page on this machine that a browser on another could not reach.
func (a *app) takePastedAddress(ctx context.Context, signIn string) {
	start, err := url.Parse(signIn)
	if err != nil {
		return
	}
	back, _, _ := strings.Cut(start.Query().Get("redirect_uri"), "?")
	for lines := bufio.NewScanner(a.stdin); lines.Scan() && ctx.Err() == nil; {
		pasted, status := strings.TrimSpace(lines.Text()), 0
		if request, err := http.NewRequestWithContext(ctx, http.MethodGet, pasted, nil); err == nil && strings.HasPrefix(pasted, back+"?") {
			if response, err := new(http.Transport).RoundTrip(request); err == nil {
				status, _ = response.StatusCode, response.Body.Close()
			}
		}
		if status == http.StatusOK {
			return
		}
		if pasted != "" && ctx.Err() == nil {
			a.log.Warn("that is not where this sign-in ends; paste the whole address that starts with " + back)
		}
	}
}

// A resumed is a run that waited for a sign-in, as it stands now.
type resumed struct {
	Run    string          `json:"run"`
	Status callplan.Status `json:"status"`
}

// resumeWaiters goes on with the runs that wait for a server. A failure here does not undo the sign-in.
func (a *app) resumeWaiters(ctx context.Context, server string) (runs []resumed) {
	err := a.with(ctx, setup{}, func(w *workspace) error {
		for _, waiter := range gateway.Waiters(ctx, w.engine, server) {
			var result *callplan.Result
			_, err := w.prepare(ctx, waiter.Run, false)
			if err == nil {
				result, err = w.engine.Answer(ctx, waiter.Run, waiter.Answers...)
			}
			if errors.Is(err, callexec.ErrNoQuestion) || errors.Is(err, callexec.ErrFinished) { // its gateway saw the sign-in first
				result, err = w.engine.Resume(ctx, waiter.Run)
			}
			if err != nil {
				a.log.Warn(fmt.Sprintf("the run %s cannot go on: %v", waiter.Run, err))
				continue
			}
			a.waitForJobs(ctx, w, result.Jobs)
			if runs = append(runs, resumed{result.Run, result.Status}); !a.json {
				a.log.Say("The run %s went on, and its status is %s.", result.Run, result.Status)
				a.log.Suggest("see it", "show", result.Run)
			}
		}
		return nil
	})
	if err != nil {
		a.log.Warn("the runs that wait for it cannot go on: " + err.Error())
	}
	return runs
}

func (a *app) replySignIn(server string, runs []resumed) {
	if a.json {
		a.reply(callplan.Done, struct {
			Status callplan.Status `json:"status"`
			Server string          `json:"server"`
			Runs   []resumed       `json:"runs,omitempty"`
		}{callplan.Done, server, runs})
	}
}
