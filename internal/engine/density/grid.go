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

// Area is a rectangle of the plan view, cut into cells.
type Area struct {
	Left, Bottom, Width, Height float32
	Columns, Rows               int
}

// newGrid relies on a plan view's columns following X in every space, and its rows Y or Z.
func newGrid(s Area, space drawq.Space) (kernel.Grid, error) {
	if min(s.Columns, s.Rows) < 1 || max(s.Columns, s.Rows) > maxSide {
		return kernel.Grid{}, fmt.Errorf("a density map of %d×%d cells: want 1 to %d a side", s.Columns, s.Rows, maxSide)
	}
	right, up := space.TopDown()
	columns, columnsOK := newAxis(right.X, s.Left, s.Width, s.Columns)
	rows, rowsOK := newAxis(up.Y+up.Z, s.Bottom, s.Height, s.Rows)
	if !columnsOK || !rowsOK {
		return kernel.Grid{}, fmt.Errorf("a density map of %v×%v at %v, %v: want finite numbers and a positive size",
			s.Width, s.Height, s.Left, s.Bottom)
	}
	g := kernel.Grid{Columns: columns, Rows: rows, RowAxis: 1}
	if up.Z != 0 {
		g.RowAxis = 2
	}
	return g, nil
}

// newAxis takes a direction of 1 or -1.
func newAxis(direction, start, length float32, cells int) (kernel.GridAxis, bool) {
	scale := float32(cells) / length
	return kernel.GridAxis{Start: direction * start, Scale: direction * scale, Cells: int32(cells)},
		scale > 0 && drawq.Vec3{X: scale, Y: start * scale}.Finite()
}

// Map counts the entities that pass a filter, which may be nil. The counts run row by row from the
// bottom left, and are valid until the next call.
func (m *Mapper) Map(s *snapshot.Snapshot, driver *scan.Driver, area Area, filter scan.Filter) (counts []uint32, nonFinite int, err error) {
	if m.grid, err = newGrid(area, s.Space); err != nil {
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
