package battle

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
)

// Collider is a capsule along the agent's up axis. Height is the shaft alone, so 0 is a sphere.
type Collider struct{ Radius, Height float32 }

// Health is an agent's current and maximum hit points.
type Health struct{ Current, Maximum float32 }

// HealthBar is how full an agent's health bar is, from 0 to 1.
type HealthBar struct{ Ratio float32 }

// Damage is the health that a victim loses to one of the agent's blows or shots.
type Damage struct{ Amount float32 }

// Defence is the fraction of each blow that armour stops, from 0 to 1.
type Defence struct{ Reduction float32 }

// Dying marks an agent that has been killed and has not yet returned to its pool.
type Dying struct{ SecondsLeft float32 }

// Debuffing is the fraction of an agent's speed that is lost to debuffs, from 0 to 1.
type Debuffing struct{ Slow float32 }

// Move is an agent's top speed, and the fraction of its velocity error that it corrects per second.
type Move struct{ Speed, Agility float32 }

// Moving is an agent's desired and current velocity.
type Moving struct{ Desired, Current drawq.Vec3 }

// Navigating is where an agent walks while it has no target.
type Navigating struct{ Goal drawq.Vec3 }

// Avoidance is the distance that an agent keeps from others.
type Avoidance struct{ Radius float32 }

// Trace is the sector in which an agent looks for targets. Angle is the sector's full angle.
type Trace struct{ Radius, Angle float32 }

// Tracing is the result of an agent's search for a target.
type Tracing struct {
	// Target is the zero entity while the agent has no target.
	Target arche.Entity
	// LastSeen is where the target was when the agent last looked.
	LastSeen drawq.Vec3
	// Lost reports that the agent has dropped its target and still remembers LastSeen.
	Lost bool
}

// Attack is how far an agent reaches, and the time between its attacks.
type Attack struct{ Range, Cooldown float32 }

// Attacking is the time until an agent may attack again.
type Attacking struct{ SecondsLeft float32 }

// Gather is the cylinder in which an agent attracts loot. Its base is at the agent's position.
type Gather struct{ Radius, GatherHeight float32 }

// Gathering is the loot on its way to an agent. Unused slots hold the zero entity.
type Gathering struct{ Targets [2]arche.Entity }

// Visualizing is an agent's level of detail, from 0 (finest) to 4.
type Visualizing struct{ CurrentLOD int32 }

// Animating is how far an agent is through its stride, from 0 to 1.
type Animating struct{ Phase float32 }

// Statistics is what an agent has done since it spawned.
type Statistics struct {
	Kills       int32
	DamageDealt float32
}

// A shared fragment embeds a pointer, so that many entities refer to one value.
type (
	// PhysicsShared refers to the physics settings of a kind of agent.
	PhysicsShared struct{ *PhysicsSettings }
	// LODShared refers to the levels of detail of a kind of agent.
	LODShared struct{ *LODSettings }
	// AnimShared refers to the animation of a kind of agent.
	AnimShared struct{ *AnimSettings }
	// TracingShared refers to the senses of a kind of agent.
	TracingShared struct{ *TracingSettings }
)

// PhysicsSettings is the factor by which a body's collider is inflated when it pushes others, and
// the body's downward acceleration.
type PhysicsSettings struct{ ColliderMult, Gravity float32 }

// LODSettings is the distance from one level of detail to the next.
type LODSettings struct{ LevelDistance float32 }

// AnimSettings is the distance covered by one stride.
type AnimSettings struct{ StrideLength float32 }

// TracingSettings is the distance within which an agent notices enemies outside its sector.
type TracingSettings struct{ HearingRadius float32 }
