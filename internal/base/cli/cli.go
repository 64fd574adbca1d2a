// Package cli holds what the commands have in common: signals, exit codes, flags and a progress line.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// The exit codes. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	ExitError       = 1
	ExitUsage       = 2
	ExitCheckFailed = 3
	ExitInterrupted = 130
	ExitClosedPipe  = 141
)

// Main calls run, and exits with the code that run returns. Ctrl-C or SIGTERM cancels run's context.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	surviveClosedPipe()
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Complain prints an error on one line. The error may quote the user's text, so control characters are escaped.
func Complain(stderr io.Writer, program string, err error) {
	oneLine := strings.ReplaceAll(err.Error(), "\n", "; ")
	fmt.Fprintln(stderr, program+":", printable.Clean(oneLine))
}

// Version returns a line that says how a program was built.
func Version(program string) string {
	module := "(unknown version)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s, %s %s/%s", program, module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
