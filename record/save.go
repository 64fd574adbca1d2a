package record

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// A host may arm a tripwire again each time that it trips. These bound what that costs.
	maxTripFiles, maxMarks = 16, 1024
	maxMarkBytes           = 1024
)

// Save writes the ticks that memory holds to a file, which replaces any that is there only once it
// is whole. On another goroutine than the world's, the host runs on meanwhile.
func (r *Recorder) Save(path string) error {
	if r == nil || r.ring == nil {
		return nil
	}
	save, err := r.beginSave(path)
	if err != nil {
		return err
	}
	return save()
}

// beginSave holds on to the ticks that there are now, until its result has been called.
func (r *Recorder) beginSave(path string) (save func() error, err error) {
	if r.options.Path != "" && outfile.Same(path, r.options.Path) {
		return nil, fmt.Errorf("cannot save to %q: that is the recorder's Path, which has every tick already", path)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, fmt.Errorf("cannot save to %q: %w", path, tape.ErrClosed)
	}
	r.writers.Add(1)
	follower := r.ring.Follow()
	_, end := r.ring.Span()
	held := heldTicks{r.ring, r.ring.Definitions(), end}
	return func() error {
		defer r.writers.Done()
		defer follower.Stop()
		if _, ok := r.lastBefore(end); !ok {
			if r.Status().Recorded > 0 {
				return fmt.Errorf("cannot save to %q: the recorder no longer holds the end of any tick; give it more Memory", path)
			}
			return fmt.Errorf("cannot save to %q: no tick has been recorded; Tick records one", path)
		}
		return outfile.Write(path, func(out io.Writer) error { return r.writeAll(out, follower, held) })
	}, nil
}

// heldTicks is the ring as a save found it, without the marks and the types that come later.
type heldTicks struct {
	tape.Tape
	defined tape.Definitions
	end     int64
}

func (h heldTicks) Definitions() tape.Definitions { return h.defined }

// writeAll writes a whole file. Saves take turns, since the limit has room for one's buffers.
func (r *Recorder) writeAll(out io.Writer, follower *ring.Follower, held heldTicks) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	w := mdrec.NewWriter(out, r.kernels)
	if err := writeMoments(w, held, follower, held.end); err != nil {
		return err
	}
	return w.Finish(held.defined)
}

// writeMoments writes a follower's moments up to the one before end.
func writeMoments(w *mdrec.Writer, from tape.Tape, follower *ring.Follower, end int64) error {
	for follower.Next() < end {
		if err := w.WriteMoment(from, follower.Next(), follower.Delta()); err != nil {
			return err
		}
		follower.Advance()
	}
	return nil
}

// SaveOnPanic saves what memory holds if the goroutine is panicking, and then lets the panic go on.
// It must be deferred itself, and after Close is:
//
//	defer rec.Close()
//	defer rec.SaveOnPanic("crash.mdrec")
//
// The last tick in the file is the last that was finished. The world is not read again, since the
// panic may have left it half changed.
func (r *Recorder) SaveOnPanic(path string) {
	if r == nil || r.ring == nil {
		return
	}
	value := recover()
	if value == nil {
		return
	}
	r.mark(tape.PanicMark, fmt.Sprint("panic: ", value))
	r.report(path, "the ticks before the panic", r.Save(path))
	panic(value)
}

func (r *Recorder) mark(kind, text string) {
	r.mu.Lock()
	at := r.last
	r.mu.Unlock()
	if kind == tape.PanicMark || len(r.ring.Definitions().Marks) < maxMarks {
		r.ring.Mark(tape.Mark{Run: at.Run, Tick: at.Tick, Kind: kind, Text: printable.CleanWithin(text, maxMarkBytes)})
	}
}

func (r *Recorder) report(path, what string, err error) {
	if err != nil {
		r.fail(err)
	} else {
		r.log("saved %s; to see them, run: %s", what, "massdebug open "+printable.ShellWord(path))
	}
}

func (t *ticker) saveTrip(tick int64) {
	path := t.options.SaveOnTrip
	if t.trips++; t.trips == maxTripFiles+1 {
		t.log("the trip at tick %d and later ones are not saved, as %d have been", tick, maxTripFiles)
	}
	if t.trips > maxTripFiles {
		return
	}
	if extension := filepath.Ext(path); t.trips > 1 {
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), t.trips, extension)
	}
	r, what := t.Recorder, fmt.Sprintf("the ticks up to the trip at %d", tick)
	if t.now.AfterGap {
		what = fmt.Sprintf("the ticks before the trip at %d, which was skipped", tick)
	}
	if save, err := r.beginSave(path); err == nil {
		r.writers.Go(func() { r.report(path, what, save()) })
	} else if !errors.Is(err, tape.ErrClosed) {
		r.fail(err)
	}
}

// startFile has a goroutine write each tick to the Path, until the recorder or the debugger closes.
func (r *Recorder) startFile() error {
	file, err := outfile.Start(r.options.Path)
	if err != nil {
		return err
	}
	follower := r.ring.Follow()
	r.writers.Go(func() {
		err := r.keepWriting(mdrec.NewWriter(file, r.kernels), follower)
		follower.Stop()
		if err = cmp.Or(err, file.Close()); err != nil {
			r.fail(fmt.Errorf("the file ends early, and recording goes on in memory: %w", outfile.Describe(r.options.Path, err)))
		}
	})
	return nil
}

func (r *Recorder) keepWriting(w *mdrec.Writer, follower *ring.Follower) error {
	for last := false; ; {
		_, end := r.ring.Span()
		err := writeMoments(w, r.ring, follower, end)
		if err == nil && last {
			err = w.Finish(r.ring.Definitions())
		} else if err == nil {
			err = w.Flush(r.ring.Definitions())
		}
		if err != nil {
			return err
		}
		if r.fileBytes.Store(w.Size()); last {
			return nil
		}
		select {
		case <-follower.Recorded():
		case <-r.closing:
			last = true
		case <-r.host.Done():
			last = true
		}
	}
}
