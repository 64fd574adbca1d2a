package kernel

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// MaxPoints is how many [Points] hold. It is small, so that the memory that was prefetched while
// they were loaded is still arriving while they are worked on.
const MaxPoints = 256

// Points is some positions as they are drawn, with an array for each axis. However a world stores
// its positions, the kernels that take them see this one form.
type Points struct {
	Axes [3][MaxPoints]float32
	N    int
}

// Coordinates says how a row holds two or three numbers of one format, and the origin that is to be
// subtracted from them. A missing Z is 0.
type Coordinates struct {
	Format  Format
	Offsets []uintptr
	Origin  [3]float64
}

// LoadPoints fills points from the first of n rows, as far as there is room.
func (s Set) LoadPoints(points *Points, rows ecs.Column, n int, c *Coordinates) {
	points.N = min(n, MaxPoints)
	done := 0
	// The assembly reads four numbers of each row, so it must not have the last.
	if groups := min(n-1, MaxPoints) / 8; s.avx2 && groups > 0 && rows.Stride != 0 {
		done = loadAdjacent(points, rows, groups, c)
	}
	if c.Format == (Format{Float, 4}) && c.Origin == [3]float64{} {
		copyPoints(points, rows, c.Offsets, done)
		return
	}
	for axis := 0; axis < 3 && done < points.N; axis++ {
		out, origin := points.Axes[axis][done:points.N], c.Origin[axis]
		if axis < len(c.Offsets) {
			loadAxis(out, Field(From(rows, done), c.Offsets[axis]), c.Format, origin)
			continue
		}
		for i := range out {
			out[i] = float32(0 - origin)
		}
	}
}

// copyPoints loads float32s from some row on, in one pass over the rows.
func copyPoints(points *Points, rows ecs.Column, offsets []uintptr, from int) {
	xs, ys, zs := Field(rows, offsets[0]), Field(rows, offsets[1]), Field(rows, offsets[len(offsets)-1])
	for i, end := from, min(points.N, MaxPoints); i < end; i++ {
		points.Axes[0][i], points.Axes[1][i], points.Axes[2][i] = *At[float32](xs, i), *At[float32](ys, i), *At[float32](zs, i)
	}
	if len(offsets) == 2 {
		clear(points.Axes[2][from:points.N])
	}
}

// pointLanes is what the assembly does with four numbers of a row, in the order that they are stored.
type pointLanes struct {
	out    [3]*float32
	keep   [4]int64 // all ones for a coordinate
	origin [4]float64
}

// loadAdjacent takes groups of eight rows whose coordinates are floats side by side, in any order.
// It returns the number of rows, or 0 for any other layout.
func loadAdjacent(points *Points, rows ecs.Column, groups int, c *Coordinates) int {
	if c.Format.Class != Float || c.Format.Size == 4 && c.Origin != [3]float64{} {
		return 0
	}
	first := slices.Min(c.Offsets)
	lanes := pointLanes{out: [3]*float32{2: &points.Axes[2][0]}, origin: [4]float64{2: c.Origin[2]}}
	for axis, offset := range c.Offsets {
		lane := (offset - first) >> (c.Format.Size/4 + 1)
		if lane >= uintptr(len(c.Offsets)) {
			return 0
		}
		lanes.out[lane], lanes.keep[lane], lanes.origin[lane] = &points.Axes[axis][0], -1, c.Origin[axis]
	}
	if c.Format.Size == 4 {
		loadPoints32AVX2(Field(rows, first), groups, &lanes)
	} else {
		loadPoints64AVX2(Field(rows, first), groups, &lanes)
	}
	return 8 * groups
}

func loadAxis(out []float32, values ecs.Column, f Format, origin float64) {
	switch f {
	case Format{Float, 4}:
		shift[float32](out, values, origin)
	case Format{Float, 8}:
		shift[float64](out, values, origin)
	case Format{Signed, 4}:
		shift[int32](out, values, origin)
	case Format{Signed, 8}:
		shift[int64](out, values, origin)
	default:
		for i := range out {
			out[i] = float32(f.Float(Load(values, i, f.Size)) - origin)
		}
	}
}

func shift[T constraints.Integer | constraints.Float](out []float32, values ecs.Column, origin float64) {
	for i := range out {
		out[i] = float32(float64(*At[T](values, i)) - origin)
	}
}

// isFinite relies on x-x, and 0 times x, being NaN for the infinities too.
func isFinite(x, y, z float32) bool { return (x-x)*y*z == 0 }
