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
	"path/filepath"
	"strings"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// System is a scheduler's interface for systems, whose world is a W.
type System[W any] interface {
	comparable
	Update(world W)
}

// Scheduler is what a session needs of one.
type Scheduler[S any] struct {
	// Noun is what its users call it.
	Noun string
	// Systems returns the list that it runs, and not a copy.
	Systems func() []S
	Paused  *bool
	Tick    *int64
	Attach  func(...debugcore.Option) (*debugcore.Debugger, error)
}

// Settings is the public fields of a debugger's system, where they are described.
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

// Session is a debugger, its recorder and its panel, for one run at a time. The zero value is closed.
type Session[W any, S System[W]] struct {
	// Debugger and Recorder are nil while it is closed.
	Debugger *debugcore.Debugger
	Recorder *record.Recorder
	// Err is what went wrong in the last Start.
	Err error

	settings    func() Settings // which the user may change during a run
	noun        string
	runs        int
	paths       map[string]int // the first run that was to be recorded to each
	saveOnPanic string
	writesFiles bool // the recorder, on goroutines that a panic would not wait for
	server      *panel.Server
	relay       relay[W, S]
	clock       clock
	controls    controls
}

// Start attaches on behalf of a system. What goes wrong is logged, and kept in Err.
func (s *Session[W, S]) Start(owner S, settings func() Settings, to Scheduler[S]) {
	s.Close() // a scheduler's Reset does not finalize
	s.settings, s.noun, s.runs = settings, to.Noun, s.runs+1
	s.clock = clock{counter: to.Tick}
	s.controls = controls{paused: to.Paused, onTrip: s.onTrip}
	s.relay = relay[W, S]{session: s, owner: owner, self: any(&s.relay).(S), list: to.Systems}
	s.relay.runFirst()

	if s.Err = s.attach(to, settings()); s.Err != nil {
		s.log(s.Err)
	}
	if s.server != nil {
		s.log("the panel is at", s.URL())
	}
}

func (s *Session[W, S]) attach(to Scheduler[S], with Settings) (err error) {
	s.Debugger, err = to.Attach(debugcore.WithClock(s.clock.now), debugcore.WithControls(&s.controls), debugcore.Options(with.Options...))
	if err != nil {
		return err
	}
	for _, tripwire := range with.Tripwires {
		err = errors.Join(err, s.Debugger.AddTripwire(tripwire))
	}
	if err = errors.Join(err, s.startRecorder(with)); with.Addr == "" {
		return err
	}
	server, serveErr := panel.Serve(s.Debugger, with.Addr, with.PanelOptions...)
	s.server = server
	return errors.Join(err, serveErr)
}

func (s *Session[W, S]) startRecorder(with Settings) (err error) {
	if s.saveOnPanic, s.writesFiles = with.SaveOnPanic, false; with.Record == nil && with.SaveOnPanic == "" {
		return nil
	}
	options := *cmp.Or(with.Record, &record.Options{})
	options.Log = cmp.Or(options.Log, with.Log)
	options.Path, options.SaveOnTrip = s.fileOfRun(options.Path), s.fileOfRun(options.SaveOnTrip)
	s.writesFiles = options.Path != "" || options.SaveOnTrip != ""
	s.Recorder, err = record.Start(s.Debugger, options)
	return errors.Join(err, outfile.Check(with.SaveOnPanic))
}

// fileOfRun keeps a later run from replacing the file of an earlier one: "a.mdrec" gives "a-run2.mdrec".
func (s *Session[W, S]) fileOfRun(path string) string {
	if s.paths == nil {
		s.paths = map[string]int{}
	}
	if s.paths[path] = cmp.Or(s.paths[path], s.runs); path == "" || s.paths[path] == s.runs {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-run%d%s", strings.TrimSuffix(path, extension), s.runs, extension)
}

// finishFiles is for a panic, since the scheduler will not finalize.
func (s *Session[W, S]) finishFiles() {
	if s.writesFiles {
		s.writesFiles = false
		s.log("a system has panicked, so the recording ends")
		_ = s.Recorder.Close() // which has logged its failure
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
	fmt.Fprintln(cmp.Or(s.settings().Log, io.Writer(os.Stderr)), append([]any{"massdebug:"}, words...)...)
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

// BeginTick is for the owner's turn. The relay takes it from there, and ends the tick.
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

// Finalize is Close, once the panel has lingered.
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
	_ = s.Recorder.Close() // which has logged its failure
	s.Debugger.Close()
	s.Debugger.Tick() // undoes a pause by a trip or the panel, which a Reset would leave in place
	s.server, s.Recorder, s.Debugger = nil, nil, nil
}

// RecorderOrNone never returns nil, through which the methods of a Recording could not be reached.
func (s *Session[W, S]) RecorderOrNone() *record.Recorder {
	return cmp.Or(s.Recorder, &record.Recorder{Recording: &record.Recording{}})
}
