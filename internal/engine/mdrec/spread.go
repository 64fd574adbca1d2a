package mdrec

// A large world's key takes as long to write as many deltas, and a host that waits for its file would stall at each
// one. So a key may be spread over several moments. Each is followed by the key's patches for one range of chunks, as those
// chunks are at that moment:
//
//	moment    7        8        9        10
//	chunks    0..40    41..90            91..end      and then a definition that lists the three parts
//
// To restore a chunk, a reader starts from the nearest part or whole key that covers it.

import (
	"sort"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// A world of up to maxWholeKeyBytes gets whole keys, and a part covers at least that much.
	maxWholeKeyBytes = 1 << 20
	// A spread key is complete once the deltas since its start take spreadOver times as many bytes as the last key.
	spreadOver = keySpacing / 2
)

// keyPart is the number of a moment, the first chunk that its part covers, and the offset of the part's record. The
// part ends where the next starts.
type keyPart [3]uint64

func (p keyPart) moment() int64       { return int64(p[0]) }
func (p keyPart) start() tape.ChunkID { return tape.ChunkID(p[1]) }
func (p keyPart) offset() int64       { return int64(p[2]) }

// spreadKey has the parts of one key, in the order of their moments and of their chunks.
type spreadKey []keyPart

// spreadProgress is a spread key that is being written.
type spreadProgress struct {
	active bool
	parts  spreadKey
	next   tape.ChunkID
	// worldBytes is what the parts so far cover, and fileBytes is what they take in the file.
	worldBytes, fileBytes int64
}

// maySpread reports whether the next key should be spread. Each spread key uses one of the file's JSON objects.
func (w *Writer) maySpread() bool {
	return w.SpreadsKeys && w.keyWorldBytes > maxWholeKeyBytes && w.objects < maxObjects/2
}

// writeKeyPart follows the moment that has just been written with as much of the spread key as the deltas so far have paid for.
func (w *Writer) writeKeyPart(source tape.Tape, number int64) {
	s := &w.spread
	paidShare := float64(w.bytesSinceKey) / float64(spreadOver*w.keyBytes)
	due := int64(min(paidShare, 1<<10)*float64(w.keyWorldBytes)) - s.worldBytes
	if due < maxWholeKeyBytes && paidShare < 1 {
		return
	}
	start := w.offset
	w.startBlocks(partBlockRecord)
	covered, next := w.writeKey(source, number, s.next, max(due, maxWholeKeyBytes))
	w.endBlock()
	offset := w.writeRecord(partRecord, w.blocks)
	s.parts = append(s.parts, keyPart{uint64(w.moments - 1), uint64(s.next), uint64(offset)})
	s.next = next
	s.worldBytes += covered
	s.fileBytes += w.offset - start
	if next == afterLastChunk {
		s.active = false
		w.keyBytes = s.fileBytes
		w.keyWorldBytes = s.worldBytes
		w.writeJSON(definitions{SpreadKeys: []spreadKey{s.parts}})
	}
}

// addSpreadKey reports false unless the key's parts ascend, and lie in the moments since the last spread key.
func (r *Reader) addSpreadKey(key spreadKey) bool {
	if len(key) == 0 || key[0].start() != 0 {
		return false
	}
	lastMoment := int64(-1)
	if n := len(r.spreadKeys); n > 0 {
		earlier := r.spreadKeys[n-1]
		lastMoment = earlier[len(earlier)-1].moment()
	}
	for i, part := range key {
		inOrder := part.moment() > lastMoment && (i == 0 || part.start() > key[i-1].start())
		if !inOrder || part.moment() >= r.moments.count() {
			return false
		}
		lastMoment = part.moment()
	}
	r.spreadKeys = append(r.spreadKeys, key)
	return true
}

// partFor returns the part that covers a chunk, and the chunk at which that part ends.
func (key spreadKey) partFor(id tape.ChunkID) (part keyPlace, end tape.ChunkID) {
	next := sort.Search(len(key), func(i int) bool { return key[i].start() > id })
	end = afterLastChunk
	if next < len(key) {
		end = key[next].start()
	}
	return keyPlace{moment: key[next-1].moment(), isPart: true, partOffset: key[next-1].offset()}, end
}

// keyPlace says where a key is: in a moment's own record, or in a part after it.
type keyPlace struct {
	moment     int64
	isPart     bool
	partOffset int64
}

// nearbyKeys are the keys for some chunks: the last up to a target, and the first after it.
type nearbyKeys struct {
	// The moment of next is past the last one if there is no later key.
	previous, next keyPlace
	// end is the first chunk that one of the two does not cover.
	end tape.ChunkID
}

// keysNear returns the keys that cover a chunk, and are nearest to a moment.
func (r *Reader) keysNear(id tape.ChunkID, to int64) nearbyKeys {
	next := sort.Search(len(r.keys), func(i int) bool { return r.keys[i] > to })
	near := nearbyKeys{end: afterLastChunk}
	near.previous.moment = r.keys[next-1]
	near.next.moment = r.moments.count()
	if next < len(r.keys) {
		near.next.moment = r.keys[next]
	}
	later := sort.Search(len(r.spreadKeys), func(i int) bool {
		part, _ := r.spreadKeys[i].partFor(id)
		return part.moment > to
	})
	if later > 0 {
		part, end := r.spreadKeys[later-1].partFor(id)
		if part.moment > near.previous.moment {
			near.previous = part
			near.end = end
		}
	}
	if later < len(r.spreadKeys) {
		part, end := r.spreadKeys[later].partFor(id)
		if part.moment < near.next.moment {
			near.next = part
			near.end = min(near.end, end)
		}
	}
	return near
}

// keyBlocks returns the blocks of a key. They are valid until the next call with the same buffers.
func (r *Reader) keyBlocks(b *buffers, key keyPlace) ([]block, error) {
	if !key.isPart {
		_, blocks, err := r.blocksOf(b, key.moment)
		return blocks, err
	}
	var err error
	b.record, err = r.readRecord(&b.pages, b.record, partRecord, key.partOffset)
	if err != nil {
		return nil, err
	}
	if len(b.record)%blockEntryBytes != 0 {
		return nil, damaged(key.partOffset, "a part of a key has a broken list")
	}
	start := b.listBlocks(partBlockRecord, b.record, key.partOffset)
	nextMoment := r.size
	if key.moment+1 < r.moments.count() {
		nextMoment = r.moments.offsetOf(key.moment + 1)
	}
	if start <= r.moments.offsetOf(key.moment) || key.partOffset >= nextMoment {
		return nil, damaged(key.partOffset, "a part of a key does not follow its tick")
	}
	return b.blocks, nil
}
