package battle

import "github.com/massdebug/massdebug/drawq"

// StyleType is the look of an effect, as the simulation numbers them.
type StyleType struct{ Index uint8 }

// FxParams is the time that an effect has left, and how much its scale grows in a second.
type FxParams struct{ SecondsLeft, Growth float32 }

// SphereObstacle is a round obstacle.
type SphereObstacle struct{ Radius float32 }

// BoxObstacle is an obstacle that reaches Extent to each side of its position.
type BoxObstacle struct{ Extent drawq.Vec3 }

// SlowDebuff slows its victim for a time. Strength is the fraction of speed lost, from 0 to 1.
type SlowDebuff struct{ Strength, SecondsLeft float32 }

// TemporalDamager wounds its victim for a time.
type TemporalDamager struct{ DamagePerSecond, SecondsLeft float32 }
