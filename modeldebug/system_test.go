package modeldebug_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"
	"github.com/mlange-42/arche-model/system"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/panel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type Position struct{ X, Y float64 }

// drift moves one entity by 1 a tick, so its X is the number of finished ticks.
type drift struct{ position *Position }

func (d *drift) Initialize(w *ecs.World) {
	positions := generic.NewMap1[Position](w)
	d.position = positions.Get(positions.New())
}
func (d *drift) Update(*ecs.World) { d.position.X++ }
func (*drift) Finalize(*ecs.World) {}

// onUI is a UI system that calls a function.
type onUI struct{ call func() }

func (*onUI) InitializeUI(*ecs.World)   {}
func (*onUI) UpdateUI(*ecs.World)       {}
func (u *onUI) PostUpdateUI(*ecs.World) { u.call() }
func (*onUI) FinalizeUI(*ecs.World)     {}

func terminate(m *model.Model) { ecs.GetResource[resource.Termination](&m.World).Terminate = true }

func TestTickNumbersWhileRunningPausedSteppedAndReset(t *testing.T) {
	m, debug := model.New(), &modeldebug.System{}
	for run := range 2 {
		m.FPS = -1 // a UI frame for every tick
		sim := &drift{}
		var seen []int64
		m.AddUISystem(debug) // before the system that it must follow
		m.AddSystem(sim)
		m.AddUISystem(&onUI{func() {
			d := debug.Debugger()
			require.EqualValues(t, sim.position.X, d.TickNumber())
			seen = append(seen, d.TickNumber())
			switch len(seen) {
			case 3:
				d.Controls().SetPaused(true)
			case 5:
				d.Controls().Step()
				assert.True(t, d.Controls().Paused(), "a step is not a resume")
			case 7:
				assert.True(t, m.Paused)
				d.Controls().SetPaused(false)
			case 9:
				terminate(m)
			}
		}})
		m.Run()
		assert.Equal(t, []int64{1, 2, 3, 3, 3, 4, 4, 5, 6}, seen, "run %d", run)
		assert.Nil(t, debug.Debugger())
		m.Reset()
	}
}

func TestByHand(t *testing.T) {
	m, debug := model.New(), &modeldebug.System{}
	m.AddSystem(&drift{})
	m.AddUISystem(debug)
	m.Initialize()
	d := debug.Debugger()
	frames := func(n int) int64 {
		for range n {
			m.Update()
			m.UpdateUI()
		}
		return d.TickNumber()
	}
	assert.EqualValues(t, 0, frames(0))
	assert.EqualValues(t, 4, frames(4))
	d.Controls().SetPaused(true)
	d.Controls().Step()
	d.Controls().Step()
	assert.EqualValues(t, 6, frames(5), "steps add up")
	ecs.GetResource[resource.Tick](&m.World).Tick = 900
	assert.EqualValues(t, 900, frames(1), "a loaded run")

	m.Reset() // without Finalize
	m.AddUISystem(debug)
	m.Initialize()
	defer m.Finalize()
	assert.Zero(t, debug.Debugger().TickNumber())
	select {
	case <-d.Done():
	default:
		t.Error("the first debugger is still open")
	}
}

func TestATripwireSeesTicksBetweenUIFrames(t *testing.T) {
	m, sim := model.New(), &drift{}
	var trips []int64
	m.AddUISystem(&modeldebug.System{Log: io.Discard, Tripwires: []debugcore.Tripwire{{
		Name: "once", Where: "Position.X == 137",
		OnTrip: func(trip debugcore.Trip) { trips = append(trips, trip.Tick); terminate(m) },
	}}})
	m.AddSystem(sim)
	m.AddSystem(&system.FixedTermination{Steps: 500})
	m.Run()
	assert.Equal(t, []int64{137}, trips)
}

func farTrip() []debugcore.Tripwire {
	return []debugcore.Tripwire{{Name: "far", Where: "Position.X > 9"}}
}

func TestATripThatNobodyCouldResumeIsLoggedAndTheRunEnds(t *testing.T) {
	var log bytes.Buffer
	m, sim := model.New(), &drift{}
	m.AddSystem(sim)
	m.AddSystem(&system.FixedTermination{Steps: 50})
	m.AddUISystem(&modeldebug.System{Tripwires: farTrip(), Log: &log})
	m.Initialize()
	for i := 0; m.Update(); i++ {
		require.Less(t, i, 50, "the model hangs")
	}
	m.Finalize()
	assert.EqualValues(t, 50, sim.position.X)
	assert.Contains(t, log.String(), `massdebug: tripwire "far" tripped at tick 10: 1 matched`)
}

