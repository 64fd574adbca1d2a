package scan

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Block is where one worker is: the N rows of a table from Start on. In a set of bits and in the
// columns that it returns, row 0 is the block's first.
type Block struct {
	Snapshot *snapshot.Snapshot
	Kernels  kernel.Set
	Worker   int

	Category, Table, Start, N int
	// Rows is those that have passed the filters so far.
	Rows kernel.Bits
	// Memo lasts for the whole pass, so that the worker reads what entities share once. Hashes is the
	// same for the walks that a search makes to tell what has changed.
	Memo, Hashes types.Memo
	// Source, while a filter sets it, gives the columns in place of the snapshot.
	Source interface {
		ColumnOf(c *snapshot.Component) ecs.Column
	}

	passed  kernel.Bits
	points  kernel.Points
	indices [kernel.BlockRows]uint32
}

// MoveTo makes the block part of a span. It leaves Rows as they are.
func (b *Block) MoveTo(span Span, start, n int) {
	b.Category, b.Table, b.Start, b.N = span.Category, span.Table, start, n
}

// Mask returns the components of the block's table.
func (b *Block) Mask() *ecs.Mask { return &b.Snapshot.Tables[b.Table].Mask }

// Column returns the block's part of a column.
func (b *Block) Column(c *snapshot.Component) ecs.Column {
	if b.Source != nil {
		return b.Source.ColumnOf(c)
	}
	return kernel.From(b.Snapshot.Column(b.Table, c), b.Start)
}

// Indices returns the entity index of each row, until the next call of a method of b.
func (b *Block) Indices() []uint32 {
	indices := b.indices[:b.N]
	b.Snapshot.Storage.Indices(b.Table, b.Start, indices)
	return indices
}

// IndicesAt returns the entity indices of up to a block of ascending rows, counted from the table's
// first. They last as long as those of Indices.
func (b *Block) IndicesAt(rows []uint32) []uint32 {
	indices := b.indices[:len(rows)]
	if n := len(rows); n > 0 && int(rows[n-1]-rows[0]) == n-1 {
		b.Snapshot.Storage.Indices(b.Table, int(rows[0]), indices)
	} else {
		b.Snapshot.Storage.IndicesAt(b.Table, rows, indices)
	}
	return indices
}

// PrefetchIfSparse reports whether so few rows are left that fetching each beats streaming the
// column. If so, it starts to fetch them.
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
