package previous

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// tagFactor is 2^64 divided by the golden ratio. A tag is the handle plus the UID times this, so an
// entity that a pool gives a new UID is a new entity.
const tagFactor = 0x9e3779b97f4a7c15

// Tag notes which entities are in a block, and which of them were there in the previous tick.
func (m *Memory) Tag(b *scan.Block) {
	s, t := b.Snapshot, &m.now.tables[b.Table]
	tags := m.now.tags[t.first+b.Start:][:b.N]
	s.Storage.Entities(b.Table, b.Start, kernel.SliceOf[ecs.Handle](kernel.ColumnOf(tags), b.N))
	if uids := s.UIDs(b.Table); uids.Column.Present() && s.UID.Direct() {
		kernel.AddMultiples(tags, kernel.Field(kernel.From(uids.Column, b.Start), s.UID.Offset()), s.UID.Format.Size, tagFactor)
	} else if uids.Column.Present() {
		for i := range tags {
			tags[i] += uids.Key(b.Start+i) * tagFactor
		}
	}

	stayed := m.stayed[(t.first+b.Start)/64:][:(b.N+63)/64]
	if clear(stayed); m.then == nil || t.other < 0 {
		return
	}
	earlier := &m.then.tables[t.other]
	n := min(b.N, earlier.length-b.Start)
	for at := 0; at < n; at += 64 {
		stayed[at/64] = kernel.EqualWords(tags[at:min(at+64, n)], m.then.tags[earlier.first+b.Start+at:])
	}
}

// departures is a hash table of the entities that have left their row.
type departures struct {
	slots []departure
	shift int
}

type departure struct {
	tag        uint64
	table, row uint32 // the table counts from 1
}

func (d *departures) slotOf(tag uint64) *departure {
	for i := tag * tagFactor >> d.shift; ; i = (i + 1) & uint64(len(d.slots)-1) {
		if slot := &d.slots[i]; slot.tag == tag || slot.table == 0 {
			return slot
		}
	}
}

// prefetch starts to load the slots of the first of some rows, so that the misses overlap.
func (d *departures) prefetch(kernels kernel.Set, tags []uint64, rows *kernel.Bits) {
	var slots [512]uint32
	n := 0
	for row := range rows.All() {
		if slots[n], n = uint32(tags[row]*tagFactor>>d.shift), n+1; n == len(slots) {
			break
		}
	}
	kernels.Prefetch(kernel.ColumnOf(d.slots), slots[:n])
}

// Match lists where the entities that have left their row were.
func (m *Memory) Match() {
	if m.then == nil {
		return
	}
	left, arrived := 0, 0
	for _, t := range m.then.tables {
		left += t.length
	}
	for _, t := range m.now.tables {
		arrived += t.length
	}
	for _, word := range m.stayed[:len(m.now.tags)/64] {
		left, arrived = left-bits.OnesCount64(word), arrived-bits.OnesCount64(word)
	}
	if arrived == 0 {
		left = 0 // nobody will ask
	}
	d, size := &m.departed, bits.Len(uint(left+left/2+8))
	d.slots, d.shift = resize(d.slots, 1<<size), 64-size
	if clear(d.slots); left == 0 {
		return
	}
	for i, t := range m.then.tables {
		for at := 0; at < t.length; at += 64 {
			gone := ^uint64(0) >> max(at+64-t.length, 0)
			if t.other >= 0 && at < m.now.tables[t.other].length {
				gone &^= m.stayed[(m.now.tables[t.other].first+at)/64]
			}
			for ; gone != 0; gone &= gone - 1 {
				row := at + bits.TrailingZeros64(gone)
				tag := m.then.tags[t.first+row]
				*d.slotOf(tag) = departure{tag, uint32(i + 1), uint32(row)}
			}
		}
	}
}

// Recall returns the previous tick's cells of a value for the n rows of a table from start on, and
// sets had to the rows that have one. The result may be in scratch, which has room for n cells.
func (m *Memory) Recall(kernels kernel.Set, value, table, start, n int, scratch ecs.Column, had *kernel.Bits) ecs.Column {
	t, earlier := &m.now.tables[table], &m.then.values[value]
	var stayed, moved kernel.Bits
	moved.Fill(n)
	words, shift := m.stayed[(t.first+start)/64:], start%64
	for i := range (n + 63) / 64 {
		stayed[i] = moved[i] & (words[i]>>shift | words[i+1]<<(64-shift))
	}
	moved.AndNot(&stayed)

	if had.Fill(0); t.other >= 0 && earlier.starts[t.other] >= 0 && !stayed.Empty() {
		inPlace := kernel.From(earlier.column(t.other), start)
		if *had = stayed; moved.Empty() {
			return inPlace
		}
		kernel.Gather(scratch, inPlace, earlier.bytes, min(n, m.then.tables[t.other].length-start))
	}
	tags := m.now.tags[t.first+start:][:n]
	m.departed.prefetch(kernels, tags, &moved)
	for row := range moved.All() {
		if was := m.departed.slotOf(tags[row]); was.table != 0 && earlier.starts[was.table-1] >= 0 {
			copy(kernel.Bytes(scratch, row, earlier.bytes), kernel.Bytes(earlier.column(int(was.table-1)), int(was.row), earlier.bytes))
			had.Add(row)
		}
	}
	return scratch
}
