//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// surviveClosedPipe turns a write to a closed pipe into an error. Otherwise SIGPIPE would end the
// process before it had written its files, and would hide the exit code of a failed check.
func surviveClosedPipe() { signal.Ignore(syscall.SIGPIPE) }
