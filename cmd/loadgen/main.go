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
	"syscall"

	"github.com/massdebug/massdebug/cmd/loadgen/internal/loadgen"
	"github.com/massdebug/massdebug/internal/base/cli"
)

func main() { cli.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	command, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(stdout, help())
	case err != nil:
		cli.Complain(stderr, "loadgen", err)
		return cli.ExitUsage
	case command.version:
		_, err = fmt.Fprintln(stdout, cli.Version("loadgen"))
	case command.list:
		err = loadgen.List(command.Config, stdout)
	default:
		err = loadgen.Run(ctx, command.Config, stdout, stderr)
	}
	code := exitCode(err)
	if code != 0 && code != cli.ExitClosedPipe {
		cli.Complain(stderr, "loadgen", err)
	}
	return code
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, &loadgen.RefusedError{}):
		return cli.ExitUsage
	case errors.As(err, &loadgen.FailedError{}):
		return cli.ExitCheckFailed
	case errors.Is(err, loadgen.ErrInterrupted):
		return cli.ExitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return cli.ExitClosedPipe
	default:
		return cli.ExitError
	}
}
