package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

const (
	maxBins = 32
	// maxValues is the most distinct values that are counted one by one.
	maxValues = 256
	// huge is the size from which a sum or a product could overflow.
	huge = 0x1p900
)

// Bin counts the values from Lo up to Hi. Only the last bin includes its Hi.
type Bin struct {
	Lo, Hi float64
	Count  int
}

// histogram holds the edges of bins of equal width.
type histogram struct {
	edges   []float64
	perUnit float64     // bins
	even    kernel.Bins // with a Count of 0 if no kernel can find them
}

// reset makes up to so many bins. It gives whole numbers a whole width, or else some bins would hold
// more of them than others.
func (h *histogram) reset(lo, hi float64, whole bool, bins int) {
	const exact = 1 << 52
	n := float64(bins)
	*h = histogram{edges: append(h.edges[:0], lo)}
	if whole && -exact < lo && hi < exact {
		width := math.Ceil((hi - lo + 1) / n)
		for edge := lo; edge <= hi; edge += width {
			h.edges = append(h.edges, edge+width)
		}
		h.perUnit = 1 / width
		h.tryEven(lo - 0.5) // so that no value is on an edge
		return
	}
	halfSpan := hi/2 - lo/2 // the whole of it may overflow
	for i := 1; i < bins; i++ {
		step := float64(halfSpan * (float64(i) / n))
		if edge := lo + step + step; edge > h.edges[len(h.edges)-1] && edge < hi {
			h.edges = append(h.edges, edge)
		}
	}
	if h.edges, h.perUnit = append(h.edges, hi), n/2/halfSpan; lo == hi {
		h.even = kernel.Bins{Count: 1}
	} else if len(h.edges) == bins+1 {
		h.tryEven(lo)
	}
}

// tryEven lets a kernel find the bins, unless they are so narrow that rounding moves their edges, or
// that its fixed point would overflow.
func (h *histogram) tryEven(lo float64) {
	last := len(h.edges) - 1
	if max(-lo, h.edges[last])*h.perUnit*0x1p-48 < kernel.BinMargin/2 && h.perUnit < huge {
		h.even = kernel.Bins{Lo: lo, PerUnit: h.perUnit, Count: int32(last)}
	}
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

func (v *valueCounter) addAll(values []uint64) {
	for _, value := range values {
		v.add(value, 1)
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
