package drawq

import "fmt"

// MaxSlots is the most buffers that a [Gatherer] can have.
const MaxSlots = 64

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
	f.text = f.text[:0]
	if !g.hasText() {
		return
	}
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
