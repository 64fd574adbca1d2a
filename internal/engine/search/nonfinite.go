package search

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// nonFinite passes the entities with a NaN or an infinity anywhere inside a field.
type nonFinite struct {
	*fieldWalk

	// If the floats all lie in the component itself and have the same size, a kernel tests the column as
	// one long array of words of that size. wordMask has a bit for each word of a row that is one of the
	// floats. It is 0 if the kernel cannot be used.
	wordMask uint64
	wordSize uintptr
}

// newNonFinite returns the test for a field, whose type must be able to hold a float.
func newNonFinite(w *fieldWalk) *nonFinite {
	const maxRowWords = 32 // in a wider component, the kernel would mostly read other data
	c := &nonFinite{fieldWalk: w}
	f := w.field
	size := f.Type.FloatParts[0].Type.Size
	stride := f.Component.Type.Size
	var mask uint64
	for _, p := range f.Type.FloatParts {
		if !f.Direct() || !p.Type.IsFloat() || p.Type.Size != size {
			return c
		}
		offset := f.Offset() + p.Offset
		aligned := offset%size == 0 && stride%size == 0
		if !aligned || stride/size > maxRowWords {
			return c
		}
		mask |= 1 << (offset / size)
	}
	c.wordMask = mask
	c.wordSize = size
	return c
}

func (c *nonFinite) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	if c.wordMask != 0 && column.Stride == c.field.Component.Type.Size && !e.PrefetchIfSparse(column, rows) {
		c.narrowByKernel(e, column, rows)
		return
	}
	probe := e.probeFor(c.fieldWalk)
	narrowByRow(column, rows, func(row int) bool { return probe.finds(c.field.At(column, row)) })
}

func (c *nonFinite) narrowByKernel(e *evaluator, column ecs.Column, rows *kernel.Bits) {
	passed := e.borrowBits()
	hits := e.borrowBits()
	passed.Fill(0)
	size := c.wordSize
	rowWords := int(column.Stride / size)
	totalWords := e.N * rowWords
	asWords := ecs.Column{Base: column.Base, Stride: size}
	test := kernel.Format{Class: kernel.Float, Size: size}.NonFinite()
	for start := 0; start < totalWords; start += kernel.BlockRows {
		n := min(kernel.BlockRows, totalWords-start)
		e.Kernels.Match(kernel.From(asWords, start), 0, size, n, test, hits)
		for hit := range hits.All() {
			row := (start + hit) / rowWords
			word := (start + hit) % rowWords
			isFloat := (c.wordMask >> word) & 1
			passed[row/64] |= isFloat << (row % 64)
		}
	}
	rows.And(passed)
	e.returnBits(2)
}
