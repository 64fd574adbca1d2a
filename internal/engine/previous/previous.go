// Package previous keeps some values of every entity from one tick to the next, and finds them
// again wherever the entity has moved.
//
// Most entities stay in their row. So the values are stored in table order, and each row has the
// identity of its entity. Comparing those of two ticks shows which rows can be read in place:
//
//	prior     a b c d e        stayed   1 0 1 1 0
//	current   a e c d f        departed b, e ──▶ a hash table, in which e and f are looked up
//
// Storing values by entity index would need no hash table, but it costs a cache miss for each entity
// once the indices are shuffled.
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

// CellSpec describes a value to keep. Each entity's value is stored in a cell.
type CellSpec struct {
	// Component, if not nil, restricts the cells to the entities that have it.
	Component *snapshot.Component
	// Bytes is the size of a cell, which may be 0.
	Bytes uintptr
	// Shared means that one cell serves all entities, including new ones.
	Shared bool
	// Name and Hashed tell the value from the others, also after its expression has been compiled again.
	Name   string
	Hashed bool
	// Type names the type of the value. It is empty until that is known, as for a value in an interface that has
	// held nothing yet. Until then no entity has the value.
	Type string
	// Number is set for a number or a bool that is followed by a byte which says whether the entity has it. The
	// format of such a value may change from one tick to the next, when an interface holds a new type.
	Number kernel.Format
}

// When says when a snapshot was taken, relative to the last tick that a [Memory] has kept.
type When int

// The values of When.
const (
	// NextTick is the end of the following tick. The snapshot is kept.
	NextTick When = iota
	// SameTick is the end of the last kept tick again. The snapshot is kept, and replaces that tick.
	SameTick
	// AfterTick is after the last kept tick, but before the next has begun. The snapshot is compared with
	// the tick before the last, and is not kept.
	AfterTick
	// InNextTick is during the following tick. The snapshot is compared with the last, and is not kept.
	InNextTick
)

// Keeps reports whether the snapshot is kept.
func (w When) Keeps() bool { return w <= SameTick }

// Memory holds the last two ticks. The zero value has none.
type Memory struct {
	// Limit is the most bytes that the memory may use, or 0 for no limit.
	Limit int64

	keeps  bool // the snapshot in use is to be kept as a tick
	resets int

	beforeLast, last tickData // the two kept ticks
	transient        tickData // for a snapshot that is not kept
	// current is the snapshot in use, and prior is its previous tick, or nil. Both point to the fields above.
	current, prior *tickData

	departed departures
	byKey    map[uint64]int // index in prior.tables by table key; filled on demand
}

// tickData is what is stored of one snapshot.
type tickData struct {
	complete bool // all cells were filled, so it can serve as a previous tick
	earlier  int  // how many ticks in a row were kept before it
	tables   []table
	values   []cells // one for each CellSpec
	// In a tick that is not kept, only the rows that have not stayed have their identities.
	identities
}

type table struct {
	key uint64 // a hash of its components and relation targets
	// The table has room for some identities, from first on, and uses length of them.
	first, room, length int
	// counterpart is the index of the same table in the other tick, or -1.
	counterpart int
	// keptPlace says that first is the same as in the previous tick. isPatched says that the identities which are being
	// overwritten are those of the same table, two ticks ago.
	keptPlace, isPatched bool
}

// cells stores one value for all entities that have it.
type cells struct {
	words []uint64 // uint64 for the sake of alignment
	// starts has the index of each table's first cell, or -1 if the table has none. One more element at
	// the end is the number of cells.
	starts []int
	spec   CellSpec
}

func (c *cells) column(table int) ecs.Column {
	if c.starts[table] < 0 {
		return ecs.Column{}
	}
	return kernel.From(c.all(), c.starts[table])
}

// all returns the cells of all tables.
func (c *cells) all() ecs.Column {
	return ecs.Column{Base: kernel.ColumnOf(c.words).Base, Stride: c.spec.Bytes}
}

// Forget drops the kept ticks, but holds on to their storage for reuse.
func (m *Memory) Forget() {
	m.beforeLast.complete = false
	m.last.complete = false
}

// Bytes returns the size of the storage that the memory holds.
func (m *Memory) Bytes() int64 {
	words := 2 * cap(m.departed.slots)
	for _, tick := range [...]*tickData{&m.beforeLast, &m.last, &m.transient} {
		words += cap(tick.handles) + cap(tick.uids)/2 + cap(tick.stayed) + 6*cap(tick.tables)
		for i := range tick.values {
			words += cap(tick.values[i].words) + cap(tick.values[i].starts)
		}
	}
	return 8 * int64(words)
}

// HasPrevious reports whether the snapshot in use has a previous tick.
func (m *Memory) HasPrevious() bool { return m.prior != nil }

// EarlierTicks returns how many ticks in a row have been kept before the snapshot in use.
func (m *Memory) EarlierTicks() int { return m.current.earlier }

