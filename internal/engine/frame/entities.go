package frame

// This file paints one entity at a time, running all of its layers before the next entity's.

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// entities is up to paintRows rows of a pen's table. uids holds the keys of their UIDs, and ties holds
// their entity indices in its low 32 bits.
type entities struct {
	rows       []uint32
	uids, ties []uint64
}

// paint appends the items of one row of the bound table to the pen's buffer. If a layer panics, it
// appends nothing, and leaves the panic's value in p.panicValue.
func (p *Pen) paint(row int, uid uint64, entity uint32) faultCount {
	var counts [1]uint32
	var faults [1]faultCount
	e := entities{rows: []uint32{uint32(row)}, uids: []uint64{uid}, ties: []uint64{uint64(entity)}}
	p.paintEach(e, 0, counts[:], faults[:])
	return faults[0]
}

// paintAll appends the items of several rows. It fills in each row's number of items and its faults,
// and reports whether any row has a fault.
func (p *Pen) paintAll(e entities, counts []uint32, faults []faultCount) (faulty bool) {
	counts = counts[:len(e.rows)]
	faults = faults[:len(e.rows)]
	clear(faults)
	if p.onlyMarker {
		if painted := p.paintMarkers(e); painted {
			for i := range counts {
				counts[i] = 1
			}
			return false
		}
	}
	dropped := p.out.Dropped()
	for next := 0; next < len(e.rows); {
		next = p.paintEach(e, next, counts, faults)
		faulty = faulty || faults[next-1] != 0
	}
	return faulty || p.out.Dropped() != dropped
}

// paintEach paints the entities from index i on, and stops after the first that panics. It returns the
// index at which to continue.
func (p *Pen) paintEach(e entities, i int, counts []uint32, faults []faultCount) (next int) {
	out := p.out
	firstItem := 0 // of the current entity
	defer func() {
		if next != 0 { // a normal return never gives 0
			return
		}
		p.panicValue = recover()
		out.Truncate(firstItem)
		counts[i] = 0
		faults[i] = panicked
		next = i + 1
	}()
	packed := p.positions.Packed
	pooled := p.pooledAmong(e.rows)
	dimPooled := p.request.Pooled == DimPooled
	layers := p.layers
	p.anchor = 0
	for ; i < len(e.rows); i++ {
		row := int(e.rows[i])
		dropped := out.Dropped()
		firstItem = len(out.Items())
		if packed.Present() {
			p.position = *kernel.At[drawq.Vec3](packed, row)
		} else if located := p.moveTo(row); !located {
			counts[i] = 0
			continue
		}
		// The deferred function keeps i in memory, so use it before storing anything. After a store,
		// the compiler would reload i and check it again.
		uid := p.snapshot.UIDOfKey(e.uids[i])
		p.pooled = pooled>>i&1 != 0
		p.uid = uid
		p.row = row
		out.Begin(p.uid, uint16(p.group), uint32(e.ties[i]))
		for k := range layers {
			layers[k].draw(p, &layers[k].needs, row)
		}
		if p.pooled && dimPooled {
			dim(out.Items()[firstItem:])
		}
		count := uint32(len(out.Items()) - firstItem)
		fault := faultCount(out.Dropped() - dropped)
		counts[i], faults[i] = count, fault
	}
	return i
}

// pooledAmong returns a mask in which bit i is set if rows[i] fails its category's activity test. It
// takes at most 64 rows, in ascending order.
func (p *Pen) pooledAmong(rows []uint32) (pooled uint64) {
	c := p.active
	if c == nil {
		return 0
	}
	if c.Number == nil || c.Name != nil || !c.Number.Direct() || !p.activity.Present() {
		for i, row := range rows {
			pooled |= kernel.OneIf(p.isPooled(int(row))) << i
		}
		return pooled
	}
	size := c.Number.Format.Size
	if consecutive := len(rows) == 64 && rows[63]-rows[0] == 63; consecutive {
		var passed kernel.Bits
		p.kernels.Match(kernel.From(p.activity, int(rows[0])), c.Number.Offset(), size, 64, c.Range, &passed)
		if c.Negate {
			return passed[0]
		}
		return ^passed[0]
	}
	values := kernel.Field(p.activity, c.Number.Offset())
	test := c.Range
	for i, row := range rows {
		passes := test.Passes(kernel.Load(values, int(row), size), size)
		pooled |= kernel.OneIf(passes == c.Negate) << (i & 63)
	}
	return pooled
}

// moveTo sets the pen's position and anchor from a row, and reports whether the row has a position.
func (p *Pen) moveTo(row int) (located bool) {
	p.position, p.anchor, located = p.positions.Locate(row)
	if located && !p.position.Finite() {
		// The user's position function may have panicked. Repeat the panic here, so that it is counted
		// like a panic in a layer.
		p.positions.RepeatPanic(row)
	}
	return located
}

func dim(items []drawq.Item) {
	for i := range items {
		items[i].Color = drawq.DarkGrey
	}
}
