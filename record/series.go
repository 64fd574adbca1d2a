package record

import (
	"context"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// maxSeries limits the expressions in a series, since a workspace keeps the previous tick for only a few.
const maxSeries = 8

// Series follows up to 8 numbers from tick to tick. Each expression is a value or a condition of a search, perhaps
// after the name of an entity:
//
//	count(Health.Current < 10)          a count
//	sum(Wallet.Coins) + Bank.Coins      any other value of the whole world
//	#42 Health.Current                  an entity's value, while it lives; or 7.0 Health.Current
//	Health.Current                      three lines: the min, mean and max over all entities
//	max(Velocity) where has(Player)     one of those three, over the entities that match
//
// A vector stands for its length, and a condition for 0 or 1. If several entities have gone by a name, each gets a
// line, the latest first. A series is of one run: by default the latest, or the one in an entity's name.
//
// It has the end of each tick, and the moment of a panic. It has the starting state only if [Recording.Between] asks for
// it. Ticks that a live recorder forgets while they are being read are left out.
func (r *Recording) Series(ctx context.Context, expressions ...string) (Series, error) {
	return r.SeriesEvery(ctx, 1, expressions...)
}

// SeriesEvery is like [Recording.Series], but reads only the ticks that are multiples of every.
func (r *Recording) SeriesEvery(ctx context.Context, every int64, expressions ...string) (Series, error) {
	if every < 1 {
		return Series{}, fmt.Errorf("every is %d; it must be 1 or more", every)
	}
	measures, err := parseMeasures(expressions)
	if err != nil {
		return Series{}, err
	}
	r, err = r.inRunOf(measures)
	if err != nil {
		return Series{}, err
	}
	q, err := r.ask(ctx, latestRun)
	if err != nil {
		return Series{}, err
	}
	q.timeline = q.timeline.Ticks()
	if _, ok := q.timeline.First(); !ok {
		return Series{}, q.timeline.EmptyError()
	}
	sources := make([]*lineSource, len(expressions))
	for i, measure := range measures {
		sources[i], err = newLineSource(q, measure)
		if err != nil {
			return Series{}, err
		}
	}

	answer, err := q.series(sources, every)
	for errors.Is(err, errMoreLines) {
		answer, err = q.series(sources, every)
	}
	if err != nil {
		return Series{}, exportError(err)
	}
	if len(answer.Ticks) == 0 {
		return Series{}, fmt.Errorf("the multiples of %d among the chosen ticks are %w", every, ErrNoTick)
	}
	for _, source := range sources {
		q.omitted.Add(source.Omitted...)
	}
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// errMoreLines says that an expression has turned out to have a value for each entity, and so needs three lines. That
// shows only once an interface in it has held a value, as in any(Plan.Task.Path, it > Fuel).
var errMoreLines = errors.New("an expression needs more lines")

// series evaluates the sources at the ticks that are multiples of every.
func (q *question) series(sources []*lineSource, every int64) (Series, error) {
	expected := int64(q.timeline.Len())/every + 1
	answer := Series{Ticks: make([]int64, 0, expected), Lines: []Line{}}
	var row []search.Figure
	err := q.walk.Forward(q.timeline, q.noteForgotten, func(m past.Moment) error {
		if m.Tick%every != 0 {
			return nil
		}
		err := q.cursor.Read(m, func(s *snapshot.Snapshot) error {
			var err error
			row = row[:0]
			for i := 0; i < len(sources) && err == nil; i++ {
				row, err = sources[i].evaluate(row, q.cursor, m, s)
			}
			return err
		})
		if err != nil {
			return err
		}
		if len(answer.Ticks) > 0 && len(row) != len(answer.Lines) {
			return errMoreLines
		}
		answer.add(m.Tick, row, sources)
		return nil
	})
	return answer, err
}

func parseMeasures(expressions []string) ([]*past.Measure, error) {
	if len(expressions) == 0 || len(expressions) > maxSeries {
		return nil, usage.Errorf("a series takes from 1 to %d expressions, not %d", maxSeries, len(expressions))
	}
	var measures []*past.Measure
	for _, text := range expressions {
		measure, err := past.ParseMeasure(text)
		if err != nil {
			return nil, err
		}
		measures = append(measures, measure)
	}
	return measures, nil
}

// inRunOf returns the run in an entity's name, if no run has been chosen and the latest does not reach back to that.
func (r *Recording) inRunOf(measures []*past.Measure) (*Recording, error) {
	earliest, _ := r.oneRun().First()
	for _, measure := range measures {
		entity := measure.Entity
		if entity != nil && entity.Run != 0 && entity.Run < earliest.Run && r.run == 0 {
			return r.Run(entity.Run)
		}
	}
	return r, nil
}

// add appends the values of one tick. The first call also creates the lines, since an expression knows
// its names only after it has been evaluated.
func (s *Series) add(tick int64, row []search.Figure, sources []*lineSource) {
	if len(s.Ticks) == 0 {
		for _, source := range sources {
			for _, name := range source.names() {
				room := cap(s.Ticks)
				s.Lines = append(s.Lines, Line{Name: name, Values: make([]float64, 0, room), Texts: make([]string, 0, room)})
			}
		}
	}
	s.Ticks = append(s.Ticks, tick)
	for i, figure := range row {
		line := &s.Lines[i]
		line.Values = append(line.Values, figure.Float)
		line.Texts = append(line.Texts, figure.Text)
	}
}
