package debugcore

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/view"
)

const maxDensitySide = 1024

// DensitySettings lays a grid over the ground.
type DensitySettings struct {
	// Left, Bottom, Width and Height place it in the plan view, along the two axes of
	// [drawq.Space.TopDown]. A cell includes its left and bottom edges.
	Left, Bottom, Width, Height float32
	// Columns and Rows are from 1 to 1,024.
	Columns, Rows int
	// Where is a search; if it is not empty, only its matches are counted.
	Where string
}

// DensityMap is the number of entities in each cell of a grid.
type DensityMap struct {
	// Counts runs row by row from the bottom left. It is valid until the next call of Density.
	Counts []uint32
	// NonFinite counts the entities that are nowhere, since their position is NaN or infinite.
	NonFinite int
}

// Density counts every entity that has a position, pooled or not and in a category or not, so
// that the few that a budget lets through can be seen among the many. It reads each position once.
func (d *Debugger) Density(s DensitySettings) (_ DensityMap, err error) {
	if d == nil {
		return DensityMap{}, nil
	}
	if err := d.begin(phaseStats); err != nil {
		return DensityMap{}, err
	}
	defer d.end(&err)

	job := &d.density.mapper
	if job.grid, err = newGrid(s, d.world.Space); err != nil {
		return DensityMap{}, err
	}
	var filter view.Filter
	if s.Where != "" {
		if filter, err = d.compile(s.Where); err != nil {
			return DensityMap{}, fmt.Errorf("setting Where: %w", err)
		}
	}
	job.reset()
	if err := d.density.points.visit(d.world, filter, job); err != nil {
		return DensityMap{}, err
	}
	return job.merge(), nil
}

// Bounds returns the smallest box around every finite position, or false if there is none.
func (d *Debugger) Bounds() (lo, hi drawq.Vec3, ok bool, err error) {
	if d == nil {
		return lo, hi, false, nil
	}
	if err := d.begin(phaseStats); err != nil {
		return lo, hi, false, err
	}
	defer d.end(&err)

	boxes := &d.density.boxes
	for i := range boxes {
		boxes[i] = emptyBox()
	}
	if err := d.density.points.visit(d.world, nil, boxes); err != nil {
		return lo, hi, false, err
	}
	all := emptyBox()
	for _, b := range boxes {
		all.include(b.lo)
		all.include(b.hi)
	}
	if !all.lo.Finite() {
		return lo, hi, false, nil
	}
	return all.lo, all.hi, true, nil
}

type densityState struct {
	points pointScan
	mapper mapper
	boxes  boxes
}

type box struct{ lo, hi drawq.Vec3 }

// boxes holds a box for each worker.
type boxes [maxPointWorkers]box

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

func (bs *boxes) take(worker int, points pointBlock) {
	b := bs[worker]
	for i := range points.n {
		b.include(*points.at(i))
	}
	bs[worker] = b
}
