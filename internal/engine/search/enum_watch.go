package search

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A program may use an enum's name before any value has had it. Until one has, each Prepare watches the field:
// a kernel looks for values that the vocabulary lacks. If there are any, one worker adds them, so that the result
// does not depend on the number of workers, and the program is compiled again.

// fieldWatch looks for new values in one enum field.
type fieldWatch struct {
	number *snapshot.Number
	// names lists the names that the program is waiting for. If there are none, the watch runs only after a pass has
	// set detected.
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
	w := c.watchOf(f, g)
	if w == nil {
		return
	}
	w.names = append(w.names, name)
	if !onlyNewBits {
		w.oldBits = nil
	}
}

// watchOf finds or adds the watch of a field. It returns nil for a recording, which has all its names already.
func (c *compiler) watchOf(f snapshot.Field, g glossary) *fieldWatch {
	number, err := snapshot.NewNumber(f)
	if err != nil || g.typ.GoType() == nil {
		return nil
	}
	for _, w := range c.watches {
		if w.number.Component == f.Component && w.number.Equal(&number.Path) {
			return w
		}
	}
	w := c.newWatch(number, g)
	c.watches = append(c.watches, w)
	return w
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
	if len(w.names) == 0 && !w.detected.Load() {
		return nil
	}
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
