package density

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Bounds returns the smallest box around every finite position, or false if there is none.
func (m *Mapper) Bounds(s *snapshot.Snapshot, driver *scan.Driver) (lo, hi drawq.Vec3, ok bool, err error) {
	for i := range m.workers {
		m.workers[i].box = emptyBox()
	}
	err = run(s, driver, nil, (*boundsVisitor)(m))
	all := emptyBox()
	for i := range m.workers {
		all.include(m.workers[i].box.lo)
		all.include(m.workers[i].box.hi)
	}
	if err != nil || !all.lo.Finite() {
		return lo, hi, false, err
	}
	return all.lo, all.hi, true, nil
}

type boundsVisitor Mapper

func (m *boundsVisitor) Visit(b *scan.Block) {
	w := &m.workers[b.Worker]
	points, n := w.pointsOf(b)
	box := w.box
	for i := range n {
		box.include(*kernel.At[drawq.Vec3](points, i))
	}
	w.box = box
}

type box struct{ lo, hi drawq.Vec3 }

func emptyBox() box {
	inf := float32(math.Inf(1))
	return box{drawq.Vec3{X: inf, Y: inf, Z: inf}, drawq.Vec3{X: -inf, Y: -inf, Z: -inf}}
}

func (b *box) include(p drawq.Vec3) {
	inside := p.X >= b.lo.X && p.X <= b.hi.X && p.Y >= b.lo.Y && p.Y <= b.hi.Y && p.Z >= b.lo.Z && p.Z <= b.hi.Z
	if !inside && p.Finite() {
		b.lo = drawq.Vec3{X: min(b.lo.X, p.X), Y: min(b.lo.Y, p.Y), Z: min(b.lo.Z, p.Z)}
		b.hi = drawq.Vec3{X: max(b.hi.X, p.X), Y: max(b.hi.Y, p.Y), Z: max(b.hi.Z, p.Z)}
	}
}
