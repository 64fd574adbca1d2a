package battle

import (
	"math"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

type layerCase struct {
	name, layer string
	components  []any
	want        []string
}

// others are the entities that a case may link to. They have no tag that the case's layer draws.
type others struct{ live, pooled, dead, nowhere arche.Entity }

func (w *testWorld) spawnOthers() (o others) {
	o.live = w.spawn(FxEntityTag{}, EntityFlags{FlagActivated}, Locating{v(7, 8, 9)})
	o.pooled = w.spawn(FxEntityTag{}, EntityFlags{}, Locating{v(1, 1, 1)})
	o.nowhere = w.spawn(DebuffTag{})
	o.dead = w.spawn(Locating{})
	w.world.RemoveEntity(o.dead) // the entity under test takes its index
	return o
}

// check draws each case on an active entity with UID 42 at 100,200,0.
func check(t *testing.T, tag any, cases func(o others) []layerCase) {
	w := newWorld(t, debugcore.WithWorkers(1))
	for _, c := range cases(w.spawnOthers()) {
		t.Run(c.layer+"/"+c.name, func(t *testing.T) {
			base := with(tag, Determinism{42}, EntityFlags{FlagActivated}, Locating{v(100, 200, 0)})
			defer w.world.RemoveEntity(w.spawn(append(base, c.components...)...))
			settings := w.only(c.layer)
			frame, err := w.DrawWorld(settings)
			require.NoError(t, err)
			assert.Equal(t, c.want, sketch(&frame))
			assert.Zero(t, testing.AllocsPerRun(3, func() { _, _ = w.DrawWorld(settings) }))
		})
	}
}

func with(components ...any) []any { return components }

func draws(lines ...string) []string { return lines }

func TestAgentBodies(t *testing.T) {
	body, inflate := Collider{Radius: 40, Height: 100}, PhysicsShared{&PhysicsSettings{ColliderMult: 1.5}}
	const upright = " Capsule 100,200,0 r=40 half=90 along 0,0,1"
	check(t, AgentTag{}, func(others) []layerCase {
		return []layerCase{
			{"the caps add to the shaft", "AgentCollider", with(body), draws("red" + upright)},
			{"scaled", "AgentCollider", with(body, Scaling{2}), draws("red Capsule 100,200,0 r=80 half=180 along 0,0,1")},
			{"no shaft", "AgentCollider", with(Collider{Radius: 30}, Scaling{0.5}), draws("red Sphere 100,200,0 r=15")},
			{"asleep", "AgentCollider", with(body, EntityFlags{FlagActivated | FlagSleeping}), draws("silver" + upright)},
			{"pooled asleep", "AgentCollider", with(body, EntityFlags{FlagSleeping}), draws("grey" + upright)},
			{"lying", "AgentCollider", with(body, Rotating{Quat{Y: 1, W: 1}}), draws("red Capsule 100,200,0 r=40 half=90 along 1,0,0")},
			{"zero rotation", "AgentCollider", with(body, Rotating{}), draws("red" + upright)},
			{"no collider", "AgentCollider", nil, nil},
			{"the shaft stays", "AgentPBDInflated", with(body, Scaling{2}, inflate), draws("cyan Capsule 100,200,0 r=120 half=220 along 0,0,1")},
			{"no shaft", "AgentPBDInflated", with(Collider{Radius: 30}, inflate), draws("cyan Sphere 100,200,0 r=45")},
			{"nil shared fragment", "AgentPBDInflated", with(body, PhysicsShared{}), nil},
			{"level 0", "AgentLODColor", with(body, Visualizing{0}), draws("green Sphere 100,200,115 r=15")},
			{"level 2", "AgentLODColor", with(Visualizing{2}), draws("yellow Sphere 100,200,25 r=15")},
			{"below 0", "AgentLODColor", with(Visualizing{-3}), draws("green Sphere 100,200,25 r=15")},
			{"above 4", "AgentLODColor", with(Visualizing{5}), draws("red Sphere 100,200,25 r=15")},
			{"negative", "AgentUniqueID", with(body, Determinism{math.MinInt32}), draws("white String 100,200,140 A#-2147483648")},
		}
	})
}

func TestAgentBehaviour(t *testing.T) {
	left, sight := Rotating{Quat{Z: 3, W: 3}}, Trace{Radius: 900, Angle: 2}
	const sector, low, high = "yellow Sector 100,200,0 r=900 yaw=1.571 angle=2", "green Circle 100,200,0 r=300", "green Circle 100,200,50 r=300"
	check(t, AgentTag{}, func(o others) []layerCase {
		lost := func(name string, tracing Tracing) layerCase {
			tracing.LastSeen = v(4, 5, 6)
			return layerCase{name, "AgentTrace", with(left, sight, tracing), draws(sector, "dim Sphere 4,5,6 r=15")}
		}
		return []layerCase{
			{"identity", "AgentOrientation", with(Rotating{Quat{W: 1}}), draws(
				"red Arrow 100,200,0 to 180,200,0", "green Arrow 100,200,0 to 100,280,0", "blue Arrow 100,200,0 to 100,200,80")},
			{"unnormalised", "AgentOrientation", with(left), draws(
				"red Arrow 100,200,0 to 100,280,0", "green Arrow 100,200,0 to 20,200,0", "blue Arrow 100,200,0 to 100,200,80")},
			{"huge, a third about the diagonal", "AgentOrientation", with(Rotating{Quat{1e30, 1e30, 1e30, 1e30}}), draws(
				"red Arrow 100,200,0 to 100,280,0", "green Arrow 100,200,0 to 100,200,80", "blue Arrow 100,200,0 to 180,200,0")},
			{"zero", "AgentOrientation", with(Rotating{}), draws("Agent: dropped 3 items with a non-finite number")},
			{"no targets", "AgentGather", with(Gather{300, 50}), draws(low, high)},
			{"one lost target", "AgentGather", with(Gather{300, 50}, Gathering{[2]arche.Entity{o.dead, o.live}}), draws(
				low, high, "cyan Line 100,200,0 to 7,8,9")},
			{"no target", "AgentTrace", with(left, sight, Tracing{}), draws(sector)},
			{"target", "AgentTrace", with(left, sight, Tracing{Target: o.live}), draws(
				sector, "orange Line 100,200,0 to 7,8,9", "orange Sphere 7,8,9 r=15")},
			lost("lost", Tracing{Lost: true}),
			lost("recycled", Tracing{Target: o.dead}),
			lost("pooled", Tracing{Target: o.pooled}),
			lost("without a position", Tracing{Target: o.nowhere}),
			{"both", "AgentMove", with(Moving{v(200, 0, 0), v(0, -100, 0)}), draws(
				"yellow Arrow 100,200,0 to 200,200,0", "white Arrow 100,200,0 to 100,150,0")},
			{"at rest", "AgentMove", with(Moving{}), nil},
			{"radius", "AgentAvoidance", with(Avoidance{120}), draws("purple Circle 100,200,0 r=120")},
		}
	})
}

func TestProjectileLayers(t *testing.T) {
	fast := v(1000, 0, -500)
	const arrow = "yellow Arrow 100,200,0 to 200,200,-50"
	check(t, ProjectileTag{}, func(o others) []layerCase {
		return []layerCase{
			{"radius", "ProjRadius", with(ProjectileParams{Radius: 12}), draws("yellow Sphere 100,200,0 r=12")},
			{"ballistic", "ProjVelocityArrow", with(BallisticMoving{fast}), draws(arrow)},
			{"tracking", "ProjVelocityArrow", with(TrackingMoving{fast}), draws(arrow)},
			{"interped", "ProjVelocityArrow", with(InterpedMoving{Velocity: fast}), draws(arrow)},
			{"none", "ProjVelocityArrow", nil, nil},
			{"line", "ProjTrajectory", with(ProjectileRuntime{From: v(1, 2, 3), To: v(4, 5, 6)}), draws("cyan Line 1,2,3 to 4,5,6")},
			{"valid", "ProjTarget", with(ProjectileRuntime{Target: o.live}), draws("orange Sphere 7,8,9 r=30")},
			{"pooled target", "ProjTarget", with(ProjectileRuntime{Target: o.pooled, To: v(4, 5, 6)}), draws("silver Sphere 4,5,6 r=15")},
			{"active", "ProjStateText", with(ProjectileRuntime{SecondsLeft: 3}), draws("white String 100,200,25 P#42 Flying")},
			{"pooled", "ProjStateText", with(EntityFlags{}, ProjectileRuntime{State: ProjectileHit, SecondsLeft: 2.46}), draws(
				"grey String 100,200,25 P#42 Hit pool(2.5)")},
			{"nonsense", "ProjStateText", with(EntityFlags{}, ProjectileRuntime{State: 9, SecondsLeft: float32(math.NaN())}), draws(
				"grey String 100,200,25 P#42 9 pool(NaN)")},
		}
	})
}

func TestLootLayers(t *testing.T) {
	params := LootParams{PickupRadius: 60, CollisionRadius: 20}
	paths := with(LootSpawnPath{Arc{To: v(8, 0, 0), Height: 16}}, LootGatherPath{Arc{To: v(0, 8, 0), Height: 16}})
	hop := func(color string, alongY bool) (lines []string) {
		points := strings.Fields("0,0,0 1,0,7 2,0,12 3,0,15 4,0,16 5,0,15 6,0,12 7,0,7 8,0,0")
		if alongY {
			points = strings.Fields("0,0,0 0,1,7 0,2,12 0,3,15 0,4,16 0,5,15 0,6,12 0,7,7 0,8,0")
		}
		for i := range 8 {
			lines = append(lines, color+" Line "+points[i]+" to "+points[i+1])
		}
		return lines
	}
	state := func(state LootState, color, text string) layerCase {
		return layerCase{text, "LootStateText", with(LootRuntime{State: state}), draws(color + " String 100,200,25 " + text)}
	}
	check(t, LootTag{}, func(o others) []layerCase {
		return []layerCase{
			{"radius", "LootPickupRadius", with(params), draws("green Sphere 100,200,0 r=60")},
			{"radius", "LootCollisionRadius", with(params), draws("orange Sphere 100,200,0 r=20")},
			state(LootSpawning, "yellow", "Spawning"),
			state(LootReady, "green", "Ready"),
			state(LootBeingCollected, "cyan", "BeingCollected"),
			state(LootCollected, "blue", "Collected"),
			state(LootExpired, "red", "Expired"),
			state(200, "white", "200"),
			{"live", "LootCollectorLink", with(LootRuntime{Collector: o.live}), draws("cyan Line 100,200,0 to 7,8,9")},
			{"recycled", "LootCollectorLink", with(LootRuntime{Collector: o.dead}), nil},
			{"being collected", "LootTrajectory", append(with(LootRuntime{State: LootBeingCollected}), paths...), hop("cyan", true)},
			{"collected", "LootTrajectory", append(with(LootRuntime{State: LootCollected}), paths...), hop("yellow", false)},
		}
	})
}

func TestLayersAndTheirDefaults(t *testing.T) {
	var got []string
	for _, layer := range newWorld(t).Describe().Layers {
		if layer.On {
			layer.Name += "✓"
		}
		got = append(got, layer.Name)
	}
	assert.Equal(t, strings.Fields(`AgentCollider✓ AgentPBDInflated AgentOrientation✓ AgentGather AgentTrace AgentMove
		AgentAvoidance AgentLODColor AgentUniqueID ProjRadius✓ ProjVelocityArrow✓ ProjTrajectory ProjTarget ProjStateText
		LootPickupRadius✓ LootCollisionRadius LootStateText LootCollectorLink LootTrajectory`), got)
}
