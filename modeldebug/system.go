// Package modeldebug runs the debugger as a system of an arche-model simulation.
//
//   - To watch a model in the browser, add one line:
//     m.AddUISystem(&modeldebug.System{Addr: "127.0.0.1:8080"}).
//   - To declare categories and layers, or to watch for a fault, set [System.Options] and
//     [System.Tripwires].
//   - To record the run, set [System.Record].
//   - To draw or search from your own systems, call [System.Debugger].
//
// Everything here is for the goroutine that runs the model. The system owns its debugger and its
// server, and closes them when the model is finalized.
package modeldebug

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"
	"github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/outfile"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// System is a [model.UISystem] that attaches a debugger once the model is initialized. It is a
// [model.System] too, so that it sees every tick, however rarely the UI is updated. Wherever it is
// added, it looks at the world after the other systems, and times them under the names of their types.
//
// Its tick number is the count of finished ticks. The panel can pause and step the model; a loop
// that calls Model.Update by hand must also call Model.UpdateUI, or it could not be resumed.
//
// Model.Reset drops all systems: add the same one again.
type System struct {
	// Addr is where to serve the panel. If it is empty, there is no server.
	Addr string
	// Options are given to [debugcore.Attach], and PanelOptions to [panel.Serve].
	Options      []debugcore.Option
	PanelOptions []panel.Option
	// Tripwires are checked after every tick. A trip is logged. It pauses the model only if a panel
	// could resume it, or if PauseOnTrip says that your own code will.
	Tripwires   []debugcore.Tripwire
	PauseOnTrip bool
	// Record, unless it is nil, starts a recorder, which is closed with the debugger. SaveOnPanic is a
	// file that gets what it holds if a system panics.
	Record      *record.Options
	SaveOnPanic string
	// Log gets the panel's URL, each trip, and the error that [System.Err] returns. Nil means
	// standard error.
	Log io.Writer

	debugger *debugcore.Debugger
	recorder *record.Recorder
	relay    relay
	server   *panel.Server
	err      error
	clock    clock
	controls controls
}

// Debugger returns the debugger while the model runs. At other times, or if attaching failed, it
// returns nil, whose methods do nothing.
func (s *System) Debugger() *debugcore.Debugger { return s.debugger }

// Recorder returns the recorder while the model runs, or nil.
func (s *System) Recorder() *record.Recorder { return s.recorder }

// URL returns the panel's address, or "" if none is being served.
func (s *System) URL() string {
	if s.server == nil {
		return ""
	}
	return s.server.URL()
}

// Err returns what went wrong when the model was last initialized. The model runs regardless.
func (s *System) Err() error { return s.err }

// InitializeUI attaches. The model calls it after every system's Initialize, so there are entities
// to guess from.
func (s *System) InitializeUI(world *ecs.World) {
	s.FinalizeUI(world) // Reset does not finalize
	s.err = s.start(world)
	if s.err != nil {
		s.log(s.err)
	}
	if s.server != nil {
		s.log("the panel is at", s.URL())
	}
}

func (s *System) log(words ...any) {
	fmt.Fprintln(cmp.Or(s.Log, io.Writer(os.Stderr)), append([]any{"massdebug:"}, words...)...)
}

func (s *System) onTrip(name string, watched bool) (resumes bool) {
	for _, wire := range s.debugger.Tripwires() {
		if wire.Name == name && wire.Trip != nil {
			s.log(wire.Trip)
		}
	}
	if watched {
		s.log("the model is paused; resume it at", cmp.Or(s.URL(), "the panel"))
	}
	return s.PauseOnTrip
}

func (s *System) start(world *ecs.World) (err error) {
	// The model has registered both types, so asking for them registers nothing.
	s.clock = clock{model: ecs.GetResource[resource.Tick](world)}
	s.controls = controls{systems: ecs.GetResource[model.Systems](world), onTrip: s.onTrip}
	s.relay = relay{owner: s, systems: s.controls.systems}
	s.relay.runFirst()

	s.debugger, err = debugcore.Attach(world,
		debugcore.WithClock(s.clock.now), debugcore.WithControls(&s.controls), debugcore.Options(s.Options...))
	if err != nil {
		return err
	}
	for _, tripwire := range s.Tripwires {
		err = errors.Join(err, s.debugger.AddTripwire(tripwire))
	}
	if err = errors.Join(err, s.startRecorder()); s.Addr == "" {
		return err
	}
	server, serveErr := panel.Serve(s.debugger, s.Addr, s.PanelOptions...)
	s.server = server
	return errors.Join(err, serveErr)
}

func (s *System) startRecorder() (err error) {
	if s.Record == nil && s.SaveOnPanic == "" {
		return nil
	}
	options := *cmp.Or(s.Record, &record.Options{})
	options.Log = cmp.Or(options.Log, s.Log)
	s.recorder, err = record.Start(s.debugger, options)
	return errors.Join(err, outfile.Check(s.SaveOnPanic))
}

// Update starts a tick. At the end of that, the system checks the tripwires and serves viewers.
func (s *System) Update(*ecs.World) { s.relay.start() }

func (s *System) endTick() {
	s.clock.tickEnded()
	s.controls.tickEnded()
	s.debugger.Tick()
}

// UpdateUI serves viewers between ticks, and while the model is paused.
func (s *System) UpdateUI(*ecs.World) {
	s.clock.follow()
	s.debugger.Tick()
}

// FinalizeUI closes the server, the recorder and the debugger. Call it yourself only to abandon a model that
// will not be finalized.
func (s *System) FinalizeUI(*ecs.World) {
	if s.server != nil {
		s.server.Close()
	}
	_ = s.recorder.Close() // which has logged its failure
	s.debugger.Close()
	s.debugger.Tick() // undoes a pause by a trip or the panel, which Model.Reset would leave in place
	s.server, s.recorder, s.debugger = nil, nil, nil
}

// Initialize does nothing: see [System.InitializeUI].
func (*System) Initialize(*ecs.World) {}

// Finalize does nothing: see [System.FinalizeUI].
func (*System) Finalize(*ecs.World) {}

// PostUpdateUI does nothing.
func (*System) PostUpdateUI(*ecs.World) {}
