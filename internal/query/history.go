package query

import (
	"context"
)

var history = Question{
	Name:    "history",
	Route:   "history",
	Summary: "list the changes of an entity or a resource",
	About: "Lists each change as its tick, system, field, old value and new value. WHO is a UID, an\n" +
		"index.generation as a link shows it, or a resource's name. The entity may be gone.",
	Examples: []Example{
		{"run.mdrec 42 Health.Current", "who changed the health of UID 42?"},
		{"run.mdrec 7.0", "who removed the target of a dangling link?"},
		{"run.mdrec Weather -from 300 -to 310", "a resource, over a few ticks"},
	},
	Activity: "tracing",
	Reads:    ManyTicks,
	AllRuns:  true,
	declare: func(r *Request) askFunc {
		who := r.Text(Param{Name: "of", Operand: "WHO", Example: "42"})
		fields := r.Texts(Param{Name: "field", Operand: "[FIELD...]"})
		return func(ctx context.Context, in input) (Answer, error) {
			return in.recording.History(ctx, *who, *fields...)
		}
	},
}
