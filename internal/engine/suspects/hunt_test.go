package suspects_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func requireFirst(t *testing.T, found record.Suspects, tick int, system string) record.Suspect {
	t.Helper()
	require.NotEmpty(t, found.List)
	require.Equal(t, fmt.Sprint(tick, system), fmt.Sprint(found.List[0].Tick, found.List[0].System), found)
	return found.List[0]
}

func TestASymptomIsFoldedUnderItsCause(t *testing.T) {
	type Stove struct{ Heat float64 }
	var stove Stove
	draught := func(a *abbey) {
		if a.tick == 1 {
			ark.AddResource(a.World, &stove)
		}
		stove.Heat = 0
		for _, e := range a.monks {
			stove.Heat += get[Monk](a, e).Warmth
		}
	}
	found := hunt(t, recordAbbey(t, ticks, bugTick, system{"Warm", warm}, system{"Draught", draught}), record.SuspectOptions{})
	cause := requireFirst(t, found, bugTick, "Warm")
	require.Len(t, found.List, 1)
	require.Equal(t, "Stove.Heat", cause.Symptoms[0].Field)
	require.Contains(t, found.String(), "then tick 400, Draught: Stove.Heat became NaN.")
}

// early runs a system whose bug comes 100 ticks before the others'.
func early(run func(*abbey)) func(*abbey) {
	return func(a *abbey) {
		isBuggy := a.isBuggy
		a.isBuggy = a.tick == bugTick-100
		run(a)
		a.isBuggy = isBuggy
	}
}

func TestWhatLeadsToTheEndingComesFirst(t *testing.T) {
	systems := []system{{"Warm", early(warm)}, {"Serve", serve}}
	requireFirst(t, hunt(t, recordAbbey(t, bugTick, bugTick, systems...), record.SuspectOptions{}), bugTick-100, "Warm")

	t.Run("trip", func(t *testing.T) {
		a := newAbbey(t, 1, eachSystem)
		require.NoError(t, a.debugger.AddTripwire(debugcore.Tripwire{Name: "debt", Where: "Bowl.Soup < 0"}))
		a.run(bugTick, bugTick, systems...)
		requireFirst(t, hunt(t, a.open(t), record.SuspectOptions{}), bugTick, "Serve")
	})
	t.Run("panic", func(t *testing.T) {
		eat := func(a *abbey) {
			for _, e := range a.monks {
				a.Bells = make([]int, 5)[get[Bowl](a, e).Soup]
			}
		}
		a := newAbbey(t, 1, eachSystem)
		require.Panics(t, func() {
			defer a.recorder.SaveOnPanic(a.path)
			a.run(ticks, bugTick, append(systems, system{"Eat", eat})...)
		})
		cause := requireFirst(t, hunt(t, a.open(t), record.SuspectOptions{}), bugTick, "Serve")
		require.Contains(t, cause.Symptoms[0].Text, "It ended in a panic: runtime error: index out of range [-3]")
	})
}

func TestAHealthyRunShowsWhatWasWrongFromTheStart(t *testing.T) {
	cheat := func(a *abbey) {
		a.isBuggy = true
		trade(a)
	}
	buggy := recordAbbey(t, ticks, never, system{"Trade", cheat})
	require.Empty(t, hunt(t, buggy, record.SuspectOptions{}).List)

	healthy := newAbbey(t, 2, eachSystem)
	healthy.run(ticks, never, system{"Trade", trade})
	options := record.SuspectOptions{Against: healthy.open(t)}
	require.Equal(t, "unbalanced", requireFirst(t, hunt(t, buggy, options), 1, "Trade").Rule)
	require.Empty(t, hunt(t, recordAbbey(t, ticks, never, system{"Trade", trade}), options).List)
}

func TestHabitsLastFromRunToRun(t *testing.T) {
	a := newAbbey(t, 1, eachSystem)
	systems := []system{{"Age", age}, {"Serve", serve}}
	a.run(ticks, never, systems...)
	a.Reset()
	a.populate()
	a.run(ticks, ticks+5, systems...)
	found := hunt(t, a.open(t), record.SuspectOptions{})
	require.NotEmpty(t, found.List)
	for _, s := range found.List {
		assert.Equal(t, 2, s.Run)
		assert.EqualValues(t, ticks+5, s.Tick, "a reset is no suspect")
	}
}

func TestWithoutSystemsTheTickIsStillFound(t *testing.T) {
	a := newAbbey(t, 1, record.Options{})
	a.run(ticks, bugTick, system{"Serve", serve})
	for _, recording := range []*record.Recording{a.recorder.Recording, nil} {
		if recording == nil {
			recording = a.open(t)
		}
		found := hunt(t, recording, record.SuspectOptions{})
		requireFirst(t, found, bugTick, "")
		require.Contains(t, found.LeftOut, "the systems were not recorded one by one")
	}
}

