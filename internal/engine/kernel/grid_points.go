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
	axes [3][MaxPoints]float32
	n    int
	// inPlace stands in for axes where Go can as well read the world itself.
	inPlace [3]ecs.Column
}

// Clear empties the points, which may refer to the world until then.
func (p *Points) Clear() { p.n, p.inPlace = 0, [3]ecs.Column{} }

// Add appends to points that were cleared, and reports whether they are now full.
func (p *Points) Add(x, y, z float32) (full bool) {
	p.axes[0][p.n], p.axes[1][p.n], p.axes[2][p.n] = x, y, z
	p.n++
	return p.n == MaxPoints
}

// axis returns a column of float32s.
func (p *Points) axis(i int) ecs.Column {
	if p.inPlace[i].Present() {
		return p.inPlace[i]
	}
	return ColumnOf(p.axes[i][:])
}

func (p *Points) at(i int) (x, y, z float32) {
	return *At[float32](p.axis(0), i), *At[float32](p.axis(1), i), *At[float32](p.axis(2), i)
}

// Coordinates says how a row holds two or three numbers of one format, and the origin that is to be
// subtracted from them. A missing Z is 0.
type Coordinates struct {
	Format  Format
	Offsets []uintptr
	Origin  [3]float64
}

// LoadPoints fills points from the first of n rows, as far as there is room. They are for
// kernels of the same Set.
func (s Set) LoadPoints(points *Points, rows ecs.Column, n int, c *Coordinates) {
	points.n, points.inPlace = min(n, MaxPoints), [3]ecs.Column{}
	if !s.avx2 && c.Format == (Format{Float, 4}) && c.Origin == [3]float64{} {
		for axis, offset := range c.Offsets {
			points.inPlace[axis] = Field(rows, offset)
		}
		if len(c.Offsets) == 2 {
			clear(points.axes[2][:])
		}
		return
	}
	done := 0
	// The assembly reads four numbers of each row, so it must not have the last.
	if groups := min(n-1, MaxPoints) / 8; s.avx2 && groups > 0 && rows.Stride != 0 {
		done = loadAdjacent(points, rows, groups, c)
	}
	for axis := 0; axis < 3 && done < points.n; axis++ {
		out, origin := points.axes[axis][done:points.n], c.Origin[axis]
		if axis < len(c.Offsets) {
			loadAxis(out, Field(From(rows, done), c.Offsets[axis]), c.Format, origin)
			continue
		}
		for i := range out {
			out[i] = float32(0 - origin)
		}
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
	lanes := pointLanes{out: [3]*float32{2: &points.axes[2][0]}, origin: [4]float64{2: c.Origin[2]}}
	for axis, offset := range c.Offsets {
		lane := (offset - first) >> (c.Format.Size/4 + 1)
		if lane >= uintptr(len(c.Offsets)) {
			return 0
		}
		lanes.out[lane], lanes.keep[lane], lanes.origin[lane] = &points.axes[axis][0], -1, c.Origin[axis]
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
