package types

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

const (
	// maxRanges is the most passes of a kernel that are quicker than looking up each row.
	maxRanges = 8
	// smallValues is the bound below which a ValueSet has a bit for each value.
	smallValues = 1 << 16
)

// ValueSet is a set of integers of one format, each widened to 64 bits. It never changes, so any worker may
// read it. The zero value is empty.
type ValueSet struct {
	// Values is in ascending order.
	Values []uint64
	// Ranges has a test for each of the longest runs of consecutive values.
	Ranges []kernel.Range

	format kernel.Format
	small  []uint64
}

// NewValueSet returns the set of some values, which may repeat. It takes over the slice.
func NewValueSet(format kernel.Format, values []uint64) *ValueSet {
	s := &ValueSet{format: format}
	slices.SortFunc(values, s.compare)
	s.Values = slices.Clip(slices.Compact(values))

	type run struct{ first, last uint64 } // as keys
	var runs []run
	for _, value := range s.Values {
		key := value ^ format.ZeroKey()
		if len(runs) > 0 && runs[len(runs)-1].last+1 == key {
			runs[len(runs)-1].last = key
		} else {
			runs = append(runs, run{key, key})
		}
		if value < smallValues {
			s.small = append(s.small, make([]uint64, int(value/64)+1-len(s.small))...)
			s.small[value/64] |= 1 << (value % 64)
		}
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.last-b.first, a.last-a.first) })
	for _, r := range runs[:min(len(runs), maxRanges)] {
		test, _ := format.Between(r.first, r.last)
		s.Ranges = append(s.Ranges, test)
	}
	return s
}

func (s *ValueSet) compare(a, b uint64) int {
	return cmp.Compare(a^s.format.ZeroKey(), b^s.format.ZeroKey())
}

// Has reports whether a value is in the set.
func (s *ValueSet) Has(value uint64) bool {
	if value < smallValues {
		return value/64 < uint64(len(s.small)) && s.small[value/64]>>(value%64)&1 != 0
	}
	_, found := slices.BinarySearchFunc(s.Values, value, s.compare)
	return found
}
