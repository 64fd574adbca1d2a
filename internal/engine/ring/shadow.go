package ring

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Patience is the number of captures for which an empty stream keeps some memory, since a table that
// has emptied often fills again.
const Patience = 16

// shadow holds every stream as of the newest moment. Each chunk is a separate allocation, so that a
// table can grow without being copied.
type shadow struct {
	tracks [tape.Tracks][]*stream // indexed by track, and then by slot
	bytes  int64
}

type stream struct {
	start tape.ChunkID
	// Each chunk is zero from its length up to its capacity. A spare chunk has length 0.
	chunks [][]byte
	// size is the stream's length in the world, and sizedIn is the number of the capture that last set it.
	size    int
	sizedIn int64
	// recorded is its length at the newest moment.
	recorded int
	// held is the total length of the chunks. During a capture, it covers both the old and the new size.
	held int
}

// The memory that a stream and a chunk take in addition to their data.
const (
	streamOverhead = 80
	chunkOverhead  = 32
)

// find returns the stream that a chunk belongs to, or nil.
func (s *shadow) find(id tape.ChunkID) *stream {
	if streams := s.tracks[id.Track()]; int(id.Slot()) < len(streams) {
		return streams[id.Slot()]
	}
	return nil
}

// chunk returns the bytes of a chunk. It returns nil for a chunk that is not stored, and so is all zero.
func (s *shadow) chunk(id tape.ChunkID) []byte {
	if found := s.find(id); found != nil && int(id-found.start) < len(found.chunks) {
		return found.chunks[id-found.start]
	}
	return nil
}

func (s *shadow) findOrAdd(start tape.ChunkID) *stream {
	if found := s.find(start); found != nil {
		return found
	}
	streams := &s.tracks[start.Track()]
	if missing := int(start.Slot()) + 1 - len(*streams); missing > 0 {
		s.bytes -= 8 * int64(cap(*streams))
		*streams = append(*streams, make([]*stream, missing)...)
		s.bytes += 8 * int64(cap(*streams))
	}
	added := &stream{start: start}
	(*streams)[start.Slot()] = added
	s.bytes += streamOverhead
	return added
}

// roomFor returns the memory that the chunks need for a stream of the given length. A stream that fits
// in one chunk is rounded up to a power of two, and a longer stream to whole chunks.
func roomFor(size int) int64 {
	if size == 0 {
		return 0
	}
	if size > tape.ChunkBytes {
		chunks := (size + tape.ChunkBytes - 1) / tape.ChunkBytes
		return int64(chunks) * (tape.ChunkBytes + chunkOverhead)
	}
	powerOfTwo := int64(1) << bits.Len(uint(size-1))
	return max(kernel.GroupBytes, powerOfTwo) + chunkOverhead
}

// room returns the memory that the stream's chunks take now.
func (s *stream) room() int64 {
	if len(s.chunks) == 0 {
		return 0
	}
	return int64(len(s.chunks)) * int64(cap(s.chunks[0])+chunkOverhead)
}

// resize sets the total length of a stream's chunks, which must be Padded. When the stream shrinks, the
// bytes that it loses must be zero, and their memory is kept.
func (s *shadow) resize(st *stream, held int) {
	if held == st.held {
		return
	}
	if before := st.room(); before < roomFor(held) {
		chunkCap := int(roomFor(min(held, tape.ChunkBytes)) - chunkOverhead)
		if len(st.chunks) == 1 && cap(st.chunks[0]) < chunkCap {
			st.chunks[0] = append(make([]byte, 0, chunkCap), st.chunks[0]...)
		}
		for len(st.chunks)*tape.ChunkBytes < held {
			st.chunks = append(st.chunks, make([]byte, 0, chunkCap))
		}
		s.bytes += st.room() - before
	}
	for i := min(held, st.held) / tape.ChunkBytes; i < len(st.chunks); i++ {
		remaining := max(held-i*tape.ChunkBytes, 0)
		st.chunks[i] = st.chunks[i][:min(remaining, tape.ChunkBytes)]
	}
	st.held = held
}

// keep frees all of a stream's chunks except the first n.
func (s *shadow) keep(st *stream, n int) {
	if n >= len(st.chunks) {
		return
	}
	before := st.room()
	st.chunks = slices.Delete(st.chunks, n, len(st.chunks))
	st.held = min(st.held, n*tape.ChunkBytes)
	s.bytes += st.room() - before
}

// trim shrinks a stream to its new size at the end of a capture, when it is zero past that size. A few
// spare chunks are kept for growth. A stream that has been empty for too long is removed.
func (s *shadow) trim(st *stream, capture int64) {
	st.recorded = st.size
	s.resize(st, tape.Padded(st.size))
	needed := (st.size + tape.ChunkBytes - 1) / tape.ChunkBytes
	spare := 1 + needed/32
	s.keep(st, needed+spare)
	if capture-st.sizedIn > Patience {
		s.keep(st, 0)
		s.tracks[st.start.Track()][st.start.Slot()] = nil
		s.bytes -= streamOverhead
	}
}
