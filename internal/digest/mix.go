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
func (t *term) addTo(sums []uint64, column ecs.Column, portable bool) {
	// A word runs on from a short value into the next rows, which the last rows do not have.
	whole := max(0, len(sums)-int((wordBytes-1)/column.Stride))
	if portable || whole == 0 {
		addTerm(sums[:whole], t, column.Base, column.Stride)
	} else {
		addTermPrefetching(sums[:whole], t, column.Base, column.Stride)
	}
	for i := whole; i < len(sums); i++ {
		sums[i] += t.of(column.At(i), column.Stride)
	}
}

func addTerm(sums []uint64, t *term, rows unsafe.Pointer, stride uintptr) {
	a, maskA, keyA := unsafe.Add(rows, t.a.offset), t.a.mask, t.a.key
	b, maskB, keyB := unsafe.Add(rows, t.b.offset), t.b.mask, t.b.key
	at := uintptr(0)
	for i := range sums {
		sums[i] += mix(load(unsafe.Add(a, at))&maskA^keyA, load(unsafe.Add(b, at))&maskB^keyB)
		at += stride
	}
}
