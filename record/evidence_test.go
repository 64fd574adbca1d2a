package record

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestARestartKeepsTheEarlierRecording(t *testing.T) {
	p := newPasture(t, 5)
	for range 2 {
		rec := p.start(Options{Path: p.path("run.mdrec")})
		p.run(3)
		require.NoError(t, rec.Close())
	}
	p.requireTicks(p.open("run-old1.mdrec"), 1, 3)
	p.requireTicks(p.open("run.mdrec"), 4, 6)
	require.Contains(t, p.logged(), "kept the earlier recording as "+p.path("run-old1.mdrec"))

	require.NoError(t, p.start(Options{Path: p.path("run.mdrec"), Replace: true}).Close())
	require.Equal(t, []string{"run-old1.mdrec", "run.mdrec"}, namesIn(t, p.dir))
}

func TestASecondCrashKeepsTheFirst(t *testing.T) {
	p := newPasture(t, 5)
	for range 2 {
		rec := p.start(Options{})
		require.Panics(t, func() {
			defer rec.Close()
			defer rec.SaveOnPanic(p.path("crash.mdrec"))
			p.run(3)
			panic(p.tick)
		})
	}
	require.Contains(t, p.open("crash-old1.mdrec").Info().String(), "panic: 3")
	require.Contains(t, p.open("crash.mdrec").Info().String(), "panic: 6")
}

func TestTwoRecordersOnOnePathAreBothKept(t *testing.T) {
	a, b := newPasture(t, 5), newPasture(t, 9)
	b.dir = a.dir
	first := a.start(Options{Path: a.path("run.mdrec")})
	a.run(2)
	second, err := Start(b.d, Options{Path: a.path("run.mdrec"), Log: b})
	if runtime.GOOS == "windows" {
		require.Error(t, err)
		return
	}
	require.NoError(t, err)
	a.run(2)
	b.run(3)
	require.NoError(t, first.Close())
	require.NoError(t, second.Close())
	a.requireTicks(a.open("run-old1.mdrec"), 1, 4)
	b.requireTicks(b.open("run.mdrec"), 1, 3)
}

func TestEveryWayToSaveRefusesAFileOfAnotherKindAndKeepsItsOwnPrivate(t *testing.T) {
	p := newPasture(t, 5)
	config := p.path("config.yaml")
	require.NoError(t, os.WriteFile(config, []byte("speed: 3\n"), 0o600))
	for _, options := range []Options{{Path: config}, {Path: config, Replace: true}, {SaveOnTrip: config}} {
		_, err := Start(p.d, options)
		require.ErrorContains(t, err, "not a recording")
	}
	t.Setenv("TMPDIR", p.dir)
	rec := p.start(Options{Path: p.path("all.mdrec"), SaveOnTrip: p.path("trip.mdrec")})
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Where: "true"}))
	p.run(1)
	for name, save := range map[string]func(string) error{"saved.mdrec": rec.Save, "recent.mdrec": rec.SaveRecent} {
		require.ErrorContains(t, save(config), "not a recording")
		require.NoError(t, save(p.path(name)))
	}
	require.Panics(t, func() {
		defer rec.Close()
		defer rec.SaveOnPanic(config) // which goes to the temporary folder instead
		panic("lost")
	})
	requireContents(t, config, "speed: 3\n")

	names := namesIn(t, p.dir)
	require.Len(t, names, 6)
	for _, name := range names {
		info, err := os.Stat(p.path(name))
		require.NoError(t, err)
		require.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", "%s is %v", name, info.Mode())
	}
}

func TestAPanicIsSavedWhicheverIsDeferredFirst(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{})
	require.PanicsWithValue(t, "lost", func() {
		defer rec.SaveOnPanic(p.path("crash.mdrec"))
		defer rec.Close()
		p.run(3)
		stumble(p, "lost")
	})
	p.looks[4] = p.look(p.d)
	r := p.open("crash.mdrec")
	p.requireTicks(r, 1, 4)
	require.Len(t, r.Info().Runs[0].Marks, 1)
}

// Go prints only the type and the address of a value that is no error, Stringer, number or text.
func TestAPanicsValueIsNotLookedInto(t *testing.T) {
	type code int
	cycle := map[string]any{}
	cycle["self"] = cycle
	for want, value := range map[string]any{
		"panic: a value of the type record.Account":          Account{Password: marker},
		"panic: a value of the type *record.Keys":            &Keys{API: marker},
		"panic: a value of the type map[string]interface {}": cycle,
		"panic: 7":   code(7),
		"panic: 1s":  time.Second,
		"panic: EOF": io.EOF,
	} {
		rec := newPasture(t, 1).start(Options{})
		rec.NotePanic(value)
		require.Equal(t, want, rec.Info().Runs[0].Marks[0].Text)
	}
}

