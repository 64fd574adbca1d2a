package query

import (
	"context"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
)

var info = Question{
	Name:    "info",
	Route:   "recording",
	Summary: "list its ticks, trips, gaps and systems",
	About:   "Says what a recording holds. It reads the file's index, and no tick.",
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

var first = Question{
	Name:    "first",
	Route:   "first",
	Summary: "find the first tick that matches, and the system",
	About: "A tripwire after the fact. Finds the first tick at whose end anything matches a search, the\n" +
		"entities and their values, and the system after which they began to match.",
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

var systems = Question{
	Name:    "systems",
	Route:   "systems",
	Summary: "show each system's time, and what it touched",
	About: "Lists the systems that were named by BeginSystem, with their times. If the file was recorded with\n" +
		"EachSystem, it also counts the entities that each created, removed and changed.",
	Examples: []Example{
		{"run.mdrec", "where does the time go?"},
		{"run.mdrec -tick 377", "what did each system do in one tick?"},
	},
	Activity: "counting",
	Reads:    ManyTicks,
	Live:     true,
	declare: func(*Request) askFunc {
		return func(ctx context.Context, in input) (Answer, error) {
			if in.world != nil {
				return liveSystems{List: append([]debugcore.SystemTime{}, in.world.Systems()...)}, nil
			}
			return in.recording.Systems(ctx)
		}
	},
}

// liveSystems has the part of a [record.Systems] that needs no recorder.
type liveSystems struct {
	Counted bool                   `json:"counted"`
	List    []debugcore.SystemTime `json:"list"`
}
