package snapshot

import (
	"iter"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// PositionFunc is the user's function, on a row of the column of the component that it takes.
type PositionFunc func(column ecs.Column, row int) drawq.Vec3

// Position reads a point from a component, by a field or by a function. It heads a list, of which
// each entity uses the first that it has.
type Position struct {
	Component  *Component
	Name       string
	Vector     *types.Vector // nil for a function
	Convention types.Convention
	// Computed marks a function, or the points that one gave to a recording.
	Computed bool
	// Origin is subtracted before a point is rounded to float32.
	Origin [3]float64

	compute PositionFunc
	shifted bool // Origin is not zero
	next    *Position
}

// NewPosition returns the reader of a field that holds a place.
func NewPosition(f Field) (*Position, error) {
	vector, convention, err := types.AsPosition(f.Path)
	if err != nil {
		return nil, err
	}
	return &Position{Component: f.Component, Name: f.String(), Vector: vector, Convention: convention}, nil
}

// listOf links copies of some positions, and gives them an origin. It returns nil for none.
func listOf(positions []*Position, origin [3]float64) (first *Position) {
	for _, p := range slices.Backward(positions) {
		p = new(*p)
		p.Origin, p.shifted, p.next = origin, origin != [3]float64{}, first
		first = p
	}
	return first
}

// All yields a position, unless it is nil, and those after it.
func (p *Position) All() iter.Seq[*Position] {
	return func(yield func(*Position) bool) {
		for at := p; at != nil && yield(at); {
			at = at.next
		}
	}
}

// In returns the position that entities with some components use, or nil. So does a nil Position.
func (p *Position) In(mask *ecs.Mask) *Position {
	for p != nil && !p.Component.In(mask) {
		p = p.next
	}
	return p
}

// At returns the point in a row of the component's column. Where a function panics, it is NaN.
func (p *Position) At(column ecs.Column, row int) (drawq.Vec3, bool) {
	if !p.shifted {
		return p.Absolute(column, row)
	}
	at, ok := p.Exact(column, row)
	if !ok {
		return drawq.Vec3{}, false
	}
	return drawq.Vec3{X: float32(at[0] - p.Origin[0]), Y: float32(at[1] - p.Origin[1]), Z: float32(at[2] - p.Origin[2])}, true
}

// Absolute is At without the origin.
func (p *Position) Absolute(column ecs.Column, row int) (drawq.Vec3, bool) {
	switch {
	case p.Vector != nil:
		return p.Vector.Point(column, row)
	case column.Present():
		return p.call(column, row), true
	}
	return drawq.Vec3{}, false
}

// Exact is Absolute without the rounding.
func (p *Position) Exact(column ecs.Column, row int) ([3]float64, bool) {
	if p.Vector != nil {
		return p.Vector.Exact(column, row)
	}
	at, ok := p.Absolute(column, row)
	return [3]float64{float64(at.X), float64(at.Y), float64(at.Z)}, ok
}

func (p *Position) call(column ecs.Column, row int) (at drawq.Vec3) {
	defer func() {
		if recover() != nil {
			at = drawq.Vec3{X: float32(math.NaN())}
		}
	}()
	return p.compute(column, row)
}

// Positions is the position of each row of a table.
type Positions struct {
	// Position is the one that the table uses, or nil.
	Position *Position
	// Column is that of the component. Packed is the same as drawq.Vec3s, if they are stored so.
	Column, Packed ecs.Column

	snapshot *Snapshot
	table    int
	anchors  ecs.Column // set where a row without a position of its own takes its anchor's
}

// Positions returns the entities' own positions.
func (s *Snapshot) Positions(table int) Positions {
	p := Positions{Position: s.Position.In(&s.Tables[table].Mask), snapshot: s, table: table}
	if p.Position != nil {
		if p.Column = s.Column(table, p.Position.Component); p.Position.Vector != nil && !p.Position.shifted {
			p.Packed = p.Position.Vector.Packed(p.Column)
		}
	}
	return p
}

// AnchoredPositions is Positions, falling back on the entity that a row is attached to.
func (s *Snapshot) AnchoredPositions(table int) Positions {
	p := s.Positions(table)
	if s.Anchor != nil {
		p.anchors = s.Column(table, s.Anchor.Component)
	}
	return p
}

// At returns a row's position, or false if it has none.
func (p *Positions) At(row int) (drawq.Vec3, bool) {
	at, _, ok := p.Locate(row)
	return at, ok
}

// Locate is At, and also returns the anchor if the position is the anchor's.
func (p *Positions) Locate(row int) (at drawq.Vec3, anchor ecs.Handle, ok bool) {
	s := p.snapshot
	if p.Column.Present() {
		at, ok = p.Position.At(p.Column, row)
	}
	if !ok && p.anchors.Present() {
		anchor = s.Follow(s.Anchor, p.table, p.anchors, row)
		at, ok = s.PositionOf(anchor)
	}
	return at, anchor, ok
}

// RepeatPanic calls the user's position function on a row, if there is one, and lets it panic.
func (p *Positions) RepeatPanic(row int) {
	if p.Column.Present() && p.Position.compute != nil {
		p.Position.compute(p.Column, row)
	}
}

// PositionOf returns the position of any handle, or false if it is dead or has none.
func (s *Snapshot) PositionOf(entity ecs.Handle) (drawq.Vec3, bool) {
	if s.Position == nil || !s.Storage.Alive(entity) {
		return drawq.Vec3{}, false
	}
	for p := range s.Position.All() {
		if column := s.Get(entity, p.Component); column.Present() {
			return p.At(column, 0)
		}
	}
	return drawq.Vec3{}, false
}

// Placed returns the number of entities that have a component with a position in it.
func (s *Snapshot) Placed() (entities int) {
	for i := range s.Runs {
		if s.Position.In(&s.Runs[i].Mask) != nil {
			entities += s.Runs[i].Rows
		}
	}
	return entities
}