func TestManyBugsFitAScreen(t *testing.T) {
	var systems []system
	for i, bug := range bugs {
		systems = append(systems, system{fmt.Sprint("Work", i), func(a *abbey) {
			a.isBuggy = a.tick == 200+40*i
			if bug.rule != "leak" && bug.rule != "dangling link" {
				bug.run(a)
			}
		}})
	}
	found := hunt(t, recordAbbey(t, 1000, never, systems...), record.SuspectOptions{})
	require.Len(t, found.List, 6)
	require.Positive(t, found.Unlisted)
	require.Less(t, strings.Count(found.String(), "\n"), 45)
}

func TestMemoryDoesNotGrowWithTheTicks(t *testing.T) {
	recording := recordAbbey(t, 8000, never,
		system{"Replace", replace}, system{"Post", post}, system{"Trade", trade}, system{"Warm", warm}, system{"Age", age})
	var live []uint64
	measure := func(done, total int) {
		if done >= total*(1+3*len(live))/5 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			live = append(live, stats.HeapAlloc)
		}
	}
	hunt(t, recording.WithProgress(measure), record.SuspectOptions{})
	require.Len(t, live, 2)
	require.Less(t, live[1], live[0]+64<<10)
}

func TestATickAllocatesNothingOnceTheHabitsAreKnown(t *testing.T) {
	const short, long = 1000, 4000
	recording := recordAbbey(t, long, never, system{"Replace", replace}, system{"Post", post}, system{"Trade", trade},
		system{"Warm", warm}, system{"Pray", func(a *abbey) { pray(a, nil) }})
	allocationsUpTo := func(last int64) float64 {
		return testing.AllocsPerRun(1, func() {
			_, err := recording.Between(0, last).Suspects(t.Context(), record.SuspectOptions{})
			require.NoError(t, err)
		})
	}
	perTick := (allocationsUpTo(long) - allocationsUpTo(short)) / (long - short)
	require.Less(t, perTick, 0.5)
}

func TestAHuntCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	recording := recordAbbey(t, ticks, never, system{"Age", age}).WithProgress(func(int, int) { cancel() })
	_, err := recording.Suspects(ctx, record.SuspectOptions{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestARangeHasTheWritesOfItsFirstSystem(t *testing.T) {
	options := record.SuspectOptions{Against: recordAbbey(t, ticks, never, system{"Trade", trade})}
	buggy := recordAbbey(t, ticks, bugTick, system{"Trade", trade})
	requireFirst(t, hunt(t, buggy.Between(bugTick, bugTick), options), bugTick, "Trade")
}

func TestAPanicIsToldBesideItsSystemsOwnFault(t *testing.T) {
	spill := func(a *abbey) {
		warm(a)
		if a.isBuggy {
			panic("spilt")
		}
	}
	a := newAbbey(t, 1, eachSystem)
	require.Panics(t, func() {
		defer a.recorder.SaveOnPanic(a.path)
		a.run(ticks, bugTick, system{"Spill", spill})
	})
	text := hunt(t, a.open(t), record.SuspectOptions{}).String()
	require.Contains(t, text, "became NaN")
	require.Contains(t, text, "It ended in a panic: spilt")
}

func TestWhatIsNoMissedWrite(t *testing.T) {
	for name, run := range map[string]func(*abbey){
		"the first write to another kind": func(a *abbey) {
			for i, e := range a.monks {
				if a.tick == 1 && i >= 8 {
					ark.NewMap[Fast](a.World).Add(e, &Fast{})
				}
				if i < choose(a, 8, 9) {
					get[Monk](a, e).Age++
				}
			}
		},
		"a change that a float cannot show": func(a *abbey) {
			for i, e := range a.monks {
				get[Monk](a, e).Age += choose(a, math.MaxInt>>12, 1+i%2*(math.MaxInt>>12))
			}
		},
	} {
		for _, s := range hunt(t, recordAbbey(t, ticks, bugTick, system{"Age", run}), record.SuspectOptions{}).List {
			for _, lead := range append(s.Also, s.Lead) {
				assert.NotEqual(t, "missed write", lead.Rule, name)
			}
		}
	}
}

func TestACrowdThatIsPassedOverIsNamed(t *testing.T) {
	flood := func(a *abbey) {
		if a.isBuggy {
			ark.NewMap1[Fast](a.World).NewBatch(140_000, &Fast{})
		}
	}
	found := hunt(t, recordAbbey(t, 3, 2, system{"Flood", flood}), record.SuspectOptions{})
	require.Contains(t, found.LeftOut, "created or removed over 131,072 entities at once")
}
