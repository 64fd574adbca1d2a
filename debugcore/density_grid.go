package debugcore

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/view"
)

// grid puts a point in a cell. In every space, a plan view's columns follow X, and its rows Y or Z.
type grid struct {
	columns, rows ruler
	rowsFollowZ   bool
}

// ruler turns a coordinate into a number of cells.
type ruler struct {
	scale, offset float32
	cells         int
}

func newGrid(s DensitySettings, space drawq.Space) (grid, error) {
	if min(s.Columns, s.Rows) < 1 || max(s.Columns, s.Rows) > maxDensitySide {
		return grid{}, fmt.Errorf("a density map of %d×%d cells: want 1 to %d a side", s.Columns, s.Rows, maxDensitySide)
	}
	right, up := space.TopDown()
	columns, columnsOK := newRuler(right.X, s.Left, s.Width, s.Columns)
	rows, rowsOK := newRuler(up.Y+up.Z, s.Bottom, s.Height, s.Rows)
	if !columnsOK || !rowsOK {
		return grid{}, fmt.Errorf("a density map of %v×%v at %v, %v: want finite numbers and a positive size",
			s.Width, s.Height, s.Left, s.Bottom)
	}
	return grid{columns, rows, up.Z != 0}, nil
}

func newRuler(direction, start, length float32, cells int) (ruler, bool) {
	scale := float32(cells) / length
	// Subtracting from zero never gives -0, which locate would take for a negative number.
	offset := 0 - float32(start*scale)
	return ruler{direction * scale, offset, cells}, scale > 0 && drawq.Vec3{X: scale, Y: offset}.Finite()
}

// locate fills cells with the cell of each point, and returns how many points are not finite.
//
// A point outside the grid goes to a spare column or row, since a branch would be a coin toss in
// a shuffled world: as unsigned bits, negative numbers and NaN come after every positive number.
func (g *grid) locate(points pointBlock, cells []int32) (nonFinite int) {
	columns, rows, followZ := g.columns, g.rows, g.rowsFollowZ
	columnLimit, rowLimit := math.Float32bits(float32(columns.cells)), math.Float32bits(float32(rows.cells))
	width := int32(columns.cells + 1)
	for i := range cells {
		p := points.at(i)
		along, height := p.Y, p.Z
		if followZ {
			along, height = height, along
		}
		column := min(math.Float32bits(float32(p.X*columns.scale)+columns.offset), columnLimit)
		row := min(math.Float32bits(float32(along*rows.scale)+rows.offset), rowLimit)
		if sum := p.X + along + height; sum*0 != 0 && !p.Finite() {
			nonFinite, row = nonFinite+1, rowLimit
		}
		cells[i] = int32(math.Float32frombits(row))*width + int32(math.Float32frombits(column))
	}
	return nonFinite
}

// mapper counts points into a grid for each worker, and adds the grids up.
type mapper struct {
	grid    grid
	tallies [maxPointWorkers]tally
	counts  []uint32
}

type tally struct {
	counts    []uint32 // with the spare column and row; empty until the worker has a point
	cells     []int32
	nonFinite int
}

func (m *mapper) reset() {
	for i := range m.tallies {
		m.tallies[i].counts, m.tallies[i].nonFinite = m.tallies[i].counts[:0], 0
	}
}

// take finds all cells before it counts in any: Go keeps the branch in a min whose result is
// used as an address.
func (m *mapper) take(worker int, points pointBlock) {
	t := &m.tallies[worker]
	if len(t.counts) == 0 {
		t.counts = zeroed(t.counts, (m.grid.columns.cells+1)*(m.grid.rows.cells+1))
		t.cells = zeroed(t.cells, view.BlockRows)
	}
	cells, counts := t.cells[:points.n], t.counts
	t.nonFinite += m.grid.locate(points, cells)
	for _, cell := range cells {
		counts[cell]++
	}
}

func (m *mapper) merge() DensityMap {
	columns, rows := m.grid.columns.cells, m.grid.rows.cells
	m.counts = zeroed(m.counts, columns*rows)
	result := DensityMap{Counts: m.counts}
	for _, t := range m.tallies {
		if len(t.counts) == 0 {
			continue
		}
		result.NonFinite += t.nonFinite
		for row := range rows {
			sums := m.counts[row*columns:][:columns]
			for column, count := range t.counts[row*(columns+1):][:columns] {
				sums[column] += count
			}
		}
	}
	return result
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
