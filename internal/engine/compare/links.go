package compare

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A linkTable holds, by entity index, what a link to that entity hashes to. Asking the ECS takes
// three cache misses, one after the other; these take one, and overlap. It is empty unless the
// world has enough links to pay for filling it.
type linkTable struct {
	rules   *Rules
	entries []linkEntry
	handles [][batch]ecs.Handle // by worker
}

// batch is how many look-ups are started together.
const batch = 256

type linkEntry struct {
	handle ecs.Handle // 0 if no live entity has the index
	hash   uint64
}

// prepare empties the table, and reports whether a scan is to fill it.
func (t *linkTable) prepare(s *snapshot.Snapshot, components []*types.Type, workers int) bool {
	const entitiesPerLink = 8 // listing as many costs what one link costs without
	if t.entries = t.entries[:0]; estimateLinks(s, components) <= s.Entities/entitiesPerLink {
		return false
	}
	// Dead entities leave gaps among the indices. One past the end is asked of the ECS.
	size := s.Entities + s.Entities/4
	t.entries = slices.Grow(t.entries, size)[:size]
	clear(t.entries)
	if t.handles == nil {
		t.handles = make([][batch]ecs.Handle, workers)
	}
	return true
}

// Visit fills the table. No two rows have the same index, so no two write the same entry.
func (t *linkTable) Visit(b *scan.Block) {
	var found [batch]linkEntry
	var indices [batch]uint32
	storage, uids := b.Snapshot.Storage, b.Snapshot.UIDs(b.Table)
	for start, end := b.Start, b.Start+b.N; start < end; start += batch {
		handles := t.handles[b.Worker][:min(batch, end-start)]
		storage.Entities(b.Table, start, handles)
		for i, handle := range handles {
			found[i] = linkEntry{handle, hashUID(uids.At(start + i))}
			indices[i], _ = storage.Split(handle)
		}
		if t.rules.IgnoreIndex {
			ids := t.rules.identitiesIn(b.Snapshot, b.Table)
			for i := range handles {
				found[i].hash = ids.hash(start + i)
			}
		}
		for i, index := range indices[:len(handles)] { // by themselves, so that the misses overlap
			if uint(index) < uint(len(t.entries)) {
				t.entries[index] = found[i]
			}
		}
	}
}

// estimateLinks samples how many entity fields are set.
func estimateLinks(s *snapshot.Snapshot, components []*types.Type) (links int) {
	for id, t := range components {
		for i := 0; t != nil && i < len(t.Parts); i++ {
			if t.Parts[i].Type.Role == types.Entity {
				links += estimateField(s, s.Components[id], t.Parts[i].Offset)
			}
		}
	}
	return links
}

func estimateField(s *snapshot.Snapshot, c *snapshot.Component, offset uintptr) (links int) {
	const samples = 32
	for table := range s.Tables {
		column, rows := s.Column(table, c), s.Tables[table].Len
		for row, step := 0, 1+rows/samples; column.Present() && row < rows; row += step {
			if *kernel.At[ecs.Handle](kernel.Field(column, offset), row) != 0 {
				links += step
			}
		}
	}
	return links
}

// addTo is addPart for entity fields.
func (t *linkTable) addTo(sums []uint64, h *valueHasher, p *keyedPart, column ecs.Column) {
	var rows, indices [batch]uint32
	var found [batch]linkEntry
	none, entries, storage := p.term(nothing), t.entries, h.snapshot.Storage
	for start := 0; start < len(sums); start += batch {
		n := 0
		for row := start; row < min(start+batch, len(sums)); row++ {
			sums[row] += none
			rows[n%batch] = uint32(row)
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
			hash := uint64(something)
			if handle := *kernel.At[ecs.Handle](column, int(row)); uint(indices[i]) >= uint(len(entries)) {
				hash = h.hashLink(handle)
			} else if found[i].handle == handle {
				if hash = found[i].hash; hash == anonymous {
					h.metAnonymous = true
				}
			}
			sums[row] += p.term(hash) - none
		}
	}
}
