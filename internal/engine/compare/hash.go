package compare

import (
	"encoding/binary"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// golden is 2^64 divided by the golden ratio: an odd number with no pattern in its bits.
const golden = 0x9e3779b97f4a7c15

// scramble is a bijection in which every bit of the result depends on every bit of x.
func scramble(x uint64) uint64 {
	x = (x ^ x>>32 + golden) * golden
	x = (x ^ x>>29) * golden
	return x ^ x>>32
}

func hashBytes(data []byte) uint64 {
	h := scramble(uint64(len(data)))
	for ; len(data) >= 16; data = data[16:] {
		lo := binary.LittleEndian.Uint64(data)
		hi := binary.LittleEndian.Uint64(data[8:])
		h = h*golden + kernel.Mix(lo^golden, hi^h)
	}
	for ; len(data) > 0; data = data[min(len(data), kernel.WordBytes):] {
		h = scramble(h ^ kernel.LoadWord(data))
	}
	return h
}

func hashUID(uid drawq.UID) uint64 {
	bits, _ := uid.Uint64()
	return scramble(bits)
}

// hashNumber hashes the bits of a number. An integer has the same hash at any width.
func hashNumber(format kernel.Format, bits uint64) uint64 { return scramble(format.Widen(bits)) }

// term returns what the part adds to the hash of the whole value, given the part's own hash.
func (p *keyedPart) term(hash uint64) uint64 { return kernel.Mix(hash^p.key, golden) }
