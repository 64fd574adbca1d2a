//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// surviveClosedPipe turns a write to a closed pipe into an error. The signal would end the process
// with its files unwritten, and hide the exit code of a failed check.
func surviveClosedPipe() { signal.Ignore(syscall.SIGPIPE) }
