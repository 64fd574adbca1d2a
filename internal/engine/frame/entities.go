package frame

// This file has a pen paint the entities of its table, a layer after the other for each.

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// entities is up to paintRows rows of a pen's table, with the keys of their UIDs and their ties.
type entities struct {
	rows       []uint32
	uids, ties []uint64
}

// paint appends the items of one row of the bound table to the pen's buffer. After a panic there
// are none, and p.panic holds its value.
func (p *Pen) paint(row int, uid uint64, entity uint32) faults {
	var count [1]uint32
	var fault [1]faults
	p.paintEach(entities{[]uint32{uint32(row)}, []uint64{uid}, []uint64{uint64(entity)}}, 0, count[:], fault[:])
	return fault[0]
}

// paintAll appends the items of several rows. It fills in each one's number of items and its faults,
// and reports whether any has a fault.
func (p *Pen) paintAll(e entities, counts []uint32, fault []faults) (faulty bool) {
	counts, fault = counts[:len(e.rows)], fault[:len(e.rows)]
	clear(fault)
	if p.inBlocks && p.paintBlock(e) {
		for i := range counts {
			counts[i] = uint32(len(p.layers))
		}
		return false
	}
	dropped := p.out.Dropped()
	for next := 0; next < len(e.rows); {
		next = p.paintEach(e, next, counts, fault)
		faulty = faulty || fault[next-1] != 0
	}
	return faulty || p.out.Dropped() != dropped
}

// paintEach paints from one entity on, up to the first that panics, and returns the next.
func (p *Pen) paintEach(e entities, i int, counts []uint32, fault []faults) (next int) {
	out, first := p.out, 0
	defer func() {
		if next == 0 { // which no return gives
			p.panic = recover()
			out.Truncate(first)
			counts[i], fault[i], next = 0, panicked, i+1
		}
	}()
	packed, pooled, dims := p.positions.Packed, p.pooledAmong(e.rows), p.request.Pooled == DimPooled
	layers := p.layers
	for p.anchor = 0; i < len(e.rows); i++ {
		row, dropped := int(e.rows[i]), out.Dropped()
		if first = len(out.Items()); packed.Present() {
			p.position = *kernel.At[drawq.Vec3](packed, row)
		} else if !p.moveTo(row) {
			counts[i] = 0
			continue
		}
		p.row, p.uid, p.pooled = row, p.snapshot.UIDOfKey(e.uids[i]), pooled>>i&1 != 0
		out.Begin(p.uid, uint16(p.group), uint32(e.ties[i]))
		for k := range layers {
			layers[k].draw(p, &layers[k].needs, row)
		}
		if p.pooled && dims {
			dim(out.Items()[first:])
		}
		counts[i], fault[i] = uint32(len(out.Items())-first), faults(out.Dropped()-dropped)
	}
	return i
}

// pooledAmong returns a bit for each of up to 64 rows that fails its category's activity test.
func (p *Pen) pooledAmong(rows []uint32) (pooled uint64) {
	switch c := p.active; {
	case c == nil:
	case c.Number != nil && c.Number.Direct() && p.activity.Present():
		values, size, test := kernel.Field(p.activity, c.Number.Offset()), c.Number.Format.Size, c.Range
		for i, row := range rows {
			pooled |= kernel.OneIf(test.Passes(kernel.Load(values, int(row), size), size) == c.Negate) << (i & 63)
		}
	default:
		for i, row := range rows {
			pooled |= kernel.OneIf(p.isPooled(int(row))) << i
		}
	}
	return pooled
}

// moveTo finds a row's position, if it has one.
func (p *Pen) moveTo(row int) (located bool) {
	if p.position, p.anchor, located = p.positions.Locate(row); located && !p.position.Finite() {
		p.positions.RepeatPanic(row) // so that a panic in a position function counts as one in a layer does
	}
	return located
}

func dim(items []drawq.Item) {
	for i := range items {
		items[i].Color = drawq.DarkGrey
	}
}
