package frame

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// offerRows is how many rows are offered to a shortlist at once, if a block has so many.
const offerRows = 128

// scanner is one worker's part in a scan.
type scanner struct {
	block  *scan.Block
	pen    *Pen
	listed *uidSet

	// The stratum's windows, and the sort keys that they take: those after from, if resumed, up to to.
	// That is the greater of their bounds when this worker last saw them.
	stratum         int
	window, reserve *window
	resumed         bool
	from, to        sortKey

	picks [offerRows + 64]pick
	rows  [256]uint32
	keys  [256]uint64
	_     [128]byte
}

// scan adds the candidates inside the open windows, still unpainted.
func (t *tuned) scan() error {
	c := &t.candidates
	count, batches := c.count.Load(), c.batchCount.Load()
	for needed := int64(0); ; {
		c.makeRoom(max(int(needed), minCandidates), t.plan.MaxBlocks())
		for i := range t.workers {
			t.workers[i].stratum = -1
		}
		if err := t.driver.RunJob((*scanJob)(t), t.plan.Tasks(), t.scanWorkers()); err != nil {
			return err
		}
		if needed = c.count.Load(); needed <= int64(len(c.rows)) {
			return t.enlistPicks()
		}
		// Only the scan can tell how many rows pass the filters. Now there will be room for them.
		c.count.Store(count)
		c.batchCount.Store(batches)
		t.eachShortlist(func(w *window) { w.reset(w.wanted) })
	}
}

func (t *tuned) eachShortlist(do func(*window)) {
	for _, windows := range [...][]window{t.windows, t.reserves} {
		for i := range windows {
			if windows[i].mode == shortlists {
				do(&windows[i])
			}
		}
	}
}

func (t *tuned) scanWorkers() int {
	if t.snapshot.UID == nil || !t.request.Ranking.byUID() || t.budget == 0 {
		return t.plan.Workers(scan.ScalarRowsPerWorker)
	}
	return t.plan.Workers(scan.KernelRowsPerWorker)
}

// scrambled returns the i-th of n indices in an order that starts with the last and the first, and
// goes on all over. Keys that fall from row to row would otherwise each beat the bound in turn.
func scrambled(i, n int) int {
	if i < 2 {
		return (1 - i) * (n - 1)
	}
	const prime = 2654435761 // larger than any n, so it shares no factor with one
	return 1 + int(uint64(i)*prime%uint64(n-2))
}

type scanJob tuned

func (j *scanJob) Do(worker, task int) {
	t := (*tuned)(j)
	s := &t.workers[worker]
	s.block, s.pen, s.listed = t.driver.Block(worker, t.snapshot), &t.pens[worker].Pen, &t.listed
	spans := t.plan.Task(scrambled(task, t.plan.Tasks()))
	// Finding a table's column misses the cache. In a loop this short, the misses overlap.
	for _, span := range spans {
		t.driver.Kernels.PrefetchHead(t.snapshot.UIDs(span.Table).Column, span.Start, span.Start+1)
	}
	for i, span := range spans {
		if i+1 < len(spans) {
			next := spans[i+1]
			t.driver.Kernels.PrefetchHead(t.snapshot.UIDs(next.Table).Column, next.Start, next.End)
		}
		if span.Category != s.stratum {
			s.enter(t, span.Category)
		}
		span.Category = t.strata[s.stratum].group
		s.pen.open(span.Category, span.Table)
		for start, n := range span.Blocks() {
			if t.driver.Late() {
				return
			}
			s.block.MoveTo(span, start, n)
			switch {
			case !s.filter():
			case s.window.mode == takesAll:
				s.enlistBlock(&t.candidates)
			default:
				s.offerBlock()
			}
		}
	}
}

func (s *scanner) enter(t *tuned, stratum int) {
	s.window, s.reserve = t.windowsOf(t.strata[stratum])
	s.stratum, s.resumed, s.from, s.to = stratum, t.resumed, s.window.from, lastKey
	if s.reserve != nil {
		s.from = s.from.max(s.reserve.from)
	}
	if s.window.mode != takesAll {
		s.offer(nil)
	}
}

func (s *scanner) takes(key sortKey) bool { return !s.to.less(key) && (!s.resumed || s.from.less(key)) }

// offer hands picks to the shortlists, and learns their bounds.
func (s *scanner) offer(picks []pick) {
	s.to = sortKey{}
	for _, w := range [...]*window{s.window, s.reserve} {
		if w != nil && w.mode == shortlists {
			s.to = s.to.max(w.offer(picks))
		}
	}
}

// wordOrder is the order in which the words of a block's rows are offered; see scrambled.
var wordOrder = func() (order [len(kernel.Bits{})]uint8) {
	for i := range order {
		order[i] = uint8(scrambled(i, len(order)))
	}
	return order
}()

// offerBlock offers the block's rows. If they are many the bound soon falls, and a kernel rules out
// most of the rest.
func (s *scanner) offerBlock() {
	b, picks := s.block, s.picks[:0]
	for _, at := range &wordOrder {
		if b.Rows[at] == 0 {
			continue
		}
		if picks = s.appendPicks(picks, b.Start+64*int(at), b.Rows[at]); len(picks) < offerRows {
			continue
		}
		before := s.to
		if s.offer(picks); s.to != before {
			passed := b.Rows
			s.matchWindow()
			b.Rows.And(&passed)
		}
		picks = picks[:0]
	}
	if len(picks) > 0 {
		s.offer(picks)
	}
}

// appendPicks appends those of a word of rows that the windows take.
func (s *scanner) appendPicks(picks []pick, start int, word uint64) []pick {
	pen, rows := s.pen, s.rows[:0]
	for ; word != 0; word &= word - 1 {
		rows = append(rows, uint32(start+bits.TrailingZeros64(word)))
	}
	s.block.UIDKeys(pen.uids, rows, s.keys[:])
	byUID := pen.request.Ranking.byUID()
	for i, row := range rows {
		key := sortKey{uid: s.keys[i]}
		if !byUID {
			key = pen.rank(int(row), key.uid)
		}
		if s.takes(key) {
			picks = append(picks, pick{key, uint32(pen.table), row})
		}
	}
	return picks
}

// enlistBlock makes candidates of all the block's rows.
func (s *scanner) enlistBlock(c *candidates) {
	b, pen := s.block, s.pen
	if s.resumed && c.ranked {
		for i := range b.Rows.All() {
			if row := b.Start + i; !s.takes(pen.rank(row, pen.uids.Key(row))) {
				b.Rows.Remove(i)
			}
		}
	}
	batch := c.reserve(pen.group, pen.table, b.Rows.Count())
	if batch == nil {
		return
	}
	rows, uids := b.Rows.AppendRows(c.rows[batch.first:batch.first], b.Start), c.uids[batch.first:batch.end]
	b.UIDKeys(pen.uids, rows, uids)
	for i := 0; c.ranked && i < len(rows); i++ {
		c.setKey(batch.first+i, pen.rank(int(rows[i]), uids[i]))
	}
}
