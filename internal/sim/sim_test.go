package sim

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/ecs"
)

func build(t testing.TB, config Config) *Sim {
	t.Helper()
	s, err := New(config)
	if errors.Is(err, ErrTooFewTypes) {
		t.Skip(err)
	}
	require.NoError(t, err)
	return s
}

func run(s *Sim, ticks int) {
	for range ticks {
		s.Step()
	}
}

// effort scales a loop down for -short.
func effort(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

func forEachScene(t *testing.T, test func(t *testing.T, scene string)) {
	for _, scene := range []string{Battle, Agents} {
		t.Run(scene, func(t *testing.T) { test(t, scene) })
	}
}

// uidsOf returns every entity's UID, in storage order.
func uidsOf(s *Sim) (uids []int32) {
	for q := s.World().Query(arche.All()); q.Next(); {
		uids = append(uids, s.base.determinism.at(&q).UniqueID)
	}
	return uids
}

func TestSeedDecidesTheRun(t *testing.T) {
	forEachScene(t, func(t *testing.T, scene string) {
		hash := func(seed uint64, ticks int) uint64 {
			s := build(t, Config{Scene: scene, Entities: 1000, Seed: seed, Churn: 0.01})
			run(s, ticks)
			return s.Hash()
		}
		assert.Equal(t, hash(1, 100), hash(1, 100))
		assert.NotEqual(t, hash(1, 100), hash(2, 100))
		assert.NotEqual(t, hash(1, 100), hash(1, 101))
	})
}

func TestSystemsAreNamedAndThatChangesNothing(t *testing.T) {
	systems := map[string][]string{
		Battle: {"Think", "Walk", "Projectiles", "Loot", "Effects", "Obstacles", "Debuffs", "Hosts", "Reinforcements", "Corpses", "Spawn", "Churn"},
		Agents: {"Walk", "Churn"},
	}
	forEachScene(t, func(t *testing.T, scene string) {
		config := Config{Scene: scene, Entities: 1000, Churn: 0.01}
		named, plain := build(t, config), build(t, config)
		for range 20 {
			var names []string
			named.OnSystem(func(name string) { names = append(names, name) })
			named.Step()
			plain.Step()
			require.Equal(t, systems[scene], names)
			require.Equal(t, plain.Hash(), named.Hash())
		}
	})
}

func TestHashSeesOneBit(t *testing.T) {
	s := build(t, Config{Scene: Agents, Entities: 100})
	before := s.Hash()
	health := s.base.health.of(s.scene.(*crowd).platoons[0].members[57])
	health.Maximum = math.Float32frombits(math.Float32bits(health.Maximum) ^ 1)
	assert.NotEqual(t, before, s.Hash())
}

func TestWorldKeepsItsSizeAndDistinctUIDs(t *testing.T) {
	forEachScene(t, func(t *testing.T, scene string) {
		for _, entities := range []int{1, 2, 3, 15, 33, 49, 50, 51, 100, 777} {
			for _, churn := range []float64{0, 0.05, 1} {
				s := build(t, Config{Scene: scene, Entities: entities, Seed: uint64(entities), Churn: churn})
				run(s, min(effort(900), effort(60_000)/entities))
				uids := uidsOf(s)
				slices.Sort(uids)
				require.Len(t, uids, entities)
				require.Len(t, slices.Compact(uids), entities)
				require.False(t, s.World().IsLocked())
			}
		}
	})
}

func TestStepAllocatesNothing(t *testing.T) {
	forEachScene(t, func(t *testing.T, scene string) {
		s := build(t, Config{Scene: scene, Entities: 1000, Churn: 0.001})
		run(s, 30)
		// The count is of the whole process, so it takes an average to ignore the runtime's rare own.
		assert.Zero(t, testing.AllocsPerRun(4, func() { run(s, 50) }))
	})
}

func TestBytesCoversTheHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("builds large worlds")
	}
	forEachScene(t, func(t *testing.T, scene string) {
		// Tables double, so a size just below a power of two leaves little that is never touched.
		config := Config{Scene: scene, Entities: map[string]int{Battle: 46_000, Agents: 65_000}[scene]}
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		s := build(t, config)
		runtime.GC()
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(s)
		held := int64(after.HeapAlloc) - int64(before.HeapAlloc)
		assert.Less(t, held, config.Bytes())
		assert.Greater(t, held, config.Bytes()/2)
	})
}

func TestConfigErrors(t *testing.T) {
	for want, config := range map[string]Config{
		`unknown scene "war"`:   {Scene: "war", Entities: 1},
		"0 entities":            {Scene: Agents},
		"want 1 to 100000000":   {Scene: Agents, Entities: MaxEntities + 1},
		"churn NaN":             {Scene: Agents, Entities: 1, Churn: math.NaN()},
		"churn 1.5":             {Scene: Agents, Entities: 1, Churn: 1.5},
		"unknown UID order":     {Scene: Agents, Entities: 1, Order: 9},
		"3 tables":              {Scene: Agents, Entities: 2, Tables: 3},
		"only the agents scene": {Scene: Battle, Entities: 9, Tables: 2},
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, want)
	}
	assert.NoError(t, Config{Scene: Agents, Entities: MaxEntities}.Check())
	assert.Equal(t, arche.MaskTotalBits == 64, errors.Is(Config{Scene: Battle, Entities: 1}.Check(), ErrTooFewTypes))
}

