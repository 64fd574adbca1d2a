package search

// This file reads raw memory. It relies on a column holding the scan's n rows, and on each
// pointer leading to a value of the type that its floats were listed from.

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// nonFinite passes the entities with a NaN or an infinity anywhere inside a field, to a depth of
// field.MaxDepth pointers, slices, maps and interfaces.
type nonFinite struct {
	field schema.Field
	root  *floats

	// Where the floats lie in the component itself and are of one size, the column is tested as
	// one long array of that size. wordMask then says which words of a row count.
	wordMask uint64
	wordSize uintptr

	mutex  sync.Mutex
	byType map[reflect.Type]*floats
}

// floats says where a type has floats.
type floats struct {
	typ    reflect.Type
	direct []directFloat
	nested []nestedFloats
}

type directFloat struct{ offset, size uintptr }

// nestedFloats is a long array, or something that leads to other memory.
type nestedFloats struct {
	offset uintptr
	typ    reflect.Type
	elem   *floats // nil for an interface
}

// A visit is a look at some memory, whose result is kept: shared and cyclic data is read once.
type visit struct {
	first         unsafe.Pointer
	floats        *floats
	length, depth int
}

// newNonFinite returns nil for a field that can hold no float.
func newNonFinite(f schema.Field) *nonFinite {
	if !mayHoldFloats(f.Type, map[reflect.Type]bool{}) {
		return nil
	}
	c := &nonFinite{field: f, byType: map[reflect.Type]*floats{}}
	c.root = c.floatsOf(f.Type)
	offset, direct := f.Offset()
	if !direct || len(c.root.nested) > 0 || len(c.root.direct) == 0 {
		return c
	}
	const maxRowWords = 32 // past this, most of the column need not be read
	size, stride := c.root.direct[0].size, f.Fragment.Type.Size()
	var mask uint64
	for _, d := range c.root.direct {
		if d.size != size || (offset+d.offset)%size != 0 || stride%size != 0 || stride/size > maxRowWords {
			return c
		}
		mask |= 1 << ((offset + d.offset) / size)
	}
	c.wordMask, c.wordSize = mask, size
	return c
}

func mayHoldFloats(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || field.IsOpaque(t) {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128, reflect.Interface:
		return true
	case reflect.Pointer, reflect.Array, reflect.Slice, reflect.Map:
		return mayHoldFloats(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if isSearched(t, f) && mayHoldFloats(f.Type, seen) {
				return true
			}
		}
	}
	return false
}

func isSearched(owner reflect.Type, f reflect.StructField) bool {
	return f.Name != "_" && !field.IsGuarded(owner, f)
}

// hasGuardedFloats reports whether a lock is why a type has no floats to search.
func hasGuardedFloats(t reflect.Type) bool {
	reached := map[reflect.Type]bool{}
	mayHoldFloats(t, reached)
	for owner := range reached {
		if owner.Kind() != reflect.Struct {
			continue
		}
		for f := range owner.Fields() {
			if field.IsGuarded(owner, f) && mayHoldFloats(f.Type, map[reflect.Type]bool{}) {
				return true
			}
		}
	}
	return false
}

func (c *nonFinite) floatsOf(t reflect.Type) *floats {
	f := c.byType[t]
	if f == nil {
		f = &floats{typ: t}
		c.byType[t] = f
		c.list(f, t, 0)
	}
	return f
}

func (c *nonFinite) list(f *floats, t reflect.Type, offset uintptr) {
	const shortArrayBytes = 128
	switch kind := t.Kind(); {
	case !mayHoldFloats(t, map[reflect.Type]bool{}) || t.Size() == 0:
	case field.IsFloat(kind):
		f.direct = append(f.direct, directFloat{offset, t.Size()})
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		half := t.Size() / 2
		f.direct = append(f.direct, directFloat{offset, half}, directFloat{offset + half, half})
	case kind == reflect.Struct:
		for member := range t.Fields() {
			if isSearched(t, member) {
				c.list(f, member.Type, offset+member.Offset)
			}
		}
	case kind == reflect.Array && t.Size() <= shortArrayBytes:
		for i := range uintptr(t.Len()) {
			c.list(f, t.Elem(), offset+i*t.Elem().Size())
		}
	case kind == reflect.Interface:
		f.nested = append(f.nested, nestedFloats{offset, t, nil})
	default:
		f.nested = append(f.nested, nestedFloats{offset, t, c.floatsOf(t.Elem())})
	}
}

