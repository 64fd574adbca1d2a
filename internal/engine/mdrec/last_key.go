package mdrec

import "github.com/massdebug/massdebug/internal/engine/tape"

// maxKeptKeyBytes limits each of the two worlds in a lastKey.
const maxKeptKeyBytes = 16 << 20

// lastKey is a tape for a writer of whole keys. It keeps the world of one key, and restores the next from there. The
// source's own keys may be few and far away, and then many keys from scratch would take quadratic time.
type lastKey struct {
	tape.Tape
	// earlier has all of its moment, unless that is NoMoment. current is being filled.
	earlier, current keptWorld
}

type keptWorld struct {
	moment  int64
	data    []byte
	windows map[tape.ChunkID]tape.Span // in data, by their start
}

// KeepingLastKey wraps the source of a [Writer] that does not spread its keys. It pays if many moments have no delta.
// Nothing else may restore from the result.
func KeepingLastKey(source tape.Tape) tape.Tape {
	k := &lastKey{Tape: source}
	k.earlier = keptWorld{moment: tape.NoMoment, windows: map[tape.ChunkID]tape.Span{}}
	k.current = keptWorld{moment: tape.NoMoment, windows: map[tape.ChunkID]tape.Span{}}
	return k
}

// Restore implements [tape.Tape]. The calls for one moment must together cover all of its streams.
func (k *lastKey) Restore(windows []tape.Window, _, to int64) error {
	if to != k.current.moment {
		k.begin(to)
	}
	for _, w := range windows {
		kept := k.earlier.windows[w.Start]
		copied := copy(w.Data, k.earlier.data[kept.Start:kept.End])
		clear(w.Data[copied:])
	}
	if err := k.Tape.Restore(windows, k.earlier.moment, to); err != nil {
		return err
	}
	for _, w := range windows {
		k.current.add(w)
	}
	return nil
}

func (k *lastKey) begin(moment int64) {
	k.earlier, k.current = k.current, k.earlier
	if k.earlier.isFull() {
		k.earlier.moment = tape.NoMoment
	}
	k.current.moment = moment
	k.current.data = k.current.data[:0]
	clear(k.current.windows)
}

// isFull reports whether some windows may have been left out.
func (w *keptWorld) isFull() bool { return len(w.data) >= maxKeptKeyBytes }

func (w *keptWorld) add(window tape.Window) {
	if w.isFull() {
		return
	}
	start := len(w.data)
	w.data = append(w.data, window.Data...)
	w.windows[window.Start] = tape.Span{Start: start, End: len(w.data)}
}
