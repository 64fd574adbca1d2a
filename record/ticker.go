package record

import (
	"errors"
	"maps"
	"math"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/capture"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// ticker is the part of a recorder that runs inside Tick. It decides which moments are recorded, and writes their
// headers. Only the loop refers to it, so its buffers are freed when the loop drops it, even if the user keeps
// the Recorder.
type ticker struct {
	*Recorder
	name      string // of the world
	workspace *loop.Workspace
	selection *capture.Selection
	capturer  *capture.Capturer // nil after recording has failed

	// run and tick are those of the last tick that has ended, whether or not it was recorded.
	run  uint32
	tick int64
	// lastClock is the host's tick number at the last call of Tick, or at the start unless hasTicked is set. Unlike
	// tick, it outlasts a reset.
	lastClock int64
	hasTicked bool
	// starting means that no system and no tick has been recorded yet.
	starting bool
	// tried means that the recorder has tried to record the last tick.
	tried bool
	// recorded means that it has succeeded.
	recorded bool
	// paused means that systems have run since the last tick without the tick number advancing.
	paused bool
	// inTick means that a system's end has been recorded since the last call of Tick.
	inTick bool
	// changedSinceTick means the same for a system that ran between ticks.
	changedSinceTick bool
	// runHasTicks means that a tick of the current run has been recorded. If none has, the next run reuses this
	// run's number.
	runHasTicks bool
	// gap and afterReset wait for the next moment that is recorded.
	gap        gap
	afterReset bool
	resets     int // of the world, when it was last read

	waiter *fileWaiter // nil if Tick never waits for a file
	trips  int

	started                              time.Time
	notedCosts                           bool
	loggedBehind, loggedLag, loggedCosts bool
	loggedGaps                           int

	names []string          // the names of all systems so far
	times []tape.SystemTime // the systems' times in the last tick
}

// Start implements [debugcore.Recorder]. It records the starting state, so a world that cannot be recorded is
// refused at once.
func (t *ticker) Start(world loop.Recordable, forPast debugcore.Option) (debugcore.Recording, error) {
	t.workspace = world.Workspace
	t.loop = world.Workspace.Loop
	t.kernels = world.Kernels
	t.selection = capture.NewSelection(t.options.Only, t.options.Except)
	if !t.selection.SelectsAll() {
		t.workspace.GuessWithin(t.selection.TypeOf)
	}
	t.ring = ring.New(t.options.Memory, world.Kernels)
	t.meter = &capture.Meter{}
	if !t.options.CompareAll {
		t.tracker = pages.New()
	}
	if err := t.workspace.Read(loop.Record, func(s *snapshot.Snapshot) error { return t.begin(s, world) }); err != nil {
		return nil, t.explain(err)
	}
	if err := replay.Check(t.ring); err != nil {
		return nil, err
	}
	if t.options.Path != "" {
		if err := t.startFile(); err != nil {
			return nil, err
		}
	}
	if t.file != nil && !t.options.SkipWhenBehind {
		t.waiter = &fileWaiter{file: t.file, timer: time.NewTimer(diskPatience), due: 1}
		t.waiter.waitFor(1) // the starting state is a whole key, which takes longer than any tick will
	}
	player := &replay.Player{Tape: t.ring, Limit: math.MaxInt64, GoTypes: t.capturer.GoTypes()}
	t.started = time.Now()
	t.Recording = &Recording{past: past.Live(player), options: []debugcore.Option{forPast}, recorder: t.Recorder}
	return t.Recording, nil
}

func (t *ticker) begin(s *snapshot.Snapshot, world loop.Recordable) error {
	t.lastClock = t.loop.TickNumber()
	config := capture.Config{
		Ring:    t.ring,
		Kernels: t.kernels,
		World: tape.World{
			Name:       t.name,
			Every:      t.options.Every,
			StartTick:  t.lastClock,
			EachSystem: t.options.EachSystem,
			Build:      tape.Build(thisBuild()),
			Labels:     maps.Clone(t.options.Labels),
		},
		Selection: t.selection,
		Tracker:   t.tracker,
		Meter:     t.meter,
		Pools:     world.Churn,
		Skips:     t.options.SkipWhenBehind,
		Reserved:  t.options.writerBytes(),
	}
	var err error
	t.capturer, err = capture.New(config, s, t.workspace.Driver.Pool)
	if err != nil {
		return err
	}
	t.tick = tape.BeforeTicks
	t.starting = true
	t.resets = s.Resets()
	_, err = t.capture(s, tape.Moment{Partial: true, Start: true}, capture.Always)
	return err
}

// Entered implements [loop.Recorder]. The world may have passed to another goroutine.
func (t *ticker) Entered() { t.owner.Claim() }

// Closed implements [loop.Recorder].
func (t *ticker) Closed() { t.finish() }

// EachSystem implements [loop.Recorder].
func (t *ticker) EachSystem() bool { return t.options.EachSystem }

// SystemEnded implements [loop.Recorder].
func (t *ticker) SystemEnded(ended loop.SystemEnd) {
	if t.gap.open {
		return // after a gap, recording resumes only at the end of a tick
	}
	if ended.BetweenTicks && t.recordBetweenTicks(ended) {
		return
	}
	// Between ticks, record only if something changed. Empty moments would evict real ticks. But a pause may be over
	// by now, so record every system after the first change. A diff needs those to line up two runs.
	keep := capture.Always
	if t.paused && !t.inTick || ended.System == timing.Outside {
		keep = capture.IfChanged
	}
	// What the host does before its first system still belongs to the starting state.
	isStart := t.starting && ended.System == timing.Outside
	t.starting = false
	t.names = ended.Names
	t.noticeReset()
	if t.record(tape.Moment{Partial: true, Start: isStart, System: ended.System}, keep) && !isStart {
		t.inTick = true
	}
}

// Ticked implements [loop.Recorder].
func (t *ticker) Ticked(tick int64, last loop.SystemEnd) {
	t.lastClock = tick
	t.hasTicked = true
	t.starting = false
	t.names = last.Names
	t.noticeReset()
	repeated := tick == t.tick
	systemsRan := len(last.Times) > 0
	t.paused = repeated && (t.paused || systemsRan)
	if repeated {
		t.recordRepeat(last.System)
	} else {
		t.recordTick(tick, last)
	}
	t.changedSinceTick = false
	t.inTick = false
	t.keepFileUp()
	t.watchCosts()
}

// keepFileUp waits until the file at Options.Path lacks at most the tick that has just ended.
func (t *ticker) keepFileUp() {
	if t.waiter == nil {
		return
	}
	_, end := t.ring.Span()
	if waited := t.waiter.keepUp(end); waited > 0 {
		t.addTime(waited, waited)
	}
	if t.waiter.lagging {
		t.logOnce(&t.loggedLag,
			"the disk has stalled at tick %d, so ticks wait in memory, where a kill would lose them", t.tick)
	}
}

// recordRepeat is for a Tick that repeats the number of the last, as in a pause. It adds no tick, but it keeps
// whatever has changed as a moment of that tick.
func (t *ticker) recordRepeat(last tape.System) {
	if !t.tried {
		return // Every leaves this tick out
	}
	if !t.recorded {
		t.record(tape.Moment{System: last}, capture.Always)
		return
	}
	keep := capture.IfChanged
	if t.inTick || t.changedSinceTick {
		keep = capture.Always // or the moments of the systems would be counted with the next tick
	}
	t.record(tape.Moment{Partial: true, Repeated: true, System: last}, keep)
}

func (t *ticker) recordTick(tick int64, last loop.SystemEnd) {
	if tick < t.tick {
		t.startRun()
	}
	t.setTick(tick)
	t.times = append(t.times[:0], last.Times...)
	// The number of a later run's first tick says which of the earlier ticks it continues.
	startsLaterRun := t.run > 0 && !t.runHasTicks
	if tick%int64(t.options.Every) == 0 || startsLaterRun {
		t.record(tape.Moment{System: last.System}, capture.Always)
	}
}

// noticeReset starts a new run if the world has been reset.
func (t *ticker) noticeReset() {
	if resets := t.loop.Resets(); resets != t.resets {
		t.resets = resets
		t.afterReset = true
		t.startRun()
		t.setTick(tape.BeforeTicks)
	}
}

func (t *ticker) setTick(tick int64) {
	t.tick = tick
	t.tried = false
	t.recorded = false
	t.mu.Lock()
	t.last = tape.Moment{Run: t.run, Tick: tick}
	t.mu.Unlock()
}

func (t *ticker) startRun() {
	if t.runHasTicks {
		t.run++
		t.runHasTicks = false
	}
}

// record adds a moment and updates the status. It reports whether the moment was added.
func (t *ticker) record(header tape.Moment, keep capture.Keep) bool {
	added := t.capturer != nil && !t.gap.isResting() && t.tryToRecord(header, keep)
	if header.Partial {
		return added
	}
	t.mu.Lock()
	if added {
		t.status.Recorded++
	}
	if added && t.tried {
		t.status.Skipped-- // a repeat of the tick has made up for it
	} else if !added && !t.tried {
		t.status.Skipped++
	}
	t.mu.Unlock()
	t.tried = true
	t.recorded = added
	t.runHasTicks = t.runHasTicks || added
	return added
}

func (t *ticker) tryToRecord(header tape.Moment, keep capture.Keep) bool {
	start := time.Now()
	var waited time.Duration
	err := t.workspace.Read(loop.Record, func(s *snapshot.Snapshot) error {
		var err error
		waited, err = t.capture(s, header, keep)
		return err
	})
	cost := time.Since(start)
	t.addTime(cost, waited)
	if errors.Is(err, capture.ErrNotKept) && (header.Repeated || t.paused) {
		t.mu.Lock()
		t.idle += cost - waited
		t.mu.Unlock()
	}
	if waited > 0 {
		t.logOnce(&t.loggedBehind,
			"the disk is behind the recorder at tick %d, so Tick waits for it; see record.Options.SkipWhenBehind",
			t.tickOf(header))
	}
	if err == nil {
		t.closeGap(header)
	} else if !errors.Is(err, capture.ErrNotKept) {
		t.noteMissed(header, err, cost)
	}
	return err == nil
}

func (t *ticker) addTime(spent, waited time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Time += spent
	t.status.Waited += waited
}

// capture completes a header, and passes the world to the ring.
func (t *ticker) capture(s *snapshot.Snapshot, header tape.Moment, keep capture.Keep) (time.Duration, error) {
	header.Run = t.run
	header.Tick = t.tick
	header.AfterGap = t.gap.open
	header.AfterReset = t.afterReset
	if !t.options.EachSystem && !header.Start || t.gap.open {
		header.System = 0 // more than one system has run since the last moment
	}
	if len(t.names) <= 1 {
		header.System = 0 // the host names no systems, which does not mean that it has none
	}
	if t.afterReset || t.gap.open {
		keep = capture.Always
	}
	t.capturer.SetSystems(t.names, t.loop.SystemOrigins(), t.times)
	next := t.loop.CurrentSystem().System
	waited, err := t.capturer.Capture(s, t.workspace.Guesses(), t.workspace.Driver.Pool, header, keep, next)
	if err == capture.ErrMissedWrite { //nolint:errorlint // it is never wrapped, and errors.Is may allocate
		t.markDoubt(header, err)
		header.System = 0 // the moment also has what the earlier ones lack
		waited, err = t.capturer.Capture(s, t.workspace.Guesses(), t.workspace.Driver.Pool, header, capture.Always, next)
	}
	if err == nil {
		t.afterReset = false
	}
	return waited, err
}
