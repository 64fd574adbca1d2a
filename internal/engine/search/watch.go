package search

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A program may use an enum's name before any value has had it. Until one has, each Prepare watches the field:
// a kernel looks for values that the vocabulary lacks. If there are any, one worker adds them, so that the result
// does not depend on the number of workers, and the program is compiled again.

// awaited is what a program does not know yet about the names in it.
type awaited struct {
	watches     []*fieldWatch
	typeWatches []*typeWatch
	// unseenNames has an omission for each name that no value has had.
	unseenNames omit.List
	// undecided lists the conditions that read a sum which may yet turn out to be over a list.
	undecided []*undecidedCondition
	// namedStates lists the declared conditions that the program reads, if they test for a name.
	namedStates       []*snapshot.Condition
	vocabularyVersion int // as of compiling
	// hasNewTypes is set once an interface has held a type that the program was compiled without.
	hasNewTypes bool
}

// fieldWatch looks for new values in one enum field.
type fieldWatch struct {
	number *snapshot.Number
	// names lists the names that the program is waiting for.
	names []string
	met   *types.ValueSet
	// oldBits, if not nil, passes the values that set no new bit. It is for a watch that only waits for a flag.
	oldBits *kernel.Range
	// detect finds out whether there are new values, and collect gathers them.
	detect, collect survey

	program   *Program
	detected  atomic.Bool
	collected map[uint64]struct{}
}

// watch makes the program wait for a name of a field. onlyNewBits says that a value cannot have that name unless
// it sets a bit that no other has.
func (c *compiler) watch(f snapshot.Field, g glossary, name string, onlyNewBits bool) {
	number, err := snapshot.NewNumber(f)
	if err != nil || g.typ.GoType() == nil { // a recording has all its names already
		return
	}
	sameField := func(w *fieldWatch) bool { return w.number.Component == f.Component && w.number.Equal(&number.Path) }
	i := slices.IndexFunc(c.watches, sameField)
	if i < 0 {
		i = len(c.watches)
		c.watches = append(c.watches, c.newWatch(number, g))
	}
	w := c.watches[i]
	w.names = append(w.names, name)
	if !onlyNewBits {
		w.oldBits = nil
	}
}

func (c *compiler) newWatch(number *snapshot.Number, g glossary) *fieldWatch {
	w := &fieldWatch{number: number, met: g.met}
	w.oldBits = &kernel.Range{Mask: number.Format.AllBits() &^ g.bitsMet()}
	w.detect = c.surveyOfValues(number.Component, (*hasNewValue)(w))
	w.detect.afterBlock = w.noteDetected
	w.collect = c.surveyOfValues(number.Component, (*collectValues)(w))
	w.collect.afterBlock = w.addCollected
	return w
}

// hasNewValue passes the rows whose value the vocabulary lacks.
type hasNewValue fieldWatch

func (w *hasNewValue) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(w.number.Component)
	if !column.Present() {
		rows.Fill(0)
		return
	}
	if w.oldBits != nil {
		e.Narrow(&snapshot.Condition{Component: w.number.Component, Number: w.number, Range: *w.oldBits, Negate: true}, rows)
	}
	e.RemoveValues(w.number, w.met, rows)
	if !w.number.Direct() {
		rows.Keep(func(row int) bool { return w.number.At(column, row).Exists() })
	}
}

// collectValues notes the new values. It passes no row, so that any() goes through a whole list.
type collectValues fieldWatch

func (w *collectValues) narrow(e *evaluator, rows *kernel.Bits) {
	(*hasNewValue)(w).narrow(e, rows)
	column := e.Column(w.number.Component)
	for row := range rows.All() {
		bits, _ := w.number.Bits(column, row)
		w.note(w.number.Format.Widen(bits))
	}
	rows.Fill(0)
}

// note adds a value to those collected. Past the limit, it takes only a value that has a name which is awaited.
func (w *collectValues) note(value uint64) {
	count := len(w.met.Values) + len(w.collected)
	if count >= maxVocabulary {
		w.program.stoppedWatching = true
		name, _ := w.number.Type.Enum.Name(value)
		isAwaited := slices.ContainsFunc(w.names, func(awaited string) bool { return types.SameName(name, awaited) })
		if !isAwaited || count >= 2*maxVocabulary {
			return
		}
	}
	w.collected[value] = struct{}{}
}

func (w *fieldWatch) noteDetected(b *scan.Block) {
	if !b.Rows.Empty() {
		w.detected.Store(true)
	}
}

// addCollected moves the collected values to the vocabulary, so that a kernel passes over them in the next block.
func (w *fieldWatch) addCollected(*scan.Block) {
	if len(w.collected) > 0 {
		w.met = w.program.vocabulary.add(w.number.Type, slices.Collect(maps.Keys(w.collected)))
		clear(w.collected)
	}
}

// update adds the field's new values to the program's vocabulary.
func (w *fieldWatch) update(p *Program, s *snapshot.Snapshot, driver *scan.Driver) error {
	w.program = p
	w.detected.Store(false)
	if err := w.detect.run(p, s, driver, driver.PlanAll(s).Workers(p.rowsPerWorker)); err != nil || !w.detected.Load() {
		return err
	}
	w.collected = map[uint64]struct{}{}
	err := w.collect.run(p, s, driver, 1)
	if err != nil {
		p.stoppedWatching = false // it has not seen the whole world
	}
	w.collected = nil
	return err
}

// UseVocabulary makes the program share a vocabulary with others, in place of its own.
func (p *Program) UseVocabulary(v *Vocabulary) {
	p.vocabulary = v
	p.vocabularyVersion = 0 // which is that of an empty one
}

// learn finds the named entities and runs the watches. As long as those meet new names or types, it compiles the
// program again, since a path may go on through another interface.
func (p *Program) learn(s *snapshot.Snapshot, driver *scan.Driver) error {
	for {
		if p.isStale() {
			if err := p.recompile(); err != nil {
				return err
			}
		}
		if err := p.findEntities(s, driver); err != nil {
			return err
		}
		if err := p.runWatches(s, driver); err != nil || !p.isStale() {
			return err
		}
	}
}

func (p *Program) runWatches(s *snapshot.Snapshot, driver *scan.Driver) error {
	for _, w := range p.typeWatches {
		if err := w.run(p, s, driver, driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)); err != nil {
			return err
		}
	}
	for i := 0; i < len(p.watches) && !p.stoppedWatching; i++ {
		if err := p.watches[i].update(p, s, driver); err != nil {
			return err
		}
	}
	return nil
}

// isStale reports whether there are names or types that the program was compiled without.
func (p *Program) isStale() bool {
	for _, w := range p.typeWatches {
		p.hasNewTypes = w.held.learn() || p.hasNewTypes
	}
	return p.hasNewTypes || len(p.watches) > 0 && p.vocabularyVersion != p.vocabulary.version
}

func (p *Program) recompile() error {
	fresh, err := p.compile()
	if err != nil {
		return err
	}
	*p = *fresh
	for i := range p.evaluators {
		p.evaluators[i].program = p
	}
	return nil
}
