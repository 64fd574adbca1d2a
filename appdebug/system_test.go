package appdebug_test

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlange-42/ark-tools/app"
	"github.com/mlange-42/ark-tools/resource"
	"github.com/mlange-42/ark-tools/system"
	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/appdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type Position struct{ X, Y float64 }

// Drift moves one entity by 1 a tick, so its X is the number of finished ticks.
type Drift struct{ position *Position }

func (d *Drift) Initialize(w *ecs.World) {
	positions := ecs.NewMap1[Position](w)
	d.position = positions.Get(positions.NewEntity(&Position{}))
}
func (d *Drift) Update(*ecs.World) { d.position.X++ }
func (*Drift) Finalize(*ecs.World) {}

type Hook struct{ run func() }

func (*Hook) Initialize(*ecs.World) {}
func (h *Hook) Update(*ecs.World)   { h.run() }
func (*Hook) Finalize(*ecs.World)   {}

func TestATripPausesAndThePanelStepsAndResumes(t *testing.T) {
	var log bytes.Buffer
	debug := &appdebug.System{
		Addr: "127.0.0.1:0", Log: &log, PanelOptions: []panel.Option{panel.WithToken("key")},
		Tripwires: []debugcore.Tripwire{{Name: "far", Where: "Position.X > 9"}},
	}
	a := app.New()
	for range 2 {
		drift := &Drift{}
		a.AddUISystem(debug) // before the system that it must follow
		a.AddSystem(drift)
		a.Initialize()
		require.NoError(t, debug.Err())
		frames := func() []any {
			for range 20 {
				a.Update()
				a.UpdateUI()
			}
			return []any{drift.position.X, debug.Debugger().TickNumber(), a.Paused}
		}
		press := func(button string) {
			address, status := strings.Replace(debug.URL(), "/?", "/api/"+button+"?", 1), make(chan any, 1)
			go func() {
				response, err := http.Post(address, "", nil)
				if err != nil {
					status <- err
					return
				}
				response.Body.Close()
				status <- response.StatusCode
			}()
			for len(status) == 0 {
				a.UpdateUI()
			}
			require.Equal(t, http.StatusOK, <-status)
		}
		assert.Equal(t, []any{10.0, int64(10), true}, frames())
		assert.Contains(t, log.String(), "the app is paused; resume it at "+debug.URL())
		press("step")
		assert.Equal(t, []any{11.0, int64(11), true}, frames())
		press("resume")
		assert.Equal(t, []any{31.0, int64(31), false}, frames())
		press("pause") // which must not outlive the run
		a.Finalize()
		assert.Nil(t, debug.Debugger())
		a.Reset()
	}
}

func TestSystemsAreNamedAndRemovedAndAPanicIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crash.mdrec")
	a, drift := app.New(), &Drift{}
	var once *Hook
	once = &Hook{func() { a.RemoveSystem(once) }}
	a.AddSystem(drift)
	a.AddSystem(once)
	a.AddSystem(&Hook{func() {
		switch drift.position.X {
		case 3:
			drift.position.Y = -1
		case 5:
			panic("lost")
		}
	}})
	a.AddUISystem(&appdebug.System{Record: &record.Options{EachSystem: true}, SaveOnPanic: path, Log: io.Discard})
	require.PanicsWithValue(t, "lost", a.Run)
	a.Finalize()

	r, err := record.Open(path)
	require.NoError(t, err)
	defer r.Close()
	assert.Subset(t, r.Info().Systems, []string{"Drift", "Hook", "Hook 2"})
	onset, err := r.First(t.Context(), "Position.Y < 0")
	require.NoError(t, err)
	assert.Equal(t, []any{int64(3), "Hook 2"}, []any{onset.Tick, onset.System})
}

// Func is a system that cannot be compared.
type Func func()

func (Func) Initialize(*ecs.World) {}
func (f Func) Update(*ecs.World)   { f() }
func (Func) Finalize(*ecs.World)   {}

func TestSystemsThatAreNotPointersAreToldApart(t *testing.T) {
	a, drift := app.New(), &Drift{}
	debug := &appdebug.System{Log: io.Discard, Tripwires: []debugcore.Tripwire{{Name: "low", Where: "Position.Y < -2", EachSystem: true}}}
	a.AddSystem(Func(func() {}))
	a.AddSystem(drift)
	a.AddSystem(Func(func() { drift.position.Y-- }))
	a.AddUISystem(debug)
	a.Initialize()
	defer a.Finalize()
	for range 3 {
		a.Update()
	}
	assert.Len(t, debug.Debugger().Systems(), 3)
	assert.Contains(t, debug.Debugger().Tripwires()[0].Trip.String(), "after Func 2")
}

