package kernel

import (
	"encoding/binary"
	"math/bits"
)

// The difference of two buffers is their XOR, with the words that are zero left out. For each group of
// eight 4-byte words, a mask says which words are present:
//
//	before  a b c d e f g h
//	now     a B c d e F g h
//	mask    0 1 0 0 0 1 0 0      words  b^B f^F
//
// Applying the difference to either buffer gives the other. Storing whole cache lines would be simpler,
// but a tick of a simulation changes only a few words in each of very many lines.

const (
	// GroupBytes is how much memory one mask stands for.
	GroupBytes = 32
	deltaWord  = 4
)

// Pack writes the difference of now and before to masks and words, and updates before to equal now.
// before, now and words must each have GroupBytes for every mask. Pack returns the number of bytes that
// it wrote to words.
func (s Set) Pack(masks, words, before, now []byte) int {
	size := len(masks) * GroupBytes
	words = words[:size]
	before = before[:size]
	now = now[:size]
	if s.avx2 && size > 0 {
		return packAVX2(masks, &words[0], &before[0], &now[0], &packOrder)
	}
	done, n := 0, 0
	if s.neon && len(masks) >= packBatch {
		done = len(masks) - len(masks)%packBatch
		n = packNEON(masks[:done], &words[0], &before[0], &now[0], &packShuffles)
	}
	for i := done; i < len(masks); i++ {
		old := (*[GroupBytes]byte)(before[i*GroupBytes:])
		fresh := (*[GroupBytes]byte)(now[i*GroupBytes:])
		masks[i] = 0
		if *old == *fresh {
			continue
		}
		for at := 0; at < GroupBytes; at += deltaWord {
			word := binary.LittleEndian.Uint32(old[at:]) ^ binary.LittleEndian.Uint32(fresh[at:])
			binary.LittleEndian.PutUint32(words[n:], word)
			changed := OneIf(word != 0)
			masks[i] |= byte(changed) << (at / deltaWord)
			n += deltaWord * int(changed)
		}
		*old = *fresh
	}
	return n
}

// Unpack applies a difference to dst, which must have GroupBytes for every mask. If the masks ask for
// more words than there are, it reports false and leaves dst partly updated.
func (s Set) Unpack(dst, masks, words []byte) bool {
	dst = dst[:len(masks)*GroupBytes]
	done := 0
	if s.hasAssembly() && len(masks) >= 32 && len(words) > 0 {
		var used int
		done, used = unpack(&dst[0], masks, words)
		words = words[used:]
	}
	for i := done; i < len(masks); i++ {
		// In a sparse difference nearly all masks are zero, and the assembly leaves the last few words.
		for i+8 < len(masks) && binary.LittleEndian.Uint64(masks[i:]) == 0 {
			i += 8
		}
		for mask := masks[i]; mask != 0; mask &= mask - 1 {
			if len(words) < deltaWord {
				return false
			}
			to := dst[i*GroupBytes+deltaWord*bits.TrailingZeros8(mask):]
			binary.LittleEndian.PutUint32(to, binary.LittleEndian.Uint32(to)^binary.LittleEndian.Uint32(words))
			words = words[deltaWord:]
		}
	}
	return true
}

// laneOrders holds a vector permutation for each mask: the source lane of each result lane, or -1 for none.
type laneOrders [256][8]int8

var packOrder, unpackOrder = func() (pack, unpack laneOrders) {
	for mask := range 256 {
		packed := int8(0)
		for lane := range int8(8) {
			unpack[mask][lane] = -1
			if mask>>lane&1 != 0 {
				pack[mask][packed] = lane
				unpack[mask][lane] = packed
				packed++
			}
		}
	}
	return pack, unpack
}()
