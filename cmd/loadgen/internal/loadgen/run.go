package loadgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/pprof"
)

// ErrInterrupted is returned when the context ends before the run's last frame.
var ErrInterrupted = errors.New("interrupted")

// RefusedError is an error in the config that was found before the run began.
type RefusedError struct{ error }

func (e RefusedError) Unwrap() error { return e.error }

// FailedError is returned when a run worked but did not pass -fail-on or -max-p99.
type FailedError struct{ error }

// Run carries out the run, sweep or replay that a config describes. If ctx ends early, Run still
// reports the results so far.
func Run(ctx context.Context, c Config, stdout, stderr io.Writer) error {
	if c.Replay != "" {
		return c.replay(ctx, stdout, stderr)
	}
	if c.Profiles.Heap != "" {
		pprof.PauseHeapProfile()
	}
	p, err := newPlan(c, sysmem.Available())
	if err != nil {
		return RefusedError{err}
	}
	status := newProgress(stderr)
	defer status.clear()
	if c.Sweep {
		return p.runSweep(ctx, status, stdout, stderr)
	}
	return p.runOnce(ctx, status, stdout, stderr)
}

func (p *plan) runOnce(ctx context.Context, status *progress, stdout, stderr io.Writer) error {
	var (
		served  *server
		pace    *pacer
		options []debugcore.Option
	)
	if p.Serve != "" {
		served = &server{}
		if err := served.listen(p, nil); err != nil {
			return RefusedError{err}
		}
		defer served.Close()
		pace = &pacer{}
		options = append(options, debugcore.WithRegistry(&served.worlds), debugcore.WithControls(pace))
	}
	h, err := newHarness(ctx, p, status, stderr, options...)
	if err != nil {
		return err
	}
	defer h.close()
	if served != nil {
		status.clear()
		served.announce(p.JSON, stdout, stderr)
	}
	if p.Profiles != (pprof.Files{}) {
		h.capture, err = pprof.Start(p.Profiles)
		if err != nil {
			return err
		}
	}

	soak := newSoak(p.Duration)
	elapsed := h.loop(ctx, status, pace, soak)
	stopErr := h.capture.Stop()
	h.capture = nil

	if p.Record != "" {
		status.say("finishing the recording")
	}
	recorded := h.stopRecorder()
	status.say("hashing the world")
	report := h.report(elapsed, soak)
	report.Recording = recorded
	// Save the pictures before printing the report, which a closed pipe may cut short.
	pictureErr := h.savePictures(p.Scene, p.Entities, h.sim.Ticks())
	status.clear()
	printErr := report.write(stdout, p.JSON)
	runErr := errors.Join(h.err, stopErr, pictureErr, h.verdict(report))
	return cmp.Or(runErr, printErr)
}

// verdict returns the reason, if any, why a run that worked must not count as passed.
func (h *harness) verdict(r *report) error {
	tripwire := h.failOnStatus()
	switch {
	case r.Trip != nil && len(r.Trip.Offenders) == 0: // the search reads only resources and counts
		return FailedError{fmt.Errorf("-fail-on %q was true at tick %d", h.FailOn, r.Trip.Tick)}
	case r.Trip != nil:
		return FailedError{fmt.Errorf("-fail-on %q matched %s at tick %d",
			h.FailOn, formatEntities(r.Trip.Matched), r.Trip.Tick)}
	case r.Interrupted:
		return ErrInterrupted
	case tripwire.Verdict == debugcore.VerdictUnknown:
		return FailedError{fmt.Errorf("-fail-on %q could not be checked: %s", h.FailOn, tripwire.LeftOut)}
	case h.MaxP99 > 0 && r.Debugger.P99 > h.MaxP99:
		return FailedError{fmt.Errorf("the debugger's p99 of %s is over -max-p99 %v",
			human.Duration(r.Debugger.P99), h.MaxP99)}
	}
	return nil
}

// failOnStatus returns the status of the tripwire of -fail-on, or the zero value if there is none.
func (h *harness) failOnStatus() debugcore.TripwireStatus {
	for _, status := range h.debugger.Tripwires() {
		if status.Name == failOnName {
			return status
		}
	}
	return debugcore.TripwireStatus{}
}

func formatEntities(n int) string {
	if n == 1 {
		return "1 entity"
	}
	return human.Count(n) + " entities"
}
