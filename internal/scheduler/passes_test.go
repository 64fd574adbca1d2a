package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/record"
)

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "run.mdrec") }

func open(t *testing.T, path string) *record.Recording {
	r, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

// first returns the tick and the system at which a search first matches.
func first(t *testing.T, r *record.Recording, where string) string {
	onset, err := r.First(t.Context(), where)
	require.NoError(t, err)
	require.True(t, onset.Found, where)
	return strings.TrimSpace(fmt.Sprint(onset.Tick, " ", onset.System))
}

func ledgerHistory(t *testing.T, r *record.Recording) (lines []string) {
	history, err := r.History(t.Context(), "Ledger")
	require.NoError(t, err)
	for _, change := range history.Changes {
		if change.Event == record.Changed {
			lines = append(lines, fmt.Sprint(change.Tick, " ", change.System, " ", change.New))
		}
	}
	return lines
}

func TestABadValueFromInitializeHasItsSystem(t *testing.T) {
	for name, with := range map[string]settings{
		"each system":      {record: &record.Options{EachSystem: true}},
		"tick ends only":   {record: &record.Options{}},
		"a declared type":  {record: &record.Options{}, options: []debugcore.Option{debugcore.WithPosition("Position")}},
		"only a late type": {record: &record.Options{Only: []string{"Position"}}},
		"a tripwire":       {record: &record.Options{}, tripwires: []debugcore.Tripwire{{Where: "Position.Y > 0"}}},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, newHost func() *host) {
				with.record.Path = newPath(t)
				h := newHost()
				debug := h.debug(with)
				var position *Position
				h.add("Setup", on("Initialize", func() { position = h.spawn() }))
				h.add("Taxes", on("Initialize", func() { position.X = -5 }))
				h.add("Window", on("InitializeUI", func() { position.Y = -5 }))
				h.stopAfter(3)
				h.Run()
				require.NoError(t, debug.Err())

				r := open(t, with.record.Path)
				assert.Equal(t, "0 Taxes", first(t, r, "Position.X < 0"))
				assert.Equal(t, "0 Window", first(t, r, "Position.Y < 0"))
				start, err := r.At(0)
				require.NoError(t, err)
				found, err := start.Find("Position.X < 0 && Position.Y < 0", 1)
				require.NoError(t, err)
				assert.Equal(t, 1, found.Matched)
			})
		})
	}
}

// The first component from another module changes how every type is stored.
func TestQuestionsReachBackToBeforeAModulesFirstComponent(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.debug(settings{record: &record.Options{Path: path, EachSystem: true}})
		h.add("Setup", on("Initialize", func() { h.spawn() }))
		h.add("Taxes", on("Initialize", func() { h.spawnForeign().X = -5 }))
		h.add("Setup", on("Update", func() { h.ledger.Balance++ }))
		h.stopAfter(2)
		h.Run()
		r := open(t, path)
		assert.Equal(t, "0 Taxes", first(t, r, "Point26_6.X < 0"))
		assert.Equal(t, []string{"1 Setup 2 1", "2 Setup 2 2"}, ledgerHistory(t, r))
		systems, err := r.Systems(t.Context())
		require.NoError(t, err)
		for _, system := range systems.List {
			assert.Zero(t, system.Changed, system.Name)
		}
	})
}

func TestNobodyIsBlamedForWhatWasInitializedBeforeTheDebugger(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.add("Setup", on("Initialize", func() { h.spawn().X = -5 }))
		h.debug(settings{record: &record.Options{Path: path, EachSystem: true}})
		h.add("Setup", on("Initialize", func() { h.spawn().Y = -5 }))
		h.stopAfter(1)
		h.Run()
		r := open(t, path)
		assert.Equal(t, "0", first(t, r, "Position.X < 0"))
		assert.Equal(t, "0 Setup 2", first(t, r, "Position.Y < 0"))
	})
}

