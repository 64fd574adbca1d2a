package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// derivations is the columns that a program makes for itself.
type derivations struct {
	columns int
	counts  []*count // inner ones first
	kept    []*kept
	values  []previous.Value // goes with kept

	// The pass in progress.
	memory  *previous.Memory
	when    previous.When
	kernels kernel.Set
}

// derive returns a new column.
func (d *derivations) derive(name string, t *types.Type) *snapshot.Component {
	d.columns++
	return &snapshot.Component{Name: name, Type: t, Derived: d.columns}
}

// LooksBack reports whether the program reads the previous tick, and so needs a memory.
func (p *Program) LooksBack() bool { return len(p.kept) > 0 }

// Counts reports whether the program has a count, which only Prepare works out.
func (p *Program) Counts() bool { return len(p.counts) > 0 }

// LacksPrevious reports whether it has been prepared for a snapshot that has no previous tick, though
// it needs one. Then nothing matches.
func (p *Program) LacksPrevious() bool { return p.LooksBack() && !p.memory.HasPrevious() }

// Prepare works out what the program needs of a whole snapshot. Unless it LooksBack, the memory may
// be nil. One memory serves one text, under any schema.
func (p *Program) Prepare(s *snapshot.Snapshot, driver *scan.Driver, memory *previous.Memory, when previous.When) error {
	run := func(pass scan.Visitor) error {
		return driver.Run(s, nil, pass, driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker))
	}
	if p.memory, p.when, p.kernels = memory, when, driver.Kernels; p.LooksBack() {
		if err := memory.Begin(s, p.values, when); err != nil {
			return err
		}
		if err := run((*tagPass)(p)); err != nil {
			return err
		}
		memory.Match()
	}
	for _, c := range p.counts {
		if err := c.run(p, s, driver); err != nil {
			return err
		}
	}
	if !p.LooksBack() || !when.Keeps() {
		return nil
	}
	if len(p.counts) > 0 {
		if err := run((*keepPass)(p)); err != nil {
			return err
		}
	}
	e := &p.evaluators[0]
	e.enter(p.blockOf(s, driver, Hit{Table: noTable}))
	for i, k := range p.kept {
		if k.Shared {
			k.fill(e, memory.SharedCell(i))
		}
	}
	e.end()
	if err := checkDeadline(driver); err != nil {
		return err
	}
	memory.Kept()
	return nil
}

// tagPass keeps the values too, unless they may depend on counts.
type tagPass Program

func (p *tagPass) Visit(b *scan.Block) {
	if p.memory.Tag(b); p.when.Keeps() && len(p.counts) == 0 {
		(*keepPass)(p).Visit(b)
	}
}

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

// DerivedNames lists all that [Program.Derived] may give.
func (p *Program) DerivedNames() (names []string) {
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

// Derived calls visit with the counts, and with an entity's previous values, in the order written.
// With a hit of nil it gives only those that are the same for all.
func (p *Program) Derived(hit *Hit, visit func(Reading)) {
	for _, c := range p.counts {
		visit(Reading{c.column.Name, c.column.Type.At(c.total(), 0)})
	}
	for i, k := range p.kept {
		if !k.shown || p.LacksPrevious() || hit == nil && !k.Shared {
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

// recall returns a kept value for some rows, and sets had to those that have it.
func (p *Program) recall(e *evaluator, value, table, start, n int, had *kernel.Bits) (column ecs.Column) {
	k := p.kept[value]
	if k.Shared {
		column = p.memory.RecallShared(value)
		had.Fill(n)
	} else {
		column = p.memory.Recall(p.kernels, value, table, start, n, e.recalled[value].scratch, had)
	}
	k.narrowToFilled(column, had)
	return column
}
