package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A linkTable holds the hash of a link to each entity, by entity index. Asking the ECS instead takes three
// cache misses in a row for each link. A look-up here takes one, and the misses of several links overlap.
// The table stays empty unless the world has enough links to make it worth filling.
type linkTable struct {
	hasher  *Hasher
	entries []linkEntry
	handles [][linkBatch]ecs.Handle // by worker
}

// linkBatch is how many look-ups are started together.
const linkBatch = 256

type linkEntry struct {
	handle ecs.Handle // 0 if no live entity has the index
	hash   uint64
}

// prepare empties the table, and reports whether it is worth filling with a scan.
func (t *linkTable) prepare(s *snapshot.Snapshot, components []*types.Type, workers int) bool {
	const entitiesPerLink = 8 // filling in this many entries costs as much as asking the ECS about one link
	t.entries = t.entries[:0]
	if estimateLinks(s, components) <= s.Entities/entitiesPerLink {
		return false
	}
	// Dead entities leave gaps among the indices. An index beyond the table is looked up in the ECS.
	size := s.Entities + s.Entities/4
	t.entries = slices.Grow(t.entries, size)[:size]
	clear(t.entries)
	if t.handles == nil {
		t.handles = make([][linkBatch]ecs.Handle, workers)
	}
	return true
}

// Visit fills the table. No two rows have the same index, so no two write the same entry.
func (t *linkTable) Visit(b *scan.Block) {
	var found [linkBatch]linkEntry
	var indices [linkBatch]uint32
	storage := b.Snapshot.Storage
	uids := b.Snapshot.UIDs(b.Table)
	w := &t.hasher.workers[b.Worker]
	end := b.Start + b.N
	for start := b.Start; start < end; start += linkBatch {
		handles := t.handles[b.Worker][:min(linkBatch, end-start)]
		storage.Entities(b.Table, start, handles)
		for i, handle := range handles {
			indices[i], _ = storage.Split(handle)
			found[i] = linkEntry{handle, w.hashRowUID(uids, start+i)}
		}
		if w.rules.IgnoreIndex {
			ids := w.rules.identitiesIn(b.Snapshot, b.Table)
			for i := range handles {
				found[i].hash = ids.hash(start + i)
			}
		}
		for i, index := range indices[:len(handles)] { // a loop of its own, so that the cache misses overlap
			if uint(index) < uint(len(t.entries)) {
				t.entries[index] = found[i]
			}
		}
	}
}

// estimateLinks estimates, from a sample of rows, how many entity fields are set.
func estimateLinks(s *snapshot.Snapshot, components []*types.Type) int {
	links := 0
	for id, t := range components {
		if t == nil {
			continue
		}
		for _, p := range t.Parts {
			if p.Type.Role == types.Entity {
				links += estimateField(s, s.Components[id], p.Offset)
			}
		}
	}
	return links
}

func estimateField(s *snapshot.Snapshot, c *snapshot.Component, offset uintptr) int {
	const samples = 32
	links := 0
	for table := range s.Tables {
		column := s.Column(table, c)
		if !column.Present() {
			continue
		}
		rows := s.Tables[table].Len
		step := 1 + rows/samples
		for row := 0; row < rows; row += step {
			if *kernel.At[ecs.Handle](kernel.Field(column, offset), row) != 0 {
				links += step
			}
		}
	}
	return links
}

// addTo is [valueHasher.addPart] for an entity field. It handles each batch of rows in separate loops, so
// that the cache misses of the look-ups overlap.
func (t *linkTable) addTo(sums []uint64, h *valueHasher, p *keyedPart, column ecs.Column) {
	var rows, indices [linkBatch]uint32
	var found [linkBatch]linkEntry
	unsetTerm := p.term(emptyHash)
	entries := t.entries
	storage := h.snapshot.Storage
	for start := 0; start < len(sums); start += linkBatch {
		// Give every row the term of an unset link, and list the n rows whose link is set.
		n := 0
		for row := start; row < min(start+linkBatch, len(sums)); row++ {
			sums[row] += unsetTerm
			rows[n%linkBatch] = uint32(row)
			if *kernel.At[ecs.Handle](column, row) != 0 {
				n++
			}
		}
		for i, row := range rows[:n] {
			indices[i], _ = storage.Split(*kernel.At[ecs.Handle](column, int(row)))
		}
		for i, index := range indices[:n] {
			if uint(index) < uint(len(entries)) {
				found[i] = entries[index]
			}
		}
		for i, row := range rows[:n] {
			handle := *kernel.At[ecs.Handle](column, int(row))
			hash := uint64(opaqueHash) // for a dead target
			if uint(indices[i]) >= uint(len(entries)) {
				hash = h.hashLink(handle)
			} else if found[i].handle == handle {
				hash = found[i].hash
				if hash == anonymous {
					h.sawAnonymous = true
				}
			}
			sums[row] += p.term(hash) - unsetTerm
		}
	}
}
