package mdrec

import (
	"cmp"
	"math"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// keyBuffers holds the memory for writing a key. A key is restored from the tape one batch at a time,
// so it needs no copy of the world and takes none of the host's time.
type keyBuffers struct {
	state        tape.State
	batch        []tape.Window
	data         []byte // backs the windows in batch
	zeros, patch []byte
}

const keyBatchBytes = 8 * tape.ChunkBytes

// writeKey writes the patches that build a moment from all zeros.
func (w *Writer) writeKey(source tape.Tape, number int64) error {
	k := &w.key
	if k.data == nil {
		k.data = make([]byte, 0, keyBatchBytes)
		k.zeros = make([]byte, tape.ChunkBytes)
	}
	state, err := k.state.Read(source, number, &w.defined, math.MaxInt64)
	if err != nil {
		return err
	}
	for track := range tape.StateTrack {
		for stream := range k.state.Streams(track, &w.defined) {
			id := stream.Start
			for left := tape.Padded(int(stream.Bytes)); left > 0; left -= tape.ChunkBytes {
				size := min(left, tape.ChunkBytes)
				if len(k.data)+size > cap(k.data) {
					if err := w.writeKeyBatch(source, number); err != nil {
						return err
					}
				}
				start := len(k.data)
				k.data = k.data[:start+size]
				k.batch = append(k.batch, tape.Window{Start: id, Data: k.data[start:]})
				id++
			}
		}
	}
	err = w.writeKeyBatch(source, number)
	w.addWindows(state)
	return err
}

// writeKeyBatch restores the current batch of windows, writes their patches, and empties the batch.
func (w *Writer) writeKeyBatch(source tape.Tape, number int64) error {
	k := &w.key
	err := source.Restore(k.batch, tape.NoMoment, number)
	if err == nil {
		w.addWindows(k.batch)
	}
	k.batch = k.batch[:0]
	k.data = k.data[:0]
	return cmp.Or(err, w.err)
}

// addWindows adds the patches that build the windows from all zeros. As a side effect, it zeroes the
// windows.
func (w *Writer) addWindows(windows []tape.Window) {
	k := &w.key
	for _, window := range windows {
		for id := window.Start; id < window.End(); id++ {
			chunk := window.Chunk(id)
			k.patch = tape.AppendPatch(k.patch[:0], w.kernels, id, chunk, k.zeros[:len(chunk)])
			w.addPatches(k.patch)
		}
	}
}
