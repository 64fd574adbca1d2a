package debugcore

import (
	"fmt"
	"math"
	"slices"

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

// grid turns a point into a column and a row, as point·axis + offset.
type grid struct {
	columnAxis, rowAxis     drawq.Vec3
	columnOffset, rowOffset float32
	columns, rows           int
}

func newGrid(s DensitySettings, space drawq.Space) (grid, error) {
	if min(s.Columns, s.Rows) < 1 || max(s.Columns, s.Rows) > maxDensitySide {
		return grid{}, fmt.Errorf("a density map of %d×%d cells: want 1 to %d a side", s.Columns, s.Rows, maxDensitySide)
	}
	right, up := space.TopDown()
	across, along := float32(s.Columns)/s.Width, float32(s.Rows)/s.Height
	// Subtracting from zero never gives -0, which cell would take for a negative number.
	g := grid{right.Scale(across), up.Scale(along), 0 - float32(s.Left*across), 0 - float32(s.Bottom*along), s.Columns, s.Rows}
	if !(across > 0 && along > 0) || !(drawq.Vec3{X: g.columnOffset, Y: g.rowOffset}).Finite() {
		return grid{}, fmt.Errorf("a density map of %v×%v at %v, %v: want finite numbers and a positive size", s.Width, s.Height, s.Left, s.Bottom)
	}
	return g, nil
}

// cell returns floor(x) if that is from 0 to just under limit, and else limit, without a branch:
// as unsigned bits, negative numbers and NaN come after every positive number.
func cell(x float32, limitBits uint32) int32 {
	return int32(math.Float32frombits(min(math.Float32bits(x), limitBits)))
}

// mapper counts points into a grid for each worker. Each grid has a spare column and a spare row
// for the points outside it, since a branch for those would be a coin toss in a shuffled world.
type mapper struct {
	grid    grid
	tallies [maxPointWorkers]tally
	counts  []uint32
}

type tally struct {
	counts    []uint32 // empty until the worker has a point
	nonFinite int
	cells     []int32
	_         [64]byte // keeps workers off each other's cache line
}

func (m *mapper) reset() {
	for i := range m.tallies {
		m.tallies[i].counts, m.tallies[i].nonFinite = m.tallies[i].counts[:0], 0
	}
}

func (m *mapper) take(worker int, points pointBlock) {
	t, g := &m.tallies[worker], m.grid
	if len(t.counts) == 0 {
		t.counts = zeroed(t.counts, (g.columns+1)*(g.rows+1))
		t.cells = zeroed(t.cells, view.BlockRows)
	}
	columnLimit, rowLimit := math.Float32bits(float32(g.columns)), math.Float32bits(float32(g.rows))
	cells := t.cells[:points.n]
	for i := range cells {
		// Every coordinate is multiplied, if only by zero, so a non-finite one shows in both sums.
		p := points.at(i)
		x, y := p.Dot(g.columnAxis)+g.columnOffset, p.Dot(g.rowAxis)+g.rowOffset
		if math.IsNaN(float64(x+y)) && !p.Finite() {
			t.nonFinite++
		}
		cells[i] = cell(y, rowLimit)*int32(g.columns+1) + cell(x, columnLimit)
	}
	for _, c := range cells {
		t.counts[c]++
	}
}

func (m *mapper) merge() DensityMap {
	columns := m.grid.columns
	m.counts = zeroed(m.counts, columns*m.grid.rows)
	result := DensityMap{Counts: m.counts}
	for i := range m.tallies {
		t := &m.tallies[i]
		if len(t.counts) == 0 {
			continue
		}
		result.NonFinite += t.nonFinite
		for row := range m.grid.rows {
			sums := m.counts[row*columns:][:columns]
			for column, count := range t.counts[row*(columns+1):][:columns] {
				sums[column] += count
			}
		}
	}
	return result
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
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
		b.include(points.at(i))
	}
	bs[worker] = b
}
