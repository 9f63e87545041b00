//go:build !unix

package mcp

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func terminate(p *os.Process) { kill(p) }

func kill(p *os.Process) { _ = p.Kill() }
