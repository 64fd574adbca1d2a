// Package search finds and summarises entities by the values of their fields.
//
//   - To turn an expression into a filter, call [Compile].
//   - Before each pass with it, call [Program.Prepare].
//   - To count its matches and list the first by UID, use a [Finder].
//   - To describe one value over a population, compile it [AsValue] and call [Summarize].
//
// An expression is compiled to a tree of conditions that work on a block of rows at a time. Each
// removes the rows that fail from a bit set, so the right side of an && sees only the rows that
// passed the left:
//
//	Health.Current < 0 && !has(Dying)
//
//	allOf ─┬─ simpleCondition          Health.Current in a range
//	       └─ not ── simpleCondition   has Dying
//
// A comparison of a field with a constant compiles to a [snapshot.Condition], as a declared state does.
// Other numbers are loaded into [kernel.Lanes], a stretch of rows at a time, and compared there.
//
// Whatever is not a field of the entity is a derived column, and is compiled as a component of its own. So
// everything that works on a field also works on these:
//
//	a previous value         previous.go, streak.go
//	a total                  total.go, list_total.go
//	an element of a list     list.go
//	a named entity           entity.go
//	the end of a path that goes through a link, a key, a computed index or an interface; path.go
package search

import (
	"errors"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Error is a mistake in an expression.
type Error struct {
	// Column counts characters from 1.
	Column  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// causedError pairs an Error with the error that caused it. Error cannot have a field for the cause,
// because it must stay convertible to the public type.
type causedError struct{ fault, cause error }

func (e causedError) Error() string   { return e.fault.Error() }
func (e causedError) Unwrap() []error { return []error{e.fault, e.cause} }

// Export replaces the [Error] in err, if there is one, with the public type. It keeps any text that
// wrapping put around the Error's message, and the cause [usage.ErrMayBeConstant].
func Export(err error, public func(*Error) error) error {
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	exported := public(fault)
	if before, after, found := strings.Cut(err.Error(), fault.Error()); found && before+after != "" {
		exported = fmt.Errorf("%s%w%s", before, exported, after)
	}
	if errors.Is(err, usage.ErrMayBeConstant) {
		return causedError{exported, usage.ErrMayBeConstant}
	}
	return exported
}

// Program is a compiled condition or value. A condition is a [scan.Filter] for the snapshots of one
// schema. Call [Program.Prepare] for each snapshot before using the program on it.
type Program struct {
	// Fields lists the fields that the expression reads, each once, in the order written.
	Fields []snapshot.Field
	// AllFields also has the fields that it reads of other entities, and the lists and maps that it looks into.
	AllFields []snapshot.Field
	// Components has the components and the resources that it reads or tests for.
	Components []*snapshot.Component
	// Unread is the part of [Program.Omissions] that follows from the fields' types alone.
	Unread omit.List
	// OfWorld is true if the expression reads resources or counts, and nothing of an entity. It then has
	// one result for the whole world; see [Program.Holds]. As a filter it passes all entities or none.
	OfWorld bool
	// NeedsUID is true if the snapshot must have its Basics filled in.
	NeedsUID bool

	root          condition // for a value, the test of which entities can have it
	value         operand   // set for a value only
	text          text      // set for a value that IsText
	floats        number    // the value as a float, unless it IsText
	exhibits      []exhibit
	evaluators    []evaluator // by worker
	rowsPerWorker int         // how many rows make it worth waking a worker
	summarizer    *summarizer // created by a value's first summary
	statistics    *statistics // created by its first MinMeanMax
	walks         []*fieldWalk
	omissions     omissionCache
	derivations
	recipe
	awaited
}

// Use says what an expression is compiled as.
type Use uint8

// The uses of an expression.
const (
	// AsCondition is a test of each entity.
	AsCondition Use = iota
	// AsValue is a number, a condition, a time or text. A vector stands for its length. As a filter, the program
	// passes at least the entities that have the value.
	AsValue
	// AsColumn is like AsValue, but also takes a field of any type. It is only for Show and EachValue.
	AsColumn
)

// Compile compiles an expression for a pool with the given number of workers.
func (u Use) Compile(schema *snapshot.Schema, text string, workers int) (*Program, error) {
	return newRecipe(schema, text, u, workers).compile()
}

// recipe is what a program is compiled from.
type recipe struct {
	schema     *snapshot.Schema
	expression string
	use        Use
	workers    int
	vocabulary *Vocabulary
	interfaces map[interfaceKey]*heldTypes
	// stoppedWatching is set once a watch has met more values than the vocabulary takes.
	stoppedWatching bool
}

func newRecipe(schema *snapshot.Schema, text string, use Use, workers int) recipe {
	return recipe{
		schema:     schema,
		expression: text,
		use:        use,
		workers:    workers,
		vocabulary: new(Vocabulary),
		interfaces: map[interfaceKey]*heldTypes{},
	}
}

func (r recipe) compile() (*Program, error) {
	if r.use == AsCondition {
		return r.compileCondition()
	}
	return r.compileValue()
}

// Compile compiles a condition for a pool with the given number of workers. Its error is or wraps an [*Error].
func Compile(schema *snapshot.Schema, text string, workers int) (*Program, error) {
	return AsCondition.Compile(schema, text, workers)
}

func (r recipe) compileCondition() (*Program, error) {
	c, err := newCompiler(r)
	if err != nil {
		return nil, err
	}
	root, err := c.condition(c.tree)
	if err != nil {
		return nil, err
	}
	return c.program(root), nil
}

func (c *compiler) program(root condition) *Program {
	c.keepSkipped()
	p := &Program{
		Fields:        c.fields,
		AllFields:     c.allFields,
		Components:    c.components,
		walks:         c.walks,
		OfWorld:       c.ofWorld && !c.perEntity,
		NeedsUID:      len(c.entities) > 0,
		root:          root,
		exhibits:      c.exhibits,
		rowsPerWorker: c.rowsPerWorker(),
		derivations:   c.derivations,
		recipe:        c.recipe,
		awaited:       c.awaited,
	}
	p.vocabularyVersion = c.vocabulary.version
	p.evaluators = newEvaluators(p, c.workers, c.depth)
	p.clearOmissions()
	for _, w := range p.walks {
		p.Unread.Add(w.omissionsIn(w.field.Type)...)
	}
	return p
}

// programOf returns the program for a condition that was not compiled from an expression.
func programOf(root condition, workers int) *Program {
	c := &compiler{recipe: newRecipe(nil, "", AsCondition, workers)}
	return c.program(root)
}

// rowsPerWorker returns how many rows make it worth waking a worker. If kernels do all of the work,
// the answer depends on the size of the widest component.
func (c *compiler) rowsPerWorker() int {
	if c.scalar {
		return scan.ScalarRowsPerWorker
	}
	widest := uintptr(0)
	for _, f := range c.fields {
		if !f.Component.Resource { // a resource is read only once per block
			widest = max(widest, f.Component.Type.Size)
		}
	}
	if widest == 0 { // has(), active and a UID name no field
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
