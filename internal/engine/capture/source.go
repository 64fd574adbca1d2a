package capture

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// worker has room for a chunk of what is not in any column.
type worker struct {
	entities [tape.ChunkBytes / tape.EntityBytes]ecs.Handle
	// A chunk may cut the first and the last.
	positions [tape.ChunkBytes/tape.PositionBytes + 2]drawq.Vec3
}

// workerBytes includes a worker of the flattener.
const workerBytes = 3 * tape.ChunkBytes

// Read implements [ring.Source].
func (c *Capturer) Read(worker int, place tape.ChunkID, scratch []byte) []byte {
	offset, size := place.Offset(), len(scratch)
	switch place.Track() {
	case tape.HeapTrack:
		return c.heap[offset:][:size]
	case tape.StateTrack:
		return c.encoded[offset:][:size]
	case tape.EntityTrack:
		entities := c.workers[worker].entities[:size/tape.EntityBytes]
		c.snapshot.Storage.Entities(c.slots.table(place.Slot()), offset/tape.EntityBytes, entities)
		return bytesOf(kernel.ColumnOf(entities), 0, size)
	case tape.PositionTrack:
		first, end := offset/tape.PositionBytes, (offset+size+tape.PositionBytes-1)/tape.PositionBytes
		points := c.workers[worker].positions[:end-first]
		c.computePositions(c.slots.table(place.Slot()), first, points)
		return bytesOf(kernel.ColumnOf(points), offset%tape.PositionBytes, size)
	}
	column, plan := c.column(place)
	live := bytesOf(column, offset, size)
	if plan.IsPlain() {
		return live
	}
	copy(scratch, live)
	c.flattener.Worker(worker).Fix(scratch, offset, column, plan)
	return scratch
}

// computePositions calls the first position function that suits a table, even if the table uses a
// field: a replay may have other guesses, or another origin.
func (c *Capturer) computePositions(table, first int, points []drawq.Vec3) {
	for p := range c.snapshot.Position.All() {
		if column := c.snapshot.Column(table, p.Component); p.Computed && column.Present() {
			for i := range points {
				points[i], _ = p.Absolute(column, first+i)
			}
			return
		}
	}
}

// Changed implements [ring.Source].
func (c *Capturer) Changed(worker int, place tape.ChunkID, data []byte) {
	if track := place.Track(); (track.IsComponent() || track.IsResource()) && c.layout.plan(track).HasWideEnums() {
		column, plan := c.column(place)
		c.flattener.Worker(worker).NameEnums(data, place.Offset(), column, plan)
	}
}

func (c *Capturer) column(place tape.ChunkID) (ecs.Column, *flatten.Plan) {
	s, track := c.snapshot, place.Track()
	if track.IsResource() {
		return s.Resource(s.Resources[track.ID()]), c.layout.plan(track)
	}
	return s.Column(c.slots.table(place.Slot()), s.Components[track.ID()]), c.layout.plan(track)
}

func bytesOf(column ecs.Column, offset, size int) []byte {
	return kernel.Bytes(kernel.Field(column, uintptr(offset)), 0, uintptr(size))
}
