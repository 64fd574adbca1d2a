package frame

import (
	"math"
	"slices"
	"sync/atomic"
)

// minCandidates covers several categories at the default budget, with room for a second scan.
const minCandidates = 4 << 10

// spareBatches is extra room, so that a frame can have more batches than any earlier one without
// allocating. It is enough even if every entity of a default frame is in a different table.
const spareBatches = 1 << 10

// candidates are the entities inside the windows, stored as one column for each attribute.
//
// All workers write to the same columns, each in ranges that it reserves. Separate lists would have to
// be merged, and would allocate whenever the scheduler gave a worker more than it had before.
type candidates struct {
	// The columns to sort by, most significant first. unranked and ranks are filled only under a ranking,
	// and ties holds the result of tieBreak.
	unranked, ranks, uids, ties []uint64

	rows []uint32
	// Where each candidate's items start in the frame, and how many there are.
	offsets, items []uint32
	faults         []faultCount
	staged         []uint32 // where the items start on the stage, under a budget
	count          atomic.Int64
	ranked         bool

	batches    []batch
	batchCount atomic.Int64

	// order lists the candidates that draw. Read its elements with radix.Row.
	order, spare []uint64
}

// noOffset is the offset of a candidate that is not in the frame, or not on the stage.
const noOffset = math.MaxUint32

// batch is a range of candidates from one table, in storage order.
type batch struct {
	group, table int
	first, end   int
	// guessed says that item counts were copied from the first few candidates.
	guessed bool
	faulty  bool
	// itemsEach is the number of items that every candidate draws, or 0 if they differ. Any code that
	// writes candidates.items must set it too, because the layout and asCounted read it instead.
	itemsEach uint32
	// unstaged says that, under a budget, the stage had no room for some of the items.
	unstaged bool
	// sparse says that the rows are too few or too far apart for the CPU to prefetch them by itself. Under a budget
	// they are taken to be.
	sparse bool
	// The build counts the entities that it drew, and those that drew a different number of items the
	// second time.
	drawn, impure int
}

// tieBreak returns the key that orders candidates with equal UIDs.
func tieBreak(group int, entity uint32) uint64 { return uint64(group)<<32 | uint64(entity) }

func (c *candidates) group(i int) int     { return int(c.ties[i] >> 32) }
func (c *candidates) entity(i int) uint32 { return uint32(c.ties[i]) }

func (c *candidates) sortKey(i int) sortKey {
	if c.ranked {
		return sortKey{unranked: c.unranked[i], rank: c.ranks[i], uid: c.uids[i]}
	}
	return sortKey{uid: c.uids[i]}
}

func (c *candidates) setKey(i int, key sortKey) {
	c.uids[i] = key.uid
	if c.ranked {
		c.unranked[i], c.ranks[i] = key.unranked, key.rank
	}
}

func (c *candidates) reset(ranked bool) {
	c.ranked = ranked
	c.order = c.order[:0]
	c.count.Store(0)
	c.batchCount.Store(0)
}

// makeRoom grows the columns to hold n candidates in all, and the given number of further batches.
func (c *candidates) makeRoom(n, batches int) {
	if n > len(c.rows) {
		n += n / 4
		c.uids = extend(c.uids, n)
		c.ties = extend(c.ties, n)
		c.rows = extend(c.rows, n)
		c.offsets = extend(c.offsets, n)
		c.items = extend(c.items, n)
		c.faults = extend(c.faults, n)
		c.staged = extend(c.staged, n)
		c.order = make([]uint64, 0, n)
		c.spare = make([]uint64, n)
	}
	if c.ranked {
		c.unranked = extend(c.unranked, len(c.rows))
		c.ranks = extend(c.ranks, len(c.rows))
	}
	batches += int(c.batchCount.Load())
	if batches > len(c.batches) {
		c.batches = extend(c.batches, batches+spareBatches)
	}
}

// extend lengthens s to at least n elements. It does not clear those that it takes from spare capacity.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}

// addBatch reserves room for n candidates and returns their batch, or nil if n is 0 or they do not fit.
// It adds n to c.count even then, so that one failed scan tells how much room the next needs.
func (c *candidates) addBatch(group, table, n int) *batch {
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
	return entities{rows: c.rows[first:end], uids: c.uids[first:end], ties: c.ties[first:end]}
}

// itemsEach returns the number of items that every candidate draws, or 0 if they differ.
func (c *candidates) itemsEach() uint32 {
	batches := c.allBatches()
	if len(batches) == 0 {
		return 0
	}
	each := batches[0].itemsEach
	if slices.ContainsFunc(batches, func(b batch) bool { return b.itemsEach != each }) {
		return 0
	}
	return each
}

func (c *candidates) allBatches() []batch { return c.batches[:c.batchCount.Load()] }

func (c *candidates) memory() (used, held int64) {
	const (
		bytesEach = 52 // one candidate's share of the columns that always exist
		rankBytes = 16 // and of unranked and ranks
	)
	used = c.count.Load() * bytesEach
	held = int64(len(c.rows))*bytesEach + int64(len(c.ranks))*rankBytes
	return used, held
}
