package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// battleFits reports whether Arche allows enough component types for the battle, which has 68. It is false under
// Arche's tiny build tag.
const battleFits = arche.MaskTotalBits > 64

// agentComponents are the components that an agent has in both scenes.
type agentComponents struct {
	agentTag    component[battle.AgentTag]
	determinism component[battle.Determinism]
	flags       component[battle.EntityFlags]
	locating    component[battle.Locating]
	rotating    component[battle.Rotating]
	scaling     component[battle.Scaling]
	team        component[battle.Team]
	collider    component[battle.Collider]
	health      component[battle.Health]
	moving      component[battle.Moving]
	trace       component[battle.Trace]
	avoidance   component[battle.Avoidance]
	gather      component[battle.Gather]
	visualizing component[battle.Visualizing]
	physics     component[battle.PhysicsShared]
}

func registerAgentComponents(world *arche.World) agentComponents {
	var c agentComponents
	registerAll(world,
		&c.agentTag, &c.determinism, &c.flags, &c.locating, &c.rotating, &c.scaling, &c.team,
		&c.collider, &c.health, &c.moving, &c.trace, &c.avoidance, &c.gather, &c.visualizing,
		&c.physics,
	)
	return c
}

// warComponents are the components that only the battle uses, apart from tags and host configs.
type warComponents struct {
	mainType            component[battle.MainType]
	subType             component[battle.SubType]
	move                component[battle.Move]
	navigating          component[battle.Navigating]
	tracing             component[battle.Tracing]
	attack              component[battle.Attack]
	attacking           component[battle.Attacking]
	gathering           component[battle.Gathering]
	statistics          component[battle.Statistics]
	damage              component[battle.Damage]
	defence             component[battle.Defence]
	animating           component[battle.Animating]
	healthBar           component[battle.HealthBar]
	dying               component[battle.Dying]
	debuffing           component[battle.Debuffing]
	lod                 component[battle.LODShared]
	anim                component[battle.AnimShared]
	senses              component[battle.TracingShared]
	projectileParams    component[battle.ProjectileParams]
	flight              component[battle.ProjectileRuntime]
	projectileRendering component[battle.ProjectileRendering]
	interpedMove        component[battle.InterpedMove]
	interpedMoving      component[battle.InterpedMoving]
	ballisticMove       component[battle.BallisticMove]
	ballisticMoving     component[battle.BallisticMoving]
	trackingMove        component[battle.TrackingMove]
	trackingMoving      component[battle.TrackingMoving]
	lootParams          component[battle.LootParams]
	lootRuntime         component[battle.LootRuntime]
	lootReward          component[battle.LootReward]
	lootRendering       component[battle.LootRendering]
	spawnPath           component[battle.LootSpawnPath]
	gatherPath          component[battle.LootGatherPath]
	styleType           component[battle.StyleType]
	fxParams            component[battle.FxParams]
	sphereObstacle      component[battle.SphereObstacle]
	boxObstacle         component[battle.BoxObstacle]
	hierarchy           component[battle.HostHierarchy]
	slowDebuff          component[battle.SlowDebuff]
	temporalDamager     component[battle.TemporalDamager]
}

func registerWarComponents(world *arche.World) warComponents {
	var c warComponents
	registerAll(world,
		&c.mainType, &c.subType, &c.move, &c.navigating, &c.tracing, &c.attack, &c.attacking,
		&c.gathering, &c.statistics, &c.damage, &c.defence, &c.animating, &c.healthBar, &c.dying,
		&c.debuffing, &c.lod, &c.anim, &c.senses, &c.projectileParams, &c.flight, &c.projectileRendering,
		&c.interpedMove, &c.interpedMoving, &c.ballisticMove, &c.ballisticMoving, &c.trackingMove,
		&c.trackingMoving, &c.lootParams, &c.lootRuntime, &c.lootReward, &c.lootRendering, &c.spawnPath,
		&c.gatherPath, &c.styleType, &c.fxParams, &c.sphereObstacle, &c.boxObstacle, &c.hierarchy,
		&c.slowDebuff, &c.temporalDamager,
	)
	return c
}

// ids returns the IDs of all the components.
func (c *agentComponents) ids() []arche.ID {
	return []arche.ID{
		c.agentTag.id, c.determinism.id, c.flags.id, c.locating.id, c.rotating.id, c.scaling.id, c.team.id,
		c.collider.id, c.health.id, c.moving.id, c.trace.id, c.avoidance.id, c.gather.id, c.visualizing.id,
		c.physics.id,
	}
}

func registerAll(world *arche.World, components ...interface{ register(*arche.World) }) {
	for _, c := range components {
		c.register(world)
	}
}
