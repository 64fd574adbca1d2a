package suspects

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// A counter is a multiset of words: a hash table with linear probing. The rules count every link and UID of a world,
// and Go's map takes several lookups and twice the cache misses for that. The zero value is empty.
type counter struct {
	slots []counterSlot // a power of two, and at most half full
	// distinct is the number of different words.
	distinct int
	shift    uint8
}

// A counterSlot is empty if its count is 0.
type counterSlot struct {
	word  uint64
	count int
}

// home returns the slot at which the search for a word starts.
func (c *counter) home(word uint64) int {
	return int((word ^ word>>32) * kernel.Golden >> c.shift)
}

// find returns the slot that has a word, or the empty one where it belongs.
func (c *counter) find(word uint64) int {
	i := c.home(word)
	for c.slots[i].count > 0 && c.slots[i].word != word {
		i = (i + 1) & (len(c.slots) - 1)
	}
	return i
}

func (c *counter) has(word uint64) bool { return c.distinct > 0 && c.slots[c.find(word)].count > 0 }

// add counts a word once more, and returns its count.
func (c *counter) add(word uint64) int {
	if 2*c.distinct >= len(c.slots) {
		c.grow()
	}
	slot := &c.slots[c.find(word)]
	if slot.count == 0 {
		slot.word = word
		c.distinct++
	}
	slot.count++
	return slot.count
}

// remove counts a word once less, if it is there, and returns its count.
func (c *counter) remove(word uint64) int {
	if c.distinct == 0 {
		return 0
	}
	i := c.find(word)
	count := c.slots[i].count
	if count == 1 {
		c.vacate(i)
	} else if count > 1 {
		c.slots[i].count--
	}
	return max(count-1, 0)
}

// vacate empties a slot. It moves back the later words whose search would otherwise stop at the gap.
func (c *counter) vacate(gap int) {
	mask := len(c.slots) - 1
	for i := (gap + 1) & mask; c.slots[i].count > 0; i = (i + 1) & mask {
		fromHome := (i - c.home(c.slots[i].word)) & mask
		if fromHome >= (i-gap)&mask {
			c.slots[gap] = c.slots[i]
			gap = i
		}
	}
	c.slots[gap] = counterSlot{}
	c.distinct--
}

// grow doubles the slots.
func (c *counter) grow() {
	const leastSlots = 8
	power := bits.Len(uint(max(2*len(c.slots), leastSlots) - 1))
	old := c.slots
	c.slots = make([]counterSlot, 1<<power)
	c.shift = uint8(64 - power)
	for _, slot := range old {
		if slot.count > 0 {
			c.slots[c.find(slot.word)] = slot
		}
	}
}

func (c *counter) clear() {
	clear(c.slots)
	c.distinct = 0
}
