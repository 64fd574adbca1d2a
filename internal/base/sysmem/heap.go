package sysmem

import (
	"math"
	"runtime/metrics"
)

// heap describes the memory of the Go runtime, in bytes.
type heap struct {
	// held is what the heap has taken from the system, of which live is in use. overhead is the runtime's other memory.
	held, live, overhead int64
	// limit is GOMEMLIMIT, which is the greatest int64 if there is none. percent is GOGC, which is negative if it is off.
	limit, percent int64
}

func readHeap() heap {
	objects := readMetric("/memory/classes/heap/objects:bytes")
	h := heap{
		held:    objects + readMetric("/memory/classes/heap/unused:bytes") + readMetric("/memory/classes/heap/free:bytes"),
		live:    readMetric("/gc/heap/live:bytes"),
		limit:   readMetric("/gc/gomemlimit:bytes"),
		percent: readMetric("/gc/gogc:percent"),
	}
	if h.live == 0 { // there has been no collection yet
		h.live = objects
	}
	mapped := readMetric("/memory/classes/total:bytes") - readMetric("/memory/classes/heap/released:bytes")
	h.overhead = max(mapped-h.held, 0)
	return h
}

func readMetric(name string) int64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	if samples[0].Value.Kind() != metrics.KindUint64 {
		return 0
	}
	return int64(samples[0].Value.Uint64())
}

// roomInLimit returns how much more can be live within GOMEMLIMIT.
func (h heap) roomInLimit() int64 {
	if h.limit == math.MaxInt64 {
		return math.MaxInt64
	}
	return h.limit - h.overhead - h.live
}

// spare implements [Spare], given the bytes that the system has left.
//
// The collector lets garbage pile up in proportion to the live heap. With the default GOGC, each byte that is kept
// therefore costs two, unless GOMEMLIMIT makes the collector run before the system's memory is used up.
func (h heap) spare(systemRoom int64) int64 {
	const plenty = 1 << 50 // so that no sum overflows
	greatestHeap := min(systemRoom, plenty) + h.held
	greatestLive := min(h.limit, plenty) - h.overhead
	if greatestLive > greatestHeap {
		greatestLive = greatestHeap * 100 / (100 + max(h.percent, 0))
	}
	// The program may not have built its world yet, so at least half stays its own.
	forProgram := max(greatestLive/2, h.live+h.live/4)
	return max(greatestLive-forProgram, 0)
}