func TestNoOtherSystemIsBlamedForTheFinalizeOfARemovedOne(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.debug(settings{record: &record.Options{Path: path, EachSystem: true}})
		taxes := h.add("Taxes", on("Finalize", func() { h.ledger.Balance = -5 }))
		h.add("Window", on("UpdateUI", sync.OnceFunc(func() { h.remove(taxes) })))
		h.stopAfter(3)
		h.Run()
		assert.Equal(t, "2 "+debugcore.OutsideSystems, first(t, open(t, path), "Ledger.Balance < 0"))
	})
}

func TestAMissingFolderIsReportedAndThePanicIsSavedElsewhere(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := filepath.Join(t.TempDir(), "crashes", "run.mdrec")
		temporary := t.TempDir()
		t.Setenv("TMPDIR", temporary)
		t.Setenv("TMP", temporary) // on Windows
		h := newHost()
		debug := h.debug(settings{saveOnPanic: path})
		h.add("Taxes", on("Update", func() { panic("overdrawn") }))
		require.Panics(t, h.Run)
		h.Finalize()
		require.ErrorContains(t, debug.Err(), "crashes")
		saved, err := filepath.Glob(filepath.Join(temporary, "*.mdrec"))
		require.NoError(t, err)
		require.Len(t, saved, 1)
		assert.Contains(t, open(t, saved[0]).Info().String(), "in Taxes: panic: overdrawn")
	})
}

func TestGuessesAreThoseOfThePopulatedWorld(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		debug := h.debug(settings{record: &record.Options{Path: path}})
		// The second batch has the other sign, and makes the world too little wider to upset a guess.
		for _, step := range []float64{1, -3} {
			h.add("Setup", on("Initialize", func() {
				for i := range 100 {
					*h.spawn() = Position{X: step * float64(i), Y: step * float64(i)}
				}
			}))
		}
		h.Initialize()
		h.Update()
		want := debug.Debugger().Describe().Space
		h.Finalize()
		require.Equal(t, drawq.YUp, want.Up)
		for tick := range int64(2) {
			past, err := open(t, path).At(tick)
			require.NoError(t, err)
			assert.Equal(t, want, past.Describe().Space)
		}
	})
}

func TestARecordingHasItsLabels(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.debug(settings{record: &record.Options{Path: path, Labels: map[string]string{"seed": "42"}}})
		h.stopAfter(1)
		h.Run()
		assert.Equal(t, map[string]string{"seed": "42"}, open(t, path).Info().Labels)
	})
}

func TestWhatIsExceptedIsNotGuessedAfterInitialize(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.spawn()
		h.debug(settings{record: &record.Options{Path: path, Except: []string{"Position"}}})
		h.add("Setup", on("Initialize", func() { h.spawn().X = 7 }))
		h.add("Taxes", on("Update", func() { h.ledger.Balance-- }))
		h.stopAfter(2)
		h.Run()
		r := open(t, path)
		assert.Equal(t, "1", first(t, r, "Ledger.Balance < 0"))
		past, err := r.Last()
		require.NoError(t, err)
		found, err := past.Find("true", 1)
		require.NoError(t, err)
		assert.False(t, found.Entities[0].HasPosition)
	})
}

func TestAPositionFuncMayNeedTheWholeSetup(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		var scale *float32
		position := func(p *Position) drawq.Vec3 { return drawq.Vec3{X: *scale * float32(p.X)} }
		h.debug(settings{record: &record.Options{Path: path}, options: []debugcore.Option{debugcore.WithPositionFunc(position)}})
		h.add("Setup", on("Initialize", func() { h.spawn() }))
		h.add("Taxes", on("Initialize", func() { scale = new(float32(2)) }))
		h.stopAfter(3)
		h.Run()
		info := open(t, path).Info()
		assert.Equal(t, 3, info.Runs[0].Recorded)
	})
}

