package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version gives what the go command stamped: a tag, or a pseudo-version that names the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  callplan version",
		Args:    takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			cmd.Printf("callplan %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
