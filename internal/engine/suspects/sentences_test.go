package suspects_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

type Ledger struct {
	Level  float64
	Left   time.Duration
	Serial int64
	Any    any
	Towns  map[string]float64
}

type Gate struct {
	Visits atomic.Int64
	Open   atomic.Bool
}

func TestSentencesAreTrueOfTheRun(t *testing.T) {
	for want, write := range map[string]func(a *abbey, l *Ledger){
		"went from 1 to 1.000001. It had been from 0 to 1 ": func(a *abbey, l *Ledger) {
			l.Level = choose(a, float64(a.tick%2), 1.000001)
		},
		"went from 1s to 1h0m0s. It had been from 0s to 1s ": func(a *abbey, l *Ledger) {
			l.Left = choose(a, time.Duration(a.tick%2)*time.Second, time.Hour)
		},
		"went from 1 to about 4.6117e+18.": func(a *abbey, l *Ledger) { l.Serial = choose(a, int64(a.tick%2), 1<<62+1) },
		"Gate.Visits went from 1 to -7.": func(a *abbey, _ *Ledger) {
			gate := ark.GetResource[Gate](a.World)
			gate.Visits.Store(choose(a, int64(a.tick%2), -7))
			gate.Open.Store(a.tick%2 == 0)
		},
		"Ledger.Any became NaN.": func(a *abbey, l *Ledger) {
			l.Any = choose(a, []any{1, 0.5}[min(a.tick/100, 1)], any(math.NaN()))
		},
		"became NaN. It had never been that.": func(a *abbey, l *Ledger) {
			l.Level = choose(a, []float64{1, math.Inf(1)}[a.tick%2], math.NaN())
		},
		`then tick 401, Work: Ledger.Towns["St. Ives"] became NaN.`: func(a *abbey, l *Ledger) {
			l.Towns = map[string]float64{"St. Ives": l.Level}
			l.Level = choose(a, l.Level+1, math.NaN())
		},
	} {
		a := newAbbey(t, 1, eachSystem)
		ledger := new(Ledger)
		ark.AddResource(a.World, ledger)
		ark.AddResource(a.World, new(Gate))
		a.run(ticks, bugTick, system{"Work", func(a *abbey) { write(a, ledger) }})
		require.Contains(t, hunt(t, a.open(t), record.SuspectOptions{}).String(), want)
	}
}

func TestASearchHasTheNameOfItsTickWhenALaterTypeTakesThat(t *testing.T) {
	a := newAbbey(t, 1, eachSystem)
	inner := new(Inner)
	ark.AddResource(a.World, inner)
	a.run(ticks, bugTick, system{"Work", func(a *abbey) {
		inner.Level += choose(a, 1.25, -1.25)
		if a.tick == bugTick+50 {
			ark.NewMap[Inner](a.World).NewEntity(&Inner{-5})
		}
	}})
	found := hunt(t, a.open(t), record.SuspectOptions{})
	require.Len(t, found.List, 1, found)
	require.Equal(t, "Inner#1.Level", requireFirst(t, found, bugTick, "Work").Field)
	require.Equal(t, "Inner.Level == 497.5", found.List[0].Search)
}

func TestASentenceWithNoSystemStartsWithACapital(t *testing.T) {
	a := newAbbey(t, 1, record.Options{})
	a.run(ticks, bugTick, system{"Replace", replace})
	require.Contains(t, hunt(t, a.open(t), record.SuspectOptions{}).String(), "\n   The program ")
}

func TestWhatGrowsInTheHealthyRunIsNoLeak(t *testing.T) {
	growing := recordAbbey(t, ticks, bugTick, system{"Post", post})
	found := hunt(t, growing, record.SuspectOptions{Against: growing})
	require.Equal(t, "ticks 0 to 500, against 500 healthy ticks: nothing broke what was usual. "+
		"What the healthy run does too is usual.", found.String())
}

func TestAHealthyRunThatTeachesLittleIsNamed(t *testing.T) {
	buggy := recordAbbey(t, 20, never, system{"Age", age})
	against := func(healthy *record.Recording) string {
		return hunt(t, buggy, record.SuspectOptions{Against: healthy}).LeftOut
	}
	require.Empty(t, against(buggy))
	require.Contains(t, against(recordAbbey(t, 20, never, system{"Serve", serve})), "none of this run's systems")
	a := newAbbey(t, 1, record.Options{})
	a.run(20, never, system{"Age", age})
	require.Contains(t, against(a.open(t)), "only one of the two runs was recorded with EachSystem")
}

