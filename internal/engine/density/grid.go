package density

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const maxSide = 1024

// Area is a rectangle of the plan view, cut into cells.
type Area struct {
	Left, Bottom, Width, Height float32
	Columns, Rows               int
}

// grid puts a point in a cell. In every space, a plan view's columns follow X, and its rows Y or Z.
type grid struct {
	columns, rows axis
	rowsFollowZ   bool
}

// axis turns a coordinate into a number of cells.
type axis struct {
	scale, offset float32
	cells         int
}

func newGrid(s Area, space drawq.Space) (grid, error) {
	if min(s.Columns, s.Rows) < 1 || max(s.Columns, s.Rows) > maxSide {
		return grid{}, fmt.Errorf("a density map of %d×%d cells: want 1 to %d a side", s.Columns, s.Rows, maxSide)
	}
	right, up := space.TopDown()
	columns, columnsOK := newAxis(right.X, s.Left, s.Width, s.Columns)
	rows, rowsOK := newAxis(up.Y+up.Z, s.Bottom, s.Height, s.Rows)
	if !columnsOK || !rowsOK {
		return grid{}, fmt.Errorf("a density map of %v×%v at %v, %v: want finite numbers and a positive size",
			s.Width, s.Height, s.Left, s.Bottom)
	}
	return grid{columns, rows, up.Z != 0}, nil
}

func newAxis(direction, start, length float32, cells int) (axis, bool) {
	scale := float32(cells) / length
	// Subtracting from zero never gives -0, which locate would take for a negative number.
	offset := 0 - float32(start*scale)
	return axis{direction * scale, offset, cells}, scale > 0 && drawq.Vec3{X: scale, Y: offset}.Finite()
}

// locate fills cells with the cell of each point, and returns how many points are not finite.
//
// A point outside the grid goes to a spare column or row, since a branch would be a coin toss in
// a shuffled world: as unsigned bits, negative numbers and NaN come after every positive number.
func (g *grid) locate(points ecs.Column, cells []int32) (nonFinite int) {
	columns, rows, followZ := g.columns, g.rows, g.rowsFollowZ
	columnLimit, rowLimit := math.Float32bits(float32(columns.cells)), math.Float32bits(float32(rows.cells))
	width := int32(columns.cells + 1)
	for i := range cells {
		p := kernel.At[drawq.Vec3](points, i)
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

// Map counts the entities that pass a filter, which may be nil. The counts run row by row from the
// bottom left, and are valid until the next call.
func (m *Mapper) Map(s *snapshot.Snapshot, driver *scan.Driver, area Area, filter scan.Filter) (counts []uint32, nonFinite int, err error) {
	if m.grid, err = newGrid(area, s.Space); err != nil {
		return nil, 0, err
	}
	for i := range m.workers {
		m.workers[i].counts, m.workers[i].nonFinite = m.workers[i].counts[:0], 0
	}
	if err := run(s, driver, filter, (*mapVisitor)(m)); err != nil {
		return nil, 0, err
	}

	m.counts = zeroed(m.counts, area.Columns*area.Rows)
	for i := range m.workers {
		w := &m.workers[i]
		nonFinite += w.nonFinite
		for row := 0; row < area.Rows && len(w.counts) > 0; row++ {
			sums := m.counts[row*area.Columns:][:area.Columns]
			for column, count := range w.counts[row*(area.Columns+1):][:area.Columns] {
				sums[column] += count
			}
		}
	}
	return m.counts, nonFinite, nil
}

type mapVisitor Mapper

// Visit finds all cells before it counts in any: Go keeps the branch in a min whose result is
// used as an address.
func (m *mapVisitor) Visit(b *scan.Block) {
	w := &m.workers[b.Worker]
	if len(w.counts) == 0 {
		w.counts = zeroed(w.counts, (m.grid.columns.cells+1)*(m.grid.rows.cells+1))
		w.cells = zeroed(w.cells, kernel.BlockRows)
	}
	points, n := w.pointsOf(b)
	cells, counts := w.cells[:n], w.counts
	w.nonFinite += m.grid.locate(points, cells)
	for _, cell := range cells {
		counts[cell]++
	}
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