func TestOnlyAnOpenPanelKeepsATrippedModelPaused(t *testing.T) {
	for _, closeAt := range []int{5, 30} {
		m, sim, debug := model.New(), &drift{}, &modeldebug.System{Tripwires: farTrip(), Log: io.Discard}
		m.AddSystem(sim)
		m.AddSystem(&system.FixedTermination{Steps: 50})
		m.AddUISystem(debug)
		m.Initialize()
		handler, err := panel.NewHandler(debug.Debugger())
		require.NoError(t, err)
		var asking sync.WaitGroup
		d := debug.Debugger()
		asking.Go(func() { _ = d.Do(t.Context(), func(*debugcore.Debugger) {}) }) // is no way to resume
		for i := 0; m.Update(); i++ {
			require.Less(t, i, 80, "the model hangs")
			if m.UpdateUI(); i == closeAt {
				assert.EqualValues(t, min(closeAt+1, 10), sim.position.X)
				handler.Close()
			}
		}
		m.Finalize()
		asking.Wait()
	}
}

func TestOurOwnPauseDoesNotOutliveTheRun(t *testing.T) {
	for name, debug := range map[string]*modeldebug.System{"a panel": {Addr: "127.0.0.1:0"}, "PauseOnTrip": {PauseOnTrip: true}} {
		for _, finalize := range []bool{true, false} {
			debug.Tripwires, debug.Log = farTrip(), io.Discard
			m := model.New()
			for range 2 {
				sim := &drift{}
				m.AddSystem(sim)
				m.AddUISystem(debug)
				m.Initialize()
				for range 20 {
					m.Update()
				}
				assert.Equal(t, []any{10.0, true}, []any{sim.position.X, m.Paused}, name)
				if finalize {
					m.Finalize()
				}
				m.Reset()
			}
			debug.FinalizeUI(nil)
		}
	}
}

func TestTheUsersOwnPauseIsLeftAlone(t *testing.T) {
	m, debug := model.New(), &modeldebug.System{}
	m.AddUISystem(debug)
	m.Initialize()
	debug.Debugger().Controls().SetPaused(true)
	m.Finalize()
	assert.True(t, m.Paused)
}

func TestThePanelAnswersWhilePaused(t *testing.T) {
	var log bytes.Buffer
	m, debug := model.New(), &modeldebug.System{Addr: "127.0.0.1:0", Log: &log}
	answer := make(chan string, 1)
	m.AddSystem(&drift{})
	m.AddUISystem(debug)
	m.AddUISystem(&onUI{func() {
		if len(answer) > 0 {
			terminate(m)
		}
	}})
	m.Paused = true
	m.Initialize()
	require.NoError(t, debug.Err())
	assert.Contains(t, log.String(), debug.URL())

	stats, err := url.JoinPath(debug.URL(), "api/stats")
	require.NoError(t, err)
	go func() {
		response, err := http.Get(stats)
		if err != nil {
			answer <- err.Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answer <- string(body)
	}()
	m.Run()
	assert.Contains(t, <-answer, `"Position"`)
	assert.Empty(t, debug.URL())
}

func TestMistakesAreReportedAndTheModelRuns(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()

	for want, debug := range map[string]*modeldebug.System{
		"Positron":            {Options: []debugcore.Option{debugcore.WithPosition("Positron")}},
		"Height":              {Tripwires: []debugcore.Tripwire{{Name: "bad", Where: "Position.Height > 1"}}},
		taken.Addr().String(): {Addr: taken.Addr().String()},
	} {
		var log bytes.Buffer
		m, sim := model.New(), &drift{}
		debug.Log = &log
		m.AddSystem(sim)
		m.AddSystem(&system.FixedTermination{Steps: 5})
		m.AddUISystem(debug)
		m.Run()
		assert.ErrorContains(t, debug.Err(), want)
		assert.Contains(t, log.String(), want)
		assert.EqualValues(t, 5, sim.position.X)
	}
}
