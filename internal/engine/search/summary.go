package search

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/suggest"
)

// Summary describes a value over a population. All but the two counts leave out non-finite values.
type Summary struct {
	Count, NonFinite int
	Min, Max, Mean   float64
	Bins             []Bin
	Values           []ValueCount // instead of Bins, for a bool or an enum
}

// Summarize describes a value over the entities of a category or a state, or over all if group
// is "". A filter, which may be nil, narrows them further. The value must be prepared.
func Summarize(s *snapshot.Snapshot, driver *scan.Driver, group string, filter scan.Filter, value *Program) (Summary, error) {
	job := summarizer{snapshot: s, driver: driver, filter: filter, value: value, source: value.value.number}
	if err := job.choose(group); err != nil {
		return Summary{}, err
	}
	if f := value.value.field; f != nil {
		job.names = valueNames(*f)
	}
	return job.run()
}

// summarizer reads the value twice: for its extremes, and then for the mean and the histogram,
// which are scaled by them.
type summarizer struct {
	snapshot *snapshot.Snapshot
	driver   *scan.Driver
	category *snapshot.Category // nil for all
	state    condition          // nil for all
	filter   scan.Filter
	value    *Program
	source   number
	names    func(bits uint64) string // nil unless the values are counted one by one

	slots      []summarySlot
	firstBlock []int // by table
	// sums has one sum for each block. Blocks depend on the world alone, and are added up in
	// order, so the mean does not depend on who summed which.
	sums      []float64
	scale     float64
	histogram *histogram // nil in the first pass
}

type summarySlot struct {
	count, nonFinite int
	min, max         float64
	values           valueCounter
	bins             [maxBins]int
	_                [kernel.LineBytes]byte
}

func (j *summarizer) choose(group string) error {
	if j.category = j.snapshot.CategoryNamed(group); j.category != nil || group == "" || group == spec.All {
		return nil
	}
	if states := statesNamed(j.snapshot.Schema, group); len(states) == 1 {
		j.category, j.state = states[0].Category, inState(states[0])
		return nil
	}
	keys := j.snapshot.CategoryKeys()
	for _, s := range j.snapshot.States {
		keys = append(keys, s.Key)
	}
	return fmt.Errorf("there is no category or state %.80q%s", group, suggest.Hint(group, keys))
}

func valueNames(f snapshot.Field) func(uint64) string {
	kind, enum := f.Followed().Type.Kind, f.Enum()
	switch {
	case kind == reflect.Bool:
		return func(bits uint64) string { return fmt.Sprint(bits != 0) }
	case enum != nil:
		return func(bits uint64) string {
			text, _ := enum.Append(nil, bits)
			return string(text)
		}
	}
	return nil
}

func (j *summarizer) run() (Summary, error) {
	workers := j.plan().Workers(scan.ScalarRowsPerWorker)
	if err := j.driver.Run(j.snapshot, j.filter, j, workers); err != nil {
		return Summary{}, err
	}
	total := Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	var values valueCounter
	for i := range j.slots {
		slot := &j.slots[i]
		total.Count, total.NonFinite = total.Count+slot.count, total.NonFinite+slot.nonFinite
		total.Min, total.Max = min(total.Min, slot.min), max(total.Max, slot.max)
		values.merge(&slot.values)
	}
	if total.Count == total.NonFinite {
		return Summary{Count: total.Count, NonFinite: total.NonFinite}, nil
	}
	total.Min, total.Max = unsignedZero(total.Min), unsignedZero(total.Max)

	const huge = 0x1p900 // from here on a sum could overflow
	if j.scale = 1; max(-total.Min, total.Max) > huge {
		j.scale = 0x1p-100
	}
	j.histogram = newHistogram(total.Min, total.Max, j.source.format().Class != kernel.Float)
	if err := j.driver.Run(j.snapshot, j.filter, j, workers); err != nil {
		return Summary{}, err
	}
	sum := 0.0
	for _, blockSum := range j.sums {
		sum += blockSum
	}
	total.Mean = min(max(sum/float64(total.Count-total.NonFinite)/j.scale, total.Min), total.Max)
	if j.names != nil {
		total.Values = values.list(j.source.format().Class, j.names)
	}
	if total.Values == nil {
		total.Bins = j.histogram.emptyBins()
		for i := range total.Bins {
			for worker := range j.slots {
				total.Bins[i].Count += j.slots[worker].bins[i]
			}
		}
	}
	return total, nil
}

func (j *summarizer) plan() *scan.Plan {
	j.slots = make([]summarySlot, j.driver.Workers())
	for i := range j.slots {
		j.slots[i].min, j.slots[i].max = math.Inf(1), math.Inf(-1)
	}
	plan, blocks := j.driver.NewPlan(), 0
	j.firstBlock = make([]int, len(j.snapshot.Tables))
	for i := range j.snapshot.Tables {
		if table := &j.snapshot.Tables[i]; j.category == nil || j.category.Includes(&table.Mask) {
			plan.Add(0, i, table.Len)
			j.firstBlock[i] = blocks
			blocks += (table.Len + kernel.BlockRows - 1) / kernel.BlockRows
		}
	}
	j.sums = make([]float64, blocks)
	return plan
}

// Visit implements [scan.Visitor].
func (j *summarizer) Visit(b *scan.Block) {
	e, slot := &j.value.evaluators[b.Worker], &j.slots[b.Worker]
	if e.begin(b); j.state != nil {
		j.state.narrow(e, &b.Rows)
	}
	defer e.end()
	j.value.root.narrow(e, &b.Rows)
	values, sum := e.borrowLanes(), 0.0
	for i, word := range &b.Rows {
		if word == 0 {
			continue
		}
		word = j.source.load(e, i*kernel.LaneCount, word, values)
		if j.names != nil && j.histogram == nil {
			slot.values.addLanes(values, word)
		}
		values.ToFloats(j.source.format().Class)
		if j.histogram == nil {
			slot.measure(values.Floats(), word)
		} else {
			sum += j.spread(slot, values.Floats(), word)
		}
	}
	j.sums[j.firstBlock[b.Table]+b.Start/kernel.BlockRows] = sum
}

func (slot *summarySlot) measure(values *[kernel.LaneCount]float64, rows uint64) {
	slot.count += bits.OnesCount64(rows)
	lo, hi := slot.min, slot.max
	for ; rows != 0; rows &= rows - 1 {
		switch x := values[bits.TrailingZeros64(rows)%kernel.LaneCount]; {
		case lo <= x && x <= hi:
		case !isFinite(x):
			slot.nonFinite++
		default:
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	slot.min, slot.max = lo, hi
}

// spread counts the finite values into bins, and returns their scaled sum.
func (j *summarizer) spread(slot *summarySlot, values *[kernel.LaneCount]float64, rows uint64) (sum float64) {
	for ; rows != 0; rows &= rows - 1 {
		if x := values[bits.TrailingZeros64(rows)%kernel.LaneCount]; isFinite(x) {
			sum += float64(x * j.scale)
			slot.bins[j.histogram.binOf(x)]++
		}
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