type (
	Cellar struct {
		Casks  []Cask
		Keys   map[Label]int
		Guests map[ark.Entity]ark.Entity
		Queue  []ark.Entity
		Spare  *Cask
		Any    any
		Note   string
		Mood   Mood
		Stamp  uint64
	}
	Cask struct {
		Litres float32
		Owner  ark.Entity
		Next   *Cask
	}
	Serves struct{ ark.RelationMarker }
)

// upheavals change the shape of a world, so that values move, vanish and share their memory.
var upheavals = []func(a *abbey, c *Cellar){
	func(a *abbey, c *Cellar) { c.Casks = append(c.Casks, Cask{a.random.Float32(), a.anyEntity(), c.Spare}) },
	func(_ *abbey, c *Cellar) { c.Casks = c.Casks[min(1, len(c.Casks)):] },
	func(_ *abbey, c *Cellar) { c.Casks = nil },
	func(a *abbey, c *Cellar) { c.Keys = map[Label]int{{"a", a.tick % 3}: 1 + a.tick%4} },
	func(_ *abbey, c *Cellar) { clear(c.Keys) },
	func(a *abbey, c *Cellar) { c.Guests = map[ark.Entity]ark.Entity{a.anyEntity(): a.anyEntity()} },
	func(_ *abbey, c *Cellar) { c.Guests = nil },
	func(a *abbey, c *Cellar) { c.Queue = slices.Insert(c.Queue[:len(c.Queue)%5], 0, a.anyEntity()) },
	func(a *abbey, c *Cellar) { c.Spare = &Cask{Litres: float32(a.tick), Next: c.Spare} },
	func(_ *abbey, c *Cellar) { c.Spare = nil },
	func(a *abbey, c *Cellar) { c.Any = []any{c.Spare, a.tick, c.Queue, nil, c}[a.tick%5] },
	func(a *abbey, c *Cellar) { c.Note = time.Duration(a.tick).String() },
	func(_ *abbey, c *Cellar) { c.Mood = (c.Mood + 1) % 3 },
	func(a *abbey, c *Cellar) { c.Stamp = a.random.Uint64() },
	func(a *abbey, _ *Cellar) {
		i := a.random.IntN(len(a.monks))
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
	},
	func(a *abbey, _ *Cellar) {
		serves := ark.NewMap[Serves](a.World)
		if e := a.anyEntity(); serves.Has(e) {
			serves.Remove(e)
		} else {
			serves.Add(e, &Serves{}, a.anyEntity())
		}
	},
	func(a *abbey, _ *Cellar) {
		if e := a.anyEntity(); ark.NewMap[Cellar](a.World).Has(e) {
			ark.NewMap[Cellar](a.World).Remove(e)
		}
	},
}

// Each system of a random program has a few habits, and breaks them late in the run.
func TestEachSearchMatchesInRandomPrograms(t *testing.T) {
	leads := 0
	for seed := range uint64(18) {
		a := newAbbey(t, seed, eachSystem)
		common := new(Cellar)
		ark.AddResource(a.World, common)
		var systems []system
		for _, name := range []string{"A", "B", "C"} {
			order := rand.New(rand.NewPCG(seed, uint64(name[0]))).Perm(len(upheavals))
			systems = append(systems, system{name, func(a *abbey) {
				for _, i := range order[:3] {
					cellar := common
					if e := a.anyEntity(); seed%3 != 0 {
						if cellars := ark.NewMap[Cellar](a.World); !cellars.Has(e) {
							cellars.Add(e, new(Cellar))
						}
						cellar = get[Cellar](a, e)
					}
					if a.tick > 150 && a.random.IntN(50) == 0 {
						i = a.random.IntN(len(upheavals))
					}
					upheavals[i](a, cellar)
				}
			}})
		}
		a.run(200, never, systems...)
		found := hunt(t, a.open(t), record.SuspectOptions{})
		require.NotContains(t, found.String(), "an entity for")
		require.NotContains(t, found.String(), " 0 ticks")
		leads += len(found.List)
	}
	require.Greater(t, leads, 20)
}
