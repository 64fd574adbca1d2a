package kernel

import (
	"math"
	"slices"
)

// Grid cuts a plane into cells, which are numbered row by row. Columns follow X.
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

// spareCells follow a grid's own, and take the points that are in none: a branch would be a coin
// toss in a shuffled world. With a single one, each count would wait for the one before.
const spareCells = 8

// CellCounts counts points by cell. A cell has one byte, so that a grid of 512 × 512 stays in a
// core's own cache, and is noted in a list each time that it overflows.
type CellCounts struct {
	NonFinite int

	bytes     []uint8
	overflows []int32
	cells     [MaxPoints]int32
}

// Reset starts again, with room to count so many points without allocating.
func (c *CellCounts) Reset(g *Grid, points int) {
	c.bytes = slices.Grow(c.bytes[:0], g.cells()+spareCells)[:g.cells()+spareCells]
	c.overflows, c.NonFinite = slices.Grow(c.overflows[:0], points/256+MaxPoints), 0
	clear(c.bytes)
}

// CountCells adds points to counts that were reset for the grid.
func (s Set) CountCells(c *CellCounts, g *Grid, points *Points) {
	done := 0
	if s.avx2 && points.n >= 8 {
		done, c.overflows = points.n&^7, slices.Grow(c.overflows, MaxPoints)
		c.NonFinite += locateAVX2(&c.cells[0], g, points, done)
		room := c.overflows[len(c.overflows):cap(c.overflows)]
		c.overflows = c.overflows[:len(c.overflows)+countCellsAVX2(&c.bytes[0], &c.cells[0], done, &room[0])]
	}
	c.NonFinite += g.locate(&c.cells, points, done)
	for cells := countUntilOverflow(c.bytes, c.cells[done:points.n]); len(cells) > 0; cells = countUntilOverflow(c.bytes, cells[1:]) {
		c.overflows = append(c.overflows, cells[0])
	}
}

// countUntilOverflow returns the cells from the one that overflowed. With no append in it, its loop
// keeps to registers.
//
//go:noinline
func countUntilOverflow(counts []uint8, cells []int32) []int32 {
	for i, cell := range cells {
		count := counts[cell] + 1
		if counts[cell] = count; count == 0 {
			return cells[i:]
		}
	}
	return nil
}

// locate finds the cells of the points from some one on, and returns how many are not finite. As
// unsigned bits, negative numbers and NaN come after every positive number; adding 0 mends a -0.
func (g *Grid) locate(cells *[MaxPoints]int32, points *Points, from int) (nonFinite int) {
	columns, rows, spare := g.Columns, g.Rows, int32(g.cells())
	width, height := math.Float32bits(float32(columns.Cells)), math.Float32bits(float32(rows.Cells))
	xs, alongs, others := points.axis(0), points.axis(g.RowAxis), points.axis(3-g.RowAxis)
	for i, end := from, min(points.n, MaxPoints); i < end; i++ {
		x, along := *At[float32](xs, i), *At[float32](alongs, i)
		column, row := float32((x-columns.Start)*columns.Scale)+0, float32((along-rows.Start)*rows.Scale)+0
		cell, outside := int32(row)*columns.Cells+int32(column), spare+int32(i)&(spareCells-1)
		if math.Float32bits(column) >= width {
			cell = outside
		}
		if math.Float32bits(row) >= height {
			cell = outside
		}
		if cells[i] = cell; !isFinite(x, along, *At[float32](others, i)) {
			cells[i], nonFinite = outside, nonFinite+1
		}
	}
	return nonFinite
}

// SumCells sets each of a grid's cells to the sum of some counts.
func (s Set) SumCells(sums []uint32, counts []*CellCounts) {
	const stretch = 4096 // of sums, which stays in the first-level cache until all are added
	for start := 0; start < len(sums); start += stretch {
		part := sums[start:min(start+stretch, len(sums))]
		clear(part)
		for _, c := range counts {
			bytes, done := c.bytes[start:][:len(part)], 0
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
