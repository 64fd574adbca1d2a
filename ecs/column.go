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

// At returns the address of a row's value, or nil if the column is not present. It does not check
// that the row is within the table.
func (c Column) At(row int) unsafe.Pointer {
	if c.Base == nil {
		// This must be explicit. The compiler assumes that unsafe.Add never returns nil, and would
		// remove the callers' nil checks.
		return nil
	}
	return unsafe.Add(c.Base, uintptr(row)*c.Stride)
}

// Chunk is the rows of a table from Start up to, but not including, End.
type Chunk struct{ Table, Start, End int }

// Len returns the number of rows.
func (c Chunk) Len() int { return c.End - c.Start }

// AppendChunks splits a table of the given length into chunks of at most size rows, and appends them.
func AppendChunks(dst []Chunk, table, length, size int) []Chunk {
	size = max(size, 1)
	for start := 0; start < length; start += size {
		dst = append(dst, Chunk{Table: table, Start: start, End: start + min(size, length-start)})
	}
	return dst
}
