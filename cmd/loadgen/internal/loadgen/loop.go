package loadgen

import (
	"context"
	"runtime"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/sim"
)

// warmUpFrames is how many frames run before the measured ones, in a run that is long enough.
const warmUpFrames = 10

// newRig builds a world and attaches to it. It returns at once if ctx ends first.
func newRig(ctx context.Context, p *plan, show *progress, options ...debugcore.Option) (*rig, error) {
	show.say("building " + human.Count(p.Entities) + " entities")
	r := &rig{plan: p}
	built := make(chan error, 1)
	go func() {
		var err error
		r.sim, err = sim.New(p.world())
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
	for i := range r.times {
		r.times[i] = newSeries()
	}
	if p.debugs() {
		if err := r.prime(options); err != nil {
			r.close()
			return nil, err
		}
	}
	runtime.GC() // of the set-up's garbage, now and not during a frame
	return r, nil
}

// prime attaches, and debugs tick 0 so that buffers have grown before even a one-frame run.
func (r *rig) prime(options []debugcore.Option) (err error) {
	if r.debugger, err = r.attach(r.sim, options...); err != nil {
		return err
	}
	if r.FailOn != "" {
		onTrip := func(trip debugcore.Trip) { r.trip = &trip }
		if err := r.debugger.AddTripwire(debugcore.Tripwire{Name: "-fail-on", Where: r.FailOn, OnTrip: onTrip}); err != nil {
			return err
		}
	}
	if err := r.startRecorder(); err != nil {
		return err
	}
	r.sim.OnSystem(r.debugger.BeginSystem)
	r.debug(0)
	r.forget()
	return r.err
}

func (r *rig) close() {
	r.note(r.recorder.Close())
	r.debugger.Close()
}

// loop runs frames until a limit, a trip, an error or the end of ctx. Only with a pacer does it
// wait between them.
func (r *rig) loop(ctx context.Context, show *progress, pace *pacer, soak *soak) (elapsed time.Duration) {
	start := time.Now()
	warm := false
	for ctx.Err() == nil && r.err == nil && r.trip == nil && !r.finished(elapsed) {
		if !warm && r.warmedUp(elapsed) {
			warm = true
			r.forget()
		}
		stepped := pace.due()
		if stepped {
			r.frame()
		} else {
			r.debugger.Tick()
		}
		pace.wait()
		elapsed = time.Since(start)
		if stepped && warm {
			soak.observe(r, elapsed)
		}
		show.frame(r, elapsed)
	}
	return elapsed
}

func (r *rig) finished(elapsed time.Duration) bool {
	return r.Frames > 0 && r.frames >= r.Frames || r.Duration > 0 && elapsed >= r.Duration
}

// warmedUp leaves at least half of a short run to be measured.
func (r *rig) warmedUp(elapsed time.Duration) bool {
	return r.frames >= warmUpFrames ||
		r.Frames > 0 && r.frames >= r.Frames/2 ||
		r.Duration > 0 && elapsed >= r.Duration/2
}
