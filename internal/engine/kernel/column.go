package kernel

// This file holds the kernels' only pointer arithmetic. The caller must ensure that the row is within
// the column, and that T is the type stored there.

import (
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
)

// At returns a pointer to a row. The column must be present.
func At[T any](c ecs.Column, row int) *T { return (*T)(unsafe.Add(c.Base, uintptr(row)*c.Stride)) }

// From returns the part of a column that starts at a row. An absent column stays absent.
func From(c ecs.Column, row int) ecs.Column { return ecs.Column{Base: c.At(row), Stride: c.Stride} }

// Field returns the column of the field at an offset in each row. The column must be present.
func Field(c ecs.Column, offset uintptr) ecs.Column {
	return ecs.Column{Base: unsafe.Add(c.Base, offset), Stride: c.Stride}
}

// Target returns the memory that a row leads to. The row must be a live pointer, string, slice or map.
func Target(c ecs.Column, row int) ecs.Column { return ecs.Column{Base: *At[unsafe.Pointer](c, row)} }

// ColumnOf returns the elements of a slice as a column.
func ColumnOf[T any](s []T) ecs.Column {
	return ecs.Column{Base: unsafe.Pointer(unsafe.SliceData(s)), Stride: unsafe.Sizeof(s[0])}
}

// SliceOf is the reverse of ColumnOf.
func SliceOf[T any](c ecs.Column, n int) []T { return unsafe.Slice(At[T](c, 0), n) }

// Bytes returns the first size bytes of a row.
func Bytes(c ecs.Column, row int, size uintptr) []byte { return unsafe.Slice(At[byte](c, row), size) }

// Gather copies the first size bytes of each of n rows to another column.
func Gather(dst, src ecs.Column, size uintptr, n int) {
	switch {
	case dst.Stride == size && src.Stride == size:
		copy(Bytes(dst, 0, size*uintptr(n)), Bytes(src, 0, size*uintptr(n)))
	case size == 4:
		gather[[4]byte](dst, src, n)
	case size == 8:
		gather[[8]byte](dst, src, n)
	case size == 12:
		gather[[12]byte](dst, src, n)
	default:
		for row := range n {
			copy(Bytes(dst, row, size), Bytes(src, row, size))
		}
	}
}

func gather[T any](dst, src ecs.Column, n int) {
	for row := range n {
		*At[T](dst, row) = *At[T](src, row)
	}
}

// Load returns the bits of a number of size 1, 2, 4 or 8, zero-extended.
func Load(c ecs.Column, row int, size uintptr) uint64 {
	value := unsafe.Add(c.Base, uintptr(row)*c.Stride)
	switch size {
	case 4:
		return uint64(*(*uint32)(value))
	case 8:
		return *(*uint64)(value)
	case 1:
		return uint64(*(*uint8)(value))
	default:
		return uint64(*(*uint16)(value))
	}
}
