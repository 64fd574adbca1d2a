package snapshot

import (
	"iter"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// PositionFunc calls the user's position function on a row of the column of the function's component.
type PositionFunc func(column ecs.Column, row int) drawq.Vec3

// Position reads a point from a component, through a field or a function. Positions form a linked
// list, and each entity uses the first position whose component it has.
type Position struct {
	Component  *Component
	Name       string
	Vector     *types.Vector // nil for a function
	Convention types.Convention
	// Computed says that the points come from a function, or were recorded from a function.
	Computed bool
	// Origin is subtracted before a point is rounded to float32.
	Origin [3]float64

	compute PositionFunc
	shifted bool // Origin is not zero
	next    *Position
}

// NewPosition returns a field as a Position, or an error if it holds no coordinates.
func NewPosition(f Field) (*Position, error) {
	vector, convention, err := types.AsPosition(f.Path)
	if err != nil {
		return nil, err
	}
	return &Position{Component: f.Component, Name: f.String(), Vector: vector, Convention: convention}, nil
}

// linkPositions builds a list from copies of some positions, and sets their origin. It returns the
// head of the list, or nil if there are no positions.
func linkPositions(positions []*Position, origin [3]float64) *Position {
	var head *Position
	for _, original := range slices.Backward(positions) {
		p := *original
		p.Origin = origin
		p.shifted = origin != [3]float64{}
		p.next = head
		head = &p
	}
	return head
}

// All yields p and the positions after it in the list. It yields nothing if p is nil.
func (p *Position) All() iter.Seq[*Position] {
	return func(yield func(*Position) bool) {
		for at := p; at != nil; at = at.next {
			if !yield(at) {
				return
			}
		}
	}
}

// In returns the position in the list that entities with a set of components use, or nil if they have
// none. p may be nil.
func (p *Position) In(mask *ecs.Mask) *Position {
	for p != nil && !p.Component.In(mask) {
		p = p.next
	}
	return p
}

// At returns the point in a row of the component's column, relative to Origin. If the position
// function panics, the point's X is NaN.
func (p *Position) At(column ecs.Column, row int) (drawq.Vec3, bool) {
	if !p.shifted {
		return p.Absolute(column, row)
	}
	at, ok := p.Exact(column, row)
	if !ok {
		return drawq.Vec3{}, false
	}
	return drawq.Vec3{
		X: float32(at[0] - p.Origin[0]),
		Y: float32(at[1] - p.Origin[1]),
		Z: float32(at[2] - p.Origin[2]),
	}, true
}

// Absolute is like At, but does not subtract Origin.
func (p *Position) Absolute(column ecs.Column, row int) (drawq.Vec3, bool) {
	switch {
	case p.Vector != nil:
		return p.Vector.Point(column, row)
	case column.Present():
		return p.call(column, row), true
	}
	return drawq.Vec3{}, false
}

// Exact is like Absolute, but does not round to float32.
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

// Positions reads the position of each row of one table.
type Positions struct {
	// Position is the position that the table uses, or nil.
	Position *Position
	// Column is the column of Position's component. Packed has the same points as drawq.Vec3s, and is
	// present only if they are stored that way and have no origin to subtract.
	Column, Packed ecs.Column

	snapshot *Snapshot
	table    int
	anchors  ecs.Column // if present, a row without a position of its own uses its anchor's
}

// Positions returns the positions of a table's entities. It does not follow anchors.
func (s *Snapshot) Positions(table int) Positions {
	p := Positions{Position: s.Position.In(&s.Tables[table].Mask), snapshot: s, table: table}
	if p.Position == nil {
		return p
	}
	p.Column = s.Column(table, p.Position.Component)
	if p.Position.Vector != nil && !p.Position.shifted {
		p.Packed = p.Position.Vector.Packed(p.Column)
	}
	return p
}

// AnchoredPositions is like Positions, but a row without a position uses the position of the entity
// that it is attached to.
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

// Locate is like At. If the position comes from the row's anchor, it also returns that entity.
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

// RepeatPanic calls the user's position function on a row again, without recovering from a panic. It
// does nothing if the position is not a function.
func (p *Positions) RepeatPanic(row int) {
	if p.Column.Present() && p.Position.compute != nil {
		p.Position.compute(p.Column, row)
	}
}

// PositionOf returns an entity's position, or false if the entity is dead or has none. It is safe for
// any handle.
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
	for i := range s.TableRuns {
		if s.Position.In(&s.TableRuns[i].Mask) != nil {
			entities += s.TableRuns[i].Rows
		}
	}
	return entities
}
