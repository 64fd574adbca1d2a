package drawq

import "math"

const (
	fullTurn      = float32(2 * math.Pi)
	minHalfHeight = 0.01
)

// Buffer collects the items that one goroutine draws. The zero value is ready, and a buffer
// allocates only to grow. An item with a non-finite number is dropped and counted.
type Buffer struct {
	items    []Item
	text     []byte
	uid      UID
	entity   uint32
	category uint16
	slot     uint8
	hasText  bool
	dropped  int
}

// Begin names the entity that owns the items drawn from here on.
func (b *Buffer) Begin(uid UID, category uint16, entity uint32) {
	b.uid = uid
	b.category = category
	b.entity = entity
}

// Items returns the items so far, in the buffer's own memory.
func (b *Buffer) Items() []Item { return b.items }

// Dropped returns how many items were dropped since the last Reset.
func (b *Buffer) Dropped() int { return b.dropped }

// Truncate keeps the first n items. The text of the removed items stays until Reset, so copies of
// those items can still be sealed into a frame.
func (b *Buffer) Truncate(n int) { b.items = b.items[:n] }

// Reset empties the buffer and keeps its memory.
func (b *Buffer) Reset() {
	b.items = b.items[:0]
	b.text = b.text[:0]
	b.hasText = false
	b.dropped = 0
}

// Frame returns the items as drawn, unsorted, in a frame that borrows the buffer's memory.
func (b *Buffer) Frame(space Space) Frame {
	return Frame{Items: b.items, LineThickness: 1, Space: space, text: b.text}
}

// Each shape checks that all its numbers are finite with one branch (see Vec3.poison), and then fills
// in its item in place. Building an Item and copying it would stall the CPU, because the copy's wide
// loads must wait for the narrow stores.

// Sphere draws a sphere.
func (b *Buffer) Sphere(center Vec3, radius float32, c Color) {
	if b.admit(center.poison() + radius*0) {
		b.add(Sphere, center, c).Radius = radius
	}
}

// Line draws a line.
func (b *Buffer) Line(from, to Vec3, c Color) {
	if bothFinite(from, to) || b.admit(from.poison()+to.poison()) {
		b.add(Line, from, c).setVec(0, to)
	}
}

// Arrow draws an arrow, or nothing if it has no length.
func (b *Buffer) Arrow(from, to Vec3, c Color) {
	finite := bothFinite(from, to) || b.admit(from.poison()+to.poison())
	if finite && from != to {
		b.add(Arrow, from, c).setVec(0, to)
	}
}

// CircleIn draws a circle in the plane of two perpendicular axes of any length.
func (b *Buffer) CircleIn(center, u, v Vec3, radius float32, c Color) {
	poison := center.poison() + radius*0
	if u.Dot(u) != 1 || v.Dot(v) != 1 { // an axis of length 1 is finite
		u, v = u.Normalize(), v.Normalize()
		poison += u.poison() + v.poison()
	}
	if b.admit(poison) {
		it := b.add(Circle, center, c)
		it.Radius = radius
		it.setVec(0, u)
		it.setVec(3, v)
	}
}

// Capsule draws a capsule along an axis of any length. The height includes both caps.
func (b *Buffer) Capsule(center, axis Vec3, radius, height float32, c Color) {
	if axis.Dot(axis) != 1 {
		axis = axis.Normalize()
	}
	surelyFinite := bothFinite(center, axis) && (radius+height)*0 == 0
	if surelyFinite || b.admit(center.poison()+axis.poison()+radius*0+height*0) {
		it := b.add(Capsule, center, c)
		it.Radius = radius
		it.setVec(0, axis)
		it.setNumber(3, max(height/2, minHalfHeight))
	}
}

// Sector draws a slice of a circle in the ground plane, centred on yaw. Both angles are in
// radians, and the opening is clamped to 0…2π.
func (b *Buffer) Sector(center Vec3, radius, yaw, angle float32, c Color) {
	if b.admit(center.poison() + radius*0 + yaw*0 + angle*0) {
		it := b.add(Sector, center, c)
		it.Radius = radius
		it.setNumber(0, yaw)
		it.setNumber(1, min(max(angle, 0), fullTurn))
	}
}

// Text draws text at a point.
func (b *Buffer) Text(at Vec3, text string, c Color) {
	b.TextBytes(at, []byte(text), c) // the compiler sees that this needs no copy
}

// TextBytes is like Text, but takes bytes. It copies them.
func (b *Buffer) TextBytes(at Vec3, text []byte, c Color) {
	if len(text) > math.MaxInt32-len(b.text) {
		b.dropped++
		return
	}
	if b.admit(at.poison()) {
		it := b.add(String, at, c)
		it.words[textOffset] = uint32(len(b.text))
		it.words[textLength] = uint32(len(text))
		it.words[textSlot] = uint32(b.slot)
		b.text = append(b.text, text...)
		b.hasText = true
	}
}

// bothFinite is a quick check that takes half as many operations as two calls of poison. It is also
// false if the sum overflows, so false must be confirmed with poison.
func bothFinite(v, w Vec3) bool { return ((v.X+w.X)+(v.Y+w.Y)+(v.Z+w.Z))*0 == 0 }

// admit reports whether an item's numbers are all finite, given the sum of their poison values. If they
// are not, it counts the item as dropped.
func (b *Buffer) admit(poison float32) bool {
	if poison != 0 {
		b.dropped++
		return false
	}
	return true
}

// add appends an item of the current entity. It is small enough to be inlined.
func (b *Buffer) add(shape Shape, pos Vec3, c Color) *Item {
	b.items = append(b.items, Item{})
	it := &b.items[len(b.items)-1]
	it.uid, it.negative = b.uid.bits, b.uid.negative
	it.Entity = b.entity
	it.Category = b.category
	it.Shape = shape
	it.Pos = pos
	it.Color = c
	return it
}
