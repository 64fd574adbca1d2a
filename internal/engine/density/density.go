// Package density summarises where a world's entities are. It counts them in the cells of a grid, and
// finds the bounding box of all or most of them. Either pass reads each position once.
package density

import (
	"github.com/massdebug/massdebug/internal/base/bulk"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// maxWorkers is low because each worker needs its own grid, which must be cleared and then merged.
const maxWorkers = 4

// Mapper makes density maps and finds bounds, and reuses its memory. The zero value is ready to use.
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
	placed int       // entities with a position, so far in the pass
	_      [128]byte // keeps two workers off one cache line
}

// plan plans a pass over the tables that have positions, and returns as many workers as it justifies.
func (m *Mapper) plan(s *snapshot.Snapshot, driver *scan.Driver) []worker {
	plan := driver.NewPlan()
	for i := range s.TableRuns {
		if run := &s.TableRuns[i]; s.Position.In(&run.Mask) != nil {
			plan.AddTableRun(s, 0, run)
		}
	}
	workers := m.workers[:min(maxWorkers, driver.Workers(), plan.Workers(scan.KernelRowsPerWorker))]
	for i := range workers {
		workers[i].placed = 0
	}
	return workers
}

// eachBatch loads the positions of a block's rows into w.points, a batch at a time, and calls use after
// each batch.
func (w *worker) eachBatch(b *scan.Block, use func()) {
	defer w.points.Clear()
	positions := b.Snapshot.Positions(b.Table)
	b.Expect(positions.Position.Component)
	if vector := positions.Position.Vector; vector != nil && b.Rows.Count() == b.N {
		if coordinates, ok := vector.Coordinates(); ok {
			coordinates.Origin = positions.Position.Origin
			w.placed += b.N
			end := b.Start + b.N
			for row := b.Start; row < end; row += kernel.MaxPoints {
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
		w.placed++
		if full := w.points.Add(at.X, at.Y, at.Z); full {
			use()
			w.points.Clear()
		}
	}
	use()
}
