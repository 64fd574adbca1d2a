// Package search finds and summarises entities by the values of their fields.
//
//   - To turn an expression into a filter, call [Compile].
//   - To count its matches and list the first by UID, use a [Finder].
//   - To describe one value over a population, call [Summarize].
//
// An expression is compiled to a tree of conditions that work on a block of rows at a time. Each
// removes the rows that fail from a bit set, so the right side of an && sees only the rows that
// passed the left:
//
//	Health.Current < 0 && !has(Dying)
//
//	allOf ─┬─ inRange  one kernel call over the column, or a look at each row if few are left
//	       └─ not ── holds
//
// Comparing a field with a constant comes down to a range test on the field's bits. Anything else
// numeric is loaded 64 rows at a time into lanes, and compared there.
package search

import (
	"fmt"

	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// Error is a fault in an expression.
type Error struct {
	// Column counts characters from 1.
	Column  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Program is a compiled condition on one world. It is a [view.Filter] that any of the world's
// workers may run, and stays valid as the world changes.
type Program struct {
	// Fields lists what the expression reads, each once, in the order written.
	Fields []schema.Field

	root  condition
	scans []scan // by worker
	cheap bool   // kernels do all of the work
}

// Compile compiles a condition. Its error is an [*Error]. Only the world's owner may call it.
func Compile(world *view.World, text string) (*Program, error) {
	c, err := newCompiler(world, text)
	if err != nil {
		return nil, err
	}
	root, err := c.condition(c.tree)
	if err != nil {
		return nil, err
	}
	return &Program{Fields: c.fields, root: root, scans: newScans(world, c.depth), cheap: !c.scalar}, nil
}

// Narrow implements [view.Filter].
func (p *Program) Narrow(worker, table, start, n int, bits *view.Bits) {
	s := &p.scans[worker]
	s.moveTo(table, start, n)
	// Working on a copy keeps the caller's bits from escaping through the interface.
	rows := s.borrowBits()
	*rows = *bits
	p.root.narrow(s, rows)
	*bits = *rows
}
