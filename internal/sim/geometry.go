package sim

import (
	"math"
	"math/rand/v2"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/drawq"
)

type vec = drawq.Vec3

// ground projects v onto the ground plane.
func ground(v vec) vec { return vec{X: v.X, Y: v.Y} }

// rightOf turns a direction on the ground 90° to the right.
func rightOf(v vec) vec { return vec{X: -v.Y, Y: v.X} }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// roundHealth rounds an amount of health to a whole number, which keeps its labels short.
func roundHealth(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// normalize returns the direction and the length of v. For a vector that is almost zero, it returns
// the X axis and 0.
func normalize(v vec) (direction vec, length float32) {
	length = sqrt(v.Dot(v))
	if length < 1e-3 {
		return vec{X: 1}, 0
	}
	return v.Scale(1 / length), length
}

func lerp(from, to vec, fraction float32) vec { return from.Add(to.Sub(from).Scale(fraction)) }

// facing returns the rotation about Z that takes X to a unit direction on the ground.
func facing(direction vec) battle.Quat {
	half, length := normalize(vec{X: 1 + direction.X, Y: direction.Y})
	if length == 0 {
		return battle.Quat{Z: 1}
	}
	return battle.Quat{Z: half.Y, W: half.X}
}

// forwardOf is the inverse of facing.
func forwardOf(q battle.Quat) vec {
	return vec{X: float32(q.W*q.W) - float32(q.Z*q.Z), Y: float32(2 * float32(q.W*q.Z))}
}

// approxSine returns sin(2π × turns), to within 0.06.
func approxSine(turns float32) float32 {
	t := float32(turns) - float32(math.Floor(float64(turns))) - 0.5 //nolint:unconvert // rounds the caller's product
	return float32(16 * t * (max(t, -t) - 0.5))
}

// random is the simulation's only source of random numbers.
type random struct{ *rand.Rand }

func (r random) between(lo, hi float32) float32 { return lo + float32((hi-lo)*r.Float32()) }

func (r random) oneIn(n int) bool { return r.IntN(n) == 0 }

// inDisc returns a point on the ground, evenly distributed within a radius of the origin.
func (r random) inDisc(radius float32) vec {
	for {
		p := vec{X: r.between(-1, 1), Y: r.between(-1, 1)}
		if p.Dot(p) <= 1 {
			return p.Scale(radius)
		}
	}
}
