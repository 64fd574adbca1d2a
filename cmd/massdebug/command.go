package main

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/massdebug/massdebug/internal/base/cli"
)

// command is one of the things that the program does.
type command struct {
	name string
	// operands is their names. The last may be in brackets if it is optional, and end in "...".
	operands string
	summary  string
	about    string
	// examples has what follows the command's name, and what that is for.
	examples [][2]string
	declare  declaration
}

// declaration adds a command's flags, and returns what to call once they are parsed.
type declaration func(*call, *flag.FlagSet) func(operands []string) error

// flagSyntax leaves out a negative number, and a search such as "-Velocity.X > 3".
var flagSyntax = regexp.MustCompile(`^--?[A-Za-z][\w-]*($|=$|=[^=])`)

func isFlag(arg string) bool { return flagSyntax.MatchString(arg) }

// parse sets the flags, wherever they stand, and returns the operands. All that follows "--" is one.
func (c *command) parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var given []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case !isFlag(arg):
			operands = append(operands, arg)
		case takesValue(flags, arg) && i+1 < len(args):
			given, i = append(given, arg, args[i+1]), i+1
		default:
			given = append(given, arg)
		}
	}
	flags.SetOutput(io.Discard)
	if err := flags.Parse(given); err != nil {
		return nil, cli.Explain(err, flags)
	}
	return operands, c.checkCount(operands)
}

func takesValue(flags *flag.FlagSet, arg string) bool {
	f := flags.Lookup(strings.TrimLeft(arg, "-"))
	if f == nil {
		return false
	}
	value, canTell := f.Value.(interface{ IsBoolFlag() bool })
	return !canTell || !value.IsBoolFlag()
}

func (c *command) checkCount(operands []string) error {
	names := strings.Fields(c.operands)
	last := names[len(names)-1]
	switch n := len(operands); {
	case n < len(names) && !strings.HasPrefix(names[n], "["):
		return fmt.Errorf("%s is missing; for example: %s %s %s", strings.TrimSuffix(names[n], "..."), program, c.name, c.examples[0][0])
	case n > len(names) && last == "EXPR":
		return fmt.Errorf("unexpected argument %.80q: put the whole expression in quotes", operands[len(names)])
	case n > len(names) && !strings.Contains(last, "..."):
		return fmt.Errorf("unexpected argument %.80q: %s takes %s", operands[len(names)], c.name, c.operands)
	}
	return nil
}

func (c *command) help(flags *flag.FlagSet) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s %s %s [flags]\n\n%s\n\nExamples:\n", program, c.name, c.operands, c.about)
	for _, example := range c.examples {
		fmt.Fprintf(&text, "  %s %s %s\n      %s\n", program, c.name, example[0], example[1])
	}
	text.WriteString("\nFlags, before or after the arguments:\n")
	cli.ListFlags(&text, flags)
	return strings.TrimSuffix(text.String(), "\n")
}
