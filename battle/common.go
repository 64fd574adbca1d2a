package battle

import "github.com/massdebug/massdebug/drawq"

// The tags that decide an entity's category. A pooled entity keeps its tag.
type (
	// AgentTag marks a fighter.
	AgentTag struct{}
	// ProjectileTag marks a shot in flight.
	ProjectileTag struct{}
	// LootTag marks something to pick up.
	LootTag struct{}
	// FxEntityTag marks a visual effect that is an entity of its own.
	FxEntityTag struct{}
	// ObstacleTag marks something that agents walk around.
	ObstacleTag struct{}
	// DebuffTag marks an ailment attached to an agent.
	DebuffTag struct{}
	// HostTag marks an entity that holds objects or spawns entities. Its config says which kind of host it is.
	HostTag struct{}
	// CPUInterpolationTag moves an Fx host from the category Host.Fx to Host.FxCPU.
	CPUInterpolationTag struct{}
)

// Determinism holds the entity's UID.
type Determinism struct{ UniqueID int32 }

// EntityFlags says whether the entity is active, and what an agent is doing.
type EntityFlags struct{ Bits Flags }

// Locating is where the entity is. For an agent, that is the centre of its collider.
type Locating struct{ Location drawq.Vec3 }

// Rotating is which way the entity faces.
type Rotating struct{ Rotation Quat }

// Scaling multiplies the size of an agent's collider.
type Scaling struct{ Scale float32 }

// MainType is an agent's role, as the simulation numbers them.
type MainType struct{ Index uint8 }

// SubType is the variety of an agent or a piece of loot, as the simulation numbers them.
type SubType struct{ Index uint8 }

// Team is the side that the entity is on.
type Team struct{ Index uint8 }
