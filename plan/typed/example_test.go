package typed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/callplan/callplan/plan/typed"
	"github.com/callplan/callplan/tool"
)

type Repo struct {
	Repo string `json:"repo"`
}

type Issue struct {
	Number int  `json:"number"`
	Stale  bool `json:"stale"`
}

type Closing struct {
	Repo
	Number int `json:"number"`
}

var (
	listIssues = tool.Func("github.listIssues", "List issues", func(context.Context, Repo) ([]Issue, error) {
		return []Issue{{1, true}, {2, false}, {3, true}}, nil
	})
	closeIssue = tool.Func("github.closeIssue", "Close an issue", func(_ context.Context, c Closing) (string, error) {
		return fmt.Sprintf("%s#%d", c.Repo.Repo, c.Number), nil
	})
)

func Example() {
	p, err := typed.Build("close stale issues", func(b *typed.Builder) typed.Value[[]string] {
		issues := typed.Call(b, listIssues, Repo{"api"})
		stale := typed.Filter(b, issues, func(issue typed.Value[Issue]) typed.Value[bool] {
			return typed.Field(issue, func(i *Issue) *bool { return &i.Stale })
		})
		return typed.Each(b, stale, 10, func(b *typed.Builder, issue typed.Value[Issue]) typed.Value[string] {
			number := typed.Field(issue, func(i *Issue) *int { return &i.Number })
			return typed.Call(b, closeIssue, Closing{Repo: Repo{"api"}},
				typed.Set(func(c *Closing) *int { return &c.Number }, number))
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	text, err := p.Encode()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// {
	//   "version": 1,
	//   "intent": "close stale issues",
	//   "steps": [
	//     { "id": "s1", "call": "github.listIssues", "args": {"repo": "api"} },
	//     { "id": "s3", "after": ["s1"], "let": "s1.filter(fn(s2, s2.stale))" },
	//     { "id": "s6", "after": ["s3"], "each": "s3", "as": "s4", "max": 10, "steps": [
	//       { "id": "s5", "call": "github.closeIssue", "args": {"repo": "api", "number": "=s4.number"} }
	//     ], "output": "s5" }
	//   ],
	//   "output": "s6"
	// }
}
