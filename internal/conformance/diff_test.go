package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestWhereRunsPartAgreesWithFullCopies(t *testing.T) {
	forEachSeed(t, 3**stories, func(t *testing.T, newWorld func() world, seed uint64, seen tally) {
		r := rand.New(rand.NewPCG(seed, 5))
		plotA := drawPlot(seed)
		worldB := newWorld()
		// Only UIDs can pair the entities of Arche with those of Ark, which numbers them differently.
		if plotA.declared && r.IntN(2) == 0 {
			plotA.tidyUIDs = true
			worldB = oneOf(r, newArche, newArk)()
		}
		plotB := plotA.variant(r)
		t.Logf("A: %v\nB: %v", plotA, plotB)
		a, b := newStory(t, newWorld(), plotA), newStory(t, worldB, plotB)
		if r.IntN(2) == 0 {
			a, b = b, a
		}
		recordingA, recordingB := a.record(seed%8 == 1), b.record(false)
		names := namingOf(t, recordingA, plotA)
		// If the guesses differ, each moment goes by its own, which the model does not know.
		sameNames := names == namingOf(t, recordingB, plotB)
		// A world in which no entity has a UID goes by its indices alone.
		keepUIDs := !names.hasUID || !a.losesAllUIDs() && !b.losesAllUIDs()
		// Otherwise they pass for two builds, whose extra components are left out.
		sameBuild := !a.startsWithMoreThan(b) && !b.startsWithMoreThan(a)
		canCompare := sameNames && keepUIDs && sameBuild
		seen.note("the model can compare the runs", canCompare)
		if !canCompare {
			return
		}
		result, err := record.Diff(t.Context(), recordingA, recordingB, record.DiffOptions{Limit: math.MaxInt32})
		require.NoError(t, err)
		newRace(names, a, b).require(t, result, seen)
	})
}

func TestWhereLargeRunsPartAgreesWithFullCopies(t *testing.T) {
	plotA, plotB := largePlot(t), largePlot(t)
	plotA.tidyUIDs = true
	plotB.tidyUIDs = true
	plotB.beats[2].wrongDraw = 20
	a, b := newStory(t, newArche(), plotA), newStory(t, newArk(), plotB)
	result, err := record.Diff(t.Context(), a.record(true), b.record(false), record.DiffOptions{Limit: math.MaxInt32})
	require.NoError(t, err)
	require.NotNil(t, result.Parting)
	newRace(naming{hasUID: true, declared: true}, a, b).require(t, result, tally{})
}

// startsWithMoreThan reports whether a story starts with a component that another never registers.
func (s *story) startsWithMoreThan(other *story) bool {
	start := s.oneRun(s.last().run).ticks()[0].last()
	isRegistered := func(component string) bool { return !slices.Contains(start.unregistered, component) }
	return slices.ContainsFunc(other.last().unregistered, isRegistered)
}

// losesAllUIDs reports whether the world ever has entities, and none of them has a UID.
func (s *story) losesAllUIDs() bool {
	hasUID := func(a actor) bool { return a.identity != nil }
	return slices.ContainsFunc(s.scenes, func(sc *scene) bool { return len(sc.cast) > 0 && !slices.ContainsFunc(sc.cast, hasUID) })
}

// variant returns a plot that is mostly the same.
func (p plot) variant(r *rand.Rand) plot {
	p.beats = slices.Clone(p.beats)
	last := &p.beats[len(p.beats)-1]
	if last.panicIn != "" && r.IntN(3) > 0 {
		last.panicIn = ""
	}
	switch r.IntN(6) {
	case 0:
		p.beats = slices.DeleteFunc(p.beats, func(b beat) bool { return b.kind.isPause() })
	case 1, 2, 3, 4:
		p.beats = withoutRollbacks(p.beats)
	}
	wrongDraw := 1 + r.IntN(12)
	switch pause := slices.IndexFunc(p.beats, func(b beat) bool { return b.kind.isPause() }); r.IntN(8) {
	case 0:
		p.setUp = beat{kind: plainSetUp, seed: p.setUp.seed, wrongDraw: wrongDraw}
	case 1:
		p.beats[max(pause, 0)].wrongDraw = wrongDraw
	case 2:
		p.beats[len(p.beats)-1].wrongDraw = wrongDraw
	case 3, 4, 5:
		p.beats[r.IntN(len(p.beats))].wrongDraw = wrongDraw
	}
	return p
}

