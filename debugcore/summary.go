package debugcore

import (
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Summary describes one value over many entities.
type Summary struct {
	// Count is how many entities have the value, and NonFinite for how many of those it is a NaN
	// or an infinity. The other fields describe the rest, and are zero if there are none.
	Count     int `json:"count"`
	NonFinite int `json:"non_finite"`
	// Integers above 2^53 are rounded.
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Mean float64 `json:"mean"`
	// Bins is a histogram of up to 32 bins. It is empty where Values is not.
	Bins []Bin `json:"bins"`
	// Values counts each value of a bool, an enum or text that occurs, in order, if there are at most
	// 256. Text has no other figures but Count.
	Values []ValueCount `json:"values"`
	// Strays counts a few values that are far from all others. They are in a wide first or last bin,
	// so that the rest are spread out.
	Strays int `json:"strays,omitempty"`
	// Unit is "duration" for nanoseconds, "time" for seconds since 1970, and otherwise empty.
	Unit string `json:"unit,omitempty"`
}

// Bin counts the values from Lo up to Hi. Only the last bin includes its Hi.
type Bin struct {
	Lo    float64 `json:"lo"`
	Hi    float64 `json:"hi"`
	Count int     `json:"count"`
}

// ValueCount is how many entities have one value of an enum.
type ValueCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Summarize describes a value over a category, pooled entities included. The key of a state row
// will do for the category, and "" or "All" means every entity.
//
// The value is a field such as "Health.Current", or a number as in [Debugger.Find], such as
// "Health.Current / Health.Max". A vector stands for its length, and a resource has one value.
// A filter may follow, as in "Health.Current where !has(Dying)".
func (d *Debugger) Summarize(category, value string) (Summary, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Summary, error) {
		value, where := search.CutWhere(value)
		program, err := d.reader.Value(value)
		if err != nil {
			return Summary{}, exportError(err)
		}
		var filter scan.Filter
		lacksPrevious := program.LacksPrevious()
		if where != "" {
			condition, err := d.reader.Program(where)
			if err != nil {
				return Summary{}, fmt.Errorf("after where: %w", exportError(err))
			}
			filter, lacksPrevious = condition, lacksPrevious || condition.LacksPrevious()
		}
		if lacksPrevious {
			return Summary{}, errors.New(noPrevious)
		}
		found, err := search.Summarize(s, d.reader.Driver, category, filter, program)
		return Summary{
			found.Count, found.NonFinite, found.Min, found.Max, found.Mean,
			convert(found.Bins, func(b search.Bin) Bin { return Bin(b) }),
			convert(found.Values, func(v search.ValueCount) ValueCount { return ValueCount(v) }),
			found.Strays, string(program.Unit()),
		}, exportError(err)
	})
}