func TestAPanicIsSavedThoughTheDebuggerHasEndedThePath(t *testing.T) {
	p := newPasture(t, 5)
	t.Setenv("TMPDIR", t.TempDir())
	rec := p.start(Options{Path: p.path("all.mdrec")})
	require.Panics(t, func() {
		defer rec.Close()
		defer func() { <-rec.file.done }()
		defer p.d.Close()
		p.run(3)
		panic("lost")
	})
	require.Contains(t, p.openLogged().Info().String(), "after tick 3: panic: lost")
}

func TestAStoppedRecorderDoesNotClaimToHaveAPanic(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	require.NoError(t, rec.Stop())
	rec.NotePanic("late")
	require.Empty(t, p.logged())
}

// openLogged opens the file that the log's last line advises to open.
func (p *pasture) openLogged() *Recording {
	words := strings.Fields(p.logged())
	r, err := Open(strings.Trim(words[len(words)-1], `'"`))
	require.NoError(p.t, err, p.logged())
	p.t.Cleanup(func() { r.Close() })
	return r
}

func TestAPanicInAQueryHasItsLastMoment(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	require.Panics(t, func() {
		defer rec.Close()
		p.run(2)
		query := ark.NewFilter1[Spot](p.world).Query()
		query.Next()
		query.Get().X = -5
		panic("with the query open")
	})
	require.Equal(t, 1, countOf(t, p.open("all.mdrec"), 3, "Spot.X == -5"))
}

func TestAPanicThatLeavesTheWorldUnreadableKeepsTheRest(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a world that is locked")
	}
	if os.Getenv(childDirectory) == "" { // the goroutine that tries to read the world never ends
		output, err := child(t, t.TempDir()).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	require.Panics(t, func() {
		defer rec.Close()
		p.run(2)
		p.d.BeginSystem("Leak")
		for filter := ark.NewFilter1[Spot](p.world); ; {
			filter.Query()
		}
	})
	r := p.open("all.mdrec")
	p.requireTicks(r, 1, 2)
	require.Contains(t, r.Info().String(), "in tick 3, in Leak: panic")
	require.Contains(t, p.logged(), "the world cannot be read after the panic")
	os.Exit(0)
}

func TestATripsFileIsWholeThoughOnTripEndsTheProcess(t *testing.T) {
	p := newPasture(t, 20_000)
	if dir := os.Getenv(childDirectory); dir != "" {
		p.start(Options{SaveOnTrip: dir + "/trip.mdrec", Path: dir + "/all.mdrec"})
		fatal := func(debugcore.Trip) { os.Exit(3) }
		require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Where: "Barn.Hay == 20", OnTrip: fatal}))
		p.run(30)
		return
	}
	require.ErrorContains(t, child(t, p.dir).Run(), "exit status 3")
	p.run(20)
	for _, name := range []string{"trip.mdrec", "all.mdrec"} {
		r := p.open(name)
		p.requireTicks(r, 1, 20)
		require.Contains(t, r.Info().String(), "at tick 20: tripwire")
	}
	require.Empty(t, p.open("trip.mdrec").Info().Damage)
}

func TestTheFileOfATripInAPauseHasTheTrip(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{SaveOnTrip: p.path("trip.mdrec")})
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Where: "Barn.Hay < 0"}))
	p.run(2)
	p.barn.Hay = -1
	p.d.Tick()
	require.NoError(t, rec.Close())
	require.Equal(t, 1, countOf(t, p.open("trip.mdrec"), 2, "Barn.Hay < 0"))
}

func TestInfoShowsAPanicAndTheLatestRunAmongMany(t *testing.T) {
	p := newPasture(t, 2)
	rec := p.start(Options{})
	for run := 1; run <= 20; run++ {
		p.run(2)
		if run == 12 {
			for range maxLongMarks + 1 {
				require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Where: "true"}))
				p.run(1)
			}
			func() {
				defer func() { rec.NotePanic(recover()) }()
				panic("in the twelfth")
			}()
		}
		p.reset(2)
	}
	p.run(7)
	text := rec.Info().String()
	require.Contains(t, text, "panic: in the twelfth")
	require.Contains(t, text, "run 21: ticks 1 to 7")
	require.Less(t, len(text), 4000)
}

func TestManySystemsOfASmallWorldAreLimitedByMemoryAlone(t *testing.T) {
	p := newPasture(t, 3)
	rec := p.start(Options{EachSystem: true, Memory: 64 << 20})
	var names []string
	for i := range 60 {
		names = append(names, fmt.Sprint("System", i))
	}
	for range 2500 {
		for _, name := range names {
			p.d.BeginSystem(name)
		}
		p.tick++
		p.d.Tick()
	}
	first, last := rec.Ticks()
	require.Equal(t, []int64{1, 2500}, []int64{first, last})
}
