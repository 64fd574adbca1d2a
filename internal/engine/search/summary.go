package search

import (
	"fmt"
	"math"
	"reflect"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Summary describes a value over a population. Non-finite values are included only in Count and NonFinite.
type Summary struct {
	Count, NonFinite int
	Min, Max, Mean   float64
	Bins             []Bin
	Values           []ValueCount // instead of Bins, for a bool, an enum or text
	Strays           int
}

// Summarize describes a value over the entities of a category or a state, or over all entities if group
// is "". The value must be prepared. The Bins are valid until the next summary of the same value.
func Summarize(s *snapshot.Snapshot, driver *scan.Driver, group string, value *Program) (Summary, error) {
	if value.summarizer == nil {
		value.summarizer = newSummarizer(value, driver.Workers())
	}
	job := value.summarizer
	job.snapshot = s
	job.driver = driver
	job.state = nil
	defer func() {
		job.snapshot = nil
		job.driver = nil
	}()
	if err := job.selectGroup(group); err != nil {
		return Summary{}, err
	}
	if value.OfWorld {
		job.state = nil // there is a single value
	}
	if value.IsText() {
		return job.summarizeText()
	}
	return job.summarizeNumbers()
}

// summarizer computes the summaries of one value. It reads a number in two passes. The first finds the
// extremes. The second computes the mean and the histogram, whose scales depend on the extremes.
type summarizer struct {
	snapshot *snapshot.Snapshot
	driver   *scan.Driver
	category *snapshot.Category // nil for all
	state    condition          // nil for all
	value    *Program
	source   number                   // nil for text
	floats   number                   // source, converted to floats
	names    func(bits uint64) string // nil unless each distinct value is counted

	slots  []summarySlot // by worker
	blocks blockNumbers
	// sums has one sum for each block. The blocks depend only on the world, and their sums are added in
	// order, so the mean does not depend on which worker summed which block.
	sums      []float64
	scale     float64 // multiplies each value in the sums, so that they cannot overflow
	measuring bool    // the current pass finds extremes; otherwise it fills bins
	histogram histogram
	bins      []Bin
	lo, hi    float64 // the range of the values that the current pass measures or bins

	allFinite       bool
	allInKernelBins bool // every value falls in histogram.kernelBins, and needs no scaling
}

func newSummarizer(value *Program, workers int) *summarizer {
	j := &summarizer{value: value, source: value.value.number, slots: make([]summarySlot, workers)}
	if value.IsText() {
		return j
	}
	j.floats = value.floats
	if f := value.value.field; f != nil {
		j.names = valueNames(*f)
	}
	return j
}

// summarySlot holds one worker's results.
type summarySlot struct {
	count, nonFinite int
	min, max         float64
	values           valueCounter
	texts            map[string]*int
	// bins has four counters for each bin. Neighbouring rows often share a bin, and with a single counter
	// each increment would wait for the one before.
	bins         [4][maxBins]int
	below, above int // the strays on each side of the bins
	binOfLane    [kernel.LaneCount]int32
	_            [kernel.LineBytes]byte
}

// selectGroup restricts the summary to the named category or state.
func (j *summarizer) selectGroup(group string) error {
	j.category = j.snapshot.CategoryNamed(group)
	if j.category != nil || group == "" || group == spec.All {
		return nil
	}
	if states := statesNamed(j.snapshot.Schema, group); len(states) == 1 {
		j.category = states[0].Category
		j.state = inState(states[0])
		return nil
	}
	keys := j.snapshot.CategoryKeys()
	for _, s := range j.snapshot.States {
		keys = append(keys, s.Key)
	}
	return fmt.Errorf("there is no category or state %.80q%s", group, suggest.Hint(group, keys))
}

// valueNames returns the function that names the values of a bool or an enum, or nil for other fields.
func valueNames(f snapshot.Field) func(uint64) string {
	enum := f.Enum()
	switch {
	case f.Followed().Type.Kind == reflect.Bool:
		return func(bits uint64) string { return fmt.Sprint(bits != 0) }
	case enum != nil:
		return func(bits uint64) string {
			text, _ := enum.Append(nil, bits)
			return string(text)
		}
	}
	return nil
}

func (j *summarizer) summarizeNumbers() (Summary, error) {
	total, err := j.measure(math.Inf(-1), math.Inf(1))
	if err != nil || total.Count == total.NonFinite {
		return Summary{Count: total.Count, NonFinite: total.NonFinite}, err
	}
	var values valueCounter
	for i := range j.slots {
		values.merge(&j.slots[i].values)
	}

	j.allFinite = total.NonFinite == 0
	j.scale = 1
	if max(-total.Min, total.Max) > huge {
		j.scale = 0x1p-100
	}
	total.Bins, err = j.fillBins(total.Min, total.Max, &total)
	if err != nil {
		return Summary{}, err
	}
	sum := 0.0
	for _, blockSum := range j.sums {
		sum += blockSum
	}
	mean := sum / float64(total.Count-total.NonFinite) / j.scale
	total.Mean = min(max(mean, total.Min), total.Max) // rounding may have put it out of range

	if j.names != nil {
		total.Values = values.list(j.source.format().Class, j.names)
		if total.Values != nil {
			total.Bins = nil
			return total, nil
		}
	}
	err = j.excludeStrays(&total)
	return total, err
}

// excludeStrays refits the bins to the bulk of the values, if a few distant values have squeezed the bulk
// into one or two bins. It takes several rounds, since strays may lie at several distances.
func (j *summarizer) excludeStrays(total *Summary) error {
	const maxRounds = 4
	for range maxRounds {
		lo, hi, found := bulkOf(total.Bins, total.Count-total.NonFinite)
		if !found {
			return nil
		}
		bulk, err := j.measure(lo, hi)
		if err != nil || bulk.Min >= bulk.Max {
			return err
		}
		total.Bins, err = j.fillBins(bulk.Min, bulk.Max, total)
		if err != nil {
			return err
		}
		total.Strays = 0
		for i := range j.slots {
			total.Strays += j.slots[i].below + j.slots[i].above
		}
	}
	return nil
}

// inBin adds up all workers' counters for one bin.
func (j *summarizer) inBin(bin int) int {
	count := 0
	for i := range j.slots {
		for k := range j.slots[i].bins {
			count += j.slots[i].bins[k][bin]
		}
	}
	return count
}

// pass resets the workers' results, and visits every selected row once.
func (j *summarizer) pass() error {
	for i := range j.slots {
		j.slots[i] = summarySlot{min: math.Inf(1), max: math.Inf(-1)}
	}
	plan := j.driver.NewPlan()
	for i := range j.snapshot.Tables {
		if table := &j.snapshot.Tables[i]; j.category == nil || j.category.Includes(&table.Mask) {
			plan.Add(0, i, table.Len)
		}
	}
	j.sums = append(j.sums[:0], make([]float64, j.blocks.reset(j.snapshot)+1)...)
	if !j.value.OfWorld {
		return j.driver.Run(j.snapshot, nil, j, plan.Workers(scan.ScalarRowsPerWorker))
	}
	j.Visit(j.value.blockOf(j.snapshot, j.driver, Hit{}))
	return j.driver.CheckDeadline()
}

// measure counts all values, and finds the extremes of those from lo to hi.
func (j *summarizer) measure(lo, hi float64) (Summary, error) {
	j.measuring = true
	j.lo = max(lo, -math.MaxFloat64)
	j.hi = min(hi, math.MaxFloat64)
	err := j.pass()
	total := Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	for i := range j.slots {
		slot := &j.slots[i]
		total.Count += slot.count
		total.NonFinite += slot.nonFinite
		total.Min = min(total.Min, slot.min)
		total.Max = max(total.Max, slot.max)
	}
	total.Min = unsignedZero(total.Min)
	total.Max = unsignedZero(total.Max)
	return total, err
}

// fillBins counts the values into bins from lo to hi. Each side that has strays gets one more bin for them.
func (j *summarizer) fillBins(lo, hi float64, total *Summary) ([]Bin, error) {
	hasBelow := total.Min < lo
	hasAbove := total.Max > hi
	strayBins := int(kernel.OneIf(hasBelow) + kernel.OneIf(hasAbove))
	whole := j.source.format().Class != kernel.Float
	j.measuring = false
	j.lo, j.hi = lo, hi
	j.histogram.reset(lo, hi, whole, maxBins-strayBins)
	j.allInKernelBins = j.histogram.kernelBins.Count > 0 && j.allFinite && j.scale == 1 && strayBins == 0
	err := j.pass()

	var below, above int
	for i := range j.slots {
		below += j.slots[i].below
		above += j.slots[i].above
	}
	bins := j.bins[:0]
	if hasBelow {
		bins = append(bins, Bin{Lo: total.Min, Hi: lo, Count: below})
	}
	edges := j.histogram.edges
	for i := range len(edges) - 1 {
		bins = append(bins, Bin{Lo: edges[i], Hi: edges[i+1], Count: j.inBin(i)})
	}
	if hasAbove {
		// The bin that holds hi is about to stop being the last, and only the last includes its upper edge.
		last := &bins[len(bins)-1]
		if last.Hi == hi {
			last.Hi = math.Nextafter(hi, math.Inf(1))
		}
		bins = append(bins, Bin{Lo: last.Hi, Hi: total.Max, Count: above})
	}
	j.bins = bins
	return bins, err
}
