package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/suggest"
)

// ListFlags writes a line of help for each flag. A flag's usage text must have the form "VALUE: meaning".
func ListFlags(w io.Writer, flags *flag.FlagSet) {
	flags.VisitAll(func(f *flag.Flag) {
		value, usage, _ := strings.Cut(f.Usage, ": ")
		if !slices.Contains([]string{"", "0", "0s", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "  %-22s %s\n", "-"+f.Name+" "+value, usage)
	})
}

// Explain adds advice to an error from package flag: a similar flag, or how to get help. The flag set's
// name must be the command as the user types it.
func Explain(err error, flags *flag.FlagSet) error {
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: "); ok {
		var names []string
		flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
		err = errors.New("unknown flag " + name)
		if hint := suggest.Hint(name, names); hint != "" {
			return fmt.Errorf("%w%s", err, hint)
		}
	}
	return fmt.Errorf("%w; see %s -help", err, flags.Name())
}

// Count is a whole number that may be written as 1000000, 1_000_000, 1e6, 1000k or 1M.
type Count int

func (c *Count) String() string { return strconv.Itoa(int(*c)) }

// Set implements [flag.Value].
func (c *Count) Set(text string) error {
	n, err := human.ParseNumber(text)
	if err != nil || n != math.Trunc(n) {
		return errors.New("want a whole number")
	}
	if math.Abs(n) > min(math.MaxInt, 1<<53) {
		return errors.New("the number is too large")
	}
	*c = Count(n)
	return nil
}
