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
	// debuggerTotal is the sum of all phases except tickPhase.
	debuggerTotal
	phaseCount
)

var phaseNames = [phaseCount]string{
	tickPhase:     "tick",
	statsPhase:    pprof.Stats,
	shapesPhase:   pprof.Shapes,
	overlaysPhase: pprof.Overlays,
	searchPhase:   pprof.Search,
	servePhase:    "serve",
	recordPhase:   "record",
	debuggerTotal: "debugger",
}

// shownMatches is how many of a search's matches a report lists.
const shownMatches = 10

// harness is a world with its debugger, and the results and measurements of the frames so far.
type harness struct {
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

	// tickTime and debuggerTime are the latest frame's times in the simulation and in the debugger.
	tickTime, debuggerTime time.Duration
	times                  [phaseCount]series
	allocs                 uint64
	memory                 runtime.MemStats
	// waits counts the frames in which the recorder waited for the disk, and waited is the total wait.
	waits  int
	waited time.Duration
}

// frame steps the simulation and debugs it. Hashing and counting stay outside the timers.
func (h *harness) frame() {
	before := h.mallocs()
	tickTime, recordTime := h.timeRecorded(tickPhase, h.sim.Step)
	h.tickTime = tickTime
	h.times[tickPhase].add(tickTime)
	if h.debugger != nil {
		h.debug(recordTime)
	}
	h.allocs += h.mallocs() - before
	h.frames++

	if h.debugger != nil {
		const fnvPrime = 0x100000001b3
		h.frameHash = (h.frameHash ^ h.shapes.Hash()) * fnvPrime
		h.frameHash = (h.frameHash ^ h.labels.Hash()) * fnvPrime
	}
}

// debug runs and times the debugger's phases of a frame. recordTime is the time that the recorder has
// already spent between the systems.
func (h *harness) debug(recordTime time.Duration) {
	// endTick comes first, because the last system's timer runs until Debugger.Tick.
	h.debuggerTime = h.endTick(recordTime)
	if h.StatsEvery > 0 && h.frames%h.StatsEvery == 0 {
		h.debuggerTime += h.timePhase(statsPhase, h.collectStats)
	}
	h.debuggerTime += h.timePhase(shapesPhase, h.drawShapes)
	if h.overlays.Enable {
		h.debuggerTime += h.timePhase(overlaysPhase, h.drawLabels)
	}
	if h.Where != "" {
		h.debuggerTime += h.timePhase(searchPhase, h.search)
	}
	h.times[debuggerTotal].add(h.debuggerTime)
}

// endTick calls Debugger.Tick, and returns the frame's time in serving and recording.
func (h *harness) endTick(recordTime time.Duration) time.Duration {
	var serveTime time.Duration
	switch {
	case h.Serve != "" || h.FailOn != "":
		var recordTimeInTick time.Duration
		serveTime, recordTimeInTick = h.timeRecorded(servePhase, h.debugger.Tick)
		h.times[servePhase].add(serveTime)
		recordTime += recordTimeInTick
	case h.recorder != nil:
		recordTime += h.stopwatch(recordPhase, h.debugger.Tick)
	default:
		h.debugger.Tick()
	}
	if h.recorder != nil {
		h.countRecording(recordTime)
	}
	return serveTime + recordTime
}

func (h *harness) collectStats() { h.rows = h.debugger.CollectStats(h.rows[:0]) }

func (h *harness) drawShapes() {
	frame, err := h.debugger.DrawWorld(h.draw)
	h.shapes = frame
	h.noteError(err)
}

func (h *harness) drawLabels() {
	frame, err := h.debugger.DrawTextOverlays(h.overlays)
	h.labels = frame
	h.noteError(err)
}

func (h *harness) search() {
	matches, err := h.debugger.Find(h.Where, shownMatches)
	h.matches = matches
	h.noteError(err)
}

// noteError keeps the first error, which ends the run.
func (h *harness) noteError(err error) {
	if h.err == nil {
		h.err = err
	}
}

// timePhase times work, and adds the time to the phase's series.
func (h *harness) timePhase(p phase, work func()) time.Duration {
	took := h.stopwatch(p, work)
	h.times[p].add(took)
	return took
}

// stopwatch times work under the phase's profile label, and adds the time to no series.
func (h *harness) stopwatch(p phase, work func()) time.Duration {
	var took time.Duration
	h.capture.Do(phaseNames[p], func() {
		start := time.Now()
		work()
		took = time.Since(start)
	})
	return took
}

// mallocs counts the allocations of the whole process, to include those of the workers.
func (h *harness) mallocs() uint64 {
	runtime.ReadMemStats(&h.memory)
	return h.memory.Mallocs
}

// resetMeasurements drops the times and the allocation count so far.
func (h *harness) resetMeasurements() {
	h.allocs = 0
	for i := range h.times {
		h.times[i].reset()
	}
}
