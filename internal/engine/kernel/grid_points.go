package kernel

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// MaxPoints is the capacity of [Points]. It is small so that computing overlaps with memory access:
// what was prefetched while loading one batch is still arriving while that batch is processed.
const MaxPoints = 256

// Points is a batch of positions in drawing coordinates, with an array for each axis. The kernels see
// this one layout, however the world stores its positions.
type Points struct {
	axes [3][MaxPoints]float32
	n    int
	// inPlace, where present, replaces an array of axes with the world's own column. The Go kernels
	// can read that just as well as a copy.
	inPlace [3]ecs.Column
	// ahead is the address of the world's rows three batches on, which CountCells prefetches while it is busy, and stride
	// is their stride. The address may lie beyond the column, so it is no pointer.
	ahead, stride uintptr
}

// Clear empties the batch, and drops any reference that it has to the world.
func (p *Points) Clear() {
	p.n = 0
	p.stride = 0
	p.inPlace = [3]ecs.Column{}
}

// Add appends a point, and reports whether the batch is now full. Call Clear before the first Add.
func (p *Points) Add(x, y, z float32) (full bool) {
	i := p.n // read once, so that one bounds check covers all three axes
	p.axes[0][i] = x
	p.axes[1][i] = y
	p.axes[2][i] = z
	p.n++
	return p.n == MaxPoints
}

// axis returns the coordinates along one axis, as a column of float32s.
func (p *Points) axis(i int) ecs.Column {
	if p.inPlace[i].Present() {
		return p.inPlace[i]
	}
	return ColumnOf(p.axes[i][:])
}

func (p *Points) at(i int) (x, y, z float32) {
	return *At[float32](p.axis(0), i), *At[float32](p.axis(1), i), *At[float32](p.axis(2), i)
}

// Coordinates describes how a row stores a position: as two or three numbers of one format, from which
// Origin is to be subtracted. A missing Z counts as 0.
type Coordinates struct {
	Format  Format
	Offsets []uintptr
	Origin  [3]float64
}

// LoadPoints fills points from the first n rows, or from the first MaxPoints if there are more. Pass
// the points only to kernels of the same Set.
func (s Set) LoadPoints(points *Points, rows ecs.Column, n int, c *Coordinates) {
	points.n = min(n, MaxPoints)
	points.inPlace = [3]ecs.Column{}
	points.ahead = uintptr(rows.Base) + 3*MaxPoints*rows.Stride
	points.stride = rows.Stride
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
	// The assembly reads four numbers from each row, so it would read past the end of the last row.
	if groups := min(n-1, MaxPoints) / 8; s.avx2 && groups > 0 && rows.Stride != 0 {
		done = loadAdjacent(points, rows, groups, c)
	}
	for axis := 0; axis < 3 && done < points.n; axis++ {
		out := points.axes[axis][done:points.n]
		origin := c.Origin[axis]
		if axis < len(c.Offsets) {
			loadAxis(out, Field(From(rows, done), c.Offsets[axis]), c.Format, origin)
			continue
		}
		for i := range out {
			out[i] = float32(0 - origin)
		}
	}
}

// pointLanes tells the assembly what to do with the four numbers that it reads from each row. Its
// arrays are indexed in storage order.
type pointLanes struct {
	out    [3]*float32
	keep   [4]int64 // all ones if the number is a coordinate
	origin [4]float64
}

// loadAdjacent loads groups of eight rows whose coordinates are adjacent floats, in any order. It
// returns the number of rows loaded, which is 0 if the assembly cannot handle the layout.
func loadAdjacent(points *Points, rows ecs.Column, groups int, c *Coordinates) int {
	if c.Format.Class != Float || (c.Format.Size == 4 && c.Origin != [3]float64{}) {
		return 0
	}
	first := slices.Min(c.Offsets)
	lanes := pointLanes{out: [3]*float32{2: &points.axes[2][0]}, origin: [4]float64{2: c.Origin[2]}}
	for axis, offset := range c.Offsets {
		lane := (offset - first) >> (c.Format.Size/4 + 1) // divides by the size, which is 4 or 8
		if lane >= uintptr(len(c.Offsets)) {
			return 0
		}
		lanes.out[lane] = &points.axes[axis][0]
		lanes.keep[lane] = -1
		lanes.origin[lane] = c.Origin[axis]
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
		subtractOrigin[float32](out, values, origin)
	case Format{Float, 8}:
		subtractOrigin[float64](out, values, origin)
	case Format{Signed, 4}:
		subtractOrigin[int32](out, values, origin)
	case Format{Signed, 8}:
		subtractOrigin[int64](out, values, origin)
	default:
		for i := range out {
			out[i] = float32(f.Float(Load(values, i, f.Size)) - origin)
		}
	}
}

func subtractOrigin[T constraints.Integer | constraints.Float](out []float32, values ecs.Column, origin float64) {
	for i := range out {
		out[i] = float32(float64(*At[T](values, i)) - origin)
	}
}

// isFinite tests three numbers with one comparison. For an infinity or a NaN, both x-x and 0*x are NaN.
func isFinite(x, y, z float32) bool { return (x-x)*y*z == 0 }
