package kernel

import (
	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// LaneCount is the length of a stretch: the rows that are computed together. With 64, the overhead of
// the calls equals the work. With many more than 256, the work on one stretch no longer hides the wait
// for the next stretch to arrive from memory.
const LaneCount = 256

// Lanes holds a number for each row of a stretch, widened to an int64, a uint64 or a float64.
type Lanes [LaneCount]uint64

// Column returns the lanes as a column.
func (l *Lanes) Column() ecs.Column { return ColumnOf(l[:]) }

// Floats returns the same memory as floats.
func (l *Lanes) Floats() *[LaneCount]float64 { return At[[LaneCount]float64](l.Column(), 0) }

// Compact moves the given lanes to the front, in order, and returns how many there are.
func (l *Lanes) Compact(lanes *LaneSet) (n int) {
	if end := lanes.End(); end == lanes.Count() {
		return end
	}
	for lane := range lanes.All() {
		l[n] = l[lane]
		n++
	}
	return n
}

// ToFloats rounds the integers in the first n lanes to the nearest float64.
func (l *Lanes) ToFloats(from Class, n int) {
	floats := l.Floats()[:n]
	switch from {
	case Signed:
		for i := range floats {
			floats[i] = float64(int64(l[i]))
		}
	case Unsigned:
		for i := range floats {
			floats[i] = float64(l[i])
		}
	}
}

// widen fills l[from:to] from the same rows of a column.
func (l *Lanes) widen(values ecs.Column, f Format, from, to int) {
	values = From(values, from)
	out := l[from:to]
	switch f {
	case Format{Float, 4}:
		convert[float32](values, l.Floats()[from:to])
	case Format{Signed, 1}:
		convert[int8](values, out)
	case Format{Signed, 2}:
		convert[int16](values, out)
	case Format{Signed, 4}:
		convert[int32](values, out)
	case Format{Unsigned, 1}:
		convert[uint8](values, out)
	case Format{Unsigned, 2}:
		convert[uint16](values, out)
	case Format{Unsigned, 4}:
		convert[uint32](values, out)
	default:
		convert[uint64](values, out)
	}
}

func convert[In, Out constraints.Integer | constraints.Float](values ecs.Column, out []Out) {
	for i := range out {
		out[i] = Out(*At[In](values, i))
	}
}
