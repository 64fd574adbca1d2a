package suspects_test

import (
	"slices"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// Garden is a resource for the habits that the monks have no field for.
type Garden struct {
	Damp     float64
	Bed      int
	Yields   []float64
	Visitors map[ark.Entity]int
}

// pray sends monks to prayer for a few ticks each. If it is buggy, it leaves out one of those who are there.
func pray(a *abbey, _ *Garden) {
	isSkipped := a.isBuggy
	for _, e := range a.monks {
		monk := get[Monk](a, e)
		switch {
		case monk.Mood == 0:
			monk.Mood = Mood(a.random.IntN(2))
		case isSkipped:
			isSkipped = false
		default:
			monk.Age++
			monk.Mood = Mood(a.random.IntN(2))
		}
	}
}

// Each of these breaks a habit in one tick, and is listed with a sentence that has some words.
var brokenHabits = map[string]func(a *abbey, g *Garden){
	"When Work raised that, it had always put back the value from before the last change": func(a *abbey, g *Garden) {
		bed := (a.tick + 1) / 2 % len(g.Yields)
		g.Yields[bed] = 0.5
		if a.tick%2 == 0 {
			g.Yields[bed] = float64(1 + choose(a, bed, 2))
		}
	},
	"had always made that 0 then, which took a change": func(a *abbey, _ *Garden) {
		monk := get[Monk](a, a.monks[(a.tick+1)/2%16])
		monk.Mood = Mood(a.tick % 2)
		if monk.Mood == 1 {
			monk.Cell = 1 + a.random.IntN(5)
		} else if !a.isBuggy {
			monk.Cell = 0
		}
	},
	"as it was, though Monk.Mood == 1. When it changed that, it had done so as often as there were such entities": pray,
	"from 2 to 3.5. No system had changed that field, in 400 ticks": func(a *abbey, g *Garden) {
		if a.isBuggy {
			g.Yields[1] = 3.5
		}
	},
	"a key of Garden.Visitors still led to it": func(a *abbey, g *Garden) {
		i := a.tick % 16
		if !a.isBuggy {
			delete(g.Visitors, a.monks[i])
		}
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
		g.Visitors[a.monks[i]] = 1
	},
	"Garden.Bed went from 399 to 1.": func(a *abbey, g *Garden) {
		g.Bed = (g.Bed + 1) % bugTick
		if a.isBuggy {
			g.Bed = 1
		}
	},
	"to 1.01. It had been from 0 to 0.9": func(a *abbey, g *Garden) {
		g.Damp = choose(a, 0.93*a.random.Float64()*a.random.Float64(), 1.01)
		if a.tick == 5 {
			g.Damp = 0.95
		}
	},
	"the field had reached": func(a *abbey, g *Garden) {
		switch {
		case a.isBuggy:
			g.Damp = 10.3
		case g.Damp > 10:
			g.Damp = min(g.Damp*1.2, 1000)
		default:
			g.Damp = 3 + 3*(a.random.Float64()+a.random.Float64())
		}
	},
	"From then on it changed that field in 101 ticks of 101": func(a *abbey, g *Garden) {
		a.Bells = 1 - a.Bells
		if a.isBuggy || g.Bed > 0 {
			g.Bed++
		}
	},
	"Monk.Age of #2 (entity 2.0) then ended each of the last 100 ticks with the same value": func(a *abbey, g *Garden) {
		g.Bed = choose(a, g.Bed, 1)
		for _, e := range a.monks[g.Bed:] {
			get[Monk](a, e).Age++
		}
	},
}

func huntInGarden(t *testing.T, buggyTick int, run func(*abbey, *Garden)) record.Suspects {
	t.Helper()
	a := newAbbey(t, 1, eachSystem)
	garden := &Garden{Yields: []float64{1, 2, 3, 4, 5}, Visitors: map[ark.Entity]int{}}
	ark.AddResource(a.World, garden)
	a.run(ticks, buggyTick, system{"Work", func(a *abbey) { run(a, garden) }})
	return hunt(t, a.open(t), record.SuspectOptions{})
}

func TestABrokenHabitIsFoundWhereItBegins(t *testing.T) {
	for words, run := range brokenHabits {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			assert.Empty(t, huntInGarden(t, never, run).List)
			found := huntInGarden(t, bugTick, run)
			requireFirst(t, found, bugTick, "Work")
			assert.Contains(t, found.String(), words)
		})
	}
}

