package frame

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// offerRows is how many picks a worker collects before it offers them. Offers are batched because each
// one moves the shortlist into the cache of that worker's core.
const offerRows = 96

// scanner is one worker's state during a scan.
type scanner struct {
	block  *scan.Block
	pen    *Pen
	listed *uidSet

	// groupRun indexes the run being scanned, and window and reserve are its windows.
	groupRun        int
	window, reserve *window
	// The windows accept the sort keys up to and including to. In a resumed scan, they accept only those
	// after from. to is the greater of the two windows' bounds, as this worker last saw them.
	resumed  bool
	from, to sortKey

	pending int // how many of picks have not been offered yet
	picks   [2*offerRows + 64]pick
	rows    [256]uint32
	keys    [256]uint64
	_       [128]byte // keeps two workers off one cache line
}

// scan adds the entities inside the open windows to the candidates. It does not paint them.
func (t *tuned) scan() error {
	c := &t.candidates
	count := c.count.Load()
	batches := c.batchCount.Load()
	t.tasks = appendShuffled(t.tasks[:0], t.plan.Tasks())
	needed := int64(0)
	for {
		c.makeRoom(max(int(needed), minCandidates), t.plan.MaxBlocks())
		for i := range t.workers {
			t.workers[i].groupRun = -1
			t.workers[i].pending = 0
		}
		if err := t.driver.RunJob((*scanJob)(t), t.plan.Tasks(), t.scanWorkers()); err != nil {
			return err
		}
		needed = c.count.Load()
		if needed <= int64(len(c.rows)) {
			for i := range t.workers {
				t.workers[i].flush()
			}
			return t.promotePicks()
		}
		// The candidates did not fit, and only a scan could tell how many rows pass the filters. Undo
		// this scan, and repeat it with enough room.
		c.count.Store(count)
		c.batchCount.Store(batches)
		t.eachShortlist(func(w *window) { w.picks = w.picks[:0] }) // their bounds still hold
	}
}

func (t *tuned) eachShortlist(do func(*window)) {
	for _, windows := range [...][]window{t.windows, t.reserves} {
		for i := range windows {
			if windows[i].mode == modeShortlist {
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

// appendShuffled appends the indices below n: first the last one, then 0, the middle, the quarters and
// so on. In storage order, keys that fall from row to row would each beat the bound in turn.
func appendShuffled(order []uint32, n int) []uint32 {
	order = append(order, uint32(n-1))
	width := bits.Len(uint(n - 1))
	for i := range uint32(1) << width {
		if at := bits.Reverse32(i) >> (32 - width); at < uint32(n-1) {
			order = append(order, at)
		}
	}
	return order
}

type scanJob tuned

func (j *scanJob) Do(worker, task int) {
	t := (*tuned)(j)
	s := &t.workers[worker]
	s.block = t.driver.Block(worker, t.snapshot)
	s.pen = &t.pens[worker].Pen
	s.listed = &t.listed
	if uid := t.snapshot.UID; uid != nil && t.request.Ranking.byUID() {
		s.block.Expect(uid.Component)
	}
	s.block.EachBlock(t.plan.Task(int(t.tasks[task])), func() { s.scanBlock(t) })
}

func (s *scanner) scanBlock(t *tuned) {
	b := s.block
	if b.Category != s.groupRun { // planScan put the groupRun's index there
		s.enter(t, b.Category)
	}
	b.Category = t.groupRuns[s.groupRun].group
	s.pen.open(b.Category, b.Table)
	if anyLeft := s.filter(); !anyLeft {
		return
	}
	if s.window.mode == modeAll {
		s.promoteBlock(&t.candidates)
	} else {
		s.offerBlock()
	}
}

// enter switches the scanner to another groupRun, given its index.
func (s *scanner) enter(t *tuned, index int) {
	s.flush()
	s.groupRun = index
	s.window, s.reserve = t.windowsOf(t.groupRuns[index])
	s.resumed = t.resumed
	s.from, s.to = s.window.from, lastKey
	if s.reserve != nil {
		s.from = s.from.max(s.reserve.from)
	}
	if s.window.mode != modeAll {
		s.offer() // no picks are pending, so this only reads the bounds
	}
}

// accepts reports whether a sort key is inside the scanner's windows.
func (s *scanner) accepts(key sortKey) bool {
	return !s.to.less(key) && (!s.resumed || s.from.less(key))
}

// offer hands the pending picks to the shortlists, and updates s.to from their bounds.
func (s *scanner) offer() {
	s.to = sortKey{}
	for _, w := range [...]*window{s.window, s.reserve} {
		if w != nil && w.mode == modeShortlist {
			bound := w.offer(s.picks[:s.pending])
			s.to = s.to.max(bound)
		}
	}
	s.pending = 0
}

func (s *scanner) flush() {
	if s.pending > 0 {
		s.offer()
	}
}

// wordOrder is the order in which the words of a block with many rows are offered.
var wordOrder = appendShuffled(nil, len(kernel.Bits{}))

// offerBlock offers the block's rows to the shortlists. While many rows are left, it takes one word of
// them at a time. The bound soon falls, and then a kernel rules out most of the remaining rows.
func (s *scanner) offerBlock() {
	const fewWords = 32
	b := s.block
	words := b.Rows.Words()
	for i := 0; bits.OnesCount64(words) > fewWords; i++ {
		at := int(wordOrder[i])
		oldBound := s.to
		s.collect(kernel.AppendWord(s.rows[:0], b.Rows[at], b.Start+64*at))
		b.Rows[at] = 0
		words &^= 1 << at
		if s.to != oldBound {
			passed := b.Rows
			s.matchWindow()
			b.Rows.And(&passed)
			words = b.Rows.Words()
		}
	}
	rows := s.rows[:0]
	for ; words != 0; words &= words - 1 {
		at := bits.TrailingZeros64(words)
		rows = kernel.AppendWord(rows, b.Rows[at], b.Start+64*at)
		if len(rows) >= offerRows {
			s.collect(rows)
			rows = rows[:0]
		}
	}
	s.collect(rows)
}

// collect adds the rows that the windows accept to the pending picks, and offers the picks once there
// are enough. It takes at most offerRows+64 rows.
func (s *scanner) collect(rows []uint32) {
	pen := s.pen
	s.block.UIDKeys(pen.uids, rows, s.keys[:])
	byUID := pen.request.Ranking.byUID()
	for i, row := range rows {
		p := &s.picks[s.pending]
		p.key = sortKey{uid: s.keys[i]}
		p.table, p.row = uint32(pen.table), row
		if !byUID {
			p.key = pen.rank(int(row), p.key.uid)
		}
		if byUID || s.accepts(p.key) {
			s.pending++
		}
	}
	if s.pending >= offerRows {
		s.offer()
	}
}

// promoteBlock makes candidates of all the block's rows, without going through a shortlist.
func (s *scanner) promoteBlock(c *candidates) {
	b, pen := s.block, s.pen
	if s.resumed && c.ranked {
		b.Rows.Keep(func(i int) bool {
			row := b.Start + i
			return s.accepts(pen.rank(row, pen.uids.Key(row)))
		})
	}
	batch := c.addBatch(pen.group, pen.table, b.Rows.Count())
	if batch == nil {
		return
	}
	rows := b.Rows.AppendRows(c.rows[batch.first:batch.first], b.Start)
	uids := c.uids[batch.first:batch.end]
	b.UIDKeys(pen.uids, rows, uids)
	if !c.ranked {
		return
	}
	for i, row := range rows {
		c.setKey(batch.first+i, pen.rank(int(row), uids[i]))
	}
}
