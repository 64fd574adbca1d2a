package capture

import (
	"bytes"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// worker has a buffer of one chunk for each kind of stream that the ECS has no column for.
type worker struct {
	entities [tape.ChunkBytes / tape.EntityBytes]ecs.Handle
	// positions has two extra elements, since a chunk may start and end in the middle of a position.
	positions [tape.ChunkBytes/tape.PositionBytes + 2]drawq.Vec3
	changed   []tape.Span
	// reached has the size of what each track leads to, at this moment.
	reached [tape.Tracks]int64
}

// workerBytes is the memory that is counted for each worker, including its [flatten.Worker].
const workerBytes = 3*tape.ChunkBytes + 8*tape.Tracks

// Read implements [ring.Source].
func (c *Capturer) Read(worker int, id tape.ChunkID, scratch, recorded []byte) []byte {
	offset := id.Offset()
	size := len(scratch)
	switch id.Track() {
	case tape.HeapTrack:
		return c.heap[offset:][:size]
	case tape.StateTrack:
		return c.encodedState[offset:][:size]
	case tape.EntityTrack:
		if b := c.blocks.find(id); b != nil {
			return b.data[offset:][:size]
		}
		entities := c.workers[worker].entities[:size/tape.EntityBytes]
		c.snapshot.Storage.Entities(c.slots.table(id.Slot()), offset/tape.EntityBytes, entities)
		return bytesOf(kernel.ColumnOf(entities), 0, size)
	case tape.PositionTrack:
		firstRow := offset / tape.PositionBytes
		endRow := (offset + size + tape.PositionBytes - 1) / tape.PositionBytes
		points := c.workers[worker].positions[:endRow-firstRow]
		c.computePositions(c.slots.table(id.Slot()), firstRow, points)
		return bytesOf(kernel.ColumnOf(points), offset%tape.PositionBytes, size)
	}
	column, plan := c.column(id)
	flattener := c.flattener.Worker(worker)
	if c.layout.defined {
		flattener.NameLastEnums(offset+size, column, plan)
	} else { // the types may be new, although the bytes are not
		flattener.NameEnums(offset, offset+size, column, plan)
	}
	if plan.IsPlain() {
		return bytesOf(column, offset, size)
	}
	reached := &c.workers[worker].reached[id.Track()]
	b := c.blocks.find(id)
	if b == nil {
		*reached += flattener.Flatten(scratch, offset, column, plan, nil)
		return scratch
	}
	chunk := &b.flattened[offset/tape.ChunkBytes]
	isUnchanged := false
	if chunk.isUnwritten {
		var targetBytes int64
		targetBytes, isUnchanged = flattener.Revisit(recorded, offset, column, &chunk.references)
		*reached += targetBytes
	}
	if isUnchanged && !chunk.isAudited {
		return nil
	}
	*reached += flattener.Flatten(scratch, offset, column, plan, &chunk.references)
	chunk.failedAudit = isUnchanged && !bytes.Equal(scratch, recorded)
	return scratch
}

// computePositions fills points from the first position function whose component the table has. It does
// so even if the table now takes its position from a field, since a replay may use other guesses. The
// points are absolute, since a replay may also use another origin.
func (c *Capturer) computePositions(table, firstRow int, points []drawq.Vec3) {
	for p := range c.snapshot.Position.All() {
		if column := c.snapshot.Column(table, p.Component); p.Computed && column.Present() {
			for i := range points {
				points[i], _ = p.Absolute(column, firstRow+i)
			}
			return
		}
	}
}

// Changed implements [ring.Source]. It notes that the world has changed, and records the names of any new
// enum values in the chunk.
func (c *Capturer) Changed(worker int, id tape.ChunkID, size int, patch []byte) {
	track := id.Track()
	isScheduler := track.IsResource() && c.layout.plan(track).Type.Ignored
	if !isScheduler && !c.changed.Load() {
		c.changed.Store(true)
	}
	if !track.IsComponent() && !track.IsResource() {
		return
	}
	if !c.layout.plan(track).HasEnums() {
		return
	}
	column, plan := c.column(id)
	w := &c.workers[worker]
	end := id.Offset() + size
	w.changed = append(w.changed[:0], tape.Span{Start: id.Offset(), End: end})
	isSparse := patch != nil && len(patch) < size/16
	if isSparse {
		w.changed = tape.AppendSpans(w.changed[:0], id, patch)
	}
	for _, span := range w.changed {
		if span.Start < end {
			c.flattener.Worker(worker).NameEnums(span.Start, min(span.End, end), column, plan)
		}
	}
}

// IsSerial implements [ring.Source]. Only one worker at a time can copy to the heap.
func (c *Capturer) IsSerial(track tape.Track) bool { return c.leadsToHeap[track] }

// column returns the live column or resource that a chunk belongs to, and the plan for flattening it.
func (c *Capturer) column(id tape.ChunkID) (ecs.Column, *flatten.Plan) {
	s := c.snapshot
	track := id.Track()
	if track.IsResource() {
		return s.Resource(s.Resources[track.ID()]), c.layout.plan(track)
	}
	table := c.slots.table(id.Slot())
	return s.Column(table, s.Components[track.ID()]), c.layout.plan(track)
}

// bytesOf returns size bytes of a column's memory, from a byte offset on, without copying them.
func bytesOf(column ecs.Column, offset, size int) []byte {
	return kernel.Bytes(kernel.Field(column, uintptr(offset)), 0, uintptr(size))
}
