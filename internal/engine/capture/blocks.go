package capture

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// This file says which chunks need not be read, because their memory has not been written.

// block is the memory of a stream that is large enough to track.
type block struct {
	start tape.ChunkID
	// data is valid only during a capture. address is where it was when it was last seen.
	data    []byte
	address uintptr
	// inPlace is how much of the stream has been at that address ever since the newest moment.
	inPlace int
	// flattened has an entry for each chunk, unless the stream is plain.
	flattened []flattenedChunk
	// seen means that the capture in progress has the stream.
	seen bool
}

type flattenedChunk struct {
	references flatten.References
	// isUnwritten means that the chunk's own bytes have not changed, so it is enough to revisit its references.
	isUnwritten bool
	// isAudited means that it is flattened even so, and failedAudit that it had changed.
	isAudited, failedAudit bool
}

// blocks holds the blocks of a world.
type blocks struct {
	byStart map[tape.ChunkID]*block
	all     []*block
	latest  *block
}

// see notes where a stream's memory is at this moment.
func (c *Capturer) see(start tape.ChunkID, data []byte, isPlain bool) {
	b := c.blocks.byStart[start]
	if b == nil {
		b = &block{start: start}
		c.blocks.byStart[start] = b
		c.blocks.all = append(c.blocks.all, b)
	}
	address := uintptr(kernel.ColumnOf(data).Base)
	if address != b.address || !c.layout.defined {
		b.inPlace = 0
	}
	b.data = data
	b.address = address
	b.inPlace = min(b.inPlace, len(b.data))
	b.seen = true
	for !isPlain && len(b.flattened)*tape.ChunkBytes < len(b.data) {
		b.flattened = append(b.flattened, flattenedChunk{})
	}
	for i := range b.flattened {
		b.flattened[i].isUnwritten = false
		b.flattened[i].failedAudit = false
	}
	c.Tracker.Watch(data)
}

// find returns the block that has a chunk, or nil.
func (s *blocks) find(id tape.ChunkID) *block {
	if len(s.all) == 0 {
		return nil
	}
	if b := s.byStart[tape.StartOf(id.Track(), id.Slot())]; b != nil && b.seen {
		return b
	}
	return nil
}

// endCapture drops all pointers into the world, and the blocks that it no longer has.
func (s *blocks) endCapture(isKept bool) {
	s.latest = nil
	s.all = slices.DeleteFunc(s.all, func(b *block) bool {
		if !b.seen {
			delete(s.byStart, b.start)
		}
		return !b.seen
	})
	for _, b := range s.all {
		b.seen = false
		if isKept {
			b.inPlace = len(b.data)
		} else if len(b.data) > b.inPlace {
			// The last chunk's references may now include those of rows that the newest moment lacks.
			b.inPlace -= b.inPlace % tape.ChunkBytes
		}
		b.data = nil
	}
}

func (s *blocks) bytes() int64 {
	const (
		perBlock      = 160
		perReferences = 280
	)
	bytes := perBlock * len(s.all)
	for _, b := range s.all {
		bytes += perReferences * cap(b.flattened)
	}
	return int64(bytes)
}

// Stale implements [ring.Source].
func (c *Capturer) Stale(id tape.ChunkID, recorded []byte) pages.Parts {
	offset := id.Offset()
	switch {
	case id.Track() == tape.HeapTrack:
		return c.flattener.Changed(offset)
	case offset == 0 && len(recorded) < pages.MinBytes:
		return pages.AllParts
	case offset == 0 || c.blocks.latest == nil || c.blocks.latest.start != tape.StartOf(id.Track(), id.Slot()):
		c.blocks.latest = c.blocks.find(id)
	}
	b := c.blocks.latest
	if b == nil || offset+len(recorded) > b.inPlace {
		return pages.AllParts
	}
	live := b.data[offset:][:len(recorded)]
	if id.Track() == tape.EntityTrack || c.layout.plan(id.Track()).IsPlain() {
		return c.Tracker.Written(live, recorded)
	}
	chunk := &b.flattened[offset/tape.ChunkBytes]
	if chunk.references.AreFew() {
		chunk.isUnwritten, chunk.isAudited = c.Tracker.IsClean(live)
	}
	return pages.AllParts // what it leads to may have changed
}

// reportAudits tells the tracker of the flattened chunks that it called clean, and that had changed.
func (c *Capturer) reportAudits() {
	for _, b := range c.blocks.all {
		for i := range b.flattened {
			if b.seen && b.flattened[i].failedAudit {
				rest := b.data[i*tape.ChunkBytes:]
				c.Tracker.FoundChanged(rest[:min(len(rest), tape.ChunkBytes)])
			}
		}
	}
}
