package debugcore

import (
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// WithPosition declares the path of the position, so that none is guessed. The path may lead through
// pointers, and must end at one of these:
//
//   - a struct with numbers X, Y and optionally Z, or an array of two or three numbers;
//   - a struct with another pair of axes, such as Lon and Lat, Col and Row, Q and R, or PosX and PosY.
//
// It replaces an earlier WithPosition or [WithPositionFunc]. Use [WithExtraPosition] to add more.
//
// Without it, the position is guessed by name. WorldTransform and GlobalTransform beat all other names,
// LocalTransform loses to any good one, and X and Y beat other axes. An altitude beside Lon and Lat is ignored.
func WithPosition(path string) Option {
	if path == "" {
		return invalidOption("WithPosition needs a field path")
	}
	return option(func(c *config) { c.setPosition(spec.Position{Path: path}, nil) })
}

// WithPositionFunc declares the position as a function of a component. Like a layer's function, it
// must be pure, and may run on any worker.
//
// The result is already rounded to float32, so no frame warns of lost detail. If the world is far from zero,
// subtract an origin inside the function, in place of [WithOrigin].
func WithPositionFunc[C any](position func(*C) drawq.Vec3) Option {
	if position == nil {
		return invalidOption("WithPositionFunc needs a function")
	}
	return option(func(c *config) { c.setPosition(computedPosition(c, position)) })
}

// WithExtraPosition is like [WithPosition], for entities that lack the main position, whether that is
// declared or guessed. It can be given many times. An entity uses the first position that it has.
func WithExtraPosition(path string) Option {
	if path == "" {
		return invalidOption("WithExtraPosition needs a field path")
	}
	return option(func(c *config) { c.addPosition(spec.Position{Path: path}, nil) })
}

// WithExtraPositionFunc is like [WithExtraPosition], but takes a function as [WithPositionFunc] does.
func WithExtraPositionFunc[C any](position func(*C) drawq.Vec3) Option {
	if position == nil {
		return invalidOption("WithExtraPositionFunc needs a function")
	}
	return option(func(c *config) { c.addPosition(computedPosition(c, position)) })
}

// WithOrigin sets the point that positions are measured from. The origin is subtracted before positions
// are rounded to float32, so a small world with large coordinates keeps its detail.
//
// Every [drawq.Vec3] that the debugger returns or accepts is then relative to the origin: items,
// cameras, bounds and a pen's position. A layer that reads coordinates from components itself must
// subtract the Origin of [Pen.Space]. Searches, values and position functions still use the world's
// own coordinates.
//
// When passed to record.Open, it replaces the origin that is stored in the recording.
func WithOrigin(x, y, z float64) Option {
	if !(max(math.Abs(x), math.Abs(y), math.Abs(z)) <= math.MaxFloat32) {
		return invalidOption("WithOrigin takes numbers that are finite as a float32, not %v, %v, %v", x, y, z)
	}
	return option(func(c *config) {
		c.spec.Space.Origin = [3]float64{x, y, z}
		c.spec.Space.HasOrigin = true
	})
}

// computedPosition returns the declaration of a position that a function computes, and a wrapper that
// calls the function on a row of a column.
func computedPosition[C any](c *config, position func(*C) drawq.Vec3) (spec.Position, snapshot.PositionFunc) {
	declared := spec.Position{Computed: true, From: c.announce(reflect.TypeFor[C]())}
	return declared, func(column ecs.Column, row int) drawq.Vec3 { return position(kernel.At[C](column, row)) }
}

// setPosition sets or replaces the main position. c.code.Positions has an entry for each declared
// position, with the main position first. The entry is nil for a position that is a path.
func (c *config) setPosition(position spec.Position, function snapshot.PositionFunc) {
	if !c.spec.Position.Declared() {
		c.code.Positions = slices.Insert(c.code.Positions, 0, nil)
	}
	c.spec.Position = position
	c.code.Positions[0] = function
}

func (c *config) addPosition(position spec.Position, function snapshot.PositionFunc) {
	c.spec.ExtraPositions = append(c.spec.ExtraPositions, position)
	c.code.Positions = append(c.code.Positions, function)
}
