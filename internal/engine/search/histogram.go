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
	perUnit float64      // bins
	even    *kernel.Bins // or nil
}

// newHistogram makes up to so many bins. It gives whole numbers a whole width, or else some bins
// would hold more of them than others.
func newHistogram(lo, hi float64, whole bool, bins int) *histogram {
	const exact = 1 << 52
	n := float64(bins)
	if whole && -exact < lo && hi < exact {
		width := math.Ceil((hi - lo + 1) / n)
		h := &histogram{edges: []float64{lo}, perUnit: 1 / width}
		for edge := lo; edge <= hi; edge += width {
			h.edges = append(h.edges, edge+width)
		}
		return h.withEven(lo - 0.5) // so that no value is on an edge
	}
	halfSpan := hi/2 - lo/2 // the whole of it may overflow
	h := &histogram{edges: []float64{lo}, perUnit: n / 2 / halfSpan}
	for i := 1; i < bins; i++ {
		step := float64(halfSpan * (float64(i) / n))
		if edge := lo + step + step; edge > h.edges[len(h.edges)-1] && edge < hi {
			h.edges = append(h.edges, edge)
		}
	}
	if h.edges = append(h.edges, hi); lo == hi {
		h.even = &kernel.Bins{Most: 0.5}
	} else if len(h.edges) == bins+1 {
		return h.withEven(lo)
	}
	return h
}

// withEven lets a kernel find the bins, unless they are so narrow that rounding moves their edges.
func (h *histogram) withEven(lo float64) *histogram {
	const margin = 1e-6
	last := len(h.edges) - 1
	if max(-lo, h.edges[last])*h.perUnit*0x1p-48 < margin {
		h.even = &kernel.Bins{Lo: lo, PerUnit: h.perUnit, Most: float64(last) - 0.5, Margin: margin}
	}
	return h
}

// bulkOf returns the range of two bins that hold all but a few of so many values, if those few are
// far from them.
func bulkOf(bins []Bin, count int) (lo, hi float64, found bool) {
	const fewInHundred, emptyBins = 5, 8
	sum := func(from, to int) (n int) {
		for _, bin := range bins[max(from, 0):min(to, len(bins))] {
			n += bin.Count
		}
		return n
	}
	for i := 0; i+1 < len(bins); i++ {
		bulk := sum(i, i+2)
		if others := count - bulk; others > 0 && others <= count/100*fewInHundred+min(count/20, 1) && sum(i-emptyBins, i+2+emptyBins) == bulk && len(bins) > 2*emptyBins {
			return bins[i].Lo, bins[i+1].Hi, true
		}
	}
	return 0, 0, false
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
