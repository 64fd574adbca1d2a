package parallel

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = 64

// fallbackL2 stands in where cpuid cannot tell; it is the smallest L2 in common use.
const fallbackL2 = 256 << 10

// DefaultWorkers returns one worker for each physical core that this process may use.
func DefaultWorkers() int { return workersFor(cpuid.CPU.PhysicalCores, runtime.GOMAXPROCS(0)) }

// ChunkRows returns how many rows of a given size make one task: as many as fill a core's L2
// cache, and at least one.
func ChunkRows(rowBytes int) int { return chunkRowsFor(cpuid.CPU.Cache.L2, rowBytes) }

// workersFor caps cpuid's answer, which is the host's inside a container and 0 when unknown.
func workersFor(cores, procs int) int {
	if cores <= 0 {
		cores = procs
	}
	return max(1, min(cores, procs, MaxWorkers))
}

func chunkRowsFor(l2, rowBytes int) int {
	if l2 <= 0 {
		l2 = fallbackL2
	}
	return max(1, l2/max(1, rowBytes))
}
