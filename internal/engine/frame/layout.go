package frame

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/radix"
)

// survivorsPerPart is how many survivors one task lays out.
const survivorsPerPart = 32 << 10

// layoutPart is a range of the survivors, in the order of the frame.
type layoutPart struct {
	order    []uint64
	start    uint64 // the offset of the part's first item
	items    uint64 // how many items the part has, whether or not they fit in the frame
	end      uint64 // the offset after the last item that fits, or 0 if none does
	overflow int    // how many survivors do not fit
}

// layOut gives each survivor its offset, up to the limit on items, and sizes the frame.
func (t *tuned) layOut() error {
	t.itemsEach = t.candidates.itemsEach()
	t.unsorted = false
	t.overflow = 0
	if t.budget > 0 {
		return t.layOutInOrder()
	}
	// If all candidates draw equally many items, the rank of a UID among the others tells where its items go.
	c := &t.candidates
	count := c.count.Load()
	total := count * int64(t.itemsEach)
	if total > 0 && total <= int64(t.request.MaxItems) {
		var err error
		t.unsorted, err = t.ranker.Rank(t.driver.Pool, c.uids[:count], c.offsets, t.itemsEach)
		if t.unsorted || err != nil {
			t.sizeFrame(int(total))
			return err
		}
	}
	if err := t.cull(); err != nil {
		return err
	}
	return t.layOutInOrder()
}

// layOutInOrder is layOut for the survivors in candidates.order. They are scattered among the candidates, so each costs
// a cache miss, and the work is worth doing in parallel.
func (t *tuned) layOutInOrder() error {
	c := &t.candidates
	t.layoutParts = t.layoutParts[:0]
	for order := range slices.Chunk(c.order, survivorsPerPart) {
		items := uint64(len(order)) * uint64(t.itemsEach)
		t.layoutParts = append(t.layoutParts, layoutPart{order: order, items: items})
	}
	n := len(t.layoutParts)
	if t.itemsEach == 0 {
		if err := t.driver.RunJob((*sumJob)(t), n, n); err != nil {
			return err
		}
	}
	for i := 1; i < n; i++ {
		previous := &t.layoutParts[i-1]
		t.layoutParts[i].start = previous.start + previous.items
	}
	if err := t.driver.RunJob((*offsetJob)(t), n, n); err != nil {
		return err
	}

	total := 0
	for _, part := range t.layoutParts {
		total = max(total, int(part.end))
		t.overflow += part.overflow
	}
	t.sizeFrame(total)
	return nil
}

func (t *tuned) sizeFrame(total int) {
	if total > cap(t.frame.Items) {
		t.frame.Items = make([]drawq.Item, min(max(total+total/8, minItems), t.request.MaxItems))
	}
	t.frame.Items = t.frame.Items[:total]
}

// sumJob adds up the items of each part. It also stores each survivor's item count in the upper half of
// its element of the order, for offsetJob.
type sumJob tuned

func (j *sumJob) Do(_, task int) {
	part := &j.layoutParts[task]
	items := j.candidates.items
	sum := uint64(0)
	for at, element := range part.order {
		i := radix.Row(element)
		count := uint64(items[i])
		part.order[at] = count<<32 | uint64(i)
		sum += count
	}
	part.items = sum
}

// offsetJob sets the offsets of each part's survivors.
type offsetJob tuned

func (j *offsetJob) Do(_, task int) {
	part := &j.layoutParts[task]
	offsets := j.candidates.offsets
	each := uint64(j.itemsEach)
	limit := uint64(j.request.MaxItems)
	next := part.start
	end := uint64(0)
	overflow := 0
	for _, element := range part.order {
		offset := uint32(next)
		items := each
		if each == 0 {
			items = element >> 32
		}
		next += items
		switch {
		case items == 0:
			offset = noOffset
		case next > limit:
			offset = noOffset
			overflow++
		default:
			end = next
		}
		offsets[radix.Row(element)] = offset
	}
	part.end = end
	part.overflow = overflow
}