// withoutRollbacks returns what a server would play: only the ticks that its client does not take back.
func withoutRollbacks(beats []beat) []beat {
	var kept []beat
	var ticks []int64 // of each beat that is kept
	var clock int64
	for _, b := range beats {
		clock = b.tickAfter(clock)
		if b.kind.isRollback() {
			for ticks[len(kept)-1] > b.backTo {
				kept = kept[:len(kept)-1]
			}
			b.kind = plainTick
		}
		ticks = append(ticks[:len(kept)], clock)
		kept = append(kept, b)
	}
	return kept
}

func (r race) require(t *testing.T, result record.DiffResult, seen tally) {
	want := r.parting()
	require.Equal(t, len(want.equalTicks), result.Equal, "%v", result)
	if result.Equal > 0 {
		require.Equal(t, []int64{want.equalTicks[0], want.equalTicks[result.Equal-1]}, []int64{result.From, result.To})
	}
	r.note(want, seen)
	got := result.Parting
	if want.at[0] == nil && want.panic == nil {
		require.Nil(t, got, "%v", result)
		return
	}
	require.NotNil(t, got, "%v", result)
	require.Equal(t, want.panic != nil, got.Panic != "", "%v", result)
	if want.at[0] == nil {
		require.Equal(t, []any{want.panic.tick, want.panic.scene.system, true}, []any{got.Tick, got.System, got.Unfinished})
		require.Empty(t, got.Differences)
		return
	}
	require.Equal(t, want.tick, got.Tick, "%v", result)
	require.Equal(t, want.system, got.System, "%v", result)
	require.Equal(t, want.unfinished, got.Unfinished, "%v", result)
	require.Equal(t, r.differences(want.at).lines(), linesOf(got), "%v", result)

	var spread []string
	for _, s := range got.Spread {
		spread = append(spread, spreadText(s))
		seen.note("the runs are equal again", s.Entities+len(s.Resources) == 0)
	}
	require.Equal(t, r.spread(want), spread, "%v", result)
}

func linesOf(p *record.Parting) []string {
	var lines []string
	for _, d := range p.Differences {
		path := d.Component
		if d.Field != "" {
			path += "." + d.Field
		}
		switch {
		case d.Resource:
			lines = append(lines, describeChange(path, d.A, d.B))
		case d.Component == "":
			lines = append(lines, fmt.Sprint(d.UID, " ", describeChange("entity", d.A, d.B)))
		default:
			lines = append(lines, fmt.Sprint(d.UID, " ", describeChange(path, d.A, d.B)))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func spreadText(s record.Spread) string {
	components := map[string]int{}
	for _, c := range s.Components {
		components[c.Name] = c.Entities
	}
	return fmt.Sprintln(s.Tick, s.Entities, s.OnlyA, s.OnlyB, components, s.Resources)
}

func (r race) note(p plainParting, seen tally) {
	isRollback := func(m *moment) bool { return m.afterRollback }
	oneRollsBack := slices.ContainsFunc(r.lines[0], isRollback) != slices.ContainsFunc(r.lines[1], isRollback)
	parts := p.at[0] != nil
	seen.note("the runs agree, and only one rolls back", !parts && oneRollsBack)
	seen.note("the runs part, and only one rolls back", parts && oneRollsBack)
	seen.note("the runs part by a panic alone", !parts && p.panic != nil)
	seen.note("the runs part", parts)
	if !parts {
		return
	}
	seen.note("the runs part in the starting state", p.at[0].kind == startingState)
	seen.note("the runs part in a pause of both", p.at[0].beat.isPause() && p.at[1].beat.isPause())
	seen.note("the runs part in a pause of one", p.at[0].beat.isPause() != p.at[1].beat.isPause())
	seen.note("the runs part after a reset", p.at[0].run > 1 && r.lines[0][0].run == 1)
	seen.note("the runs part under a guessed UID", r.hasUID && !r.declared)
	seen.note("the runs part in a system", p.system != "")
}
