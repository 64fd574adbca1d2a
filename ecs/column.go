package ecs

import "unsafe"

// Column is one value for each row of a table: a component, or a field of one. With a stride of
// 0, every row has the same value.
type Column struct {
	Base   unsafe.Pointer
	Stride uintptr
}

// Present reports whether the table has the column at all.
func (c Column) Present() bool { return c.Base != nil }

// At returns the address of a row's value, or nil if the column is not present. It relies on the
// row being within the table.
func (c Column) At(row int) unsafe.Pointer {
	if c.Base == nil {
		return nil // the compiler takes any result of unsafe.Add for non-nil, and drops callers' checks
	}
	return unsafe.Add(c.Base, uintptr(row)*c.Stride)
}

// Chunk is the rows of a table from Start up to, but not including, End.
type Chunk struct{ Table, Start, End int }

// Len returns the number of rows.
func (c Chunk) Len() int { return c.End - c.Start }

// AppendChunks cuts a table of the given length into chunks of at most size rows.
func AppendChunks(dst []Chunk, table, length, size int) []Chunk {
	size = max(size, 1)
	for start := 0; start < length; start += size {
		dst = append(dst, Chunk{table, start, start + min(size, length-start)})
	}
	return dst
}
