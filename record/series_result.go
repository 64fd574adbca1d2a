package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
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
	case i >= len(l.Values) || math.IsNaN(l.Values[i]):
		return ""
	}
	return string(types.AppendFloat(nil, l.Values[i], 8))
}

// String returns a table, with a dash where there is no value.
func (s Series) String() string {
	header := []string{"tick"}
	for _, line := range s.Lines {
		header = append(header, line.Name)
	}
	cells := make([]string, len(header))
	table := human.TableOf(1+len(s.Ticks), strings.Repeat("r", len(header)), func(row int) []string {
		if row == 0 {
			return header
		}
		cells[0] = strconv.FormatInt(s.Ticks[row-1], 10)
		for i, line := range s.Lines {
			cells[1+i] = cmp.Or(line.text(row-1), "-")
		}
		return cells
	})
	return withLeftOut(table, s.LeftOut)
}

// These types are only for reading. Writing a long series through them would take many times its size in memory.
type (
	seriesJSON struct {
		Ticks   []string `json:"ticks"`
		Lines   []Line   `json:"lines"`
		LeftOut string   `json:"left_out"`
	}
	lineJSON struct {
		Name   string            `json:"name"`
		Values []json.RawMessage `json:"values"`
	}
)

// MarshalJSON writes the ticks as strings, like all other ticks in JSON, because a JSON parser may round
// large numbers.
func (s Series) MarshalJSON() ([]byte, error) {
	data := []byte(`{"ticks":[`)
	for i, tick := range s.Ticks {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, '"')
		data = strconv.AppendInt(data, tick, 10)
		data = append(data, '"')
	}
	data = append(data, `],"lines":[`...)
	data = slices.Grow(data, s.textBytes())
	for i, line := range s.Lines {
		if i > 0 {
			data = append(data, ',')
		}
		data = line.appendJSON(data)
	}
	data = append(data, ']')
	if s.LeftOut != "" {
		data = append(data, `,"left_out":`...)
		data = appendJSONText(data, s.LeftOut)
	}
	return append(data, '}'), nil
}

// textBytes returns about how many bytes the lines take in JSON.
func (s Series) textBytes() int {
	const perLine = 256
	size := 0
	for _, line := range s.Lines {
		size += perLine + len(line.Name)
		for _, text := range line.Texts {
			size += len(cmp.Or(text, "null")) + len(",")
		}
	}
	return size
}

func appendJSONText(data []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return append(data, quoted...)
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
func (l Line) MarshalJSON() ([]byte, error) { return l.appendJSON(nil), nil }

func (l Line) appendJSON(data []byte) []byte {
	data = append(data, `{"name":`...)
	data = appendJSONText(data, l.Name)
	data = append(data, `,"values":[`...)
	for i := range l.Values {
		if i > 0 {
			data = append(data, ',')
		}
		text := cmp.Or(l.text(i), "null")
		if text == "NaN" || strings.HasSuffix(text, "Inf") {
			text = strconv.Quote(text)
		}
		data = append(data, text...)
	}
	return append(data, "]}"...)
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
