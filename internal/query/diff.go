package query

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

var diff = Question{
	Name:    "diff",
	Route:   "diff",
	Summary: "find where two runs part",
	About: "Compares two recordings tick by tick, entities and resources. Gives the first tick that differs,\n" +
		"the system, both values, how the difference spreads, and each stretch in which they differ.\n" +
		"The exit code is 3 if they part.",
	Examples: []Example{
		{"server.mdrec client.mdrec", "where do they part?"},
		{"a.mdrec b.mdrec -skip 'has(Spark)' -pair-by Net.Name",
			"without cosmetic entities, and whatever the order of spawning"},
		{"a.mdrec b.mdrec -exclude Sprite,Clock.Wall", "without a component, and a resource's field"},
		{"a.mdrec b.mdrec -exclude B2World.M_profile", "without a field of a type, wherever that type occurs"},
		{"amd64.mdrec arm64.mdrec -tolerance 1e-6", "allow for rounding"},
		{"run.mdrec run.mdrec -run 1 -run-b 2", "is the run after a reset the same?"},
	},
	Activity: "comparing",
	File:     "A",
	Reads:    ManyTicks,
	declare:  declareDiff,
}

func declareDiff(r *Request) askFunc {
	b := declareSideB(r)
	maxLimit := MaxRows
	if r.surface == Command {
		maxLimit = NoLimit
	}
	limit := r.Count(Param{Name: "limit", Flag: "limit", Help: "N: the most differences to list"}, 20, 1, maxLimit)
	skip := r.Search(Param{Name: "skip", Flag: "skip",
		Help: "EXPR: leave out the entities that match; if repeated, those that match any"}, parse.AnyOf)
	pairBy := r.Text(Param{Name: "pair_by", Flag: "pair-by", Help: "FIELD: pair entities by this, in place of their UID"})
	tolerance := declareTolerance(r)
	excluded := r.Texts(Param{Name: "exclude", Flag: "exclude",
		Help: "LIST: components, resources, fields or Type.Field to leave out; may be repeated"})

	return func(ctx context.Context, in input) (Answer, error) {
		options := record.DiffOptions{Skip: *skip, PairBy: *pairBy, Tolerance: *tolerance, Limit: *limit}
		for _, list := range *excluded {
			options.Exclude = append(options.Exclude, parse.Names(list)...)
		}
		result, err := record.Diff(ctx, in.recording, b.recording, options)
		return comparison{result}, err
	}
}

func declareTolerance(r *Request) *float64 {
	tolerance := new(float64)
	param := Param{Name: "tolerance", Flag: "tolerance",
		Help: "X: floats a and b count as equal if |a-b| <= X * max(1, |a|, |b|)"}
	r.Func(param, func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		inRange := value >= 0 && value < 1
		if err != nil || !inRange {
			return errors.New("want a number from 0 to below 1, such as 1e-6")
		}
		*tolerance = value
		return nil
	})
	return tolerance
}

// declareSideB declares the recording to compare with. The command always names it, and takes the same run as of A.
// A route may name only a run, which is then compared with another of the same world.
func declareSideB(r *Request) *other {
	name := r.Text(Param{Name: "with", Operand: "B"})
	run := new(int)
	r.run(Param{Name: "with_run", Flag: "run-b", Help: "N: which run of B, if not the same as -run"}, run)
	r.onCheck(func() error {
		if r.surface == Command {
			*run = cmp.Or(*run, r.Range.Run)
		}
		if !r.given("with", "with_run") {
			return errors.New("name what to compare with: another world in with, or a run in with_run")
		}
		return nil
	})
	return r.needOther(name, run)
}

type comparison struct{ record.DiffResult }

// Failed implements [Checker].
func (c comparison) Failed() bool { return c.Parting != nil }
