package loadgen

import (
	"runtime"
	"time"
)

const soakWindows = 10

// window is one part of a timed run.
type window struct {
	End      time.Duration `json:"end_ns"`
	Frames   int64         `json:"frames"`
	Tick     timing        `json:"tick_ns"`
	Debugger timing        `json:"debugger_ns"`
	// Heap is what is live after a collection at the window's end.
	Heap       int64 `json:"heap_bytes"`
	Goroutines int   `json:"goroutines"`
}

// drift is the last window less the first.
type drift struct {
	P50        time.Duration `json:"debugger_p50_ns"`
	P99        time.Duration `json:"debugger_p99_ns"`
	Heap       int64         `json:"heap_bytes"`
	Goroutines int           `json:"goroutines"`
}

// soak cuts a timed run into windows, to show whether it gets slower or larger. A nil soak is none.
type soak struct {
	Windows []window `json:"windows"`
	// Drift needs two windows.
	Drift *drift `json:"drift"`

	length         time.Duration
	tick, debugger series
}

func newSoak(duration time.Duration) *soak {
	if duration == 0 {
		return nil
	}
	return &soak{
		Windows: make([]window, 0, soakWindows+1),
		length:  max(duration/soakWindows, 1), tick: newSeries(), debugger: newSeries(),
	}
}

// observe takes in the frame that has just run.
func (s *soak) observe(r *rig, elapsed time.Duration) {
	if s == nil {
		return
	}
	s.tick.add(r.stepped)
	s.debugger.add(r.spent)
	var last time.Duration
	if len(s.Windows) > 0 {
		last = s.Windows[len(s.Windows)-1].End
	}
	if elapsed/s.length > last/s.length {
		s.closeWindow(elapsed)
	}
}

func (s *soak) closeWindow(elapsed time.Duration) {
	w := window{End: elapsed, Frames: s.tick.count, Tick: s.tick.timing(), Debugger: s.debugger.timing()}
	s.tick.reset()
	s.debugger.reset()

	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	w.Heap, w.Goroutines = int64(memory.HeapAlloc), runtime.NumGoroutine()

	if s.Windows = append(s.Windows, w); len(s.Windows) > 1 {
		first := s.Windows[0]
		s.Drift = &drift{
			P50: w.Debugger.P50 - first.Debugger.P50, P99: w.Debugger.P99 - first.Debugger.P99,
			Heap: w.Heap - first.Heap, Goroutines: w.Goroutines - first.Goroutines,
		}
	}
}
