package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/series"
	"github.com/massdebug/massdebug/internal/subject"
)

// maxSeries limits the expressions in a series. A workspace keeps the previous tick for only this many
// values, and as many conditions.
const maxSeries = 8

// Series is the result of [Recording.Series].
type Series struct {
	Ticks []int64
	Lines []Line
}

// Line holds one number for each tick of a [Series].
type Line struct {
	Name string
	// Values has a NaN for a tick that has no value. In JSON, NaNs and infinities are null.
	Values []float64
}

type (
	seriesJSON struct {
		Ticks []string `json:"ticks"`
		Lines []Line   `json:"lines"`
	}
	lineJSON struct {
		Name   string     `json:"name"`
		Values []*float64 `json:"values"`
	}
)

// MarshalJSON writes the ticks as strings, like all other ticks in JSON, because a JSON parser may round
// large numbers.
func (s Series) MarshalJSON() ([]byte, error) {
	ticks := make([]string, len(s.Ticks))
	for i, tick := range s.Ticks {
		ticks[i] = strconv.FormatInt(tick, 10)
	}
	return json.Marshal(seriesJSON{ticks, s.Lines})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Series) UnmarshalJSON(data []byte) error {
	var read seriesJSON
	err := json.Unmarshal(data, &read)
	*s = Series{Ticks: make([]int64, len(read.Ticks)), Lines: read.Lines}
	if err != nil {
		return err
	}
	for i, text := range read.Ticks {
		s.Ticks[i], err = strconv.ParseInt(text, 10, 64)
		if err != nil {
			return err
		}
	}
	return nil
}

// MarshalJSON writes name and values.
func (l Line) MarshalJSON() ([]byte, error) {
	values := make([]*float64, len(l.Values))
	for i, v := range l.Values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			values[i] = &l.Values[i]
		}
	}
	return json.Marshal(lineJSON{l.Name, values})
}

// UnmarshalJSON reads what MarshalJSON writes. A null among the values becomes a NaN.
func (l *Line) UnmarshalJSON(data []byte) error {
	var read lineJSON
	err := json.Unmarshal(data, &read)
	*l = Line{read.Name, make([]float64, len(read.Values))}
	for i, value := range read.Values {
		l.Values[i] = math.NaN()
		if value != nil {
			l.Values[i] = *value
		}
	}
	return err
}

// Series follows up to 8 numbers from tick to tick. Each expression is written as in a search:
//
//	count(Health.Current < 10)          a count
//	Weather.Wind                        a resource's field
//	#42 Health.Current                  an entity's field, while it lives; or 7.0 Health.Current
//	Health.Current                      three lines: the min, mean and max over all entities
//	max(Velocity) where has(Player)     one of those three, over the entities that match
//
// For a vector, the number is its length.
func (r *Recording) Series(ctx context.Context, expressions ...string) (Series, error) {
	if len(expressions) == 0 || len(expressions) > maxSeries {
		return Series{}, fmt.Errorf("a series takes from 1 to %d expressions, not %d", maxSeries, len(expressions))
	}
	moments, c, err := r.beginQuestion()
	if err != nil {
		return Series{}, err
	}
	ends := endsOfTicks(moments)
	parsed := make([]*series.Expression, len(expressions))
	for i, text := range expressions {
		e, err := series.Parse(text)
		if err != nil {
			return Series{}, err
		}
		if e.Subject != nil {
			e.Subject, err = c.latestEntity(ctx, e.Subject, ends)
			if err != nil {
				return Series{}, err
			}
		}
		parsed[i] = e
	}

	answer := Series{Ticks: []int64{}, Lines: []Line{}}
	var row []float64
	readRow := func(s *snapshot.Snapshot) error {
		row = row[:0]
		for _, e := range parsed {
			var err error
			row, err = e.Take(row, c.workspace, s)
			if err != nil {
				return err
			}
		}
		return nil
	}
	restart := func() {} // forgotten ticks are simply left out
	err = r.walkForward(ctx, ends, restart, func(i int) error {
		if err := c.read(ends[i].number, readRow); err != nil {
			return err
		}
		answer.add(ends[i].tick, row, parsed)
		return nil
	})
	if err != nil {
		return Series{}, err
	}
	return answer, nil
}

// add appends the values of one tick. The first call also creates the lines, since an expression knows
// its names only after it has been evaluated.
func (s *Series) add(tick int64, row []float64, expressions []*series.Expression) {
	if len(s.Ticks) == 0 {
		for _, e := range expressions {
			for _, name := range e.Names() {
				s.Lines = append(s.Lines, Line{Name: name})
			}
		}
	}
	s.Ticks = append(s.Ticks, tick)
	for i, value := range row {
		s.Lines[i].Values = append(s.Lines[i].Values, value)
	}
}

// latestEntity resolves who to one exact entity. If several entities have had that name, it chooses the
// latest, as History does.
func (c *cursor) latestEntity(ctx context.Context, who *subject.Subject, moments []moment) (*subject.Subject, error) {
	for _, at := range slices.Backward(moments) {
		var found *subject.Subject
		err := c.read(at.number, func(s *snapshot.Snapshot) error {
			hit, alive, err := who.Locate(c.workspace, s)
			if alive {
				found = subject.Of(debugcore.Entity(inspect.EntityAt(s, hit)))
			}
			return cmp.Or(err, ctx.Err())
		})
		if found == nil && errors.Is(err, ring.ErrForgotten) {
			break
		}
		if err != nil {
			return nil, atTick(at, err)
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("%s is in none of the ticks: %w", who, debugcore.ErrGone)
}

// String returns a table.
func (s Series) String() string {
	rows := [][]string{{"tick"}}
	for _, tick := range s.Ticks {
		rows = append(rows, []string{strconv.FormatInt(tick, 10)})
	}
	for _, line := range s.Lines {
		rows[0] = append(rows[0], line.Name)
		for i, value := range line.Values {
			text := strconv.FormatFloat(value, 'g', 7, 64)
			if math.IsNaN(value) {
				text = "-"
			} else if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
				text = strconv.FormatFloat(value, 'f', 0, 64)
			}
			rows[i+1] = append(rows[i+1], text)
		}
	}
	return human.Table(rows, strings.Repeat("r", len(rows[0])))
}
