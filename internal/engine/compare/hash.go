package compare

import (
	"encoding/binary"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

const golden = kernel.Golden

func scramble(x uint64) uint64 { return kernel.Scramble64(x) }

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
