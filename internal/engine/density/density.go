// Package density says where a world's entities are as a whole: how many are in each cell of a
// grid, and the box around all of them. Both read each position once.
package density

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// maxWorkers is low because each worker of a map adds a grid to clear and to merge.
const maxWorkers = 4

// Mapper makes maps and finds bounds, and reuses its memory. The zero value is ready.
type Mapper struct {
	grid    grid
	workers [maxWorkers]worker
	counts  []uint32
}

type worker struct {
	points []drawq.Vec3 // a block's positions, where they cannot be read in place
	box    box

	counts    []uint32 // with the spare column and row; empty until the worker has a point
	cells     []int32
	nonFinite int
}

// run gives a visitor the blocks that have positions.
func run(s *snapshot.Snapshot, driver *scan.Driver, filter scan.Filter, visitor scan.Visitor) error {
	if s.Position == nil {
		return nil
	}
	plan := driver.NewPlan()
	for i := range s.Runs {
		if run := &s.Runs[i]; s.Position.Component.In(&run.Mask) {
			plan.AddRun(s, 0, run)
		}
	}
	return driver.Run(s, filter, visitor, min(maxWorkers, plan.Workers(scan.KernelRowsPerWorker)))
}

// pointsOf returns the positions of a block's rows, as a column of n drawq.Vec3.
func (w *worker) pointsOf(b *scan.Block) (points ecs.Column, n int) {
	positions := b.Snapshot.Positions(b.Table)
	vector, whole := b.Snapshot.Position.Vector, b.Rows.Count() == b.N
	if whole && positions.Packed.Present() {
		return kernel.From(positions.Packed, b.Start), b.N
	}
	w.points = slices.Grow(w.points[:0], kernel.BlockRows)
	if all := w.points[:b.N]; whole && vector != nil && vector.LoadPoints(kernel.From(positions.Column, b.Start), all) {
		return kernel.ColumnOf(all), b.N
	}
	for row := range b.Rows.All() {
		if at, ok := b.Snapshot.Position.At(positions.Column, b.Start+row); ok {
			w.points = append(w.points, at)
		}
	}
	return kernel.ColumnOf(w.points), len(w.points)
}
