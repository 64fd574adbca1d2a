package digest

// This file reads raw memory. It relies on each pointer leading to as many bytes as it is told.

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
)

// golden is 2^64 divided by the golden ratio: an odd number with no pattern in its bits.
const golden = 0x9e3779b97f4a7c15

// mix folds the 128-bit product. It loses one side only if the other is 0, so both come keyed.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// scramble maps each number to a different one, every bit of which depends on every bit.
func scramble(x uint64) uint64 {
	x = (x ^ x>>32 + golden) * golden
	x = (x ^ x>>29) * golden
	return x ^ x>>32
}

func hashText(text string) uint64 {
	return hashBytes(unsafe.Pointer(unsafe.StringData(text)), uintptr(len(text)))
}

func hashBytes(p unsafe.Pointer, n uintptr) uint64 {
	h, at := scramble(uint64(n)), uintptr(0)
	for ; at+2*wordBytes <= n; at += 2 * wordBytes {
		h = h*golden + mix(load(unsafe.Add(p, at))^golden, load(unsafe.Add(p, at+wordBytes))^h)
	}
	for ; at < n; at += wordBytes {
		h = scramble(h ^ loadUpTo(unsafe.Add(p, at), n-at))
	}
	return h
}

// load reads a word at any alignment.
func load(p unsafe.Pointer) uint64 { return binary.LittleEndian.Uint64((*[wordBytes]byte)(p)[:]) }

func loadUpTo(p unsafe.Pointer, n uintptr) (x uint64) {
	if n >= wordBytes {
		return load(p)
	}
	for i := range n {
		x |= uint64(*(*byte)(unsafe.Add(p, i))) << (8 * i)
	}
	return x
}

// of returns the term for a value of the given size.
func (t *term) of(value unsafe.Pointer, size uintptr) uint64 {
	return mix(loadUpTo(unsafe.Add(value, t.a.offset), size)&t.a.mask^t.a.key,
		loadUpTo(unsafe.Add(value, t.b.offset), size)&t.b.mask^t.b.key)
}

// addTo adds the term of each row of a column to its sum.
func (t *term) addTo(sums []uint64, column ecs.Column) {
	maskA, keyA, maskB, keyB := t.a.mask, t.a.key, t.b.mask, t.b.key
	a, b, stride := unsafe.Add(column.Base, t.a.offset), unsafe.Add(column.Base, t.b.offset), column.Stride
	at := uintptr(0)
	switch {
	case stride >= wordBytes && maskB != 0:
		for i := range sums {
			sums[i] += mix(load(unsafe.Add(a, at))&maskA^keyA, load(unsafe.Add(b, at))&maskB^keyB)
			at += stride
		}
	case stride >= wordBytes:
		for i := range sums {
			sums[i] += mix(load(unsafe.Add(a, at))&maskA^keyA, keyB)
			at += stride
		}
	case stride == 4:
		for i, x := range unsafe.Slice((*[4]byte)(a), len(sums)) {
			sums[i] += mix(uint64(binary.LittleEndian.Uint32(x[:]))&maskA^keyA, keyB)
		}
	case stride == 1:
		for i, x := range unsafe.Slice((*byte)(a), len(sums)) {
			sums[i] += mix(uint64(x)^keyA, keyB)
		}
	default:
		for i := range sums {
			sums[i] += t.of(column.At(i), stride)
		}
	}
}
