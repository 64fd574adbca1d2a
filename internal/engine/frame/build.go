package frame

import (
	"iter"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/parallel"
)

const (
	// minItems holds a default frame, so that a growing population does not reallocate it.
	minItems = 4096
	// A frame of streamItems or more is too large to stay in cache, so its stores bypass the cache.
	streamItems = 64 << 10
)

// build draws the survivors into the frame. If a guessed count of items proves wrong, it counts them
// all and starts again.
func (t *tuned) build() error {
	c := &t.candidates
	guessed := false
	for _, b := range c.allBatches() {
		guessed = guessed || b.guessed
	}
	t.abandoned.Store(false)
	if err := t.layOut(); err != nil {
		return err
	}
	if len(t.frame.Items) <= minItems {
		clear(t.frame.Items) // brings a small frame into the cache faster than scattered stores do
	}
	if guessed && t.overflow > 0 {
		t.abandoned.Store(true) // the guesses past the limit would never be checked
	}
	if err := t.runBatches((*buildJob)(t)); err != nil {
		return err
	}
	if abandoned := t.abandoned.Swap(false); abandoned {
		t.gatherer.Reset()
		if err := t.runBatches((*recountJob)(t)); err != nil {
			return err
		}
		if err := t.layOut(); err != nil {
			return err
		}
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
		return t.closeGaps()
	}
	return nil
}

func (t *tuned) runBatches(job parallel.Job) error {
	c := &t.candidates
	return t.driver.RunJob(job, len(c.allBatches()), 1+int(c.count.Load())/paintsPerWorker)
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
	var counts [paintRows]uint32
	var faults [paintRows]faultCount
	drawn, impure := 0, 0
	for first, end := range c.survivors(b) {
		if b.sparse {
			pen.prefetch(c.rows[first:end])
		}
		faulty := pen.paintAll(c.entities(first, end), counts[:], faults[:])
		asCounted := c.asCounted(b, first, counts[:end-first])
		drawn += end - first
		switch {
		case b.guessed && (faulty || !asCounted):
			t.abandoned.Store(true)
			return
		case asCounted:
			// Scatter may skip bounds checks. That is safe only because layOut made room for these counts.
			stream := len(t.frame.Items) >= streamItems
			t.driver.Kernels.Scatter(t.frame.Items, pen.out.Items(), c.offsets[first:end], counts[:], stream)
		default:
			impure += t.placePure(pen.out.Items(), first, counts[:end-first])
		}
		pen.out.Truncate(0)
	}
	t.driver.Kernels.Fence()
	b.drawn = drawn - impure
	b.impure = impure
}

// asCounted reports whether the survivors from first on each drew as many items as they were given room
// for. If so, each drew at least one item, which Scatter also relies on.
func (c *candidates) asCounted(b *batch, first int, counts []uint32) bool {
	if b.itemsEach > 0 { // avoids reading c.items
		return commonCount(counts) == b.itemsEach
	}
	return slices.Equal(counts, c.items[first:][:len(counts)])
}

// survivors yields the ranges of a batch's candidates that are in the frame, up to paintRows at a time.
func (c *candidates) survivors(b *batch) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first := b.first; first < b.end; {
			offsets := c.offsets[first:min(first+paintRows, b.end)]
			n := slices.Index(offsets, noOffset)
			if n < 0 {
				n = len(offsets)
			}
			if n > 0 && !yield(first, first+n) {
				return
			}
			first += max(n, 1)
		}
	}
}

// placePure copies into the frame the items of each candidate that drew as many items as before. It
// leaves the other candidates out, and returns how many there are.
func (t *tuned) placePure(items []drawq.Item, first int, counts []uint32) (impure int) {
	c := &t.candidates
	for i, n := range counts {
		if n == c.items[first+i] {
			copy(t.frame.Items[c.offsets[first+i]:], items[:n])
		} else {
			c.offsets[first+i] = noOffset
			impure++
		}
		items = items[n:]
	}
	return impure
}

// recountJob replaces guessed item counts with real ones.
type recountJob tuned

func (j *recountJob) Do(worker, task int) {
	pen := &j.pens[worker].Pen
	if b := &j.candidates.batches[task]; b.guessed && !j.driver.Late() {
		pen.open(b.group, b.table)
		pen.bind()
		(*tuned)(j).countItemsFrom(pen, b, b.first)
	}
}

// closeGaps removes the room left for entities that drew differently the second time.
func (t *tuned) closeGaps() error {
	if t.unsorted {
		if err := t.cull(); err != nil {
			return err
		}
	}
	c := &t.candidates
	items := t.frame.Items
	kept := items[:0]
	for _, element := range c.order {
		if i := radix.Row(element); c.offsets[i] != noOffset {
			kept = append(kept, items[c.offsets[i]:][:c.items[i]]...)
		}
	}
	t.frame.Items = kept
	return nil
}
