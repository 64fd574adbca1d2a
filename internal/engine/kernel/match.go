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

// Complement returns the test that passes exactly the values that fail r, including NaNs. At least one
// value must fail r.
func (r Range) Complement() Range {
	r.Lo += r.Span + 1
	r.Span = ^r.Span - 1
	return r
}

// Match sets out to the rows that pass r. It tests the number at offset in each row, which has 1, 2, 4
// or 8 bytes.
func (s Set) Match(rows ecs.Column, offset, size uintptr, n int, r Range, out *Bits) {
	done := 0 // words of out
	if s.hasAssembly() && n >= 64 && rows.Stride < maxGatherStride {
		if matched := matchWords(rows, offset, size, n/64, r, out, s.ahead); matched {
			done = n / 64
		}
	}
	if done > 0 && n%64 != 0 {
		// Match the last 64 rows, and shift out those that overlap the last whole word. The assembly
		// always writes to word 0, so save and restore that word.
		first := out[0]
		matchWords(From(rows, n-64), offset, size, 1, r, out, s.ahead)
		out[done] = out[0] >> (64 - n%64)
		out[0] = first
		done++
		n = done * 64
	}
	rest := out[done:]
	clear(rest)
	n -= done * 64
	if n == 0 {
		return
	}
	values := Field(From(rows, done*64), offset)
	switch size {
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

// matchWords runs the assembly routine that suits the field, and reports false if there is none. It
// assumes little-endian memory, which both AVX2 and Go's arm64 imply.
func matchWords(rows ecs.Column, offset, size uintptr, words int, r Range, out *Bits, ahead uintptr) bool {
	switch {
	case size == 4, size == 8 && (r.Flip|r.Mask|r.Lo|r.Span|(r.Lo+r.Span))>>32 == 0: // only the low 32 bits matter
		match32(Field(rows, offset), words, &r, out, ahead)
	case size == 8:
		match64(Field(rows, offset), words, &r, out)
	case r.Flip == 0 && rows.Stride == 1:
		matchBytes(rows, words, &r, out)
	case r.Flip == 0 && rows.Stride >= 4:
		// Test four bytes of the row that include the field, with its neighbours masked out.
		start := min(offset, rows.Stride-4)
		shift := 8 * (offset - start)
		all := Format{Size: size}.AllBits()
		lo := (r.Lo & all) << shift
		hi := ((r.Lo + r.Span) & all) << shift
		r = Range{Mask: (r.Mask & all) << shift, Lo: lo, Span: hi - lo}
		match32(Field(rows, start), words, &r, out, ahead)
	default:
		return false
	}
	return true
}

func matchGo[T constraints.Unsigned](values ecs.Column, size uintptr, n int, r Range, out []uint64) {
	flip, mask := T(r.Flip), T(r.Mask)
	lo, span := T(r.Lo), T(r.Span)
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
			x ^= -T(OneIf(x > half)) & flip // flips x if its top bit is set, without a branch
			word = word<<1 | OneIf(x&mask-lo <= span)
		}
		out[start/64] = word
	}
}

// matchWord tests 64 integers. A failed comparison produces a borrow, and a single add-with-carry
// shifts that borrow into the result.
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

// noneBetween reports whether all 64 values are out of range, which is the usual case when selecting
// by UID. Checking that takes a third as many instructions as building the word of results.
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

// OneIf returns 1 for true and 0 for false. It compiles to a flag-setting instruction, not a branch.
func OneIf(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
