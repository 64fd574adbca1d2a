package record

import (
	"flag"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

var soak = flag.Duration("soak", 0, "how long TestRandomWritesAreRecordedExactly/long runs")

func startOn(t *testing.T, world *ark.World, workers int, options Options) (*debugcore.Debugger, *Recorder) {
	d, err := arkdebug.Attach(world, debugcore.WithWorkers(workers))
	require.NoError(t, err)
	if options.Log == nil {
		options.Log = io.Discard
	}
	rec, err := Start(d, options)
	require.NoError(t, err)
	t.Cleanup(func() { rec.Close(); d.Close() })
	return d, rec
}

// hashOf reads all values of a world, live or recorded, with none of the recorder's code.
func hashOf(t *testing.T, d *debugcore.Debugger) string {
	fingerprint, err := d.Fingerprint()
	require.NoError(t, err)
	return fmt.Sprint(fingerprint)
}

// changesOf returns a moment's delta, apart from the state, which has the systems' times.
func changesOf(t *testing.T, rec *Recorder, moment int64) (patches []byte) {
	var delta tape.Delta
	require.NoError(t, delta.Read(rec.ring, moment))
	for _, track := range delta.Tracks {
		if track.Track != tape.StateTrack {
			patches = append(patches, track.Patches...)
		}
	}
	return patches
}

// Two recorders watch one world: one tracks pages where it can, and the other compares everything.
func TestRandomWritesAreRecordedExactly(t *testing.T) {
	run := func(t *testing.T, seed uint64, goesOn func(tick int64) bool) {
		orderly := seed%2 == 0
		w := newWarren(seed, orderly)
		options := Options{EachSystem: true, Memory: 64 << 20}
		tracking, tracked := startOn(t, w.world, 1+int(seed%2), options)
		options.CompareAll = true
		comparing, compared := startOn(t, w.world, 1, options)
		changes := w.changes()
		var mostTracked, moments int64
		for tick := int64(1); goesOn(tick); tick++ {
			var want []string
			for system := range 6 {
				tracking.BeginSystem(fmt.Sprint("System", system))
				comparing.BeginSystem(fmt.Sprint("System", system))
				changes[2*system]() // a habit
				for range w.IntN(4) {
					(*pick(w, changes))()
				}
				want = append(want, hashOf(t, comparing))
			}
			tracking.Tick()
			comparing.Tick()
			for _, rec := range []*Recorder{tracked, compared} {
				require.NoError(t, rec.Status().Err)
				require.Len(t, rec.SystemsIn(tick), len(want), "nothing has changed outside the systems")
				for system := range want {
					past, err := rec.AfterSystem(tick, system)
					require.NoError(t, err)
					require.Equal(t, want[system], hashOf(t, past), "tick %d, system %d, CompareAll %v", tick, system, rec.options.CompareAll)
				}
			}
			_, end := tracked.ring.Span()
			for ; orderly && moments+1 < end; moments++ {
				require.True(t, string(changesOf(t, compared, moments+1)) == string(changesOf(t, tracked, moments+1)), "tick %d", tick)
			}
			mostTracked = max(mostTracked, tracked.Status().TrackedBytes)
		}
		last, _ := tracked.Last()
		moods, err := last.Find(fmt.Sprintf("any(Heath.Moods, it == %v)", w.heath.Moods[0]), 0)
		require.NoError(t, err)
		require.Empty(t, moods.LeftOut, "the name is recorded")
		require.Zero(t, compared.Status().TrackedBytes)
		t.Logf("%d ticks, and up to %d bytes tracked", tracked.Status().Recorded, mostTracked)
	}
	seeds := uint64(4)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { run(t, seed, func(tick int64) bool { return tick <= 25 }) })
	}
	t.Run("long", func(t *testing.T) {
		if *soak == 0 {
			t.Skip("make soak-recorder runs it")
		}
		for i := range 10 {
			end := time.Now().Add(*soak / 10)
			t.Run("", func(t *testing.T) { run(t, seeds+uint64(i), func(int64) bool { return time.Now().Before(end) }) })
		}
	})
}

