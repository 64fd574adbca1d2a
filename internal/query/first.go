package query

import (
	"context"

	"github.com/massdebug/massdebug/internal/parse"
)

var first = Question{
	Name:    "first",
	Route:   "first",
	Summary: "find the first tick that matches, and the system",
	About: "A tripwire after the fact. Finds the first tick at whose end anything matches a search, the\n" +
		"entities and their values, and the system after which they began to match. If a field of the search\n" +
		"kept its value although a system usually writes it, that system is named too.",
	Examples: []Example{
		{"run.mdrec 'nan(Position)'", "when did a position first go wrong?"},
		{"run.mdrec 'len(Position - prev(Position)) > 10'", "catch a teleport"},
		{"run.mdrec 'count(has(Spark)) > 5000' -from 300", "catch a leak, after the start"},
	},
	Activity: "searching",
	Reads:    ManyTicks,
	AllRuns:  true,
	declare: func(r *Request) askFunc {
		where := r.Search(Param{Name: "where", Operand: "EXPR", Example: "nan(Position)"}, parse.AllOf)
		return func(ctx context.Context, in input) (Answer, error) { return in.recording.First(ctx, *where) }
	},
}
