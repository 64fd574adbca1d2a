package compare

import (
	"encoding/binary"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// golden is 2^64 divided by the golden ratio: an odd number with no pattern in its bits.
const golden = 0x9e3779b97f4a7c15

// scramble maps each number to a different one, every bit of which depends on every bit.
func scramble(x uint64) uint64 {
	x = (x ^ x>>32 + golden) * golden
	x = (x ^ x>>29) * golden
	return x ^ x>>32
}

func hashBytes(data []byte) uint64 {
	h := scramble(uint64(len(data)))
	for ; len(data) >= 16; data = data[16:] {
		h = h*golden + kernel.Mix(binary.LittleEndian.Uint64(data)^golden, binary.LittleEndian.Uint64(data[8:])^h)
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

// hashNumber is the same for an integer of any width.
func hashNumber(format kernel.Format, bits uint64) uint64 { return scramble(format.Widen(bits)) }

// term returns what a part with some hash adds to the sum of its value.
func (p *keyedPart) term(hash uint64) uint64 { return kernel.Mix(hash^p.key, golden) }
