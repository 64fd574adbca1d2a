package loadgen

import (
	"runtime"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/pprof"
	"github.com/massdebug/massdebug/record"
)

// phase is a timed part of a frame.
type phase int

const (
	tickPhase phase = iota
	statsPhase
	shapesPhase
	overlaysPhase
	searchPhase
	servePhase // Debugger.Tick: tripwires and viewers
	recordPhase
	// debuggerTotal is the sum of all but the tick.
	debuggerTotal
	phaseCount
)

var phaseNames = [phaseCount]string{"tick", pprof.Stats, pprof.Shapes, pprof.Overlays, pprof.Search, "serve", "record", "debugger"}

// shownMatches is how many of a search's matches a report lists.
const shownMatches = 10

// rig is a world with its debugger, and what their frames have given so far.
type rig struct {
	*plan
	sim      *sim.Sim
	debugger *debugcore.Debugger // nil with -pipeline off
	recorder *record.Recorder    // nil unless a flag asks for one
	capture  *pprof.Capture

	frames         int
	rows           []debugcore.Row
	shapes, labels drawq.Frame
	matches        debugcore.Matches
	trip           *debugcore.Trip
	frameHash      uint64
	err            error

	// stepped and spent are this frame's times in the simulation and in the debugger.
	stepped, spent time.Duration
	times          [phaseCount]series
	allocs         uint64
	memory         runtime.MemStats
	// waits counts the frames in which the recorder waited for the disk, and waited is for how long.
	waits  int
	waited time.Duration
}

// frame steps the simulation and debugs it. Hashing and counting stay outside the timers.
func (r *rig) frame() {
	before := r.mallocs()
	stepped, recorded := r.timeRecorded(tickPhase, r.sim.Step)
	r.stepped = stepped
	r.times[tickPhase].add(stepped)
	if r.debugger != nil {
		r.debug(recorded)
	}
	r.allocs += r.mallocs() - before
	r.frames++

	if r.debugger != nil {
		const odd = 0x100000001b3
		r.frameHash = ((r.frameHash^r.shapes.Hash())*odd ^ r.labels.Hash()) * odd
	}
}

// debug is given the time that recording has taken between the systems.
func (r *rig) debug(recorded time.Duration) {
	r.spent = r.endTick(recorded) // first, as the last system runs until then
	if r.StatsEvery > 0 && r.frames%r.StatsEvery == 0 {
		r.spent += r.time(statsPhase, r.collectStats)
	}
	r.spent += r.time(shapesPhase, r.drawShapes)
	if r.overlays.Enable {
		r.spent += r.time(overlaysPhase, r.drawLabels)
	}
	if r.Where != "" {
		r.spent += r.time(searchPhase, r.search)
	}
	r.times[debuggerTotal].add(r.spent)
}

// endTick calls Debugger.Tick, and returns the frame's time in serving and recording.
func (r *rig) endTick(recorded time.Duration) (spent time.Duration) {
	switch {
	case r.Serve != "" || r.FailOn != "":
		served, more := r.timeRecorded(servePhase, r.debugger.Tick)
		r.times[servePhase].add(served)
		spent, recorded = served, recorded+more
	case r.recorder != nil:
		recorded += r.stopwatch(recordPhase, r.debugger.Tick)
	default:
		r.debugger.Tick()
	}
	if r.recorder != nil {
		r.countRecording(recorded)
	}
	return spent + recorded
}

func (r *rig) collectStats() { r.rows = r.debugger.CollectStats(r.rows[:0]) }

func (r *rig) drawShapes() {
	frame, err := r.debugger.DrawWorld(r.draw)
	r.shapes = frame
	r.note(err)
}

func (r *rig) drawLabels() {
	frame, err := r.debugger.DrawTextOverlays(r.overlays)
	r.labels = frame
	r.note(err)
}

func (r *rig) search() {
	matches, err := r.debugger.Find(r.Where, shownMatches)
	r.matches = matches
	r.note(err)
}

// note keeps the first error, which ends the run.
func (r *rig) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *rig) time(p phase, work func()) time.Duration {
	took := r.stopwatch(p, work)
	r.times[p].add(took)
	return took
}

func (r *rig) stopwatch(p phase, work func()) (took time.Duration) {
	r.capture.Do(phaseNames[p], func() {
		start := time.Now()
		work()
		took = time.Since(start)
	})
	return took
}

// mallocs counts the allocations of the whole process, so that the workers' are among them.
func (r *rig) mallocs() uint64 {
	runtime.ReadMemStats(&r.memory)
	return r.memory.Mallocs
}

// forget drops the measurements so far.
func (r *rig) forget() {
	r.allocs = 0
	for i := range r.times {
		r.times[i].reset()
	}
}
