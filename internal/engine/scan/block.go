package scan

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// Block is the rows that one worker is working on: N rows of a table, from row Start. In its bit sets,
// and in the columns that it returns, row 0 is the block's first row.
type Block struct {
	Snapshot *snapshot.Snapshot
	Kernels  kernel.Set
	Worker   int

	Category, Table, Start, N int
	// Rows is the set of rows that have passed the filters so far.
	Rows kernel.Bits
	// Walker keeps its results for the whole pass, so that the worker reads data shared by several entities
	// only once.
	Walker walk.Walker
	// Keys keeps its indexes of maps for the whole pass.
	Keys types.KeyFinder
	// Source, if set, supplies the columns instead of the snapshot. A filter may set it temporarily.
	Source interface {
		ColumnOf(c *snapshot.Component) ecs.Column
	}

	expected ecs.Mask // the components to read ahead
	passed   kernel.Bits
	points   kernel.Points
	indices  [kernel.BlockRows]uint32
}

// MoveTo points the block at n rows of a span's table, from row start. It does not change Rows.
func (b *Block) MoveTo(span Span, start, n int) {
	b.Category = span.Category
	b.Table = span.Table
	b.Start = start
	b.N = n
}

// Mask returns the components of the block's table.
func (b *Block) Mask() *ecs.Mask { return &b.Snapshot.Tables[b.Table].Mask }

// Column returns the block's part of a column.
func (b *Block) Column(c *snapshot.Component) ecs.Column {
	b.Expect(c)
	if b.Source != nil {
		return b.Source.ColumnOf(c)
	}
	return kernel.From(b.Snapshot.Column(b.Table, c), b.Start)
}

// UIDs returns the UIDs of the block's table. Their rows are counted from the start of the table.
func (b *Block) UIDs() snapshot.UIDs {
	if uid := b.Snapshot.UID; uid != nil {
		b.Expect(uid.Component)
	}
	return b.Snapshot.UIDs(b.Table)
}

// Indices returns the entity index of each row. The result is valid until the next call of a method of b.
func (b *Block) Indices() []uint32 {
	indices := b.indices[:b.N]
	b.Snapshot.Storage.Indices(b.Table, b.Start, indices)
	return indices
}

// IndicesAt returns the entity indices of at most a block of rows. The rows must be ascending, and are
// counted from the start of the table. The result is valid until the next call of a method of b.
func (b *Block) IndicesAt(rows []uint32) []uint32 {
	indices := b.indices[:len(rows)]
	n := len(rows)
	if consecutive := n > 0 && int(rows[n-1]-rows[0]) == n-1; consecutive {
		b.Snapshot.Storage.Indices(b.Table, int(rows[0]), indices)
	} else {
		b.Snapshot.Storage.IndicesAt(b.Table, rows, indices)
	}
	return indices
}

// PrefetchIfSparse reports whether so few rows are left that reading them one by one is faster than
// streaming the whole column. If so, it also starts to prefetch them.
func (b *Block) PrefetchIfSparse(column ecs.Column, rows *kernel.Bits) bool {
	const oneIn = 64
	if rows.MoreThan(b.N / oneIn) {
		return false
	}
	few := b.indices[:0]
	for row := range rows.All() {
		few = append(few, uint32(row))
	}
	b.Kernels.Prefetch(column, few)
	return true
}
