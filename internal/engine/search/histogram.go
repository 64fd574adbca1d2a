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
	// huge is the magnitude from which a sum or a product could overflow.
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
	perUnit float64 // bins per unit of the value
	// kernelBins is the same bins as a kernel takes them. Its Count is 0 if the kernel cannot be used.
	kernelBins kernel.Bins
}

// reset divides the range from lo to hi into at most the given number of bins. If the values are whole
// numbers, so is the width, or else some bins would cover more possible values than others.
func (h *histogram) reset(lo, hi float64, whole bool, bins int) {
	const maxExact = 1 << 52
	n := float64(bins)
	*h = histogram{edges: append(h.edges[:0], lo)}
	if whole && -maxExact < lo && hi < maxExact {
		width := math.Ceil((hi - lo + 1) / n)
		for edge := lo; edge <= hi; edge += width {
			h.edges = append(h.edges, edge+width)
		}
		h.perUnit = 1 / width
		h.tryKernelBins(lo - 0.5) // shifted so that no value is on an edge
		return
	}
	halfSpan := hi/2 - lo/2 // hi - lo may overflow
	for i := 1; i < bins; i++ {
		halfOffset := float64(halfSpan * (float64(i) / n))
		edge := lo + halfOffset + halfOffset
		if edge > h.edges[len(h.edges)-1] && edge < hi {
			h.edges = append(h.edges, edge)
		}
	}
	h.edges = append(h.edges, hi)
	h.perUnit = n / 2 / halfSpan
	if lo == hi {
		h.kernelBins = kernel.Bins{Count: 1}
	} else if len(h.edges) == bins+1 {
		h.tryKernelBins(lo)
	}
}

// tryKernelBins sets kernelBins, unless the bins are so narrow that rounding would move their edges or
// the kernel's fixed-point arithmetic would overflow.
func (h *histogram) tryKernelBins(lo float64) {
	last := len(h.edges) - 1
	roundingError := max(-lo, h.edges[last]) * h.perUnit * 0x1p-48 // in bins
	if roundingError < kernel.BinMargin/2 && h.perUnit < huge {
		h.kernelBins = kernel.Bins{Lo: lo, PerUnit: h.perUnit, Count: int32(last)}
	}
}

// bulkOf looks for two adjacent bins that hold all but a few of the count values, where those few strays
// lie many bins away. It returns the range of the two bins.
func bulkOf(bins []Bin, count int) (lo, hi float64, found bool) {
	const (
		strayPercent = 5
		gapBins      = 8 // how many bins on each side of the bulk must be empty
	)
	if len(bins) <= 2*gapBins {
		return 0, 0, false
	}
	sum := func(from, to int) int {
		n := 0
		for _, bin := range bins[max(from, 0):min(to, len(bins))] {
			n += bin.Count
		}
		return n
	}
	maxStrays := count/100*strayPercent + min(count/20, 1)
	for i := 0; i+1 < len(bins); i++ {
		bulk := sum(i, i+2)
		strays := count - bulk
		if strays > 0 && strays <= maxStrays && sum(i-gapBins, i+2+gapBins) == bulk {
			return bins[i].Lo, bins[i+1].Hi, true
		}
	}
	return 0, 0, false
}

// binOf returns the bin of a value. It estimates the bin, and then corrects that against the edges.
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

// valueCounter counts how often each integer occurs. It gives up on large values once it has seen more
// than maxValues different ones.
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
