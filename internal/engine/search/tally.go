package search

import (
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// An aggregate is a function that makes one number of many.
type aggregate string

const (
	countOf aggregate = "count"
	sumOf   aggregate = "sum"
	meanOf  aggregate = "mean"
	minOf   aggregate = "min"
	maxOf   aggregate = "max"
)

// A fold says what a total makes of the rows that it is given.
type fold struct {
	function aggregate
	test     condition // passes the rows that take part
	value    number    // nil for a count
	// asFloats loads the value for the kernels. It is nil for an integer that a float64 would round.
	asFloats number
	result   *types.Type
}

func newFold(function aggregate, test condition, value operand) *fold {
	f := &fold{function: function, test: test, value: value.number, result: types.Int64}
	if function == countOf {
		return f
	}
	format := f.value.format()
	if fitsFloat(f.value) && (format.Class == kernel.Float || bitsOf(f.value) <= 32) {
		f.asFloats = asFloat(f.value)
	}
	switch {
	case f.isExtreme() && format == types.Float32.Format():
		f.result = types.Float32
	case function == meanOf || format.Class == kernel.Float:
		f.result = types.Float64
	case value.isDuration():
		f.result = types.Elapsed
	case format == types.Uint64.Format():
		f.result = types.Uint64
	}
	return f
}

// A tally is a total so far. The zero value has no rows.
type tally struct {
	rows int64
	// A sum of floats is in floats, and a sum of integers in whole.
	floats kernel.Sum
	whole  int128
	// extreme is the least or the greatest value, as a lane holds it.
	extreme uint64
	// overflowed is set if a value was an integer that does not fit 64 bits.
	overflowed bool
}

// int128 is a signed integer that no sum of 64-bit integers can overflow.
type int128 struct{ high, low uint64 }

func (a *int128) add(b int128) {
	var carry uint64
	a.low, carry = bits.Add64(a.low, b.low, 0)
	a.high += b.high + carry
}

func signed128(x int64) int128 { return int128{high: uint64(x >> 63), low: uint64(x)} }

func (a int128) float() float64 {
	if a == signed128(int64(a.low)) {
		return float64(int64(a.low))
	}
	return float64(float64(int64(a.high))*0x1p64) + float64(a.low)
}

// addRows adds those of a frame's rows that pass the test.
func (f *fold) addRows(e *evaluator, rows *kernel.Bits, t *tally) {
	f.test.narrow(e, rows)
	if f.function == countOf {
		t.rows += int64(rows.Count())
		return
	}
	var part tally
	var sums kernel.LaneSums
	overflows := e.overflows
	if !f.addInPlace(e, rows, &part, &sums) {
		f.addByLanes(e, rows, &part, &sums)
	}
	if sums != (kernel.LaneSums{}) {
		sums.AddTo(&part.floats)
	}
	if f.asFloats != nil && f.value.format().Class != kernel.Float {
		// The sum of a block of 32-bit integers is exact as a float.
		part.whole = signed128(int64(part.floats.Value()))
		part.floats = kernel.Sum{}
	}
	part.overflowed = e.overflows != overflows
	f.merge(t, &part)
}

func (f *fold) isExtreme() bool { return f.function == minOf || f.function == maxOf }

// addInPlace sums a field straight from its column, if all rows take part and a kernel can. It adds in the same order
// as addByLanes.
func (f *fold) addInPlace(e *evaluator, rows *kernel.Bits, part *tally, sums *kernel.LaneSums) bool {
	field, isField := f.value.(*storedNumber)
	if !isField || !field.inPlace() || f.isExtreme() || e.N < kernel.LaneGroup || rows.Count() < e.N {
		return false
	}
	column := e.Column(field.Component)
	if !column.Present() {
		return true
	}
	values := kernel.Field(column, field.Offset())
	grouped := e.N - e.N%kernel.LaneGroup
	switch {
	case f.asFloats == nil:
		part.whole = sumOfIntegers(e.Kernels, values, e.N, field.Format.Class)
	case e.Kernels.TrySum(sums, values, field.Format, grouped):
		for row := grouped; row < e.N; row++ {
			part.floats.Add(field.Format.Float(kernel.Load(values, row, field.Format.Size)))
		}
	default:
		return false
	}
	part.rows = int64(e.N)
	return true
}

func (f *fold) addByLanes(e *evaluator, rows *kernel.Bits, part *tally, sums *kernel.LaneSums) {
	source := f.value
	if f.asFloats != nil {
		source = f.asFloats
	}
	values := e.borrowLanes()
	for first, lanes := range rows.Stretches() {
		source.load(e, first, lanes, values)
		n := values.Compact(lanes)
		grouped := n - n%kernel.LaneGroup
		switch {
		case n == 0:
		case f.isExtreme():
			f.merge(part, &tally{rows: int64(n), extreme: f.extremeOf(e.Kernels, values, n)})
			continue
		case f.asFloats == nil:
			part.whole.add(sumOfIntegers(e.Kernels, values.Column(), n, f.value.format().Class))
		default:
			if grouped > 0 {
				e.Kernels.AddFloats(sums, values.Column(), grouped)
			}
			for _, x := range values.Floats()[grouped:n] {
				part.floats.Add(x)
			}
		}
		part.rows += int64(n)
	}
	e.returnLanes(1)
}

// sumOfIntegers adds n integers of 8 bytes.
func sumOfIntegers(kernels kernel.Set, values ecs.Column, n int, class kernel.Class) int128 {
	offset := kernel.Format{Class: class, Size: 8}.ZeroKey() // makes a signed number unsigned
	lows, highs := kernels.SumHalves(values, offset, n)
	high := int64(highs) - int64(n)*int64(offset>>32)
	sum := int128{high: uint64(high >> 32), low: uint64(high) << 32}
	sum.add(int128{low: lows})
	return sum
}

// extremeOf returns the least or the greatest of the first n lanes.
func (f *fold) extremeOf(kernels kernel.Set, values *kernel.Lanes, n int) uint64 {
	extreme := values[0]
	rest := values[1:n]
	if grouped := n - n%kernel.LaneGroup; f.asFloats != nil && grouped > 0 {
		if least, most, finite := kernels.Extremes(values, grouped); finite {
			extreme = f.moreExtreme(math.Float64bits(least), math.Float64bits(most))
			rest = values[grouped:n]
		}
	}
	for _, x := range rest {
		extreme = f.moreExtreme(extreme, x)
	}
	return extreme
}

// moreExtreme returns the lesser or the greater of two lanes, or a NaN if either is one.
func (f *fold) moreExtreme(a, b uint64) uint64 {
	if f.asFloats != nil {
		x := math.Float64frombits(a)
		y := math.Float64frombits(b)
		if f.function == minOf {
			return math.Float64bits(min(x, y))
		}
		return math.Float64bits(max(x, y))
	}
	isLess := a < b
	if f.value.format().Class == kernel.Signed {
		isLess = int64(a) < int64(b)
	}
	if isLess == (f.function == minOf) {
		return a
	}
	return b
}

// merge adds the rows of another tally to t.
func (f *fold) merge(t, other *tally) {
	switch {
	case !f.isExtreme():
		t.floats.AddSum(other.floats)
		t.whole.add(other.whole)
	case t.rows == 0:
		t.extreme = other.extreme
	case other.rows > 0:
		t.extreme = f.moreExtreme(t.extreme, other.extreme)
	}
	t.rows += other.rows
	t.overflowed = t.overflowed || other.overflowed
}

// finish writes the result of a tally to a cell of 8 bytes. It reports false if there is none: for the mean, min
// or max of nothing, and for an integer that does not fit, which it also counts as an overflow.
func (f *fold) finish(e *evaluator, t *tally, cell ecs.Column) bool {
	isFloat := f.function != countOf && f.value.format().Class == kernel.Float
	switch {
	case t.overflowed:
		return false
	case f.function == countOf:
		*kernel.At[int64](cell, 0) = t.rows
	case f.function == sumOf && isFloat:
		f.putFloat(cell, t.floats.Value())
	case f.function == sumOf:
		fits := t.whole == signed128(int64(t.whole.low))
		if f.result == types.Uint64 {
			fits = t.whole.high == 0
		}
		if !fits {
			e.overflows++
			return false
		}
		*kernel.At[uint64](cell, 0) = t.whole.low
	case t.rows == 0:
		return false
	case f.function == meanOf && isFloat:
		f.putFloat(cell, t.floats.Value()/float64(t.rows))
	case f.function == meanOf:
		f.putFloat(cell, t.whole.float()/float64(t.rows))
	case isFloat:
		f.putFloat(cell, math.Float64frombits(t.extreme))
	case f.asFloats != nil:
		*kernel.At[int64](cell, 0) = int64(math.Float64frombits(t.extreme))
	default:
		*kernel.At[uint64](cell, 0) = t.extreme
	}
	return true
}

// putFloat writes a result. All zeros become one, and so do all NaNs, since changed() compares bits.
func (f *fold) putFloat(cell ecs.Column, x float64) {
	x = unsignedZero(x)
	if math.IsNaN(x) {
		x = math.NaN()
	}
	if f.result == types.Float32 {
		*kernel.At[float32](cell, 0) = float32(x)
	} else {
		*kernel.At[float64](cell, 0) = x
	}
}
