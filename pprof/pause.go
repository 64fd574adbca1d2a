package pprof

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// PauseHeapProfile stops the process from sampling allocations, except during a capture with a
// heap profile. The runtime never forgets a sample, so call it before building the world. On a
// busy machine, one allocation per processor may still be sampled.
func PauseHeapProfile() {
	runtime.MemProfileRate = 0

	// After the rate changes, each processor still samples its next allocation, which could be a whole
	// column. Use up that sample on a few bytes: start a goroutine for each processor, and have each
	// spin until all have allocated, so that no two of them share a processor.
	const maxSpin = 50 * time.Millisecond
	var (
		remaining atomic.Int32
		// Storing here forces a heap allocation. It is too large for the tiny allocator, which does not sample.
		escape atomic.Pointer[[32]byte]
		group  sync.WaitGroup
	)
	processors := runtime.GOMAXPROCS(0)
	start := time.Now()
	remaining.Store(int32(processors))
	for range processors {
		group.Go(func() {
			escape.Store(new([32]byte))
			remaining.Add(-1)
			for remaining.Load() > 0 && time.Since(start) < maxSpin {
				continue
			}
		})
	}
	group.Wait()
}
