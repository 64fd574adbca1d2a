package debugcore

import (
	"errors"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Summary describes how one value is distributed over many entities.
type Summary struct {
	// Count is the number of entities that have the value, and NonFinite is how many of those have a
	// NaN or an infinity. The other fields describe the finite values, and are zero if there are none.
	Count     int `json:"count"`
	NonFinite int `json:"non_finite"`
	// Min, Max and Mean round integers above 2^53.
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Mean float64 `json:"mean"`
	// Bins is a histogram of up to 32 bins, whose width is whole for integers. It is empty if Values is used instead.
	Bins []Bin `json:"bins"`
	// Values counts each distinct value of a bool, an enum, text, a UUID or an address, in order, if there are
	// at most 256 of them. For text, Count is the only other figure. A text of over 256 bytes is cut, and
	// followed by its length and a hash.
	Values []ValueCount `json:"values"`
	// Strays counts the few outliers that are far from all other values. They go in a wide first or
	// last bin, so that the other values are spread over the remaining bins.
	Strays int `json:"strays,omitempty"`
	// Unit is "duration" for nanoseconds, "time" for seconds since 1970, and otherwise empty.
	Unit string `json:"unit,omitempty"`
	// LeftOut says what the value or its filter could not read; see [Matches.LeftOut].
	LeftOut string `json:"left_out,omitempty"`
}

// Bin counts the values from Lo up to Hi. Only the last bin includes its Hi.
type Bin struct {
	Lo    float64 `json:"lo"`
	Hi    float64 `json:"hi"`
	Count int     `json:"count"`
}

// ValueCount is how many entities have one particular value of a bool, an enum or text.
type ValueCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Summarize describes how a value is distributed over a category, including its pooled entities. The
// category may also be the key of a state row, and "" or "All" means every entity.
//
// The value is a field such as "Health.Current", or a numeric expression as in [Debugger.Find], such
// as "Health.Current / Health.Max". A vector is summarized by its length, and a resource has a single
// value. A filter may follow, as in "Health.Current where !has(Dying)".
//
// On a live world, the first call with an expression that uses prev only starts saving its values, and
// returns an error. The result belongs to the caller, and does not depend on the number of workers.
func (d *Debugger) Summarize(category, value string) (Summary, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Summary, error) {
		program, err := d.workspace.NumberProgram(value)
		if err != nil {
			return Summary{}, exportError(err)
		}
		if program.LacksPrevious() {
			return Summary{}, errors.New(program.LeftOut())
		}
		found, err := search.Summarize(s, d.workspace.Driver, category, program)
		return Summary{
			Count:     found.Count,
			NonFinite: found.NonFinite,
			Min:       found.Min,
			Max:       found.Max,
			Mean:      found.Mean,
			Bins:      convert(found.Bins, func(b search.Bin) Bin { return Bin(b) }),
			Values:    convert(found.Values, func(v search.ValueCount) ValueCount { return ValueCount(v) }),
			Strays:    found.Strays,
			Unit:      string(program.Unit()),
			LeftOut:   program.LeftOut(),
		}, exportError(err)
	})
}
