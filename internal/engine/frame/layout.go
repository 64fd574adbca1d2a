package frame

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/radix"
)

// stretchRows is how many survivors one task lays out.
const stretchRows = 32 << 10

// stretch is some of the survivors, in the order of the frame.
type stretch struct {
	order []uint64
	// start is the offset of its first item, and end follows the last that fits in the frame.
	start, items, end uint64
	overflow          int
}

// layOut gives each survivor its offset, up to the limit on items, and sizes the frame. The
// survivors lie all over the candidates, so this is a cache miss for each, and worth sharing out.
func (t *tuned) layOut() error {
	c := &t.candidates
	t.stretches, t.itemsEach = t.stretches[:0], c.itemsEach()
	for order := range slices.Chunk(c.order, stretchRows) {
		t.stretches = append(t.stretches, stretch{order: order, items: uint64(len(order)) * uint64(t.itemsEach)})
	}
	n := len(t.stretches)
	if t.itemsEach == 0 {
		if err := t.driver.RunJob((*sumJob)(t), n, n); err != nil {
			return err
		}
	}
	for i := 1; i < n; i++ {
		t.stretches[i].start = t.stretches[i-1].start + t.stretches[i-1].items
	}
	if err := t.driver.RunJob((*offsetJob)(t), n, n); err != nil {
		return err
	}

	total := 0
	t.overflow = 0
	for _, s := range t.stretches {
		total, t.overflow = max(total, int(s.end)), t.overflow+s.overflow
	}
	if total > cap(t.frame.Items) {
		t.frame.Items = make([]drawq.Item, min(max(total+total/8, minItems), t.request.MaxItems))
	}
	t.frame.Items = t.frame.Items[:total]
	return nil
}

// sumJob adds up a stretch's items, and leaves each survivor's count above its row, in the order.
type sumJob tuned

func (j *sumJob) Do(_, task int) {
	s, items, sum := &j.stretches[task], j.candidates.items, uint64(0)
	for at, element := range s.order {
		i := radix.Row(element)
		s.order[at], sum = uint64(items[i])<<32|uint64(i), sum+uint64(items[i])
	}
	s.items = sum
}

type offsetJob tuned

func (j *offsetJob) Do(_, task int) {
	s, offsets, each, limit := &j.stretches[task], j.candidates.offsets, uint64(j.itemsEach), uint64(j.request.MaxItems)
	next, end, overflow := s.start, uint64(0), 0
	for _, element := range s.order {
		offset, items := uint32(next), each
		if each == 0 {
			items = element >> 32
		}
		switch next += items; {
		case items == 0:
			offset = nowhere
		case next > limit:
			offset = nowhere
			overflow++
		default:
			end = next
		}
		offsets[radix.Row(element)] = offset
	}
	s.end, s.overflow = end, overflow
}
