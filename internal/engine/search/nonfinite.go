package search

import (
	"cmp"
	"math/cmplx"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// nonFinite passes the entities with a NaN or an infinity anywhere inside a field, to a depth of
// types.MaxDepth pointers, slices, maps and interfaces.
type nonFinite struct {
	field snapshot.Field

	// Where the floats lie in the component itself and are of one size, the column is tested as
	// one long array of that size. wordMask then says which words of a row count.
	wordMask uint64
	wordSize uintptr
}

// newNonFinite needs a field that can hold a float.
func newNonFinite(f snapshot.Field) *nonFinite {
	const maxRowWords = 32 // past this, most of the column need not be read
	c := &nonFinite{field: f}
	size, stride := f.Type.FloatParts[0].Type.Size, f.Component.Type.Size
	var mask uint64
	for _, p := range f.Type.FloatParts {
		offset := f.Offset() + p.Offset
		if !f.Direct() || !p.Type.IsFloat() || p.Type.Size != size || offset%size != 0 || stride%size != 0 || stride/size > maxRowWords {
			return c
		}
		mask |= 1 << (offset / size)
	}
	c.wordMask, c.wordSize = mask, size
	return c
}

// floatsLeftOut returns why a type's floats are not searched, or "" if it has none.
func floatsLeftOut(t *types.Type, seen map[*types.Type]bool) (reason string) {
	switch {
	case t == nil || seen[t]:
		return ""
	case t.Actual != nil && t.Actual.HasFloats():
		return t.Reason
	}
	seen[t] = true
	for _, m := range t.Members {
		reason = cmp.Or(reason, floatsLeftOut(m.Type, seen))
	}
	return cmp.Or(reason, floatsLeftOut(t.Elem, seen))
}

func (c *nonFinite) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.field.Component)
	if c.wordMask != 0 && column.Stride == c.field.Component.Type.Size && !e.PrefetchIfSparse(column, rows) {
		c.narrowByKernel(e, column, rows)
		return
	}
	narrowByRow(column, rows, func(row int) bool { return holdsNonFinite(&e.Memo, c.field.At(column, row), 0) })
}

func (c *nonFinite) narrowByKernel(e *evaluator, column ecs.Column, rows *kernel.Bits) {
	passed, hits := e.borrowBits(), e.borrowBits()
	passed.Fill(0)
	size, rowWords := c.wordSize, int(column.Stride/c.wordSize)
	asWords, test := ecs.Column{Base: column.Base, Stride: size}, kernel.Format{Class: kernel.Float, Size: size}.NonFinite()
	for start, words := 0, e.N*rowWords; start < words; start += kernel.BlockRows {
		e.Kernels.Match(kernel.From(asWords, start), 0, size, min(kernel.BlockRows, words-start), test, hits)
		for hit := range hits.All() {
			row, word := (start+hit)/rowWords, (start+hit)%rowWords
			passed[row/64] |= c.wordMask >> word & 1 << (row % 64)
		}
	}
	rows.And(passed)
	e.returnBits(2)
}

// holdsNonFinite walks a value that is so many references away from its field.
func holdsNonFinite(memo *types.Memo, v types.Value, depth int) bool {
	if !v.Exists() {
		return false
	}
	for _, p := range v.Type.FloatParts {
		var found bool
		switch part := v.Part(p); {
		case p.Type.IsFloat():
			memo.Read(p.Type.Size)
			found = !isFinite(part.Float())
		case p.Type.IsComplex():
			memo.Read(p.Type.Size)
			found = cmplx.IsNaN(part.Complex()) || cmplx.IsInf(part.Complex())
		case p.Type.Kind == reflect.Array:
			found = leadsToNonFinite(memo, part, depth)
		case depth >= types.MaxDepth || part.IsNil():
			memo.Read(p.Type.Size)
		default:
			found = memo.Follow(part, depth, func() uint64 { return kernel.OneIf(leadsToNonFinite(memo, part, depth+1)) }) != 0
		}
		if found {
			return true
		}
	}
	return false
}

func leadsToNonFinite(memo *types.Memo, v types.Value, depth int) bool {
	return anyInside(memo, v, func(inner types.Value) bool { return holdsNonFinite(memo, inner, depth) })
}

// anyInside tests the elements of a list or a map, or what a pointer or an interface holds.
func anyInside(memo *types.Memo, v types.Value, test func(types.Value) bool) bool {
	switch v.Type.Kind {
	case reflect.Pointer, reflect.Interface:
		return test(v.Elem())
	case reflect.Map:
		for _, value := range v.Entries() {
			if memo.Read(types.EntryCost); test(value) {
				return true
			}
		}
		return false
	}
	for i := range v.Len() {
		if test(v.Index(i)) {
			return true
		}
	}
	return false
}
