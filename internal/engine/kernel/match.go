package kernel

import (
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/massdebug/massdebug/ecs"
)

// Range is a test on the bits x of a number, computed at the number's own width:
//
//	if x's top bit is set { x ^= Flip }
//	(x & Mask) - Lo <= Span        unsigned, wrapping
//
// That one form covers intervals of signed and unsigned integers, their complements, equality and
// flag tests. With Flip set to every bit but the top, it covers intervals of floats.
type Range struct{ Flip, Mask, Lo, Span uint64 }

// Passes tests the bits of one number.
func (r *Range) Passes(x uint64, size uintptr) bool {
	all := Format{Size: size}.AllBits()
	if x > all>>1 {
		x ^= r.Flip
	}
	return (x&r.Mask-r.Lo)&all <= r.Span&all
}

// Complement returns the test for all other values, NaNs included. There must be some.
func (r Range) Complement() Range {
	r.Lo, r.Span = r.Lo+r.Span+1, ^r.Span-1
	return r
}

// Match sets out to the rows that pass a test of the number at an offset, of size 1, 2, 4 or 8.
func (s Set) Match(rows ecs.Column, offset, size uintptr, n int, r Range, out *Bits) {
	done := 0
	if s.avx2 && n >= 64 && rows.Stride < maxGatherStride && matchAVX2(rows, offset, size, n/64, r, out, s.ahead) {
		if done = n / 64; n%64 != 0 {
			// The last 64 rows overlap the last whole word.
			first := out[0]
			matchAVX2(From(rows, n-64), offset, size, 1, r, out, s.ahead)
			out[0], out[done] = first, out[0]>>(64-n%64)
			done, n = done+1, (done+1)*64
		}
	}
	rest := out[done:]
	clear(rest)
	if n -= done * 64; n == 0 {
		return
	}
	switch values := Field(From(rows, done*64), offset); size {
	case 1:
		matchGo[uint8](values, size, n, r, rest)
	case 2:
		matchGo[uint16](values, size, n, r, rest)
	case 4:
		matchGo[uint32](values, size, n, r, rest)
	default:
		matchGo[uint64](values, size, n, r, rest)
	}
}

// matchAVX2 runs the routine that suits a field, if one does. AVX2 implies little-endian.
func matchAVX2(rows ecs.Column, offset, size uintptr, words int, r Range, out *Bits, ahead uintptr) bool {
	switch {
	case size == 4, size == 8 && (r.Flip|r.Mask|r.Lo|r.Span|(r.Lo+r.Span))>>32 == 0: // the low half decides
		match32AVX2(Field(rows, offset), words, &r, out, ahead)
	case size == 8:
		match64AVX2(Field(rows, offset), words, &r, out)
	case r.Flip == 0 && rows.Stride == 1:
		matchBytesAVX2(rows, words, &r, out)
	case r.Flip == 0 && rows.Stride >= 4:
		// Test four bytes of the row that include the field, with its neighbours masked out.
		start := min(offset, rows.Stride-4)
		all, shift := Format{Size: size}.AllBits(), 8*(offset-start)
		lo, hi := r.Lo&all<<shift, (r.Lo+r.Span)&all<<shift
		r = Range{Mask: r.Mask & all << shift, Lo: lo, Span: hi - lo}
		match32AVX2(Field(rows, start), words, &r, out, ahead)
	default:
		return false
	}
	return true
}

func matchGo[T constraints.Unsigned](values ecs.Column, size uintptr, n int, r Range, out []uint64) {
	flip, mask, lo, span := T(r.Flip), T(r.Mask), T(r.Lo), T(r.Span)
	half := ^T(0) >> 1
	packed := flip == 0 && mask == ^T(0) && values.Stride == size
	for start := 0; start < n; start += 64 {
		rows := min(64, n-start)
		if packed && rows == 64 && noneBetween(At[[64]T](values, start), lo, span) {
			continue
		}
		if flip == 0 && rows == 64 {
			out[start/64] = matchWord(From(values, start), mask, lo, span)
			continue
		}
		var word uint64
		for i := start + rows - 1; i >= start; i-- {
			x := *At[T](values, i)
			x ^= -T(OneIf(x > half)) & flip
			word = word<<1 | OneIf(x&mask-lo <= span)
		}
		out[start/64] = word
	}
}

// matchWord tests 64 integers. Each comparison leaves a borrow, which one addition shifts in.
func matchWord[T constraints.Unsigned](values ecs.Column, mask, lo, span T) uint64 {
	var fails uint64
	shiftIn := func(row int) {
		_, borrow := bits.Sub64(uint64(span), uint64(*At[T](values, row)&mask-lo), 0)
		fails, _ = bits.Add64(fails, fails, borrow)
	}
	for row := 0; row < 64; row += 4 { // forwards, or the CPU does not prefetch
		shiftIn(row)
		shiftIn(row + 1)
		shiftIn(row + 2)
		shiftIn(row + 3)
	}
	return ^bits.Reverse64(fails)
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
