package main

import (
	"cmp"
	"errors"
	"flag"

	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

// errDiverged only selects the exit code. It is not reported, since the answer has been printed.
var errDiverged = errors.New("the runs part")

var diffCommand = command{
	name:     "diff",
	operands: "A B",
	summary:  "find where two runs part",
	about: "Compares two recordings tick by tick, entities and resources. Gives the first tick that differs,\n" +
		"the system, both values, and how the difference spreads. The exit code is 3 if they part.",
	examples: [][2]string{
		{"server.mdrec client.mdrec", "where do they part?"},
		{"a.mdrec b.mdrec -skip 'has(Spark)' -pair-by Net.Name",
			"without cosmetic entities, and whatever the order of spawning"},
		{"a.mdrec b.mdrec -exclude Sprite,Clock.Wall", "without a component, and a resource's field"},
		{"run.mdrec run.mdrec -run 1 -run-b 2", "is the run after a reset the same?"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.rangeFlags(flags)
		var runB int
		runFlag(flags, &runB, "run-b", "N: which run of B, if not the same as -run")
		options := record.DiffOptions{Limit: 20}
		limitFlag(flags, &options.Limit, 1, "the most differences to list")
		flags.StringVar(&options.Skip, "skip", "", "EXPR: leave out the entities that match")
		flags.StringVar(&options.PairBy, "pair-by", "", "FIELD: pair entities by this, in place of their UID")
		addExclusions := func(text string) error {
			options.Exclude = append(options.Exclude, parse.Names(text)...)
			return nil
		}
		flags.Func("exclude", "LIST: components, resources or fields to leave out; may be repeated", addExclusions)
		return func(operands []string) error {
			return c.diff(operands[0], operands[1], cmp.Or(runB, c.run), options)
		}
	},
}

func (c *call) diff(pathA, pathB string, runB int, options record.DiffOptions) error {
	a, err := c.openRange(pathA, c.run)
	if err != nil {
		return err
	}
	b, err := c.openRange(pathB, runB)
	if err != nil {
		return err
	}
	result, err := await(c, "comparing", func(p *progress) (record.DiffResult, error) {
		return record.Diff(c.ctx, a.WithProgress(p.set), b, options)
	})
	if err != nil {
		return explain(err)
	}
	err = c.print(result)
	// The exit code must report a divergence even if a reader such as head closed the pipe early.
	if result.Parting != nil && (err == nil || isClosedPipe(err)) {
		return errDiverged
	}
	return err
}
