package capture

import (
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// This file works out the size of each stream and of each track at a moment.

// sizeStreams tells the ring the length of every stream of the tables and the resources.
func (c *Capturer) sizeStreams(dst *ring.Capture) {
	c.clearSizes()
	for i := range c.state.Tables {
		t := &c.state.Tables[i]
		c.sizeEntities(dst, i)
		if tape.CountCommon(&t.Mask, &c.layout.Positioned) > 0 {
			dst.SetSize(tape.StartOf(tape.PositionTrack, t.Slot), t.Len*tape.PositionBytes)
		}
		for id := range t.Mask.All() {
			c.sizeColumn(dst, tape.StartOf(tape.ComponentTrack(id), t.Slot), t.Len)
		}
	}
	for id := range c.state.Resources.All() {
		c.sizeColumn(dst, tape.StartOf(tape.ResourceTrack(id), 0), 1)
	}
}

func (c *Capturer) sizeEntities(dst *ring.Capture, table int) {
	t := &c.state.Tables[table]
	start := tape.StartOf(tape.EntityTrack, t.Slot)
	size := t.Len * tape.EntityBytes
	dst.SetSize(start, size)
	if size < pages.MinBytes {
		return
	}
	if entities := c.snapshot.EntityColumn(table); entities != nil {
		c.see(start, bytesOf(kernel.ColumnOf(entities), 0, size), true)
	}
}

// sizeColumn is for a component or a resource.
func (c *Capturer) sizeColumn(dst *ring.Capture, start tape.ChunkID, rows int) {
	size := rows * int(c.layout.plan(start.Track()).Type.StoredSize())
	dst.SetSize(start, size)
	c.trackBytes[start.Track()] += int64(size)
	if size >= pages.MinBytes {
		column, plan := c.column(start)
		c.see(start, bytesOf(column, 0, size), plan.IsPlain())
	}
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
