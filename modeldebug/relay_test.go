package modeldebug_test

import (
	"bufio"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/system"
	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/record"
)

type Ledger struct{ Balance int }

type Hook struct{ run func(*ecs.World) }

func (*Hook) Initialize(*ecs.World) {}
func (*Hook) Finalize(*ecs.World)   {}
func (h *Hook) Update(w *ecs.World) { h.run(w) }

type Earn struct{ Hook }

func newBank(debug *modeldebug.System) (m *model.Model, ledger *Ledger) {
	m, ledger = model.New(), &Ledger{}
	ecs.AddResource(&m.World, ledger)
	m.AddSystem(&Earn{Hook{func(*ecs.World) { ledger.Balance += 10 }}})
	m.AddUISystem(debug)
	return m, ledger
}

func TestSystemsAreNamedAndCanBeRemoved(t *testing.T) {
	debug := &modeldebug.System{Record: &record.Options{EachSystem: true}, Log: io.Discard}
	m, ledger := newBank(debug)
	var once, between *Hook
	var added []model.System
	once = &Hook{func(*ecs.World) {
		require.ElementsMatch(t, added, m.Systems.Systems())
		m.RemoveSystem(once)
	}}
	between = &Hook{func(*ecs.World) { ledger.Balance-- }}
	m.AddSystem(once)
	m.AddSystem(between)
	m.AddSystem(&Hook{func(*ecs.World) { ledger.Balance -= 2 }})
	added = slices.Clone(m.Systems.Systems())
	m.Initialize()
	defer m.Finalize()
	require.NoError(t, debug.Err())

	m.Update()
	m.UpdateUI()
	m.Update()
	m.RemoveSystem(between)
	m.Update()

	ticks := map[string]int{}
	for _, system := range debug.Debugger().Systems() {
		ticks[system.Name] = system.Ticks
	}
	require.Equal(t, map[string]int{"Earn": 3, "Hook": 1, "Hook 2": 2, "Hook 3": 3}, ticks)
	history, err := debug.Recorder().Between(3, 3).History(t.Context(), "Ledger")
	require.NoError(t, err)
	require.Equal(t, []record.Change{
		{Tick: 3, Step: 2, System: "Earn", Event: record.Changed, Field: "Ledger.Balance", Old: "14", New: "24"},
		{Tick: 3, Step: 3, System: "Hook 3", Event: record.Changed, Field: "Ledger.Balance", Old: "24", New: "22"},
	}, history.Changes)
}

func TestAPanicIsSavedAndGoesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crash.mdrec")
	m, ledger := newBank(&modeldebug.System{Record: &record.Options{EachSystem: true}, SaveOnPanic: path, Log: io.Discard})
	m.AddSystem(&Hook{func(*ecs.World) {
		if ledger.Balance == 30 {
			panic("audit")
		}
	}})
	require.PanicsWithValue(t, "audit", m.Run)
	m.Finalize()

	r, err := record.Open(path)
	require.NoError(t, err)
	defer r.Close()
	onset, err := r.First(t.Context(), "Ledger.Balance > 25 && count() == 0")
	require.NoError(t, err)
	require.Equal(t, []any{int64(3), "Earn", true}, []any{onset.Tick, onset.System, onset.Unfinished})
}

func TestTwoDebuggersBothSeeWholeTicks(t *testing.T) {
	first, second := &modeldebug.System{}, &modeldebug.System{}
	m, ledger := newBank(first)
	m.AddUISystem(second)
	m.Initialize()
	defer m.Finalize()
	for range 4 {
		m.Update()
	}
	require.Equal(t, 40, ledger.Balance)
	for _, debug := range []*modeldebug.System{first, second} {
		systems := debug.Debugger().Systems()
		require.Len(t, systems, 1)
		require.Equal(t, []any{"Earn", 4, int64(4)}, []any{systems[0].Name, systems[0].Ticks, debug.Debugger().TickNumber()})
	}
}

func TestEachRunHasAFileThatAPanicFinishes(t *testing.T) {
	dir := t.TempDir()
	debug := &modeldebug.System{Record: &record.Options{Path: filepath.Join(dir, "a.mdrec")}, Log: io.Discard}
	for _, ticks := range []int{3, 5} {
		m, ledger := newBank(debug)
		m.AddSystem(&Hook{func(*ecs.World) {
			if ledger.Balance > 10*ticks {
				panic("audit")
			}
		}})
		require.Panics(t, m.Run)
		r, err := record.Open(filepath.Join(dir, map[int]string{3: "a.mdrec", 5: "a-run2.mdrec"}[ticks]))
		require.NoError(t, err)
		require.Equal(t, []any{ticks, ""}, []any{r.Info().Runs[0].Recorded, r.Info().Damage})
		require.NoError(t, r.Close())
		m.Finalize()
	}
	first, last := debug.Recorder().Ticks()
	require.Less(t, last, first)
}

func TestThePanelLingersAfterARun(t *testing.T) {
	log, printed := io.Pipe()
	defer log.Close()
	m, _ := newBank(&modeldebug.System{Addr: "127.0.0.1:0", Linger: 2 * time.Second, Record: &record.Options{}, Log: printed})
	m.AddSystem(&system.FixedTermination{Steps: 5})
	go func() {
		defer printed.Close()
		m.Run()
	}()
	var answer []byte
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, rest, ended := strings.Cut(lines.Text(), "stays at "); ended {
			response, err := http.Get(strings.TrimSuffix(strings.Fields(rest)[0], "/") + "/api/find?where=Ledger.Balance==50")
			require.NoError(t, err)
			answer, _ = io.ReadAll(response.Body)
			response.Body.Close()
		}
	}
	require.Contains(t, string(answer), `"matched":1`)
}
