package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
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

// maxSeries values, and as many conditions, are what a reader keeps the previous tick for.
const maxSeries = 8

// Series is the answer of [Recording.Series].
type Series struct {
	Ticks []int64
	Lines []Line
}

// Line is a number for each tick of a [Series].
type Line struct {
	Name string
	// Values has a NaN where there is none. In JSON, that and an infinity are null.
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

// MarshalJSON writes the ticks as strings, as everywhere else, since a reader may round numbers.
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
	*s = Series{make([]int64, len(read.Ticks)), read.Lines}
	for i := 0; i < len(s.Ticks) && err == nil; i++ {
		s.Ticks[i], err = strconv.ParseInt(read.Ticks[i], 10, 64)
	}
	return err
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

// UnmarshalJSON reads what MarshalJSON writes, and null among the values as a NaN.
func (l *Line) UnmarshalJSON(data []byte) error {
	var read lineJSON
	err := json.Unmarshal(data, &read)
	*l = Line{read.Name, make([]float64, len(read.Values))}
	for i, value := range read.Values {
		if l.Values[i] = math.NaN(); value != nil {
			l.Values[i] = *value
		}
	}
	return err
}

// Series follows up to 8 numbers from tick to tick. Each is written as in a search:
//
//	count(Health.Current < 10)          a count
//	Weather.Wind                        a resource's field
//	#42 Health.Current                  an entity's field, while it lives; or 7.0 Health.Current
//	Health.Current                      three lines: the min, mean and max over all entities
//	max(Velocity) where has(Player)     one of the three, over those that match
//
// A vector stands for its length.
func (r *Recording) Series(ctx context.Context, expressions ...string) (Series, error) {
	if len(expressions) == 0 || len(expressions) > maxSeries {
		return Series{}, fmt.Errorf("a series takes from 1 to %d expressions, not %d", maxSeries, len(expressions))
	}
	moments, c, err := r.begin()
	if err != nil {
		return Series{}, err
	}
	ends, parsed := endsOfTicks(moments), make([]*series.Expression, len(expressions))
	for i, text := range expressions {
		if parsed[i], err = series.Parse(text); err == nil && parsed[i].Subject != nil {
			parsed[i].Subject, err = c.latest(ctx, parsed[i].Subject, ends)
		}
		if err != nil {
			return Series{}, err
		}
	}
	answer := Series{Ticks: []int64{}, Lines: []Line{}}
	var row []float64
	err = r.forward(ctx, ends, func() {}, func(i int) error {
		err := c.read(ends[i].number, func(s *snapshot.Snapshot) (err error) {
			row = row[:0]
			for n := 0; n < len(parsed) && err == nil; n++ {
				row, err = parsed[n].Take(row, c.reader, s)
			}
			return err
		})
		if err == nil {
			answer.add(ends[i].tick, row, parsed)
		}
		return err
	})
	if err != nil {
		return Series{}, err
	}
	return answer, nil
}

func (s *Series) add(tick int64, row []float64, expressions []*series.Expression) {
	for i := 0; len(s.Ticks) == 0 && i < len(expressions); i++ {
		for _, name := range expressions[i].Names() {
			s.Lines = append(s.Lines, Line{Name: name})
		}
	}
	s.Ticks = append(s.Ticks, tick)
	for i, value := range row {
		s.Lines[i].Values = append(s.Lines[i].Values, value)
	}
}

// latest settles which entity is meant, as a history does, if several have had the name.
func (c *cursor) latest(ctx context.Context, who *subject.Subject, moments []moment) (found *subject.Subject, err error) {
	for i := len(moments) - 1; i >= 0 && found == nil && err == nil; i-- {
		err = atTick(moments[i], c.read(moments[i].number, func(s *snapshot.Snapshot) error {
			hit, alive, err := who.Locate(c.reader, s)
			if alive {
				found = subject.Of(debugcore.Entity(inspect.EntityAt(s, hit)))
			}
			return cmp.Or(err, ctx.Err())
		}))
	}
	if found == nil && (err == nil || errors.Is(err, ring.ErrForgotten)) {
		err = fmt.Errorf("%s is in none of the ticks: %w", who, debugcore.ErrGone)
	}
	return found, err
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
