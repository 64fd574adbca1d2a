package previous

// This file keeps the identity of each row, and finds the rows that have the same one as in the previous tick.
//
// Two ticks are kept, and a new one overwrites the older. Few rows change hands in a tick, so the older is nearly right
// already. As long as a table keeps its place in the arrays, only the rows that changed in this tick or in the last are written:
//
//	before last   a b c d        overwritten by current
//	last          a e c d        row 1 changed
//	current       a e c f        row 3 changed, so rows 1 and 3 are written

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const handleBytes = 8

// identities has the [snapshot.Identity] of each row of a tick. Each table starts at a multiple of 64.
type identities struct {
	handles []ecs.Handle
	// uids has the bits of each declared UID in uidWords elements, the lowest first. They are 0 for an entity that has none.
	uids     []uint32
	uidWords int
	// stayed has a bit for each row, which is set if the same entity was in that row in the previous tick.
	stayed []uint64
}

// uidWordsOf returns how many 4-byte words it takes to keep a snapshot's UID.
func uidWordsOf(s *snapshot.Snapshot) int {
	switch {
	case s.DeclaredUID() == nil:
		return 0
	case s.UID.Direct() && s.UID.Format.Size <= 4:
		return 1
	}
	return 2
}

// resize makes room for some rows. It reports whether those that were there are still there.
func (ids *identities) resize(rows, uidWords int) (kept bool) {
	before := *ids
	ids.handles = resize(ids.handles, rows)
	ids.uids = resize(ids.uids, cap(ids.handles)*uidWords)
	ids.stayed = resize(ids.stayed, cap(ids.handles)/64+1)
	ids.uidWords = uidWords
	return cap(ids.handles) == cap(before.handles) && cap(ids.uids) == cap(before.uids) && uidWords == before.uidWords
}

// rows returns the identities from a row on. Their stayed is not set.
func (ids *identities) rows(first, n int) identities {
	return identities{
		handles:  ids.handles[first:][:n],
		uids:     ids.uids[first*ids.uidWords:][:n*ids.uidWords],
		uidWords: ids.uidWords,
	}
}

func (ids *identities) uid(row int) uint64 {
	switch ids.uidWords {
	case 0:
		return 0
	case 1:
		return uint64(ids.uids[row])
	}
	return uint64(ids.uids[2*row]) | uint64(ids.uids[2*row+1])<<32
}

func (ids *identities) setUID(row int, uid uint64) {
	switch ids.uidWords {
	case 1:
		ids.uids[row] = uint32(uid)
	case 2:
		ids.uids[2*row] = uint32(uid)
		ids.uids[2*row+1] = uint32(uid >> 32)
	}
}

// tag returns a row's identity in one word. Without a UID, that is the handle.
func (ids *identities) tag(row int) uint64 {
	return uint64(ids.handles[row]) + ids.uid(row)*kernel.Golden
}

// handlesOf returns the entities of a block's rows. If the world has them in an array, that is the result. Otherwise it
// writes them to ids.
func handlesOf(b *scan.Block, ids *identities) []ecs.Handle {
	if column := b.Snapshot.EntityColumn(b.Table); column != nil {
		return column[b.Start:][:b.N]
	}
	b.Snapshot.Storage.Entities(b.Table, b.Start, ids.handles)
	return ids.handles
}

// uidsOf returns the UIDs of a block's rows. If the world has them in an array, that is the result. Otherwise it writes
// them to ids.
func uidsOf(b *scan.Block, ids *identities) []uint32 {
	s := b.Snapshot
	column := kernel.From(s.UIDs(b.Table).Column, b.Start)
	size := uintptr(4 * ids.uidWords)
	switch {
	case !column.Present():
		clear(ids.uids)
	case !s.UID.Direct() || s.UID.Format.Size != size:
		for row := range b.N {
			uid, _ := s.UID.Bits(column, row)
			ids.setUID(row, uid)
		}
	case column.Stride == size:
		return kernel.SliceOf[uint32](column, len(ids.uids))
	default:
		packed := ecs.Column{Base: kernel.ColumnOf(ids.uids).Base, Stride: size}
		kernel.Gather(packed, kernel.Field(column, s.UID.Offset()), size, b.N)
	}
	return ids.uids
}

