package search

import (
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// Visit implements [scan.Visitor].
func (j *summarizer) Visit(b *scan.Block) {
	e, slot := &j.value.evaluators[b.Worker], &j.slots[b.Worker]
	if e.begin(b); j.state != nil {
		j.state.narrow(e, &b.Rows)
	}
	defer e.end()
	if j.value.root.narrow(e, &b.Rows); j.source == nil {
		slot.countTexts(e, j.value)
		return
	}
	values, sum, source := e.borrowLanes(), 0.0, j.floats
	countsValues := j.names != nil && j.histogram == nil
	if countsValues {
		source = j.source
	}
	for i, word := range &b.Rows {
		if word == 0 {
			continue
		}
		if word = source.load(e, i*kernel.LaneCount, word, values); countsValues {
			slot.values.addLanes(values, word)
			values.ToFloats(source.format().Class)
		}
		switch {
		case j.histogram == nil:
			j.measureLanes(slot, b.Kernels, values, word)
		case j.quick && word == math.MaxUint64:
			sum += j.spreadAll(slot, b.Kernels, values)
		default:
			sum += j.spreadLanes(slot, values.Floats(), word)
		}
	}
	if b.Table == noTable {
		j.sums[0] = sum
	} else {
		j.sums[j.firstBlock[b.Table]+b.Start/kernel.BlockRows] = sum
	}
}

func (j *summarizer) measureLanes(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, rows uint64) {
	slot.count += bits.OnesCount64(rows)
	if rows == math.MaxUint64 {
		if lo, hi, finite := kernels.Extremes(values); finite && j.lo <= lo && hi <= j.hi {
			slot.min, slot.max = min(slot.min, lo), max(slot.max, hi)
			return
		}
	}
	lo, hi := slot.min, slot.max
	for ; rows != 0; rows &= rows - 1 {
		switch x := values.Floats()[bits.TrailingZeros64(rows)%kernel.LaneCount]; {
		case lo <= x && x <= hi:
		case !isFinite(x):
			slot.nonFinite++
		case j.lo <= x && x <= j.hi:
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	slot.min, slot.max = lo, hi
}

// spreadLanes counts the finite values into bins, and returns their scaled sum.
func (j *summarizer) spreadLanes(slot *summarySlot, values *[kernel.LaneCount]float64, rows uint64) (sum float64) {
	for ; rows != 0; rows &= rows - 1 {
		x := values[bits.TrailingZeros64(rows)%kernel.LaneCount]
		switch {
		case !isFinite(x):
			continue
		case x < j.lo:
			slot.below++
		case x > j.hi:
			slot.above++
		default:
			slot.bins[0][j.histogram.binOf(x)]++
		}
		sum += float64(x * j.scale)
	}
	return sum
}

// spreadAll is spreadLanes for 64 values that all have a bin.
func (j *summarizer) spreadAll(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes) float64 {
	var bins [kernel.LaneCount]int32
	sum, unsure := kernels.Spread(values, j.histogram.even, &bins)
	for ; unsure != 0; unsure &= unsure - 1 {
		lane := bits.TrailingZeros64(unsure) % kernel.LaneCount
		bins[lane] = int32(j.histogram.binOf(values.Floats()[lane]))
	}
	for i := 0; i < len(bins); i += 4 {
		slot.bins[0][bins[i]&(maxBins-1)]++
		slot.bins[1][bins[i+1]&(maxBins-1)]++
		slot.bins[2][bins[i+2]&(maxBins-1)]++
		slot.bins[3][bins[i+3]&(maxBins-1)]++
	}
	return sum
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// unsignedZero turns -0 into 0, since it is chance which of them a worker met first.
func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}
