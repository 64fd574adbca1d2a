package capture

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Meter says what each component and resource costs to record. Any goroutine may read it.
type Meter struct {
	types atomic.Pointer[[]meteredType]
	// bytes has the size of each track at the newest moment, with what it leads to.
	bytes [tape.Tracks]atomic.Int64
}

type meteredType struct {
	name  string
	track tape.Track
}

// Costs lists the types that have cost anything, the slowest first. It shares out total, which is the time that the host
// has spent recording, by how long the workers took for each.
func (m *Meter) Costs(r *ring.Ring, total time.Duration) []tape.TypeCost {
	types := m.types.Load()
	if types == nil {
		return nil
	}
	// The heap's own time is left out, and so is shared like the fixed costs.
	measured := r.TimeOf(tape.EntityTrack) + r.TimeOf(tape.PositionTrack) + r.TimeOf(tape.StateTrack)
	var costs []tape.TypeCost
	for _, t := range *types {
		cost := tape.TypeCost{
			Name:     t.name,
			Resource: t.track.IsResource(),
			Bytes:    m.bytes[t.track].Load(),
			Time:     r.TimeOf(t.track),
		}
		if cost.Bytes > 0 || cost.Time > 0 {
			costs = append(costs, cost)
			measured += cost.Time
		}
	}
	for i := range costs {
		share := float64(costs[i].Time) / float64(max(measured, 1))
		costs[i].Time = time.Duration(share * float64(total))
	}
	slices.SortStableFunc(costs, func(a, b tape.TypeCost) int { return cmp.Compare(b.Time, a.Time) })
	return costs
}

func (c *Capturer) clearSizes() {
	for _, t := range c.layout.metered {
		c.trackBytes[t.track] = 0
		for i := range c.workers {
			c.workers[i].reached[t.track] = 0
		}
	}
}

// publishSizes gives the meter the size of each track at a moment that has been kept. It also notes which tracks lead to
// much of the heap, for [Capturer.IsSerial].
func (c *Capturer) publishSizes() {
	for _, t := range c.layout.metered {
		streamBytes := c.trackBytes[t.track]
		var heapBytes int64
		for i := range c.workers {
			heapBytes += c.workers[i].reached[t.track]
		}
		c.leadsToHeap[t.track] = heapBytes > streamBytes/8
		bytes := streamBytes + heapBytes
		if published := &c.Meter.bytes[t.track]; published.Load() != bytes {
			published.Store(bytes)
		}
	}
}
