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
	// Heap is the live heap after a garbage collection at the window's end.
	Heap       int64 `json:"heap_bytes"`
	Goroutines int   `json:"goroutines"`
}

// drift is the change from the first window to the last.
type drift struct {
	P50        time.Duration `json:"debugger_p50_ns"`
	P99        time.Duration `json:"debugger_p99_ns"`
	Heap       int64         `json:"heap_bytes"`
	Goroutines int           `json:"goroutines"`
}

// soak divides a timed run into windows, to show whether the run slows down or leaks. A nil soak
// observes nothing.
type soak struct {
	Windows []window `json:"windows"`
	// Drift is nil until there are two windows.
	Drift *drift `json:"drift"`

	windowLength   time.Duration
	tick, debugger series
}

func newSoak(duration time.Duration) *soak {
	if duration == 0 {
		return nil
	}
	return &soak{
		Windows:      make([]window, 0, soakWindows+1),
		windowLength: max(duration/soakWindows, 1),
		tick:         newSeries(),
		debugger:     newSeries(),
	}
}

// observe adds the latest frame to the current window, and closes the window if its time is up.
func (s *soak) observe(h *harness, elapsed time.Duration) {
	if s == nil {
		return
	}
	s.tick.add(h.tickTime)
	s.debugger.add(h.debuggerTime)
	var windowStart time.Duration
	if len(s.Windows) > 0 {
		windowStart = s.Windows[len(s.Windows)-1].End
	}
	if elapsed/s.windowLength > windowStart/s.windowLength {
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
	w.Heap = int64(memory.HeapAlloc)
	w.Goroutines = runtime.NumGoroutine()

	s.Windows = append(s.Windows, w)
	if len(s.Windows) > 1 {
		first := s.Windows[0]
		s.Drift = &drift{
			P50:        w.Debugger.P50 - first.Debugger.P50,
			P99:        w.Debugger.P99 - first.Debugger.P99,
			Heap:       w.Heap - first.Heap,
			Goroutines: w.Goroutines - first.Goroutines,
		}
	}
}
