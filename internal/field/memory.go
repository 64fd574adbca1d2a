package field

// This file reads raw memory. It relies on each pointer leading to a live value of the type that
// the offsets were taken from, and on every slice type having the header of a []byte.

import (
	"reflect"
	"unsafe"

	"github.com/massdebug/massdebug/internal/kernel"
)

// At follows the path from base. It returns nil past a nil pointer or the end of a slice.
func (p *Path) At(base unsafe.Pointer) unsafe.Pointer {
	for _, h := range p.hops {
		if base == nil {
			return nil
		}
		base = unsafe.Add(base, h.offset)
		if h.index < 0 {
			base = *(*unsafe.Pointer)(base)
			continue
		}
		var length int
		if base, length = SliceAt(base); h.index >= length {
			return nil
		}
	}
	if base == nil {
		return nil
	}
	return unsafe.Add(base, p.offset)
}

// SliceAt returns the first element and the length of the slice at p, whatever its type.
func SliceAt(p unsafe.Pointer) (first unsafe.Pointer, length int) {
	header := *(*[]byte)(p)
	return unsafe.Pointer(unsafe.SliceData(header)), len(header)
}

// LoadBits reads a bool or an integer, extending its sign if it has one.
func LoadBits(p unsafe.Pointer, size uintptr, signed bool) uint64 {
	bits := kernel.Load(p, size)
	if signed {
		spare := 64 - 8*size
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// LoadFloat reads a float of 4 or 8 bytes.
func LoadFloat(p unsafe.Pointer, size uintptr) float64 {
	if size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

// ValueAt returns the value at p. Reflection may read it even if its field is unexported.
func ValueAt(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// Boxed copies a value that has no address, such as a map's entry, to one that has.
func Boxed(v reflect.Value) unsafe.Pointer {
	box := reflect.New(v.Type())
	box.Elem().Set(v)
	return box.UnsafePointer()
}