// run records 20 ticks at some rate, and returns the last one's fingerprint. At tick extraDraw, a
// system takes a random number that nothing uses.
func run(t *testing.T, rate float64, extraDraw int) (*record.Recording, uint64) {
	path := filepath.Join(t.TempDir(), "run.mdrec")
	debug := &appdebug.System{
		Record: &record.Options{Path: path, EachSystem: true},
	}
	a, drift := app.New().Seed(1), &Drift{}
	a.TPS = rate
	var fingerprint uint64
	a.AddSystem(drift)
	a.AddSystem(&Hook{func() {
		if int(drift.position.X) == extraDraw {
			ecs.GetResource[resource.Rand](a.World).Uint64()
		}
		var err error
		fingerprint, err = debug.Debugger().Fingerprint()
		require.NoError(t, err)
	}})
	a.AddSystem(&system.FixedTermination{Steps: 20})
	a.AddUISystem(debug)
	a.Run()
	require.NoError(t, debug.Err())
	r, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r, fingerprint
}

func TestTheSchedulerIsNotComparedButItsGeneratorIs(t *testing.T) {
	fast, fastPrint := run(t, 0, 0)
	slow, slowPrint := run(t, 2000, 0)
	drawn, drawnPrint := run(t, 0, 7)
	assert.Equal(t, fastPrint, slowPrint)
	assert.NotEqual(t, fastPrint, drawnPrint)

	same, err := record.Diff(t.Context(), fast, slow, record.DiffOptions{})
	require.NoError(t, err)
	assert.Equal(t, []any{20, (*record.Parting)(nil)}, []any{same.Equal, same.Parting})
	parted, err := record.Diff(t.Context(), slow, drawn, record.DiffOptions{})
	require.NoError(t, err)
	require.NotNil(t, parted.Parting)
	assert.Equal(t, []any{int64(7), "Hook", []string{"Rand"}}, []any{parted.Parting.Tick, parted.Parting.System, parted.Parting.Spread[0].Resources})
}

func TestOnlyAPathThatRepeatsIsNumbered(t *testing.T) {
	t.Chdir(t.TempDir())
	a, debug := app.New(), &appdebug.System{}
	for _, path := range []string{"seed-1.mdrec", "seed-2.mdrec", "seed-1.mdrec"} {
		debug.Record = &record.Options{Path: path}
		a.AddSystem(&system.FixedTermination{Steps: 2})
		a.AddUISystem(debug)
		a.Run()
		a.Reset()
	}
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"seed-1-run3.mdrec", "seed-1.mdrec", "seed-2.mdrec"}, files)
}

func TestAMistakeIsReportedAndTheAppRuns(t *testing.T) {
	var log bytes.Buffer
	a, drift := app.New(), &Drift{}
	debug := &appdebug.System{Options: []debugcore.Option{debugcore.WithPosition("Positron")}, Log: &log}
	a.AddSystem(drift)
	a.AddSystem(&system.FixedTermination{Steps: 5})
	a.AddUISystem(debug)
	a.Run()
	assert.ErrorContains(t, debug.Err(), "Positron")
	assert.Contains(t, log.String(), "Positron")
	assert.EqualValues(t, 5, drift.position.X)
}

func TestATickAllocatesNothing(t *testing.T) {
	a := app.New()
	a.AddSystem(&Drift{})
	a.AddSystem(&Hook{func() {}})
	a.AddUISystem(&appdebug.System{})
	a.Initialize()
	defer a.Finalize()
	assert.Zero(t, testing.AllocsPerRun(100, func() { a.Update(); a.UpdateUI() }))
}

func TestEachHostCompilesOnlyItsOwnScheduler(t *testing.T) {
	for pkg, want := range map[string][2]string{
		".":             {"mlange-42/ark-tools/", "mlange-42/arche-model/"},
		"../modeldebug": {"mlange-42/arche-model/", "mlange-42/ark"},
	} {
		packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		require.NoError(t, err)
		assert.Contains(t, string(packages), want[0])
		assert.NotContains(t, string(packages), want[1])
	}
}
