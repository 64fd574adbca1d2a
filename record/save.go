package record

import (
	"fmt"
	"io"
	"os"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Save writes the ticks that are in memory to a file, which appears only once it is complete. It replaces this
// recorder's own earlier save. Any other recording at the path is kept, as for [Options.Path].
//
// If Save is called on a goroutine other than the world's, the host keeps running meanwhile. It waits only if the
// memory fills with ticks that have yet to be written; see [Recorder.SaveRecent].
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
	if !r.addSave() {
		return nil, fmt.Errorf("cannot save to %q: %w", path, tape.ErrClosed)
	}
	follower := r.ring.Follow()
	_, end := r.ring.Span()
	held := heldTicks{Tape: r.ring, defined: r.definitionsToSave(), end: end}
	return func() error {
		defer r.saves.Done()
		defer follower.Stop()
		if err := r.checkHasTick(path); err != nil {
			return err
		}
		// Saves take turns, because the memory limit reserves buffers for only one.
		r.saving.Lock()
		defer r.saving.Unlock()
		return r.writeFile(path, func(out io.Writer) error { return r.writeAll(out, follower, held) })
	}, nil
}

// addSave counts a save as in progress, so that Close waits for it. It reports false if Close has come first.
func (r *Recorder) addSave() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.freed {
		r.saves.Add()
	}
	return !r.freed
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

// writeFile writes a whole file, which replaces the recorder's own earlier save.
func (r *Recorder) writeFile(path string, write func(io.Writer) error) error {
	output := outfile.Output{Path: path, Kind: outfile.Recording, Replace: r.options.Replace || r.hasSaved(path)}
	kept, err := outfile.Write(output, write)
	r.logKept(kept)
	if err != nil {
		return err
	}
	written, _ := os.Stat(path) // if that fails, the next save keeps this file
	r.mu.Lock()
	defer r.mu.Unlock()
	r.saved[path] = written
	return nil
}

// hasSaved reports whether the file at a path is the one that the recorder last saved there.
func (r *Recorder) hasSaved(path string) bool {
	r.mu.Lock()
	own := r.saved[path]
	r.mu.Unlock()
	there, err := os.Stat(path)
	return err == nil && own != nil && os.SameFile(own, there) && own.ModTime().Equal(there.ModTime())
}

// nextStep tells what to run on a recording.
func nextStep(path string) string {
	return "to look for the cause, run: massdebug suspects " + printable.ShellWord(path)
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
