package snapshot

import (
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// PositionFunc is the user's function, on a row of the column of the component that it takes.
type PositionFunc func(column ecs.Column, row int) drawq.Vec3

// Position reads a point from a component, by a field or by a function.
type Position struct {
	Component *Component
	Name      string
	Vector    *types.Vector // nil for a function

	compute PositionFunc
}

// NewPosition returns the reader of a vector field.
func NewPosition(f Field) (*Position, error) {
	vector, err := types.AsVector(f.Path)
	if err != nil {
		return nil, err
	}
	return &Position{Component: f.Component, Name: f.String(), Vector: vector}, nil
}

// At returns the point in a row of the component's column. Where a function panics, it is NaN.
func (p *Position) At(column ecs.Column, row int) (drawq.Vec3, bool) {
	switch {
	case p.Vector != nil:
		return p.Vector.Point(column, row)
	case column.Present():
		return p.call(column, row), true
	}
	return drawq.Vec3{}, false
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
	// Column is that of the component. Packed is the same as drawq.Vec3s, if they are stored so.
	Column, Packed ecs.Column

	snapshot *Snapshot
	table    int
	anchors  ecs.Column // set where a row without a position of its own takes its anchor's
}

// Positions returns the entities' own positions.
func (s *Snapshot) Positions(table int) Positions {
	p := Positions{snapshot: s, table: table}
	if s.Position != nil {
		if p.Column = s.Column(table, s.Position.Component); s.Position.Vector != nil {
			p.Packed = s.Position.Vector.Packed(p.Column)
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
		at, ok = s.Position.At(p.Column, row)
	}
	if !ok && p.anchors.Present() {
		anchor = s.Follow(s.Anchor, p.table, p.anchors, row)
		at, ok = s.PositionOf(anchor)
	}
	return at, anchor, ok
}

// RepeatPanic calls the user's position function on a row, if there is one, and lets it panic.
func (p *Positions) RepeatPanic(row int) {
	if compute := p.snapshot.Position.compute; compute != nil && p.Column.Present() {
		compute(p.Column, row)
	}
}

// PositionOf returns the position of any handle, or false if it is dead or has none.
func (s *Snapshot) PositionOf(entity ecs.Handle) (drawq.Vec3, bool) {
	if s.Position == nil || !s.Storage.Alive(entity) {
		return drawq.Vec3{}, false
	}
	return s.Position.At(s.Get(entity, s.Position.Component), 0)
}

// In returns the position that entities with some components have, or nil. So does a nil Position.
func (p *Position) In(mask *ecs.Mask) *Position {
	if p == nil || !p.Component.In(mask) {
		return nil
	}
	return p
}
