package compare

import (
	"slices"

	"github.com/massdebug/massdebug/parallel"
)

// SameOrder reports whether two equal recordings also hold their entities in the same order of tables and rows, which is
// the order in which a query meets them. It is about the worlds of the last call of SameFingerprints or Equal.
func (p *Pair) SameOrder() bool { return p.hashers[0].order == p.hashers[1].order }

// rowOrder is a Fletcher checksum of the identities in some consecutive rows. Their hashes are as good as random, so any
// other order of them gives another checksum.
type rowOrder struct {
	sum, weighted uint64
	count         uint64
}

func (o *rowOrder) add(identity uint64) {
	o.sum += identity
	o.weighted += o.sum
	o.count++
}

// append adds the rows that follow.
func (o *rowOrder) append(later rowOrder) {
	o.weighted += o.sum*later.count + later.weighted
	o.sum += later.sum
	o.count += later.count
}

// blockOrder is the order of a block's rows, without those that are skipped.
type blockOrder struct {
	table, start int
	rowOrder
}

func compareBlocks(a, b blockOrder) int {
	if a.table != b.table {
		return a.table - b.table
	}
	return a.start - b.start
}

// joinOrders sets h.order from the blocks that the workers have hashed. It merges their lists, each of which is usually
// sorted already.
func (h *Hasher) joinOrders() {
	var lists [parallel.MaxWorkers][]blockOrder
	left := lists[:0]
	for i := range h.workers {
		if blocks := h.workers[i].blocks; len(blocks) > 0 {
			slices.SortFunc(blocks, compareBlocks)
			left = append(left, blocks)
		}
	}
	h.order = rowOrder{}
	for len(left) > 0 {
		first := 0
		for i := 1; i < len(left); i++ {
			if compareBlocks(left[i][0], left[first][0]) < 0 {
				first = i
			}
		}
		h.order.append(left[first][0].rowOrder)
		left[first] = left[first][1:]
		if len(left[first]) == 0 {
			left = slices.Delete(left, first, first+1)
		}
	}
}
