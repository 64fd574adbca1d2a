package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// A scan is one worker's place in the world, and its scratch memory.
type scan struct {
	world           *view.World
	table, start, n int

	// Two stacks, sized by the expression's depth so that no run allocates.
	bits                []view.Bits
	lanes               []lanes
	usedBits, usedLanes int
	visited             map[visit]bool

	_ [kernel.LineBytes]byte
}

func newScans(world *view.World, depth int) []scan {
	scans := make([]scan, world.Pool.Workers())
	for i := range scans {
		scans[i] = scan{world: world, bits: make([]view.Bits, 2*depth+4), lanes: make([]lanes, depth+3)}
	}
	return scans
}

func (s *scan) moveTo(table, start, n int) {
	s.table, s.start, s.n = table, start, n
	s.usedBits, s.usedLanes = 0, 0
}

// column returns a fragment's column, with the block's first row as row 0.
func (s *scan) column(f *schema.Fragment) ecs.Column {
	column := s.world.Column(s.table, f)
	if column.Present() { // the compiler takes any result of pointer arithmetic for non-nil
		column.Base = column.At(s.start)
	}
	return column
}

// dense reports whether streaming a whole column beats fetching just these rows of it.
func (s *scan) dense(rows *view.Bits) bool {
	const sparseShare = 32
	return rows.Count() > s.n/sparseShare
}

func (s *scan) borrowBits() *view.Bits {
	s.usedBits++
	return &s.bits[s.usedBits-1]
}

func (s *scan) borrowLanes() *lanes {
	s.usedLanes++
	return &s.lanes[s.usedLanes-1]
}

func (s *scan) returnBits(n int)  { s.usedBits -= n }
func (s *scan) returnLanes(n int) { s.usedLanes -= n }

func isEmpty(rows *view.Bits) bool { return *rows == view.Bits{} }

func subtract(rows, other *view.Bits) {
	for i := range rows {
		rows[i] &^= other[i]
	}
}
