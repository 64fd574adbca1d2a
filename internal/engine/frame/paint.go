package frame

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/radix"
)

const (
	// paintRows is how many entities are fetched together, and then painted, all within L1. Each
	// has a bit in one word.
	paintRows = 64
	// probeRows is how many of a batch are painted first, to learn what the rest read and draw.
	probeRows = 32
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
	// The ties are not known yet, so their column is free to sort by table and row.
	order, locations := c.order[:len(picks)], c.ties[first:]
	for i := range picks {
		order[i], locations[i] = uint64(i), uint64(picks[i].table)<<32|uint64(picks[i].row)
	}
	if err := t.sorter.Sort(t.driver.Pool, order, c.spare, locations); err != nil {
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
	// Workers that took turns with tiny batches would write to the same cache lines.
	t.batchesPerTask = max(1, picksPerBatch*len(batches)/n)
	err := t.driver.RunJob((*paintJob)(t), (len(batches)-1)/t.batchesPerTask+1, max(1+n/paintsPerWorker, min(1+n/picksPerBatch, t.scanWorkers())))
	t.painted += len(batches)
	return err
}

type paintJob tuned

func (j *paintJob) Do(worker, task int) {
	t := (*tuned)(j)
	batches := t.candidates.allBatches()[t.painted+task*t.batchesPerTask:]
	for i := 0; i < min(len(batches), t.batchesPerTask) && !t.driver.Late(); i++ {
		t.paintBatch(worker, &batches[i])
	}
}

func (t *tuned) paintBatch(worker int, b *batch) {
	c, pen, block := &t.candidates, &t.pens[worker].Pen, t.driver.Block(worker, t.snapshot)
	rows := c.rows[b.first:b.end]
	b.sparse = len(rows) < probeRows || int(rows[len(rows)-1]-rows[0]) >= 8*len(rows)
	pen.open(b.group, b.table)
	pen.bind()
	if b.sparse {
		pen.prefetch(t.driver.Kernels, rows[:min(probeRows, len(rows))])
	}
	block.Table = b.table
	ties, order := c.ties[b.first:b.end], c.order[b.first:b.end]
	for i, entity := range block.IndicesAt(rows) {
		ties[i], order[i] = tieBreak(b.group, entity), uint64(b.first+i)
	}

	// The first entity shows which other components the layers ask for.
	known, next := pen.lookupCount, b.first+min(probeRows, len(rows))
	t.measure(pen, b, b.first, b.first+1)
	if b.sparse && pen.lookupCount > known {
		pen.prefetch(t.driver.Kernels, c.rows[b.first:next])
	}
	t.measure(pen, b, b.first+1, next)
	// Without a budget, counting would double the cost of a frame. Most tables draw as many items
	// for one entity as for the next; the build finds out if this one does not.
	if b.itemsEach = commonCount(c.items[b.first:next]); t.budget == 0 && next < b.end && !b.faulty && b.itemsEach > 0 {
		b.guessed = true
		for filled := next; filled < b.end; {
			filled += copy(c.items[filled:b.end], c.items[b.first:filled])
		}
	} else {
		t.measureFrom(pen, b, next)
	}
}

// commonCount returns the value that all counts have, or 0.
func commonCount(counts []uint32) uint32 {
	if slices.Equal(counts[1:], counts[:len(counts)-1]) {
		return counts[0]
	}
	return 0
}

// measureFrom measures the rest of a batch.
func (t *tuned) measureFrom(pen *Pen, b *batch, first int) {
	c := &t.candidates
	for ; first < b.end; first += paintRows {
		end := min(first+paintRows, b.end)
		if b.sparse {
			pen.prefetch(t.driver.Kernels, c.rows[first:end])
		}
		t.measure(pen, b, first, end)
	}
	b.itemsEach, b.guessed = commonCount(c.items[b.first:b.end]), false
}

// measure paints a few of a batch's candidates to count their items, and stages those if it can.
func (t *tuned) measure(pen *Pen, b *batch, first, end int) {
	c := &t.candidates
	if pen.paintAll(c.entities(first, end), c.items[first:end], c.faults[first:end]) {
		b.faulty = true
	}
	for i := first; i < end; i++ {
		c.offsets[i] = nowhere
	}
	if t.budget == 0 {
		pen.out.Reset()
		return
	}
	at := t.stage.add(pen.out.Items())
	for i := first; i < end; i++ {
		if c.staged[i] = at; at != nowhere {
			at += c.items[i]
		}
	}
	b.unstaged = b.unstaged || at == nowhere
	pen.out.Truncate(0) // staged items need their text
}
