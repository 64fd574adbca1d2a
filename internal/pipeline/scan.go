package pipeline

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/view"
)

const (
	// prefetchRows is how many scattered entities are fetched together, before any is painted.
	prefetchRows = 32
	// trialRows is how many entities must draw equally many items for a batch to assume that all do.
	trialRows = 16
	// paintCost is the cost of painting an entity, in rows scanned by a kernel.
	paintCost = 256
)

// scanner is one worker's part in a scan.
type scanner struct {
	worker int
	pen    *Pen
	bits   view.Bits
	rows   [view.BlockRows]uint32
	_      [128]byte
}

// scan collects the candidates inside the open windows. If they do not fit, or a hint was far too
// wide, it puts that right and returns false, to be called again.
func (t *tuned) scan() (complete bool, err error) {
	c := &t.candidates
	count, batches := c.count.Load(), c.batchCount.Load()
	rows, painted := 0, 0
	for i := range t.windows {
		if w := &t.windows[i]; w.open {
			rows += w.rows
			painted += t.expectedCandidates(w)
		}
	}
	c.makeRoom(int(count)+min(rows, minCandidates), t.plan.MaxBlocks())

	t.abandoned.Store(false)
	workers := 1 + int((int64(t.plan.Cost())*t.rowCost()+int64(painted)*paintCost)/view.KernelRowsPerWorker)
	if err := t.world.Pool.Run((*scanJob)(t), t.plan.Tasks(), workers); err != nil || !t.abandoned.Load() {
		return true, err
	}

	needed := c.count.Swap(count)
	c.batchCount.Store(batches)
	for group := range t.windows {
		w := &t.windows[group]
		if !w.open {
			continue
		}
		if inside := w.inside.Swap(0); w.hinted && inside > w.limit {
			w.hinted, w.to, needed = false, t.guess(group), 0
		}
	}
	c.makeRoom(int(needed), 0)
	return false, nil
}

func (t *tuned) expectedCandidates(w *window) int {
	if w.to == lastPlace {
		return w.rows
	}
	return min(w.rows, t.budget)
}

// rowCost is the cost of ruling a row out, in rows scanned by an AVX2 kernel.
func (t *tuned) rowCost() int64 {
	if t.world.UID == nil || !t.request.Ranking.byUID() {
		return view.KernelRowsPerWorker / view.ScalarRowsPerWorker
	}
	return 1
}

type scanJob tuned

func (j *scanJob) Do(worker, task int) {
	t := (*tuned)(j)
	s := &t.workers[worker]
	s.worker, s.pen = worker, &t.pens[worker].Pen
	for _, span := range t.plan.Task(task) {
		s.pen.open(span.Owner, span.Table)
		rows := s.rows[:0]
		for start, n := range span.Blocks() {
			found := s.filter(&t.windows[span.Owner], start, n)
			if found == 0 {
				continue
			}
			if len(rows)+found > len(s.rows) {
				t.admit(s, rows)
				rows = rows[:0]
			}
			for i := range s.bits.All() {
				rows = append(rows, uint32(start+i))
			}
		}
		if len(rows) > 0 {
			t.admit(s, rows)
		}
	}
}

// admit makes candidates of some rows of the scanner's table.
func (t *tuned) admit(s *scanner, rows []uint32) {
	c, pen := &t.candidates, s.pen
	w := &t.windows[pen.group]
	b := c.reserve(pen.group, pen.table, len(rows))
	if inside := w.inside.Add(int64(len(rows))); b == nil || w.hinted && inside > w.limit {
		t.abandoned.Store(true)
	}
	if t.abandoned.Load() {
		return
	}

	copy(c.rows[b.first:b.end], rows)
	first, last := int(rows[0]), int(rows[len(rows)-1])
	if b.sparse = last-first >= min(view.BlockRows, 8*len(rows)); b.sparse {
		for i := b.first; i < b.end; i += prefetchRows {
			end := min(i+prefetchRows, b.end)
			pen.prefetch(c.rows[i:end])
			for k := i; k < end; k++ {
				c.owners[k] = owner(pen.group, t.world.Index(pen.table, int(c.rows[k])))
			}
			c.identify(pen, i, end)
			c.measure(pen, b, i, end)
		}
		return
	}

	indices := t.world.Indices(s.worker, pen.table, first, last-first+1)
	for i, row := range rows {
		c.owners[b.first+i] = owner(pen.group, indices[int(row)-first])
	}
	c.identify(pen, b.first, b.end)
	trial := min(b.first+trialRows, b.end)
	c.measure(pen, b, b.first, trial)
	// Without a budget, counting would double the cost of a frame. Most tables draw as many items
	// for one entity as for the next; the build finds out if this one does not.
	sample := c.slots[b.first]
	b.guessed = t.budget == 0 && trial < b.end && !b.faulty && sample.items > 0 &&
		!slices.ContainsFunc(c.slots[b.first:trial], func(other slot) bool { return other != sample })
	if !b.guessed {
		c.measure(pen, b, trial, b.end)
		return
	}
	clear(c.faults[trial:b.end])
	for i := trial; i < b.end; i++ {
		c.slots[i] = sample
	}
}

// identify fills in the sort keys of some candidates, whose owners are known.
func (c *candidates) identify(pen *Pen, first, end int) {
	switch {
	case c.ranked:
		for i := first; i < end; i++ {
			p := pen.placeOf(int(c.rows[i]))
			c.unranked[i], c.ranks[i], c.uids[i] = p.unranked, p.rank, p.uid
		}
	case pen.uids.Column.Present():
		pen.uids.Keys(c.rows[first:end], c.uids[first:end])
	default:
		for i := first; i < end; i++ {
			c.uids[i] = pen.world.KeyOfIndex(c.entity(i))
		}
	}
}

// measure paints some of a batch's candidates, and keeps only the counts.
func (c *candidates) measure(pen *Pen, b *batch, first, end int) {
	for i := first; i < end; i++ {
		c.faults[i] = pen.paint(int(c.rows[i]), c.uids[i], c.entity(i))
		c.slots[i] = slot{offset: nowhere, items: uint32(len(pen.out.Items()))}
		if c.faults[i] != 0 {
			b.faulty = true
		}
		pen.out.Reset()
	}
}

// prefetch starts to load what painting some rows will read.
func (p *Pen) prefetch(rows []uint32) {
	fetch := func(column ecs.Column) {
		if column.Stride != 0 {
			p.world.Kernels.Prefetch(column.Base, column.Stride, rows)
		}
	}
	fetch(p.positions.Column)
	fetch(p.active.Column)
	for i := range p.layers {
		for _, column := range &p.layers[i].needs {
			fetch(column)
		}
	}
	for i := range p.lookups[:p.looked] {
		fetch(p.lookups[i].column)
	}
}
