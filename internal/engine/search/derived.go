package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// derivations holds the derived columns of a program: those that it computes for itself.
type derivations struct {
	columns int      // how many there are
	counts  []*count // a nested count comes before the count that contains it
	kept    []*keptValue
	specs   []previous.CellSpec // parallel to kept

	// These belong to the snapshot that the program was last prepared for.
	memory  *previous.Memory
	when    previous.When
	kernels kernel.Set
}

// derive adds a derived column, and returns the component that stands for it.
func (d *derivations) derive(name string, t *types.Type) *snapshot.Component {
	d.columns++
	return &snapshot.Component{Name: name, Type: t, Derived: d.columns}
}

// LooksBack reports whether the program reads the previous tick, and so needs a memory.
func (p *Program) LooksBack() bool { return len(p.kept) > 0 }

// Counts reports whether the program calls count(). Only Prepare updates the counts.
func (p *Program) Counts() bool { return len(p.counts) > 0 }

// LacksPrevious reports whether the program needs a previous tick, but was prepared for a snapshot that
// has none. In that case nothing matches.
func (p *Program) LacksPrevious() bool { return p.LooksBack() && !p.memory.HasPrevious() }

// Prepare does the work that needs a whole snapshot: it looks for the names that the program waits for,
// evaluates the counts, and matches entities with the previous tick.
//
// The memory may be nil unless the program LooksBack. A memory belongs to one
// expression, and can still be used after that is recompiled for another schema.
func (p *Program) Prepare(
	s *snapshot.Snapshot, driver *scan.Driver, memory *previous.Memory, when previous.When,
) error {
	if err := p.learnNames(s, driver); err != nil {
		return err
	}
	p.memory = memory
	p.when = when
	p.kernels = driver.Kernels
	p.restartWalks()
	if uid, ok := p.root.(*hasUID); ok {
		return uid.prepare(s, driver)
	}
	if p.LooksBack() {
		if err := memory.Begin(s, p.specs, when); err != nil {
			return err
		}
		if err := visitAll(s, driver, (*tagPass)(p)); err != nil {
			return err
		}
		memory.Match()
	}
	for _, c := range p.counts {
		if err := c.evaluate(p, s, driver); err != nil {
			return err
		}
	}
	if !p.LooksBack() || !when.Keeps() {
		return nil
	}
	if len(p.counts) > 0 { // otherwise the tagPass has kept the values
		if err := visitAll(s, driver, (*keepPass)(p)); err != nil {
			return err
		}
	}
	p.keepSharedValues(s, driver)
	if err := driver.CheckDeadline(); err != nil {
		return err
	}
	memory.Commit()
	return nil
}

// visitAll runs a pass over every row of a snapshot.
func visitAll(s *snapshot.Snapshot, driver *scan.Driver, pass scan.Visitor) error {
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	return driver.Run(s, nil, pass, workers)
}

// keepSharedValues stores the kept values that are the same for all entities.
func (p *Program) keepSharedValues(s *snapshot.Snapshot, driver *scan.Driver) {
	e := &p.evaluators[0]
	e.enter(p.blockOf(s, driver, Hit{Table: noTable}))
	for i, k := range p.kept {
		if k.Shared {
			k.fill(e, p.memory.SharedCell(i))
		}
	}
	e.end()
}

// tagPass tags each row in the memory. It also does the work of a keepPass, unless the kept values may
// depend on counts, which are evaluated later.
type tagPass Program

func (p *tagPass) Visit(b *scan.Block) {
	p.memory.Tag(b)
	if p.when.Keeps() && len(p.counts) == 0 {
		(*keepPass)(p).Visit(b)
	}
}

// keepPass stores each entity's kept values in the memory.
type keepPass Program

func (p *keepPass) Visit(b *scan.Block) {
	e := &p.evaluators[b.Worker]
	e.enter(b)
	for i, k := range p.kept {
		if cells := p.memory.Cells(i, b); cells.Present() && k.Bytes > 0 {
			k.fill(e, cells)
		}
	}
	e.end()
}

// DerivedNames lists the names of all readings that [Program.Derived] may give.
func (p *Program) DerivedNames() []string {
	var names []string
	for _, c := range p.counts {
		names = append(names, c.column.Name)
	}
	for _, k := range p.kept {
		if k.shown {
			names = append(names, k.column.Name)
		}
	}
	return names
}

// Reading is a value that an expression reads or derives.
type Reading struct {
	Name  string
	Value types.Value
}

// Derived calls visit with the counts and then with an entity's previous values, in the order written.
// If hit is nil, it visits only the values that are the same for all entities.
func (p *Program) Derived(hit *Hit, visit func(Reading)) {
	for _, c := range p.counts {
		visit(Reading{c.column.Name, c.column.Type.At(c.total(), 0)})
	}
	for i, k := range p.kept {
		if !k.shown || p.LacksPrevious() || (hit == nil && !k.Shared) {
			continue
		}
		var had kernel.Bits
		var column ecs.Column
		if k.Shared {
			column = p.recall(&p.evaluators[0], i, 0, 0, 1, &had)
		} else {
			column = p.recall(&p.evaluators[0], i, hit.Table, hit.Row, 1, &had)
		}
		if had.Has(0) {
			visit(Reading{k.column.Name, k.column.Type.At(column, 0)})
		}
	}
}

// recall returns the previous cells of p.kept[index] for n rows of a table, from start on. It sets had
// to the rows that had a value.
func (p *Program) recall(e *evaluator, index, table, start, n int, had *kernel.Bits) ecs.Column {
	k := p.kept[index]
	var column ecs.Column
	if k.Shared {
		column = p.memory.RecallShared(index)
		had.Fill(n)
	} else {
		column = p.memory.Recall(p.kernels, index, table, start, n, e.recalled[index].scratch, had)
	}
	k.narrowToRowsWithValue(column, had)
	return column
}
