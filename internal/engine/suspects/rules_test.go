package suspects_test

import (
	"math"
	"slices"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func warm(a *abbey) { a.anyMonk().Warmth = choose(a, a.random.Float64(), math.NaN()) }

func serve(a *abbey) { get[Bowl](a, a.anyEntity()).Soup = choose(a, a.random.IntN(5), -3) }

func age(a *abbey) {
	for _, e := range a.monks[choose(a, 0, 1):] {
		get[Monk](a, e).Age++
	}
}

func trade(a *abbey) {
	price := 1 + a.random.IntN(20)
	get[Monk](a, a.monks[a.tick%16]).Coins -= price
	get[Monk](a, a.monks[(a.tick+5)%16]).Coins += choose(a, price, price%20+1)
}

// replace removes a monk, and makes another.
func replace(a *abbey) {
	i := a.random.IntN(len(a.monks))
	gone := a.monks[i]
	a.RemoveEntity(gone)
	a.monks[i] = a.newMonk()
	get[Monk](a, a.monks[i]).Friend = a.monks[(i+1)%16]
	before := get[Monk](a, a.monks[(i+15)%16])
	before.Friend = choose(a, a.monks[i], gone)
}

func post(a *abbey) {
	ark.NewMap1[Letter](a.World).NewEntity(&Letter{})
	var old []ark.Entity
	for q := ark.NewFilter1[Letter](a.World).Query(); q.Next(); {
		q.Get().Age = min(q.Get().Age+1, 5)
		if q.Get().Age == 5 {
			old = append(old, q.Entity())
		}
	}
	if a.isBuggy || a.Bells > 0 {
		a.Bells = 1
		return
	}
	for _, e := range old {
		a.RemoveEntity(e)
	}
}

var bugs = []struct {
	rule, field, text string
	run               func(*abbey)
}{
	{"not finite", "Monk.Warmth", "became NaN. It had been finite", warm},
	{"odd value", "Bowl.Soup", "to -3. It had been from 0 to 4 for 400 ticks", serve},
	{"jump", "Abbey.Bells", "went from 399 to 398. The changes that Work made to it had been always 1", func(a *abbey) {
		a.Bells += choose(a, 1, -1)
	}},
	{"new transition", "Monk.Mood", "Work had only changed it from", func(a *abbey) {
		monk := a.anyMonk()
		monk.Mood = (monk.Mood + choose[Mood](a, 1, 2)) % 3
	}},
	{"rare writer", "Monk.Friend", "It had changed other things in 3,999 ticks, and never that", func(a *abbey) {
		a.Bells = 1 - a.Bells
		a.anyMonk().Friend = choose(a, ark.Entity{}, a.monks[0])
	}},
	{"missed write", "Monk.Age", "as it was. When it changed that, it had done so for all of an archetype", age},
	{"not together", "Fast", "and did not", func(a *abbey) {
		e := a.anyEntity()
		fasts := ark.NewMap[Fast](a.World)
		get[Monk](a, e).Mood ^= 1
		switch {
		case a.isBuggy:
		case fasts.Has(e):
			fasts.Remove(e)
		default:
			fasts.Add(e, &Fast{})
		}
	}},
	{"unbalanced", "Monk.Coins", "changed the total of Monk.Coins by", trade},
	{"out of order", "Bowl.Soup", "the first had been at most the second", func(a *abbey) {
		smallest := slices.MinFunc(a.monks, func(x, y ark.Entity) int { return get[Bowl](a, x).Size - get[Bowl](a, y).Size })
		bowl := get[Bowl](a, choose(a, a.anyEntity(), smallest))
		bowl.Soup = choose(a, min(a.random.IntN(30), bowl.Size), bowl.Size+1)
	}},
	{"dangling link", "Monk.Friend", "still led to it at the end of the tick", replace},
	{"repeat", "Abbey.Choir[", "leads to the same entity as Abbey.Choir[", func(a *abbey) {
		a.Choir = append(a.Choir, a.monks[(a.tick-choose(a, 0, 2))%16])
		a.Choir = a.Choir[max(len(a.Choir)-5, 0):]
	}},
	{"repeat", "Monk.Books", "now shares its memory with Monk.Books of", func(a *abbey) {
		lender := get[Monk](a, a.monks[(a.tick+15)%16])
		get[Monk](a, a.monks[a.tick%16]).Books = choose(a, make([]int32, 1+a.random.IntN(4)), lender.Books)
	}},
	{"misfiled", "Abbey.Cells[", "That field had always been an index of the place", func(a *abbey) {
		a.Cells = [16]ark.Entity{}
		e := a.anyEntity()
		get[Monk](a, e).Cell = a.tick % 15
		a.Cells[a.tick%15+choose(a, 0, 1)] = e
	}},
	{"nil map", "Monk.Debts", "became a nil map", func(a *abbey) {
		a.anyMonk().Debts = choose(a, map[string]int{}, nil)
	}},
	{"lost link", "Abbey.Choir[0]", "leads to no entity", func(a *abbey) {
		a.Choir = append(a.Choir[:0], choose(a, a.anyEntity(), ark.Entity{}))
	}},
	{"stuck", "Monk.Mood", "became 1, and stayed so for the last 100 ticks", func(a *abbey) {
		for _, e := range a.monks {
			monk := get[Monk](a, e)
			if monk.Cell == a.tick%50 {
				monk.Mood = 0
			}
		}
		if monk := a.anyMonk(); monk.Mood == 0 || a.isBuggy {
			*monk = Monk{Mood: 1, Cell: choose(a, (a.tick+2)%50, 49+1)}
		}
	}},
	{"leak", "Letter", "Work added the most", post},
}

func TestEachRuleFindsItsBugAndPassesAHealthyRun(t *testing.T) {
	for _, bug := range bugs {
		t.Run(bug.rule, func(t *testing.T) {
			t.Parallel()
			systems := []system{{"Rest", func(*abbey) {}}, {"Work", bug.run}}
			scale := 1
			if bug.rule == "new transition" || bug.rule == "rare writer" {
				scale = 10 // by themselves, these count only against a long habit
			}
			assert.Empty(t, hunt(t, recordAbbey(t, scale*ticks, never, systems...), record.SuspectOptions{}).List)

			found := hunt(t, recordAbbey(t, scale*ticks, scale*bugTick, systems...), record.SuspectOptions{})
			require.NotEmpty(t, found.List)
			first := found.List[0]
			assert.EqualValues(t, scale*bugTick, first.Tick, found)
			assert.Equal(t, "Work", first.System)
			leads := slices.Concat([]record.Lead{first.Lead}, first.Also, first.Symptoms)
			i := slices.IndexFunc(leads, func(l record.Lead) bool { return l.Rule == bug.rule })
			require.GreaterOrEqual(t, i, 0, found)
			assert.Contains(t, leads[i].Field, bug.field)
			assert.Contains(t, leads[i].Text, bug.text)
		})
	}
}
