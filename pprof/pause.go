package pprof

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// PauseHeapProfile stops the process from sampling allocations, except during a capture with a
// heap profile. The runtime never forgets a sample, so call it before building the world. On a
// busy machine, one allocation for each processor may still be sampled.
func PauseHeapProfile() {
	runtime.MemProfileRate = 0

	// Each processor samples its first allocation at a new rate, which could be a whole column.
	// Hold a goroutine on every one of them at once, and spend that sample on a few bytes.
	const patience = 50 * time.Millisecond
	var (
		absent atomic.Int32
		escape atomic.Pointer[[32]byte] // too large for the tiny allocator, which does not sample
		all    sync.WaitGroup
	)
	processors, start := runtime.GOMAXPROCS(0), time.Now()
	absent.Store(int32(processors))
	for range processors {
		all.Go(func() {
			escape.Store(new([32]byte))
			absent.Add(-1)
			for absent.Load() > 0 && time.Since(start) < patience {
				continue
			}
		})
	}
	all.Wait()
}
