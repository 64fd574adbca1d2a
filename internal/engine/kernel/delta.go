package kernel

import (
	"encoding/binary"
	"math/bits"
)

// The difference of two stretches of memory is their XOR, without the words that are zero. For
// each group of eight 4-byte words, a mask says which are left:
//
//	before  a b c d e f g h
//	now     a B c d e F g h
//	mask    0 1 0 0 0 1 0 0      words  b^B f^F
//
// Applied to either side, it gives the other. Whole cache lines would be simpler, but a tick of a
// simulation changes a few words in very many of them.

const (
	// GroupBytes is how much memory one mask stands for.
	GroupBytes = 32
	deltaWord  = 4
)

// Pack writes the difference of now and before, and brings before up to date. Both have GroupBytes
// for each mask, and words has room for as much. It returns the bytes of words that it filled.
func (s Set) Pack(masks, words, before, now []byte) int {
	size := len(masks) * GroupBytes
	words, before, now = words[:size], before[:size], now[:size]
	if s.avx2 && size > 0 {
		return packAVX2(masks, &words[0], &before[0], &now[0], &packOrder)
	}
	n := 0
	for i := range masks {
		old, fresh := (*[GroupBytes]byte)(before[i*GroupBytes:]), (*[GroupBytes]byte)(now[i*GroupBytes:])
		if masks[i] = 0; *old == *fresh {
			continue
		}
		for at := 0; at < GroupBytes; at += deltaWord {
			word := binary.LittleEndian.Uint32(old[at:]) ^ binary.LittleEndian.Uint32(fresh[at:])
			binary.LittleEndian.PutUint32(words[n:], word)
			changed := OneIf(word != 0)
			masks[i], n = masks[i]|byte(changed)<<(at/deltaWord), n+deltaWord*int(changed)
		}
		*old = *fresh
	}
	return n
}

// Unpack applies a difference to dst, which has GroupBytes for each mask. It reports false, having
// applied a part, if the masks ask for more words than there are.
func (s Set) Unpack(dst, masks, words []byte) bool {
	dst = dst[:len(masks)*GroupBytes]
	done := 0
	if s.avx2 && len(masks) >= 32 && len(words) > 0 {
		var used int
		done, used = unpackAVX2(&dst[0], masks, words, &unpackOrder)
		words = words[used:]
	}
	for i := done; i < len(masks); i++ {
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

// laneOrders says, for each mask, which lane each lane of a vector is taken from. -1 is none.
type laneOrders [256][8]int8

var packOrder, unpackOrder = func() (pack, unpack laneOrders) {
	for mask := range 256 {
		packed := int8(0)
		for lane := range int8(8) {
			if unpack[mask][lane] = -1; mask>>lane&1 != 0 {
				pack[mask][packed], unpack[mask][lane] = lane, packed
				packed++
			}
		}
	}
	return pack, unpack
}()
