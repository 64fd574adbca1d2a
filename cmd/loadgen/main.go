// Command loadgen simulates a battle of a million entities on Arche, debugs it on every frame, and
// reports what that cost. It also serves the panel, writes pictures and profiles, and finds how
// many entities fit in a given time. Run "loadgen -help" for its flags and examples.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/massdebug/massdebug/cmd/loadgen/internal/loadgen"
	"github.com/massdebug/massdebug/internal/printable"
)

// The exit codes. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	exitError       = 1
	exitRefused     = 2
	exitFailed      = 3
	exitInterrupted = 130
	exitClosedPipe  = 141
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	surviveClosedPipe()
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	command, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(stdout, help())
	case err != nil:
		complain(stderr, err)
		return exitRefused
	case command.version:
		_, err = fmt.Fprintln(stdout, version())
	case command.list:
		err = loadgen.List(command.Config, stdout)
	default:
		err = loadgen.Run(ctx, command.Config, stdout, stderr)
	}
	code := exitCode(err)
	if code != 0 && code != exitClosedPipe {
		complain(stderr, err)
	}
	return code
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, &loadgen.RefusedError{}):
		return exitRefused
	case errors.As(err, &loadgen.FailedError{}):
		return exitFailed
	case errors.Is(err, loadgen.ErrInterrupted):
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	default:
		return exitError
	}
}

// complain writes one line, whatever the user's text in the error holds.
func complain(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "loadgen:", printable.Clean(strings.ReplaceAll(err.Error(), "\n", "; ")))
}

func version() string {
	module := "(unknown version)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("loadgen %s, %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
