package parallel

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = 64

// fallbackL2 is the L2 cache size to assume if cpuid reports none. It is the smallest in common use.
const fallbackL2 = 256 << 10

// DefaultWorkers returns one worker for each physical core that this process may use, on all sockets.
// A CPU with two kinds of core gets one for each hardware thread.
func DefaultWorkers() int {
	cpu := &cpuid.CPU
	machine := topology{
		socketCores:    cpu.PhysicalCores,
		threadsPerCore: cpu.ThreadsPerCore,
		hybrid:         cpu.Supports(cpuid.HYBRID_CPU),
		threads:        runtime.NumCPU(),
	}
	return machine.workers(runtime.GOMAXPROCS(0))
}

// ChunkRows returns how many rows of a given size make one task: as many as fill a core's L2
// cache, and at least one.
func ChunkRows(rowBytes int) int { return chunkRowsFor(cpuid.CPU.Cache.L2, rowBytes) }

// topology is what is known of the machine's cores.
type topology struct {
	// These come from cpuid, which describes one socket as seen from the core that ran the instruction.
	// Inside a container it describes the underlying machine. 0 means unknown.
	socketCores, threadsPerCore int
	hybrid                      bool
	// threads is how many the OS lets this process use, on all sockets.
	threads int
}

func (t topology) workers(procs int) int {
	// On a hybrid CPU, cores differ in their number of threads, so threadsPerCore cannot be used.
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
