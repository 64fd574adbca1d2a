package view

// The pointer arithmetic here relies on what ordinal.go does.

import (
	"math/bits"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
)

// Condition is a test of one entity: that it has a fragment and, if Value is set, that the value's
// bits under Mask equal Want. A nil Condition always holds.
type Condition struct {
	Fragment   *schema.Fragment
	Value      *Ordinal
	Mask, Want uint64 // within the value's width
	Negate     bool
}

// Holds tests an entity's fragment, which is nil if it has none.
func (c *Condition) Holds(fragment unsafe.Pointer) bool {
	if c.Value == nil {
		return (fragment != nil) != c.Negate
	}
	value := c.Value.at(fragment)
	return (value != nil && kernel.Load(value, c.Value.Number.Size)&c.Mask == c.Want) != c.Negate
}

// Test is a condition on the rows of one table.
type Test struct {
	condition *Condition
	world     *World
	Column    ecs.Column
}

// Test applies a condition to a table.
func (w *World) Test(c *Condition, table int) Test {
	if c == nil {
		return Test{}
	}
	return Test{c, w, w.Column(table, c.Fragment)}
}

// Holds tests one row.
func (t *Test) Holds(row int) bool { return t.condition == nil || t.condition.Holds(t.Column.At(row)) }

// Match sets out to the rows, among the n from start on, that pass.
func (t *Test) Match(start, n int, out *Bits) {
	c := t.condition
	switch {
	case c == nil || c.Value == nil || !t.Column.Present():
		if !t.Holds(start) {
			n = 0
		}
		out.Fill(n)
	case c.Value.direct:
		value, size := c.Value.at(t.Column.At(start)), c.Value.Number.Size
		r := kernel.Range{Mask: c.Mask, Lo: c.Want}
		if size == 8 && c.Mask>>32 == 0 {
			value, size = half(value, 0), 4 // twice the rows to a vector
		}
		t.world.Kernels.Match(value, t.Column.Stride, size, n, r, out)
		if c.Negate {
			out.Invert(n)
		}
	default:
		out.Fill(n)
		for i := range n {
			if !t.Holds(start + i) {
				out.Remove(i)
			}
		}
	}
}

// Narrow removes from bits the rows, among the n from start on, that fail.
func (t *Test) Narrow(start, n int, bits *Bits) {
	switch {
	case t.condition == nil:
	case !t.world.sparse(t.Column, start, n, bits):
		var pass Bits
		t.Match(start, n, &pass)
		bits.And(&pass)
	default:
		for i := range bits.All() {
			if !t.Holds(start + i) {
				bits.Remove(i)
			}
		}
	}
}

// FlagWord is up to 32 bits of a field, whose flags one kernel call can count together.
type FlagWord struct {
	fragment     *schema.Fragment
	offset, size uintptr
	half         int
}

// Flag returns the word and bit that a condition tests, if all it asks is that one bit is set.
func (c *Condition) Flag() (word FlagWord, bit int, ok bool) {
	if c == nil || c.Value == nil || !c.Value.direct || c.Negate || c.Want != c.Mask || bits.OnesCount64(c.Mask) != 1 {
		return word, 0, false
	}
	bit = bits.TrailingZeros64(c.Mask)
	return FlagWord{c.Fragment, c.Value.offset, c.Value.Number.Size, bit / 32}, bit % 32, true
}

// CountFlags adds to counts[b] the number of the given rows that have bit b of the word set.
func (w *World) CountFlags(word FlagWord, table, start, n int, rows *Bits, counts *[32]int) {
	column := w.Column(table, word.fragment)
	if !column.Present() {
		return
	}
	value, size := unsafe.Add(column.At(start), word.offset), word.size
	if size == 8 {
		value, size = half(value, word.half), 4
	}
	w.Kernels.CountBits(value, column.Stride, size, n, rows, counts)
}

// half returns the address of the low (0) or high (1) half of a 64-bit integer.
func half(value unsafe.Pointer, which int) unsafe.Pointer {
	one := uint16(1)
	bigEndian := int(1 - *(*uint8)(unsafe.Pointer(&one)))
	return unsafe.Add(value, 4*(which^bigEndian))
}
