package density

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const maxSide = 1024

// Area is a rectangle of the top-down view, divided into cells.
type Area struct {
	Left, Bottom, Width, Height float32
	Columns, Rows               int
}

// newGrid assumes that in every space, the columns of the top-down view follow X and its rows follow Y or Z.
func newGrid(area Area, space drawq.Space) (kernel.Grid, error) {
	if min(area.Columns, area.Rows) < 1 || max(area.Columns, area.Rows) > maxSide {
		return kernel.Grid{}, fmt.Errorf("a density map of %d×%d cells: want 1 to %d a side",
			area.Columns, area.Rows, maxSide)
	}
	right, up := space.TopDown()
	columns, columnsOK := newAxis(right.X, area.Left, area.Width, area.Columns)
	rows, rowsOK := newAxis(up.Y+up.Z, area.Bottom, area.Height, area.Rows)
	if !columnsOK || !rowsOK {
		return kernel.Grid{}, fmt.Errorf("a density map of %v×%v at %v, %v: want finite numbers and a positive size",
			area.Width, area.Height, area.Left, area.Bottom)
	}
	g := kernel.Grid{Columns: columns, Rows: rows, RowAxis: 1}
	if up.Z != 0 {
		g.RowAxis = 2
	}
	return g, nil
}

// newAxis returns one axis of a grid, and reports whether it is valid. direction is 1 or -1.
func newAxis(direction, start, length float32, cells int) (kernel.GridAxis, bool) {
	scale := float32(cells) / length
	axis := kernel.GridAxis{Start: direction * start, Scale: direction * scale, Cells: int32(cells)}
	valid := scale > 0 && drawq.Vec3{X: scale, Y: start * scale}.Finite()
	return axis, valid
}

// Map counts the entities in each cell that pass a filter, which may be nil. The counts are ordered row
// by row from the bottom left, and are valid until the next call.
func (m *Mapper) Map(
	s *snapshot.Snapshot, driver *scan.Driver, area Area, filter scan.Filter,
) (counts []uint32, nonFinite int, err error) {
	m.grid, err = newGrid(area, s.Space)
	if err != nil {
		return nil, 0, err
	}
	workers := m.plan(s, driver)
	var parts [maxWorkers]*kernel.CellCounts
	for i := range workers {
		parts[i] = &workers[i].counts
		parts[i].Reset(&m.grid, s.Entities)
	}
	if err := driver.Run(s, filter, (*mapVisitor)(m), len(workers)); err != nil {
		return nil, 0, err
	}
	for i := range workers {
		nonFinite += workers[i].counts.NonFinite
	}
	cells := area.Columns * area.Rows
	m.sums = slices.Grow(m.sums[:0], cells)[:cells]
	driver.Kernels.SumCells(m.sums, parts[:len(workers)])
	return m.sums, nonFinite, nil
}

type mapVisitor Mapper

func (m *mapVisitor) Visit(b *scan.Block) {
	w := &m.workers[b.Worker]
	w.eachBatch(b, func() { b.Kernels.CountCells(&w.counts, &m.grid, &w.points) })
}
