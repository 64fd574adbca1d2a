// Package appdebug runs the debugger as a system of an ark-tools app.
//
//   - To watch an app in the browser, add one line:
//     a.AddUISystem(&appdebug.System{Addr: "127.0.0.1:8080"}).
//   - To declare categories and layers, or to watch for a fault, set [System.Options] and
//     [System.Tripwires].
//   - To keep the ticks that led to a panic, set [System.SaveOnPanic].
//   - To record the run, set [System.Record].
//   - To draw or search from your own systems, call [System.Debugger]; to ask about the past, [System.Recorder].
//
// Everything here is for the goroutine that runs the app. The system owns its debugger and its
// server, and closes them when the app is finalized.
package appdebug

import (
	"io"
	"time"

	"github.com/mlange-42/ark-tools/app"
	"github.com/mlange-42/ark-tools/resource"
	"github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/scheduler"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// System is an [app.UISystem] that attaches a debugger when the app is initialized. It is an [app.System]
// too, so that it sees every tick, however rarely the UI is updated. It reads the world after all other systems have
// run, times them, and names each after its type: "Move", and "Move 2" for a second of that type.
//
// Add it before your own systems. The app initializes an earlier system before it calls this one, so what that
// Initialize sets has no writer, and a panic there is not saved.
//
// The debugger's tick number is the count of finished ticks. The panel can pause and step the app, and its pause is
// undone when the run ends. If your own loop calls App.Update, it must also call App.UpdateUI, or a paused app
// cannot be resumed.
//
// App.Reset drops all systems, so add the same System again afterwards.
type System struct {
	// Addr is where to serve the panel. If it is empty, there is no server.
	Addr string
	// Linger is how long the panel stays open when the app is finalized, so that a short run can be
	// examined. The app's Run does not return until then.
	Linger time.Duration
	// Options are given to [arkdebug.Attach], and PanelOptions to [panel.Serve].
	Options      []debugcore.Option
	PanelOptions []panel.Option
	// Tripwires are checked after every tick, and each trip is logged. A trip pauses the app only if a
	// panel could resume it, or if you set PauseOnTrip because your own code will resume it. If one has not
	// tripped but may have missed a match, the log says why when the run ends. Their names must differ.
	Tripwires   []debugcore.Tripwire
	PauseOnTrip bool
	// Record, if not nil, starts a recorder with these options. It is closed with the debugger. A later run with
	// the same Path gets a file of its own, such as "a-run2.mdrec".
	//
	// If the settings name a type that an Initialize registers, recording starts once that Initialize has ended, and
	// the changes up to there have no writer. To start sooner, announce the type with [debugcore.WithComponents].
	Record *record.Options
	// SaveOnPanic, if set, is a file that the recent ticks are saved to if any method of a system or a UI system
	// panics. The panic then goes on. Outside Update, it counts as the start of the next tick. Without Record,
	// setting it starts a recorder that names the writer of every change.
	SaveOnPanic string
	// Log gets the panel's URL, each trip, and the error that [System.Err] returns. Nil means
	// standard error.
	Log io.Writer

	session scheduler.Session[*ecs.World, app.System, app.UISystem]
}

// Debugger returns the debugger while the app runs. At other times, or if attaching failed, it
// returns nil, whose methods do nothing.
func (s *System) Debugger() *debugcore.Debugger { return s.session.Debugger }

// Recorder returns the recorder while the app runs. At other times, or if nothing is being recorded,
// it returns a recorder that has no ticks. It never returns nil.
func (s *System) Recorder() *record.Recorder { return s.session.RecorderOrNone() }

// URL returns the panel's address, or "" if none is being served.
func (s *System) URL() string { return s.session.URL() }

// Err returns what went wrong when the app was last initialized. The app runs regardless.
func (s *System) Err() error { return s.session.Err }

func (s *System) scheduler(world *ecs.World) scheduler.Scheduler[app.System, app.UISystem] {
	// The app has registered both types, so asking for them registers nothing.
	systems := ecs.GetResource[app.Systems](world)
	tick := ecs.GetResource[resource.Tick](world)
	return scheduler.Scheduler[app.System, app.UISystem]{
		Noun:   "app",
		Lists:  systems,
		Paused: &systems.Paused,
		Tick:   &tick.Tick,
		Attach: func(options ...debugcore.Option) (*debugcore.Debugger, error) {
			return arkdebug.Attach(world, options...)
		},
		System:   s,
		UISystem: s,
		Settings: s.settings,
	}
}

func (s *System) settings() scheduler.Settings {
	return scheduler.Settings{
		Addr:         s.Addr,
		Linger:       s.Linger,
		Options:      s.Options,
		PanelOptions: s.PanelOptions,
		Tripwires:    s.Tripwires,
		PauseOnTrip:  s.PauseOnTrip,
		Record:       s.Record,
		SaveOnPanic:  s.SaveOnPanic,
		Log:          s.Log,
	}
}

// Initialize starts the recorder, if one is asked for, so that it sees what the later systems set up.
func (s *System) Initialize(world *ecs.World) { s.session.BeginInitialize(s.scheduler(world)) }

// InitializeUI arms the tripwires and serves the panel. The app calls it after every system's Initialize, so the
// settings can name the types that those register.
func (s *System) InitializeUI(world *ecs.World) { s.session.BeginInitializeUI(s.scheduler(world)) }

// Update starts a tick. When the tick ends, the debugger checks the tripwires and serves viewers.
func (s *System) Update(*ecs.World) { s.session.BeginUpdate() }

// UpdateUI starts a frame. When the frame ends, the debugger records what it has changed and serves viewers, also
// while the app is paused.
func (s *System) UpdateUI(*ecs.World) { s.session.BeginUpdateUI() }

// PostUpdateUI goes on with the frame.
func (s *System) PostUpdateUI(*ecs.World) { s.session.BeginPostUpdateUI() }

// Finalize lets the recorder see what the other systems do in theirs.
func (s *System) Finalize(*ecs.World) { s.session.BeginFinalize() }

// FinalizeUI closes the server, the recorder and the debugger, once the other systems are finalized. Call it yourself
// only to abandon an app that will not be finalized.
func (s *System) FinalizeUI(*ecs.World) { s.session.BeginFinalizeUI() }
