package drawq

import (
	"math"
	"math/bits"
)

// Hash returns a digest of the frame's items, text and counts, the same on every platform.
// It is for comparing runs of one build, not for storage or security.
func (f *Frame) Hash() uint64 {
	var h digest
	h.add(uint64(len(f.Items)))
	for i := range f.Items {
		it := &f.Items[i]
		c := it.Color
		h.add(it.uid)
		h.addPair(it.Entity, uint32(c.R)|uint32(c.G)<<8|uint32(c.B)<<16|uint32(c.A)<<24)
		h.addPair(math.Float32bits(it.Pos.X), math.Float32bits(it.Pos.Y))
		h.addPair(math.Float32bits(it.Pos.Z), math.Float32bits(it.Radius))
		h.addPair(uint32(it.Category)|uint32(it.Shape)<<16, bit(it.negative))
		if it.Shape == String {
			addBytes(&h, f.Text(it))
			continue
		}
		h.addPair(it.words[0], it.words[1])
		h.addPair(it.words[2], it.words[3])
		h.addPair(it.words[4], it.words[5])
	}
	for _, c := range f.Categories {
		addBytes(&h, c.Key)
		for _, n := range [...]int{c.Drawn, c.Total, int(bit(c.Cut)), c.Dropped, c.Panics} {
			h.add(uint64(n))
		}
	}
	return uint64(h)
}

// digest mixes a word at a time; a byte-wise hash would take longer than an unlimited frame.
// Every step is a bijection, so a change to one word always changes the result.
type digest uint64

func (h *digest) add(word uint64) {
	const odd = 0x9e3779b97f4a7c15
	*h = digest(bits.RotateLeft64((uint64(*h)^word)*odd+1, 29))
}

func (h *digest) addPair(lo, hi uint32) { h.add(uint64(lo) | uint64(hi)<<32) }

func addBytes[T string | []byte](h *digest, text T) {
	h.add(uint64(len(text)))
	for i := range len(text) {
		h.add(uint64(text[i]))
	}
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
