package search

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// Visit implements [scan.Visitor].
func (j *summarizer) Visit(b *scan.Block) {
	slot := &j.slots[b.Worker]
	e := &j.value.evaluators[b.Worker]
	e.begin(b)
	if j.state != nil {
		j.state.narrow(e, &b.Rows)
	}
	defer e.end()
	j.value.root.narrow(e, &b.Rows)
	if j.source == nil {
		slot.countTexts(e, j.value)
		return
	}
	values := e.borrowLanes()
	sum := 0.0
	source := j.floats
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
			sum += j.binLanes(slot, b.Kernels, values, n)
		}
	}
	if b.Table == noTable {
		j.sums[0] = sum
	} else {
		j.sums[j.blocks.of(b)] = sum
	}
}

// measureLanes counts the first n lanes, and updates the slot's extremes with them.
func (j *summarizer) measureLanes(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) {
	slot.count += n
	lo, hi := slot.min, slot.max
	rest := values.Floats()[:n]
	if grouped := n - n%kernel.LaneGroup; grouped > 0 {
		least, most, finite := kernels.Extremes(values, grouped)
		if finite && j.lo <= least && most <= j.hi {
			lo, hi = min(lo, least), max(hi, most)
			rest = rest[grouped:]
		}
	}
	for _, x := range rest {
		switch {
		case lo <= x && x <= hi: // the common case: not a new extreme
		case !isFinite(x):
			slot.nonFinite++
		case j.lo <= x && x <= j.hi:
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	slot.min, slot.max = lo, hi
}

// binLanes counts the finite values among the first n lanes into bins, and returns their scaled sum.
func (j *summarizer) binLanes(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) float64 {
	sum := 0.0
	rest := values.Floats()[:n]
	if grouped := n - n%kernel.LaneGroup; j.allInKernelBins && grouped > 0 {
		sum = j.binByKernel(slot, kernels, values, grouped)
		rest = rest[grouped:]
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

// binByKernel counts the first n lanes into bins with a kernel, and returns their sum. Every value must
// fall in a bin, and n must be a multiple of [kernel.LaneGroup].
func (j *summarizer) binByKernel(slot *summarySlot, kernels kernel.Set, values *kernel.Lanes, n int) float64 {
	var unsure kernel.LaneSet
	bins := &slot.binOfLane
	sum := kernels.Spread(values, n, &j.histogram.kernelBins, bins, &unsure)
	for lane := range unsure.All() {
		bins[lane] = int32(j.histogram.binOf(values.Floats()[lane]))
	}
	// The masks change no index. They only spare the bounds checks.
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

// unsignedZero turns -0 into 0. Otherwise a result would depend on which zero a worker met first.
func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}
