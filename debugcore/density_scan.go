package debugcore

import (
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/view"
)

// maxPointWorkers is low because each worker of a density map adds a grid to clear and to merge.
const maxPointWorkers = 4

// pointBlock is up to view.BlockRows positions. It relies on its column holding n drawq.Vec3.
type pointBlock struct {
	column ecs.Column
	n      int
}

func (b pointBlock) at(i int) *drawq.Vec3 { return (*drawq.Vec3)(b.column.At(i)) }

// pointTaker is given every position once, on any of the workers.
type pointTaker interface {
	take(worker int, points pointBlock)
}

// pointScan walks the positions of a world: in place where they are stored as three float32, and
// else by way of a copy.
type pointScan struct {
	world  *view.World
	filter view.Filter
	taker  pointTaker
	plan   view.Plan
	spare  [maxPointWorkers]*pointSpare
}

type pointSpare struct {
	rows   view.Bits
	points [view.BlockRows]drawq.Vec3
}

// visit gives the taker the positions of the entities that pass the filter, which may be nil.
func (s *pointScan) visit(world *view.World, filter view.Filter, taker pointTaker) error {
	if world.Position == nil {
		return nil
	}
	s.world, s.filter, s.taker = world, filter, taker
	s.plan.Reset()
	rows := 0
	for i := range world.Runs {
		if run := &world.Runs[i]; view.Holds(&run.Mask, world.Position.Fragment) {
			s.plan.AddRun(world, 0, run)
			rows += run.Rows
		}
	}
	return world.Pool.Run(s, s.plan.Tasks(), min(maxPointWorkers, 1+rows/view.KernelRowsPerWorker))
}

// Do implements parallel.Job.
func (s *pointScan) Do(worker, task int) {
	for _, span := range s.plan.Task(task) {
		positions := s.world.Positions(span.Table)
		packed, inPlace := positions.Packed()
		for start, n := range span.Blocks() {
			if inPlace && s.filter == nil {
				s.taker.take(worker, pointBlock{ecs.Column{Base: packed.At(start), Stride: packed.Stride}, n})
			} else {
				s.taker.take(worker, s.copyBlock(worker, &positions, span.Table, start, n))
			}
		}
	}
}

func (s *pointScan) copyBlock(worker int, positions *view.Positions, table, start, n int) pointBlock {
	if s.spare[worker] == nil {
		s.spare[worker] = new(pointSpare)
	}
	spare := s.spare[worker]
	spare.rows.Fill(n)
	if s.filter != nil {
		s.filter.Narrow(worker, table, start, n, &spare.rows)
	}
	kept := 0
	for i := range spare.rows.All() {
		if at, ok := s.world.Position.Read(positions.Column.At(start + i)); ok {
			spare.points[kept] = at
			kept++
		}
	}
	return pointBlock{ecs.Column{Base: unsafe.Pointer(&spare.points), Stride: unsafe.Sizeof(drawq.Vec3{})}, kept}
}