// Begin starts on a snapshot. Next, pass each of its blocks to Tag, and then call Match. If the snapshot
// is to be kept, also fill all Cells and call Commit.
func (m *Memory) Begin(s *snapshot.Snapshot, specs []CellSpec, when When) error {
	m.keeps = when.Keeps()
	if resets := s.Resets(); resets != m.resets {
		m.resets = resets
		m.Forget()
	}
	switch when {
	case NextTick:
		m.beforeLast, m.last = m.last, m.beforeLast
		fallthrough
	case SameTick:
		m.current, m.prior = &m.last, &m.beforeLast
	case AfterTick:
		m.current, m.prior = &m.transient, &m.beforeLast
	case InNextTick:
		m.current, m.prior = &m.transient, &m.last
	}
	m.current.complete = false
	if !m.prior.complete {
		m.prior = nil
	}
	if m.prior != nil && !m.prior.adaptTo(specs) {
		m.prior = nil // a new type has changed what the expression means
	}
	m.listTables(s)
	rows := m.placeTables()
	m.current.earlier = 0
	if m.prior != nil {
		m.current.earlier = m.prior.earlier + 1
	}

	if !when.Keeps() {
		specs = nil
	}
	cellBytes := m.current.layOutCells(s, specs)
	uidWords := uidWordsOf(s)
	identityBytes := int64(handleBytes+4*uidWords) * int64(rows)
	need := 2 * (identityBytes + cellBytes) // for two ticks
	if m.Limit != 0 && need > m.Limit {
		*m = Memory{Limit: m.Limit}
		return fmt.Errorf("keeping the previous tick needs %s, and a viewer has %s left for that",
			human.Bytes(need), human.Bytes(max(m.Limit, 0)))
	}
	holdsOlderTick := m.current.resize(rows, uidWords) && when == NextTick
	for i := range m.current.tables {
		t := &m.current.tables[i]
		t.isPatched = holdsOlderTick && t.keptPlace && m.prior.tables[t.counterpart].keptPlace
	}
	for i := range m.current.values {
		c := &m.current.values[i]
		count := c.starts[len(s.Tables)]
		c.words = resize(c.words, count*int(c.spec.Bytes)/8+2)
	}
	return nil
}

// Commit marks the snapshot's cells as filled, so that it can serve as a previous tick.
func (m *Memory) Commit() { m.current.complete = true }

// resize returns a slice of length n with unspecified contents. It leaves room to grow, and gives memory
// back once a world has shrunk.
func resize[T any](list []T, n int) []T {
	if n > cap(list) || (n < cap(list)/4 && cap(list) > 1<<16) {
		return make([]T, n, n+n/8)
	}
	return list[:n]
}

// listTables lists the snapshot's tables, and pairs each with the same table in the previous tick. A wrong
// pairing would only cost time.
func (m *Memory) listTables(s *snapshot.Snapshot) {
	m.current.tables = m.current.tables[:0]
	for i := range s.Tables {
		t := table{key: s.TableKey(i), length: s.Tables[i].Len, counterpart: -1}
		m.current.tables = append(m.current.tables, t)
	}
	if m.prior == nil {
		return
	}
	earlier := m.prior.tables
	for i := range earlier {
		earlier[i].counterpart = -1
	}
	clear(m.byKey)
	next := 0 // tables usually keep their order, so try the one after the last match first
	for i := range m.current.tables {
		t := &m.current.tables[i]
		if next >= len(earlier) || earlier[next].key != t.key {
			next = m.tableWithKey(t.key, next)
		}
		if next < len(earlier) && earlier[next].key == t.key && earlier[next].counterpart < 0 {
			t.counterpart = next
			earlier[next].counterpart = i
			next++
		}
	}
}

// tableWithKey returns the index of the previous tick's first table with a key, or otherwise if it has none.
func (m *Memory) tableWithKey(key uint64, otherwise int) int {
	if len(m.byKey) == 0 {
		if m.byKey == nil {
			m.byKey = map[uint64]int{}
		}
		for i, t := range slices.Backward(m.prior.tables) {
			m.byKey[t.key] = i
		}
	}
	if i, found := m.byKey[key]; found {
		return i
	}
	return otherwise
}

// layOutCells assigns each table its range of cells for each spec, and returns the bytes that all cells need.
func (d *tickData) layOutCells(s *snapshot.Snapshot, specs []CellSpec) int64 {
	var bytes int64
	d.values = slices.Grow(d.values[:0], len(specs))[:len(specs)]
	for i, spec := range specs {
		c := &d.values[i]
		c.starts = c.starts[:0]
		c.spec = spec
		count := 0
		for table := range s.Tables {
			t := &s.Tables[table]
			hasCells := !spec.Shared && (spec.Component == nil || spec.Component.In(&t.Mask))
			if hasCells {
				c.starts = append(c.starts, count)
				count += t.Len
			} else {
				c.starts = append(c.starts, -1)
			}
		}
		if spec.Shared {
			count = 1
		}
		c.starts = append(c.starts, count)
		bytes += int64(count) * int64(spec.Bytes)
	}
	return bytes
}

// Cells returns the column to write a block's cells to. The value is an index in the specs given to Begin.
// The column is not present if the block's table has no such cells.
func (m *Memory) Cells(value int, b *scan.Block) ecs.Column {
	return kernel.From(m.current.values[value].column(b.Table), b.Start)
}

// SharedCell is Cells for a value that is Shared.
func (m *Memory) SharedCell(value int) ecs.Column {
	return ecs.Column{Base: kernel.ColumnOf(m.current.values[value].words).Base}
}

// RecallShared returns the previous tick's cell of a value that is Shared.
func (m *Memory) RecallShared(value int) ecs.Column {
	return ecs.Column{Base: kernel.ColumnOf(m.prior.values[value].words).Base}
}
