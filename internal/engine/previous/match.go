package previous

import (
	"math/bits"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// tagFactor is 2^64 divided by the golden ratio. A tag is a [snapshot.Identity] in one word: the entity's
// handle plus its declared UID times this factor. Without a UID, the tag is the handle.
const tagFactor = 0x9e3779b97f4a7c15

// Tag records which entities are in a block, and which of them were in the same row in the previous tick.
func (m *Memory) Tag(b *scan.Block) {
	s := b.Snapshot
	t := &m.current.tables[b.Table]
	first := t.first + b.Start
	tags := m.current.tags[first:][:b.N]
	s.Storage.Entities(b.Table, b.Start, kernel.SliceOf[ecs.Handle](kernel.ColumnOf(tags), b.N))
	var unnamed kernel.Bits
	if m.hasUIDs {
		addUIDs(b, tags, &unnamed)
	}
	copy(m.current.unnamed[first/64:][:(b.N+63)/64], unnamed[:])

	stayed := m.stayed[first/64:][:(b.N+63)/64]
	clear(stayed)
	if m.prior == nil || t.counterpart < 0 {
		return
	}
	earlier := &m.prior.tables[t.counterpart]
	n := min(b.N, earlier.length-b.Start)
	for at := 0; at < n; at += 64 {
		stayed[at/64] = kernel.EqualWords(tags[at:min(at+64, n)], m.prior.tags[earlier.first+b.Start+at:])
	}
}

// addUIDs turns the handles of a block into tags. It sets unnamed to the rows whose tags may still be their handles.
func addUIDs(b *scan.Block, tags []uint64, unnamed *kernel.Bits) {
	s := b.Snapshot
	uids := s.UIDs(b.Table)
	unnamed.Fill(b.N)
	switch {
	case !uids.Column.Present():
	case s.UID.Direct():
		values := kernel.Field(kernel.From(uids.Column, b.Start), s.UID.Offset())
		kernel.AddMultiples(tags, values, s.UID.Format.Size, tagFactor)
		zero, _ := s.KeyOfUID(drawq.UID{})
		b.MatchUIDs(uids, zero, zero, unnamed)
	default:
		for i := range tags {
			uid, _ := s.UID.Bits(uids.Column, b.Start+i)
			tags[i] += uid * tagFactor
		}
	}
}

// departures is a hash table, with linear probing, of the entities that have left their row.
type departures struct {
	slots []departure // the length is a power of 2
	shift int         // reduces a 64-bit hash to an index in slots
	// hasUnnamed means that one of the entities had no UID, and so may have left only by gaining one.
	hasUnnamed bool
}

// departure says where an entity was in the previous tick.
type departure struct {
	tag        uint64
	table, row uint32 // tables count from 1, and 0 marks an empty slot
}

// slotOf returns the slot that holds a tag, or else the empty slot where the tag belongs.
func (d *departures) slotOf(tag uint64) *departure {
	for i := tag * tagFactor >> d.shift; ; i = (i + 1) & uint64(len(d.slots)-1) {
		if slot := &d.slots[i]; slot.tag == tag || slot.table == 0 {
			return slot
		}
	}
}

// prefetch starts to load the slots for up to 512 of the rows, so that the cache misses overlap.
func (d *departures) prefetch(kernels kernel.Set, tags []uint64, rows *kernel.Bits) {
	var slots [512]uint32
	n := 0
	for row := range rows.All() {
		slots[n] = uint32(tags[row] * tagFactor >> d.shift)
		n++
		if n == len(slots) {
			break
		}
	}
	kernels.Prefetch(kernel.ColumnOf(d.slots), slots[:n])
}

// Match builds the hash table of the entities that have left their row. Call it after tagging all blocks.
func (m *Memory) Match() {
	if m.prior == nil {
		return
	}
	left, arrived := 0, 0
	for _, t := range m.prior.tables {
		left += t.length
	}
	for _, t := range m.current.tables {
		arrived += t.length
	}
	for _, word := range m.stayed[:len(m.current.tags)/64] {
		stayed := bits.OnesCount64(word)
		left -= stayed
		arrived -= stayed
	}
	if arrived == 0 {
		left = 0 // only arrivals are looked up, so the table can stay empty
	}
	d := &m.departed
	indexBits := bits.Len(uint(left + left/2 + 8))
	d.slots = resize(d.slots, 1<<indexBits)
	d.shift = 64 - indexBits
	d.hasUnnamed = false
	clear(d.slots)
	if left == 0 {
		return
	}
	for i, t := range m.prior.tables {
		for at := 0; at < t.length; at += 64 {
			// Start with each of these 64 rows that the table had, and remove those that stayed.
			gone := ^uint64(0) >> max(at+64-t.length, 0)
			if t.counterpart >= 0 && at < m.current.tables[t.counterpart].length {
				gone &^= m.stayed[(m.current.tables[t.counterpart].first+at)/64]
			}
			d.hasUnnamed = d.hasUnnamed || gone&m.prior.unnamed[(t.first+at)/64] != 0
			for ; gone != 0; gone &= gone - 1 {
				row := at + bits.TrailingZeros64(gone)
				tag := m.prior.tags[t.first+row]
				*d.slotOf(tag) = departure{tag: tag, table: uint32(i + 1), row: uint32(row)}
			}
		}
	}
}

// Recall returns the previous tick's cells of a value for n rows of a table, from start on. It sets had to
// the rows that had a cell. The result may be stored in scratch, which must have room for n cells.
func (m *Memory) Recall(
	kernels kernel.Set, value, table, start, n int, scratch ecs.Column, had *kernel.Bits,
) ecs.Column {
	t := &m.current.tables[table]
	earlier := &m.prior.values[value]

	// Split the rows into those whose entity stayed and the rest. start need not be a multiple of 64.
	var stayed, moved kernel.Bits
	moved.Fill(n)
	words := m.stayed[(t.first+start)/64:]
	shift := start % 64
	for i := range (n + 63) / 64 {
		stayed[i] = moved[i] & (words[i]>>shift | words[i+1]<<(64-shift))
	}
	moved.AndNot(&stayed)

	had.Fill(0)
	tableHadCells := t.counterpart >= 0 && earlier.starts[t.counterpart] >= 0
	if tableHadCells && !stayed.Empty() {
		inPlace := kernel.From(earlier.column(t.counterpart), start)
		*had = stayed
		if moved.Empty() {
			return inPlace
		}
		earlierRows := m.prior.tables[t.counterpart].length - start
		kernel.Gather(scratch, inPlace, earlier.spec.Bytes, min(n, earlierRows))
	}

	tags := m.current.tags[t.first+start:][:n]
	m.departed.prefetch(kernels, tags, &moved)
	for row := range moved.All() {
		was := m.departed.slotOf(tags[row])
		if was.table == 0 && m.departed.hasUnnamed {
			was = m.departed.slotOf(uint64(m.storage.Entity(table, start+row)))
		}
		if was.table != 0 && earlier.starts[was.table-1] >= 0 {
			cell := kernel.Bytes(earlier.column(int(was.table-1)), int(was.row), earlier.spec.Bytes)
			copy(kernel.Bytes(scratch, row, earlier.spec.Bytes), cell)
			had.Add(row)
		}
	}
	return scratch
}
