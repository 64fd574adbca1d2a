package query

import (
	"context"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
)

var show = Question{
	Name:    "show",
	Route:   "show",
	Summary: "print an entity or a resource at one moment",
	About: "Prints every component of an entity, or all of a resource. WHO is an entity as any answer prints it,\n" +
		"such as 42, 7.0 or '#42 (entity 7.0)', or a resource's name. If several entities share a UID, up to 20\n" +
		"are shown. A name that ends in \"in run 2\" chooses that run.",
	Examples: []Example{
		{"run.mdrec 42", "UID 42 at the last tick"},
		{"run.mdrec 7.0 -tick 300 -after Move", "a link's target, in the middle of tick 300"},
		{"run.mdrec 42 Route.Points", "only one field"},
		{"run.mdrec 42 -limit 50", "only the nearest values, if a component points into a large shared structure"},
		{"run.mdrec Weather -json", "a resource, for a script"},
	},
	Activity: "reading",
	Reads:    OneTick,
	declare:  declareShow,
}

func declareShow(r *Request) askFunc {
	var who string
	var run int
	r.Func(Param{Name: "of", Operand: "WHO", Example: "42"}, func(text string) (err error) {
		who, run, err = parse.CutRun(text)
		return err
	})
	r.onCheck(func() error {
		if run == 0 {
			return nil
		}
		if r.Moment.Run != 0 && r.Moment.Run != run {
			return fmt.Errorf("%s is %d, but the name is of run %d", r.spell("run"), r.Moment.Run, run)
		}
		r.Moment.Run = run
		return nil
	})
	fields := r.Texts(Param{Name: "field", Operand: "[FIELD...]"})
	defaultLimit, maxLimit := 2048, MaxRows // a live world waits for a route
	if r.surface == Command {
		defaultLimit, maxLimit = MaxRows, NoLimit
	}
	limit := r.Count(Param{Name: "limit", Flag: "limit", Help: "N: the most values to list of each component"},
		defaultLimit, 1, maxLimit)

	return func(_ context.Context, in input) (Answer, error) {
		at := r.Moment.of(in.world)
		// A run includes the ticks before a reset if the clock went on, but those hold other entities.
		if moment, _ := in.world.Moment(); run != 0 && moment.Run != run {
			return nil, fmt.Errorf("%v is of run %d, and not of run %d: %w", at, moment.Run, run, debugcore.ErrGone)
		}
		shown, err := in.world.Show(who, *limit, *fields...)
		if errors.Is(err, debugcore.ErrGone) {
			return nil, fmt.Errorf("%v: %w; history looks through every tick", at, err)
		}
		if r.surface == Route {
			return shown, err // a route has the tick beside its answer
		}
		return shownAt{at, shown}, err
	}
}

// shownAt is an entity or a resource at one moment.
type shownAt struct {
	when
	debugcore.Shown
}

func (s shownAt) String() string { return fmt.Sprintf("%v: %v", s.when, s.Shown) }

// Warning implements [Warner].
func (s shownAt) Warning() string { return s.LeftOut }
