package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Series is the result of [Recording.Series].
type Series struct {
	Ticks []int64
	Lines []Line
	// LeftOut says what was passed over: data as in [debugcore.Matches], other runs, and ticks that the recording lacks.
	LeftOut string
}

// Line holds one number for each tick of a [Series].
type Line struct {
	Name string
	// Values has a NaN for a tick that has no value, and rounds an integer above 2^53.
	Values []float64
	// Texts has each value exactly, such as "9007199254740993", "0.1", "+Inf" or "NaN". It is "" for a tick that has
	// no value.
	Texts []string
}

// text returns the text of a value. A line that was made without Texts takes a NaN for no value.
func (l Line) text(i int) string {
	switch {
	case i < len(l.Texts):
		return l.Texts[i]
	case math.IsNaN(l.Values[i]):
		return ""
	}
	return string(types.AppendFloat(nil, l.Values[i], 8))
}

// String returns a table, with a dash where there is no value.
func (s Series) String() string {
	rows := make([][]string, 1+len(s.Ticks))
	for i := range rows {
		rows[i] = make([]string, 1, 1+len(s.Lines))
	}
	rows[0][0] = "tick"
	for i, tick := range s.Ticks {
		rows[i+1][0] = strconv.FormatInt(tick, 10)
	}
	for _, line := range s.Lines {
		rows[0] = append(rows[0], printable.Clean(line.Name))
		for i := range line.Values {
			rows[i+1] = append(rows[i+1], cmp.Or(line.text(i), "-"))
		}
	}
	return withLeftOut(human.Table(rows, strings.Repeat("r", len(rows[0]))), s.LeftOut)
}

type (
	seriesJSON struct {
		Ticks   []string `json:"ticks"`
		Lines   []Line   `json:"lines"`
		LeftOut string   `json:"left_out,omitempty"`
	}
	lineJSON struct {
		Name   string            `json:"name"`
		Values []json.RawMessage `json:"values"`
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

// MarshalJSON writes name and values. A value is a number with all its digits, one of the strings "NaN", "+Inf" and
// "-Inf", or null if there is none.
func (l Line) MarshalJSON() ([]byte, error) {
	values := make([]json.RawMessage, len(l.Values))
	for i := range l.Values {
		text := cmp.Or(l.text(i), "null")
		if text == "NaN" || strings.HasSuffix(text, "Inf") {
			text = strconv.Quote(text)
		}
		values[i] = json.RawMessage(text)
	}
	return json.Marshal(lineJSON{l.Name, values})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Line) UnmarshalJSON(data []byte) error {
	var read lineJSON
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	*l = Line{Name: read.Name, Values: make([]float64, len(read.Values)), Texts: make([]string, len(read.Values))}
	for i, value := range read.Values {
		l.Values[i] = math.NaN()
		if string(value) == "null" {
			continue
		}
		l.Texts[i] = strings.Trim(string(value), `"`)
		var err error
		l.Values[i], err = strconv.ParseFloat(l.Texts[i], 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) { // a big number may be too large for a float
			return err
		}
	}
	return nil
}
