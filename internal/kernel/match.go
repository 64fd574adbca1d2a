package kernel

import (
	"unsafe"

	"golang.org/x/exp/constraints"
)

// Range is a test on the bits x of a number, computed at the number's own width:
//
//	if x's top bit is set { x ^= Flip }
//	(x & Mask) - Lo <= Span        unsigned, wrapping
//
// That one form covers intervals of signed and unsigned integers, their complements, equality and
// flag tests. With Flip set to every bit but the top, floats order as signed integers do, with -0
// just below +0 and NaNs beyond the infinities.
type Range struct{ Flip, Mask, Lo, Span uint64 }

// Between returns the range of the integers from lo to hi, signed or not.
func Between(lo, hi uint64) Range { return Range{Mask: ^uint64(0), Lo: lo, Span: hi - lo} }

// Match sets out to the rows, among n values of size 1, 2, 4 or 8, that pass the test.
func (s Set) Match(values unsafe.Pointer, stride, size uintptr, n int, r Range, out *Bits) {
	done := 0
	if s.avx2 && size >= 4 && n >= 64 && stride < maxGatherStride {
		done = n / 64
		if size == 4 {
			match32AVX2(values, stride, done, &r, out)
		} else {
			match64AVX2(values, stride, done, &r, out)
		}
	}
	rest := out[done:]
	clear(rest)
	if n -= done * 64; n == 0 {
		return
	}
	values = unsafe.Add(values, uintptr(done)*64*stride)
	switch size {
	case 1:
		matchGo[uint8](values, stride, n, r, rest)
	case 2:
		matchGo[uint16](values, stride, n, r, rest)
	case 4:
		matchGo[uint32](values, stride, n, r, rest)
	default:
		matchGo[uint64](values, stride, n, r, rest)
	}
}

func matchGo[T constraints.Unsigned](values unsafe.Pointer, stride uintptr, n int, r Range, out []uint64) {
	flip, mask, lo, span := T(r.Flip), T(r.Mask), T(r.Lo), T(r.Span)
	topBit := unsafe.Sizeof(flip)*8 - 1
	plain := flip == 0 && mask == ^T(0) && stride == unsafe.Sizeof(flip)
	for start := 0; start < n; start += 64 {
		first := unsafe.Add(values, uintptr(start)*stride)
		rows := min(64, n-start)
		if plain && rows == 64 && noneBetween((*[64]T)(first), lo, span) {
			continue
		}
		var word uint64
		for i := rows - 1; i >= 0; i-- {
			x := *(*T)(unsafe.Add(first, uintptr(i)*stride))
			x ^= -(x >> topBit) & flip
			word = word<<1 | OneIf(x&mask-lo <= span)
		}
		out[start/64] = word
	}
}

// noneBetween is the usual case when selecting by UID, and takes a third of the instructions of
// building the word.
func noneBetween[T constraints.Unsigned](x *[64]T, lo, span T) bool {
	for i := 0; i < 64; i += 8 {
		x := x[i : i+8 : i+8]
		if x[0]-lo <= span || x[1]-lo <= span || x[2]-lo <= span || x[3]-lo <= span ||
			x[4]-lo <= span || x[5]-lo <= span || x[6]-lo <= span || x[7]-lo <= span {
			return false
		}
	}
	return true
}

// OneIf compiles to a flag-setting instruction, not a branch.
func OneIf(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Load returns the bits of a number of size 1, 2, 4 or 8, zero-extended.
func Load(value unsafe.Pointer, size uintptr) uint64 {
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
