package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// An evaluator runs an expression on one worker's block.
type evaluator struct {
	*scan.Block
	program *Program

	// Two stacks, sized by the expression's depth so that no run allocates.
	bits                []kernel.Bits
	lanes               []kernel.Lanes
	usedBits, usedLanes int

	derived  []derivedColumn // by Component.Derived, less 1
	recalled []recalled      // goes with the program's kept values
	present  ecs.Column      // room for a block of cells, to compare with those
	hasher   compare.FieldHasher
	written  [2][]byte // room for printing
	work     int       // since the deadline was last looked at
	// owner is the row whose list any is going through, or -1. The block's rows are then elements.
	owner int

	_ [kernel.LineBytes]byte
}

type derivedColumn struct {
	ecs.Column
	ofElements bool
}

type recalled struct {
	had     kernel.Bits
	scratch ecs.Column
}

func newEvaluators(p *Program, workers, depth int) []evaluator {
	cells := func(bytes uintptr) ecs.Column {
		return ecs.Column{Base: kernel.ColumnOf(make([]uint64, bytes*kernel.BlockRows/8+1)).Base, Stride: bytes}
	}
	evaluators := make([]evaluator, workers)
	for i := range evaluators {
		e, compared := &evaluators[i], uintptr(0)
		e.program, e.bits, e.lanes = p, make([]kernel.Bits, 3*depth+9), make([]kernel.Lanes, depth+6)
		e.derived, e.recalled = make([]derivedColumn, p.columns), make([]recalled, len(p.kept))
		for _, c := range p.counts {
			e.derived[c.column.Derived-1].Column = c.total()
		}
		for i, k := range p.kept {
			if e.recalled[i].scratch = cells(k.Bytes); k.compared {
				compared = max(compared, k.Bytes)
			}
		}
		e.present = cells(compared)
	}
	return evaluators
}

// enter starts on a block, without previous values. Call end afterwards.
func (e *evaluator) enter(b *scan.Block) {
	if e.Block, e.usedBits, e.usedLanes, e.owner = b, 0, 0, -1; len(e.derived) > 0 || b.Table == noTable {
		b.Source = e
	}
}

// begin starts on a block, with the previous values of its rows. Call end afterwards.
func (e *evaluator) begin(b *scan.Block) {
	e.enter(b)
	for i, k := range e.program.kept {
		if e.program.LacksPrevious() || b.Table == noTable && !k.Shared {
			e.recalled[i].had.Fill(0)
		} else {
			e.derived[k.column.Derived-1].Column = e.program.recall(e, i, b.Table, b.Start, b.N, &e.recalled[i].had)
		}
	}
}

// end lets go of the world's memory, and of the previous tick's.
func (e *evaluator) end() {
	for _, k := range e.program.kept {
		e.derived[k.column.Derived-1] = derivedColumn{}
	}
	e.Source = nil
}

// ColumnOf is the block's Source.
func (e *evaluator) ColumnOf(c *snapshot.Component) ecs.Column {
	var column derivedColumn
	switch {
	case c.Derived > 0:
		column = e.derived[c.Derived-1]
	case c.Resource && c.Registered: // even a world without tables has it
		return e.Snapshot.Resource(c)
	case c.Registered && !c.Resource:
		column.Column = kernel.From(e.Snapshot.Column(e.Table, c), e.Start)
	}
	if e.owner >= 0 && !column.ofElements {
		return ecs.Column{Base: column.At(e.owner)}
	}
	return column.Column
}

// columnUnlessConstant returns no column for a constant, which has no component.
func (e *evaluator) columnUnlessConstant(c *snapshot.Component) ecs.Column {
	if c == nil {
		return ecs.Column{}
	}
	return e.Column(c)
}

// stretchOf returns a column from a row of the block on. If the table lacks it, no lane has a value.
func (e *evaluator) stretchOf(c *snapshot.Component, first int, rows *kernel.LaneSet) (_ ecs.Column, present bool) {
	column := kernel.From(e.Column(c), first)
	if !column.Present() {
		rows.Clear()
	}
	return column, column.Present()
}

// hasTimeFor counts work that the number of rows does not bound, in bytes read. Once it reports false
// the pass is being given up, and its results mean nothing.
func (e *evaluator) hasTimeFor(bytes int) bool {
	const askEvery = 1 << 18
	if e.work += min(bytes, askEvery); e.work < askEvery {
		return true
	}
	late := e.Memo.Late()
	e.work = askEvery * int(kernel.OneIf(late))
	return !late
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
