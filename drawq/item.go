package drawq

import (
	"fmt"
	"math"
)

// Shape says what an [Item] draws.
type Shape uint8

// The seven shapes, with the parts of an [Item] that each uses beside Pos and Color.
const (
	Sphere  Shape = iota // Radius
	Line                 // End
	Arrow                // End
	Circle               // Radius, Axes
	Capsule              // Radius, Axis, HalfHeight
	Sector               // Radius, Yaw, Angle
	String               // Frame.Text
)

// String returns the shape's name.
func (s Shape) String() string {
	if s > String {
		return fmt.Sprintf("Shape(%d)", uint8(s))
	}
	return [...]string{"Sphere", "Line", "Arrow", "Circle", "Capsule", "Sector", "String"}[s]
}

// Item is one shape of one entity. It fills one cache line and holds no pointer, so the garbage
// collector never scans a frame.
type Item struct {
	uid uint64
	// Entity is the entity's index in its world.
	Entity uint32
	Color  Color
	// Pos is the centre, the start of a line or arrow, or the position of a text.
	Pos    Vec3
	Radius float32
	// words holds the data that depends on the shape. The accessors below define its layout.
	words [7]uint32
	// Category indexes [Frame.Categories].
	Category uint16
	Shape    Shape
	negative bool // the sign of uid
}

// The indices in Item.words that locate a String item's text. The slot is the gatherer's buffer that
// holds the text, and is 0 once the frame is sealed.
const (
	textOffset = iota
	textLength
	textSlot
)

// UID returns the UID of the item's entity.
func (it *Item) UID() UID { return UID{it.uid, it.negative} }

// End returns the far end of a Line, or the tip of an Arrow.
func (it *Item) End() Vec3 { return it.vec(0) }

// Axes returns the unit vectors that span a Circle's plane.
func (it *Item) Axes() (u, v Vec3) { return it.vec(0), it.vec(3) }

// Axis returns the unit vector along a Capsule.
func (it *Item) Axis() Vec3 { return it.vec(0) }

// HalfHeight returns how far a Capsule extends to each side of its centre, caps included.
func (it *Item) HalfHeight() float32 { return it.number(3) }

// Yaw returns the direction of a Sector's middle, in radians; see [Space.Ground].
func (it *Item) Yaw() float32 { return it.number(0) }

// Angle returns a Sector's whole opening, in radians from 0 to 2π.
func (it *Item) Angle() float32 { return it.number(1) }

func (it *Item) number(at int) float32 { return math.Float32frombits(it.words[at]) }

func (it *Item) vec(at int) Vec3 {
	return Vec3{X: it.number(at), Y: it.number(at + 1), Z: it.number(at + 2)}
}

func (it *Item) setNumber(at int, x float32) { it.words[at] = math.Float32bits(x) }

func (it *Item) setVec(at int, v Vec3) {
	it.words[at] = math.Float32bits(v.X)
	it.words[at+1] = math.Float32bits(v.Y)
	it.words[at+2] = math.Float32bits(v.Z)
}
