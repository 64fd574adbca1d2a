package kernel

import (
	"iter"
	"math/bits"
	"slices"
)

// BlockRows is the most rows that a kernel takes at once. A block of 8-byte values stays in L1
// for the next kernel.
const BlockRows = 4096

// Bits is a set of the rows of a block. Row i is bit i%64 of word i/64. Bits past the block's end are 0.
type Bits [BlockRows / 64]uint64

// Fill makes the set hold the first n rows.
func (b *Bits) Fill(n int) {
	fullWords := copy(b[:n/64], allRows)
	clear(b[fullWords:])
	if n%64 != 0 {
		b[n/64] = 1<<(n%64) - 1
	}
}

var allRows = slices.Repeat([]uint64{^uint64(0)}, len(Bits{}))

// Has reports whether a row is in the set.
func (b *Bits) Has(row int) bool { return b[uint(row)/64]>>(uint(row)%64)&1 != 0 }

// Add puts a row in.
func (b *Bits) Add(row int) { b[uint(row)/64] |= 1 << (uint(row) % 64) }

// Remove takes a row out.
func (b *Bits) Remove(row int) { b[uint(row)/64] &^= 1 << (uint(row) % 64) }

// Keep removes the rows that fail a test. It is small enough to be inlined, and the test with it.
func (b *Bits) Keep(passes func(row int) bool) { keepRows(b[:], passes) }

func keepRows(words []uint64, passes func(row int) bool) {
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			if !passes(i*64 + bits.TrailingZeros64(word)) {
				words[i] &^= word & -word
			}
		}
	}
}

// And keeps the rows that are also in other.
func (b *Bits) And(other *Bits) {
	for i := 0; i < len(b); i += 4 {
		b[i] &= other[i]
		b[i+1] &= other[i+1]
		b[i+2] &= other[i+2]
		b[i+3] &= other[i+3]
	}
}

// AndFirst is And for a set that has no row from n on. In a small table it touches far fewer words.
func (b *Bits) AndFirst(other *Bits, n int) {
	for i := range b[:(n+63)/64] {
		b[i] &= other[i]
	}
}

// Or adds the rows of other.
func (b *Bits) Or(other *Bits) {
	for i := range b {
		b[i] |= other[i]
	}
}

// AndNot removes the rows of other.
func (b *Bits) AndNot(other *Bits) {
	for i := range b {
		b[i] &^= other[i]
	}
}

// Empty reports whether the set has no rows.
func (b *Bits) Empty() bool { return *b == Bits{} }

// Count returns the number of rows in the set.
func (b *Bits) Count() int { return countRows(b[:]) }

// MoreThan reports whether the set has more than n rows. It stops counting as soon as it knows.
func (b *Bits) MoreThan(n int) bool {
	for i := 0; i < len(b) && n >= 0; i++ {
		n -= bits.OnesCount64(b[i])
	}
	return n < 0
}

func countRows(words []uint64) (n int) {
	for _, word := range words {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the rows in ascending order. The loop may remove the row that it is given.
func (b *Bits) All() iter.Seq[int] { return eachRow(b[:]) }

func eachRow(words []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range words {
			for word := words[i]; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Words returns a mask in which bit i is set if word i has any rows. It lets a caller skip the empty
// words without a branch on each, which in a sparse set would be mispredicted for every row.
func (b *Bits) Words() (filled uint64) {
	for i := len(b) - 4; i >= 0; i -= 4 {
		w := b[i : i+4 : i+4]
		filled = filled<<4 + OneIf(w[0] != 0) + 2*OneIf(w[1] != 0) + 4*(OneIf(w[2] != 0)+2*OneIf(w[3] != 0))
	}
	return filled
}

// AppendRows appends start+row to dst for each row, in ascending order.
func (b *Bits) AppendRows(dst []uint32, start int) []uint32 {
	for i, word := range b {
		if word != ^uint64(0) {
			dst = AppendWord(dst, word, start+64*i)
			continue
		}
		dst = slices.Grow(dst, 64)[:len(dst)+64]
		added := (*[64]uint32)(dst[len(dst)-64:])
		for k := 0; k < len(added); k++ {
			added[k] = uint32(start + 64*i + k)
		}
	}
	return dst
}

// AppendWord is [Bits.AppendRows] for one word.
func AppendWord(dst []uint32, word uint64, start int) []uint32 {
	for ; word != 0; word &= word - 1 {
		dst = append(dst, uint32(start+bits.TrailingZeros64(word)))
	}
	return dst
}
