// Package pprof captures CPU profiles, heap profiles and execution traces of a simulation's loop,
// split by phase and without the world's set-up.
//
//   - To keep the set-up out of the heap profile, call [PauseHeapProfile] before it.
//   - To capture, call [Start] after the set-up and [Capture.Stop] after the loop.
//   - To label a part of the loop, wrap it in [Capture.Do]. The debugger's workers label themselves.
//
// The runtime has one profiler, so a process has one capture at a time. Call a capture's methods
// from the goroutine that runs the loop. A nil *Capture records nothing. No method returns memory.
package pprof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"

	"github.com/massdebug/massdebug/internal/base/outfile"
)

// The phases that the debugger's workers label themselves with. Use them around its calls, so that
// one label covers all of a pass. Any other name will do for work of your own.
const (
	Stats    = "stats"
	Shapes   = "shapes"
	Overlays = "overlays"
	Search   = "search"
)

// Files says where to write. An empty path leaves that profile out.
type Files struct {
	// CPU and Heap are for "go tool pprof". Heap records every allocation during the capture.
	CPU, Heap string
	// Trace is for "go tool trace".
	Trace string
}

// Capture is a recording in progress.
type Capture struct {
	cpu, trace *outfile.File
	heapPath   string
	heapRate   int // to go back to

	// phases holds each phase's labels, since building them allocates.
	phases map[string]context.Context
}

// Start begins a capture. If a path cannot be written, it fails now. Earlier files stay as they are
// until Stop has written their successors in full.
func Start(files Files) (*Capture, error) {
	if err := outfile.Check(files.CPU, files.Heap, files.Trace); err != nil {
		return nil, err
	}
	c := &Capture{heapPath: files.Heap, phases: map[string]context.Context{}}
	var err error
	if c.cpu, err = record(files.CPU, pprof.StartCPUProfile); err != nil {
		return nil, err
	}
	if c.trace, err = record(files.Trace, trace.Start); err != nil {
		if c.cpu != nil {
			pprof.StopCPUProfile()
			c.cpu.Discard()
		}
		return nil, err
	}
	if c.heapPath != "" {
		c.heapRate, runtime.MemProfileRate = runtime.MemProfileRate, 1
	}
	return c, nil
}

func record(path string, start func(io.Writer) error) (*outfile.File, error) {
	if path == "" {
		return nil, nil
	}
	file, err := outfile.Create(path)
	if err != nil {
		return nil, err
	}
	if err := start(file); err != nil {
		file.Discard()
		return nil, fmt.Errorf("cannot record %q: %w", path, err)
	}
	return file, nil
}

// Do calls work as a phase. The name is the label "phase" in the CPU profile and a region in the
// trace. Phases do not nest: afterwards the goroutine has no labels. Unlike [pprof.Do], only the
// first use of a name allocates.
func (c *Capture) Do(phase string, work func()) {
	if c == nil || c.phases == nil {
		work()
		return
	}
	labels, ok := c.phases[phase]
	if !ok {
		labels = pprof.WithLabels(context.Background(), pprof.Labels("phase", phase))
		c.phases[phase] = labels
	}
	pprof.SetGoroutineLabels(labels)
	defer pprof.SetGoroutineLabels(context.Background())
	trace.WithRegion(labels, phase, work)
}

// Stop ends the capture and writes its files. A second call does nothing.
func (c *Capture) Stop() error {
	if c == nil || c.phases == nil {
		return nil
	}
	c.phases = nil
	if c.heapPath != "" {
		runtime.MemProfileRate = 0 // what follows is not the loop's doing
	}
	var errs []error
	if c.cpu != nil {
		pprof.StopCPUProfile()
		errs = append(errs, c.cpu.Commit())
	}
	if c.trace != nil {
		trace.Stop()
		errs = append(errs, c.trace.Commit())
	}
	if c.heapPath != "" {
		runtime.GC()               // publishes the samples
		runtime.MemProfileRate = 1 // the writer scales them by the rate that it finds
		errs = append(errs, outfile.Write(c.heapPath, pprof.WriteHeapProfile))
		runtime.MemProfileRate = c.heapRate
	}
	return errors.Join(errs...)
}
