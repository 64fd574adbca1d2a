package mdrec

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// keyBuffers holds the memory for writing a key. A key is restored from the tape one batch at a time,
// so it needs no copy of the world and takes none of the host's time.
type keyBuffers struct {
	state tape.State
	batch []tape.Window
	data  []byte // backs the windows in batch
	patch []byte
}

const keyBatchBytes = 8 * tape.ChunkBytes

// afterLastChunk is higher than the ID of any chunk.
const afterLastChunk = tape.ChunkID(math.MaxUint64)

// writeKey writes the patches that build a moment from all zeros, starting at a chunk. It stops once it has covered
// limit bytes of the world. It returns how many it has covered, and the chunk to go on with, or afterLastChunk.
func (w *Writer) writeKey(source tape.Tape, number int64, start tape.ChunkID, limit int64) (int64, tape.ChunkID) {
	k := &w.key
	if k.data == nil {
		k.data = make([]byte, 0, keyBatchBytes)
	}
	state, err := k.state.Read(source, number, &w.defined, math.MaxInt64)
	w.fail(err)
	var covered int64
	for track := start.Track(); track < tape.StateTrack && w.err == nil; track++ {
		for stream := range k.state.Streams(track, &w.defined) {
			id := stream.Start
			for left := tape.Padded(int(stream.Bytes)); left > 0; left -= tape.ChunkBytes {
				if id >= start && covered >= limit {
					w.writeKeyBatch(source, number)
					return covered, id
				}
				if id >= start {
					size := min(left, tape.ChunkBytes)
					w.addToKeyBatch(source, number, id, size)
					covered += int64(size)
				}
				id++
			}
		}
	}
	w.writeKeyBatch(source, number)
	w.addWindows(state)
	return covered, afterLastChunk
}

func (w *Writer) addToKeyBatch(source tape.Tape, number int64, id tape.ChunkID, size int) {
	k := &w.key
	if len(k.data)+size > cap(k.data) {
		w.writeKeyBatch(source, number)
	}
	start := len(k.data)
	k.data = k.data[:start+size]
	k.batch = append(k.batch, tape.Window{Start: id, Data: k.data[start:]})
}

// writeKeyBatch restores the current batch of windows, writes their patches, and empties the batch.
func (w *Writer) writeKeyBatch(source tape.Tape, number int64) {
	k := &w.key
	if w.err == nil {
		w.fail(source.Restore(k.batch, tape.NoMoment, number))
		w.addWindows(k.batch)
	}
	k.batch = k.batch[:0]
	k.data = k.data[:0]
}

// addWindows adds the patches that build the windows from all zeros. As a side effect, it zeroes the
// windows.
func (w *Writer) addWindows(windows []tape.Window) {
	k := &w.key
	for _, window := range windows {
		for id := window.Start; id < window.End(); id++ {
			k.patch = tape.DrainChunk(k.patch[:0], w.kernels, id, window.Chunk(id))
			w.addPatches(k.patch)
		}
	}
}
