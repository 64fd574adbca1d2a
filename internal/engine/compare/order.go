package compare

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/scan"
)

// SameOrder reports whether two equal worlds also hold their entities in the same order of tables and rows, which is
// the order in which a query meets them. It reads only what identifies the entities.
func (p *Pair) SameOrder(a, b World) (bool, error) {
	marksIndices := mixesUIDs(a.Snapshot) || mixesUIDs(b.Snapshot)
	var orders [2][]uint64
	for i, w := range [...]World{a, b} {
		h := p.hashers[i]
		s := w.Snapshot
		h.begin(s, w.Driver, marksIndices)
		pass := &orderPass{hasher: h, tableStarts: tableStartsOf(s), identities: make([]uint64, s.Entities)}
		if err := w.Driver.Run(s, h.filter, pass, w.Driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)); err != nil {
			return false, err
		}
		orders[i] = slices.DeleteFunc(pass.identities, func(hash uint64) bool { return hash == 0 })
	}
	return slices.Equal(orders[0], orders[1]), nil
}

// orderPass stores a hash of each entity's identity. It leaves 0 for those that are skipped.
type orderPass struct {
	hasher      *Hasher
	tableStarts []int
	identities  []uint64
}

// Visit implements [scan.Visitor].
func (p *orderPass) Visit(b *scan.Block) {
	w := &p.hasher.workers[b.Worker]
	hashes := p.identities[p.tableStarts[b.Table]+b.Start:]
	uids := b.Snapshot.UIDs(b.Table)
	ids := w.rules.identitiesIn(b.Snapshot, b.Table)
	for i := range b.Rows.All() {
		if w.rules.IgnoreIndex {
			hashes[i] = ids.hash(b.Start+i) | 1
		} else {
			hashes[i] = w.hashRowUID(uids, b.Start+i) | 1
		}
	}
}
