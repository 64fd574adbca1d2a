package record

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// A host may re-arm a tripwire, or recover from a panic, in every tick. These limits bound the cost of doing so.
	maxTripFiles = 16
	maxMarks     = 65_536 // of one kind
	maxLongMarks = 1024   // trips, and panics with their whole stacks
	maxMarkBytes = 1024
)

// Save writes the ticks that are in memory to a file, which appears only once it is complete. It replaces this
// recorder's own earlier save. Any other recording at the path is kept, as for [Options.Path].
//
// If Save is called on a goroutine other than the world's, the host keeps running meanwhile.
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

// beginSave pins the ticks that are in memory now, and returns a function that writes them to path. The
// ticks stay pinned until that function has run, so it must be called.
func (r *Recorder) beginSave(path string) (save func() error, err error) {
	if err := r.checkSavePath(path); err != nil {
		return nil, err
	}
	r.noteCosts()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.freed {
		return nil, fmt.Errorf("cannot save to %q: %w", path, tape.ErrClosed)
	}
	r.saves.Add()
	follower := r.ring.Follow()
	_, end := r.ring.Span()
	held := heldTicks{Tape: r.ring, defined: r.ring.Definitions(), end: end}
	return func() error {
		defer r.saves.Done()
		defer follower.Stop()
		if err := r.checkHasTick(path); err != nil {
			return err
		}
		return r.writeFile(path, func(out io.Writer) error { return r.writeAll(out, follower, held) })
	}, nil
}

func (r *Recorder) checkSavePath(path string) error {
	if r.isPath(path) {
		return fmt.Errorf("cannot save to %q: that is the recorder's Path, which has every tick already", path)
	}
	return nil
}

func (r *Recorder) checkHasTick(path string) error {
	if _, _, ok := r.everyRun().Ends(); ok {
		return nil
	}
	if r.Status().Recorded > 0 {
		return fmt.Errorf("cannot save to %q: the recorder no longer holds the end of any tick; give it more Memory", path)
	}
	return fmt.Errorf("cannot save to %q: no tick has been recorded; Tick records one", path)
}

// writeFile writes a whole file. Saves run one at a time, because the memory limit reserves buffers for only one.
func (r *Recorder) writeFile(path string, write func(io.Writer) error) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	output := outfile.Output{Path: path, Kind: outfile.Recording, Replace: r.options.Replace}
	if there, err := os.Stat(path); err == nil {
		own := r.saved[path]
		output.Replace = output.Replace || own != nil && os.SameFile(own, there) && own.ModTime().Equal(there.ModTime())
	}
	kept, err := outfile.Write(output, write)
	r.logKept(kept)
	if err == nil {
		r.saved[path], _ = os.Stat(path) // without it, the next save keeps this one
	}
	return err
}

func (r *Recorder) logKept(kept string) {
	if kept != "" {
		r.log("kept the earlier recording as %s", printable.ShellWord(kept))
	}
}

// heldTicks is a view of the ring as it was when a save began. It hides the marks and types that are
// added later.
type heldTicks struct {
	tape.Tape
	defined tape.Definitions
	end     int64
}

func (h heldTicks) Definitions() tape.Definitions { return h.defined }

// writeAll writes a complete recording.
func (r *Recorder) writeAll(out io.Writer, follower *ring.Follower, held heldTicks) error {
	w := mdrec.NewWriter(out, r.kernels)
	if err := writeMoments(w, held, follower, held.end); err != nil {
		return err
	}
	return w.Finish(held.defined)
}

// writeMoments writes the moments from the follower's position up to, but not including, end.
func writeMoments(w *mdrec.Writer, from tape.Tape, follower *ring.Follower, end int64) error {
	for follower.Next() < end {
		if err := w.WriteMoment(from, follower.Next(), follower.Delta()); err != nil {
			return err
		}
		follower.Advance()
	}
	return nil
}

// mark notes an event at the latest tick.
func (r *Recorder) mark(mark tape.Mark) {
	r.mu.Lock()
	mark.Run = r.last.Run
	mark.Tick = r.last.Tick
	r.mu.Unlock()
	r.addMark(mark)
}

// addMark adds a mark, unless there are too many of its kind.
func (r *Recorder) addMark(mark tape.Mark) {
	r.mu.Lock()
	r.marks[mark.Kind]++
	count := r.marks[mark.Kind]
	r.mu.Unlock()
	if count > maxMarks || count > maxLongMarks && mark.Kind == tape.TripMark {
		return
	}
	if count > maxLongMarks {
		mark.Stack = printable.CleanLinesWithin(mark.Stack, maxMarkBytes)
	}
	mark.Text = printable.CleanWithin(mark.Text, maxMarkBytes)
	r.ring.Mark(mark)
}

// report logs the outcome of an automatic save.
func (r *Recorder) report(path, what string, err error) {
	if err != nil {
		r.fail(err)
	} else {
		r.log("saved %s; %s", what, nextStep(path))
	}
}

// saveTrip starts to save the ticks in memory to the next SaveOnTrip file, on another goroutine.
func (t *ticker) saveTrip(tick int64) {
	t.trips++
	if t.trips == maxTripFiles+1 {
		t.log("the trip at tick %d and later ones are not saved, as %d have been", tick, maxTripFiles)
	}
	if t.trips > maxTripFiles {
		return
	}
	path := t.options.SaveOnTrip
	if t.trips > 1 {
		path = outfile.Numbered(path, "", t.trips)
	}
	what := fmt.Sprintf("the ticks up to the trip at %d", tick)
	if t.gap.open {
		what = fmt.Sprintf("the ticks before the trip at %d, which was skipped", tick)
	}
	r := t.Recorder // so that the goroutine does not keep the ticker alive
	save, err := r.beginSave(path)
	if err != nil {
		if !errors.Is(err, tape.ErrClosed) {
			r.fail(err)
		}
		return
	}
	r.saves.Add() // so that whoever waits for the save also gets its line in the log
	go func() {
		defer r.saves.Done()
		r.report(path, what, save())
	}()
}
