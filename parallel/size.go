package parallel

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = 64

// fallbackL2 stands in where cpuid cannot tell; it is the smallest L2 in common use.
const fallbackL2 = 256 << 10

// DefaultWorkers returns one worker for each physical core that this process may use, on all sockets.
// A CPU with two kinds of core gets one for each hardware thread.
func DefaultWorkers() int {
	cpu := &cpuid.CPU
	return topology{cpu.PhysicalCores, cpu.ThreadsPerCore, cpu.Supports(cpuid.HYBRID_CPU), runtime.NumCPU()}.workers(runtime.GOMAXPROCS(0))
}

// ChunkRows returns how many rows of a given size make one task: as many as fill a core's L2
// cache, and at least one.
func ChunkRows(rowBytes int) int { return chunkRowsFor(cpuid.CPU.Cache.L2, rowBytes) }

// topology is what is known of the machine's cores.
type topology struct {
	// From cpuid, which tells of one socket, as the core that ran it sees it. Inside a container that
	// is the host's. 0 is unknown.
	socketCores, threadsPerCore int
	hybrid                      bool
	// threads is how many the OS lets this process use, on all sockets.
	threads int
}

func (t topology) workers(procs int) int {
	// On a hybrid CPU, the threads of one core say nothing of the others'.
	cores := t.threads
	if t.socketCores > 0 && t.threadsPerCore > 0 && !t.hybrid {
		cores = max(t.socketCores, t.threads/t.threadsPerCore)
	}
	return max(1, min(cores, procs, MaxWorkers))
}

func chunkRowsFor(l2, rowBytes int) int {
	if l2 <= 0 {
		l2 = fallbackL2
	}
	return max(1, l2/max(1, rowBytes))
}