func bytesOf[T any](list []T) []byte {
	column := kernel.ColumnOf(list)
	return kernel.Bytes(column, 0, column.Stride*uintptr(len(list)))
}

// lowBits returns the word of a bit set that starts at a row, if the set has all rows below n.
func lowBits(row, n int) uint64 { return ^uint64(0) >> max(row+64-n, 0) }

// Tag records which entities are in a block, and which of them were in the same row in the previous tick.
func (m *Memory) Tag(b *scan.Block) {
	t := &m.current.tables[b.Table]
	now := m.current.rows(t.first+b.Start, b.N)
	now.stayed = m.current.stayed[(t.first+b.Start)/64:][:(b.N+63)/64]
	earlier := m.earlierRows(t, b)
	for i := range now.stayed {
		now.stayed[i] = lowBits(64*i, len(earlier.handles))
	}
	now.handles = handlesOf(b, &now)
	b.Kernels.NarrowToEqual(now.stayed, bytesOf(earlier.handles), bytesOf(now.handles), handleBytes)
	if now.uidWords > 0 {
		now.uids = uidsOf(b, &now)
		b.Kernels.NarrowToEqual(now.stayed, bytesOf(earlier.uids), bytesOf(now.uids), 4*now.uidWords)
	}
	m.store(t, b.Start, &now, &earlier)
}

// earlierRows returns the previous tick's identities in as many of a block's rows as its table had then.
func (m *Memory) earlierRows(t *table, b *scan.Block) identities {
	if t.counterpart < 0 || m.prior.uidWords != m.current.uidWords {
		return identities{}
	}
	before := &m.prior.tables[t.counterpart]
	n := min(b.N, before.length-b.Start)
	if n <= 0 {
		return identities{}
	}
	earlier := m.prior.rows(before.first+b.Start, n)
	earlier.stayed = m.prior.stayed[(before.first+b.Start)/64:][:(n+63)/64]
	return earlier
}

// store writes the identities of some rows of a table, as far as they are needed.
func (m *Memory) store(t *table, start int, now, earlier *identities) {
	n := len(now.handles)
	stored := m.current.rows(t.first+start, n)
	if m.keeps && !t.isPatched {
		copy(stored.handles, now.handles)
		copy(stored.uids, now.uids)
		return
	}
	for i, upToDate := range now.stayed {
		if m.keeps && upToDate != 0 {
			upToDate &= earlier.stayed[i]
		}
		for stale := lowBits(64*i, n) &^ upToDate; stale != 0; stale &= stale - 1 {
			row := 64*i + bits.TrailingZeros64(stale)
			stored.handles[row] = now.handles[row]
			stored.setUID(row, now.uid(row))
		}
	}
}

// placeTables gives each of the snapshot's tables a range of rows, and returns where the last range ends. A table keeps its
// place if it fits there. The others go to the end, until that is full and all are placed anew.
func (m *Memory) placeTables() (rows int) {
	roomFor := func(t *table) int { return (t.length + t.length/16 + 63) &^ 63 }
	tables := m.current.tables
	packed := 0
	for i := range tables {
		packed += roomFor(&tables[i])
	}
	if m.prior != nil {
		rows = len(m.prior.handles)
		for i := range tables {
			t := &tables[i]
			t.keptPlace = t.counterpart >= 0 && t.length <= m.prior.tables[t.counterpart].room
			if t.keptPlace {
				t.first = m.prior.tables[t.counterpart].first
				t.room = m.prior.tables[t.counterpart].room
			} else {
				t.first = rows
				t.room = roomFor(t)
				rows += t.room
			}
		}
		if rows <= cap(m.current.handles) && rows <= 2*packed {
			return rows
		}
	}
	rows = 0
	for i := range tables {
		t := &tables[i]
		t.keptPlace = false
		t.first = rows
		t.room = roomFor(t)
		rows += t.room
	}
	return rows
}
