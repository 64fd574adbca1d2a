package massdebug

import (
	"errors"
	"fmt"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/run"
	"github.com/massdebug/massdebug/record"
)

// Session is a debugger and its recorder on one world. Call its methods on the goroutine that owns the world.
//
// All methods of a nil *Session do nothing, so a program can leave its calls in place and start one only on request.
type Session struct {
	run    run.Run
	linger time.Duration
}

// Start attaches to a world, and records it from its present state on. The world is an *arche.World, an *ark.World,
// or the [ecs.Storage] of another ECS. If there is an error, the session is nil.
//
// Start changes nothing that the process shares. It adds no flag, no signal handler and no route to
// http.DefaultServeMux, draws nothing from the global math/rand, and sets nothing in the runtime.
func Start(world any, config Config) (*Session, error) {
	s := &Session{linger: config.Linger}
	err := s.run.StartParts(run.Config{
		Attach:       func(options ...debugcore.Option) (*debugcore.Debugger, error) { return attach(world, options) },
		Options:      config.Options,
		Tripwires:    s.tripwires(&config),
		Record:       config.recordOptions(),
		Addr:         config.Addr,
		PanelOptions: config.PanelOptions,
		Log:          config.Log,
		AllOrNothing: true,
	})
	if err != nil {
		_ = s.run.Close() // err is the cause
		return nil, fmt.Errorf("massdebug: %w", err)
	}
	s.run.LogURL()
	return s, nil
}

func attach(world any, options []debugcore.Option) (*debugcore.Debugger, error) {
	switch world := world.(type) {
	case *arche.World:
		return debugcore.Attach(world, options...)
	case *ark.World:
		return arkdebug.Attach(world, options...)
	case **arche.World: // Ark's NewWorld returns a pointer and Arche's does not, so &world may be either
		return attach(*world, options)
	case **ark.World:
		return attach(*world, options)
	case ecs.Storage:
		return debugcore.AttachStorage(world, options...)
	case arche.World, ark.World:
		return nil, errors.New("the world is a copy; pass a pointer to it, as in Start(&world, config)")
	}
	return nil, fmt.Errorf("the world is a %T; pass an *arche.World or an *ark.World", world)
}

// tripwires returns copies of the configured tripwires that name the system to blame, and log their trips.
func (s *Session) tripwires(config *Config) []debugcore.Tripwire {
	var list []debugcore.Tripwire
	for _, wire := range config.Tripwires {
		wire.EachSystem = wire.EachSystem || !config.TickEndsOnly
		onTrip := wire.OnTrip
		wire.OnTrip = func(trip debugcore.Trip) {
			s.run.Log(trip)
			if onTrip != nil {
				onTrip(trip)
			}
		}
		list = append(list, wire)
	}
	return list
}

// BeginSystem says that a system runs from now until the next BeginSystem or Tick. Every change that is made meanwhile
// is put down to that name.
func (s *Session) BeginSystem(name string) { s.Debugger().BeginSystem(name) }

// Tick ends a tick: it records the world, checks the tripwires and serves the panel.
//
// Keep calling it while the simulation is paused, so that the panel answers. Each call counts as a tick, unless
// [Config.Options] has [debugcore.WithControls], which tells of the pause, or [debugcore.WithClock].
func (s *Session) Tick() { s.Debugger().Tick() }

// Debugger returns the session's debugger. It is closed with the session.
func (s *Session) Debugger() *debugcore.Debugger {
	if s == nil {
		return nil
	}
	return s.run.Debugger
}

// Recorder returns the session's recorder, which answers questions about the ticks in memory and saves them. It is
// never nil, and is closed with the session.
func (s *Session) Recorder() *record.Recorder {
	if s == nil {
		return new(run.Run).RecorderOrNone()
	}
	return s.run.RecorderOrNone()
}

// URL returns the panel's address, or "" if none is being served.
func (s *Session) URL() string {
	if s == nil {
		return ""
	}
	return s.run.URL()
}

// Close records the world once more, finishes the files and frees everything. It returns the recorder's first
// failure, and may be called again.
//
// Defer it. If the goroutine is panicking, Close saves the recent ticks and the world as the panic left it, and then
// lets the panic go on. Inside a deferred closure it saves the same, but cannot see the panic's message. If an earlier
// deferred function has panicked too, the file has the later message with the first stack.
//
// Close cannot see a panic of another goroutine. If a game engine runs your systems on a goroutine of its own, put
// this at the top of the function that it calls:
//
//	defer s.Recorder().SaveOnPanic("")
func (s *Session) Close() error {
	panicking, canRecover := goroutine.Panicking()
	if s == nil {
		return nil
	}
	if !panicking {
		s.run.Linger(s.linger)
		return s.run.Close()
	}
	var value any
	if canRecover {
		value = recover()
		defer panic(value)
	}
	s.run.Recorder.NotePanic(value)
	return s.run.Close()
}
