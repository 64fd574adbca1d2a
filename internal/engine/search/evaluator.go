package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// An evaluator runs an expression on one worker's block.
type evaluator struct {
	*scan.Block
	program *Program

	// Two stacks of scratch space. They grow to what the expression needs.
	bits                []*kernel.Bits
	lanes               []*kernel.Lanes
	usedBits, usedLanes int

	derived      []derivedColumn // indexed by Component.Derived - 1
	scratch      []columnScratch // parallel to derived
	recalled     []recalled      // parallel to the program's kept values
	currentCells ecs.Column      // scratch for a block's current values, to compare with the recalled ones
	walks        []walkState     // parallel to the program's walks
	printBuffers [2][]byte       // one for each side of a comparison
	work         int             // bytes read since the deadline was last checked
	overflows    int             // integers that were dropped since Prepare; see integer.go
	frame        frame
	frames       int // how many have been numbered

	// metAmbiguousKey is set if a key has fitted several entries of a map since Prepare.
	metAmbiguousKey bool

	_ [kernel.LineBytes]byte // prevents false sharing between workers
}

// A frame is the rows that an expression is working on: a block of entities, or a block of a list's elements.
type frame struct {
	// number tells whether a computed column was filled for this frame.
	number int
	// rows has those that may still matter.
	rows *kernel.Bits
	// ownerRow is the row of the entity whose list the rows are elements of, or -1.
	ownerRow int
}

// numberFrame makes the computed columns stale.
func (e *evaluator) numberFrame() {
	e.frames++
	e.frame.number = e.frames
}

// newStack returns n values in one allocation.
func newStack[T any](n int) []*T {
	values := make([]T, n)
	stack := make([]*T, n)
	for i := range stack {
		stack[i] = &values[i]
	}
	return stack
}

type derivedColumn struct {
	ecs.Column
	ofElements bool // the rows are list elements, not entities
}

// recalled is the state of one kept value for the current block.
type recalled struct {
	had     kernel.Bits // the rows that had the value in the previous tick
	scratch ecs.Column  // for their cells, if those cannot be read in place
}

func newEvaluators(p *Program, workers, depth int) []evaluator {
	evaluators := make([]evaluator, workers)
	for i := range evaluators {
		e := &evaluators[i]
		e.program = p
		e.bits = newStack[kernel.Bits](3*depth + 9)
		e.lanes = newStack[kernel.Lanes](depth + 6)
		e.derived = make([]derivedColumn, len(p.computed))
		e.scratch = make([]columnScratch, len(p.computed))
		e.walks = make([]walkState, len(p.walks))
		e.recalled = make([]recalled, len(p.kept))
		for _, n := range p.entities {
			e.derived[n.column.Derived-1].Column = n.cell()
		}
		var widestCompared uintptr
		for i, k := range p.kept {
			e.recalled[i].scratch = newBlockOfCells(k.Bytes)
			if k.usedByChanged {
				widestCompared = max(widestCompared, k.Bytes)
			}
		}
		e.currentCells = newBlockOfCells(widestCompared)
	}
	return evaluators
}

// newBlockOfCells allocates an 8-byte aligned column with one cell for each row of a block.
func newBlockOfCells(cellBytes uintptr) ecs.Column {
	words := make([]uint64, cellBytes*kernel.BlockRows/8+1)
	return ecs.Column{Base: kernel.ColumnOf(words).Base, Stride: cellBytes}
}

// enter starts on a block without recalling previous values. Call end afterwards.
func (e *evaluator) enter(b *scan.Block) {
	e.Block = b
	e.usedBits = 0
	e.usedLanes = 0
	e.frame = frame{rows: &b.Rows, ownerRow: -1}
	e.numberFrame()
	if len(e.derived) > 0 || b.Table == noTable {
		b.Source = e
	}
}

// begin starts on a block and recalls the previous values of its rows. Call end afterwards.
func (e *evaluator) begin(b *scan.Block) {
	e.enter(b)
	for i, k := range e.program.kept {
		had := &e.recalled[i].had
		if e.program.LacksPrevious() || (b.Table == noTable && !k.Shared) {
			had.Fill(0)
			continue
		}
		e.derived[k.column.Derived-1].Column = e.program.recall(e, i, b.Table, b.Start, b.N, had)
	}
}

// end drops the references to the world's memory and to the previous tick's.
func (e *evaluator) end() {
	for _, k := range e.program.kept {
		e.derived[k.column.Derived-1] = derivedColumn{}
	}
	for i := range e.scratch {
		scratch := &e.scratch[i]
		clear(scratch.addresses)
		scratch.addresses = scratch.addresses[:0]
	}
	e.Source = nil
}

// ColumnOf implements the Source of a [scan.Block], adding the derived columns to the world's. In a
// list, a column of entities has the owner's value in every row.
func (e *evaluator) ColumnOf(c *snapshot.Component) ecs.Column {
	var column derivedColumn
	switch {
	case c.Derived > 0:
		if fill := e.program.computed[c.Derived-1].fill; fill != nil {
			return e.computedColumnOf(c.Derived-1, fill)
		}
		column = e.derived[c.Derived-1]
	case c.Resource && c.Registered: // read without a table, since the world may have none
		return e.Snapshot.Resource(c)
	case c.Registered && !c.Resource && e.Table != noTable:
		column.Column = kernel.From(e.Snapshot.Column(e.Table, c), e.Start)
	}
	if e.frame.ownerRow >= 0 && !column.ofElements {
		return ecs.Column{Base: column.At(e.frame.ownerRow)}
	}
	return column.Column
}

// columnUnlessConstant is Column, but returns an absent column for the nil component of a constant.
func (e *evaluator) columnUnlessConstant(c *snapshot.Component) ecs.Column {
	if c == nil {
		return ecs.Column{}
	}
	return e.Column(c)
}

// stretchOf returns a component's column from the block's row first on. If the table lacks the
// component, it clears rows.
func (e *evaluator) stretchOf(c *snapshot.Component, first int, rows *kernel.LaneSet) (_ ecs.Column, present bool) {
	column := kernel.From(e.Column(c), first)
	if !column.Present() {
		rows.Clear()
	}
	return column, column.Present()
}

// hasTimeFor charges work that the number of rows does not bound, measured in bytes read, and checks the
// deadline now and then. Once it returns false the pass is being abandoned, and its results mean nothing.
func (e *evaluator) hasTimeFor(bytes int) bool {
	const checkEvery = 1 << 18
	e.work += min(bytes, checkEvery)
	if e.work < checkEvery {
		return true
	}
	if e.Walker.Late() {
		e.work = checkEvery // so that every later call fails too
		return false
	}
	e.work = 0
	return true
}

func (e *evaluator) borrowBits() *kernel.Bits {
	if e.usedBits == len(e.bits) {
		e.bits = append(e.bits, new(kernel.Bits))
	}
	e.usedBits++
	return e.bits[e.usedBits-1]
}

func (e *evaluator) borrowLanes() *kernel.Lanes {
	if e.usedLanes == len(e.lanes) {
		e.lanes = append(e.lanes, new(kernel.Lanes))
	}
	e.usedLanes++
	return e.lanes[e.usedLanes-1]
}

func (e *evaluator) returnBits(n int)  { e.usedBits -= n }
func (e *evaluator) returnLanes(n int) { e.usedLanes -= n }
