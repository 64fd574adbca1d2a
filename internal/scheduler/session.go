// Package scheduler runs the debugger under the schedulers of arche-model and ark-tools, which differ
// only in their types. It imports neither, so a program compiles only the one that it uses.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/outfile"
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

// Session holds the debugger, the recorder and the panel, for one run at a time. The zero value is a
// closed session.
type Session[W any, S System[W]] struct {
	// Debugger and Recorder are nil while the session is closed.
	Debugger *debugcore.Debugger
	Recorder *record.Recorder
	// Err is what went wrong in the last Start.
	Err error

	settings    func() Settings // a function, because the user may change the settings during a run
	noun        string
	runs        int
	paths       map[string]int // for each recording path, the first run that asked for it
	saveOnPanic string
	writesFiles bool // the recorder writes files, on goroutines that a panic would not wait for
	server      *panel.Server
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

	s.Err = s.attach(scheduler, settings())
	if s.Err != nil {
		s.log(s.Err)
	}
	if s.server != nil {
		s.log("the panel is at", s.URL())
	}
}

// attach starts the debugger, its tripwires, the recorder and the panel. Once the debugger is attached,
// an error in one of the other parts does not stop the rest.
func (s *Session[W, S]) attach(scheduler Scheduler[S], settings Settings) error {
	var err error
	s.Debugger, err = scheduler.Attach(
		debugcore.WithClock(s.clock.now),
		debugcore.WithControls(&s.controls),
		debugcore.Options(settings.Options...),
	)
	if err != nil {
		return err
	}
	for _, tripwire := range settings.Tripwires {
		err = errors.Join(err, s.Debugger.AddTripwire(tripwire))
	}
	err = errors.Join(err, s.startRecorder(settings))
	if settings.Addr == "" {
		return err
	}
	server, serveErr := panel.Serve(s.Debugger, settings.Addr, settings.PanelOptions...)
	s.server = server
	return errors.Join(err, serveErr)
}

func (s *Session[W, S]) startRecorder(settings Settings) error {
	s.saveOnPanic = settings.SaveOnPanic
	s.writesFiles = false
	if settings.Record == nil && settings.SaveOnPanic == "" {
		return nil
	}
	var options record.Options
	if settings.Record != nil {
		options = *settings.Record
	}
	options.Log = cmp.Or(options.Log, settings.Log)
	options.Path = s.pathForRun(options.Path)
	options.SaveOnTrip = s.pathForRun(options.SaveOnTrip)
	s.writesFiles = options.Path != "" || options.SaveOnTrip != ""
	recorder, err := record.Start(s.Debugger, options)
	s.Recorder = recorder
	return errors.Join(err, outfile.Check(outfile.Output{Path: settings.SaveOnPanic, Kind: outfile.Recording}))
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

// finishFiles closes a recorder that is writing files. It is called when a system panics, because the
// scheduler will then not call Finalize.
func (s *Session[W, S]) finishFiles() {
	if s.writesFiles {
		s.writesFiles = false
		s.log("a system has panicked, so the recording ends")
		_ = s.Recorder.Close() // the recorder logs its own failures
	}
}

// URL returns the panel's address, or "" if none is being served.
func (s *Session[W, S]) URL() string {
	if s.server == nil {
		return ""
	}
	return s.server.URL()
}

func (s *Session[W, S]) log(words ...any) {
	out := cmp.Or(s.settings().Log, io.Writer(os.Stderr))
	fmt.Fprintln(out, append([]any{"massdebug:"}, words...)...)
}

func (s *Session[W, S]) onTrip(name string, watched bool) (resumes bool) {
	for _, wire := range s.Debugger.Tripwires() {
		if wire.Name == name && wire.Trip != nil {
			s.log(wire.Trip)
		}
	}
	if watched {
		s.log("the", s.noun, "is paused; resume it at", cmp.Or(s.URL(), "the panel"))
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
	if s.server != nil && s.settings().Linger > 0 {
		s.log("the run has ended; its panel stays at", s.URL(), "for", s.settings().Linger)
		ctx, cancel := context.WithTimeout(context.Background(), s.settings().Linger)
		defer cancel()
		s.server.Linger(ctx)
	}
	s.Close()
}

// Close ends the run, if there is one.
func (s *Session[W, S]) Close() {
	if s.server != nil {
		s.server.Close()
	}
	_ = s.Recorder.Close() // the recorder logs its own failures
	s.Debugger.Close()
	s.Debugger.Tick() // undoes a pause by a trip or the panel, which a Reset would leave in place
	s.server = nil
	s.Recorder = nil
	s.Debugger = nil
}

// RecorderOrNone returns the recorder, or an empty one if there is none. It never returns nil, because
// calling a method of the embedded Recording through a nil *Recorder would panic.
func (s *Session[W, S]) RecorderOrNone() *record.Recorder {
	return cmp.Or(s.Recorder, &record.Recorder{Recording: &record.Recording{}})
}
