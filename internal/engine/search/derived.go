package search

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// derivations holds the derived columns of a program: those that it computes for itself.
type derivations struct {
	computed      []computedColumn // for every derived column; only a computed one has a fill
	entities      []*namedEntity
	totals        []*total // a nested total comes before the total that contains it
	resourceLinks []*resourceLink
	kept          []*keptValue
	specs         []previous.CellSpec // parallel to kept
	// ticksBack is how many earlier ticks decide the result, and fewTicks says that not all of them were kept.
	ticksBack int
	fewTicks  omit.Omission

	// These belong to the snapshot that the program was last prepared for.
	memory *previous.Memory
	when   previous.When
	driver *scan.Driver
}

// derive adds a derived column, and returns the component that stands for it.
func (d *derivations) derive(name string, t *types.Type) *snapshot.Component {
	d.computed = append(d.computed, computedColumn{})
	return &snapshot.Component{Name: name, Type: t, Derived: len(d.computed)}
}

// LooksBack reports whether the program reads the previous tick, and so needs a memory.
func (p *Program) LooksBack() bool { return p.ticksBack > 0 }

// TicksBack returns how many earlier ticks the memory must have been given, one after another.
func (p *Program) TicksBack() int { return p.ticksBack }

// IsSelfContained reports whether the program reads no earlier tick, total, named entity or interface.
func (p *Program) IsSelfContained() bool {
	return !p.LooksBack() && len(p.totals)+len(p.entities)+len(p.typeWatches) == 0
}

// lacksTicks reports whether held() reaches further back than a live world's values have been kept.
func (p *Program) lacksTicks() bool {
	isLive := p.ticksBack > 1 && p.schema.Catalog.Recording == nil
	return isLive && !p.LacksPrevious() && p.memory.EarlierTicks() < p.ticksBack
}

// LacksPrevious reports whether the program needs a previous tick, but was prepared for a snapshot that
// has none. In that case nothing matches.
func (p *Program) LacksPrevious() bool { return p.LooksBack() && !p.memory.HasPrevious() }

// Prepare does the work that needs a whole snapshot: it looks for the names and the types that the program waits
// for, finds the entities that it names, computes the totals, and matches entities with the previous tick.
//
// The memory may be nil unless the program LooksBack. A memory belongs to one
// expression, and can still be used after that is recompiled for another schema.
func (p *Program) Prepare(
	s *snapshot.Snapshot, driver *scan.Driver, memory *previous.Memory, when previous.When,
) error {
	if err := p.learn(s, driver); err != nil {
		return err
	}
	p.memory = memory
	p.when = when
	p.driver = driver
	p.clearOmissions()
	for _, u := range p.undecided {
		u.wasUnknown.Store(false)
	}
	p.findResourceLinks(s, driver)
	if p.LooksBack() {
		if err := memory.Begin(s, p.specs, when); err != nil {
			return err
		}
		if err := visitAll(s, driver, (*tagPass)(p)); err != nil {
			return err
		}
		memory.Match()
	}
	for _, t := range p.totals {
		if err := t.evaluate(p, s, driver); err != nil {
			return err
		}
	}
	if !p.LooksBack() || !when.Keeps() {
		return nil
	}
	if p.keepsLate() {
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

// findEntities looks up the entities that the program names.
func (p *Program) findEntities(s *snapshot.Snapshot, driver *scan.Driver) error {
	for _, n := range p.entities {
		if err := n.find(s, driver); err != nil {
			return err
		}
	}
	return nil
}

// keepsLate reports whether the kept values may depend on totals or on the previous tick. Those are not known until
// the tagPass is over.
func (p *Program) keepsLate() bool {
	return len(p.totals) > 0 || slices.ContainsFunc(p.kept, func(k *keptValue) bool { return k.isStreak })
}

// visitAll runs a pass over every row of a snapshot.
func visitAll(s *snapshot.Snapshot, driver *scan.Driver, pass scan.Visitor) error {
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	return driver.Run(s, nil, pass, workers)
}

// keepSharedValues stores the kept values that are the same for all entities.
func (p *Program) keepSharedValues(s *snapshot.Snapshot, driver *scan.Driver) {
	e := &p.evaluators[0]
	e.begin(p.blockOf(s, driver, Hit{Table: noTable}))
	for i, k := range p.kept {
		if k.Shared {
			k.fill(e, p.memory.SharedCell(i))
		}
	}
	e.end()
}

// tagPass tags each row in the memory. It also does the work of a keepPass, unless the program keepsLate.
type tagPass Program

func (p *tagPass) Visit(b *scan.Block) {
	p.memory.Tag(b)
	if p.when.Keeps() && !(*Program)(p).keepsLate() {
		e := &p.evaluators[b.Worker]
		e.enter(b)
		(*Program)(p).keepBlock(e)
	}
}

// keepPass stores each entity's kept values in the memory.
type keepPass Program

func (p *keepPass) Visit(b *scan.Block) {
	e := &p.evaluators[b.Worker]
	e.begin(b)
	(*Program)(p).keepBlock(e)
}

// keepBlock stores the values of an evaluator's block, and ends that block.
func (p *Program) keepBlock(e *evaluator) {
	for i, k := range p.kept {
		if cells := p.memory.Cells(i, e.Block); cells.Present() && k.Bytes > 0 {
			k.fill(e, cells)
		}
	}
	e.end()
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
		column = p.memory.Recall(e.Kernels, index, table, start, n, e.recalled[index].scratch, had)
	}
	k.narrowToRowsWithValue(column, had)
	return column
}
