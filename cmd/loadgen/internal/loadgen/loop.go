package loadgen

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/sim"
)

// warmUpFrames is how many frames run before the measured ones, in a run that is long enough.
const warmUpFrames = 10

// failOnName is the name of the tripwire that checks -fail-on.
const failOnName = "-fail-on"

// newHarness builds a world and attaches a debugger to it. It returns at once if ctx ends first.
func newHarness(
	ctx context.Context, p *plan, status *progress, stderr io.Writer, options ...debugcore.Option,
) (*harness, error) {
	status.say("building " + human.Count(p.Entities) + " entities")
	h := &harness{plan: p}
	built := make(chan error, 1)
	go func() {
		var err error
		h.sim, err = sim.New(p.world())
		built <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ErrInterrupted
	case err := <-built:
		if err != nil {
			return nil, err
		}
	}
	for i := range h.times {
		h.times[i] = newSeries()
	}
	if p.usesDebugger() {
		if err := h.startDebugger(options); err != nil {
			h.close()
			return nil, err
		}
	}
	if kept := h.recorder.Status().Kept; kept != "" {
		status.clear()
		fmt.Fprintf(stderr, "loadgen: kept the earlier recording as %s\n", printable.ShellWord(kept))
	}
	runtime.GC() // collect the set-up's garbage now, and not during a frame
	return h, nil
}

// startDebugger attaches the debugger, with its tripwire and recorder. It then debugs tick 0, so that
// the buffers have grown before the first frame, even in a run of one frame.
func (h *harness) startDebugger(options []debugcore.Option) error {
	var err error
	h.debugger, err = h.attach(h.sim, options...)
	if err != nil {
		return err
	}
	if h.FailOn != "" {
		tripwire := debugcore.Tripwire{
			Name:   failOnName,
			Where:  h.FailOn,
			OnTrip: func(trip debugcore.Trip) { h.trip = &trip },
		}
		if err := h.debugger.AddTripwire(tripwire); err != nil {
			return err
		}
	}
	if err := h.startRecorder(); err != nil {
		return err
	}
	h.sim.OnSystem(h.debugger.BeginSystem)
	h.debug(0)
	h.resetMeasurements()
	return h.err
}

func (h *harness) close() {
	h.noteError(h.recorder.Close())
	h.debugger.Close()
}

// loop runs frames until a limit is reached, the tripwire trips, an error occurs or ctx ends. It
// returns the elapsed time. It waits between frames only if it has a pacer.
func (h *harness) loop(ctx context.Context, status *progress, pace *pacer, soak *soak) time.Duration {
	var elapsed time.Duration
	start := time.Now()
	warm := false
	for ctx.Err() == nil && h.err == nil && h.trip == nil && !h.finished(elapsed) {
		if !warm && h.warmedUp(elapsed) {
			warm = true
			h.resetMeasurements()
		}
		stepped := pace.due()
		if stepped {
			h.frame()
		} else {
			h.debugger.Tick() // keep serving viewers while paused
		}
		pace.wait()
		elapsed = time.Since(start)
		if stepped && warm {
			soak.observe(h, elapsed)
		}
		status.frame(h, elapsed)
	}
	return elapsed
}

func (h *harness) finished(elapsed time.Duration) bool {
	framesDone := h.Frames > 0 && h.frames >= h.Frames
	timeUp := h.Duration > 0 && elapsed >= h.Duration
	return framesDone || timeUp
}

// warmedUp reports whether the warm-up is over. The warm-up takes at most half of a short run.
func (h *harness) warmedUp(elapsed time.Duration) bool {
	halfOfFrames := h.Frames > 0 && h.frames >= h.Frames/2
	halfOfTime := h.Duration > 0 && elapsed >= h.Duration/2
	return h.frames >= warmUpFrames || halfOfFrames || halfOfTime
}
