package past

import (
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// ticksUpTo returns the last moments of up to count ticks, the oldest first. The newest is the moment last, and each
// of the others is the one that prev looks back at from the next.
func (r *Recording) ticksUpTo(last int64, count int) []int64 {
	t := r.Timeline()
	ticks := t.tickCount()
	moments := []int64{last}
	for seq := last; len(moments) < count; {
		i := sort.Search(ticks, func(i int) bool { return t.tick(i).last >= seq })
		if i == ticks || seq < t.oldest {
			break
		}
		seq = t.moment(t.placeOf(i), seq).Previous
		if seq == tape.NoMoment {
			break
		}
		moments = append(moments, seq)
	}
	slices.Reverse(moments)
	return moments
}
