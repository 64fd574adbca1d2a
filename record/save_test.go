package record

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

func requireContents(t *testing.T, path, want string) {
	t.Helper()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(contents))
}

func TestATripSavesTheTicksUpToIt(t *testing.T) {
	p := newPasture(t, 100)
	rec := p.start(Options{SaveOnTrip: p.path("trip.mdrec")})
	for range maxTripFiles + 2 {
		p.run(2)
		require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Name: "always", Where: "EarTag.UID < 4"}))
		p.run(1)
		p.d.RemoveTripwire("always")
	}
	require.NoError(t, rec.Close())
	first, second := p.open("trip.mdrec"), p.open("trip-2.mdrec")
	p.requireTicks(first, 1, 3)
	p.requireTicks(second, 1, 6)
	require.Equal(t, []Mark{{Tick: 3, Kind: TripMark, Text: `tripwire "always": 3 matched EarTag.UID < 4`}}, first.Info().Runs[0].Marks)
	require.Contains(t, p.logged(), "saved the ticks up to the trip at 6; to look for the cause, run: massdebug suspects ")
	require.Equal(t, 1, strings.Count(p.logged(), "are not saved"))
	files, err := os.ReadDir(p.dir)
	require.NoError(t, err)
	require.Len(t, files, maxTripFiles)
}

func TestTheMarkOfATripOnTotalsCountsNoMatches(t *testing.T) {
	p := newPasture(t, 100)
	rec := p.start(Options{})
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Name: "crowd", Where: "count() > 5"}))
	p.run(1)
	require.Equal(t, []Mark{{Tick: 1, Kind: TripMark, Text: `tripwire "crowd": count() > 5`}}, rec.Info().Runs[0].Marks)
}

func stumble(p *pasture, value any) {
	p.walk()
	panic(value)
}

func TestAPanicIsSavedAndGoesOn(t *testing.T) {
	for _, name := range []string{"crash.mdrec", "no/such/directory"} {
		p, cause := newPasture(t, 100), errors.New("lost\x1b[2J")
		t.Setenv("TMPDIR", t.TempDir())
		rec := p.start(Options{})
		func() {
			defer func() {
				require.Same(t, cause, recover())
				require.Contains(t, string(debug.Stack()), "record.stumble")
			}()
			defer rec.Close()
			defer rec.SaveOnPanic(p.path(name))
			p.run(4)
			stumble(p, cause)
		}()
		p.looks[5] = p.look(p.d)
		_, path, _ := strings.Cut(strings.TrimSpace(p.logged()), "massdebug suspects ")
		if name != "crash.mdrec" {
			require.Contains(t, p.logged(), "cannot write")
			require.Equal(t, os.TempDir(), filepath.Dir(path))
		}
		r, err := Open(path)
		require.NoError(t, err)
		t.Cleanup(func() { r.Close() })
		p.requireTicks(r, 1, 5)
		require.Contains(t, r.Info().String(), "after tick 4: panic: lost")
		require.NotContains(t, r.Info().String(), "\x1b")
		require.Contains(t, p.logged(), "massdebug suspects ")
	}
}

func TestWithoutAPanicNothingIsSaved(t *testing.T) {
	p := newPasture(t, 1)
	rec, done := p.start(Options{}), make(chan struct{})
	p.run(1)
	func() { defer rec.SaveOnPanic(p.path("crash.mdrec")) }()
	go func() {
		defer close(done)
		defer rec.SaveOnPanic(p.path("crash.mdrec"))
		runtime.Goexit()
	}()
	<-done
	require.NoFileExists(t, p.path("crash.mdrec"))
}

func TestARefusedSaveLeavesTheEarlierFile(t *testing.T) {
	p := newPasture(t, 10)
	path := p.path("earlier.mdrec")
	require.NoError(t, os.WriteFile(path, []byte("kept"), 0o600))
	rec := p.start(Options{Path: p.path("all.mdrec")})
	require.ErrorContains(t, rec.Save(path), "no tick has been recorded")
	p.run(2)
	require.ErrorContains(t, rec.Save(p.dir+"/./all.mdrec"), "the recorder's Path")
	require.NoError(t, rec.Close())
	require.ErrorIs(t, rec.Save(path), tape.ErrClosed)
	requireContents(t, path, "kept")
	p.requireTicks(p.open("all.mdrec"), 1, 2)
}

func TestWhoeverHasAFileOpenKeepsIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced there")
	}
	p := newPasture(t, 10)
	rec := p.start(Options{})
	p.run(2)
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	earlier := p.open("saved.mdrec")
	p.run(2)
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	p.requireTicks(p.open("saved.mdrec"), 1, 4)
	require.NoError(t, rec.Close())
	p.start(Options{Path: p.path("saved.mdrec")})
	p.requireTicks(earlier, 1, 2)
}

// walkCounter counts the deltas that a ring applies to rebuild moments from its newest.
type walkCounter struct {
	tape.Tape
	deltas int64
}

