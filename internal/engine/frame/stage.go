package frame

import (
	"sync/atomic"

	"github.com/massdebug/massdebug/drawq"
)

// maxStaged is 8 MiB of items. Past that, they would have left the cache by the time of the build.
const maxStaged = 128 << 10

// stage keeps the items that were drawn in order to count them, so that the build can copy them. Under a
// budget the candidates lie far apart, and drawing one again would cost another cache miss for each of
// its components.
type stage struct {
	items []drawq.Item
	count atomic.Int64 // how many items were offered, whether or not they fitted
}

// reset empties the stage, and makes room for the candidates of a frame with the given number of items.
// A frame with far more items overflows the stage instead of allocating.
func (s *stage) reset(items int) {
	s.count.Store(0)
	if wanted := min(max(items+items/2, minItems), maxStaged); wanted > len(s.items) {
		s.items = make([]drawq.Item, min(max(2*items, minItems), maxStaged))
	}
}

// add copies items to the stage and returns their offset, or noOffset if they do not fit.
func (s *stage) add(items []drawq.Item) uint32 {
	end := s.count.Add(int64(len(items)))
	if end > int64(len(s.items)) {
		return noOffset
	}
	start := int(end) - len(items)
	copy(s.items[start:], items)
	return uint32(start)
}

// unstage copies a batch's survivors into the frame.
func (t *tuned) unstage(b *batch) {
	c := &t.candidates
	drawn := 0
	for i := b.first; i < b.end; i++ {
		if c.offsets[i] != noOffset {
			items := t.stage.items[c.staged[i]:][:c.items[i]]
			copy(t.frame.Items[c.offsets[i]:], items)
			drawn++
		}
	}
	b.drawn = drawn
}
