// Package pprof captures CPU profiles, heap profiles and execution traces of a simulation's loop,
// split by phase and without the world's set-up.
//
//   - To keep the set-up out of the heap profile, call [PauseHeapProfile] before it.
//   - To capture, call [Start] after the set-up and [Capture.Stop] after the loop.
//   - To label a part of the loop, wrap it in [Capture.Do]. The debugger's workers label themselves.
//
// The runtime has one profiler of each kind, so [Start] fails while another capture uses it. Call a capture's methods
// from the goroutine that runs the loop. A nil *Capture records nothing, so its calls can stay in the loop.
//
// The profiles disturb each other. The heap profiler slows a loop that allocates much, and the tracer allocates all
// the time and inflates the time spent polling for workers. For exact figures, take one kind in each run.
//
// The CPU profiler takes 100 samples a second, so a phase that is a small part of a tick needs a long run.
package pprof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/base/outfile"
)

// These are the phases that the debugger's workers label themselves with. Pass the same phase to
// [Capture.Do] around a call to the debugger, so that one label covers the whole pass. Your own work
// can use any other name.
const (
	Stats    = "stats"
	Shapes   = "shapes"
	Overlays = "overlays"
	Search   = "search"
)

// Files says where to write. An empty path leaves that profile out.
type Files struct {
	// CPU and Heap are for "go tool pprof". Heap records every allocation during the capture. The runtime never
	// forgets a sample, so it also has those of earlier captures in the process.
	CPU, Heap string
	// Trace is for "go tool trace". Its page "User-defined regions" has the durations of each phase, and its view by
	// processor shows how late the workers start.
	Trace string
}

// heapInUse is true while a capture has changed runtime.MemProfileRate.
var heapInUse atomic.Bool

// Capture is a set of profiles that are being taken.
type Capture struct {
	cpu, trace *outfile.File
	heap       outfile.Output
	heapRate   int // the runtime.MemProfileRate that Stop restores

	// phases caches each phase's labels, because building them allocates. It is nil after Stop.
	phases map[string]context.Context
}

// Start begins a capture. It fails at once if a path cannot be written, or holds a file of another
// kind. An earlier profile or trace is not replaced until Stop has written the new one in full.
func Start(files Files) (*Capture, error) {
	cpuOutput := outfile.Output{Path: files.CPU, Kind: outfile.Profile}
	heapOutput := outfile.Output{Path: files.Heap, Kind: outfile.Profile}
	traceOutput := outfile.Output{Path: files.Trace, Kind: outfile.Trace}
	if err := outfile.Check(cpuOutput, heapOutput, traceOutput); err != nil {
		return nil, err
	}
	c := &Capture{heap: heapOutput, phases: map[string]context.Context{}}
	var err error
	c.cpu, err = startProfile(cpuOutput, pprof.StartCPUProfile)
	if err != nil {
		return nil, err
	}
	c.trace, err = startProfile(traceOutput, trace.Start)
	if err == nil {
		err = c.startHeapProfile()
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	return c, nil
}

func (c *Capture) startHeapProfile() error {
	if c.heap.Path == "" {
		return nil
	}
	wasInUse := heapInUse.Swap(true)
	if wasInUse {
		return fmt.Errorf("cannot record %q: another capture is taking a heap profile", c.heap.Path)
	}
	c.heapRate = runtime.MemProfileRate
	runtime.MemProfileRate = 1
	return nil
}

// discard stops the CPU profile and the trace, and writes neither.
func (c *Capture) discard() {
	if c.cpu != nil {
		pprof.StopCPUProfile()
		c.cpu.Discard()
	}
	if c.trace != nil {
		trace.Stop()
		c.trace.Discard()
	}
}

// startProfile creates a file and passes it to start. It returns nil for an empty path.
func startProfile(output outfile.Output, start func(io.Writer) error) (*outfile.File, error) {
	if output.Path == "" {
		return nil, nil
	}
	file, err := outfile.Create(output)
	if err != nil {
		return nil, err
	}
	if err := start(file); err != nil {
		file.Discard()
		return nil, fmt.Errorf("cannot record %q: %w", output.Path, err)
	}
	return file, nil
}

// Do calls work as a phase. The phase's name becomes the "phase" label in the CPU profile, and a region
// in the trace. Phases do not nest: afterwards the goroutine has no labels. Unlike [pprof.Do], Do
// allocates only on the first use of a name.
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
	if c.heap.Path != "" {
		runtime.MemProfileRate = 0 // keeps Stop's own allocations out of the profile
	}
	var errs []error
	if c.cpu != nil {
		pprof.StopCPUProfile()
		_, err := c.cpu.Commit()
		errs = append(errs, err)
	}
	if c.trace != nil {
		trace.Stop()
		_, err := c.trace.Commit()
		errs = append(errs, err)
	}
	if c.heap.Path != "" {
		runtime.GC()               // publishes the samples
		runtime.MemProfileRate = 1 // WriteHeapProfile scales the samples by the current rate
		_, err := outfile.Write(c.heap, pprof.WriteHeapProfile)
		errs = append(errs, err)
		runtime.MemProfileRate = c.heapRate
		heapInUse.Store(false)
	}
	return errors.Join(errs...)
}
