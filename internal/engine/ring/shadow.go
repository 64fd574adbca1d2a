package ring

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Patience is for how many recordings an empty stream keeps some memory. Tables empty and fill.
const Patience = 16

// shadow is the streams as of the newest moment. Each chunk is by itself, so that a table can grow
// without being copied.
type shadow struct {
	tracks [tape.Tracks][]*stream // by slot
	bytes  int64
}

type stream struct {
	start tape.ChunkID
	// chunks are zero past their length. Spare ones have none.
	chunks [][]byte
	// size is its length in the world, as of the recording with the number sized.
	size  int
	sized int64
	// held is the length of the chunks together. In a recording, it covers the old and the new size.
	held int
}

// perStream and perChunk are what they take beside their bytes.
const perStream, perChunk = 72, 32

func (s *shadow) find(place tape.ChunkID) *stream {
	if streams := s.tracks[place.Track()]; int(place.Slot()) < len(streams) {
		return streams[place.Slot()]
	}
	return nil
}

// chunk returns nil for one that is all zero.
func (s *shadow) chunk(place tape.ChunkID) []byte {
	if found := s.find(place); found != nil && int(place-found.start) < len(found.chunks) {
		return found.chunks[place-found.start]
	}
	return nil
}

func (s *shadow) findOrAdd(start tape.ChunkID) *stream {
	found, streams := s.find(start), &s.tracks[start.Track()]
	if found == nil {
		if missing := int(start.Slot()) + 1 - len(*streams); missing > 0 {
			s.bytes -= 8 * int64(cap(*streams))
			*streams = append(*streams, make([]*stream, missing)...)
			s.bytes += 8 * int64(cap(*streams))
		}
		found = &stream{start: start}
		(*streams)[start.Slot()], s.bytes = found, s.bytes+perStream
	}
	return found
}

// roomFor returns the memory for the chunks of a stream of some length.
func roomFor(size int) int64 {
	if size > tape.ChunkBytes {
		return int64((size+tape.ChunkBytes-1)/tape.ChunkBytes) * (tape.ChunkBytes + perChunk)
	}
	if size == 0 {
		return 0
	}
	return max(kernel.GroupBytes, int64(1)<<bits.Len(uint(size-1))) + perChunk
}

func (s *stream) room() int64 {
	if len(s.chunks) == 0 {
		return 0
	}
	return int64(len(s.chunks)) * int64(cap(s.chunks[0])+perChunk)
}

// resize makes a stream hold a Padded length. What is cut off must be zero, and keeps its memory.
func (s *shadow) resize(st *stream, held int) {
	if held == st.held {
		return
	}
	if before := st.room(); before < roomFor(held) {
		each := int(roomFor(min(held, tape.ChunkBytes)) - perChunk)
		if len(st.chunks) == 1 && cap(st.chunks[0]) < each {
			st.chunks[0] = append(make([]byte, 0, each), st.chunks[0]...)
		}
		for len(st.chunks)*tape.ChunkBytes < held {
			st.chunks = append(st.chunks, make([]byte, 0, each))
		}
		s.bytes += st.room() - before
	}
	for i := min(held, st.held) / tape.ChunkBytes; i < len(st.chunks); i++ {
		st.chunks[i] = st.chunks[i][:min(max(held-i*tape.ChunkBytes, 0), tape.ChunkBytes)]
	}
	st.held = held
}

// keep frees all but so many chunks of a stream.
func (s *shadow) keep(st *stream, chunks int) {
	if chunks < len(st.chunks) {
		before := st.room()
		st.chunks = slices.Delete(st.chunks, chunks, len(st.chunks))
		s.bytes, st.held = s.bytes+st.room()-before, min(st.held, chunks*tape.ChunkBytes)
	}
}

// trim ends a recording, after which each stream is zero past its size. A little is kept for growth.
func (s *shadow) trim(st *stream, recording int64) {
	s.resize(st, tape.Padded(st.size))
	needed := (st.size + tape.ChunkBytes - 1) / tape.ChunkBytes
	if s.keep(st, needed+1+needed/32); recording-st.sized > Patience {
		s.keep(st, 0)
		s.tracks[st.start.Track()][st.start.Slot()], s.bytes = nil, s.bytes-perStream
	}
}
