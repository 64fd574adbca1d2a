package main

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/massdebug/massdebug/internal/base/cli"
)

// command is a subcommand, such as "find".
type command struct {
	name string
	// operands lists the operands' names, separated by spaces. The last is in brackets if it is
	// optional, and has "..." if it may be repeated.
	operands string
	summary  string
	about    string
	// examples holds pairs of a command's arguments and their explanation.
	examples [][2]string
	declare  declaration
}

// declaration adds a command's flags, and returns the function to call once they are parsed.
type declaration func(*call, *flag.FlagSet) func(operands []string) error

// flagSyntax matches a flag, but not a negative number or a search such as "-Velocity.X > 3".
var flagSyntax = regexp.MustCompile(`^--?[A-Za-z][\w-]*($|=$|=[^=])`)

func isFlag(arg string) bool { return flagSyntax.MatchString(arg) }

// parse sets the flags and returns the operands, which may come in any order. Every argument after
// "--" is an operand.
func (c *command) parse(flags *flag.FlagSet, args []string) ([]string, error) {
	var operands, flagArgs []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		switch {
		case !isFlag(arg):
			operands = append(operands, arg)
		case takesValue(flags, arg) && i+1 < len(args):
			flagArgs = append(flagArgs, arg, args[i+1])
			i++
		default:
			flagArgs = append(flagArgs, arg)
		}
	}
	flags.SetOutput(io.Discard)
	if err := flags.Parse(flagArgs); err != nil {
		return nil, cli.Explain(err, flags)
	}
	return operands, c.checkCount(operands)
}

func takesValue(flags *flag.FlagSet, arg string) bool {
	f := flags.Lookup(strings.TrimLeft(arg, "-"))
	if f == nil {
		return false
	}
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	isBool := ok && value.IsBoolFlag()
	return !isBool
}

func (c *command) checkCount(operands []string) error {
	names := strings.Fields(c.operands)
	last := names[len(names)-1]
	switch n := len(operands); {
	case n < len(names) && !strings.HasPrefix(names[n], "["):
		missing := strings.TrimSuffix(names[n], "...")
		return fmt.Errorf("%s is missing; for example: %s %s %s", missing, program, c.name, c.examples[0][0])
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
