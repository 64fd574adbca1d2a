package mdrec

import (
	"cmp"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// keyMaker is the memory for writing a key. It is made from the tape a batch at a time, so it takes
// no copy of the world, and nothing of the host's time.
type keyMaker struct {
	state        tape.State
	batch        []tape.Window
	data         []byte // of the batch
	zeros, patch []byte
}

const keyBatchBytes = 8 * tape.ChunkBytes

func (w *Writer) writeKey(from tape.Tape, number int64, moment tape.Moment) error {
	k := &w.keys
	if k.data == nil {
		k.data, k.zeros = make([]byte, 0, keyBatchBytes), make([]byte, tape.ChunkBytes)
	}
	state := []tape.Window{{Start: tape.StartOf(tape.StateTrack, 0), Data: make([]byte, tape.Padded(int(moment.StateBytes)))}}
	if err := from.Restore(state, tape.NoMoment, number); err != nil {
		return err
	}
	if err := k.state.Decode(state[0].Data[:moment.StateBytes], &w.defined); err != nil {
		return err
	}
	writeBatch := func() error {
		err := from.Restore(k.batch, tape.NoMoment, number)
		if err == nil {
			w.addWindows(k.batch)
		}
		k.batch, k.data = k.batch[:0], k.data[:0]
		return cmp.Or(err, w.err)
	}
	for track := range tape.StateTrack {
		for stream := range k.state.Streams(track, &w.defined) {
			for place, left := stream.Start, tape.Padded(int(stream.Bytes)); left > 0; place, left = place+1, left-tape.ChunkBytes {
				size := min(left, tape.ChunkBytes)
				if len(k.data)+size > cap(k.data) {
					if err := writeBatch(); err != nil {
						return err
					}
				}
				k.data = k.data[:len(k.data)+size]
				k.batch = append(k.batch, tape.Window{Start: place, Data: k.data[len(k.data)-size:]})
			}
		}
	}
	err := writeBatch()
	w.addWindows(state)
	return err
}

// addWindows adds the patches that make some windows from nothing, and zeroes the windows.
func (w *Writer) addWindows(windows []tape.Window) {
	k := &w.keys
	for _, window := range windows {
		for place := window.Start; place < window.End(); place++ {
			chunk := window.Chunk(place)
			k.patch = tape.AppendPatch(k.patch[:0], w.kernels, place, chunk, k.zeros[:len(chunk)])
			w.addPatches(k.patch)
		}
	}
}
