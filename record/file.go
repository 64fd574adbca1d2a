package record

import (
	"cmp"
	"fmt"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
)

// This file writes every tick to Options.Path.

func (r *Recorder) isPath(path string) bool {
	return r.options.Path != "" && outfile.Same(path, r.options.Path)
}

// startStream starts a recording at a path, and logs where an earlier one has gone.
func (r *Recorder) startStream(path string) (*outfile.Stream, error) {
	file, kept, err := outfile.Start(path, r.options.Replace)
	r.logKept(kept)
	if r.isPath(path) {
		r.status.Kept = kept
	}
	return file, err
}

// startFile starts a goroutine that writes each tick to Options.Path, until the recorder or the debugger
// is closed.
func (r *Recorder) startFile() error {
	file, err := r.startStream(r.options.Path)
	if err != nil {
		return err
	}
	follower := r.ring.Follow()
	r.flushRequests = make(chan chan struct{})
	r.fileDone = make(chan struct{})
	go func() {
		defer close(r.fileDone)
		err := r.keepWriting(mdrec.NewWriter(file, r.kernels), follower)
		follower.Stop()
		if err := cmp.Or(err, file.Close()); err != nil {
			r.fileFailed.Store(true)
			cause := outfile.Describe(r.options.Path, err)
			r.fail(fmt.Errorf("the file ends early, and recording goes on in memory: %w", cause))
		}
	}()
	return nil
}

// keepWriting writes moments as they are recorded. When the recorder or the debugger is closed, it writes
// the remaining moments and finishes the file.
func (r *Recorder) keepWriting(w *mdrec.Writer, follower *ring.Follower) error {
	for closing := false; !closing; {
		var flushed chan struct{}
		select {
		case <-follower.Recorded():
		case flushed = <-r.flushRequests:
		case <-r.closing:
			closing = true
		case <-r.loop.Done():
			closing = true
		}
		if err := r.catchUp(w, follower); err != nil {
			return err
		}
		r.fileBytes.Store(w.Size())
		if flushed != nil {
			close(flushed)
		}
	}
	if err := w.Finish(r.ring.Definitions()); err != nil {
		return err
	}
	r.fileBytes.Store(w.Size())
	return nil
}

// catchUp hands a file all moments and marks that there are so far.
func (r *Recorder) catchUp(w *mdrec.Writer, follower *ring.Follower) error {
	_, end := r.ring.Span()
	if err := writeMoments(w, r.ring, follower, end); err != nil {
		return err
	}
	return w.Flush(r.ring.Definitions())
}

// awaitFile waits until the file at Options.Path has all that has been recorded, or has ended.
func (r *Recorder) awaitFile() {
	if r.fileDone == nil {
		return
	}
	flushed := make(chan struct{})
	select {
	case r.flushRequests <- flushed:
	case <-r.fileDone:
	}
	select {
	case <-flushed:
	case <-r.fileDone:
	}
}
