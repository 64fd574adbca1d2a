package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/massdebug/massdebug/record"
)

// The commands in this file go through the ticks of one file.

var firstCommand = command{
	name:     "first",
	operands: "FILE EXPR",
	summary:  "find the first tick that matches, and the system",
	about: "A tripwire after the fact. Finds the first tick at whose end anything matches a search, the\n" +
		"entities and their values, and the system after which they began to match.",
	examples: [][2]string{
		{"run.mdrec 'nan(Position)'", "when did a position first go wrong?"},
		{"run.mdrec 'len(Position - prev(Position)) > 10'", "catch a teleport"},
		{"run.mdrec 'count(has(Spark)) > 5000' -from 300", "catch a leak, after the start"},
	},
	declare: declareQuestion("searching", func(c *call, r *record.Recording, operands []string) (record.Onset, error) {
		return r.First(c.ctx, operands[0])
	}),
}

var historyCommand = command{
	name:     "history",
	operands: "FILE WHO [FIELD...]",
	summary:  "list the changes of an entity or a resource",
	about: "Lists each change as its tick, system, field, old value and new value. WHO is a UID, an\n" +
		"index.generation as a link shows it, or a resource's name. The entity may be gone.",
	examples: [][2]string{
		{"run.mdrec 42 Health.Current", "who changed the health of UID 42?"},
		{"run.mdrec 7.0", "who removed the target of a dangling link?"},
		{"run.mdrec Weather -from 300 -to 310", "a resource, over a few ticks"},
	},
	declare: declareQuestion("tracing", func(c *call, r *record.Recording, operands []string) (record.History, error) {
		return r.History(c.ctx, operands[0], operands[1:]...)
	}),
}

var seriesCommand = command{
	name:     "series",
	operands: "FILE EXPR...",
	summary:  "follow numbers from tick to tick",
	about:    "Prints a row for each tick, with up to 8 numbers. Each is written as in a search, and in quotes.",
	examples: [][2]string{
		{"run.mdrec 'count(has(Spark))' Weather.Wind", "a count, and a resource's field"},
		{"run.mdrec '#42 Health.Current'", "one entity's field"},
		{"run.mdrec 'len(Velocity) where has(Player)' -json", "the min, mean and max over those that match"},
	},
	declare: declareQuestion("measuring", func(c *call, r *record.Recording, operands []string) (record.Series, error) {
		return r.Series(c.ctx, operands...)
	}),
}

var systemsCommand = command{
	name:     "systems",
	operands: "FILE",
	summary:  "show each system's time, and what it touched",
	about: "Lists the systems that were named by BeginSystem, with their times. If the file was recorded with\n" +
		"EachSystem, it also counts the entities that each created, removed and changed.",
	examples: [][2]string{
		{"run.mdrec", "where does the time go?"},
		{"run.mdrec -from 377 -to 377", "what did each system do in one tick?"},
	},
	declare: declareQuestion("counting", func(c *call, r *record.Recording, _ []string) (record.Systems, error) {
		return r.Systems(c.ctx)
	}),
}

// declareQuestion declares a command that opens a file and prints what ask returns. The function ask
// gets the operands that follow the file, and activity names the job in progress reports.
func declareQuestion[T fmt.Stringer](
	activity string, ask func(*call, *record.Recording, []string) (T, error),
) declaration {
	return func(c *call, flags *flag.FlagSet) func([]string) error {
		c.rangeFlags(flags)
		return func(operands []string) error {
			recording, err := c.openRange(operands[0], c.run)
			if err != nil {
				return err
			}
			answer, err := await(c, activity, func(p *progress) (T, error) {
				return ask(c, recording.WithProgress(p.set), operands[1:])
			})
			if err != nil {
				return explain(err)
			}
			return c.print(answer)
		}
	}
}

func (c *call) rangeFlags(flags *flag.FlagSet) {
	c.jsonFlag(flags)
	c.runFlag(flags)
	c.from = new(int64(math.MinInt64))
	c.to = new(int64(math.MaxInt64))
	tickFlag(flags, &c.from, "from", "N: the first tick to look at (default the first)")
	tickFlag(flags, &c.to, "to", "N: the last tick to look at (default the last)")
}

// openRange opens one run of a file, narrowed to the ticks from -from to -to.
func (c *call) openRange(path string, run int) (*record.Recording, error) {
	if *c.from > *c.to {
		return nil, usagef("-from %d is after -to %d", *c.from, *c.to)
	}
	recording, err := c.open(path, run)
	if err != nil {
		return nil, err
	}
	return recording.Between(*c.from, *c.to), nil
}
