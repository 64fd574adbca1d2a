package suite

import (
	"runtime"

	"github.com/massdebug/massdebug/debugcore"
)

// Memory is the heap that a debugger holds on a million agents, in bytes.
type Memory struct {
	// Default is after default frames, stats and overlays; Unlimited after one unlimited frame; and
	// Later after a hundred more default frames.
	Default, Unlimited, Later int64
}

// MeasureMemory attaches a debugger and weighs it.
func MeasureMemory(w *Worlds) Memory {
	w.scene(agents(Million))
	before := liveHeap()
	d := w.attach(agents(Million))
	overlays := debugcore.DefaultOverlaySettings()
	overlays.Enable, overlays.Overlays = true, []debugcore.Overlay{{Category: "Agent"}}
	usual := func() int64 {
		for range 100 {
			frames(d, nil).Run()
			stats(d).Run()
			must(d.DrawTextOverlays(overlays))
		}
		return liveHeap() - before
	}

	m := Memory{Default: usual()}
	frames(d, func(s *settings) { s.MaxCountPerCategory = 0 }).Run()
	m.Unlimited = liveHeap() - before
	m.Later = usual()
	return m
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first may leave what was in a sync.Pool
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
