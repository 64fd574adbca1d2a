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

	// If the floats all lie in the component itself and have the same size, a kernel tests the column as
	// one long array of words of that size. wordMask has a bit for each word of a row that is one of the
	// floats. It is 0 if the kernel cannot be used.
	wordMask uint64
	wordSize uintptr
}

// newNonFinite returns the test for a field, whose type must be able to hold a float.
func newNonFinite(f snapshot.Field) *nonFinite {
	const maxRowWords = 32 // in a wider component, the kernel would mostly read other data
	c := &nonFinite{field: f}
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

// floatsLeftOut returns the reason why some of a type's floats are not searched, or "" if all are.
func floatsLeftOut(t *types.Type, seen map[*types.Type]bool) string {
	switch {
	case t == nil || seen[t]:
		return ""
	case t.Actual != nil && t.Actual.HasFloats():
		return t.Reason
	}
	seen[t] = true
	reason := ""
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

// holdsNonFinite reports whether a value contains a NaN or an infinity. The value is depth references
// away from the field.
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
			found = contentsNonFinite(memo, part, depth)
		case depth >= types.MaxDepth || part.IsNil():
			memo.Read(p.Type.Size)
		default:
			walk := func() uint64 { return kernel.OneIf(contentsNonFinite(memo, part, depth+1)) }
			found = memo.Follow(part, depth, walk) != 0
		}
		if found {
			return true
		}
	}
	return false
}

func contentsNonFinite(memo *types.Memo, v types.Value, depth int) bool {
	return anyInside(memo, v, func(inner types.Value) bool { return holdsNonFinite(memo, inner, depth) })
}

// anyInside reports whether a test passes for any element of a list, any value of a map, or the target
// of a pointer or an interface.
func anyInside(memo *types.Memo, v types.Value, test func(types.Value) bool) bool {
	switch v.Type.Kind {
	case reflect.Pointer, reflect.Interface:
		return test(v.Elem())
	case reflect.Map:
		for _, value := range v.Entries() {
			memo.Read(types.EntryCost)
			if test(value) {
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
