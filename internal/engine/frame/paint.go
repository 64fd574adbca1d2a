package frame

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/radix"
)

const (
	// paintRows is how many entities are prefetched together and then painted, all within L1. It is at
	// most 64, so that one word can hold a bit for each.
	paintRows = 64
	// probeRows is how many entities of a batch are painted first, to learn what the rest read and draw.
	probeRows = 32
	// The picks are divided evenly among the workers, in batches of a size within these limits. A batch is smaller
	// only if its table has no more picks.
	minPicksPerBatch, maxPicksPerBatch = 32, 256
	// paintsPerWorker is how many entities to paint justify waking one more worker. A worker that has just
	// scanned is still awake, so a single batch justifies using it.
	paintsPerWorker = 1024
)

// promotePicks makes candidates of the picks that are left on the shortlists.
func (t *tuned) promotePicks() error {
	t.eachShortlist(func(w *window) { w.trim(w.wanted / 32) })
	for group := range t.windows {
		w := &t.windows[group]
		if w.mode != modeShortlist {
			continue
		}
		if err := t.promote(group, w.picks); err != nil {
			return err
		}
	}
	for i := range t.reserves {
		reserve := &t.reserves[i]
		if reserve.mode != modeShortlist {
			continue
		}
		// The picks within the category's own bound are already candidates.
		w := &t.windows[reserve.group]
		beyond := slices.DeleteFunc(reserve.picks, func(p pick) bool { return !w.bound.less(p.key) })
		if err := t.promote(reserve.group, beyond); err != nil {
			return err
		}
	}
	return nil
}

// promote makes candidates of a group's picks, in batches that each come from one table.
func (t *tuned) promote(group int, picks []pick) error {
	c := &t.candidates
	first := int(c.count.Load())
	maxBatches := min(len(picks), len(t.snapshot.Tables)+len(picks)/minPicksPerBatch)
	workers := min(t.scanWorkers(), t.driver.Workers())
	share := (len(picks) + workers - 1) / workers
	picksPerBatch := min(max(share, minPicksPerBatch), maxPicksPerBatch)
	c.makeRoom(first+len(picks), maxBatches)
	// Sort the picks by table and row. Their ties are not known yet, so that column can hold the keys.
	order := c.order[:len(picks)]
	locations := c.ties[first:]
	for i := range picks {
		order[i] = uint64(i)
		locations[i] = uint64(picks[i].table)<<32 | uint64(picks[i].row)
	}
	if err := t.sorter.Sort(t.driver.Pool, order, c.spare, locations); err != nil {
		return err
	}
	for len(order) > 0 {
		table := picks[radix.Row(order[0])].table
		n := 0
		for ; n < min(len(order), picksPerBatch); n++ {
			p := &picks[radix.Row(order[n])]
			if p.table != table {
				break
			}
			c.rows[first+n] = p.row
			c.setKey(first+n, p.key)
		}
		c.addBatch(group, int(table), n)
		first += n
		order = order[n:]
	}
	return nil
}

// paint counts the items of the candidates that the last scan added.
func (t *tuned) paint() error {
	c := &t.candidates
	batches := c.allBatches()[t.paintedBatches:]
	if len(batches) == 0 {
		return nil
	}
	n := int(c.count.Load()) - batches[0].first
	// Bundle tiny batches into one task. Workers that took turns with them would write to the same cache lines.
	t.batchesPerTask = max(1, minPicksPerBatch*len(batches)/n)
	tasks := (len(batches)-1)/t.batchesPerTask + 1
	worthWaking := 1 + n/paintsPerWorker
	stillAwake := min(1+n/minPicksPerBatch, t.scanWorkers())
	err := t.driver.RunJob((*paintJob)(t), tasks, max(worthWaking, stillAwake))
	t.paintedBatches += len(batches)
	return err
}

type paintJob tuned

func (j *paintJob) Do(worker, task int) {
	t := (*tuned)(j)
	batches := t.candidates.allBatches()[t.paintedBatches+task*t.batchesPerTask:]
	for i := 0; i < min(len(batches), t.batchesPerTask) && !t.driver.Late(); i++ {
		t.paintBatch(worker, &batches[i])
	}
}

func (t *tuned) paintBatch(worker int, b *batch) {
	c := &t.candidates
	pen := &t.pens[worker].Pen
	block := t.driver.Block(worker, t.snapshot)
	rows := c.rows[b.first:b.end]
	span := int(rows[len(rows)-1] - rows[0])
	b.sparse = t.budget > 0 || len(rows) < probeRows || span >= 8*len(rows)
	pen.open(b.group, b.table)
	pen.bind()
	if b.sparse {
		pen.prefetch(rows[:min(probeRows, len(rows))])
	}
	block.Table = b.table
	ties := c.ties[b.first:b.end]
	order := c.order[b.first:b.end]
	for i, entity := range block.IndicesAt(rows) {
		ties[i] = tieBreak(b.group, entity)
		order[i] = uint64(b.first + i)
	}

	// Painting the first entity shows which other components the layers ask for.
	knownLookups := pen.lookupCount
	probeEnd := b.first + min(probeRows, len(rows))
	t.countItems(pen, b, b.first, b.first+1)
	if b.sparse && pen.lookupCount > knownLookups {
		pen.prefetch(c.rows[b.first:probeEnd])
	}
	t.countItems(pen, b, b.first+1, probeEnd)

	// Without a budget, counting would double the cost of a frame. In most tables every entity draws the
	// same number of items, so guess that the rest do as the probe did. The build checks the guess.
	b.itemsEach = commonCount(c.items[b.first:probeEnd])
	canGuess := t.budget == 0 && probeEnd < b.end && !b.faulty && b.itemsEach > 0
	if !canGuess {
		t.countItemsFrom(pen, b, probeEnd)
		return
	}
	b.guessed = true
	for filled := probeEnd; filled < b.end; {
		filled += copy(c.items[filled:b.end], c.items[b.first:filled])
	}
}

// commonCount returns the value that all counts share, or 0 if they differ.
func commonCount(counts []uint32) uint32 {
	if slices.Equal(counts[1:], counts[:len(counts)-1]) {
		return counts[0]
	}
	return 0
}

// countItemsFrom counts the items of a batch's candidates, from first to the end of the batch.
func (t *tuned) countItemsFrom(pen *Pen, b *batch, first int) {
	c := &t.candidates
	for ; first < b.end; first += paintRows {
		end := min(first+paintRows, b.end)
		if b.sparse {
			pen.prefetch(c.rows[first:end])
		}
		t.countItems(pen, b, first, end)
	}
	b.itemsEach = commonCount(c.items[b.first:b.end])
	b.guessed = false
}

// countItems paints a few of a batch's candidates to count their items. Under a budget, it also keeps
// the items on the stage if they fit.
func (t *tuned) countItems(pen *Pen, b *batch, first, end int) {
	c := &t.candidates
	faulty := pen.paintAll(c.entities(first, end), c.items[first:end], c.faults[first:end])
	if faulty {
		b.faulty = true
	}
	for i := first; i < end; i++ {
		c.offsets[i] = noOffset
	}
	if t.budget == 0 {
		pen.out.Reset()
		return
	}
	at := t.stage.add(pen.out.Items())
	for i := first; i < end; i++ {
		c.staged[i] = at
		if at != noOffset {
			at += c.items[i]
		}
	}
	b.unstaged = b.unstaged || at == noOffset
	pen.out.Truncate(0) // not Reset, because the staged items still need their text
}
