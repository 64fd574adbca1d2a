package frame

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/parallel"
)

const (
	// minItems holds a default frame, so that a growing population does not reallocate it.
	minItems = 4096
	// From streamItems on, a frame is too large to stay in cache, and is written around it.
	streamItems = 64 << 10
)

// build draws the survivors into the frame.
func (t *tuned) build() error {
	c := &t.candidates
	guessed := false
	for _, b := range c.allBatches() {
		guessed = guessed || b.guessed
	}
	t.abandoned.Store(false)
	if t.layOut(); guessed && t.overflow > 0 {
		t.abandoned.Store(true) // the guesses past the limit would never be checked
	}
	if err := t.runBatches((*buildJob)(t)); err != nil {
		return err
	}
	if t.abandoned.Swap(false) {
		t.gatherer.Reset()
		if err := t.runBatches((*recountJob)(t)); err != nil {
			return err
		}
		t.layOut()
		if err := t.runBatches((*buildJob)(t)); err != nil {
			return err
		}
	}

	impure := false
	for _, b := range c.allBatches() {
		t.frame.Categories[b.group].Drawn += b.drawn
		t.reports[b.group].impure += b.impure
		impure = impure || b.impure > 0
	}
	if impure {
		t.closeGaps()
	}
	return nil
}

func (t *tuned) runBatches(job parallel.Job) error {
	c := &t.candidates
	return t.driver.RunJob(job, len(c.allBatches()), 1+len(c.order)/paintsPerWorker)
}

// layOut gives each survivor its offset, up to the limit on items, and sizes the frame.
func (t *tuned) layOut() {
	c := &t.candidates
	total, limit := uint64(0), uint64(t.request.MaxItems)
	t.overflow = 0
	for stretch := range slices.Chunk(c.order, len(t.ahead)) {
		// A million slots are visited in random order. Asked for together, their misses overlap.
		for i, element := range stretch {
			t.ahead[i] = uint32(radix.Row(element))
		}
		t.driver.Kernels.Prefetch(kernel.ColumnOf(c.slots), t.ahead[:len(stretch)])
		for _, i := range t.ahead[:len(stretch)] {
			switch s := &c.slots[i]; {
			case s.items == 0:
				s.offset = nowhere
			case t.overflow > 0 || total+uint64(s.items) > limit:
				s.offset = nowhere
				t.overflow++
			default:
				s.offset = uint32(total)
				total += uint64(s.items)
			}
		}
	}
	if n := int(total); n > cap(t.frame.Items) {
		t.frame.Items = make([]drawq.Item, min(max(n+n/8, minItems), t.request.MaxItems))
	}
	t.frame.Items = t.frame.Items[:total]
}

type buildJob tuned

// Do reads a batch in storage order and scatters its items. Reading in the frame's order instead
// would miss the cache once for every component of every entity.
func (j *buildJob) Do(worker, task int) {
	t := (*tuned)(j)
	if t.abandoned.Load() || t.driver.Late() {
		return
	}
	c, pen := &t.candidates, &t.pens[worker].Pen
	b := &c.batches[task]
	if t.budget > 0 && !b.unstaged {
		t.unstage(b)
		return
	}
	pen.open(b.group, b.table)
	pen.bind()
	var pending [prefetchRows]kernel.ItemRange
	runs, drawn, impure := pending[:0], 0, 0
	for i := b.first; i < b.end; i++ {
		if b.sparse && (i-b.first)%prefetchRows == 0 {
			pen.prefetch(t.driver.Kernels, c.rows[i:min(i+prefetchRows, b.end)])
		}
		s := c.slots[i]
		if s.offset == nowhere {
			continue
		}
		before := len(pen.out.Items())
		faults := pen.paint(int(c.rows[i]), c.uids[i], c.entity(i))
		switch asCounted := len(pen.out.Items())-before == int(s.items); {
		case b.guessed && (faults != 0 || !asCounted):
			t.abandoned.Store(true)
			return
		case !asCounted:
			pen.out.Truncate(before)
			c.slots[i].offset = nowhere
			impure++
		default:
			drawn++
			if runs = append(runs, kernel.ItemRange{Start: s.offset, Items: s.items}); len(runs) == len(pending) {
				t.scatter(pen, runs)
				runs = runs[:0]
			}
		}
	}
	t.scatter(pen, runs)
	t.driver.Kernels.Fence()
	b.drawn, b.impure = drawn, impure
}

// scatter moves the pen's items to their runs. It has no bounds checks, and relies on layOut for
// the runs being within the frame, and on the caller for the items being as many.
func (t *tuned) scatter(pen *Pen, runs []kernel.ItemRange) {
	t.driver.Kernels.Scatter(t.frame.Items, pen.out.Items(), runs, len(t.frame.Items) >= streamItems)
	pen.out.Truncate(0)
}

// recountJob replaces guessed item counts with real ones.
type recountJob tuned

func (j *recountJob) Do(worker, task int) {
	c, pen := &j.candidates, &j.pens[worker].Pen
	if b := &c.batches[task]; b.guessed && !j.driver.Late() {
		pen.open(b.group, b.table)
		pen.bind()
		for first := b.first; first < b.end; first += prefetchRows {
			(*tuned)(j).measure(pen, b, first, min(first+prefetchRows, b.end))
		}
		b.guessed = false
	}
}

// closeGaps removes the room left for entities that drew differently the second time.
func (t *tuned) closeGaps() {
	c, items := &t.candidates, t.frame.Items
	kept := items[:0]
	for _, element := range c.order {
		if s := c.slots[radix.Row(element)]; s.offset != nowhere {
			kept = append(kept, items[s.offset:][:s.items]...)
		}
	}
	t.frame.Items = kept
}