func TestCrowdOrders(t *testing.T) {
	uids := func(order Order) []int32 {
		return uidsOf(build(t, Config{Scene: Agents, Entities: 600, Order: order, Tables: 7}))
	}
	ascending, descending, shuffled, zeros := uids(Ascending), uids(Descending), uids(Shuffled), uids(DescendingWithZeros)
	for row := range 600 {
		require.EqualValues(t, row+1, ascending[row])
		require.EqualValues(t, 600-row, descending[row])
	}
	assert.NotEqual(t, ascending, shuffled)
	assert.Equal(t, ascending, slices.Sorted(slices.Values(shuffled)))
	descending[0], descending[256], descending[512] = 0, 0, 0
	assert.Equal(t, descending, zeros)
}

func TestCrowdKeepsItsTables(t *testing.T) {
	for _, tables := range []int{1, 2, 64, 500} {
		s := build(t, Config{Scene: Agents, Entities: 500, Tables: tables, Churn: 0.2})
		run(s, 20)
		assert.Len(t, ecs.FromArche(s.World()).Tables(nil), tables)
		stats, _ := s.poolStats("Agent")
		assert.Equal(t, 100, stats.Fresh, "the churn of %d tables", tables)
	}
}

func TestCrowdFillsItsDiscEvenly(t *testing.T) {
	s := build(t, Config{Scene: Agents, Entities: 4000})
	run(s, 100)
	within := map[float32]int{0.5: 0, 1.001: 0}
	for q := s.World().Query(arche.All()); q.Next(); {
		for share := range within {
			if ground(s.base.locating.at(&q).Location).Length() <= share*s.Radius() {
				within[share]++
			}
		}
	}
	assert.InDelta(t, 1000, within[0.5], 100)
	assert.Equal(t, 4000, within[1.001])
}

// The searches that the manual offers as tripwires must never match in a healthy battle.
func TestBattleStaysSound(t *testing.T) {
	s := build(t, Config{Scene: Battle, Entities: 1000, Churn: 0.002})
	w := s.scene.(*war)
	for range effort(300) {
		run(s, 10)
		fighting := 0
		for q := w.world.Query(arche.All(w.locating.id)); q.Next(); {
			if at := w.locating.at(&q).Location; !(at.Length() < 2*s.Radius()) {
				t.Fatalf("tick %d: an entity has strayed to %v", s.Ticks(), at)
			}
			if !q.Has(w.agentTag.id) {
				continue
			}
			flags, dying := w.flags.at(&q).Bits, q.Has(w.dying.id)
			fights := flags&battle.FlagActivated != 0 && !dying
			if dying != (flags&battle.FlagDying != 0) || fights != w.fighting(q.Entity()) ||
				fights != (w.health.at(&q).Current > 0) {
				t.Fatalf("tick %d: an agent is %v with %v", s.Ticks(), flags, *w.health.at(&q))
			}
			if fights {
				fighting++
			}
		}
		require.Greater(t, fighting, w.agentCount()*3/4, "reinforcements keep up")
	}
}

func TestBattleUsesEveryComponent(t *testing.T) {
	s := build(t, Config{Scene: Battle, Entities: 2000})
	run(s, 100)
	storage := ecs.FromArche(s.World())
	components := storage.Components()
	written := map[ecs.ID]bool{}
	for i, table := range storage.Tables(nil) {
		for id := range table.Mask.All() {
			kind := components[id].Type
			column := reflect.SliceAt(kind, storage.Column(i, id), table.Len)
			for row := 0; row < table.Len && !written[id]; row++ {
				written[id] = kind.Size() == 0 || !column.Index(row).IsZero()
			}
		}
	}
	assert.Len(t, components, 68)
	for id, c := range components {
		assert.True(t, written[ecs.ID(id)], "%v is zero everywhere", c.Type)
	}
}

func TestFacing(t *testing.T) {
	for _, direction := range []vec{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {X: 0.6, Y: -0.8}, {X: -0.8, Y: 0.6}} {
		assert.Less(t, forwardOf(facing(direction)).Sub(direction).Length(), float32(1e-6), direction)
	}
}

func TestWaveFollowsTheSine(t *testing.T) {
	for turns := -2.0; turns < 2; turns += 0.01 {
		require.InDelta(t, math.Sin(2*math.Pi*turns), approxSine(float32(turns)), 0.06)
	}
}

// These change with any change to the simulation. What matters is that they hold on every platform:
// a product that arm64 fuses into a sum shows here.
func TestSameRunOnEveryPlatform(t *testing.T) {
	forEachScene(t, func(t *testing.T, scene string) {
		s := build(t, Config{Scene: scene, Entities: 1000, Seed: 7, Churn: 0.001})
		run(s, 150)
		assert.Equal(t, map[string]uint64{Battle: 0xf628a0016bb952bd, Agents: 0xbc53bb8c33ff7a39}[scene], s.Hash())
	})
}

func TestRisingUIDsReplaceTheOldest(t *testing.T) {
	const n, replaced = 1000, 250
	for _, config := range []Config{{}, {Order: Ascending}, {Order: Descending, Tables: 7}} {
		config.Scene, config.Entities, config.Rising, config.Churn = Agents, n, true, float64(replaced)/n
		s := build(t, config)
		for tick := 1; tick < 10; tick++ {
			s.Step()
			uids := slices.Sorted(slices.Values(uidsOf(s)))
			require.Len(t, slices.Compact(uids), n)
			require.Equal(t, []int{tick*replaced + 1, tick*replaced + n}, []int{int(uids[0]), int(uids[n-1])})
		}
	}
	require.ErrorContains(t, Config{Scene: Agents, Entities: n, Rising: true}.Check(), "churn above 0")
	require.ErrorContains(t, Config{Scene: Agents, Entities: n, Rising: true, Churn: 1, Order: DescendingWithZeros}.Check(), "must all differ")
}
