package search

import (
	"math"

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
	countsValues := j.names != nil && j.measuring
	if countsValues {
		source = j.source
	}
	for first, rows := range b.Rows.Stretches() {
		source.load(e, first, rows, values)
		n := values.Compact(rows)
		if countsValues {
			slot.values.addAll(values[:n])
			values.ToFloats(source.format().Class, n)
		}
		if j.measuring {
			j.measureLanes(slot, b.Kernels, values, n)
		} else {
			sum += j.spreadLanes(slot, b.Kernels, values, n)
		}
	}
	if b.Table == noTable {
		j.sums[0] = sum
	} else {
		j.sums[j.firstBlock[b.Table]+b.Start/kernel.BlockRows] = sum
	}
}

// measureLanes counts the first n lanes, and widens the slot's extremes by them.
func (j *summarizer) measureLanes(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) {
	slot.count += n
	lo, hi, rest := slot.min, slot.max, values.Floats()[:n]
	if whole := n - n%kernel.LaneGroup; whole > 0 {
		if least, most, finite := kernels.Extremes(values, whole); finite && j.lo <= least && most <= j.hi {
			lo, hi, rest = min(lo, least), max(hi, most), rest[whole:]
		}
	}
	for _, x := range rest {
		switch {
		case lo <= x && x <= hi:
		case !isFinite(x):
			slot.nonFinite++
		case j.lo <= x && x <= j.hi:
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	slot.min, slot.max = lo, hi
}

// spreadLanes counts the finite values among the first n lanes into bins, and returns their scaled sum.
func (j *summarizer) spreadLanes(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) (sum float64) {
	rest := values.Floats()[:n]
	if whole := n - n%kernel.LaneGroup; j.allInEvenBins && whole > 0 {
		sum, rest = j.spreadEvenly(slot, kernels, values, whole), rest[whole:]
	}
	for _, x := range rest {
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

// spreadEvenly has a kernel find the bins of whole groups of values, which must all have one. It
// returns their sum.
func (j *summarizer) spreadEvenly(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) float64 {
	var unsure kernel.LaneSet
	bins := &slot.binOfLane
	sum := kernels.Spread(values, n, &j.histogram.even, bins, &unsure)
	for lane := range unsure.All() {
		bins[lane] = int32(j.histogram.binOf(values.Floats()[lane]))
	}
	for rest := bins[:n]; len(rest) >= 8; rest = rest[8:] {
		slot.bins[0][rest[0]&(maxBins-1)]++
		slot.bins[1][rest[1]&(maxBins-1)]++
		slot.bins[2][rest[2]&(maxBins-1)]++
		slot.bins[3][rest[3]&(maxBins-1)]++
		slot.bins[0][rest[4]&(maxBins-1)]++
		slot.bins[1][rest[5]&(maxBins-1)]++
		slot.bins[2][rest[6]&(maxBins-1)]++
		slot.bins[3][rest[7]&(maxBins-1)]++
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
