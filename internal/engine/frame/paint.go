package frame

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/radix"
)

const (
	// prefetchRows is how many entities are fetched together, and then painted, all within L1.
	prefetchRows = 32
	// picksPerBatch is few enough for two workers to share a default frame evenly.
	picksPerBatch = 32
	// paintsPerWorker is how many entities to paint pay for waking one more worker. One that has just
	// scanned is still awake, and worth a batch.
	paintsPerWorker = 1024
)

// enlistPicks makes candidates of what is left on the shortlists, in batches of one table.
func (t *tuned) enlistPicks() (err error) {
	t.eachShortlist(func(w *window) { w.trim(w.wanted / 32) })
	for group := range t.windows {
		if w := &t.windows[group]; w.mode == shortlists && err == nil {
			err = t.enlist(group, w.picks)
		}
	}
	for i := range t.reserves {
		reserve := &t.reserves[i]
		if w := &t.windows[reserve.group]; reserve.mode == shortlists && err == nil {
			err = t.enlist(reserve.group, slices.DeleteFunc(reserve.picks, func(p pick) bool { return !w.bound.less(p.key) }))
		}
	}
	return err
}

func (t *tuned) enlist(group int, picks []pick) error {
	c := &t.candidates
	first := int(c.count.Load())
	c.makeRoom(first+len(picks), min(len(picks), len(t.snapshot.Tables)+len(picks)/picksPerBatch))
	order, places := c.order[:len(picks)], c.ties[first:]
	for i := range picks {
		order[i], places[i] = uint64(i), uint64(picks[i].table)<<32|uint64(picks[i].row)
	}
	if err := t.sorter.Sort(t.driver.Pool, order, c.spare, places); err != nil {
		return err
	}
	for len(order) > 0 {
		table, n := picks[radix.Row(order[0])].table, 0
		for ; n < min(len(order), picksPerBatch) && picks[radix.Row(order[n])].table == table; n++ {
			p := &picks[radix.Row(order[n])]
			c.rows[first+n] = p.row
			c.setKey(first+n, p.key)
		}
		c.reserve(group, int(table), n)
		first, order = first+n, order[n:]
	}
	return nil
}

// paint counts the items of the candidates that the last scan added.
func (t *tuned) paint() error {
	c := &t.candidates
	batches := c.allBatches()[t.painted:]
	if len(batches) == 0 {
		return nil
	}
	n := int(c.count.Load()) - batches[0].first
	err := t.driver.RunJob((*paintJob)(t), len(batches), max(1+n/paintsPerWorker, min(1+n/picksPerBatch, t.scanWorkers())))
	t.painted += len(batches)
	return err
}

type paintJob tuned

func (j *paintJob) Do(worker, task int) {
	t := (*tuned)(j)
	if t.driver.Late() {
		return
	}
	c, pen, block := &t.candidates, &t.pens[worker].Pen, t.driver.Block(worker, t.snapshot)
	b := &c.batches[t.painted+task]
	rows := c.rows[b.first:b.end]
	b.sparse = len(rows) < prefetchRows || int(rows[len(rows)-1]-rows[0]) >= 8*len(rows)
	pen.open(b.group, b.table)
	pen.bind()
	if b.sparse {
		pen.prefetch(t.driver.Kernels, rows[:min(prefetchRows, len(rows))])
	}
	block.Table = b.table
	for i, entity := range block.IndicesAt(rows) {
		c.ties[b.first+i] = tieBreak(b.group, entity)
	}
	for first := b.first; first < b.end; first += prefetchRows {
		end := min(first+prefetchRows, b.end)
		if b.sparse {
			pen.prefetch(t.driver.Kernels, c.rows[end:min(end+prefetchRows, b.end)])
		}
		if known := pen.lookupCount; first == b.first && b.sparse {
			// The first entity shows which other components the layers ask for.
			if t.measure(pen, b, first, first+1); pen.lookupCount > known {
				pen.prefetch(t.driver.Kernels, c.rows[first+1:end])
			}
			t.measure(pen, b, first+1, end)
		} else {
			t.measure(pen, b, first, end)
		}
		// Without a budget, counting would double the cost of a frame. Most tables draw as many items
		// for one entity as for the next; the build finds out if this one does not.
		if t.budget == 0 && first == b.first && end < b.end && !b.faulty && uniform(c.slots[first:end]) {
			b.guessed = true
			clear(c.faults[end:b.end])
			for i := end; i < b.end; i++ {
				c.slots[i] = c.slots[first]
			}
			return
		}
	}
}

func uniform(slots []slot) bool {
	return slots[0].items > 0 && !slices.ContainsFunc(slots, func(s slot) bool { return s != slots[0] })
}

// measure paints a few of a batch's candidates to count their items, and stages those if it can.
func (t *tuned) measure(pen *Pen, b *batch, first, end int) {
	c := &t.candidates
	for i := first; i < end; i++ {
		before := len(pen.out.Items())
		c.faults[i] = pen.paint(int(c.rows[i]), c.uids[i], c.entity(i))
		c.slots[i] = slot{offset: nowhere, items: uint32(len(pen.out.Items()) - before)}
		b.faulty = b.faulty || c.faults[i] != 0
	}
	if t.budget == 0 {
		pen.out.Reset()
		return
	}
	at := t.stage.add(pen.out.Items())
	for i := first; i < end; i++ {
		if c.staged[i] = at; at != nowhere {
			at += c.slots[i].items
		}
	}
	b.unstaged = b.unstaged || at == nowhere
	pen.out.Truncate(0) // staged items need their text
}
