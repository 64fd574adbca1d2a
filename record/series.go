package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/human"
)

// maxSeries values, and as many conditions, are what a reader keeps the previous tick for.
const maxSeries = 8

// Series is the answer of [Recording.Series].
type Series struct {
	Ticks []int64
	Lines []Line
}

// MarshalJSON writes the ticks as strings, as everywhere else, since a reader may round numbers.
func (s Series) MarshalJSON() ([]byte, error) {
	ticks := make([]string, len(s.Ticks))
	for i, tick := range s.Ticks {
		ticks[i] = strconv.FormatInt(tick, 10)
	}
	return json.Marshal(map[string]any{"ticks": ticks, "lines": s.Lines})
}

// Line is a number for each tick of a [Series].
type Line struct {
	Name string
	// Values has a NaN where there is none. In JSON, that and an infinity are null.
	Values []float64
}

// MarshalJSON writes name and values.
func (l Line) MarshalJSON() ([]byte, error) {
	values := make([]*float64, len(l.Values))
	for i, v := range l.Values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			values[i] = &l.Values[i]
		}
	}
	return json.Marshal(map[string]any{"name": l.Name, "values": values})
}

// Series follows up to 8 numbers from tick to tick. Each is written as in a search:
//
//	count(Health.Current < 10)          a count
//	Weather.Wind                        a resource's field
//	#42 Health.Current                  an entity's field, while it lives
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
	measures := make([]measure, len(expressions))
	for i, text := range expressions {
		if err := measures[i].parse(text); err != nil {
			return Series{}, err
		}
	}
	moments, series := endsOfTicks(moments), Series{Ticks: []int64{}, Lines: []Line{}}
	for i := range measures {
		if err := measures[i].chooseLatest(ctx, c, moments); err != nil {
			return Series{}, err
		}
	}
	var row []float64
	err = r.forward(ctx, moments, func() {}, func(i int) error {
		err := c.read(moments[i].number, func(s *snapshot.Snapshot) (err error) {
			row = row[:0]
			for n := 0; n < len(measures) && err == nil; n++ {
				row, err = measures[n].take(row, c, s)
			}
			return err
		})
		if err == nil {
			series.add(moments[i].tick, row, measures)
		}
		return err
	})
	if err != nil {
		return Series{}, err
	}
	return series, nil
}

func (s *Series) add(tick int64, row []float64, measures []measure) {
	for i := 0; len(s.Ticks) == 0 && i < len(measures); i++ {
		for _, name := range measures[i].names() {
			s.Lines = append(s.Lines, Line{Name: name})
		}
	}
	s.Ticks = append(s.Ticks, tick)
	for i, value := range row {
		s.Lines[i].Values = append(s.Lines[i].Values, value)
	}
}

// measure is one expression of a series.
type measure struct {
	text, value, where string
	who                *subject
	// seen says that the entity has been, and spread that the value is taken over many.
	seen, spread bool
	// chosen has the places among the statistics of those that are wanted.
	chosen []int
}

var statistics = []string{"min", "mean", "max"}

// handleAndValue is as in "7.0 Health.Current", which no expression can be.
var handleAndValue = regexp.MustCompile(`(?s)^(\d+\.\d+)\s+([\pL_].*)`)

// chooseLatest settles which entity is meant, as a history does, if several have had the name.
func (m *measure) chooseLatest(ctx context.Context, c *cursor, moments []moment) (err error) {
	for i := len(moments) - 1; i >= 0 && m.who != nil && !m.seen && err == nil; i-- {
		err = atTick(moments[i], c.read(moments[i].number, func(s *snapshot.Snapshot) error {
			hit, alive, err := c.locate(s, *m.who)
			if alive {
				m.seen, *m.who = true, subjectOf(debugcore.Entity(inspect.EntityAt(s, hit)))
			}
			return cmp.Or(err, ctx.Err())
		}))
	}
	if m.who != nil && !m.seen && (err == nil || errors.Is(err, ring.ErrForgotten)) {
		return fmt.Errorf("%s is in none of the ticks: %w", m.who, debugcore.ErrGone)
	}
	return err
}

func (m *measure) parse(text string) error {
	m.text = strings.TrimSpace(text)
	m.value, m.where = search.CutWhere(m.text)
	if function, argument := search.CutCall(m.value); slices.Contains(statistics, function) {
		m.value, m.chosen = argument, []int{slices.Index(statistics, function)}
		return nil
	}
	m.chosen = []int{0, 1, 2}
	if parts := handleAndValue.FindStringSubmatch(m.value); parts != nil {
		who, err := parseSubject(parts[1])
		m.who, m.value = &who, parts[2]
		return err
	}
	if !strings.HasPrefix(m.value, "#") {
		return nil
	}
	// People also write #42.Health.Current, or #42: Health.Current.
	end := strings.IndexFunc(m.value, func(r rune) bool { return !unicode.IsDigit(r) && r != '#' && r != '-' && r != ',' })
	if end < 0 {
		return fmt.Errorf("%.80q names no value; write it as in #42 Health.Current", text)
	}
	who, err := parseSubject(m.value[:end])
	m.who, m.value = &who, strings.TrimLeft(m.value[end:], ".: ")
	return err
}

func (m *measure) names() []string {
	if !m.spread || len(m.chosen) == 1 {
		return []string{m.text}
	}
	return []string{"min " + m.text, "mean " + m.text, "max " + m.text}
}

// take appends the values of a tick.
func (m *measure) take(row []float64, c *cursor, s *snapshot.Snapshot) ([]float64, error) {
	value, err := c.reader.Value(m.value)
	var filter scan.Filter
	if err == nil && m.where != "" {
		filter, err = c.reader.Program(m.where)
	}
	if err != nil {
		return row, err
	}
	if value.IsText() {
		return row, fmt.Errorf("%s is text; follow a count, as in count(%[1]s == \"…\")", m.value)
	}
	if m.spread = m.who == nil && !value.OfWorld; !m.spread && filter != nil {
		return row, errors.New("where chooses among many entities; to count some, write count(…)")
	}
	none := math.NaN()
	if m.spread {
		summary, err := search.Summarize(s, c.reader.Driver, "", filter, value)
		values := [...]float64{summary.Min, summary.Mean, summary.Max}
		if summary.Count == summary.NonFinite {
			values = [...]float64{none, none, none}
		}
		for _, i := range m.chosen {
			row = append(row, values[i])
		}
		return row, err
	}
	hit, alive := search.Hit{}, true
	if m.who != nil {
		hit, alive, err = c.locate(s, *m.who)
	}
	if alive {
		if number, has := value.ValueAt(s, c.reader.Driver, hit); has {
			return append(row, number), err
		}
	}
	return append(row, none), err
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
