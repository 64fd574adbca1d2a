package query

import (
	"context"
)

var info = Question{
	Name:    "info",
	Route:   "recording",
	Summary: "list its ticks, trips, systems, fields and build",
	About: "Says what a recording holds, and what made it. Fields are listed as a search takes them.\n" +
		"It reads the file's index, and no tick.",
	Examples: []Example{
		{"run.mdrec", "which ticks are there, and what tripped?"},
		{"run.mdrec -json", "the same for a script, with nothing cut short"},
	},
	Activity: "reading the index",
	Reads:    Index,
	declare: func(*Request) askFunc {
		return func(_ context.Context, in input) (Answer, error) { return in.recording.Info(), nil }
	},
}
