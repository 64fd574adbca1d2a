package conformance

import (
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

var storySystems = []string{"Walk", "Fight", "Trade"}

// story is a host that plays a plot, and keeps every scene.
type story struct {
	*stage
	plot   plot
	t      *testing.T
	d      *debugcore.Debugger
	scenes []*scene
	// afterTick is called after each Tick. It may be nil.
	afterTick func()

	clock  int64
	button stubbornButton
	saved  map[int64]savedGame // by tick
	next   scene               // what is known of the next scene
}

// stubbornButton is paused by the story alone, and not by a trip.
type stubbornButton struct{ pauseButton }

func (*stubbornButton) SetPaused(bool) {}

func newStory(t *testing.T, w world, p plot) *story {
	s := &story{stage: newStage(w, p.tidyUIDs), plot: p, t: t, saved: map[int64]savedGame{}, next: scene{run: 1}}
	s.Rand = beat{seed: p.seed}.random()
	for range p.actors {
		s.spawn()
	}
	options := []debugcore.Option{debugcore.WithWorkers(1 + int(p.seed%3))}
	if p.declared {
		options = append(options, byIdentity)
	}
	if p.announced {
		options = append(options, debugcore.WithComponents(lateComponents...))
	}
	if p.hasClock {
		options = append(options, debugcore.WithClock(func() int64 { return s.clock }))
	} else {
		options = append(options, debugcore.WithControls(&s.button))
	}
	s.d = attach(t, w, options...)
	s.keep(startingState, "")
	return s
}

// record plays the whole plot under a recorder. It returns the recorder's memory, or the file that it wrote.
func (s *story) record(toFile bool) *record.Recording {
	options := record.Options{EachSystem: s.plot.eachSystem, Every: int(s.plot.every), Log: io.Discard}
	if toFile {
		options.Path = filepath.Join(s.t.TempDir(), "story.mdrec")
	}
	rec, err := record.Start(s.d, options)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { rec.Close() })
	s.setUp()
	if s.plot.beats[len(s.plot.beats)-1].panicIn != "" {
		require.PanicsWithValue(s.t, "the end", func() {
			defer rec.Close()
			s.playAll()
		})
	} else {
		s.playAll()
		require.NoError(s.t, rec.Stop())
	}
	if !toFile {
		return rec.Recording
	}
	file, err := record.Open(options.Path)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { file.Close() })
	return file
}

func (s *story) setUp() {
	s.Rand = s.plot.setUp.random()
	switch s.plot.setUp.kind {
	case plainSetUp:
		s.workForSure()
	case reset:
		s.refill(s.plot.actors)
		s.next.afterReset = true
	}
	s.keep(startingState, debugcore.OutsideSystems)
}

func (s *story) playAll() {
	for _, b := range s.plot.beats {
		s.Rand = b.random()
		s.next.beat = b.kind
		s.next.tick = b.tickAfter(s.clock)
		if b.kind.isPause() {
			s.playPause(b)
		} else {
			s.playTick(b)
		}
	}
}

func (s *story) playPause(b beat) {
	last := debugcore.OutsideSystems
	switch b.kind {
	case editInPause, finalChange:
		s.workForSure()
	case systemsPause:
		s.d.BeginSystem("Edit")
		s.workForSure()
		s.keep(afterSystem, "Edit")
		last = "Draw"
		s.d.BeginSystem(last)
		s.work()
		s.season.Day++
	}
	now := s.keep(endOfPause, last)
	if b.kind != finalChange {
		s.callTick(now)
	}
}

func (s *story) playTick(b beat) {
	s.workOutside(b)
	for i, system := range storySystems {
		s.d.BeginSystem(system)
		s.runSystem(b, system)
		if system == b.panicIn {
			s.keep(atPanic, system)
			panic("the end")
		}
		if i < len(storySystems)-1 {
			s.keep(afterSystem, system)
		}
	}
	now := s.keep(endOfTick, storySystems[len(storySystems)-1])
	if b.kind == trippingTick {
		require.NoError(s.t, s.d.AddTripwire(debugcore.Tripwire{Where: "count() >= 0"}))
		now.tripped = true
	}
	s.callTick(now)
}

// workOutside is what the host does before the first system of a tick.
func (s *story) workOutside(b beat) {
	switch {
	case s.last().kind == startingState:
		return // that was the setup
	case b.kind == reset:
		s.startOver()
	case b.kind == restart:
		s.startOver()
		s.next.parent = nil
		s.clock = 0
	case b.kind.isRollback():
		s.rollBack(b)
	}
	if s.IntN(3) == 0 || s.next.afterRollback && s.isUnchanged() {
		s.workForSure()
	}
	s.keep(afterSystem, debugcore.OutsideSystems)
}

func (s *story) runSystem(b beat, system string) {
	switch {
	case system == "Walk" && b.kind == resetInSystem:
		s.workForSure()
	case system == "Fight" && b.kind == resetInSystem:
		s.startOver()
		s.next.parent = s.saved[s.clock].scene // this tick's earlier scenes stay in the old run
	default:
		s.work()
	}
	switch system {
	case "Fight":
		s.strike()
	case "Trade":
		s.clearHits()
	}
}

func (s *story) startOver() {
	s.refill(s.plot.actors)
	s.next.run++
	s.next.afterReset = true
}

func (s *story) rollBack(b beat) {
	saved := s.saved[b.backTo]
	if b.kind == reload {
		s.load(saved)
	} else {
		s.restoreInPlace(saved)
	}
	s.clock = b.backTo
	s.next.run++
	s.next.parent = saved.scene
	s.next.afterRollback = true
}

// workForSure is for the times at which a recorder keeps a moment only if something has changed.
func (s *story) workForSure() {
	s.work()
	for s.isUnchanged() {
		s.act()
	}
}

func (s *story) last() *scene { return s.scenes[len(s.scenes)-1] }

func (s *story) isUnchanged() bool {
	return s.season.Day == s.last().day && slices.EqualFunc(s.cast, s.last().cast, actor.equals)
}

func (s *story) callTick(now *scene) {
	s.clock = now.tick
	s.button.paused = now.kind == endOfPause
	s.d.Tick()
	s.saved[now.tick] = s.save(now)
	if s.afterTick != nil {
		s.afterTick()
	}
}

// keep copies the world.
func (s *story) keep(kind sceneKind, system string) *scene {
	sc := new(s.next)
	sc.kind = kind
	sc.system = system
	sc.announced = s.plot.announced
	sc.idle = sc.parent != nil && !sc.afterReset && !sc.afterRollback && s.isUnchanged()
	sc.day = s.season.Day
	sc.cast = slices.Clone(s.cast)
	sc.byHandle = make(map[handle]*actor, len(sc.cast))
	for i, a := range sc.cast {
		sc.byHandle[a.handle] = &sc.cast[i]
	}
	registered := s.w.registry()
	for _, component := range lateComponents {
		if goType := reflect.TypeOf(component); !slices.Contains(registered, goType) {
			sc.unregistered = append(sc.unregistered, goType.Name())
		}
	}
	s.scenes = append(s.scenes, sc)
	s.next = scene{beat: sc.beat, run: sc.run, tick: sc.tick, parent: sc}
	return sc
}
