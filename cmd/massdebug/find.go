package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/human"
	"github.com/massdebug/massdebug/internal/printable"
)

var findCommand = command{
	name: "find", operands: "FILE EXPR", summary: "search one tick",
	about: "Counts the entities that match a search at the end of one tick, and lists the first by UID,\n" +
		"with the values that the search reads. A search is a Go expression; see docs/search.md.",
	examples: [][2]string{
		{"run.mdrec 'Health.Current < 0'", "search the last tick"},
		{"run.mdrec 'nan(Position) && !has(Dying)' -tick 300", "search tick 300"},
		{"run.mdrec 'has(Spark)' -limit 0 -json", "only count, for a script"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.jsonFlag(flags)
		c.runFlag(flags)
		tickFlag(flags, &c.tick, "tick", "N: the tick to search (default the last)")
		limit := 20
		limitFlag(flags, &limit, 0, "the most entities to list")
		return func(operands []string) error {
			recording, err := c.open(operands[0], c.run)
			if err != nil {
				return err
			}
			answer, err := atTick(c, recording, func(past *debugcore.Debugger) (found, error) { return find(past, operands[1], limit) })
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

// found is the matches of a search, with the values that it reads.
type found struct {
	Tick     int64                `json:"tick,string"`
	Where    string               `json:"where"`
	Matched  int                  `json:"matched"`
	Entities []debugcore.Offender `json:"entities"`
	LeftOut  string               `json:"left_out,omitempty"`
}

func find(past *debugcore.Debugger, where string, limit int) (found, error) {
	matches, err := past.Find(where, 0)
	answer := found{past.TickNumber(), where, matches.Matched, []debugcore.Offender{}, matches.LeftOut}
	if err != nil || min(limit, matches.Matched) == 0 {
		return answer, err
	}
	answer.Entities, err = past.Explain(where, limit)
	return answer, err
}

func (f found) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tick %d: %s matched %s", f.Tick, human.Count(f.Matched), printable.Clean(f.Where))
	for _, match := range f.Entities {
		text.WriteString("\n  " + match.String())
	}
	if more := f.Matched - len(f.Entities); more > 0 && len(f.Entities) > 0 {
		fmt.Fprintf(&text, "\n  and %s more; -limit lists them", human.Count(more))
	}
	return text.String()
}
