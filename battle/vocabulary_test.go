package battle

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

var audioPool = debugcore.WithPoolSource(func(key string) (debugcore.PoolStats, bool) {
	return debugcore.PoolStats{Idle: 10}, key == "AudioComponent"
})

func TestRows(t *testing.T) {
	w := newWorld(t, audioPool)
	w.spawn(AgentTag{}, EntityFlags{FlagActivated | FlagChasing | FlagBeingHit})
	w.spawn(AgentTag{}, EntityFlags{FlagActivated | FlagChasing | FlagDying})
	w.spawn(AgentTag{}, EntityFlags{FlagChasing | FlagSleeping}) // pooled, so in no state
	w.spawn(ProjectileTag{}, EntityFlags{FlagActivated | FlagChasing})
	w.spawn(LootTag{}, EntityFlags{})
	w.spawn(FxEntityTag{}, EntityFlags{FlagActivated})
	w.spawn(ObstacleTag{}, EntityFlags{}) // its flags are not read
	w.spawn(DebuffTag{})
	w.spawn(HostTag{}, ActorConfig{Hosting{Hosted: 1}}, SoundConfig{Hosting{Hosted: 50}}) // counts as the first
	w.spawn(HostTag{}, FxConfig{Hosting{Hosted: 2}})
	w.spawn(HostTag{}, FxConfig{Hosting{Hosted: 3}}, CPUInterpolationTag{})
	w.spawn(HostTag{}, SoundConfig{Hosting{Hosted: 4}}, CPUInterpolationTag{})
	w.spawn(HostTag{}, SoundConfig{Hosting{Hosted: 60, Pooled: true}})
	w.spawn(HostTag{}, ProjectileConfig{Hosting{Hosted: 5}})
	w.spawn(HostTag{}, AgentConfig{Hosting{Hosted: 6}}, LootConfig{})
	w.spawn(LootConfig{}) // no host without the tag

	var got []string
	for _, row := range w.CollectStats(nil) {
		line := fmt.Sprintf("%s %q %d=%d+%d", row.Key, row.DisplayName, row.Total, row.Active, row.Pooled)
		if row.HostedObjects.Shown && row.Key != "AudioComponent" {
			line += fmt.Sprint(" holds ", row.HostedObjects.Value)
		}
		got = append(got, line)
	}
	assert.Equal(t, []string{
		`Agent "Agent" 3=2+1`,
		`Projectile "Projectile" 1=1+0`,
		`Loot "Loot" 1=0+1`,
		`FxEntity "FxEntity" 1=1+0`,
		`Obstacle "Obstacle" 1=1+0`,
		`Debuff "Debuff" 1=1+0`,
		`AgentState.Appearing "Appearing" 0=0+0`,
		`AgentState.Sleeping "Sleeping" 0=0+0`,
		`AgentState.Patrolling "Patrolling" 0=0+0`,
		`AgentState.Attacking "Attacking" 0=0+0`,
		`AgentState.Chasing "Chasing" 2=2+0`,
		`AgentState.Approaching "Approaching" 0=0+0`,
		`AgentState.BeingHit "Being Hit" 1=1+0`,
		`AgentState.Falling "Falling" 0=0+0`,
		`AgentState.BeingPushed "Being Pushed" 0=0+0`,
		`AgentState.Launching "Launching" 0=0+0`,
		`AgentState.Dying "Dying" 1=1+0`,
		`Host.Actor "Actor Host" 1=1+0 holds 1`,
		`Host.Fx "Fx Host" 1=1+0 holds 2`,
		`Host.FxCPU "Fx Host (CPU)" 1=1+0 holds 3`,
		`Host.Sound "Sound Host" 2=1+1 holds 4`,
		`Host.Projectile "Projectile Host" 1=1+0 holds 5`,
		`Host.Agent "Agent Host" 1=1+0`,
		`Host.Loot "Loot Host" 0=0+0 holds 0`,
		`AudioComponent "Audio Component" 14=4+10`,
	}, got)
	assert.Len(t, w.Describe().Categories, 13)
	assert.Len(t, newWorld(t).CollectStats(nil), 24, "no audio row without a pool source")
}

func TestChineseNamesEveryRow(t *testing.T) {
	english, w := newWorld(t, audioPool).CollectStats(nil), newWorld(t, audioPool, Chinese())
	seen := map[string]bool{}
	for i, row := range w.CollectStats(nil) {
		assert.Equal(t, english[i].Key, row.Key)
		assert.True(t, unicode.Is(unicode.Han, []rune(row.DisplayName)[0]), row.Key)
		seen[row.DisplayName] = true
	}
	assert.Len(t, seen, 25)
	for key, want := range map[string]string{
		"Agent": "战斗单位", "Projectile": "弹丸", "Loot": "战利品", "Host.Agent": "战斗单位宿主", "Host.Projectile": "弹丸宿主", "Host.Loot": "战利品宿主",
	} {
		assert.Equal(t, want, w.CategoryDisplayName(key))
	}
}

