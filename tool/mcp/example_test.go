package mcp_test

import (
	"context"
	"fmt"

	"github.com/callplan/callplan/tool/mcp"
)

func Example() {
	client := mcp.Connect(context.Background(), []mcp.Server{
		{Name: "mail", Command: "example-mail-server", Env: map[string]string{"MAILBOX": "inbox"}},
	}, mcp.Options{})
	defer client.Close()

	tools := client.Tools()
	for _, t := range tools.All() {
		fmt.Println(tools.Signature(t.Name))
	}
	for server, reason := range tools.Outages() {
		fmt.Printf("%s is unavailable: %s\n", server, reason)
	}
	// Output:
	// mail is unavailable: its command "example-mail-server" was not found; install it or give its whole path
}
