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

// Summary describes a value over a population. All but the two counts leave out non-finite values.
type Summary struct {
	Count, NonFinite int
	Min, Max, Mean   float64
	Bins             []Bin
	Values           []ValueCount // instead of Bins, for a bool, an enum or text
	Strays           int
}

// Summarize describes a value over the entities of a category or a state, or over all if group
// is "". A filter, which may be nil, narrows them further. The value must be prepared. The Bins
// are valid until its next summary.
func Summarize(s *snapshot.Snapshot, driver *scan.Driver, group string, filter scan.Filter, value *Program) (Summary, error) {
	if value.summarizer == nil {
		value.summarizer = newSummarizer(value, driver.Workers())
	}
	job := value.summarizer
	job.snapshot, job.driver, job.filter, job.state = s, driver, filter, nil
	defer func() { job.snapshot, job.driver, job.filter = nil, nil, nil }()
	if err := job.choose(group); err != nil {
		return Summary{}, err
	}
	if value.OfWorld { // it has one value, if the filter passes anything
		if job.state = nil; filter != nil {
			if matched, _, err := new(Finder).Find(s, driver, filter, 0); matched == 0 {
				return Summary{}, err
			}
		}
	}
	if value.IsText() {
		return job.runOnText()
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
	floats   number                   // the same as floats
	names    func(bits uint64) string // nil unless the values are counted one by one

	slots      []summarySlot
	firstBlock []int // by table
	// sums has one sum for each block. Blocks depend on the world alone, and are added up in
	// order, so the mean does not depend on who summed which.
	sums      []float64
	scale     float64
	measuring bool // or else spreading
	histogram histogram
	bins      []Bin
	lo, hi    float64 // of the values that are measured, or that have a bin

	allFinite, allInEvenBins bool
}

func newSummarizer(value *Program, workers int) *summarizer {
	j := &summarizer{value: value, source: value.value.number, slots: make([]summarySlot, workers)}
	if value.IsText() {
		return j
	}
	j.floats = asFloat(j.source)
	if f := value.value.field; f != nil {
		j.names = valueNames(*f)
	}
	return j
}

type summarySlot struct {
	count, nonFinite int
	min, max         float64
	values           valueCounter
	texts            map[string]*int
	// Neighbours often share a bin, and would wait for each other's count.
	bins         [4][maxBins]int
	below, above int
	binOfLane    [kernel.LaneCount]int32
	_            [kernel.LineBytes]byte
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
	total, err := j.measure(math.Inf(-1), math.Inf(1))
	if err != nil || total.Count == total.NonFinite {
		return Summary{Count: total.Count, NonFinite: total.NonFinite}, err
	}
	var values valueCounter
	for i := range j.slots {
		values.merge(&j.slots[i].values)
	}
	if j.scale, j.allFinite = 1, total.NonFinite == 0; max(-total.Min, total.Max) > huge {
		j.scale = 0x1p-100
	}
	if total.Bins, err = j.spread(total.Min, total.Max, &total); err != nil {
		return Summary{}, err
	}
	sum := 0.0
	for _, blockSum := range j.sums {
		sum += blockSum
	}
	total.Mean = min(max(sum/float64(total.Count-total.NonFinite)/j.scale, total.Min), total.Max)
	if j.names != nil {
		if total.Values = values.list(j.source.format().Class, j.names); total.Values != nil {
			total.Bins = nil
			return total, nil
		}
	}
	return total, j.leaveStraysOut(&total)
}

// leaveStraysOut spreads the bins over the bulk alone, if a few values far away squeeze that into one
// or two. Strays may lie at several distances.
func (j *summarizer) leaveStraysOut(total *Summary) error {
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
		if total.Bins, err = j.spread(bulk.Min, bulk.Max, total); err != nil {
			return err
		}
		total.Strays = 0
		for i := range j.slots {
			total.Strays += j.slots[i].below + j.slots[i].above
		}
	}
	return nil
}

func (j *summarizer) inBin(bin int) (count int) {
	for i := range j.slots {
		for k := range j.slots[i].bins {
			count += j.slots[i].bins[k][bin]
		}
	}
	return count
}

func (j *summarizer) pass() error {
	for i := range j.slots {
		j.slots[i] = summarySlot{min: math.Inf(1), max: math.Inf(-1)}
	}
	plan, blocks := j.driver.NewPlan(), 0
	j.firstBlock = append(j.firstBlock[:0], make([]int, len(j.snapshot.Tables))...)
	for i := range j.snapshot.Tables {
		if table := &j.snapshot.Tables[i]; j.category == nil || j.category.Includes(&table.Mask) {
			plan.Add(0, i, table.Len)
			j.firstBlock[i] = blocks
			blocks += (table.Len + kernel.BlockRows - 1) / kernel.BlockRows
		}
	}
	j.sums = append(j.sums[:0], make([]float64, blocks+1)...)
	if !j.value.OfWorld {
		return j.driver.Run(j.snapshot, j.filter, j, plan.Workers(scan.ScalarRowsPerWorker))
	}
	j.Visit(j.value.blockOf(j.snapshot, j.driver, Hit{}))
	return checkDeadline(j.driver)
}

// measure counts the values, and finds the extremes of those from lo to hi.
func (j *summarizer) measure(lo, hi float64) (Summary, error) {
	j.measuring, j.lo, j.hi = true, max(lo, -math.MaxFloat64), min(hi, math.MaxFloat64)
	err := j.pass()
	total := Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	for i := range j.slots {
		slot := &j.slots[i]
		total.Count, total.NonFinite = total.Count+slot.count, total.NonFinite+slot.nonFinite
		total.Min, total.Max = min(total.Min, slot.min), max(total.Max, slot.max)
	}
	total.Min, total.Max = unsignedZero(total.Min), unsignedZero(total.Max)
	return total, err
}

// spread counts the values into bins from lo to hi, and into one more on each side that has strays.
func (j *summarizer) spread(lo, hi float64, total *Summary) ([]Bin, error) {
	hasBelow, hasAbove := total.Min < lo, total.Max > hi
	j.measuring, j.lo, j.hi = false, lo, hi
	j.histogram.reset(lo, hi, j.source.format().Class != kernel.Float, maxBins-int(kernel.OneIf(hasBelow)+kernel.OneIf(hasAbove)))
	j.allInEvenBins = j.histogram.even.Count > 0 && j.allFinite && j.scale == 1 && !hasBelow && !hasAbove
	err := j.pass()
	edges, bins := j.histogram.edges, j.bins[:0]
	var below, above int
	for i := range j.slots {
		below, above = below+j.slots[i].below, above+j.slots[i].above
	}
	if hasBelow {
		bins = append(bins, Bin{total.Min, lo, below})
	}
	for i := range len(edges) - 1 {
		bins = append(bins, Bin{edges[i], edges[i+1], j.inBin(i)})
	}
	if last := &bins[len(bins)-1]; hasAbove {
		if last.Hi == hi { // which it no longer includes
			last.Hi = math.Nextafter(hi, math.Inf(1))
		}
		bins = append(bins, Bin{last.Hi, total.Max, above})
	}
	j.bins = bins
	return bins, err
}
