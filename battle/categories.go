package battle

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
)

// The fragments that the picker offers for each category.
var (
	agentFragments = []any{
		MainType{}, SubType{}, Team{}, Determinism{}, EntityFlags{}, Locating{}, Rotating{}, Scaling{},
		Collider{}, Health{}, Move{}, Moving{}, Navigating{}, Trace{}, Tracing{}, Attack{}, Attacking{},
		Avoidance{}, Gather{}, Gathering{}, Visualizing{}, Statistics{}, PhysicsShared{}, LODShared{},
	}
	projectileFragments = placedWith(
		ProjectileParams{}, ProjectileRuntime{}, InterpedMove{}, InterpedMoving{},
		BallisticMove{}, BallisticMoving{}, TrackingMove{}, TrackingMoving{},
	)
	lootFragments = placedWith(
		SubType{}, Team{}, LootParams{}, LootRuntime{}, LootReward{}, LootRendering{}, LootSpawnPath{}, LootGatherPath{},
	)
	fxFragments       = placedWith(StyleType{}, FxParams{})
	obstacleFragments = []any{Locating{}, Determinism{}, SphereObstacle{}, BoxObstacle{}}
	debuffFragments   = []any{Determinism{}, HostHierarchy{}, SlowDebuff{}, TemporalDamager{}}
)

func placedWith(fragments ...any) []any {
	return append([]any{Locating{}, Rotating{}, Scaling{}, Determinism{}, EntityFlags{}}, fragments...)
}

// components lists every tag and fragment, some more than once.
func components() []any {
	return slices.Concat(
		agentFragments, projectileFragments, lootFragments, fxFragments, obstacleFragments, debuffFragments,
		[]any{
			ActorConfig{}, FxConfig{}, SoundConfig{}, ProjectileConfig{}, AgentConfig{}, LootConfig{},
			Damage{}, Defence{}, Animating{}, HealthBar{}, Dying{}, Debuffing{}, ProjectileRendering{},
			AnimShared{}, TracingShared{},
			AgentTag{}, ProjectileTag{}, LootTag{}, FxEntityTag{}, ObstacleTag{}, DebuffTag{},
			HostTag{}, CPUInterpolationTag{},
		})
}

func flagged(flag Flags) debugcore.Condition {
	return debugcore.Flag(name[EntityFlags]()+".Bits", uint64(flag))
}

func entityCategories() []debugcore.Category {
	activated := flagged(FlagActivated)
	return []debugcore.Category{
		{Key: agentKey, With: names(AgentTag{}), Active: activated, Fragments: names(agentFragments...)},
		{Key: projectileKey, With: names(ProjectileTag{}), Active: activated, Fragments: names(projectileFragments...)},
		{Key: lootKey, With: names(LootTag{}), Active: activated, Fragments: names(lootFragments...)},
		{Key: "FxEntity", With: names(FxEntityTag{}), Active: activated, Fragments: names(fxFragments...)},
		{Key: "Obstacle", With: names(ObstacleTag{}), Fragments: names(obstacleFragments...)},
		{Key: "Debuff", With: names(DebuffTag{}), Fragments: names(debuffFragments...)},
	}
}

func states() []debugcore.State {
	rows := make([]debugcore.State, len(agentStates))
	for bit, state := range agentStates {
		rows[bit] = debugcore.State{
			Key: stateKeyPrefix + state.name, DisplayName: state.english, Category: agentKey, When: flagged(1 << bit),
		}
	}
	return rows
}

func hostCategories() []debugcore.Category {
	configs := names(ActorConfig{}, FxConfig{}, SoundConfig{}, ProjectileConfig{}, AgentConfig{}, LootConfig{})
	host := func(key, displayName, config string) debugcore.Category {
		return debugcore.Category{
			Key: key, DisplayName: displayName,
			Aliases:   []string{strings.TrimPrefix(key, "Host.") + "Host"},
			With:      []string{name[HostTag](), config},
			Without:   slices.Clone(configs[:slices.Index(configs, config)]), // the first config wins
			Active:    debugcore.Is(config+".Pooled", false),
			Hosted:    config + ".Hosted",
			Fragments: append(names(Locating{}, Determinism{}, HostHierarchy{}), config),
		}
	}
	fx := host("Host.Fx", "Fx Host", name[FxConfig]())
	fx.Without = append(fx.Without, name[CPUInterpolationTag]())
	fxCPU := host("Host.FxCPU", "Fx Host (CPU)", name[FxConfig]())
	fxCPU.With = append(fxCPU.With, name[CPUInterpolationTag]())
	agents := host("Host.Agent", "Agent Host", name[AgentConfig]())
	agents.Hosted = ""

	return []debugcore.Category{
		host("Host.Actor", "Actor Host", name[ActorConfig]()),
		fx,
		fxCPU,
		host(soundHostKey, "Sound Host", name[SoundConfig]()),
		host("Host.Projectile", "Projectile Host", name[ProjectileConfig]()),
		agents,
		host("Host.Loot", "Loot Host", name[LootConfig]()),
	}
}
