package kernel

import (
	"math"
	"slices"
)

// Grid divides a plane into cells, which are numbered row by row. Columns follow X.
type Grid struct {
	Columns, Rows GridAxis
	// RowAxis is 1 if rows follow Y, and 2 if Z.
	RowAxis int
}

// GridAxis puts a coordinate x in cell (x - Start) × Scale, rounded down. Subtracting first keeps
// the detail of a grid that is far from the origin.
type GridAxis struct {
	Start, Scale float32
	Cells        int32
}

func (g *Grid) cells() int { return int(g.Columns.Cells * g.Rows.Cells) }

// spareCells is the number of dummy cells after a grid's real ones. Points outside the grid are counted
// there, because a branch to skip them would be unpredictable in a shuffled world. There are several so
// that each increment need not wait for the previous one.
const spareCells = 8

// CellCounts counts points by cell. Each counter is one byte, so that a grid of 512 × 512 stays in a
// core's own cache. Whenever a counter wraps around, its cell is appended to a list of overflows.
type CellCounts struct {
	NonFinite int

	bytes     []uint8
	overflows []int32
	cells     [MaxPoints]int32 // scratch: the cell of each point in a batch
}

// Reset zeroes the counts, and makes room to count the given number of points without allocating.
func (c *CellCounts) Reset(g *Grid, points int) {
	cells := g.cells() + spareCells
	c.bytes = slices.Grow(c.bytes[:0], cells)[:cells]
	c.overflows = slices.Grow(c.overflows[:0], points/256+MaxPoints)
	c.NonFinite = 0
	clear(c.bytes)
}

// CountCells adds points to the counts, which must have been reset for the same grid.
func (s Set) CountCells(c *CellCounts, g *Grid, points *Points) {
	done := 0
	if s.avx2 && points.n >= 8 {
		done = points.n &^ 7
		c.overflows = slices.Grow(c.overflows, MaxPoints)
		c.NonFinite += locateAVX2(&c.cells[0], g, points, done)
		room := c.overflows[len(c.overflows):cap(c.overflows)]
		overflowed := countCellsAVX2(&c.bytes[0], &c.cells[0], done, &room[0], points.ahead, 8*points.stride)
		c.overflows = c.overflows[:len(c.overflows)+overflowed]
	}
	c.NonFinite += g.locate(&c.cells, points, done)
	rest := countUntilOverflow(c.bytes, c.cells[done:points.n])
	for len(rest) > 0 {
		c.overflows = append(c.overflows, rest[0])
		rest = countUntilOverflow(c.bytes, rest[1:])
	}
}

// countUntilOverflow increments the count of each cell until one overflows. It returns the rest of
// cells, starting with the cell that overflowed, or nil. It is kept apart from the caller's append so
// that its loop runs in registers.
//
//go:noinline
func countUntilOverflow(counts []uint8, cells []int32) []int32 {
	for i, cell := range cells {
		count := counts[cell] + 1
		counts[cell] = count
		if count == 0 {
			return cells[i:]
		}
	}
	return nil
}

// locate finds the cell of each point, starting at index from, and returns how many of those points
// are not finite.
//
// One comparison checks both ends of an axis, because the bits of negative numbers and of NaN, read as
// unsigned, are greater than those of any positive number. Adding 0 first turns -0 into +0.
func (g *Grid) locate(cells *[MaxPoints]int32, points *Points, from int) (nonFinite int) {
	columns, rows := g.Columns, g.Rows
	firstSpare := int32(g.cells())
	width := math.Float32bits(float32(columns.Cells))
	height := math.Float32bits(float32(rows.Cells))
	xs := points.axis(0)
	ys := points.axis(g.RowAxis) // in the grid's plane, so this may be the world's Z
	depths := points.axis(3 - g.RowAxis)
	end := min(points.n, MaxPoints)
	for i := from; i < end; i++ {
		x := *At[float32](xs, i)
		y := *At[float32](ys, i)
		column := float32((x-columns.Start)*columns.Scale) + 0
		row := float32((y-rows.Start)*rows.Scale) + 0
		cell := int32(row)*columns.Cells + int32(column)
		outside := firstSpare + int32(i)&(spareCells-1)
		if math.Float32bits(column) >= width {
			cell = outside
		}
		if math.Float32bits(row) >= height {
			cell = outside
		}
		cells[i] = cell
		if !isFinite(x, y, *At[float32](depths, i)) {
			cells[i] = outside
			nonFinite++
		}
	}
	return nonFinite
}

// SumCells sets sums[cell] to that cell's total over all of counts.
func (s Set) SumCells(sums []uint32, counts []*CellCounts) {
	const cellsAtOnce = 4096 // few enough for their sums to stay in L1 until all counts are added
	for start := 0; start < len(sums); start += cellsAtOnce {
		part := sums[start:min(start+cellsAtOnce, len(sums))]
		clear(part)
		for _, c := range counts {
			bytes := c.bytes[start:][:len(part)]
			done := 0
			if s.avx2 && len(part) >= 8 {
				done = len(part) &^ 7
				addBytesAVX2(&part[0], &bytes[0], done)
			}
			for i := done; i < len(part); i++ {
				part[i] += uint32(bytes[i])
			}
		}
	}
	for _, c := range counts {
		for _, cell := range c.overflows {
			if int(cell) < len(sums) {
				sums[cell] += 256
			}
		}
	}
}