func TestADeltaIsAsLargeAsTheChange(t *testing.T) {
	type Depot struct {
		Stock   map[int64]int64
		Queue   []int64
		Names   []string
		Windows [50][]int64
	}
	const length = 50_000
	w := newWarren(1, true)
	array := make([]int64, length)
	depot := &Depot{Stock: map[int64]int64{}}
	for i := range array {
		array[i] = w.Int64()
		depot.Stock[array[i]] = 1
		depot.Queue = append(depot.Queue, w.Int64())
		depot.Names = append(depot.Names, fmt.Sprint(i))
	}
	for i := range depot.Windows {
		depot.Windows[i] = array[w.IntN(length/2):][:length/2]
	}
	world := ark.NewWorld()
	ark.AddResource(world, depot)
	d, rec := startOn(t, world, 1, Options{})
	d.Tick()
	require.Less(t, rec.Status().Types[0].Bytes, int64(80*length), "the windows share their array")

	for name, change := range map[string]func(){
		"a new key":       func() { depot.Stock[math.MinInt64+w.Int64N(1e9)] = 2 },
		"a key has gone":  func() { delete(depot.Stock, *pick(w, array)) },
		"a queue":         func() { depot.Queue = append(depot.Queue[1:], w.Int64()) },
		"a queue of text": func() { depot.Names = append(depot.Names[1:], "new") },
		"a shared array":  func() { array[length/2]++ },
		"a window moves":  func() { depot.Windows[7] = depot.Windows[7][3:] },
	} {
		for range 5 {
			change()
			d.Tick()
			_, end := rec.ring.Span()
			require.Less(t, len(changesOf(t, rec, end-1)), 8<<10, name)
		}
	}
}

func TestEachTypeHasItsCost(t *testing.T) {
	type Atlas struct{ Towns map[int32]int64 }
	w := newWarren(1, true)
	atlas := &Atlas{map[int32]int64{}}
	for i := range int32(30_000) {
		atlas.Towns[i] = 1
	}
	ark.AddResource(w.world, atlas)
	path := t.TempDir() + "/run.mdrec"
	d, rec := startOn(t, w.world, 1, Options{Path: path})
	for range 10 {
		d.Tick()
	}
	require.NoError(t, rec.Stop())
	status := rec.Status()
	bytes := map[string]int64{}
	var sum time.Duration
	for _, cost := range status.Types {
		bytes[cost.Name] = cost.Bytes
		sum += cost.Time
		require.Positive(t, cost.Time)
	}
	require.EqualValues(t, 12_000*8, bytes["Coat"])
	require.EqualValues(t, 40_000*4, bytes["Soil"])
	require.EqualValues(t, math.MaxUint>>63*4+4+8+30_000*16, bytes["Atlas"])
	require.LessOrEqual(t, sum, status.Time)

	file, err := Open(path)
	require.NoError(t, err)
	defer file.Close()
	info := file.Info()
	require.EqualValues(t, 10, info.Cost.Ticks)
	require.Equal(t, status.Types, info.Cost.Types)
	require.Regexp(t, `recording took \S+ \S+ a tick:(\n.*)*\n +Atlas +469 KiB +\d`, info.String())
}

func TestTheLogSaysOnceThatRecordingTakesMostOfTheTime(t *testing.T) {
	var log strings.Builder
	d, rec := startOn(t, newWarren(1, true).world, 1, Options{Log: &log})
	d.Tick()
	require.Empty(t, log.String())

	ticker := rec.ticker.Value()
	ticker.addTime(10*time.Second, 0)
	ticker.started = time.Now().Add(-time.Minute)
	d.Tick()
	require.Empty(t, log.String(), "it takes a sixth")

	ticker.addTime(35*time.Second, 0)
	d.Tick()
	d.Tick()
	require.Regexp(t, `^massdebug: recording takes \d\d% of this program's time, above all for \w+ \(.* a tick\).*Except: \[\]string\{"\w+".*\n$`, log.String())
	require.NotContains(t, log.String(), "WithComponents")
}

func TestTheAdviceAboutCostCanBeFollowedForATypeThatComesLate(t *testing.T) {
	type Atlas struct{ Towns map[int]int }
	var log strings.Builder
	world := ark.NewWorld()
	d, rec := startOn(t, world, 1, Options{Log: &log})
	ark.AddResource(world, &Atlas{map[int]int{1: 2}})
	rec.ticker.Value().addTime(time.Hour, 0)
	d.Tick()
	require.Contains(t, log.String(), `Except: []string{"Atlas"} leaves that out, if debugcore.WithComponents announces Atlas`)

	d, err := arkdebug.Attach(ark.NewWorld(), debugcore.WithComponents(Atlas{}))
	require.NoError(t, err)
	defer d.Close()
	rec, err = Start(d, Options{Except: []string{"Atlas"}})
	require.NoError(t, err)
	require.NoError(t, rec.Close())
}
