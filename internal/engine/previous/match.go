package previous

import (
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// departures is a hash table, with linear probing, of the entities that have left their row.
type departures struct {
	slots []departure // the length is a power of 2
	shift int         // reduces a 64-bit hash to an index in slots
	tags  [256]uint64 // scratch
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
	for i := tag * kernel.Golden >> d.shift; ; i = (i + 1) & uint64(len(d.slots)-1) {
		if slot := &d.slots[i]; slot.tag == tag || slot.table == 0 {
			return slot
		}
	}
}

// prefetch starts to load the slots for up to 512 of the rows, so that the cache misses overlap.
func (d *departures) prefetch(kernels kernel.Set, ids *identities, rows *kernel.Bits) {
	var slots [512]uint32
	n := 0
	for row := range rows.All() {
		slots[n] = uint32(ids.tag(row) * kernel.Golden >> d.shift)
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
		stayed := 0
		for _, word := range m.current.stayed[t.first/64:][:(t.length+63)/64] {
			stayed += bits.OnesCount64(word)
		}
		left -= stayed
		arrived += t.length - stayed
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
	for i := range m.prior.tables {
		m.addDepartures(i)
	}
}

// addDepartures adds the entities that have left one of the previous tick's tables, or their row in it.
func (m *Memory) addDepartures(table int) {
	t := &m.prior.tables[table]
	ids := m.prior.rows(t.first, t.length)
	var stayed []uint64
	if t.counterpart >= 0 {
		now := &m.current.tables[t.counterpart]
		stayed = m.current.stayed[now.first/64:][:(now.length+63)/64]
	}
	var rows [256]uint32
	n := 0
	for word := 0; 64*word < t.length; word++ {
		gone := lowBits(64*word, t.length)
		if word < len(stayed) {
			gone &^= stayed[word]
		}
		for ; gone != 0; gone &= gone - 1 {
			rows[n] = uint32(64*word + bits.TrailingZeros64(gone))
			n++
		}
		if n > len(rows)-64 {
			m.departed.add(&ids, table, rows[:n])
			n = 0
		}
	}
	m.departed.add(&ids, table, rows[:n])
}

// add adds up to 256 rows of a table. It reads all of their tags first, so that the cache misses overlap.
func (d *departures) add(ids *identities, table int, rows []uint32) {
	tags := d.tags[:len(rows)]
	for i, row := range rows {
		tags[i] = ids.tag(int(row))
	}
	for i, row := range rows {
		*d.slotOf(tags[i]) = departure{tag: tags[i], table: uint32(table + 1), row: row}
		d.hasUnnamed = d.hasUnnamed || tags[i] == uint64(ids.handles[row])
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
	words := m.current.stayed[(t.first+start)/64:]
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

	ids := m.current.rows(t.first+start, n)
	m.departed.prefetch(kernels, &ids, &moved)
	for row := range moved.All() {
		was := m.departed.slotOf(ids.tag(row))
		if was.table == 0 && m.departed.hasUnnamed && ids.uid(row) != 0 {
			was = m.departed.slotOf(uint64(ids.handles[row]))
		}
		if was.table != 0 && earlier.starts[was.table-1] >= 0 {
			cell := kernel.Bytes(earlier.column(int(was.table-1)), int(was.row), earlier.spec.Bytes)
			copy(kernel.Bytes(scratch, row, earlier.spec.Bytes), cell)
			had.Add(row)
		}
	}
	return scratch
}
