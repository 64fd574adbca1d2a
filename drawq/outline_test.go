package drawq_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
)

type vec = drawq.Vec3

func outline(space drawq.Space, draw func(*drawq.Buffer)) (segments []drawq.Segment, lo, hi vec) {
	var b drawq.Buffer
	draw(&b)
	for _, it := range b.Items() {
		segments = it.AppendOutline(segments, space)
	}
	b.Reset()
	for _, s := range segments {
		b.Line(s.From, s.To, drawq.Red)
	}
	frame := b.Frame(space)
	lo, hi, _ = frame.Bounds()
	return segments, lo, hi
}

func TestOutlines(t *testing.T) {
	x, y, z, red := vec{X: 1}, vec{Y: 1}, vec{Z: 1}, drawq.Red
	zUp, yUp, flat := drawq.Space{}, drawq.Space{Up: drawq.YUp}, drawq.Space{Up: drawq.YDown, Flat: true}
	for name, c := range map[string]struct {
		space    drawq.Space
		draw     func(*drawq.Buffer)
		segments int
		lo, hi   vec
	}{
		"sphere":        {zUp, func(b *drawq.Buffer) { b.Sphere(x, 2, red) }, 11 * 12, vec{-1, -2, -2}, vec{3, 2, 2}},
		"flat sphere":   {flat, func(b *drawq.Buffer) { b.Sphere(vec{}, 2, red) }, 48, vec{-2, -2, 0}, vec{2, 2, 0}},
		"line":          {zUp, func(b *drawq.Buffer) { b.Line(x, y, red) }, 1, vec{}, vec{1, 1, 0}},
		"arrow":         {zUp, func(b *drawq.Buffer) { b.Arrow(vec{}, x, red) }, 3, vec{Y: -0.08}, vec{1, 0.08, 0}},
		"upright arrow": {zUp, func(b *drawq.Buffer) { b.Arrow(vec{}, z, red) }, 3, vec{X: -0.08}, vec{0.08, 0, 1}},
		"empty arrow":   {zUp, func(b *drawq.Buffer) { b.Arrow(x, x, red) }, 0, vec{}, vec{}},
		"circle":        {zUp, func(b *drawq.Buffer) { b.CircleIn(vec{}, y.Scale(9), z, 3, red) }, 48, vec{0, -3, -3}, vec{0, 3, 3}},
		"capsule":       {zUp, func(b *drawq.Buffer) { b.Capsule(vec{}, z, 1, 10, red) }, 52, vec{-1, -1, -5}, vec{1, 1, 5}},
		"thin capsule":  {zUp, func(b *drawq.Buffer) { b.Capsule(vec{}, z, 1, 0, red) }, 52, vec{-1, -1, -0.01}, vec{1, 1, 0.01}},
		"flat capsule":  {flat, func(b *drawq.Buffer) { b.Capsule(vec{}, y, 1, 10, red) }, 14, vec{-1, -5, 0}, vec{1, 5, 0}},
		"half sector":   {zUp, func(b *drawq.Buffer) { b.Sector(vec{}, 2, math.Pi/2, math.Pi, red) }, 24 + 2, vec{X: -2}, vec{2, 2, 0}},
		"full sector":   {yUp, func(b *drawq.Buffer) { b.Sector(vec{}, 2, 1, 2*math.Pi, red) }, 48, vec{-2, 0, -2}, vec{2, 0, 2}},
		"text":          {zUp, func(b *drawq.Buffer) { b.Text(x, "a", red) }, 0, vec{}, vec{}},
	} {
		segments, lo, hi := outline(c.space, c.draw)
		require.Len(t, segments, c.segments, name)
		require.InDelta(t, 0, lo.Sub(c.lo).Length()+hi.Sub(c.hi).Length(), 1e-5, "%s spans %v to %v", name, lo, hi)
	}
}

func TestPlanViewsAreNotMirrored(t *testing.T) {
	for space, want := range map[drawq.Space]vec{
		{Up: drawq.ZUp}:                   {Y: 1},
		{Up: drawq.ZUp, LeftHanded: true}: {Y: -1},
		{Up: drawq.YUp}:                   {Z: -1},
		{Up: drawq.YUp, LeftHanded: true}: {Z: 1},
		{Up: drawq.YUp, Flat: true}:       {Y: 1},
		{Up: drawq.YDown, Flat: true}:     {Y: -1},
	} {
		right, up := space.TopDown()
		require.True(t, right == vec{X: 1} && up == want, "%+v: %v, %v", space, right, up)
	}
}
