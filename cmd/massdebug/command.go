package main

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/query"
)

// command is a subcommand, such as "find".
type command struct {
	name string
	// operands lists the operands' names, separated by spaces. The last is in brackets if it is
	// optional, and has "..." if it may be repeated.
	operands string
	summary  string
	about    string
	examples []query.Example
	// declare returns the command's parameters, and the function to call once they are set.
	declare func(*call) (*query.Params, func(files []string) error)
}

// flagSyntax matches a flag, but not a negative number or a search such as "-Velocity.X > 3".
var flagSyntax = regexp.MustCompile(`^--?[A-Za-z][\w-]*($|=$|=[^=])`)

func isFlag(arg string) bool { return flagSyntax.MatchString(arg) }

func (c *command) flagSet(params *query.Params) *flag.FlagSet {
	flags := flag.NewFlagSet(program+" "+c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, value := range params.Flags() {
		flags.Var(value, value.Flag, value.Help)
	}
	return flags
}

// parse sets the parameters, and returns the files to read. Flags and operands may come in any order. Every
// argument after "--" is an operand.
func (c *command) parse(params *query.Params, args []string) (files []string, err error) {
	flags := c.flagSet(params)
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
	if err := flags.Parse(flagArgs); err != nil {
		return nil, cli.Explain(err, flags)
	}
	if err := c.checkCount(operands); err != nil {
		return nil, err
	}
	files = operands
	if len(params.Operands()) > 0 {
		files = operands[:1]
	}
	if err := params.SetOperands(operands[len(files):]); err != nil {
		return nil, err
	}
	return files, params.Check()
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
		return fmt.Errorf("%s is missing; for example: %s %s %s", missing, program, c.name, c.examples[0].Args)
	case n > len(names) && last == "EXPR":
		return fmt.Errorf("unexpected argument %.80q: put the whole expression in quotes", operands[len(names)])
	case n > len(names) && last == "FILE":
		return fmt.Errorf("unexpected argument %.80q: %s takes one FILE; if a pattern matched several, name one",
			operands[len(names)], c.name)
	case n > len(names) && !strings.Contains(last, "..."):
		return fmt.Errorf("unexpected argument %.80q: %s takes %s", operands[len(names)], c.name, c.operands)
	}
	return nil
}

func (c *command) help(params *query.Params) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s %s %s [flags]\n\n%s\n\nExamples:\n", program, c.name, c.operands, c.about)
	for _, example := range c.examples {
		fmt.Fprintf(&text, "  %s %s %s\n      %s\n", program, c.name, example.Args, example.Meaning)
	}
	text.WriteString("\nFlags, before or after the arguments:\n")
	cli.ListFlags(&text, c.flagSet(params))
	return strings.TrimSuffix(text.String(), "\n")
}
