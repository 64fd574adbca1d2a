// Command massdebug opens the recordings of package record, with none of the recorded program's
// code. It shows them in a browser, and answers questions about them.
//
//   - To find a bug with no question in mind, run "massdebug suspects run.mdrec".
//   - To look through a recording in a browser, run "massdebug open run.mdrec".
//   - To list the commands, run "massdebug help". For the flags of one, run "massdebug help COMMAND".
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
	"github.com/massdebug/massdebug/internal/base/usage"
)

const program = "massdebug"

// commands lists the commands, in the order of the help.
func commands() []*command {
	others := []*command{&exportCommand, &trimCommand, completionCommand()}
	return slices.Concat([]*command{&openCommand}, questionCommands(), others)
}

func main() { cli.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &call{ctx: ctx, stdout: stdout, stderr: stderr}
	defer c.closeFiles()
	err := c.dispatch(args)
	code := cli.ExitError
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errCheckFailed):
		return cli.ExitCheckFailed
	case isClosedPipe(err):
		return cli.ExitClosedPipe
	case errors.Is(err, context.Canceled):
		code = cli.ExitInterrupted
		err = errors.New("interrupted")
	case isUsageError(err):
		code = cli.ExitUsage
	}
	cli.Complain(stderr, program, err)
	return code
}

// isUsageError reports whether err is a mistake in the command line, including one in a search.
func isUsageError(err error) bool {
	return usage.IsMistake(err) || errors.As(err, new(*debugcore.SearchError))
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

func (c *call) dispatch(args []string) error {
	at := commandIndex(args)
	switch {
	case len(args) == 0:
		fmt.Fprint(c.stderr, overview(), "\n")
		return usage.Errorf("name a command")
	case isWord(args[0], "version"):
		return c.println(cli.Version(program))
	case isWord(args[0], "help", "h"):
		return c.help(args[1:])
	case at < 0:
		return usage.Errorf("name a command; see %s -help", program)
	}
	command := commandNamed(args[at])
	if command == nil {
		return unknownCommand(args[at])
	}
	params, execute := command.declare(c)
	rest := slices.Delete(slices.Clone(args), at, at+1)
	files, err := command.parse(params, rest)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return c.println(command.help(params))
	case err != nil:
		return usage.Mark(err)
	}
	return execute(files)
}

// help prints the help of the command that args name, or else the overview.
func (c *call) help(args []string) error {
	if len(args) == 0 || isFlag(args[0]) || isWord(args[0], "help", "h", "version") {
		return c.println(overview())
	}
	command := commandNamed(args[0])
	if command == nil {
		return unknownCommand(args[0])
	}
	params, _ := command.declare(c)
	return c.println(command.help(params))
}

// commandIndex returns the index of the argument that should name the command, or -1. Flags may come
// first, as in "massdebug -json info run.mdrec". A known command's name is then preferred, because
// an earlier argument may be a flag's value.
func commandIndex(args []string) int {
	if len(args) > 0 && isFlag(args[0]) {
		isCommand := func(arg string) bool { return commandNamed(arg) != nil }
		if i := slices.IndexFunc(args, isCommand); i >= 0 {
			return i
		}
	}
	return slices.IndexFunc(args, func(arg string) bool { return !isFlag(arg) })
}

// isWord reports whether arg is one of words, with or without leading dashes.
func isWord(arg string, words ...string) bool {
	return slices.Contains(words, strings.TrimLeft(arg, "-"))
}

func commandNamed(name string) *command {
	for _, command := range commands() {
		if strings.EqualFold(command.name, name) {
			return command
		}
	}
	return nil
}

func unknownCommand(name string) error {
	if strings.HasSuffix(name, ".mdrec") {
		return usage.Errorf("a command comes before the file, as in: %s open %s", program, printable.ShellWord(name))
	}
	var names []string
	for _, command := range commands() {
		names = append(names, command.name)
	}
	if hint := suggest.Hint(name, names); hint != "" {
		return usage.Errorf("there is no command %.80q%s", name, hint)
	}
	return usage.Errorf("there is no command %.80q; want %s", name, suggest.Either(names))
}

func overview() string {
	var text strings.Builder
	text.WriteString("massdebug answers questions about a recording of an ECS world.\n\nCommands:\n")
	for _, command := range commands() {
		fmt.Fprintf(&text, "  %-30s %s\n", command.name+" "+command.operands, command.summary)
	}
	text.WriteString("\nExamples:\n")
	for _, command := range commands() {
		fmt.Fprintf(&text, "  %s %s %s\n", program, command.name, command.examples[0].Args)
	}
	text.WriteString("\nRun \"massdebug COMMAND -help\" for its flags, and \"massdebug -version\" for the version.")
	return text.String()
}
