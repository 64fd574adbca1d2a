package debugcore

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/frame"
)

// Pen is what a layer's function draws one entity with. It is valid only until that function returns.
//
// An item that contains a non-finite number is dropped, and counted in the frame. The items of a
// pooled entity are drawn in dark grey.
type Pen frame.Pen

func (p *Pen) inner() *frame.Pen { return (*frame.Pen)(p) }

// Position returns where the entity is.
func (p *Pen) Position() drawq.Vec3 { return p.inner().Position() }

// UID returns the entity's UID.
func (p *Pen) UID() drawq.UID { return p.inner().UID() }

// Pooled reports whether the entity fails the Active condition of its category.
func (p *Pen) Pooled() bool { return p.inner().Pooled() }

// Space returns the world's axes and scale.
func (p *Pen) Space() drawq.Space { return p.inner().Snapshot().Space }

// Sphere draws a sphere.
func (p *Pen) Sphere(center drawq.Vec3, radius float32, c drawq.Color) {
	p.inner().Out().Sphere(center, radius, c)
}

// Line draws a line.
func (p *Pen) Line(from, to drawq.Vec3, c drawq.Color) { p.inner().Out().Line(from, to, c) }

// Arrow draws an arrow, or nothing if it has no length.
func (p *Pen) Arrow(from, to drawq.Vec3, c drawq.Color) { p.inner().Out().Arrow(from, to, c) }

// Circle draws a circle in the ground plane.
func (p *Pen) Circle(center drawq.Vec3, radius float32, c drawq.Color) {
	p.inner().Circle(center, radius, c)
}

// CircleIn draws a circle in the plane of two perpendicular axes.
func (p *Pen) CircleIn(center, u, v drawq.Vec3, radius float32, c drawq.Color) {
	p.inner().Out().CircleIn(center, u, v, radius, c)
}

// Capsule draws a capsule along an axis. The height includes both caps.
func (p *Pen) Capsule(center, axis drawq.Vec3, radius, height float32, c drawq.Color) {
	p.inner().Out().Capsule(center, axis, radius, height, c)
}

// Sector draws a slice of a circle in the ground plane. The slice is centred on the direction yaw,
// and is angle wide. Both are in radians.
func (p *Pen) Sector(center drawq.Vec3, radius, yaw, angle float32, c drawq.Color) {
	p.inner().Out().Sector(center, radius, yaw, angle, c)
}

// Text draws text at a point.
func (p *Pen) Text(at drawq.Vec3, text string, c drawq.Color) { p.inner().Out().Text(at, text, c) }

// TextBytes is like [Pen.Text] for a byte slice, which it copies. To draw a label without allocating,
// build the text in an array on your stack.
func (p *Pen) TextBytes(at drawq.Vec3, text []byte, c drawq.Color) {
	p.inner().Out().TextBytes(at, text, c)
}

// Get returns the component of type T of the pen's entity, or the resource of type T. It returns nil
// if there is neither.
func Get[T any](p *Pen) *T { return frame.Get[T](p.inner()) }

// PositionOf returns the position of another entity, given as the ECS's own entity value. It returns
// false for a lost link, which is a link to an entity that is dead, recycled or pooled, never existed,
// or has no position.
func PositionOf[E any](p *Pen, entity E) (drawq.Vec3, bool) {
	// This type check makes the unsafe cast below valid.
	if want, ok := p.inner().Snapshot().EntityType(reflect.TypeFor[E]()); !ok {
		panic(fmt.Sprintf("PositionOf takes this world's %s, not a %s", want, reflect.TypeFor[E]()))
	}
	return p.inner().Follow(*(*ecs.Handle)(unsafe.Pointer(&entity)))
}
