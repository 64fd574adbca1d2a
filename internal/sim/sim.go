// Package sim is the seeded simulation that loadgen, the benchmarks and the tests attach a debugger to.
// It is made of the fragments of package battle, and has two scenes.
//
// In [Battle], two armies meet in skirmishes of 16 against 16, along winding fronts. Agents patrol, sleep, chase,
// fight and die, and reinforcements take their places. They throw three kinds of projectile, drop and collect loot,
// and walk around obstacles. 70% of the entities are agents. Projectiles, loot and hosts are about 7% each, and the
// rest are effects, obstacles and debuffs. Every entity comes from a pool of fixed size, and a spawn that finds its pool
// empty is skipped. The lowest UIDs are in the middle of the field, and scattered in storage.
// That is because each spawn gets a new UID from its skirmish's block, and skirmishes are numbered outwards. An agent
// sees only its own skirmish.
//
// In [Agents], agents with random states walk in a disc. They have what the agent layers need, but no targets.
//
// A simulation runs on one goroutine, allocates nothing once it is under way, and gives the same bits on
// every platform. To stay reproducible, it rounds each product before adding it, so that arm64
// cannot fuse the two operations, and it uses no trigonometry from package math.
package sim

import (
	"math/rand/v2"

	arche "github.com/mlange-42/arche/ecs"
)

// TicksPerSecond is the number of steps in a second of simulated time.
const TicksPerSecond = 30

const tickSeconds = float32(1) / TicksPerSecond

// scene is what differs between the battle and the crowd of agents.
type scene interface {
	step()
	// replaceAgent destroys a random agent and builds another.
	replaceAgent()
	agentCount() int
}

// sceneBase is the state that both scenes have.
type sceneBase struct {
	agentComponents
	world  *arche.World
	random random
	tick   int64
	radius float32
	// pools holds the counters of every pool, by the key of the pool's stats row.
	pools       map[string][]*poolCounters
	beginSystem func(name string)
}

// Sim is a world and the systems that advance it.
type Sim struct {
	base  *sceneBase
	scene scene
	churn float64
	// pendingChurn is the fraction of an agent that is still to be replaced, carried to the next tick.
	pendingChurn float64
}

// New builds the world of tick 0.
func New(config Config) (*Sim, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	const tableRows, relationTableRows = 128, 4
	world := arche.NewWorld(tableRows, relationTableRows)
	base := &sceneBase{
		agentComponents: registerAgentComponents(&world),
		world:           &world,
		random:          random{rand.New(rand.NewPCG(config.Seed, 0))},
		pools:           map[string][]*poolCounters{},
		beginSystem:     func(string) {},
	}
	s := &Sim{base: base, churn: config.Churn}
	if config.Scene == Battle {
		s.scene = newWar(s.base, config.Entities)
	} else {
		s.scene = newCrowd(s.base, config)
	}
	s.base.resetPoolCounters()
	return s, nil
}

// World returns the simulation's world.
func (s *Sim) World() *arche.World { return s.base.world }

// Ticks returns the number of steps so far.
func (s *Sim) Ticks() int64 { return s.base.tick }

// Radius returns how far the field reaches from the origin. In the agents scene, a fraction p of the
// entities is within Radius × √p of the origin.
func (s *Sim) Radius() float32 { return s.base.radius }

// OnSystem sets a function that Step calls just before each system, with the system's name. It is
// meant for a debugger's BeginSystem.
func (s *Sim) OnSystem(begin func(name string)) { s.base.beginSystem = begin }

// Step advances the simulation by one tick.
func (s *Sim) Step() {
	s.base.tick++
	s.base.resetPoolCounters()
	s.scene.step()
	if s.churn > 0 {
		s.base.run("Churn", s.replaceAgents)
	}
}

func (s *Sim) replaceAgents() {
	s.pendingChurn += float64(s.churn * float64(s.scene.agentCount()))
	for ; s.pendingChurn >= 1; s.pendingChurn-- {
		s.scene.replaceAgent()
	}
}

func (s *sceneBase) run(name string, system func()) {
	s.beginSystem(name)
	system()
}

func (s *sceneBase) resetPoolCounters() {
	for _, pools := range s.pools {
		for _, c := range pools {
			c.fromPool = 0
			c.fresh = 0
		}
	}
}

// dueRange spreads n items evenly over period ticks, and returns the range that is due on this tick.
func (s *sceneBase) dueRange(n, period int) (start, end int) {
	phase := s.tick % int64(period)
	start = int(int64(n) * phase / int64(period))
	end = int(int64(n) * (phase + 1) / int64(period))
	return start, end
}
