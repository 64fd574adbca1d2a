package query

import (
	"context"

	"github.com/massdebug/massdebug/record"
)

var suspects = Question{
	Name:    "suspects",
	Route:   "suspects",
	Summary: "point at likely bugs, with no question asked",
	About: "Learns what is usual from the run, and lists what broke it, best first: the tick, the system, the\n" +
		"evidence, and a search that shows it. These are leads, not verdicts.",
	Examples: []Example{
		{"run.mdrec", "what went wrong?"},
		{"run.mdrec -against good.mdrec", "what does a healthy run, of any seed, never do?"},
	},
	Activity: "learning",
	Reads:    ManyTicks,
	AllRuns:  true,
	declare: func(r *Request) askFunc {
		name := r.Text(Param{Name: "against", Flag: "against", Help: "GOOD: also learn what is usual from this healthy run"})
		healthy := new(other)
		r.onCheck(func() error {
			if r.given("against") {
				healthy = r.needOther(name, new(int))
			}
			return nil
		})
		return func(ctx context.Context, in input) (Answer, error) {
			return in.recording.Suspects(ctx, record.SuspectOptions{Against: healthy.recording})
		}
	},
}
