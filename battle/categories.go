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
	projectileFragments = withCommonFragments(
		ProjectileParams{}, ProjectileRuntime{}, InterpedMove{}, InterpedMoving{},
		BallisticMove{}, BallisticMoving{}, TrackingMove{}, TrackingMoving{},
	)
	lootFragments = withCommonFragments(
		SubType{}, Team{}, LootParams{}, LootRuntime{}, LootReward{}, LootRendering{},
		LootSpawnPath{}, LootGatherPath{},
	)
	fxFragments       = withCommonFragments(StyleType{}, FxParams{})
	obstacleFragments = []any{Locating{}, Determinism{}, SphereObstacle{}, BoxObstacle{}}
	debuffFragments   = []any{Determinism{}, HostHierarchy{}, SlowDebuff{}, TemporalDamager{}}
)

// withCommonFragments puts the transform, the UID and the flags in front of fragments.
func withCommonFragments(fragments ...any) []any {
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

func hasFlag(flag Flags) debugcore.Condition {
	return debugcore.Flag(typeName[EntityFlags]()+".Bits", uint64(flag))
}

func entityCategories() []debugcore.Category {
	activated := hasFlag(FlagActivated)
	flagged := func(key string, tag any, fragments []any) debugcore.Category {
		return debugcore.Category{Key: key, With: typeNames(tag), Active: activated, Fragments: typeNames(fragments...)}
	}
	return []debugcore.Category{
		flagged(agentKey, AgentTag{}, agentFragments),
		flagged(projectileKey, ProjectileTag{}, projectileFragments),
		flagged(lootKey, LootTag{}, lootFragments),
		flagged("FxEntity", FxEntityTag{}, fxFragments),
		{Key: "Obstacle", With: typeNames(ObstacleTag{}), Fragments: typeNames(obstacleFragments...)},
		{Key: "Debuff", With: typeNames(DebuffTag{}), Fragments: typeNames(debuffFragments...)},
	}
}

func states() []debugcore.State {
	rows := make([]debugcore.State, len(agentStates))
	for bit, state := range agentStates {
		rows[bit] = debugcore.State{
			Key:         stateKeyPrefix + state.name,
			DisplayName: state.english,
			Category:    agentKey,
			When:        hasFlag(1 << bit),
		}
	}
	return rows
}

func hostCategories() []debugcore.Category {
	configs := typeNames(ActorConfig{}, FxConfig{}, SoundConfig{}, ProjectileConfig{}, AgentConfig{}, LootConfig{})
	host := func(key, displayName, config string) debugcore.Category {
		// A host with several configs belongs to the category of the first.
		earlierConfigs := configs[:slices.Index(configs, config)]
		return debugcore.Category{
			Key:         key,
			DisplayName: displayName,
			Aliases:     []string{strings.TrimPrefix(key, "Host.") + "Host"},
			With:        []string{typeName[HostTag](), config},
			Without:     slices.Clone(earlierConfigs),
			Active:      debugcore.Is(config+".Pooled", false),
			Hosted:      config + ".Hosted",
			Fragments:   append(typeNames(Locating{}, Determinism{}, HostHierarchy{}), config),
		}
	}
	fx := host("Host.Fx", "Fx Host", typeName[FxConfig]())
	fx.Without = append(fx.Without, typeName[CPUInterpolationTag]())
	fxCPU := host("Host.FxCPU", "Fx Host (CPU)", typeName[FxConfig]())
	fxCPU.With = append(fxCPU.With, typeName[CPUInterpolationTag]())
	agents := host("Host.Agent", "Agent Host", typeName[AgentConfig]())
	agents.Hosted = ""

	return []debugcore.Category{
		host("Host.Actor", "Actor Host", typeName[ActorConfig]()),
		fx,
		fxCPU,
		host(soundHostKey, "Sound Host", typeName[SoundConfig]()),
		host("Host.Projectile", "Projectile Host", typeName[ProjectileConfig]()),
		agents,
		host("Host.Loot", "Loot Host", typeName[LootConfig]()),
	}
}
