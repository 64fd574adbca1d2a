package drawq

import (
	"fmt"
	"slices"
)

// MaxSlots is the most buffers that a [Gatherer] can have.
const MaxSlots = 64

// minTextBytes holds a few hundred labels, so that one more digit in a value allocates nothing.
const minTextBytes = 16 << 10

// Gatherer gives each of several workers a [Buffer] of its own, so that drawing takes no lock.
// Call its other methods only while no worker draws.
type Gatherer struct {
	slots []paddedBuffer
}

// paddedBuffer keeps two workers' lengths off one cache line.
type paddedBuffer struct {
	Buffer
	_ [128]byte
}

// NewGatherer returns a gatherer with 1 to [MaxSlots] slots.
func NewGatherer(slots int) (*Gatherer, error) {
	if slots < 1 || slots > MaxSlots {
		return nil, fmt.Errorf("a gatherer has 1 to %d slots, not %d: workers cannot share one", MaxSlots, slots)
	}
	g := &Gatherer{slots: make([]paddedBuffer, slots)}
	for i := range g.slots {
		g.slots[i].slot = uint8(i)
	}
	return g, nil
}

// Slot returns the buffer of worker i.
func (g *Gatherer) Slot(i int) *Buffer { return &g.slots[i].Buffer }

// Reset empties every slot.
func (g *Gatherer) Reset() {
	for i := range g.slots {
		g.slots[i].Reset()
	}
}

// Merge appends every slot's items to dst.
func (g *Gatherer) Merge(dst []Item) []Item {
	for i := range g.slots {
		dst = append(dst, g.slots[i].items...)
	}
	return dst
}

// Seal moves the text of f.Items, which came from this gatherer, into the frame. Text is laid out
// in item order, so a sealed frame shows no trace of which worker drew what. Call it once, after
// sorting and culling.
func (g *Gatherer) Seal(f *Frame) {
	defer g.balance()
	f.text = f.text[:0]
	if !g.hasText() {
		return
	}
	f.text = slices.Grow(f.text, minTextBytes)
	for i := range f.Items {
		it := &f.Items[i]
		if it.Shape != String {
			continue
		}
		text := g.slots[it.words[textSlot]].text[it.words[textOffset]:][:it.words[textLength]]
		it.words[textOffset], it.words[textSlot] = uint32(len(f.text)), 0
		f.text = append(f.text, text...)
	}
}

func (g *Gatherer) hasText() bool {
	for i := range g.slots {
		if g.slots[i].hasText {
			return true
		}
	}
	return false
}

// balance gives every slot room for a larger share of the frame than it had. How work is shared
// is up to the scheduler, and a worker's first busy frame must not be the one that allocates.
func (g *Gatherer) balance() {
	var items, text, itemRoom, textRoom int
	for i := range g.slots {
		slot := &g.slots[i]
		items, itemRoom = items+len(slot.items), max(itemRoom, cap(slot.items))
		text, textRoom = text+len(slot.text), max(textRoom, cap(slot.text))
	}
	const smallItems, smallText = 1024, 64 << 10 // so small that every slot can have it all
	items = max(share(items, smallItems, len(g.slots)), min(itemRoom, smallItems))
	text = max(share(text, smallText, len(g.slots)), min(textRoom, smallText))
	if text > 0 {
		text = max(text, minTextBytes)
	}
	for i := range g.slots {
		slot := &g.slots[i]
		slot.items = slices.Grow(slot.items, max(0, items-len(slot.items)))
		slot.text = slices.Grow(slot.text, max(0, text-len(slot.text)))
	}
}

// share returns twice a fair share of total, or all of it up to small.
func share(total, small, slots int) int { return min(total, max(small, 2*(total/slots+1))) }
