package record

import (
	"math/rand/v2"
	"strings"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
)

const tooLarge = `one copy of the world needs at least \d+.*MiB, and Memory is 12 MiB; raise that, or record less`

// bloats has ways to make a pasture too large. Each returns the way back.
var bloats = map[string]func(*pasture) (shrink func()){
	"columns": func(p *pasture) func() {
		type Map struct{ Cells [16 << 20]byte }
		ark.AddResource(p.world, &Map{})
		return func() { resource := ark.NewResource[Map](p.world); resource.Remove() }
	},
	"references": func(p *pasture) func() {
		p.barn.Stock = map[string]int16{strings.Repeat("x", 16<<20): 1}
		return func() { p.barn.Stock = nil }
	},
	"references that fit only once": func(p *pasture) func() {
		p.barn.Stock = map[string]int16{strings.Repeat("x", 2<<20): 1}
		return func() { p.barn.Stock = nil }
	},
}

// runUnseen is run for a world that is too large to describe quickly.
func (p *pasture) runUnseen(ticks int) {
	for range ticks {
		p.tick++
		p.d.Tick()
	}
}

func TestRecordingGoesOnAfterTicksThatAreTooLarge(t *testing.T) {
	for name, bloat := range bloats {
		t.Run(name, func(t *testing.T) {
			p := newPasture(t, 5)
			rec := p.start(Options{Memory: scantMemory, Path: p.path("all.mdrec")})
			p.run(3)
			shrink := bloat(p)
			p.runUnseen(2)
			shrink()
			p.run(3)

			status := rec.Status()
			require.Regexp(t, "at tick 4, .*"+tooLarge, status.Err)
			require.Equal(t, []int64{6, 2}, []int64{status.Recorded, status.Skipped})
			require.Equal(t, 2, strings.Count(p.logged(), "\n"), p.logged())
			require.Contains(t, p.logged(), "recording goes on at tick 6")
			require.Error(t, rec.Stop())
			for _, r := range []*Recording{rec.Recording, p.open("all.mdrec")} {
				for _, tick := range []int64{1, 8, 3, 6} {
					look, err := lookAt(r, tick)
					require.Equal(t, p.looks[tick], look, "tick %d: %v", tick, err)
				}
				info := r.Info()
				require.Empty(t, info.Damage)
				require.Regexp(t, "skipped between ticks 3 and 6, since "+tooLarge, info.String())
				onset, err := r.First(t.Context(), "Barn.Hay < 0")
				require.NoError(t, err)
				require.Contains(t, onset.LeftOut, "skipped what came before the end of tick 6")
			}
		})
	}
}

func TestARecordingThatEndsInAGapSaysSo(t *testing.T) {
	for name, bloat := range bloats {
		t.Run(name, func(t *testing.T) {
			p := newPasture(t, 5)
			rec := p.start(Options{Memory: scantMemory, Path: p.path("all.mdrec"), EachSystem: true})
			p.run(3)
			p.d.BeginSystem("Bloat")
			bloat(p)
			p.d.BeginSystem("Rest")
			p.runUnseen(100)
			require.EqualValues(t, 100, rec.Status().Skipped)
			require.NoError(t, rec.Save(p.path("saved.mdrec")))
			require.Error(t, rec.Stop())

			for _, r := range []*Recording{rec.Recording, p.open("all.mdrec"), p.open("saved.mdrec")} {
				p.requireTicks(r, 1, 3)
				require.Regexp(t, "not recorded, since "+tooLarge, r.Info().Damage)
				onset, err := r.First(t.Context(), "Barn.Hay < 0")
				require.NoError(t, err)
				require.Regexp(t, "ends early, at tick 3: .*"+tooLarge, onset.LeftOut)
				series, err := r.Series(t.Context(), "Barn.Hay")
				require.NoError(t, err)
				require.Equal(t, onset.LeftOut, series.LeftOut)
			}
		})
	}
}

func TestABufferThatLivesWithinATickCostsOnlyThatTicksSystems(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Memory: scantMemory, EachSystem: true})
	p.run(2)
	p.d.BeginSystem("Load")
	shrink := bloats["references"](p)
	p.d.BeginSystem("Unload")
	shrink()
	p.run(2)

	p.requireTicks(rec.Recording, 1, 4)
	require.Equal(t, []string{""}, rec.SystemsIn(3))
	require.Empty(t, rec.Info().Damage)
}

func TestInfoDoesNotDenyTheTicksThatWereForgotten(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Memory: scantMemory, EachSystem: true})
	p.run(3)
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 256<<10)
	for range 60 { // the changes of this one tick fill the memory
		p.d.BeginSystem("Churn")
		_, _ = random.Read(noise)
		p.barn.Stock = map[string]int16{string(noise): 1}
	}
	require.Panics(t, func() {
		defer rec.SaveOnPanic(p.path("crash.mdrec"))
		panic("torn")
	})

	text := p.open("crash.mdrec").Info().String()
	require.Contains(t, text, "\nthe recording holds no finished tick\n  in tick 4, in Churn: panic: torn")
}

func TestARepeatMakesUpForATickThatWasSkipped(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Memory: scantMemory})
	p.run(2)
	shrink := bloats["references"](p)
	p.runUnseen(1)
	shrink()
	p.looks[3] = p.look(p.d)
	p.d.Tick()

	p.requireTicks(rec.Recording, 1, 3)
	require.Equal(t, []int64{3, 0}, []int64{rec.Status().Recorded, rec.Status().Skipped})
}

func TestARecordingWhoseLastTicksWereSkippedSaysSo(t *testing.T) {
	p := newPasture(t, 5000)
	rec := p.start(Options{Memory: scantMemory, SkipWhenBehind: true})
	defer stall(rec)()
	for rec.Status().Skipped < 3 {
		p.run(1)
	}
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	require.Contains(t, p.open("saved.mdrec").Info().Damage, "not recorded, since the disk was behind")
}

func TestAHostThatKeepsRecoveringKeepsItsFirstFilesAndItsLatest(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{CrashDir: p.path("crashes")})
	for range maxCrashFiles + 3 {
		func() {
			defer func() { rec.NotePanic(recover()) }()
			p.d.BeginSystem("Stumble")
			panic(p.tick)
		}()
		p.run(1)
	}
	p.requireTicks(rec.Recording, 1, p.tick)
	var panics []int
	for _, name := range namesIn(t, p.path("crashes")) {
		panics = append(panics, len(p.open("crashes/" + name).Info().Runs[0].Marks))
	}
	require.Len(t, panics, maxCrashFiles)
	require.Subset(t, panics, []int{1, maxCrashFiles - 1, maxCrashFiles + 3})
}
