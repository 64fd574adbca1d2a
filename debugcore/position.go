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

// WithPosition declares the position, so that none is guessed. The path may lead through pointers,
// and ends at one of these:
//
//   - a struct with numbers X, Y and perhaps Z, or an array of two or three numbers;
//   - a struct with another pair of axes, such as Lon and Lat, Col and Row, Q and R, or PosX and PosY.
//
// It replaces an earlier WithPosition or [WithPositionFunc]. [WithExtraPosition] adds to it.
func WithPosition(path string) Option {
	if path == "" {
		return invalidOption("WithPosition needs a field path")
	}
	return option(func(c *config) { c.setPosition(spec.Position{Path: path}, nil) })
}

// WithPositionFunc declares the position as a function of a component. Like a layer, it must be
// pure, and runs on any worker.
func WithPositionFunc[C any](position func(*C) drawq.Vec3) Option {
	if position == nil {
		return invalidOption("WithPositionFunc needs a function")
	}
	return option(func(c *config) { c.setPosition(computed(c, position)) })
}

// WithExtraPosition is [WithPosition] for entities that lack the main position, whether that is
// declared or guessed. It can be given many times, and an entity uses the first that it has.
func WithExtraPosition(path string) Option {
	if path == "" {
		return invalidOption("WithExtraPosition needs a field path")
	}
	return option(func(c *config) { c.addPosition(spec.Position{Path: path}, nil) })
}

// WithExtraPositionFunc is [WithExtraPosition] for a function, as in [WithPositionFunc].
func WithExtraPositionFunc[C any](position func(*C) drawq.Vec3) Option {
	if position == nil {
		return invalidOption("WithExtraPositionFunc needs a function")
	}
	return option(func(c *config) { c.addPosition(computed(c, position)) })
}

// WithOrigin has positions measured from a point, which is subtracted before they are rounded to
// float32. So a small world with large coordinates keeps its detail.
//
// Every [drawq.Vec3] that the debugger gives or takes is then measured from there: items, cameras,
// bounds and a pen's position. A layer that reads coordinates for itself must subtract the Origin of
// [Pen.Space]. Searches, values and position functions keep to the world's own coordinates.
//
// Given to record.Open, it replaces the origin that the recording has.
func WithOrigin(x, y, z float64) Option {
	if !(max(math.Abs(x), math.Abs(y), math.Abs(z)) <= math.MaxFloat32) {
		return invalidOption("WithOrigin takes numbers that are finite as a float32, not %v, %v, %v", x, y, z)
	}
	return option(func(c *config) { c.spec.Space.Origin, c.spec.Space.HasOrigin = [3]float64{x, y, z}, true })
}

func computed[C any](c *config, position func(*C) drawq.Vec3) (spec.Position, snapshot.PositionFunc) {
	return spec.Position{Computed: true, From: c.announce(reflect.TypeFor[C]())},
		func(column ecs.Column, row int) drawq.Vec3 { return position(kernel.At[C](column, row)) }
}

func (c *config) setPosition(position spec.Position, function snapshot.PositionFunc) {
	if !c.spec.Position.Declared() {
		c.code.Positions = slices.Insert(c.code.Positions, 0, nil)
	}
	c.spec.Position, c.code.Positions[0] = position, function
}

func (c *config) addPosition(position spec.Position, function snapshot.PositionFunc) {
	c.spec.ExtraPositions, c.code.Positions = append(c.spec.ExtraPositions, position), append(c.code.Positions, function)
}