func TestHostsAnswerToBothNames(t *testing.T) {
	w := newWorld(t)
	for alias, want := range map[string]string{
		"ActorHost": "Actor Host", "FxHost": "Fx Host", "FxCPUHost": "Fx Host (CPU)", "SoundHost": "Sound Host",
		"ProjectileHost": "Projectile Host", "AgentHost": "Agent Host", "LootHost": "Loot Host",
	} {
		assert.Equal(t, want, w.CategoryDisplayName(alias))
		assert.Equal(t, w.CategoryFragmentNames("Host."+strings.TrimSuffix(alias, "Host")), w.CategoryFragmentNames(alias))
	}
}

func TestPickerLists(t *testing.T) {
	const placed, host = "Locating Rotating Scaling Determinism EntityFlags ", "Locating Determinism HostHierarchy "
	w := newWorld(t)
	for _, c := range components() {
		if name := fmt.Sprintf("%T", c); !strings.HasSuffix(name, "Tag") {
			w.spawn(c)
		}
	}
	for category, want := range map[string]string{
		"Agent": `MainType SubType Team Determinism EntityFlags Locating Rotating Scaling Collider Health Move Moving Navigating
			Trace Tracing Attack Attacking Avoidance Gather Gathering Visualizing Statistics PhysicsShared LODShared`,
		"Projectile": placed + `ProjectileParams ProjectileRuntime InterpedMove InterpedMoving BallisticMove BallisticMoving
			TrackingMove TrackingMoving`,
		"Loot":            placed + "SubType Team LootParams LootRuntime LootReward LootRendering LootSpawnPath LootGatherPath",
		"FxEntity":        placed + "StyleType FxParams",
		"Obstacle":        "Locating Determinism SphereObstacle BoxObstacle",
		"Debuff":          "Determinism HostHierarchy SlowDebuff TemporalDamager",
		"Host.Actor":      host + "ActorConfig",
		"Host.Fx":         host + "FxConfig",
		"Host.FxCPU":      host + "FxConfig",
		"Host.Sound":      host + "SoundConfig",
		"Host.Projectile": host + "ProjectileConfig",
		"Host.Agent":      host + "AgentConfig",
		"Host.Loot":       host + "LootConfig",
	} {
		assert.Equal(t, strings.Fields(want), w.CategoryFragmentNames(category), category)
	}
	assert.Subset(t, w.WatchableFragmentNames(),
		strings.Fields("Damage Defence Animating HealthBar Dying Debuffing ProjectileRendering AnimShared TracingShared"))
	assert.Contains(t, w.WatchablePropertyNames("PhysicsShared"), "ColliderMult")
	assert.Contains(t, w.WatchablePropertyNames(" ffxconfig "), "Pooled")
}

func TestOverlays(t *testing.T) {
	w := newWorld(t)
	agent := w.spawn(AgentTag{}, Determinism{1}, EntityFlags{FlagActivated | FlagDying}, Locating{v(10, 20, 30)},
		Collider{Radius: 40, Height: 100}, Scaling{2}, PhysicsShared{&PhysicsSettings{ColliderMult: 1.25}})
	w.spawn(DebuffTag{}, Determinism{2}, HostHierarchy{agent}, SlowDebuff{Strength: 0.5})
	w.spawn(DebuffTag{}, Determinism{3}, HostHierarchy{}, SlowDebuff{}) // attached to nothing
	w.spawn(HostTag{}, Determinism{4}, Locating{}, FxConfig{})
	w.spawn(HostTag{}, Determinism{5}, Locating{}, FxConfig{}, CPUInterpolationTag{})
	w.spawn(LootTag{}, Determinism{6}, EntityFlags{}, Locating{}, LootRuntime{State: LootExpired})

	s := debugcore.DefaultOverlaySettings()
	s.Enable = true
	for _, text := range strings.Fields(`Agent:PhysicsShared.ColliderMult Agent:EntityFlags.Bits
		Debuff:SlowDebuff.Strength Host.FxCPU:FxConfig.Pooled Loot:LootRuntime.State`) {
		overlay, err := debugcore.ParseOverlay(text)
		require.NoError(t, err)
		s.Overlays = append(s.Overlays, overlay)
	}
	frame, err := w.DrawTextOverlays(s)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"yellow String 10,20,210 #1 1.25",
		"yellow String 10,20,202.5 #1 Activated|Dying",
		"yellow String 10,20,210 #2 0.5",
		"yellow String 0,0,0 #5 false",
		"yellow String 0,0,0 #6 Expired",
	}, sketch(&frame))
}

func TestAttachRegistersNothing(t *testing.T) {
	w := newWorld(t)
	_, err := w.DrawWorld(w.only("AgentCollider"))
	require.NoError(t, err)
	w.CollectStats(nil)
	assert.Empty(t, arche.ComponentIDs(&w.world))
}

func TestFlagsString(t *testing.T) {
	assert.Equal(t, "0", Flags(0).String())
	assert.Equal(t, "Activated|Appearing|BeingHit|0x1000", (FlagAppearing | FlagBeingHit | FlagActivated | 1<<12).String())
}

func TestAtan2(t *testing.T) {
	for angle := -3.14; angle < 3.14; angle += 0.003 {
		require.InDelta(t, angle, atan2(5*math.Sin(angle), 5*math.Cos(angle)), 1e-7)
	}
	assert.Zero(t, atan2(0, 0))
	assert.InDelta(t, math.Pi, atan2(0, -1), 1e-7)
	assert.True(t, math.IsNaN(atan2(math.NaN(), 1)))
}
