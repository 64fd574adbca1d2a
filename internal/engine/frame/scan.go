package frame

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// offerRows is how many picks a worker collects before it offers them, since each offer moves the
// shortlist to its core's cache.
const offerRows = 96

// spansAtOnce is how many small tables have their UIDs fetched together.
const spansAtOnce = 32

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

	pending int // picks not yet offered
	picks   [2*offerRows + 64]pick
	rows    [256]uint32
	keys    [256]uint64
	_       [128]byte
}

// scan adds the candidates inside the open windows, still unpainted.
func (t *tuned) scan() error {
	c := &t.candidates
	count, batches := c.count.Load(), c.batchCount.Load()
	t.tasks = appendShuffled(t.tasks[:0], t.plan.Tasks())
	for needed := int64(0); ; {
		c.makeRoom(max(int(needed), minCandidates), t.plan.MaxBlocks())
		for i := range t.workers {
			t.workers[i].stratum, t.workers[i].pending = -1, 0
		}
		if err := t.driver.RunJob((*scanJob)(t), t.plan.Tasks(), t.scanWorkers()); err != nil {
			return err
		}
		if needed = c.count.Load(); needed <= int64(len(c.rows)) {
			for i := range t.workers {
				t.workers[i].flush()
			}
			return t.enlistPicks()
		}
		// Only the scan can tell how many rows pass the filters. Now there will be room for them.
		c.count.Store(count)
		c.batchCount.Store(batches)
		t.eachShortlist(func(w *window) { w.picks = w.picks[:0] }) // their bounds still hold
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

// appendShuffled appends n indices: the last, and then the first, the middle, the quarters and so on.
// In their own order, keys that fall from row to row would each beat the bound in turn.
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
	s.block, s.pen, s.listed = t.driver.Block(worker, t.snapshot), &t.pens[worker].Pen, &t.listed
	defer func() { s.block.Kernels = t.driver.Kernels }()
	for spans := range slices.Chunk(t.plan.Task(int(t.tasks[task])), spansAtOnce) {
		s.scanSpans(t, spans)
	}
}

func (s *scanner) scanSpans(t *tuned, spans []scan.Span) {
	// Finding a table's column misses the cache. In a loop this short, the misses overlap.
	var uids [spansAtOnce]ecs.Column
	for i, span := range spans {
		uids[i] = kernel.From(t.snapshot.UIDs(span.Table).Column, span.Start)
	}
	t.driver.Kernels.PrefetchFirsts(uids[:len(spans)])
	for i, span := range spans {
		if s.block.Kernels = t.driver.Kernels; i+1 < len(spans) {
			s.prefetch(uids[i], span.Len(), uids[i+1], spans[i+1].Len())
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

// prefetch has the UIDs of the next span arrive while this one is scanned.
func (s *scanner) prefetch(uids ecs.Column, rows int, next ecs.Column, nextRows int) {
	b, interleaved := s.block, false
	if s.pen.request.Ranking.byUID() {
		b.Kernels, interleaved = b.Kernels.PrefetchingNext(uids, next, rows)
	}
	if !interleaved {
		b.Kernels.PrefetchHead(next, nextRows)
	}
}

func (s *scanner) enter(t *tuned, stratum int) {
	s.flush()
	s.window, s.reserve = t.windowsOf(t.strata[stratum])
	s.stratum, s.resumed, s.from, s.to = stratum, t.resumed, s.window.from, lastKey
	if s.reserve != nil {
		s.from = s.from.max(s.reserve.from)
	}
	if s.window.mode != takesAll {
		s.offer()
	}
}

func (s *scanner) takes(key sortKey) bool { return !s.to.less(key) && (!s.resumed || s.from.less(key)) }

// offer hands the pending picks to the shortlists, and learns their bounds.
func (s *scanner) offer() {
	s.to = sortKey{}
	for _, w := range [...]*window{s.window, s.reserve} {
		if w != nil && w.mode == shortlists {
			s.to = s.to.max(w.offer(s.picks[:s.pending]))
		}
	}
	s.pending = 0
}

func (s *scanner) flush() {
	if s.pending > 0 {
		s.offer()
	}
}

// wordOrder is the order in which the rows of a crowded block are offered.
var wordOrder = appendShuffled(nil, len(kernel.Bits{}))

// offerBlock offers the block's rows. If they are many, it goes a word at a time: the bound soon
// falls, and a kernel rules out most of the rest.
func (s *scanner) offerBlock() {
	const fewWords = 32
	b, words := s.block, s.block.Rows.Words()
	for i := 0; bits.OnesCount64(words) > fewWords; i++ {
		at, before := int(wordOrder[i]), s.to
		s.pick(kernel.AppendWord(s.rows[:0], b.Rows[at], b.Start+64*at))
		if b.Rows[at], words = 0, words&^(1<<at); s.to != before {
			passed := b.Rows
			s.matchWindow()
			b.Rows.And(&passed)
			words = b.Rows.Words()
		}
	}
	rows := s.rows[:0]
	for ; words != 0; words &= words - 1 {
		at := bits.TrailingZeros64(words)
		if rows = kernel.AppendWord(rows, b.Rows[at], b.Start+64*at); len(rows) >= offerRows {
			s.pick(rows)
			rows = rows[:0]
		}
	}
	s.pick(rows)
}

// pick collects those that the windows take, of up to offerRows and a word of rows.
func (s *scanner) pick(rows []uint32) {
	pen := s.pen
	s.block.UIDKeys(pen.uids, rows, s.keys[:])
	byUID := pen.request.Ranking.byUID()
	for i, row := range rows {
		p := &s.picks[s.pending]
		if p.key, p.table, p.row = (sortKey{uid: s.keys[i]}), uint32(pen.table), row; !byUID {
			p.key = pen.rank(int(row), p.key.uid)
		}
		if byUID || s.takes(p.key) {
			s.pending++
		}
	}
	if s.pending >= offerRows {
		s.offer()
	}
}

// enlistBlock makes candidates of all the block's rows.
func (s *scanner) enlistBlock(c *candidates) {
	b, pen := s.block, s.pen
	if s.resumed && c.ranked {
		b.Rows.Keep(func(i int) bool { return s.takes(pen.rank(b.Start+i, pen.uids.Key(b.Start+i))) })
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
