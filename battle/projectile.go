package battle

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
)

// ProjectileState is where a projectile is in its life.
type ProjectileState uint8

// The states of a projectile. The last two are how its flight ended.
const (
	ProjectileFlying ProjectileState = iota
	ProjectileHit
	ProjectileMissed
)

var projectileStateNames = [...]string{"Flying", "Hit", "Missed"}

// String returns the name without its prefix, or the number if the state has no name.
func (s ProjectileState) String() string { return string(appendEnum(nil, s, projectileStateNames[:])) }

// ProjectileParams is a projectile's collision radius, and the damage that it deals.
type ProjectileParams struct{ Radius, Damage float32 }

// ProjectileRuntime is the state of a projectile's current flight.
type ProjectileRuntime struct {
	// Shooter and Target may be the zero entity.
	Shooter, Target arche.Entity
	// From is where the flight began, and To is where it is aimed.
	From, To drawq.Vec3
	// SecondsLeft is the time until the flight ends. For a pooled projectile, it is the time until
	// the pool stops reusing the entity.
	SecondsLeft float32
	State       ProjectileState
}

// ProjectileRendering is the length of a projectile's trail.
type ProjectileRendering struct{ TrailLength float32 }

// InterpedMove is the speed of a projectile that slides straight to its end point.
type InterpedMove struct{ Speed float32 }

// InterpedMoving is a sliding projectile's velocity, and the fraction of the way that it has covered.
type InterpedMoving struct {
	Velocity drawq.Vec3
	Progress float32
}

// BallisticMove is the ground speed and the downward acceleration of a thrown projectile.
type BallisticMove struct{ Speed, Gravity float32 }

// BallisticMoving is a thrown projectile's velocity.
type BallisticMoving struct{ Velocity drawq.Vec3 }

// TrackingMove is the speed of a homing projectile, and the fraction of its velocity error that it
// corrects per second.
type TrackingMove struct{ Speed, Agility float32 }

// TrackingMoving is a homing projectile's velocity.
type TrackingMoving struct{ Velocity drawq.Vec3 }
