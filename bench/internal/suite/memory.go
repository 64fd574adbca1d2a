package suite

import (
	"runtime"

	"github.com/massdebug/massdebug/debugcore"
)

// Memory is the heap that a debugger holds on a million agents, in bytes.
type Memory struct {
	// Default is the heap after default frames, stats and overlays.
	Default int64
	// Unlimited is the heap after one further frame with no budget.
	Unlimited int64
	// Later is the heap after a hundred more default frames.
	Later int64
}

// MeasureMemory attaches a debugger and measures its heap.
func MeasureMemory(w *Worlds) Memory {
	w.scene(agentsConfig(Million))
	before := liveHeap()
	d := w.attach(agentsConfig(Million))
	overlays := debugcore.DefaultOverlaySettings()
	overlays.Enable = true
	overlays.Overlays = []debugcore.Overlay{{Category: "Agent"}}
	heapAfterDefaultFrames := func() int64 {
		for range 100 {
			frameJob(d, nil).Run()
			statsJob(d).Run()
			must(d.DrawTextOverlays(overlays))
		}
		return liveHeap() - before
	}

	m := Memory{Default: heapAfterDefaultFrames()}
	frameJob(d, func(s *settings) { s.MaxCountPerCategory = 0 }).Run()
	m.Unlimited = liveHeap() - before
	m.Later = heapAfterDefaultFrames()
	return m
}

func liveHeap() int64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // objects in a sync.Pool may survive the first collection
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}