func TestChangesBetweenTicksAreMomentsOfTheirOwn(t *testing.T) {
	for eachSystem, want := range map[bool][]string{
		true:  {"1 Editor 1", "1 Window 2", "1 Editor 3", "1 Window 4", "1 Editor 5", "1 Taxes 6", "1 Editor 7", "1 Window 8", "1 Editor 9"},
		false: {"1  1", "1  5", "1  9"},
	} {
		onBoth(t, func(t *testing.T, newHost func() *host) {
			path := newPath(t)
			h := newHost()
			earn := func(method string) {
				if !strings.HasPrefix(method, "Initialize") {
					h.ledger.Balance++
				}
			}
			h.add("Window", earn)
			h.add("Taxes", on("Finalize", func() { earn("") }))
			h.debug(settings{record: &record.Options{Path: path, EachSystem: eachSystem}})
			h.add("Editor", earn)
			h.stopAfter(1)
			h.Run()

			r := open(t, path)
			assert.Equal(t, want, ledgerHistory(t, r))
			end, err := r.At(1)
			require.NoError(t, err)
			found, err := end.Find("Ledger.Balance == 5", 1)
			require.NoError(t, err)
			assert.Equal(t, 1, found.Matched, "the end of the tick is before Finalize")
		})
	}
}

func TestAFrameThatChangesNothingAddsNoMoment(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		debug := h.debug(settings{record: &record.Options{Path: path, EachSystem: true}})
		var timed []debugcore.SystemTime
		h.add("Window", on("FinalizeUI", func() { timed = debug.Debugger().Systems() }))
		h.add("Taxes", nil)
		h.stopAfter(3)
		h.Run()
		systems := open(t, path).SystemsIn(2)
		assert.Equal(t, []string{debugcore.OutsideSystems, "Taxes", "Setup"}, systems)
		require.Len(t, timed, 2)
		assert.Equal(t, 3, timed[0].Ticks)
	})
}

func TestAPanicInAnyMethodIsSaved(t *testing.T) {
	for _, method := range []string{"Initialize", "InitializeUI", "Update", "UpdateUI", "PostUpdateUI", "Finalize", "FinalizeUI", "declared"} {
		t.Run(method, func(t *testing.T) {
			onBoth(t, func(t *testing.T, newHost func() *host) {
				if path := os.Getenv("MASSDEBUG_TEST_CHILD"); path != "" {
					crash(newHost(), method, path)
				}
				path := newPath(t)
				pattern := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+pattern)
				child.Env = append(os.Environ(), "MASSDEBUG_TEST_CHILD="+path)
				output, _ := child.CombinedOutput()
				require.Equal(t, 2, child.ProcessState.ExitCode(), "%s", output)
				require.Contains(t, string(output), "panic: overdrawn")
				require.Contains(t, string(output), "scheduler_test.crash.func")

				r := open(t, path)
				assert.Contains(t, r.Info().String(), "in Editor: panic: overdrawn")
				last, err := r.Last()
				require.NoError(t, err)
				found, err := last.Find("Position.X == -5", 1)
				require.NoError(t, err)
				assert.Equal(t, 1, found.Matched)
				if method != "declared" {
					assert.Contains(t, first(t, r, "Position.X < 0"), "Editor")
				}
			})
		})
	}
}

func crash(h *host, method, path string) {
	with := settings{saveOnPanic: path}
	if method == "declared" { // the debugger cannot attach until the system that panics has run
		method = "Initialize"
		with.options = []debugcore.Option{debugcore.WithPosition("Position")}
	}
	h.debug(with)
	h.add("Editor", on(method, func() {
		h.spawn().X = -5
		panic("overdrawn")
	}))
	h.stopAfter(2)
	h.Run()
}

