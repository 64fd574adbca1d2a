package kernel

import (
	"encoding/binary"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// WordBytes is the size of a [Word].
const WordBytes = 8

// Word selects 8 bytes of a value, or the whole of a smaller value. Mask clears the bits that must not
// affect the hash, and Key is XORed into the result.
type Word struct {
	Offset    uintptr
	Mask, Key uint64
}

// Term is two words, which one multiplication mixes. The hash of a value is a sum of terms.
type Term struct{ A, B Word }

// Mix returns the XOR of the two halves of the 128-bit product. If either argument is 0 the other is
// lost, so callers XOR a key into both.
func Mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Golden is 2^64 divided by the golden ratio: an odd number with no pattern in its bits.
const Golden = 0x9e3779b97f4a7c15

// Scramble64 is a bijection in which every bit of the result depends on every bit of x.
func Scramble64(x uint64) uint64 {
	x = (x ^ x>>32 + Golden) * Golden
	x = (x ^ x>>29) * Golden
	return x ^ x>>32
}

// LoadWord reads the first 8 bytes, or as many as there are, as a little-endian number.
func LoadWord(data []byte) (x uint64) {
	if len(data) >= WordBytes {
		return binary.LittleEndian.Uint64(data)
	}
	for i, b := range data {
		x |= uint64(b) << (8 * i)
	}
	return x
}

// Of returns the term for the bytes of one value.
func (t *Term) Of(value []byte) uint64 {
	a := LoadWord(value[t.A.Offset:])&t.A.Mask ^ t.A.Key
	b := LoadWord(value[t.B.Offset:])&t.B.Mask ^ t.B.Key
	return Mix(a, b)
}

// AddTerm adds the term of each of a column's first rows to its sum. The rows must be adjacent, and n says how many
// the column has.
func (s Set) AddTerm(sums []uint64, t *Term, rows ecs.Column, n int) {
	// Loading 8 bytes from a shorter value reads into the following rows. Near the end of the column
	// that would read out of bounds, so the last rows are handled one at a time.
	whole := len(sums)
	if n < len(sums)+WordBytes {
		whole = min(whole, max(0, n-int((WordBytes-1)/rows.Stride)))
	}
	done := 0
	if s.avx2 && whole >= 4 {
		done = whole &^ 3
		addTermPrefetching(sums[:done], t, rows)
	}
	if done < whole {
		addTermGo(sums[done:whole], t, From(rows, done))
	}
	for i := whole; i < len(sums); i++ {
		sums[i] += t.Of(Bytes(rows, i, rows.Stride))
	}
}

func addTermGo(sums []uint64, t *Term, rows ecs.Column) {
	a := Field(rows, t.A.Offset)
	b := Field(rows, t.B.Offset)
	maskA, keyA := t.A.Mask, t.A.Key
	maskB, keyB := t.B.Mask, t.B.Key
	for i := range sums {
		x := binary.LittleEndian.Uint64(At[[WordBytes]byte](a, i)[:])
		y := binary.LittleEndian.Uint64(At[[WordBytes]byte](b, i)[:])
		sums[i] += Mix(x&maskA^keyA, y&maskB^keyB)
	}
}
