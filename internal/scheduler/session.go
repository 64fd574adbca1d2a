// Package scheduler runs the debugger under the schedulers of arche-model and ark-tools, which differ
// only in their types. It imports neither, so a program compiles only the one that it uses.
package scheduler

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/run"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// System is the interface of a scheduler's systems. W is the type of the world.
type System[W any] interface {
	comparable
	Update(world W)
}

// Scheduler is what a session needs from a scheduler.
type Scheduler[S any] struct {
	// Noun is the word for the scheduler in log messages: "model" or "app".
	Noun string
	// Systems returns the scheduler's own list of systems, not a copy.
	Systems func() []S
	Paused  *bool
	Tick    *int64
	Attach  func(...debugcore.Option) (*debugcore.Debugger, error)
}

// Settings mirrors the public fields of modeldebug.System and appdebug.System, which document them.
type Settings struct {
	Addr         string
	Linger       time.Duration
	Options      []debugcore.Option
	PanelOptions []panel.Option
	Tripwires    []debugcore.Tripwire
	PauseOnTrip  bool
	Record       *record.Options
	SaveOnPanic  string
	Log          io.Writer
}

// Session joins a scheduler to one run at a time. The zero value is a closed session.
type Session[W any, S System[W]] struct {
	// Run is zero while the session is closed.
	run.Run
	// Err is what went wrong in the last Start.
	Err error

	settings    func() Settings // a function, because the user may change the settings during a run
	noun        string
	runs        int
	paths       map[string]int // for each recording path, the first run that asked for it
	saveOnPanic string
	relay       relay[W, S]
	clock       clock
	controls    controls
}

// Start attaches a debugger for owner, which is the debugger's system in the scheduler. Any error is
// logged, and kept in Err.
func (s *Session[W, S]) Start(owner S, settings func() Settings, scheduler Scheduler[S]) {
	s.Close() // the previous run may still be open, since a scheduler's Reset does not finalize
	s.settings = settings
	s.noun = scheduler.Noun
	s.runs++
	s.clock = clock{counter: scheduler.Tick}
	s.controls = controls{paused: scheduler.Paused, onTrip: s.onTrip}
	s.relay = relay[W, S]{session: s, owner: owner, self: any(&s.relay).(S), list: scheduler.Systems}
	s.relay.runFirst()

	with := settings()
	s.saveOnPanic = with.SaveOnPanic
	s.Run, s.Err = run.Start(run.Config{
		Attach: scheduler.Attach,
		Options: []debugcore.Option{
			debugcore.WithClock(s.clock.now),
			debugcore.WithControls(&s.controls),
			debugcore.Options(with.Options...),
		},
		Tripwires:    with.Tripwires,
		Record:       s.recordOptions(with),
		Addr:         with.Addr,
		PanelOptions: with.PanelOptions,
		Log:          with.Log,
	})
	s.Err = errors.Join(s.Err, outfile.Check(outfile.Output{Path: with.SaveOnPanic, Kind: outfile.Recording}))
	if s.Err != nil {
		s.Log(s.Err)
	}
	s.LogURL()
}

// recordOptions returns nil if nothing is to be recorded.
func (s *Session[W, S]) recordOptions(settings Settings) *record.Options {
	if settings.Record == nil && settings.SaveOnPanic == "" {
		return nil
	}
	options := record.Options{EachSystem: true}
	if settings.Record != nil {
		options = *settings.Record
	}
	options.Path = s.pathForRun(options.Path)
	options.SaveOnTrip = s.pathForRun(options.SaveOnTrip)
	return &options
}

// pathForRun returns the path that the current run should write to. If an earlier run has used the same
// path, it adds the run's number so that the earlier file is kept: "a.mdrec" becomes "a-run2.mdrec".
func (s *Session[W, S]) pathForRun(path string) string {
	if path == "" {
		return ""
	}
	if s.paths == nil {
		s.paths = map[string]int{}
	}
	firstRun := cmp.Or(s.paths[path], s.runs)
	s.paths[path] = firstRun
	if firstRun == s.runs {
		return path
	}
	return outfile.Numbered(path, "run", s.runs)
}

// saveIfPanicking is deferred around each system, because a scheduler does not finalize after a panic. The flag saves
// it a look at the stack after every system that returns.
func (s *Session[W, S]) saveIfPanicking(returned *bool) {
	if *returned || s.Recorder == nil {
		return
	}
	if _, canRecover := goroutine.Panicking(); canRecover {
		defer s.Recorder.SaveOnPanic(s.saveOnPanic)
		panic(recover())
	}
}

func (s *Session[W, S]) onTrip(name string, watched bool) (resumes bool) {
	for _, wire := range s.Debugger.Tripwires() {
		if wire.Name == name && wire.Trip != nil {
			s.Log(wire.Trip)
		}
	}
	if watched {
		s.Log("the", s.noun, "is paused; resume it at", cmp.Or(s.URL(), "the panel"))
	}
	return s.settings().PauseOnTrip
}

// BeginTick is called when the scheduler runs the debugger's system. The relay then runs the other
// systems, and ends the tick.
func (s *Session[W, S]) BeginTick() { s.relay.start() }

func (s *Session[W, S]) endTick() {
	s.clock.tickEnded()
	s.controls.tickEnded()
	s.Debugger.Tick()
}

// BetweenTicks serves the viewers.
func (s *Session[W, S]) BetweenTicks() {
	s.clock.follow()
	s.Debugger.Tick()
}

// Finalize keeps the panel open for Settings.Linger, and then closes the session.
func (s *Session[W, S]) Finalize() {
	if s.Debugger != nil {
		s.Linger(s.settings().Linger)
	}
	s.Close()
}

// Close ends the run, if there is one.
func (s *Session[W, S]) Close() {
	_ = s.Run.Close() // the recorder logs its own failures
	s.Run = run.Run{}
}
