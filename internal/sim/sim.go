// Package sim is the seeded simulation that loadgen, the benchmarks and the tests debug.
//
// It runs on one goroutine, allocates nothing once it is under way, and gives the same bits on
// every platform. For that it rounds each product before adding it, so that arm64 cannot fuse the
// two, and it uses no trigonometry from package math.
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

// stage is the state that both scenes have.
type stage struct {
	agentComponents
	world  *arche.World
	random random
	tick   int64
	radius float32
	// pools are the ones that report churn, by the key of their stats row.
	pools       map[string][]*churn
	beginSystem func(name string)
}

// Sim is a world and the systems that advance it.
type Sim struct {
	stage     *stage
	scene     scene
	churn     float64
	churnOwed float64
}

// New builds the world of tick 0.
func New(config Config) (*Sim, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	const tableRows, relationTableRows = 128, 4
	world := arche.NewWorld(tableRows, relationTableRows)
	s := &Sim{churn: config.Churn, stage: &stage{
		agentComponents: registerAgentComponents(&world),
		world:           &world,
		random:          random{rand.New(rand.NewPCG(config.Seed, 0))},
		pools:           map[string][]*churn{},
		beginSystem:     func(string) {},
	}}
	if config.Scene == Battle {
		s.scene = newWar(s.stage, config.Entities)
	} else {
		s.scene = newCrowd(s.stage, config)
	}
	s.stage.resetChurn()
	return s, nil
}

// World returns the simulation's world.
func (s *Sim) World() *arche.World { return s.stage.world }

// Ticks returns the number of steps so far.
func (s *Sim) Ticks() int64 { return s.stage.tick }

// Radius returns how far the field reaches from the origin. In the agents scene, a share p of the
// entities is within Radius × √p of the origin.
func (s *Sim) Radius() float32 { return s.stage.radius }

// OnSystem has each Step call begin just before each system, with its name. It is meant for a
// debugger's BeginSystem.
func (s *Sim) OnSystem(begin func(name string)) { s.stage.beginSystem = begin }

// Step advances the simulation by one tick.
func (s *Sim) Step() {
	s.stage.tick++
	s.stage.resetChurn()
	s.scene.step()
	if s.churn > 0 {
		s.stage.run("Churn", s.replaceAgents)
	}
}

func (s *Sim) replaceAgents() {
	s.churnOwed += float64(s.churn * float64(s.scene.agentCount()))
	for ; s.churnOwed >= 1; s.churnOwed-- {
		s.scene.replaceAgent()
	}
}

func (s *stage) run(name string, system func()) {
	s.beginSystem(name)
	system()
}

func (s *stage) resetChurn() {
	for _, pools := range s.pools {
		for _, c := range pools {
			c.fromPool, c.fresh = 0, 0
		}
	}
}

// dueRange returns the part of n things that is due on this tick, if each is due once in period ticks.
func (s *stage) dueRange(n, period int) (start, end int) {
	phase := s.tick % int64(period)
	return int(int64(n) * phase / int64(period)), int(int64(n) * (phase + 1) / int64(period))
}