func TestFinalizeAfterAPanicKeepsItsWorld(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		path := newPath(t)
		h := newHost()
		h.debug(settings{record: &record.Options{Path: path, EachSystem: true}})
		h.add("Setup", on("Finalize", func() { h.ledger.Balance = 0 }))
		h.add("Taxes", on("Update", func() {
			h.ledger.Balance = -5
			panic("overdrawn")
		}))
		require.Panics(t, h.Run)
		h.Finalize()
		assert.Equal(t, []string{"1 Taxes -5"}, ledgerHistory(t, open(t, path)))
	})
}

// play runs a seeded mix of systems that add and remove others, and returns the calls that they got.
func play(t *testing.T, h *host, seed uint64, debuggers int) (calls []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	placing := rand.New(rand.NewPCG(seed, 1))
	var removable, all []any
	var add func()
	add = func() {
		id := len(all)
		system := h.add([]string{"Setup", "Taxes", "Window", "Editor"}[random.IntN(4)], func(method string) {
			calls = append(calls, fmt.Sprint(id, method))
			roll := random.IntN(12)
			if roll < 2 && strings.HasPrefix(method, "Initialize") {
				add()
			}
			if roll == 2 && len(removable) > 0 && strings.Contains(method, "Update") {
				at := random.IntN(len(removable))
				h.remove(removable[at])
				removable = slices.Delete(removable, at, at+1)
			}
		})
		all = append(all, system)
		removable = append(removable, system)
	}
	var debugSystems []any
	count := random.IntN(7)
	for i := range count + 1 {
		for len(debugSystems) < debuggers && placing.IntN(count+1-i) == 0 {
			debugSystems = append(debugSystems, h.debug(settings{record: &record.Options{EachSystem: true}}))
		}
		if i < count {
			add()
		}
	}
	checkLists := func() { require.Subset(t, slices.Concat(all, debugSystems), h.lists(), "seed %d", seed) }
	h.Initialize()
	for range 4 {
		checkLists()
		h.Update()
		checkLists()
		h.UpdateUI()
		if len(debugSystems) > 0 && placing.IntN(8) == 0 {
			h.remove(debugSystems[0])
			require.Nil(t, debugSystems[0].(debugSystem).Debugger(), "seed %d", seed)
			debugSystems = debugSystems[1:]
		}
	}
	h.Finalize()
	checkLists()
	for _, system := range debugSystems {
		require.Nil(t, system.(debugSystem).Debugger(), "seed %d", seed)
	}
	return calls
}

func TestSystemsGetTheSameCallsWithAndWithoutDebuggers(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		for seed := range uint64(200) {
			want := play(t, newHost(), seed, 0)
			require.Equal(t, want, play(t, newHost(), seed, 1+int(seed%2)), "seed %d", seed)
		}
	})
}

// ownControls are controls that a user has written.
type ownControls struct{ paused bool }

func (c *ownControls) Paused() bool          { return c.paused }
func (c *ownControls) SetPaused(paused bool) { c.paused = paused }
func (c *ownControls) Step()                 {}

func TestATripIsLoggedUnderTheUsersOwnControls(t *testing.T) {
	onBoth(t, func(t *testing.T, newHost func() *host) {
		for _, pauseOnTrip := range []bool{false, true} {
			var log strings.Builder
			controls := new(ownControls)
			h := newHost()
			debug := h.debug(settings{
				options:     []debugcore.Option{debugcore.WithControls(controls)},
				tripwires:   []debugcore.Tripwire{{Name: "debt", Where: "Ledger.Balance < -1"}},
				pauseOnTrip: pauseOnTrip,
				log:         &log,
			})
			h.add("Taxes", on("Update", func() { h.ledger.Balance-- }))
			h.Initialize()
			for range 3 {
				h.Update()
			}
			require.NoError(t, debug.Err())
			assert.Equal(t, 1, strings.Count(log.String(), `tripwire "debt" tripped at tick 2`), log.String())
			assert.Equal(t, pauseOnTrip, controls.paused)
			h.Finalize()
		}
	})
}