func TestAnOrderByChanceIsNoLead(t *testing.T) {
	// The soup stays below 6 and so below every size, until one day it is 6.
	found := huntInGarden(t, bugTick, func(a *abbey, _ *Garden) {
		for i, e := range a.monks {
			*get[Bowl](a, e) = Bowl{Size: 5 + 10*(i/2), Soup: choose(a, a.random.IntN(6), 6)}
		}
	})
	for _, s := range found.List {
		for _, lead := range slices.Concat([]record.Lead{s.Lead}, s.Also) {
			assert.NotEqual(t, "out of order", lead.Rule, lead)
		}
	}
}

func TestAFieldThatIsCopiedAsAlwaysIsNotOutOfOrder(t *testing.T) {
	type Jug struct{ Level, Measure, Rim int }
	// Each jug is filled to its measure and emptied, and is then replaced. The measure is usually its rim.
	huntInJugs := func(spill, largerMeasure int) string {
		var jug ark.Entity
		return huntInGarden(t, never, func(a *abbey, _ *Garden) {
			switch a.tick % 4 {
			case 1:
				rim := 5 + a.random.IntN(20)
				jug = ark.NewMap[Jug](a.World).NewEntity(&Jug{Measure: rim, Rim: rim})
				if a.tick == bugTick+1 {
					*get[Jug](a, jug) = Jug{Measure: 10 + largerMeasure, Rim: 10}
				}
			case 2:
				get[Jug](a, jug).Level = get[Jug](a, jug).Measure
				if a.tick == bugTick+2 {
					get[Jug](a, jug).Level += spill
				}
			case 3:
				get[Jug](a, jug).Level = 0
			default:
				a.RemoveEntity(jug)
			}
		}).String()
	}
	assert.Contains(t, huntInJugs(1, 0), "the first had been at most the second")
	assert.NotContains(t, huntInJugs(0, 1), "the first had been at most the second")
}

// One step can hold several writes to a value, and a recording has only their sum.
func TestAnAmountThatIsPaidTwiceIsNoLead(t *testing.T) {
	found := huntInGarden(t, bugTick, func(a *abbey, _ *Garden) {
		e := a.anyEntity()
		size := get[Bowl](a, e).Size
		if a.isBuggy {
			e = slices.MinFunc(a.monks, func(x, y ark.Entity) int { return get[Bowl](a, x).Size - get[Bowl](a, y).Size })
			size = 2 * get[Bowl](a, e).Size
		}
		get[Monk](a, e).Coins += size
	})
	assert.Empty(t, found.List)
}

func TestWhatIsCreatedOrRemovedIsNamed(t *testing.T) {
	found := huntInGarden(t, bugTick, func(a *abbey, _ *Garden) {
		i := a.tick % 16
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
		if !a.isBuggy {
			a.Choir = append(a.Choir, ark.Entity{})
		}
	})
	require.Regexp(t, `Work (created|removed) #\d+ \(entity \S+\) with (its )?\w+, and did not`, found.String())
}

func TestAStoredSumThatPartsFromItsTermsIsAStrongLead(t *testing.T) {
	found := hunt(t, recordAbbey(t, ticks, bugTick, system{"Work", func(a *abbey) {
		gift := 5 + a.random.IntN(20)
		a.anyMonk().Coins += gift
		a.Bells += choose(a, gift, gift%20+5+1)
	}}), record.SuspectOptions{})
	assert.False(t, requireFirst(t, found, bugTick, "Work").Weak)
}

func TestWhatAHealthyProgramDoesNowAndThenIsNoLead(t *testing.T) {
	type Porch struct {
		Lost  int
		Queue []int32
	}
	for name, run := range map[string]func(*abbey, *Porch){
		"four events in one tick": func(a *abbey, p *Porch) { p.Lost += choose(a, 1, 4) },
		"a count that passes the length of an empty list": func(a *abbey, p *Porch) {
			p.Queue = make([]int32, a.tick%2)
			if a.isBuggy {
				p.Lost++
			}
		},
	} {
		a := newAbbey(t, 1, eachSystem)
		porch := new(Porch)
		ark.AddResource(a.World, porch)
		a.run(ticks, bugTick, system{"Work", func(a *abbey) { run(a, porch) }})
		assert.Empty(t, hunt(t, a.open(t), record.SuspectOptions{}).List, name)
	}
}

func TestATickWithNothingToAddUpIsNoLead(t *testing.T) {
	// Spend keeps the sum below its highest value. A value at its limit would be excused for that reason alone.
	recording := recordAbbey(t, ticks, bugTick,
		system{"Collect", func(a *abbey) { a.Bells += choose(a, 1+a.random.IntN(9), 0) }},
		system{"Spend", func(a *abbey) { a.Bells -= a.Bells / 10 }})
	assert.Empty(t, hunt(t, recording, record.SuspectOptions{}).List)
}
