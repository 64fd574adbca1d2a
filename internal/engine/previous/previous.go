// Package previous keeps some values of every entity from one tick to the next, and finds them
// again wherever the entity has moved.
//
// Most entities stay in their row. So a tick is kept as its tables are, with a tag in each row that
// says whose it is, and one comparison of tags tells which rows can be read in place:
//
//	then   a b c d e        stayed   1 0 1 1 0
//	now    a e c d f        departed b, e ──▶ a hash table, in which e and f are looked up
//
// Keeping values by entity index would need no table, but costs a cache miss for each entity once
// the indices are shuffled.
package previous

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Value is something to keep, as a cell for each entity.
type Value struct {
	// Component, unless it is nil, is one without which an entity has no cell.
	Component *snapshot.Component
	// Bytes is the size of a cell, which may be 0.
	Bytes uintptr
	// Shared says that one cell serves all entities, even those that are new.
	Shared bool
}

// When says how a snapshot stands to the last tick that a [Memory] has kept.
type When int

// The values of When.
const (
	// NextTick is the end of the tick after it, and is kept.
	NextTick When = iota
	// SameTick is its end once more, and is kept in its place.
	SameTick
	// AfterTick is later, but the next tick has not begun. So the previous tick is the one before it.
	AfterTick
	// InNextTick is on the way to the end of the next.
	InNextTick
)

// Keeps reports whether the snapshot is kept.
func (w When) Keeps() bool { return w <= SameTick }

// Memory holds the last two ticks. The zero value has none.
type Memory struct {
	// Limit, unless it is 0, is the most bytes that it may take.
	Limit int64

	before, last, passing listing
	// now is the snapshot in use, and then is its previous tick, or nil.
	now, then *listing

	stayed   []uint64 // a bit for each row of now, where the tags are
	departed departures
	byKey    map[uint64]int
}

// listing is the tables of one snapshot. Each starts at a multiple of 64 rows.
type listing struct {
	whole  bool
	uid    uidField // that the tags were made with
	tables []table
	tags   []uint64
	values []cells
}

type uidField struct {
	component ecs.ID
	path      string
	exists    bool
}

type table struct {
	key           uint64 // a hash of its components and targets
	first, length int
	// other is the same table in the other listing, or -1.
	other int
}

type cells struct {
	words  []uint64 // for their alignment
	starts []int    // by table: its first cell, or -1
	bytes  uintptr
	shared bool
}

func (c *cells) column(table int) ecs.Column {
	if c.starts[table] < 0 {
		return ecs.Column{}
	}
	return kernel.From(ecs.Column{Base: kernel.ColumnOf(c.words).Base, Stride: c.bytes}, c.starts[table])
}

// Forget drops the ticks, and keeps the memory.
func (m *Memory) Forget() { m.before.whole, m.last.whole = false, false }

// Bytes returns the memory that it holds.
func (m *Memory) Bytes() int64 {
	words := cap(m.stayed) + 2*cap(m.departed.slots)
	for _, l := range [...]*listing{&m.before, &m.last, &m.passing} {
		words += cap(l.tags) + 4*cap(l.tables)
		for i := range l.values {
			words += cap(l.values[i].words) + cap(l.values[i].starts)
		}
	}
	return 8 * int64(words)
}

// HasPrevious reports whether the snapshot in use has a previous tick.
func (m *Memory) HasPrevious() bool { return m.then != nil }

