package view

// The casts here rely on a layout being chosen only for a vector of exactly that kind and offsets.

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
)

// Position reads a point from a component. A 2D point has Z = 0.
type Position struct {
	Fragment *schema.Fragment
	Name     string
	Dims     int // 0 if only the values can tell

	layout  layout
	offsets [3]uintptr
	read    func(component unsafe.Pointer) (drawq.Vec3, bool)
	compute func(component unsafe.Pointer) drawq.Vec3 // the user's function, if it is one
}

// layout names the shapes of position that are read without a call.
type layout uint8

const (
	anyLayout layout = iota
	packed32         // a drawq.Vec3
	flat32
	flat64
	solid64
)

// NewPosition returns the reader of a vector field.
func NewPosition(f schema.Field) (*Position, error) {
	vector, err := field.AsVector(f.Path)
	if err != nil {
		return nil, err
	}
	p := &Position{Fragment: f.Fragment, Name: f.String()}
	p.read = func(component unsafe.Pointer) (drawq.Vec3, bool) {
		v, ok := vector.Read(component)
		return drawq.Vec3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])}, ok
	}
	offsets, direct := vector.Offsets()
	p.Dims, p.offsets = vector.Dims, offsets
	switch {
	case !direct:
	case vector.Kind == reflect.Float32 && p.Dims == 2:
		p.layout = flat32
	case vector.Kind == reflect.Float32 && offsets[1] == offsets[0]+4 && offsets[2] == offsets[0]+8:
		p.layout = packed32
	case vector.Kind == reflect.Float64 && p.Dims == 2:
		p.layout = flat64
	case vector.Kind == reflect.Float64:
		p.layout = solid64
	}
	return p, nil
}

// NewPositionFunc returns a reader that calls a user's function. Where that panics, it reads NaN.
func NewPositionFunc(f *schema.Fragment, name string, compute func(unsafe.Pointer) drawq.Vec3) *Position {
	read := func(component unsafe.Pointer) (at drawq.Vec3, ok bool) {
		defer func() {
			if recover() != nil {
				at, ok = drawq.Vec3{X: float32(math.NaN())}, true
			}
		}()
		return compute(component), true
	}
	return &Position{Fragment: f, Name: name, read: read, compute: compute}
}

// Read returns the point in a component. It is false for a nil component or pointer.
func (p *Position) Read(component unsafe.Pointer) (drawq.Vec3, bool) {
	if component == nil {
		return drawq.Vec3{}, false
	}
	x, y := unsafe.Add(component, p.offsets[0]), unsafe.Add(component, p.offsets[1])
	switch p.layout {
	case packed32:
		return *(*drawq.Vec3)(x), true
	case flat32:
		return drawq.Vec3{X: *(*float32)(x), Y: *(*float32)(y)}, true
	case flat64:
		return drawq.Vec3{X: float32(*(*float64)(x)), Y: float32(*(*float64)(y))}, true
	case solid64:
		z := unsafe.Add(component, p.offsets[2])
		return drawq.Vec3{X: float32(*(*float64)(x)), Y: float32(*(*float64)(y)), Z: float32(*(*float64)(z))}, true
	default:
		return p.read(component)
	}
}

// Positions is the position of each row of a table.
type Positions struct {
	world  *World
	table  int
	Column ecs.Column // of the component; not Present if the table has none
	// anchors is set where a row without a position of its own takes its anchor's.
	anchors ecs.Column
}

// Positions returns the entities' own positions.
func (w *World) Positions(table int) Positions {
	p := Positions{world: w, table: table}
	if w.Position != nil {
		p.Column = w.Column(table, w.Position.Fragment)
	}
	return p
}

// AnchoredPositions is Positions, falling back on the entity that a row is attached to.
func (w *World) AnchoredPositions(table int) Positions {
	p := w.Positions(table)
	if w.Anchor != nil {
		p.anchors = w.Column(table, w.Anchor.Fragment)
	}
	return p
}

// Present reports whether any row can have a position.
func (p *Positions) Present() bool { return p.Column.Present() || p.anchors.Present() }

// At returns a row's position, or false if it has none.
func (p *Positions) At(row int) (drawq.Vec3, bool) {
	at, _, ok := p.Locate(row)
	return at, ok
}

// Locate is At, and also returns the anchor if the position is the anchor's.
func (p *Positions) Locate(row int) (at drawq.Vec3, anchor ecs.Handle, ok bool) {
	if p.Column.Present() {
		at, ok = p.world.Position.Read(p.Column.At(row))
	}
	if !ok && p.anchors.Present() {
		anchor = p.world.Follow(p.world.Anchor, p.table, p.anchors.At(row))
		at, ok = p.world.PositionOf(anchor)
	}
	return at, anchor, ok
}

// Raise calls the user's position function on a row, if there is one, and lets it panic.
func (p *Positions) Raise(row int) {
	if compute := p.world.Position.compute; compute != nil && p.Column.Present() {
		compute(p.Column.At(row))
	}
}

// Packed returns the positions as a column of drawq.Vec3, if that is how they are stored.
func (p *Positions) Packed() (ecs.Column, bool) {
	if !p.Column.Present() || p.world.Position.layout != packed32 {
		return ecs.Column{}, false
	}
	return ecs.Column{Base: unsafe.Add(p.Column.Base, p.world.Position.offsets[0]), Stride: p.Column.Stride}, true
}

// Narrow removes from bits the rows, among the n from start on, that are not in or on the ball.
func (p *Positions) Narrow(start, n int, ball kernel.Ball, bits *Bits) {
	if points, packed := p.Packed(); !p.world.sparse(p.Column, start, n, bits) && packed {
		var inside Bits
		p.world.Kernels.Within(points.At(start), points.Stride, n, ball, &inside)
		bits.And(&inside)
		return
	}
	for i := range bits.All() {
		if at, ok := p.At(start + i); !ok || !Inside(at, ball) {
			bits.Remove(i)
		}
	}
}

// Inside reports whether a point is in or on a ball. A NaN is in none.
func Inside(at drawq.Vec3, ball kernel.Ball) bool {
	return ball.Distance2(at.X, at.Y, at.Z) <= ball.Radius2
}

// PositionOf returns the position of any handle, or false if it is dead or has none.
func (w *World) PositionOf(entity ecs.Handle) (drawq.Vec3, bool) {
	if w.Position == nil || !w.Storage.Alive(entity) {
		return drawq.Vec3{}, false
	}
	return w.Position.Read(w.Get(entity, w.Position.Fragment))
}
