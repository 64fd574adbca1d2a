package battle

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
)

// LootState is where a piece of loot is in its life.
type LootState uint8

// The states of loot.
const (
	LootSpawning LootState = iota
	LootReady
	LootBeingCollected
	LootCollected
	LootExpired
)

var lootStateNames = [...]string{"Spawning", "Ready", "BeingCollected", "Collected", "Expired"}

// String returns the name without its prefix, or the number if the state has no name.
func (s LootState) String() string { return string(appendEnum(nil, s, lootStateNames[:])) }

// LootParams is how near an agent must come to claim the loot, and the loot's own size.
type LootParams struct{ PickupRadius, CollisionRadius float32 }

// LootRuntime is the loot's state, the time left in that state, and the agent that has claimed it, if any.
type LootRuntime struct {
	Collector   arche.Entity
	SecondsLeft float32
	State       LootState
}

// LootReward is the health that the loot gives back.
type LootReward struct{ Health float32 }

// LootRendering is the loot's opacity, from 0 to 1.
type LootRendering struct{ Opacity float32 }

// LootSpawnPath is the loot's hop from where it dropped to the ground.
type LootSpawnPath struct{ Arc }

// LootGatherPath is the loot's hop from the ground to its collector.
type LootGatherPath struct{ Arc }

// Arc is a parabola whose middle is Height above the straight line between its ends.
type Arc struct {
	From, To drawq.Vec3
	Height   float32
}

// At returns the point at fraction t of the arc: From at 0 and To at 1.
func (a *Arc) At(t float32) drawq.Vec3 {
	point := a.From.Scale(1 - t).Add(a.To.Scale(t))
	point.Z += float32(4 * t * (1 - t) * a.Height)
	return point
}