func (c *walkCounter) Restore(windows []tape.Window, from, to int64) error {
	_, end := c.Span()
	c.deltas += end - 1 - to
	return c.Tape.Restore(windows, from, to)
}

func TestASaveTakesLinearWork(t *testing.T) {
	const ticks = 4000
	p := newPasture(t, 50)
	rec := p.start(Options{})
	for range ticks {
		p.walk()
		p.tick++
		p.d.Tick()
	}
	counter, w, follower := &walkCounter{Tape: rec.ring}, mdrec.NewWriter(io.Discard, rec.kernels), rec.ring.Follow()
	defer follower.Stop()
	for ; follower.Next() < ticks; follower.Advance() {
		require.NoError(t, w.WriteMoment(counter, follower.Next(), follower.Delta()))
	}
	require.Less(t, counter.deltas, int64(20*ticks))
}

// stall keeps a recorder from forgetting, as a disk does that has stopped, until it is called.
func stall(rec *Recorder) (resume func()) { return rec.ring.Follow().Stop }

func TestSkippedTicksAreAGap(t *testing.T) {
	p := newPasture(t, 5000) // one task, so that the map has been met when the room runs out
	rec := p.start(Options{Memory: scantMemory, SaveOnTrip: p.path("trip.mdrec"), SkipWhenBehind: true})
	resume := stall(rec)
	p.barn.Stock = map[string]int16{}
	for rec.Status().Skipped < 3 {
		p.barn.Stock[fmt.Sprint(p.tick)] = 1
		p.run(1)
	}
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Name: "always", Where: "EarTag.UID == 1"}))
	p.run(1)
	// What the first skipped tick had begun to read has changed since.
	for i := range 100 {
		p.barn.Stock[fmt.Sprint("more ", i)] = 2
	}
	resume()
	rec.saves.Wait()
	p.run(2)

	status := rec.Status()
	require.NoError(t, status.Err)
	require.Equal(t, []int64{p.tick - 4, 4}, []int64{status.Recorded, status.Skipped})
	require.Zero(t, status.Waited)
	require.Equal(t, 1, strings.Count(p.logged(), "so ticks are skipped"))
	require.Contains(t, p.logged(), fmt.Sprintf("the ticks before the trip at %d, which was skipped", p.tick-2))
	p.everywhere(rec, func(r *Recording) {
		require.Equal(t, []Gap{{p.tick - 6, p.tick - 1, "the disk was behind"}}, r.Info().Runs[0].Gaps)
		for _, tick := range []int64{p.tick, p.tick - 6, p.tick - 1} {
			look, err := lookAt(r, tick)
			require.Equal(t, p.looks[tick], look, err)
		}
		_, err := r.At(p.tick - 3)
		require.ErrorIs(t, err, ErrNoTick)
		require.ErrorContains(t, err, "since it was skipped")
	})
}

func TestSavingRecentTicksNeverMakesTickWait(t *testing.T) {
	p := newPasture(t, 10_000)
	rec := p.start(Options{Memory: 2 * scantMemory})
	for oldest := int64(1); oldest == 1; oldest, _ = rec.Ticks() {
		p.run(1)
	}
	for _, name := range []string{"a.mdrec", "b.mdrec", "c.mdrec"} {
		saved := make(chan error, 1)
		asked := p.tick
		go func() { saved <- rec.SaveRecent(p.path(name)) }()
		for len(saved) == 0 {
			p.run(1)
		}
		require.NoError(t, <-saved)
		r := p.open(name)
		first, last := r.Ticks()
		require.GreaterOrEqual(t, last, asked)
		p.requireTicks(r, first, last)
	}
	require.Zero(t, rec.Status().Waited)

	require.NoError(t, rec.SaveRecent(p.path("paused.mdrec")))
	first, last := rec.Ticks()
	p.requireTicks(p.open("paused.mdrec"), first, last)
}

func TestEitherSaveReplacesTheRecordersOwnFile(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{})
	for _, save := range []func(string) error{rec.SaveRecent, rec.SaveRecent, rec.Save, rec.SaveRecent} {
		p.run(1)
		require.NoError(t, save(p.path("saved.mdrec")))
		require.Equal(t, []string{"saved.mdrec"}, namesIn(t, p.dir))
	}
	p.requireTicks(p.open("saved.mdrec"), 1, 4)
}

// Together, these marks are longer than one record may be, and have more braces than a file may have objects.
func TestASaveHoldsTheMarksOfThousandsOfPanics(t *testing.T) {
	const panics = 3000
	p := newPasture(t, 5)
	rec := p.start(Options{})
	p.run(2)
	stack := strings.Repeat("main.step({0x1, 0x2}, \"{\\\", {0x3})\n\t/game/step.go:12\n", 400)
	for range panics {
		rec.mark(tape.Mark{Kind: tape.PanicMark, Text: "panic: again", Stack: stack})
	}
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	saved := p.open("saved.mdrec")
	p.requireTicks(saved, 1, 2)
	marks := saved.Info().Runs[0].Marks
	require.Len(t, marks, panics)
	require.True(t, slices.Equal(rec.Info().Runs[0].Marks, marks))
}
