package sim

import (
	"math"
	"math/rand/v2"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/drawq"
)

type vec = drawq.Vec3

// ground drops the height.
func ground(v vec) vec { return vec{X: v.X, Y: v.Y} }

// rightOf turns a direction on the ground by a quarter.
func rightOf(v vec) vec { return vec{X: -v.Y, Y: v.X} }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// whole rounds an amount of health, which keeps its labels short.
func whole(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// split returns the direction and the length of v. The zero vector points along X.
func split(v vec) (direction vec, length float32) {
	length = sqrt(v.Dot(v))
	if length < 1e-3 {
		return vec{X: 1}, 0
	}
	return v.Scale(1 / length), length
}

func towards(from, to vec, share float32) vec { return from.Add(to.Sub(from).Scale(share)) }

// facing returns the rotation about Z that takes X to a unit direction on the ground.
func facing(direction vec) battle.Quat {
	half, length := split(vec{X: 1 + direction.X, Y: direction.Y})
	if length == 0 {
		return battle.Quat{Z: 1}
	}
	return battle.Quat{Z: half.Y, W: half.X}
}

// forwardOf undoes facing.
func forwardOf(q battle.Quat) vec {
	return vec{X: float32(q.W*q.W) - float32(q.Z*q.Z), Y: float32(2 * float32(q.W*q.Z))}
}

// wave is within 0.06 of the sine of a number of whole turns.
func wave(turns float32) float32 {
	t := float32(turns) - float32(math.Floor(float64(turns))) - 0.5 //nolint:unconvert // rounds the caller's product
	return float32(16 * t * (max(t, -t) - 0.5))
}

// random is the simulation's one source of chance.
type random struct{ *rand.Rand }

func (r random) between(lo, hi float32) float32 { return lo + float32((hi-lo)*r.Float32()) }

func (r random) oneIn(n int) bool { return r.IntN(n) == 0 }

// inDisc returns a point on the ground, evenly distributed within a radius of the origin.
func (r random) inDisc(radius float32) vec {
	for {
		if p := (vec{X: r.between(-1, 1), Y: r.between(-1, 1)}); p.Dot(p) <= 1 {
			return p.Scale(radius)
		}
	}
}
