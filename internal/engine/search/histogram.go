package search

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

const (
	maxBins = 32
	// maxValues is the most distinct values that are counted one by one.
	maxValues = 256
)

// Bin counts the values from Lo up to Hi. Only the last bin includes its Hi.
type Bin struct {
	Lo, Hi float64
	Count  int
}

// histogram holds the edges of bins of equal width.
type histogram struct {
	edges   []float64
	perUnit float64 // bins
}

// newHistogram gives whole numbers a whole width, or else some bins would hold more of them
// than others.
func newHistogram(lo, hi float64, whole bool) *histogram {
	const exact = 1 << 52
	if whole && -exact < lo && hi < exact {
		width := math.Ceil((hi - lo + 1) / maxBins)
		h := &histogram{edges: []float64{lo}, perUnit: 1 / width}
		for edge := lo; edge <= hi; edge += width {
			h.edges = append(h.edges, edge+width)
		}
		return h
	}
	halfSpan := hi/2 - lo/2 // the whole of it may overflow
	h := &histogram{edges: []float64{lo}, perUnit: maxBins / 2 / halfSpan}
	for i := 1; i < maxBins; i++ {
		step := float64(halfSpan * (float64(i) / maxBins))
		if edge := lo + step + step; edge > h.edges[len(h.edges)-1] && edge < hi {
			h.edges = append(h.edges, edge)
		}
	}
	h.edges = append(h.edges, hi)
	return h
}

// binOf starts from an estimate, and lets the edges have the last word.
func (h *histogram) binOf(x float64) int {
	last := len(h.edges) - 2
	bin := last
	if estimate := (x - h.edges[0]) * h.perUnit; estimate < float64(last) {
		bin = int(estimate)
	}
	for x < h.edges[bin] {
		bin--
	}
	for bin < last && x >= h.edges[bin+1] {
		bin++
	}
	return bin
}

func (h *histogram) emptyBins() []Bin {
	bins := make([]Bin, len(h.edges)-1)
	for i := range bins {
		bins[i] = Bin{Lo: h.edges[i], Hi: h.edges[i+1]}
	}
	return bins
}

// ValueCount is how many entities have one value.
type ValueCount struct {
	Name  string
	Count int
}

// valueCounter counts integers, until it has seen more than maxValues different ones.
type valueCounter struct {
	small [maxValues]int
	other map[uint64]int
}

func (v *valueCounter) addLanes(values *kernel.Lanes, rows uint64) {
	for ; rows != 0; rows &= rows - 1 {
		v.add(values[bits.TrailingZeros64(rows)], 1)
	}
}

func (v *valueCounter) add(value uint64, count int) {
	switch {
	case value < maxValues:
		v.small[value] += count
	case v.other == nil:
		v.other = map[uint64]int{value: count}
	case len(v.other) <= maxValues:
		v.other[value] += count
	}
}

func (v *valueCounter) merge(from *valueCounter) {
	for value, count := range from.small {
		v.small[value] += count
	}
	for value, count := range from.other {
		v.add(value, count)
	}
}

// list returns the counts in the order of their values, or nil if there are too many.
func (v *valueCounter) list(c kernel.Class, name func(uint64) string) []ValueCount {
	counts := map[uint64]int{}
	maps.Copy(counts, v.other)
	for value, count := range v.small {
		if count > 0 {
			counts[uint64(value)] = count
		}
	}
	if len(counts) > maxValues {
		return nil
	}
	values := slices.Sorted(maps.Keys(counts))
	if c == kernel.Signed {
		slices.SortFunc(values, func(a, b uint64) int { return cmp.Compare(int64(a), int64(b)) })
	}
	var list []ValueCount
	for _, value := range values {
		list = append(list, ValueCount{name(value), counts[value]})
	}
	return list
}
