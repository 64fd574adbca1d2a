package replay

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Past so many in one moment, it is quicker to rebuild the whole track, or to list all entities.
const maxPeeks, maxScans = 128, 8

// peeker reads a few entities of one moment after another, without their columns. What it has
// rebuilt, and where it has found them, are mostly right for the next moment too.
type peeker struct {
	moment       int64
	peeks, scans int // in that
	chunks       map[chunkRange]*peeked
	found        map[ecs.Handle]found
}

type chunkRange struct {
	start  tape.ChunkID
	chunks int
}

type peeked struct {
	window [1]tape.Window
	moment int64
}

type found struct {
	location
	alive  bool
	moment int64
}

func (p *peeker) moveTo(moment int64) {
	if p.chunks == nil || p.moment != moment && len(p.chunks)+len(p.found) > maxPeeks {
		p.chunks, p.found = map[chunkRange]*peeked{}, map[ecs.Handle]found{}
	}
	if p.moment != moment {
		p.moment, p.peeks, p.scans = moment, 0, 0
	}
}

// peek returns the bytes of one row, or nil if the track is better rebuilt.
func (w *world) peek(track tape.Track, at location, stride uintptr) []byte {
	p, table := &w.peeker, &w.state.Tables[at.table]
	if p.moveTo(w.moment); stride == 0 || stride > tape.ChunkBytes || int64(w.snapshot.Entities)*int64(stride) <= tape.ChunkBytes {
		return nil
	}
	offset := int64(at.row) * int64(stride)
	if offset/tape.ChunkBytes >= tape.MaxChunks-1 {
		return nil
	}
	within := int(offset % tape.ChunkBytes)
	key := chunkRange{tape.StartOf(track, table.Slot) + tape.ChunkID(offset/tape.ChunkBytes), 1 + (within+int(stride)-1)/tape.ChunkBytes}
	c := p.chunks[key]
	if c == nil || c.moment != w.moment {
		if p.peeks++; p.peeks > maxPeeks {
			return nil
		}
		if c == nil {
			size := key.chunks * tape.ChunkBytes
			c = &peeked{[1]tape.Window{{Start: key.start, Data: make([]byte, size, size+1)}}, tape.NoMoment}
			p.chunks[key] = c
		}
		from := c.moment
		c.moment = tape.NoMoment
		if err := w.player.Tape.Restore(c.window[:], from, w.moment); err != nil {
			w.fail(err)
		}
		c.moment = w.moment
	}
	return c.window[0].Data[within:][:stride]
}

// scanFor looks for an entity where it last was, and then everywhere. It fails if it has done that
// too often.
func (w *world) scanFor(entity ecs.Handle) (_ found, ok bool) {
	p, tables := &w.peeker, w.state.Tables
	p.moveTo(w.moment)
	f, known := p.found[entity]
	switch {
	case known && f.moment == w.moment:
		return f, true
	case f.alive && int(f.table) < len(tables) && int(f.row) < tables[f.table].Len && w.Entity(int(f.table), int(f.row)) == entity:
	case p.scans == maxScans:
		return f, false
	default:
		p.scans, f.alive = p.scans+1, false
		for table := 0; table < len(tables) && !f.alive; table++ {
			if row := slices.Index(w.entities(table), entity); row >= 0 {
				f.location, f.alive = location{uint32(table), uint32(row)}, true
			}
		}
	}
	f.moment = w.moment
	p.found[entity] = f
	return f, true
}
