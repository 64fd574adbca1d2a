package kernel

import (
	"encoding/binary"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
)

// WordBytes is the size of a [Word].
const WordBytes = 8

// Word is 8 bytes of a value, or the whole of a smaller one. Mask leaves out what must not count.
type Word struct {
	Offset    uintptr
	Mask, Key uint64
}

// Term is two words, which one multiplication mixes. The hash of a value is a sum of terms.
type Term struct{ A, B Word }

// Mix folds the 128-bit product. It loses one side only if the other is 0, so both come keyed.
func Mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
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
	return Mix(LoadWord(value[t.A.Offset:])&t.A.Mask^t.A.Key, LoadWord(value[t.B.Offset:])&t.B.Mask^t.B.Key)
}

// AddTerm adds the term of each row of a column to its sum. The rows must be adjacent.
func (s Set) AddTerm(sums []uint64, t *Term, rows ecs.Column) {
	// A word runs on from a short value into the next rows, which the last rows do not have.
	whole := max(0, len(sums)-int((WordBytes-1)/rows.Stride))
	if s.avx2 && whole > 0 {
		addTermPrefetching(sums[:whole], t, rows)
	} else {
		addTermGo(sums[:whole], t, rows)
	}
	for i := whole; i < len(sums); i++ {
		sums[i] += t.Of(Bytes(rows, i, rows.Stride))
	}
}

func addTermGo(sums []uint64, t *Term, rows ecs.Column) {
	a, maskA, keyA := Field(rows, t.A.Offset), t.A.Mask, t.A.Key
	b, maskB, keyB := Field(rows, t.B.Offset), t.B.Mask, t.B.Key
	for i := range sums {
		x, y := At[[WordBytes]byte](a, i), At[[WordBytes]byte](b, i)
		sums[i] += Mix(binary.LittleEndian.Uint64(x[:])&maskA^keyA, binary.LittleEndian.Uint64(y[:])&maskB^keyB)
	}
}
