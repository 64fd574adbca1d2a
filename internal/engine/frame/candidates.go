package frame

import (
	"math"
	"slices"
	"sync/atomic"
)

// minCandidates covers several categories at the default budget, with room for a second scan.
const minCandidates = 4 << 10

// spareBatches lets a frame have more batches than any before it without allocating, even with a table
// for each entity of a default frame.
const spareBatches = 1 << 10

// candidates are the entities inside the windows, a column for each thing known about them.
//
// Workers reserve stretches of the same columns. Lists of their own would have to be merged, and
// would allocate whenever the scheduler gave one worker more than it had before.
type candidates struct {
	// The sort keys, most significant first. The first two are kept only under a ranking.
	unranked, ranks, uids, ties []uint64

	rows []uint32
	// The stretch of the frame that each fills.
	offsets, items []uint32
	faults         []faults
	staged         []uint32 // where on the stage, under a budget
	count          atomic.Int64
	ranked         bool

	batches    []batch
	batchCount atomic.Int64

	// order lists the candidates that draw, as radix.Sort leaves them.
	order, spare []uint64
}

// nowhere is the offset of a candidate that is not in the frame.
const nowhere = math.MaxUint32

// batch is a stretch of candidates from one table, in storage order.
type batch struct {
	group, table int
	first, end   int
	// guessed says that item counts were copied from the first few candidates.
	guessed bool
	faulty  bool
	// itemsEach is the number of items that every candidate draws, or 0 if they differ. Whoever writes
	// candidates.items must set it: the layout and asCounted read it in their place.
	itemsEach uint32
	// unstaged says that, under a budget, the stage had no room for some of the items.
	unstaged bool
	// sparse rows are too far apart for the CPU to prefetch by itself.
	sparse bool
	// What the build made of it.
	drawn, impure int
}

// tieBreak packs what breaks a tie between equal UIDs.
func tieBreak(group int, entity uint32) uint64 { return uint64(group)<<32 | uint64(entity) }

func (c *candidates) group(i int) int     { return int(c.ties[i] >> 32) }
func (c *candidates) entity(i int) uint32 { return uint32(c.ties[i]) }

func (c *candidates) sortKey(i int) sortKey {
	if c.ranked {
		return sortKey{c.unranked[i], c.ranks[i], c.uids[i]}
	}
	return sortKey{uid: c.uids[i]}
}

func (c *candidates) setKey(i int, key sortKey) {
	if c.uids[i] = key.uid; c.ranked {
		c.unranked[i], c.ranks[i] = key.unranked, key.rank
	}
}

func (c *candidates) reset(ranked bool) {
	c.ranked, c.order = ranked, c.order[:0]
	c.count.Store(0)
	c.batchCount.Store(0)
}

// makeRoom grows the columns to hold n candidates in all, and the given number of further batches.
func (c *candidates) makeRoom(n, batches int) {
	if n > len(c.rows) {
		n += n / 4
		c.uids, c.ties = resize(c.uids, n), resize(c.ties, n)
		c.rows, c.offsets, c.items = resize(c.rows, n), resize(c.offsets, n), resize(c.items, n)
		c.faults, c.staged = resize(c.faults, n), resize(c.staged, n)
		c.order, c.spare = make([]uint64, 0, n), make([]uint64, n)
	}
	if c.ranked {
		c.unranked, c.ranks = resize(c.unranked, len(c.rows)), resize(c.ranks, len(c.rows))
	}
	if batches += int(c.batchCount.Load()); batches > len(c.batches) {
		c.batches = resize(c.batches, batches+spareBatches)
	}
}

// resize extends s to at least n elements.
func resize[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}

// reserve returns a batch of n candidates, or nil if there are none or they do not fit. They count
// either way, so that one failed scan tells how much room the next needs.
func (c *candidates) reserve(group, table, n int) *batch {
	end := c.count.Add(int64(n))
	if n == 0 || end > int64(len(c.rows)) {
		return nil
	}
	b := &c.batches[c.batchCount.Add(1)-1]
	*b = batch{group: group, table: table, first: int(end) - n, end: int(end)}
	return b
}

// entities returns some candidates of one batch, for a pen.
func (c *candidates) entities(first, end int) entities {
	return entities{c.rows[first:end], c.uids[first:end], c.ties[first:end]}
}

// itemsEach returns the number of items that every candidate draws, or 0 if they differ.
func (c *candidates) itemsEach() uint32 {
	batches := c.allBatches()
	if len(batches) == 0 || slices.ContainsFunc(batches, func(b batch) bool { return b.itemsEach != batches[0].itemsEach }) {
		return 0
	}
	return batches[0].itemsEach
}

func (c *candidates) allBatches() []batch { return c.batches[:c.batchCount.Load()] }

func (c *candidates) memory() (used, held int64) {
	const bytesEach, rankBytes = 52, 16 // the sums of the columns
	return c.count.Load() * bytesEach, int64(len(c.rows))*bytesEach + int64(len(c.ranks))*rankBytes
}
