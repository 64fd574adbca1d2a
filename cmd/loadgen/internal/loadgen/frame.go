package loadgen

import (
	"runtime"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/pprof"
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
	// debuggerTotal is the sum of all but the tick.
	debuggerTotal
	phaseCount
)

var phaseNames = [phaseCount]string{"tick", pprof.Stats, pprof.Shapes, pprof.Overlays, pprof.Search, "serve", "debugger"}

// shownMatches is how many of a search's matches a report lists.
const shownMatches = 10

// rig is a world with its debugger, and what their frames have given so far.
type rig struct {
	*plan
	sim      *sim.Sim
	debugger *debugcore.Debugger // nil with -pipeline off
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
}

// frame steps the simulation and debugs it. Hashing and counting stay outside the timers.
func (r *rig) frame() {
	before := r.mallocs()
	r.stepped = r.time(tickPhase, r.sim.Step)
	if r.debugger != nil {
		r.debug()
	}
	r.allocs += r.mallocs() - before
	r.frames++

	if r.debugger != nil {
		const odd = 0x100000001b3
		r.frameHash = ((r.frameHash^r.shapes.Hash())*odd ^ r.labels.Hash()) * odd
	}
}

func (r *rig) debug() {
	r.spent = 0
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
	if r.Serve != "" || r.FailOn != "" {
		r.spent += r.time(servePhase, r.debugger.Tick)
	}
	r.times[debuggerTotal].add(r.spent)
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

func (r *rig) time(p phase, work func()) (took time.Duration) {
	r.capture.Do(phaseNames[p], func() {
		start := time.Now()
		work()
		took = time.Since(start)
	})
	r.times[p].add(took)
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
