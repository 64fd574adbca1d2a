// Command massdebug opens the recordings of package record, with none of the recorded program's
// code. It shows them in a browser, and answers questions about them. Run "massdebug -help".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/search"
)

const program = "massdebug"

var commands = []*command{&openCommand, &infoCommand, &findCommand, &firstCommand, &historyCommand, &seriesCommand, &systemsCommand, &diffCommand, &exportCommand}

// usageError is a fault in what was typed.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { cli.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &call{ctx: ctx, stdout: stdout, stderr: stderr}
	defer c.closeFiles()
	err := c.dispatch(args)
	code := cli.ExitError
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errParted):
		return cli.ExitCheckFailed
	case isClosedPipe(err):
		return cli.ExitClosedPipe
	case errors.Is(err, context.Canceled):
		code, err = cli.ExitInterrupted, errors.New("interrupted")
	case errors.As(err, &usageError{}), errors.As(err, new(*debugcore.SearchError)), errors.As(err, new(*search.Error)):
		code = cli.ExitUsage
	}
	cli.Complain(stderr, program, err)
	return code
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

func (c *call) dispatch(args []string) error {
	// A flag may come before the command, as in "massdebug -json info run.mdrec".
	at := slices.IndexFunc(args, func(arg string) bool { return !isFlag(arg) })
	if len(args) > 0 && isFlag(args[0]) {
		if named := slices.IndexFunc(args, func(arg string) bool { return commandNamed(arg) != nil }); named >= 0 {
			at = named
		}
	}
	switch {
	case len(args) == 0:
		fmt.Fprint(c.stderr, overview(), "\n")
		return usagef("name a command")
	case isWord(args[0], "version"):
		return c.println(cli.Version(program))
	case isWord(args[0], "help", "h") && len(args) == 1:
		return c.println(overview())
	case isWord(args[0], "help", "h"):
		return c.dispatch([]string{args[1], "-help"})
	case at < 0:
		return usagef("name a command; see %s -help", program)
	}
	command := commandNamed(args[at])
	if command == nil {
		return unknownCommand(args[at])
	}
	flags := flag.NewFlagSet(program+" "+command.name, flag.ContinueOnError)
	do := command.declare(c, flags)
	operands, err := command.parse(flags, slices.Delete(slices.Clone(args), at, at+1))
	switch {
	case errors.Is(err, flag.ErrHelp):
		return c.println(command.help(flags))
	case err != nil:
		return usageError{err}
	}
	return do(operands)
}

// isWord reports whether an argument is one of some words, with or without dashes.
func isWord(arg string, words ...string) bool {
	return slices.Contains(words, strings.TrimLeft(arg, "-"))
}

func commandNamed(name string) *command {
	for _, command := range commands {
		if strings.EqualFold(command.name, name) {
			return command
		}
	}
	return nil
}

func unknownCommand(name string) error {
	if strings.HasSuffix(name, ".mdrec") {
		return usagef("a command comes before the file, as in: %s open %s", program, printable.ShellWord(name))
	}
	var names []string
	for _, command := range commands {
		names = append(names, command.name)
	}
	if hint := suggest.Hint(name, names); hint != "" {
		return usagef("there is no command %.80q%s", name, hint)
	}
	return usagef("there is no command %.80q; want %s", name, suggest.Either(names))
}

func overview() string {
	var text strings.Builder
	text.WriteString("massdebug answers questions about a recording of an ECS world.\n\nCommands:\n")
	for _, command := range commands {
		fmt.Fprintf(&text, "  %-30s %s\n", command.name+" "+command.operands, command.summary)
	}
	text.WriteString("\nExamples:\n")
	for _, command := range commands {
		fmt.Fprintf(&text, "  %s %s %s\n", program, command.name, command.examples[0][0])
	}
	text.WriteString("\nRun \"massdebug COMMAND -help\" for its flags, and \"massdebug -version\" for the version.")
	return text.String()
}
