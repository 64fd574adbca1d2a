package replay

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// After maxPeeks peeks in one moment, it is quicker to rebuild the whole track.
	maxPeeks = 128
	// After maxScans scans in one moment, it is quicker to index all entities.
	maxScans = 8
)

// peeker reads a few entities in one moment after another, without rebuilding their whole columns. It
// caches the chunks that it has rebuilt and the rows where it has found entities, since both are mostly
// still right at the next moment.
type peeker struct {
	// entityMu guards peeks at entities, since the workers of a search ask for those of its matches.
	entityMu     sync.Mutex
	moment       int64
	peeks, scans int // so far in this moment
	chunks       map[chunkRange]*peekedChunks
	lookups      map[ecs.Handle]lookup

	// moves counts the moments that have been peeked at. spent has, for each track, about how many deltas its peeks
	// have applied.
	moves int64
	spent map[tape.Track]int64
}

// chunkRange is the chunks that hold one row. A row may cross a chunk boundary.
type chunkRange struct {
	start  tape.ChunkID
	chunks int
}

// peekedChunks holds the bytes of a chunkRange at one moment.
type peekedChunks struct {
	window [1]tape.Window
	moment int64
}

// lookup is the result of looking for an entity at one moment.
type lookup struct {
	location
	alive  bool
	moment int64
}

// moveTo resets the counts for a new moment, and empties the caches if they have grown too large.
func (p *peeker) moveTo(moment int64) {
	moved := p.moment != moment
	if p.chunks == nil || (moved && len(p.chunks)+len(p.lookups) > maxPeeks) {
		p.chunks = map[chunkRange]*peekedChunks{}
		p.lookups = map[ecs.Handle]lookup{}
	}
	if moved {
		p.moment = moment
		p.peeks = 0
		p.scans = 0
		p.moves++
	}
}

// pay reports whether to bring some chunks up to date, and if so counts the cost. c is nil for chunks that are not cached.
//
// Chunks that were not read at the last moment must catch up on the deltas since. An entity that keeps moving to other
// chunks would pay that each time, which is quadratic. So peeks may cost only as much as keeping the whole track would have.
func (p *peeker) pay(track tape.Track, trackChunks int64, c *peekedChunks) bool {
	deltas := p.moves
	if c != nil {
		deltas = min(deltas, max(c.moment-p.moment, p.moment-c.moment))
	}
	if p.spent[track]+deltas > trackChunks*(p.moves+1) {
		return false
	}
	if p.spent == nil {
		p.spent = map[tape.Track]int64{}
	}
	p.spent[track] += deltas
	return true
}

// peek returns the bytes of one row, or nil if it is better to rebuild the whole track.
func (w *world) peek(track tape.Track, at location, stride uintptr) []byte {
	p := &w.peeker
	table := &w.state.Tables[at.table]
	p.moveTo(w.moment)
	trackChunks := (int64(w.snapshot.Entities)*int64(stride) + tape.ChunkBytes - 1) / tape.ChunkBytes
	if stride > tape.ChunkBytes || trackChunks <= 1 {
		return nil
	}
	offset := int64(at.row) * int64(stride)
	chunk := offset / tape.ChunkBytes
	if chunk >= tape.MaxChunks-1 {
		return nil
	}
	offsetInChunk := int(offset % tape.ChunkBytes)
	key := chunkRange{
		start:  tape.StartOf(track, table.Slot) + tape.ChunkID(chunk),
		chunks: 1 + (offsetInChunk+int(stride)-1)/tape.ChunkBytes,
	}
	c := p.chunks[key]
	if c == nil || c.moment != w.moment {
		p.peeks++
		if p.peeks > maxPeeks || !p.pay(track, trackChunks, c) {
			return nil
		}
		if c == nil {
			size := key.chunks * tape.ChunkBytes
			c = &peekedChunks{moment: tape.NoMoment}
			c.window[0] = tape.Window{Start: key.start, Data: make([]byte, size, size+1)} // see resize for the +1
			p.chunks[key] = c
		}
		from := c.moment
		c.moment = tape.NoMoment // in case Restore fails halfway
		if err := w.player.Tape.Restore(c.window[:], from, w.moment); err != nil {
			w.fail(err)
		}
		c.moment = w.moment
	}
	return c.window[0].Data[offsetInChunk:][:stride]
}

// peekEntity is peek for the entity in a row.
func (w *world) peekEntity(table, row int) (ecs.Handle, bool) {
	w.peeker.entityMu.Lock()
	defer w.peeker.entityMu.Unlock()
	value := w.peek(tape.EntityTrack, location{uint32(table), uint32(row)}, tape.EntityBytes)
	if value == nil {
		return 0, false
	}
	return ecs.Handle(binary.LittleEndian.Uint64(value)), true
}

// scanFor looks for an entity in the row where it was last found, and then in all tables. It gives up,
// and reports false, if it has already scanned all tables maxScans times in this moment.
func (w *world) scanFor(entity ecs.Handle) (lookup, bool) {
	p := &w.peeker
	p.moveTo(w.moment)
	found, known := p.lookups[entity]
	if known && found.moment == w.moment {
		return found, true
	}
	if !found.alive || !w.isAt(entity, found.location) {
		if p.scans == maxScans {
			return found, false
		}
		p.scans++
		found.alive = false
		for table := range w.state.Tables {
			if row := slices.Index(w.entities(table), entity); row >= 0 {
				found.location = location{uint32(table), uint32(row)}
				found.alive = true
				break
			}
		}
	}
	found.moment = w.moment
	p.lookups[entity] = found
	return found, true
}

// isAt reports whether a location exists and holds the entity.
func (w *world) isAt(entity ecs.Handle, at location) bool {
	tables := w.state.Tables
	table, row := int(at.table), int(at.row)
	return table < len(tables) && row < tables[table].Len && w.Entity(table, row) == entity
}
