// Package run holds what one run of a host needs: a debugger, its tripwires, its recorder and its panel. It starts
// them together and ends them in the right order. massdebug.Start and the schedulers' systems stand on it.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// Config says which parts a run has.
type Config struct {
	Attach    func(...debugcore.Option) (*debugcore.Debugger, error)
	Options   []debugcore.Option
	Tripwires []debugcore.Tripwire
	// Record is nil for a run without a recorder.
	Record *record.Options
	// Addr is empty for a run without a panel.
	Addr         string
	PanelOptions []panel.Option
	// Log is nil for standard error.
	Log io.Writer
	// AllOrNothing is for a caller that gives up after any error. No recorder is started then, since it would move or
	// replace an earlier recording for nothing.
	AllOrNothing bool
}

// Run is the parts of one run. Each is nil if it was not asked for, or could not be started. The zero Run has none,
// and its methods do nothing.
type Run struct {
	Debugger *debugcore.Debugger
	Recorder *record.Recorder

	server       *panel.Server
	log          io.Writer
	loggedFaults bool
}

// StartParts starts the parts of a run, but keeps its debugger and its recorder if it has them already. Once the
// debugger is attached, an error in one of the other parts does not stop the rest, so close the run whatever the error.
func (r *Run) StartParts(config Config) error {
	r.log = config.Log
	var err error
	if r.Debugger == nil {
		r.Debugger, err = config.Attach(config.Options...)
	}
	if err != nil {
		return err
	}
	errs := []error{r.arm(config.Tripwires)}
	if config.Addr != "" {
		r.server, err = panel.Serve(r.Debugger, config.Addr, config.PanelOptions...)
		errs = append(errs, err)
	}
	givingUp := config.AllOrNothing && errors.Join(errs...) != nil
	if config.Record != nil && r.Recorder == nil && !givingUp {
		options := *config.Record
		options.Log = cmp.Or(options.Log, config.Log)
		r.Recorder, err = record.Start(r.Debugger, options)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// RecorderOrNone returns the recorder, or an empty one if there is none. It never returns nil, because calling a
// method of the embedded Recording through a nil *Recorder would panic.
func (r *Run) RecorderOrNone() *record.Recorder {
	return cmp.Or(r.Recorder, &record.Recorder{Recording: &record.Recording{}})
}

// URL returns the panel's address, or "" if none is being served.
func (r *Run) URL() string {
	if r.server == nil {
		return ""
	}
	return r.server.URL()
}

// Log writes a line to the run's log.
func (r *Run) Log(words ...any) {
	fmt.Fprintln(cmp.Or(r.log, io.Writer(os.Stderr)), append([]any{"massdebug:"}, words...)...)
}

// LogURL says where the panel is, if there is one.
func (r *Run) LogURL() {
	if r.server != nil {
		r.Log("the panel is at", r.URL())
	}
}

// Linger keeps the panel answering for a time after the host has finished. The recorder's files are finished
// first, so that nothing is lost if the user ends the wait with Ctrl-C.
func (r *Run) Linger(duration time.Duration) {
	if r.server == nil || duration <= 0 {
		return
	}
	_ = r.Recorder.Stop() // Close returns the same error
	r.logTripwireFaults()
	r.Log("the run has ended; its panel stays at", r.URL(), "for", duration)
	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	r.server.Linger(ctx)
}

// Close ends the run, and returns the recorder's first failure. It may be called again.
func (r *Run) Close() error {
	r.logTripwireFaults()
	if r.server != nil {
		r.server.Close()
		r.server = nil
	}
	err := r.Recorder.Close()
	r.Debugger.Close()
	r.Debugger.Tick() // undoes a pause by a trip or the panel, which nobody else would
	return err
}
