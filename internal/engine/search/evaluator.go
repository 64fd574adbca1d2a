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

	// Two stacks of scratch space. They are sized by the expression's depth, so evaluating never allocates.
	bits                []kernel.Bits
	lanes               []kernel.Lanes
	usedBits, usedLanes int

	derived      []derivedColumn // indexed by Component.Derived - 1
	recalled     []recalled      // parallel to the program's kept values
	currentCells ecs.Column      // scratch for a block's current values, to compare with the recalled ones
	walks        []walkState     // parallel to the program's walks
	printBuffers [2][]byte       // one for each side of a comparison
	work         int             // bytes read since the deadline was last checked
	// ownerRow is the row of the entity whose list any() is testing, or -1. While it is set, the block's
	// rows are the elements of that list.
	ownerRow int

	_ [kernel.LineBytes]byte // prevents false sharing between workers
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
		e.bits = make([]kernel.Bits, 3*depth+9)
		e.lanes = make([]kernel.Lanes, depth+6)
		e.derived = make([]derivedColumn, p.columns)
		e.walks = make([]walkState, len(p.walks))
		e.recalled = make([]recalled, len(p.kept))
		for _, c := range p.counts {
			e.derived[c.column.Derived-1].Column = c.total()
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
	e.ownerRow = -1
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
	e.Source = nil
}

// ColumnOf implements the Source of a [scan.Block], adding the derived columns to the world's. Inside
// any(), a column of entities has the owner's value in every row.
func (e *evaluator) ColumnOf(c *snapshot.Component) ecs.Column {
	var column derivedColumn
	switch {
	case c.Derived > 0:
		column = e.derived[c.Derived-1]
	case c.Resource && c.Registered: // read without a table, since the world may have none
		return e.Snapshot.Resource(c)
	case c.Registered && !c.Resource:
		column.Column = kernel.From(e.Snapshot.Column(e.Table, c), e.Start)
	}
	if e.ownerRow >= 0 && !column.ofElements {
		return ecs.Column{Base: column.At(e.ownerRow)}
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
	e.usedBits++
	return &e.bits[e.usedBits-1]
}

func (e *evaluator) borrowLanes() *kernel.Lanes {
	e.usedLanes++
	return &e.lanes[e.usedLanes-1]
}

func (e *evaluator) returnBits(n int)  { e.usedBits -= n }
func (e *evaluator) returnLanes(n int) { e.usedLanes -= n }
