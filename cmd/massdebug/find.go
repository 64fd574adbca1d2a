package main

import (
	"flag"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

var findCommand = command{
	name:     "find",
	operands: "FILE EXPR",
	summary:  "search one tick",
	about: "Counts the entities that match a search at the end of one tick, and lists the first by UID,\n" +
		"with the values that the search reads. A search is a Go expression; see docs/search.md.",
	examples: [][2]string{
		{"run.mdrec 'Health.Current < 0'", "search the last tick"},
		{"run.mdrec 'nan(Position) && !has(Dying)' -tick 300", "search tick 300"},
		{"run.mdrec 'has(Health)' -sort Health.Current -column Position", "show where the weakest are"},
		{"run.mdrec 'has(Spark)' -limit 0 -json", "only count, for a script"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.jsonFlag(flags)
		c.runFlag(flags)
		tickFlag(flags, &c.tick, "tick", "N: the tick to search (default the last)")
		query := debugcore.Query{Limit: 20}
		limitFlag(flags, &query.Limit, 0, "the most entities to list")
		flags.Var((*cli.Count)(&query.Offset), "offset", "N: how many to pass over first")
		flags.StringVar(&query.SortBy, "sort", "", "VALUE: list them in its order (default by UID)")
		flags.BoolVar(&query.Descending, "descending", false, ": list the highest first")
		addColumn := func(value string) error {
			query.Columns = append(query.Columns, value)
			return nil
		}
		flags.Func("column", "VALUE: show it, in place of what the search reads; may be repeated", addColumn)
		return func(operands []string) error {
			recording, err := c.open(operands[0], c.run)
			if err != nil {
				return err
			}
			query.Where = operands[1]
			answer, err := readChosenTick(c, recording, func(past *debugcore.Debugger) (findResult, error) {
				table, err := past.Select(query)
				return findResult{Tick: past.TickNumber(), Where: query.Where, Table: table, offset: query.Offset}, err
			})
			if err != nil {
				return err
			}
			if answer.LeftOut != "" {
				c.warn("%s", answer.LeftOut)
			}
			return c.print(answer)
		}
	},
}

// findResult holds the matches of a search at one tick.
type findResult struct {
	Tick  int64  `json:"tick,string"`
	Where string `json:"where"`
	debugcore.Table
	offset int
}

func (f findResult) String() string {
	if f.OfWorld {
		return fmt.Sprintf("tick %d: %s is %v", f.Tick, printable.Clean(f.Where), f.Table)
	}
	text := fmt.Sprintf("tick %d: %s matched %s", f.Tick, human.Count(f.Matched), printable.Clean(f.Where))
	if len(f.Rows) == 0 {
		return text
	}
	text += "\n" + f.Table.String()
	if listed := f.offset + len(f.Rows); f.Matched > listed {
		text += fmt.Sprintf("\nand %s more; -limit and -offset list them", human.Count(f.Matched-listed))
	}
	return text
}
