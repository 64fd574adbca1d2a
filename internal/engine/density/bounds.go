package density

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/bulk"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Extent is the smallest box around the entities inside a fence, or zero if there are none. The
// counts add up to the world's entities.
type Extent struct {
	Lo, Hi                              drawq.Vec3
	Inside, Strays, NonFinite, Unplaced int
}

// Bounds returns the extent of every finite position.
func (m *Mapper) Bounds(s *snapshot.Snapshot, driver *scan.Driver) (Extent, error) {
	return m.within(s, driver, bulk.Fence{Reach: math.Inf(1)})
}

// Bulk returns the extent of all positions except the strays. It uses a sample to decide what is a stray.
func (m *Mapper) Bulk(s *snapshot.Snapshot, driver *scan.Driver) (Extent, error) {
	s.SamplePositions(&m.sample)
	return m.within(s, driver, m.sample.Fence())
}

func (m *Mapper) within(s *snapshot.Snapshot, driver *scan.Driver, fence bulk.Fence) (Extent, error) {
	var fenceBox kernel.Box
	for axis, center := range fence.Center {
		toDrawing := func(x float64) float32 {
			return float32(min(max(x-s.Space.Origin[axis], -math.MaxFloat32), math.MaxFloat32))
		}
		fenceBox.Lo[axis] = toDrawing(center - fence.Reach)
		fenceBox.Hi[axis] = toDrawing(center + fence.Reach)
	}
	workers := m.plan(s, driver)
	for i := range workers {
		workers[i].bounds.Reset(fenceBox)
	}
	if err := driver.Run(s, nil, (*boundsVisitor)(m), len(workers)); err != nil {
		return Extent{}, err
	}
	all := &workers[0].bounds
	placed := workers[0].placed
	for i := 1; i < len(workers); i++ {
		all.Add(&workers[i].bounds)
		placed += workers[i].placed
	}
	e := Extent{
		Inside:    all.Inside,
		Strays:    placed - all.Inside - all.NonFinite,
		NonFinite: all.NonFinite,
		Unplaced:  s.Entities - placed,
	}
	if e.Inside > 0 {
		box := all.Box()
		e.Lo = drawq.Vec3{X: box.Lo[0], Y: box.Lo[1], Z: box.Lo[2]}
		e.Hi = drawq.Vec3{X: box.Hi[0], Y: box.Hi[1], Z: box.Hi[2]}
	}
	return e, nil
}

type boundsVisitor Mapper

func (m *boundsVisitor) Visit(b *scan.Block) {
	w := &m.workers[b.Worker]
	w.eachBatch(b, func() { b.Kernels.Bound(&w.bounds, &w.points) })
}
