// Package density says where a world's entities are as a whole: how many are in each cell of a
// grid, and the box around all or most of them. Both read each position once.
package density

import (
	"github.com/massdebug/massdebug/internal/base/bulk"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// maxWorkers is low because each worker of a map adds a grid to clear and to merge.
const maxWorkers = 4

// Mapper makes maps and finds bounds, and reuses its memory. The zero value is ready.
type Mapper struct {
	grid    kernel.Grid
	workers [maxWorkers]worker
	sums    []uint32
	sample  bulk.Sample
}

type worker struct {
	points kernel.Points
	bounds kernel.Bounds
	counts kernel.CellCounts
	placed int // points so far in the pass
	_      [128]byte
}

// plan lists the tables that have positions, and returns the workers that they are worth.
func (m *Mapper) plan(s *snapshot.Snapshot, driver *scan.Driver) []worker {
	plan := driver.NewPlan()
	for i := range s.Runs {
		if run := &s.Runs[i]; s.Position.In(&run.Mask) != nil {
			plan.AddRun(s, 0, run)
		}
	}
	workers := m.workers[:min(maxWorkers, driver.Workers(), plan.Workers(scan.KernelRowsPerWorker))]
	for i := range workers {
		workers[i].placed = 0
	}
	return workers
}

// eachBatch fills w.points with the positions of a block's rows, some at a time.
func (w *worker) eachBatch(b *scan.Block, use func()) {
	defer w.points.Clear()
	positions := b.Snapshot.Positions(b.Table)
	if vector := positions.Position.Vector; vector != nil && b.Rows.Count() == b.N {
		if coordinates, ok := vector.Coordinates(); ok {
			coordinates.Origin, w.placed = positions.Position.Origin, w.placed+b.N
			for row, end := b.Start, b.Start+b.N; row < end; row += kernel.MaxPoints {
				b.Kernels.LoadPoints(&w.points, kernel.From(positions.Column, row), end-row, &coordinates)
				use()
			}
			return
		}
	}
	for row := range b.Rows.All() {
		at, ok := positions.Position.At(positions.Column, b.Start+row)
		if !ok {
			continue
		}
		if w.placed++; w.points.Add(at.X, at.Y, at.Z) {
			use()
			w.points.Clear()
		}
	}
	use()
}
