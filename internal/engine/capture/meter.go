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
