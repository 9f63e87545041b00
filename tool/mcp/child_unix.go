//go:build unix

package mcp

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a child a process group of its own. Ctrl-C then reaches only this process, which
// can settle its calls first, and a launcher such as npx can be stopped with all that it started.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func terminate(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
