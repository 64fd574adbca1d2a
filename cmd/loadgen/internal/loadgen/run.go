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

// ErrInterrupted ends a run whose context ended before its last frame.
var ErrInterrupted = errors.New("interrupted")

// RefusedError is a fault that was found before any work.
type RefusedError struct{ error }

func (e RefusedError) Unwrap() error { return e.error }

// FailedError is a run that worked, and did not pass -fail-on or -max-p99.
type FailedError struct{ error }

// Run does what a config says. When ctx ends, it still reports what it has.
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
	show := newProgress(stderr)
	defer show.clear()
	if c.Sweep {
		return p.runSweep(ctx, show, stdout)
	}
	return p.runOnce(ctx, show, stdout, stderr)
}

func (p *plan) runOnce(ctx context.Context, show *progress, stdout, stderr io.Writer) error {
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
	r, err := newRig(ctx, p, show, options...)
	if err != nil {
		return err
	}
	defer r.close()
	if served != nil {
		show.clear()
		served.announce(p.JSON, stdout, stderr)
	}
	if p.Profiles != (pprof.Files{}) {
		if r.capture, err = pprof.Start(p.Profiles); err != nil {
			return err
		}
	}

	soak := newSoak(p.Duration)
	elapsed := r.loop(ctx, show, pace, soak)
	stopErr := r.capture.Stop()
	r.capture = nil

	if p.Record != "" {
		show.say("finishing the recording")
	}
	recorded := r.stopRecorder()
	show.say("hashing the world")
	report := r.report(elapsed, soak)
	report.Recording = recorded
	pictureErr := r.savePictures(p.Scene, p.Entities, r.sim.Ticks()) // before the report, which a closed pipe may cut short
	show.clear()
	printErr := report.write(stdout, p.JSON)
	return cmp.Or(errors.Join(r.err, stopErr, pictureErr, p.verdict(report)), printErr)
}

// verdict returns the reason, if any, why a run that worked must not count as passed.
func (p *plan) verdict(r *report) error {
	switch {
	case r.Trip != nil && len(r.Trip.Offenders) == 0: // a search of resources and counts
		return FailedError{fmt.Errorf("-fail-on %q was true at tick %d", p.FailOn, r.Trip.Tick)}
	case r.Trip != nil:
		return FailedError{fmt.Errorf("-fail-on %q matched %s at tick %d", p.FailOn, entities(r.Trip.Matched), r.Trip.Tick)}
	case r.Interrupted:
		return ErrInterrupted
	case p.MaxP99 > 0 && r.Debugger.P99 > p.MaxP99:
		return FailedError{fmt.Errorf("the debugger's p99 of %s is over -max-p99 %v", human.Duration(r.Debugger.P99), p.MaxP99)}
	}
	return nil
}

func entities(n int) string {
	if n == 1 {
		return "1 entity"
	}
	return human.Count(n) + " entities"
}
