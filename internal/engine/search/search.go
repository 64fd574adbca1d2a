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
//	allOf ─┬─ simple   Health.Current in a range
//	       └─ not ── simple   has Dying
//
// Comparing a field with a constant comes down to a [snapshot.Condition], as a declared state does.
// Anything else numeric is loaded 64 rows at a time into lanes, and compared there.
package search

import (
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Error is a fault in an expression.
type Error struct {
	// Column counts characters from 1.
	Column  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Program is a compiled condition. It is a [scan.Filter] for the snapshots of one schema.
type Program struct {
	// Fields lists what the expression reads, each once, in the order written.
	Fields []snapshot.Field
	// LeftOut says what it would search if the rule for reading allowed, or is empty.
	LeftOut string

	root       condition
	evaluators []evaluator // by worker
	cheap      bool        // kernels do all of the work
}

// Compile compiles a condition, for a pool of so many workers. Its error is an [*Error].
func Compile(schema *snapshot.Schema, text string, workers int) (*Program, error) {
	c, err := newCompiler(schema, text)
	if err != nil {
		return nil, err
	}
	root, err := c.condition(c.tree)
	if err != nil {
		return nil, err
	}
	return &Program{Fields: c.fields, LeftOut: c.leftOut, root: root, evaluators: newEvaluators(workers, c.depth), cheap: !c.scalar}, nil
}

// Narrow implements [scan.Filter].
func (p *Program) Narrow(b *scan.Block) {
	e := &p.evaluators[b.Worker]
	e.begin(b)
	p.root.narrow(e, &b.Rows)
}
