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
		slot := &g.slots[it.words[textSlot]]
		text := slot.text[it.words[textOffset]:][:it.words[textLength]]
		it.words[textOffset] = uint32(len(f.text))
		it.words[textSlot] = 0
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

// balance grows every slot so that it could take a larger share of the next frame. The scheduler decides
// how work is shared, and a worker must not allocate just because it got more than in earlier frames.
func (g *Gatherer) balance() {
	var items, text usage
	for i := range g.slots {
		slot := &g.slots[i]
		items.add(len(slot.items), cap(slot.items))
		text.add(len(slot.text), cap(slot.text))
	}
	if text.largest > 0 {
		text.add(0, minTextBytes)
	}
	const itemBytes, spareBytes = 64, 64 << 20
	for i := range g.slots {
		slot := &g.slots[i]
		slot.items = withRoom(slot.items, items, spareBytes/itemBytes, len(g.slots))
		slot.text = withRoom(slot.text, text, spareBytes, len(g.slots))
	}
}

// usage is the total length of the slots, and their largest capacity.
type usage struct{ total, largest int }

func (u *usage) add(length, capacity int) {
	u.total += length
	u.largest = max(u.largest, capacity)
}

// withRoom grows one slot's slice to hold as much as all slots held together, as long as doing so for
// every slot takes at most spare elements. Beyond that, a slot gets its share of spare or twice the
// average length, whichever is more.
func withRoom[T any](s []T, u usage, spare, slots int) []T {
	wanted := u.largest
	if u.total > wanted {
		wanted = u.total + u.total/4
	}
	limit := max(spare/slots, 2*(u.total/slots))
	needed := min(wanted, limit)
	if cap(s) >= needed {
		return s
	}
	return append(make([]T, 0, needed), s...)
}
