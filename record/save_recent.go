package record

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// SaveRecent is like [Recorder.Save], but never makes the host wait. If the memory is full and the host runs on, the
// recorder forgets its oldest ticks as usual, and the file has only the later ones. Meanwhile it takes about one
// tick's changes of memory, beyond [Options.Memory].
func (r *Recorder) SaveRecent(path string) error {
	if r == nil || r.ring == nil {
		return nil
	}
	if err := cmp.Or(r.checkSavePath(path), r.checkHasTick(path)); err != nil {
		return err
	}
	// Each time that the recorder overtakes the save, try again with half as much of its memory.
	for halvings := 0; ; halvings++ {
		_, lastTick, _ := r.everyRun().Ends()
		first, end := r.ring.Span()
		start := min(end-(end-first)>>halvings, lastTick.Seq)
		held := heldTicks{Tape: r.ring, defined: r.definitionsToSave(), end: end}
		err := r.writeFile(path, func(out io.Writer) error { return r.writeUnpinned(out, held, start) })
		if !errors.Is(err, tape.ErrForgotten) {
			return err
		}
		if start == lastTick.Seq {
			return fmt.Errorf("cannot save to %q: the recorder forgets its ticks faster than they can be written; "+
				"pause the host, or give the recorder more Memory", path)
		}
	}
}

// writeUnpinned writes a complete recording, without keeping the ring from forgetting any of it.
func (r *Recorder) writeUnpinned(out io.Writer, held heldTicks, start int64) error {
	w := mdrec.NewWriter(out, r.kernels)
	err := w.WriteMoment(held, start, nil)
	var patches []byte
	for n := start + 1; n < held.end && err == nil; n++ {
		patches, err = r.ring.AppendDelta(patches[:0], n)
		if err == nil {
			err = w.WriteMoment(held, n, [][]byte{patches})
		}
	}
	if err != nil {
		return err
	}
	return w.Finish(held.defined)
}