// Begin starts on a snapshot. Then give every block of it to Tag, and call Match. If it is to be
// kept, fill all Cells and call Kept.
func (m *Memory) Begin(s *snapshot.Snapshot, values []Value, when When) error {
	var uid uidField
	if s.UID != nil {
		uid = uidField{s.UID.Component.ID, s.UID.Text, true}
	}
	switch when {
	case NextTick:
		m.before, m.last = m.last, m.before
		fallthrough
	case SameTick:
		m.now, m.then = &m.last, &m.before
	case AfterTick:
		m.now, m.then = &m.passing, &m.before
	case InNextTick:
		m.now, m.then = &m.passing, &m.last
	}
	// Under another UID, every entity would seem to be new.
	if m.now.whole, m.now.uid = false, uid; !m.then.whole || m.then.uid != uid && len(m.then.tables) > 0 {
		m.then = nil
	}
	rows := m.listTables(s)
	if m.then != nil && !slices.EqualFunc(m.then.values, values, func(c cells, v Value) bool { return c.bytes == v.Bytes && c.shared == v.Shared }) {
		m.then = nil // a new type has changed what the expression means
	}
	if !when.Keeps() {
		values = nil
	}
	if need := 2 * (8*int64(rows) + m.now.placeCells(s, values)); m.Limit != 0 && need > m.Limit {
		*m = Memory{Limit: m.Limit}
		return fmt.Errorf("keeping the previous tick needs %s, and a viewer has %s left for that", human.Bytes(need), human.Bytes(max(m.Limit, 0)))
	}
	m.now.tags, m.stayed = resize(m.now.tags, rows), resize(m.stayed, rows/64+1)
	for i := range m.now.values {
		c := &m.now.values[i]
		c.words = resize(c.words, c.starts[len(s.Tables)]*int(c.bytes)/8+2)
	}
	return nil
}

// Kept says that the snapshot's cells are filled.
func (m *Memory) Kept() { m.now.whole = true }

// resize leaves room to grow, and gives memory back once a world has shrunk.
func resize[T any](list []T, n int) []T {
	if n > cap(list) || n < cap(list)/4 && cap(list) > 1<<16 {
		return make([]T, n, n+n/8)
	}
	return list[:n]
}

// listTables pairs each table with its earlier self. A mistake would only cost time.
func (m *Memory) listTables(s *snapshot.Snapshot) (rows int) {
	m.now.tables = m.now.tables[:0]
	for i := range s.Tables {
		m.now.tables = append(m.now.tables, table{key: s.TableKey(i), first: rows, length: s.Tables[i].Len, other: -1})
		rows += (s.Tables[i].Len + 63) &^ 63
	}
	if m.then == nil {
		return rows
	}
	earlier, next := m.then.tables, 0
	for i := range earlier {
		earlier[i].other = -1
	}
	clear(m.byKey)
	for i := range m.now.tables {
		t := &m.now.tables[i]
		if next >= len(earlier) || earlier[next].key != t.key {
			next = m.tableWithKey(t.key, next)
		}
		if next < len(earlier) && earlier[next].key == t.key && earlier[next].other < 0 {
			t.other, earlier[next].other = next, i
			next++
		}
	}
	return rows
}

func (m *Memory) tableWithKey(key uint64, otherwise int) int {
	if len(m.byKey) == 0 {
		if m.byKey == nil {
			m.byKey = map[uint64]int{}
		}
		for i, t := range slices.Backward(m.then.tables) {
			m.byKey[t.key] = i
		}
	}
	if i, found := m.byKey[key]; found {
		return i
	}
	return otherwise
}

// placeCells returns their bytes. The last of each value's starts is the number of its cells.
func (l *listing) placeCells(s *snapshot.Snapshot, values []Value) (bytes int64) {
	l.values = slices.Grow(l.values[:0], len(values))[:len(values)]
	for i, v := range values {
		c, count := &l.values[i], 0
		c.starts, c.bytes, c.shared = c.starts[:0], v.Bytes, v.Shared
		for table := range s.Tables {
			if t := &s.Tables[table]; !v.Shared && (v.Component == nil || v.Component.In(&t.Mask)) {
				c.starts, count = append(c.starts, count), count+t.Len
			} else {
				c.starts = append(c.starts, -1)
			}
		}
		if v.Shared {
			count = 1
		}
		c.starts, bytes = append(c.starts, count), bytes+int64(count)*int64(v.Bytes)
	}
	return bytes
}

// Cells returns where a block's cells of a value are to go. It is not present if the table has none.
func (m *Memory) Cells(value int, b *scan.Block) ecs.Column {
	return kernel.From(m.now.values[value].column(b.Table), b.Start)
}

// SharedCell is Cells for a value that is Shared.
func (m *Memory) SharedCell(value int) ecs.Column {
	return ecs.Column{Base: kernel.ColumnOf(m.now.values[value].words).Base}
}

// RecallShared returns the previous tick's cell of a value that is Shared.
func (m *Memory) RecallShared(value int) ecs.Column {
	return ecs.Column{Base: kernel.ColumnOf(m.then.values[value].words).Base}
}
