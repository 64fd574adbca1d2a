package flatten

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// index is a hash table of numbers, such as positions in a list that holds the keys. It uses linear probing. Unlike
// a Go map, it never allocates while its size holds steady, and one lookup is one cache miss.
type index struct {
	slots []indexSlot // a power of two, and at most half full
	count int
}

type indexSlot struct {
	hash uint32
	// number is stored plus 1, so that 0 is an empty slot.
	number int32
}

const (
	indexSlotBytes = 8
	// none is the number of nothing.
	none = -1
)

// hashOf mixes all bits of a key into its result.
func hashOf(key uint64) uint32 {
	high, low := bits.Mul64(key^0x2d358dccaa6c78a5, kernel.Golden)
	return uint32((high ^ low) >> 16)
}

func (x *index) mask() uint32 { return uint32(len(x.slots) - 1) }

// find returns the first number with a hash that matches accepts, or none.
func (x *index) find(hash uint32, matches func(number int32) bool) int32 {
	if x.count == 0 {
		return none
	}
	for at := hash & x.mask(); x.slots[at].number != 0; at = (at + 1) & x.mask() {
		if slot := x.slots[at]; slot.hash == hash && matches(slot.number-1) {
			return slot.number - 1
		}
	}
	return none
}

func (x *index) add(hash uint32, number int32) {
	x.count++
	if 2*x.count > len(x.slots) {
		old := x.slots
		x.slots = make([]indexSlot, max(16, 2*len(old)))
		for _, slot := range old {
			if slot.number != 0 {
				x.put(slot)
			}
		}
	}
	x.put(indexSlot{hash, number + 1})
}

func (x *index) put(slot indexSlot) {
	at := slot.hash & x.mask()
	for x.slots[at].number != 0 {
		at = (at + 1) & x.mask()
	}
	x.slots[at] = slot
}

// remove takes out a number that has been added with a hash. Later slots move back, so that no probe ends too early.
func (x *index) remove(hash uint32, number int32) {
	mask := x.mask()
	hole := hash & mask
	for x.slots[hole].number != number+1 {
		hole = (hole + 1) & mask
	}
	for at := (hole + 1) & mask; x.slots[at].number != 0; at = (at + 1) & mask {
		distanceFromHome := (at - x.slots[at].hash) & mask
		if distanceFromHome >= (at-hole)&mask {
			x.slots[hole] = x.slots[at]
			hole = at
		}
	}
	x.slots[hole] = indexSlot{}
	x.count--
}

// reset empties the index, and gives it room for count numbers.
func (x *index) reset(count int) {
	size := 2 << bits.Len(uint(count))
	if size > cap(x.slots) {
		x.slots = make([]indexSlot, size)
	}
	x.slots = x.slots[:size]
	clear(x.slots)
	x.count = 0
}

func (x *index) bytes() int64 { return indexSlotBytes * int64(cap(x.slots)) }
