package main

import "flag"

var infoCommand = command{
	name:     "info",
	operands: "FILE",
	summary:  "list its ticks, trips, gaps and systems",
	about:    "Says what a recording holds. It reads the file's index, and no tick.",
	examples: [][2]string{
		{"run.mdrec", "which ticks are there, and what tripped?"},
		{"run.mdrec -json", "the same for a script, with nothing cut short"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.jsonFlag(flags)
		return func(operands []string) error {
			recording, err := c.open(operands[0], 0)
			if err != nil {
				return err
			}
			return c.print(recording.Info())
		}
	},
}