func (c *nonFinite) narrow(s *scan, rows *view.Bits) {
	column := s.column(c.field.Fragment)
	clear(s.visited) // the world may have changed since
	switch {
	case !column.Present():
		rows.Fill(0)
	case column.Stride == 0: // a resource
		always(c.within(s, c.root, c.field.At(column.Base), 0)).narrow(s, rows)
	case c.wordMask != 0 && s.dense(rows):
		c.narrowByKernel(s, column, rows)
	default:
		for row := range rows.All() {
			if !c.within(s, c.root, c.field.At(column.At(row)), 0) {
				rows.Remove(row)
			}
		}
	}
}

func (c *nonFinite) narrowByKernel(s *scan, column ecs.Column, rows *view.Bits) {
	passed, hits := s.borrowBits(), s.borrowBits()
	passed.Fill(0)
	size, rowWords := c.wordSize, int(column.Stride/c.wordSize)
	for start, words := 0, s.n*rowWords; start < words; start += view.BlockRows {
		first := unsafe.Add(column.Base, uintptr(start)*size)
		s.world.Kernels.Match(first, size, size, min(view.BlockRows, words-start), nonFiniteRange(size), hits)
		for hit := range hits.All() {
			row, word := (start+hit)/rowWords, (start+hit)%rowWords
			passed[row/64] |= c.wordMask >> word & 1 << (row % 64)
		}
	}
	rows.And(passed)
	s.returnBits(2)
}

func (c *nonFinite) within(s *scan, f *floats, value unsafe.Pointer, depth int) bool {
	if value == nil {
		return false
	}
	for _, d := range f.direct {
		if r := nonFiniteRange(d.size); kernel.Load(unsafe.Add(value, d.offset), d.size)&r.Mask == r.Mask {
			return true
		}
	}
	for i := range f.nested {
		if n := &f.nested[i]; c.withinNested(s, n, unsafe.Add(value, n.offset), depth) {
			return true
		}
	}
	return false
}

func (c *nonFinite) withinNested(s *scan, n *nestedFloats, value unsafe.Pointer, depth int) bool {
	switch kind := n.typ.Kind(); {
	case kind == reflect.Array:
		return c.withinList(s, visit{value, n.elem, n.typ.Len(), depth})
	case depth >= field.MaxDepth:
		return false
	case kind == reflect.Pointer:
		target := *(*unsafe.Pointer)(value)
		return target != nil && c.withinList(s, visit{target, n.elem, 1, depth + 1})
	case kind == reflect.Slice:
		first, length := field.SliceAt(value)
		return c.withinList(s, visit{first, n.elem, length, depth + 1})
	case kind == reflect.Map:
		const isMap = -1 // as a length, so that no list has the same visit
		return s.remember(visit{*(*unsafe.Pointer)(value), n.elem, isMap, depth}, func() bool {
			for iter := field.ValueAt(n.typ, value).MapRange(); iter.Next(); {
				if c.within(s, n.elem, field.Boxed(iter.Value()), depth+1) {
					return true
				}
			}
			return false
		})
	}
	held := field.ValueAt(n.typ, value).Elem()
	if !held.IsValid() {
		return false
	}
	c.mutex.Lock()
	f := c.floatsOf(held.Type())
	c.mutex.Unlock()
	return c.within(s, f, field.Boxed(held), depth+1)
}

func (c *nonFinite) withinList(s *scan, v visit) bool {
	look := func() bool {
		size := v.floats.typ.Size()
		for i := range uintptr(v.length) {
			if c.within(s, v.floats, unsafe.Add(v.first, i*size), v.depth) {
				return true
			}
		}
		return false
	}
	const fewFloats = 64 // are read sooner than looked up
	if len(v.floats.nested) == 0 && v.length <= fewFloats {
		return look()
	}
	return s.remember(v, look)
}

func (s *scan) remember(v visit, look func() bool) bool {
	found, known := s.visited[v]
	if !known {
		found = look()
		if s.visited == nil {
			s.visited = map[visit]bool{}
		}
		s.visited[v] = found
	}
	return found
}
