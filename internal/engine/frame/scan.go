package frame

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

const (
	// prefetchRows is how many entities are fetched together, and then painted, all within L1.
	prefetchRows = 32
	// paintCost is the cost of painting an entity, in rows scanned by a kernel.
	paintCost = 256
)

// scanner is one worker's part in a scan.
type scanner struct {
	block  *scan.Block
	pen    *Pen
	listed *uidSet
	rows   [kernel.BlockRows]uint32
	picked [256]uint32 // scratch for narrowToUIDs
	_      [128]byte
}

// scan collects the candidates inside the open windows. If they do not fit, or a hint was far too
// wide, it puts that right and returns false, to be called again.
func (t *tuned) scan() (complete bool, err error) {
	c := &t.candidates
	count, batches, staged := c.count.Load(), c.batchCount.Load(), t.stage.count.Load()
	rows, painted := 0, 0
	for i := range t.windows {
		if w := &t.windows[i]; w.open {
			rows += w.rows
			painted += t.expectedCandidates(w)
		}
	}
	c.makeRoom(int(count)+min(rows, minCandidates), t.plan.MaxBlocks())

	t.abandoned.Store(false)
	workers := 1 + int((int64(t.plan.Cost())*t.rowCost()+int64(painted)*paintCost)/scan.KernelRowsPerWorker)
	if err := t.driver.RunJob((*scanJob)(t), t.plan.Tasks(), workers); err != nil || !t.abandoned.Load() {
		return true, err
	}

	needed := c.count.Swap(count)
	t.stage.count.Store(staged)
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
	if w.to == lastKey {
		return w.rows
	}
	return min(w.rows, t.budget)
}

// rowCost is the cost of ruling a row out, in rows scanned by an AVX2 kernel.
func (t *tuned) rowCost() int64 {
	if t.snapshot.UID == nil || !t.request.Ranking.byUID() {
		return scan.KernelRowsPerWorker / scan.ScalarRowsPerWorker
	}
	return 1
}

type scanJob tuned

func (j *scanJob) Do(worker, task int) {
	t := (*tuned)(j)
	s := &t.workers[worker]
	s.block, s.pen, s.listed = t.driver.Block(worker, t.snapshot), &t.pens[worker].Pen, &t.listed
	spans := t.plan.Task(task)
	if len(spans) > 1 {
		// Finding a table's column misses the cache. In a loop this short, the misses overlap.
		for _, span := range spans {
			t.driver.Kernels.PrefetchHead(t.snapshot.UIDs(span.Table).Column, span.Start, span.Start+1)
		}
	}
	for i, span := range spans {
		if i+1 < len(spans) {
			next := spans[i+1]
			t.driver.Kernels.PrefetchHead(t.snapshot.UIDs(next.Table).Column, next.Start, next.End)
		}
		s.pen.open(span.Category, span.Table)
		rows := s.rows[:0]
		for start, n := range span.Blocks() {
			if t.driver.Late() {
				return
			}
			s.block.MoveTo(span, start, n)
			found := s.filter(&t.windows[span.Category])
			if found == 0 {
				continue
			}
			if len(rows)+found > len(s.rows) {
				t.admit(s, rows)
				rows = rows[:0]
			}
			for i := range s.block.Rows.All() {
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
	b.sparse = len(rows) < prefetchRows || int(rows[len(rows)-1]-rows[0]) >= 8*len(rows)
	for first := b.first; first < b.end; first += prefetchRows {
		end := min(first+prefetchRows, b.end)
		if b.sparse {
			pen.prefetch(t.driver.Kernels, c.rows[first:end])
		}
		for i, entity := range s.block.IndicesAt(c.rows[first:end]) {
			c.ties[first+i] = tieBreak(pen.group, entity)
		}
		c.identify(s, first, end)
		if b.guessed {
			for i := first; i < end; i++ {
				c.slots[i], c.faults[i] = c.slots[b.first], 0
			}
			continue
		}
		t.measure(pen, b, first, end)
		// Without a budget, counting would double the cost of a frame. Most tables draw as many items
		// for one entity as for the next; the build finds out if this one does not.
		b.guessed = t.budget == 0 && first == b.first && end < b.end && !b.faulty && uniform(c.slots[first:end])
	}
}

func uniform(slots []slot) bool {
	return slots[0].items > 0 && !slices.ContainsFunc(slots, func(s slot) bool { return s != slots[0] })
}

// identify fills in the sort keys of some candidates, whose entity indices are known.
func (c *candidates) identify(s *scanner, first, end int) {
	switch pen := s.pen; {
	case c.ranked:
		for i := first; i < end; i++ {
			p := pen.sortKey(int(c.rows[i]))
			c.unranked[i], c.ranks[i], c.uids[i] = p.unranked, p.rank, p.uid
		}
	case pen.uids.Column.Present():
		s.block.UIDKeys(pen.uids, c.rows[first:end], c.uids[first:end])
	default:
		for i := first; i < end; i++ {
			c.uids[i] = pen.snapshot.KeyOfIndex(c.entity(i))
		}
	}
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
