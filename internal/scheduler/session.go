// Package scheduler runs the debugger under the schedulers of arche-model and ark-tools, which differ
// only in their types. It imports neither, so a program compiles only the one that it uses.
package scheduler

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/run"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// System is the interface of a scheduler's systems. W is the type of the world.
type System[W any] interface {
	comparable
	Initialize(world W)
	Update(world W)
	Finalize(world W)
}

// UISystem is the interface of a scheduler's UI systems.
type UISystem[W any] interface {
	comparable
	InitializeUI(world W)
	UpdateUI(world W)
	PostUpdateUI(world W)
	FinalizeUI(world W)
}

// Scheduler is what a session needs from a scheduler, and from the debugger's system in it.
type Scheduler[S, U any] struct {
	// Noun is the word for the scheduler in log messages: "model" or "app".
	Noun string
	// Lists is the scheduler's Systems. Its methods return its own lists, not copies.
	Lists interface {
		Systems() []S
		UISystems() []U
	}
	Paused *bool
	Tick   *int64
	Attach func(...debugcore.Option) (*debugcore.Debugger, error)

	// System and UISystem are both the debugger's system.
	System   S
	UISystem U
	// Settings is a function, because the user may change the settings during a run.
	Settings func() Settings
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
type Session[W any, S System[W], U UISystem[W]] struct {
	// Run is zero while the session is closed.
	run.Run
	// Err is what went wrong when the last run started.
	Err error

	runs  int
	paths map[string]int // for each recording path, the first run that asked for it

	scheduler Scheduler[S, U]
	// locked is the scheduler's private flag, which is set during a pass. It is invalid if there is no such field.
	locked      reflect.Value
	saveOnPanic string
	systems     relay[S]
	uiSystems   relay[U]
	clock       clock
	controls    controls
	progress
}

// progress says how far the scheduler has come in a run.
type progress struct {
	// A session is initializing until it has started, which is after uiBeforeStart more UI systems.
	initializing, started bool
	uiBeforeStart         int
	inFrame, finalizing   bool
	// running is the system that was last run between ticks.
	running string
	// panicked means that no tick or frame has ended since a system panicked.
	panicked bool
}

// open prepares the session for a new run.
func (s *Session[W, S, U]) open(scheduler Scheduler[S, U]) {
	s.end() // the previous run may still be open, since a scheduler's Reset does not finalize
	s.Err = nil
	s.runs++
	s.scheduler = scheduler
	s.locked = reflect.ValueOf(scheduler.Lists).Elem().FieldByName("locked")
	s.clock = clock{counter: scheduler.Tick}
	s.controls = controls{paused: scheduler.Paused}
	debuggerType := reflect.TypeOf(scheduler.System)
	s.systems = relay[S]{
		owner:   scheduler.System,
		standIn: any(systemStandIn[W, S, U]{s}).(S),
		list:    scheduler.Lists.Systems,
		roster:  roster{debuggerType: debuggerType, other: &s.uiSystems.roster},
	}
	s.uiSystems = relay[U]{
		owner:   scheduler.UISystem,
		standIn: any(uiStandIn[W, S, U]{s}).(U),
		list:    scheduler.Lists.UISystems,
		roster:  roster{debuggerType: debuggerType, other: &s.systems.roster},
	}
}

// isInPass reports whether the scheduler is going through one of its lists. If it is not, the debugger's system has
// been called by hand or is being removed, and the scheduler would not come to a stand-in.
func (s *Session[W, S, U]) isInPass() bool { return s.locked.Kind() == reflect.Bool && s.locked.Bool() }

// start starts whatever is not running yet. Any error is logged, and kept in Err.
func (s *Session[W, S, U]) start() {
	s.initializing = false
	s.started = true
	s.Err = errors.Join(
		s.StartParts(s.config()),
		outfile.Check(outfile.Output{Path: s.saveOnPanic, Kind: outfile.Recording}))
	if s.Err != nil {
		s.Log(s.Err)
	}
	s.LogURL()
}

// config reads the settings.
func (s *Session[W, S, U]) config() run.Config {
	with := s.scheduler.Settings()
	s.saveOnPanic = with.SaveOnPanic
	return run.Config{
		Attach: s.scheduler.Attach,
		Options: []debugcore.Option{
			debugcore.WithClock(s.clock.now),
			debugcore.WithControls(&s.controls),
			debugcore.Options(with.Options...),
			debugcore.WithTripHandler(s.onTrip),
		},
		Tripwires:    with.Tripwires,
		Record:       s.recordOptions(with),
		Addr:         with.Addr,
		PanelOptions: with.PanelOptions,
		Log:          with.Log,
	}
}

// recordOptions returns nil if nothing is to be recorded.
func (s *Session[W, S, U]) recordOptions(settings Settings) *record.Options {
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
func (s *Session[W, S, U]) pathForRun(path string) string {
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

// onTrip logs a trip, and reports whether the user's own code will resume the scheduler after a pause.
func (s *Session[W, S, U]) onTrip(name string, watched bool) (resumes bool) {
	for _, wire := range s.Debugger.Tripwires() {
		if wire.Name == name && wire.Trip != nil {
			s.Log(wire.Trip)
		}
	}
	if watched {
		s.Log("the", s.scheduler.Noun, "is paused; resume it at", cmp.Or(s.URL(), "the panel"))
	}
	return s.scheduler.Settings().PauseOnTrip
}

// finish keeps the panel open for Settings.Linger, and then closes the session.
func (s *Session[W, S, U]) finish() {
	if s.Debugger != nil {
		s.Linger(s.scheduler.Settings().Linger)
	}
	s.end()
}

// end closes the run, if there is one, and forgets how far it had come.
func (s *Session[W, S, U]) end() {
	s.closeRun()
	s.progress = progress{}
}

func (s *Session[W, S, U]) closeRun() {
	// A recorder logs its own failures. One that the user has started ends with the world's last state too.
	_ = record.RecorderOf(s.Debugger).Stop()
	_ = s.Close()
	s.Run = run.Run{}
}
