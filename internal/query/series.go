package query

import (
	"context"
)

var series = Question{
	Name:    "series",
	Route:   "series",
	Summary: "follow numbers from tick to tick",
	About:   "Prints a row for each tick, with up to 8 numbers. Each is written as in a search, and in quotes.",
	Examples: []Example{
		{"run.mdrec 'count(has(Spark))' Weather.Wind", "a count, and a resource's field"},
		{"run.mdrec '#42 Health.Current'", "one entity's field"},
		{"run.mdrec 'len(Velocity) where has(Player)' -json", "the min, mean and max over those that match"},
	},
	Activity: "measuring",
	Reads:    ManyTicks,
	declare: func(r *Request) askFunc {
		values := r.Texts(Param{Name: "value", Operand: "EXPR...", Example: "Health.Current"})
		return func(ctx context.Context, in input) (Answer, error) { return in.recording.Series(ctx, *values...) }
	},
}
