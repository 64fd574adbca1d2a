package compare

import (
	"cmp"
	"slices"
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

// joinOrders sets h.order from the blocks that the workers have hashed.
func (h *Hasher) joinOrders() {
	blocks := h.workers[0].blocks
	for i := 1; i < len(h.workers); i++ {
		blocks = append(blocks, h.workers[i].blocks...)
	}
	h.workers[0].blocks = blocks
	slices.SortFunc(blocks, func(a, b blockOrder) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.start, b.start))
	})
	h.order = rowOrder{}
	for i := range blocks {
		h.order.append(blocks[i].rowOrder)
	}
}
