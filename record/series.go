package record

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// maxSeries limits the expressions in a series. A workspace keeps the previous tick for only this many
// values, and as many conditions.
const maxSeries = 8

// Series is the result of [Recording.Series].
type Series struct {
	Ticks []int64
	Lines []Line
	// LeftOut says what was passed over: data as in [debugcore.Matches], and ticks that the recording lacks.
	LeftOut string
}

// Line holds one number for each tick of a [Series].
type Line struct {
	Name string
	// Values has a NaN for a tick that has no value. In JSON, NaNs and infinities are null.
	Values []float64
}

type (
	seriesJSON struct {
		Ticks   []string `json:"ticks"`
		Lines   []Line   `json:"lines"`
		LeftOut string   `json:"left_out,omitempty"`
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
	return json.Marshal(seriesJSON{Ticks: ticks, Lines: s.Lines, LeftOut: s.LeftOut})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Series) UnmarshalJSON(data []byte) error {
	var read seriesJSON
	err := json.Unmarshal(data, &read)
	*s = Series{Ticks: make([]int64, len(read.Ticks)), Lines: read.Lines, LeftOut: read.LeftOut}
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
// For a vector, the number is its length. If several entities have gone by a name, each gets a line, the latest
// first. A series is of one run, by default the latest.
func (r *Recording) Series(ctx context.Context, expressions ...string) (Series, error) {
	if len(expressions) == 0 || len(expressions) > maxSeries {
		return Series{}, fmt.Errorf("a series takes from 1 to %d expressions, not %d", maxSeries, len(expressions))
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
	for i, text := range expressions {
		sources[i], err = newLineSource(q, text)
		if err != nil {
			return Series{}, err
		}
	}

	answer := Series{Ticks: []int64{}, Lines: []Line{}}
	var row []float64
	err = q.walk.Forward(q.timeline, q.noteForgotten, func(m past.Moment) error {
		err := q.cursor.Read(m, func(s *snapshot.Snapshot) error {
			var err error
			row = row[:0]
			for i := 0; i < len(sources) && err == nil; i++ {
				row, err = sources[i].evaluate(row, q.cursor, m, s)
			}
			return err
		})
		if err == nil {
			answer.add(m.Tick, row, sources)
		}
		return err
	})
	if err != nil {
		return Series{}, exportError(err)
	}
	for _, source := range sources {
		q.omitted.Add(source.Omitted...)
	}
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// add appends the values of one tick. The first call also creates the lines, since an expression knows
// its names only after it has been evaluated.
func (s *Series) add(tick int64, row []float64, sources []*lineSource) {
	if len(s.Ticks) == 0 {
		for _, source := range sources {
			for _, name := range source.names() {
				s.Lines = append(s.Lines, Line{Name: name})
			}
		}
	}
	s.Ticks = append(s.Ticks, tick)
	for i, value := range row {
		s.Lines[i].Values = append(s.Lines[i].Values, value)
	}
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
	return withLeftOut(human.Table(rows, strings.Repeat("r", len(rows[0]))), s.LeftOut)
}
