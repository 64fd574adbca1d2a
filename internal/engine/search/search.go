// Package search finds and summarises entities by the values of their fields.
//
//   - To turn an expression into a filter, call [Compile].
//   - Before each pass with it, call [Program.Prepare].
//   - To count its matches and list the first by UID, use a [Finder].
//   - To describe one value over a population, call [CompileValue] and [Summarize].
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
// Anything else numeric is loaded into lanes, a stretch of rows at a time, and compared there.
//
// What prev, count and the element of any give is a derived column. It is compiled as a component
// of its own, so all that works on a field works on it too.
package search

import (
	"errors"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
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

// causedError is an Error that another one led to. Error itself has no room for that, as it converts
// to the public type.
type causedError struct{ fault, cause error }

func (e causedError) Error() string   { return e.fault.Error() }
func (e causedError) Unwrap() []error { return []error{e.fault, e.cause} }

// Export puts a public type in the place of the Error in err, if it has one. It keeps any words in
// front of that.
func Export(err error, public func(*Error) error) error {
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if context, found := strings.CutSuffix(err.Error(), fault.Error()); found && context != "" {
		return fmt.Errorf("%s%w", context, public(fault))
	}
	return public(fault)
}

// Program is a compiled condition or number. A condition is a [scan.Filter] for the snapshots of one
// schema, each of which it must first be prepared for.
type Program struct {
	// Fields lists what the expression reads, each once, in the order written.
	Fields []snapshot.Field
	// LeftOut says what it would search if the rule for reading allowed, or is empty.
	LeftOut string
	// OfWorld says that it reads resources or counts, and nothing of an entity. It is then true or
	// false once; see [Program.Holds]. As a filter it passes all entities or none.
	OfWorld bool
	// NeedsUID says that the snapshot must have its Basics.
	NeedsUID bool

	root          condition
	value         operand     // of a number; root then says who has it
	text          text        // of a value that IsText
	evaluators    []evaluator // by worker
	rowsPerWorker int         // that pay for waking one
	summarizer    *summarizer // of a value, from its first summary on
	derivations
}

// Compile compiles a condition, for a pool of so many workers. Its error is or wraps an [*Error].
func Compile(schema *snapshot.Schema, text string, workers int) (*Program, error) {
	if match := uidAlone.FindStringSubmatch(text); match != nil && len(text) <= maxBytes {
		uid, err := drawq.ParseUID(strings.NewReplacer(",", "", "_", "").Replace(match[1]))
		if err != nil {
			return nil, &Error{Column: 1, Message: err.Error()}
		}
		p := (&compiler{}).program(hasUID(uid), workers)
		p.NeedsUID = true
		return p, nil
	}
	c, err := newCompiler(schema, text)
	if err != nil {
		return nil, err
	}
	root, err := c.condition(c.tree)
	if err != nil {
		return nil, err
	}
	return c.program(root, workers), nil
}

func (c *compiler) program(root condition, workers int) *Program {
	p := &Program{Fields: c.fields, LeftOut: c.leftOut, OfWorld: c.ofWorld && !c.perEntity, root: root, rowsPerWorker: c.rowsPerWorker(), derivations: c.derivations}
	p.NeedsUID = p.LooksBack()
	p.evaluators = newEvaluators(p, workers, c.depth)
	return p
}

// rowsPerWorker returns how many rows pay for waking a worker. If kernels do all of the work, that goes
// by the bytes of the widest column.
func (c *compiler) rowsPerWorker() int {
	if c.scalar {
		return scan.ScalarRowsPerWorker
	}
	widest := uintptr(0)
	for _, f := range c.fields {
		if !f.Component.Resource { // which is read once for a block
			widest = max(widest, f.Component.Type.Size)
		}
	}
	if widest == 0 { // has, active or a UID, which name no field
		return scan.KernelRowsPerWorker
	}
	return scan.KernelBytesPerWorker / int(min(widest, kernel.LineBytes))
}

// Narrow implements [scan.Filter].
func (p *Program) Narrow(b *scan.Block) {
	if p.LacksPrevious() {
		b.Rows.Fill(0)
		return
	}
	e := &p.evaluators[b.Worker]
	e.begin(b)
	p.root.narrow(e, &b.Rows)
	e.end()
}
